"""Real Chromium, driven through its debugging pipe, so that no port is opened."""

import base64
import fcntl
import itertools
import json
import os
import select
import signal

import pytest

WAIT_S = 120
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-sandbox",  # A container has no user namespaces for it.
]


class Browser:
    def __init__(self, program, folder):
        their_input, self._output = os.pipe()
        self._input, their_output = os.pipe()
        # Chromium reads descriptor 3 and writes 4. Moved up first, neither end can overwrite the other.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (their_input, their_output)]
        actions = [(os.POSIX_SPAWN_DUP2, end, place) for end, place in zip(ends, (3, 4), strict=True)]
        actions += [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        words = [program, *FLAGS, f"--user-data-dir={folder}", "about:blank"]
        self._process = os.posix_spawn(program, words, os.environ, file_actions=actions, setpgroup=0)
        for end in (their_input, their_output, *ends):
            os.close(end)
        self._numbers, self._unread, self._session, self.events = itertools.count(1), b"", {}, []

    def start(self):
        target = self.ask("Target.createTarget", url="about:blank")
        self._session = self.ask("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.ask(f"{domain}.enable")

    def close(self):
        os.killpg(self._process, signal.SIGKILL)
        os.waitpid(self._process, 0)
        os.close(self._input)
        os.close(self._output)

    def ask(self, method, **parameters):
        message = {"id": next(self._numbers), "method": method, "params": parameters, **self._session}
        os.write(self._output, json.dumps(message).encode() + b"\0")
        while (answer := self._read()).get("id") != message["id"]:
            self.events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, page, *, width=1280, height=800, media="screen"):
        self.ask("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.ask("Emulation.setEmulatedMedia", media=media)
        self.events.clear()
        self.ask("Page.navigate", url=page.resolve().as_uri())
        while not self.heard("Page.loadEventFired"):
            self.events.append(self._read())

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def evaluate(self, expression):
        answer = self.ask("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="each.textContent.replace(/\\s+/g, ' ').trim()"):
        """By default, the text of each element."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"Promise.all({found}.map(each => {expression}))")

    def click(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")

    def unfold(self):
        self.each("details", "each.open = true")

    def print_to_pdf(self):
        return base64.b64decode(self.ask("Page.printToPDF")["data"])

    def _read(self):
        while b"\0" not in self._unread:
            assert select.select([self._input], [], [], WAIT_S)[0], "Chromium does not answer"
            more = os.read(self._input, 2**20)
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


@pytest.fixture(scope="session")
def browser(need, tmp_path_factory):
    started = Browser(need("chromium"), tmp_path_factory.mktemp("chromium"))
    try:
        started.start()
        yield started
    finally:
        started.close()
