"""A mock engine that simulates a kiln. It implements the protocol without Lastro, and misbehaves on request.

`kiln.json` may have `describe` and `plan`, which override its answers, and `flaw`, which a conformance test must
find. A scenario's setup may have `print`, lines for its third step, and `fault`, what to do after them.
"""

import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

SETTINGS = json.loads(Path("kiln.json").read_text())
FLAW = SETTINGS.get("flaw")
DESCRIPTION = {
    "format": 1,
    "version": str(os.getpid()) if FLAW == "restless description" else "1",
    "frame": {"tick_s": 1},
    "tunings": [{"name": "gas", "real": True}],
    "events": {
        "loaded": {"pot": "number", "glaze": {"kind": "text", "vocabulary": "glazes"}},
        "heated": {"pot": "number", "celsius": "number"},
        "sold": {"receipt": "text", "price": "decimal", "day": "date"},
        "rang": {},
    },
    "gauges": {"heat.celsius": "number"},
    "vocabularies": {"glazes": ["Celadon", "Ash"]},
    "subjects": {"id": "pot", "key": ["glaze"], "introduced_by": ["loaded"]},
    "timelines": {"heat": {"events": ["heated"], "fields": ["celsius"]}},
    "records": {"sold": ["receipt"]},
    "schemas": {
        "setup": {"properties": {"print": {}, "fault": {}}, "additionalProperties": False},
        "command": {"properties": {"do": {"const": "stoke"}}},
        "overrides": {"properties": {"flame.celsius": {"type": "number"}}, "additionalProperties": False},
    },
}


def say(message):
    print(json.dumps(message), flush=True)


def note(word, process_id):
    with Path("kiln.log").open("a") as log:
        print(word, process_id, file=log)


def start_helper():
    note("helper", subprocess.Popen(["sleep", "120"], stdin=subprocess.DEVNULL).pid)


def hang():
    note("hanging", os.getpid())
    time.sleep(120)


def flood(text, stream=sys.stdout):
    while True:
        stream.write(text * 1000)


def drip():
    while True:
        say({"event": "rang"})
        time.sleep(0.01)


FAULTS = {
    "crash": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "fail": lambda: os._exit(7),
    "quit": lambda: os._exit(0),
    "hang": hang,
    "deaf": lambda: (signal.signal(signal.SIGTERM, signal.SIG_IGN), hang()),
    "no newline": lambda: (print("{}", end="", flush=True), hang()),
    "endless line": lambda: flood("x"),
    "endless events": lambda: flood('{"event": "rang"}\n'),
    "endless blanks": lambda: flood("\n"),
    "endless stderr": lambda: flood("it is too hot\n", sys.stderr),
    "drip": drip,
}


class MockEngineWorkspace:
    def __init__(self):
        self.runs = itertools.count()
        self.has_refused = False

    def describe(self, _):
        return {**DESCRIPTION, **SETTINGS.get("describe", {})}

    def plan(self, ask):
        if FLAW in ("grudge", "misplaced refusal") and (self.has_refused or "no_such_name" in ask["setup"]):
            self.has_refused = True
            return {"refused": "no", "place": ["setup"] if FLAW == "grudge" else []}
        overrides = {} if FLAW == "stale values" else ask["overrides"]
        gauges = {f"process{os.getpid()}": "number"} if FLAW == "restless plan" else {}
        return {"values": {"flame.celsius": 10, **overrides}, "gauges": gauges, **SETTINGS.get("plan", {})}

    def start(self, ask):
        self.setup, self.kinds, self.tick = ask["setup"], ask["kinds"], 0
        if self.setup.get("fault") == "refuse":
            return {"refused": "the door is open; shut it", "place": ["setup", "fault"]}
        self.random = random.Random(None if FLAW == "unseeded" else ask["seed"])
        self.celsius = next(self.runs) if FLAW == "never cools" else 0
        self.flame = ask["overrides"].get("flame.celsius", 10)
        self.emit("loaded", pot=5, glaze="Tenmoku" if FLAW == "wrong name" else "Ash")
        return {}

    def step(self, _):
        self.tick += 1
        self.celsius += self.flame
        if FLAW != "lazy draws" or "heated" in self.kinds:
            self.emit("heated", pot=6 if FLAW == "stranger" else 5, celsius=self.celsius + self.random.random())
        if FLAW == "one receipt":
            self.emit("sold", receipt="A")
        if self.tick == 3:
            self.misbehave(self.setup.get("print", ()), self.setup.get("fault"))
        return {}

    def misbehave(self, lines, fault):
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode("latin-1"))
        sys.stdout.flush()
        if fault:
            start_helper()
            print("the glaze is running", file=sys.stderr, flush=True)
            FAULTS[fault]()

    def gauges(self, _):
        return {"gauges": SETTINGS.get("gauges", {"heat.celsius": self.celsius})}

    def hash(self, _):
        return {"state_hash": str(self.random.random())}

    def no_such_name(self, _):
        return {"error": "what?"} if FLAW == "fussy" else {}

    def emit(self, kind, **fields):
        if kind in self.kinds or FLAW == "talkative":
            say({"event": kind, **fields})


def main():
    note("started", os.getpid())
    mock_engine = MockEngineWorkspace()
    if FLAW == "litters":
        start_helper()
    for line in sys.stdin:
        ask = json.loads(line)
        say(getattr(mock_engine, ask["ask"], lambda _: {})(ask))
        if FLAW == "stops reading":
            hang()
    if FLAW == "lingers":
        hang()
    if FLAW == "says goodbye":
        print("goodbye")
    note("left", os.getpid())
    sys.exit(4 if FLAW == "sulks" else 0)


main()
