"""Two small engines that are not games. Each test's workspace gets a copy of this file."""

import os
import random
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pydantic

from lastro.core.errors import in_file
from lastro.core.names import match_name
from lastro.core.validation import explain
from lastro.lab import BadInputError, Batch, Description, Field, Frame, Request, Schemas, Tuning

DEFAULTS = {"pump.factor": 1, "pump.label": "main"}
FULL_LITRES = 100


class Closed(pydantic.BaseModel, extra="forbid"):
    pass


class Setup(Closed):
    tanks: dict[str, float]
    drips: int = 0
    """Events of a random size on every tick."""
    fault: Literal["raise", "die", "exit", "hang", "deaf", "chatter", "dawdle", "plan"] | None = None


class Pour(Closed):
    do: Literal["pour"]
    tank: str | None
    litres: float | None
    note: str | None = None


class Shut(Closed):
    do: Literal["shut"]


Command = Annotated[Pour | Shut, pydantic.Field(discriminator="do")]
COMMAND = pydantic.TypeAdapter(Command)


def validate(model, value, place):
    try:
        return pydantic.TypeAdapter(model).validate_python(value)
    except pydantic.ValidationError as error:
        raise explain(error, model, place) from None


class Waterworks:
    def describe(self):
        poured = {"tank": Field("text", "tanks"), "litres": Field("number"), "note": Field("text")}
        tunings = [Tuning("Mains", real=True), Tuning("bench", real=False)]
        return Description(
            "waterworks", "1.0", Frame(0.05), tunings, {"poured": poured, "drip": {"ml": Field("number")}}
        )

    def schemas(self):
        return Schemas(Setup.model_json_schema(), COMMAND.json_schema())

    def prepare(self, report):
        if Path("unprepared").exists():
            for step in range(101):
                report("priming the pumps", step, 100)
            Path("unprepared").unlink()

    def plan(self, request):
        setup = validate(Setup, request.setup, ("setup",))
        if setup.fault == "plan":
            raise KeyError("blueprint")
        commands = validate(list[Command], request.commands, ("commands",))
        for index, command in enumerate(commands):
            if command.do == "pour" and command.tank is not None:
                command.tank = match_name("tank", command.tank, setup.tanks, ("commands", index, "tank"))
        overrides = {}
        for path, value in request.overrides.items():
            with in_file(None, ("overrides", path)):
                name = match_name("tuning value", path, DEFAULTS)
                if isinstance(value, str) != isinstance(DEFAULTS[name], str):
                    raise BadInputError(f"{value!r} is of the wrong type; write one like {DEFAULTS[name]!r}")
            overrides[name] = value
        spelt = [command.model_dump() for command in commands]
        return Blueprint(setup, commands, Request(request.seed, request.tuning, setup.model_dump(), spelt, overrides))


@dataclass
class Blueprint:
    setup: Setup
    commands: list
    canonical: Request

    @property
    def gauges(self):
        return {**{f"level.{tank}": Field("number") for tank in self.setup.tanks}, "full": Field("text", "tanks")}

    @property
    def vocabularies(self):
        return {"tanks": list(self.setup.tanks)}

    def start(self, kinds):
        return Flow(self, kinds)


class Flow:
    def __init__(self, plan, kinds):
        self.plan, self.kinds = plan, kinds
        self.levels = dict(plan.setup.tanks)
        self.factor = {**DEFAULTS, **plan.canonical.overrides}["pump.factor"]
        self.random = random.Random(plan.canonical.seed)
        self.batches, self.ticks, self.finished = [], 0, False

    def step(self, commands):
        self.ticks += 1
        if self.ticks == 3:
            self.misbehave(self.plan.setup.fault)
        due = [self.plan.commands[index] for index in commands]
        self.finished = any(command.do == "shut" for command in due)
        if pours := [command for command in due if command.do == "pour"]:
            litres = np.array([pour.litres for pour in pours], float) * self.factor
            for pour, amount in zip(pours, litres, strict=True):
                if pour.tank and pour.litres:
                    self.levels[pour.tank] += amount
            text = {key: np.array([getattr(pour, key) for pour in pours], object) for key in ("tank", "note")}
            self.batches.append(Batch("poured", {**text, "litres": litres}))
        if drips := [self.random.randrange(1000) for _ in range(self.plan.setup.drips)]:
            self.batches.append(Batch("drip", {"ml": np.array(drips)}))

    def misbehave(self, fault):
        if fault == "raise":
            raise RuntimeError("a pipe burst")
        if fault == "die":
            os._exit(9)
        if fault == "exit":
            raise SystemExit(0)
        if fault == "dawdle":
            time.sleep(0.1)
        if fault == "chatter":
            print("gurgle")
        if fault in ("hang", "deaf"):
            Path(f"{os.getpid()}.hanging").touch()
            self.hang(deaf=fault == "deaf")

    def hang(self, deaf):
        for _ in range(1200):
            try:
                time.sleep(0.1)
            except KeyboardInterrupt:
                if not deaf:
                    raise

    def take_events(self):
        batches, self.batches = self.batches, []
        return [batch for batch in batches if batch.kind in self.kinds]

    def read_gauges(self, names):
        full = next((tank for tank, level in self.levels.items() if level >= FULL_LITRES), None)
        return [full if name == "full" else self.levels[name.removeprefix("level.")] for name in names]

    def state_hash(self):
        return f"{self.ticks}:{sum(self.levels.values())}:{self.random.random()}"

    def close(self):
        Path(f"{os.getpid()}.hanging").unlink(missing_ok=True)


class Audit(Waterworks):
    """A batch program: no ticks, no tunings of its own, and it ends by itself."""

    def describe(self):
        return replace(super().describe(), frame=Frame(None), tunings=[], ends_by_itself=True)
