"""Epochal's implementation of Lastro's engine interface."""

from importlib.metadata import version

from pydantic import TypeAdapter

from epochal.data.tunings import REAL_TUNINGS, TUNINGS
from epochal.lab.events import EVENTS, SUBJECTS, TIMELINES
from epochal.sim.kernel.constants import TICKS_PER_S
from lastro.lab import Description, Frame, Interface, Plan, ReportProgress, Request, Schemas, Tuning


class EpochalEngine:
    """The engine that Lastro loads. It imports the simulation lazily, so that `describe` is quick."""

    def describe(self) -> Description:
        tunings = [Tuning(name, real=name in REAL_TUNINGS) for name in TUNINGS]
        frame = Frame(tick_s=1 / TICKS_PER_S)
        return Description("epochal", version("lastro"), frame, tunings, EVENTS, subjects=SUBJECTS, timelines=TIMELINES)

    def schemas(self) -> Schemas:
        from epochal.sim.commands.schema import Command
        from epochal.sim.setup import GameSetup

        return Schemas(GameSetup.model_json_schema(), TypeAdapter(Command).json_schema())

    def plan(self, request: Request) -> Plan:
        from epochal.lab.plan import EpochalPlan

        return EpochalPlan(request)

    def invent(self, seed: int) -> Request:
        from epochal.lab.fuzz_setups import invent_arena
        from epochal.lab.plan import rules_for

        return invent_arena(rules_for(TUNINGS[0], "{}"), seed)

    def interface(self) -> Interface:
        from epochal.lab.ui_screens import interface

        return interface()

    def prepare(self, report: ReportProgress) -> None:
        from epochal.match.match import load_compiled_systems

        load_compiled_systems(report, threads=1, lazily=True)
