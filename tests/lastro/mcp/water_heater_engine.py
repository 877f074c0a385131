"""An engine for the tests' workspace: water that heats until it boils. It misbehaves when its setup says so."""

import atexit
import os
import subprocess
import sys
from pathlib import Path

from lastro.lab import Description, Field, Frame, Schemas, Tuning

DEGREES_PER_S = 2
POUR = {"do": {"const": "pour"}, "degrees": {"type": "integer", "minimum": 0, "maximum": 9}}


class WaterHeater:
    def describe(self):
        return Description("heater", "1.0", Frame(tick_s=1), [Tuning("mains", real=True)], {})

    def schemas(self):
        command = {"type": "object", "properties": POUR, "required": list(POUR), "additionalProperties": False}
        return Schemas(setup={"type": "object"}, command=command)

    def prepare(self, report):
        pass

    def plan(self, request):
        return Heating(request)


class Heating:
    finished = False
    gauges = {"celsius": Field("number")}
    vocabularies = {}

    def __init__(self, request):
        self.canonical, self.celsius = request, 20

    def start(self, kinds):
        match self.canonical.setup.get("fault"):
            case "print":
                print("from Python")
                os.write(1, b'{"from": "C"} \xff')
                atexit.register(os.write, 1, b"and at the end")
                atexit.register(os.write, 1, b'{\n  "verdict": "fail"\n}\n')
            case "warn":
                print("lastro: warning: the element is furred", file=sys.stderr)
            case "crash":
                print("the element burnt out", file=sys.stderr, flush=True)
                os.kill(os.getpid(), 9)
            case "hang":
                helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
                Path("hanging.part").write_text(f"{os.getpid()} {helper.pid}")
                Path("hanging.part").replace("hanging")
                helper.wait()
        return Heating(self.canonical)

    def step(self, commands):
        self.celsius += self.canonical.overrides.get("power", DEGREES_PER_S)
        self.celsius -= sum(self.canonical.commands[index]["degrees"] for index in commands)

    def take_events(self):
        return []

    def read_gauges(self, names):
        return [self.celsius for _ in names]

    def state_hash(self):
        return None

    def close(self):
        pass
