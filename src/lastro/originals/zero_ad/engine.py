"""The entry point of the adapter. Only a run needs the game, so recordings can be checked without it."""

from lastro.lab import Description, Plan, ReportProgress, Request, Schemas, Tuning
from lastro.originals.zero_ad.declarations import EVENTS, FRAME, NAME, SUBJECTS, TIMELINES, VERSION


class ZeroAd:
    """0 A.D. as a Lastro engine."""

    def describe(self) -> Description:
        tunings = [Tuning(NAME, real=True)]
        return Description(NAME, VERSION, FRAME, tunings, EVENTS, subjects=SUBJECTS, timelines=TIMELINES)

    def schemas(self) -> Schemas:
        from pydantic import TypeAdapter

        from lastro.originals.zero_ad.schema import Command, ZeroAdSetup

        return Schemas(ZeroAdSetup.model_json_schema(), TypeAdapter(Command).json_schema())

    def plan(self, request: Request) -> Plan:
        from lastro.originals.zero_ad.plan import ZeroAdPlan

        return ZeroAdPlan(request)

    def prepare(self, report: ReportProgress) -> None:
        """Each run starts a game of its own, so there is nothing to share."""
