"""Two mock engines that report the events in the JSON files of their names. A test's workspace gets a copy of this."""

import json
from pathlib import Path

import numpy as np

from lastro.lab import Batch, Description, Field, Frame, Schemas, Subjects, Timeline, Tuning

FIELDS = {"tag": Field("text"), "target_tag": Field("text"), "sound": Field("text"), "x": Field("number", axis=0)}
FIELDS["price"] = Field("decimal")


class Scripted:
    finished = False
    gauges, vocabularies = {}, {}

    @property
    def script(self):
        return json.loads(Path(__file__).with_name(f"{self.name}.json").read_text())

    def describe(self):
        script = self.script
        events = {
            event["event"]: {name: FIELDS.get(name, Field("number")) for name in event if name not in ("event", "t")}
            for event in script["runs"][0]
        }
        frame = Frame(script.get("tick_s", 0.5), (script.get("scale", 1),), (0,))
        timelines = {"path": Timeline(("shot",), ("x",), tolerance=0.25)} if script.get("has_path") else {}
        subjects = Subjects("id", ("tag", "index"), ("spawned",))
        return Description(self.name, "1", frame, [Tuning("arcade", real=True)], events, False, subjects, timelines)

    def schemas(self):
        return Schemas({}, {})

    def prepare(self, report):
        pass

    def plan(self, request):
        plan = type(self)()
        plan.canonical = request
        return plan

    def read_tuning(self, paths):
        return [self.canonical.overrides.get(path, 1) for path in paths]

    def start(self, kinds):
        script, self.tick = self.script, 0
        self.tick_s = script.get("tick_s", 0.5)
        self.due = [
            each for each in script["runs"][self.canonical.seed % len(script["runs"])] if each["event"] in kinds
        ]
        return self

    def step(self, commands):
        self.tick += 1

    def take_events(self):
        now = [each for each in self.due if each["t"] <= self.tick * self.tick_s + 1e-9]
        self.due = [each for each in self.due if each["t"] > self.tick * self.tick_s + 1e-9]
        boost = self.canonical.overrides.get("boost", 1)
        now = [each | {"speed": each["speed"] * boost} if each.get("speed") else each for each in now]
        return [Batch(each["event"], {name: np.array([value], object) for name, value in each.items()}) for each in now]

    def read_gauges(self, names):
        return []

    def state_hash(self):
        return None

    def close(self):
        pass


class Old(Scripted):
    name = "old"


class New(Scripted):
    name = "new"
