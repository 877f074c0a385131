import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from lastro.core.processes.child import LASTRO

WORKSPACE = """format = 1
remake = "heater"
folders = ["../outside"]
engines.heater.python = "heater.py:WaterHeater"
engines.old.python = "old.py:WaterHeater"
comparisons = [{ scenarios = "scenarios", original = "old", recordings = "recordings" }]
goals = [{ title = "It heats like the old one", scenarios = ["scenarios"], topic = "heat" }]
"""
SCENARIO = {"tuning": "mains", "stop_when": "t >= 10", "measure": {"heat": "celsius"}, "assert": ["heat > 30"]}


class McpClient:
    """The SDK's own client, on a server in another process."""

    def __init__(self, root, portal, client):
        self.root, self.portal, self.client = root, portal, client

    def begin(self, tool, /, progress=None, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments, 120, progress)

    def call(self, tool, /, **arguments):
        return self._read(self.begin(tool, **arguments).result(), is_error=False)

    def refusal(self, tool, /, **arguments):
        answer = self._read(self.begin(tool, **arguments).result(), is_error=True)
        assert answer["verdict"] == "bad_input"
        return answer["error"]["message"]

    def write_scenario(self, name, **changes):
        (self.root / name).write_text(json.dumps(SCENARIO | changes))
        return name

    def _read(self, result, is_error):
        assert result.is_error == is_error, result.content[0].text
        return json.loads(result.content[0].text)


@pytest.fixture(scope="session")
def connect():
    mcp = pytest.importorskip("mcp")
    from anyio.from_thread import start_blocking_portal

    @contextmanager
    def start(root, cwd=None, **variables):
        environment = {**os.environ, "LASTRO_LIVE": str(root / "live"), **variables}
        server = mcp.StdioServerParameters(
            command=LASTRO[0], args=[*LASTRO[1:], "mcp"], cwd=cwd or root, env=environment
        )
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server)) as client:
            yield McpClient(root, portal, client)

    return start


@pytest.fixture(scope="session")
def agent(connect, tmp_path_factory, need):
    """Its server was started below the root. Tests share it, so only the lap changes the remake."""
    root = tmp_path_factory.mktemp("mcp").resolve() / "work"
    (root / "scenarios").mkdir(parents=True)
    (root.parent / "outside").mkdir()
    engine = Path(__file__).with_name("water_heater_engine.py").read_text()
    files = {"heater.py": engine, "old.py": engine.replace("_S = 2", "_S = 3"), "lastro.toml": WORKSPACE}
    for name, text in (files | {"scenarios/heat.json": json.dumps(SCENARIO), ".gitignore": "runs\n"}).items():
        (root / name).write_text(text)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(
            [need("git"), "-c", "user.name=T", "-c", "user.email=t@example.org", *words], cwd=root, check=True
        )
    with connect(root, cwd=root / "scenarios") as connected:
        yield connected
