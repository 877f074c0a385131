"""The engine of a profile. Only a run needs the program, so recordings can be read without it."""

from collections.abc import Collection
from contextlib import suppress

from pydantic import TypeAdapter

from lastro.core.errors import BadInputError
from lastro.lab.engine import (
    REJECTED,
    TIMING_KIND,
    Description,
    Field,
    Frame,
    Plan,
    ReportProgress,
    Request,
    Run,
    Schemas,
    Subjects,
    Timeline,
    Tuning,
)
from lastro.live.engine.plan import ResolvedScenario
from lastro.live.engine.schema import command_model, setup_model
from lastro.live.profile.builds import ProgramBuild, find_program, identify
from lastro.live.profile.model import EventRule, Profile
from lastro.live.proofs.dependencies import run_dependencies

NUMBER = Field("number")


class ProfilePlan(ResolvedScenario):
    """A resolved scenario that the lab can start."""

    def start(self, kinds: Collection[str]) -> Run:
        from lastro.live.engine.run import ProfileRun

        return ProfileRun(self, kinds)


class ProfileEngine:
    """A lab engine that is defined by a profile's `engine` table."""

    def __init__(self, profile: Profile) -> None:
        if not profile.engine:
            raise BadInputError(f"the profile {profile.name!r} cannot run scenarios; give it an `engine` table")
        self._profile, self._table = profile, profile.engine
        self._setup, self._command = setup_model(self._table), command_model(self._table)
        self._events = {kind: self._fields(rule) for kind, rule in self._table.events.items()}
        self._events |= {
            REJECTED: {"do": Field("text", "command"), "reason": Field("text")},
            TIMING_KIND: {"ms": NUMBER},
        }

    def describe(self) -> Description:
        profile, table, build = self._profile, self._table, self._build()
        by_trigger = ([kind for kind, rule in table.events.items() if rule.on == on] for on in ("setup", "appeared"))
        introducing = [kinds[0] for kinds in by_trigger if kinds]
        timelines = {
            name: Timeline(tuple(rule.events), tuple(rule.fields), rule.gauges, rule.tolerance)
            for name, rule in table.timelines.items()
        }
        return Description(
            profile.name,
            build.name if build else " or ".join(profile.builds),
            Frame(profile.clock.tick_s, tuple(table.scale), tuple(table.origin)),
            [Tuning(name, real=True) for name in profile.tunings],
            self._events,
            subjects=Subjects(table.id, ("tag", "index"), tuple(introducing)) if introducing else None,
            timelines=timelines,
            build_hash=build.sha256 if build else None,
        )

    def schemas(self) -> Schemas:
        return Schemas(self._setup.model_json_schema(), TypeAdapter(self._command).json_schema())

    def plan(self, request: Request) -> Plan:
        return ProfilePlan(self._profile, request, self._setup, self._command, self._events)

    def prepare(self, report: ReportProgress) -> None:
        identify(self._profile, find_program(self._profile))

    def dependencies(self) -> dict[str, str]:
        """A digest of each thing that decides its runs, by a name with no path in it. It does not need the program."""
        return run_dependencies(self._profile)

    def _build(self) -> ProgramBuild | None:
        with suppress(BadInputError):
            return identify(self._profile, find_program(self._profile))
        return None

    def _fields(self, rule: EventRule) -> dict[str, Field]:
        table = self._table
        labels = {name: Field("text", name) for name in (*table.labels, "tag")}
        has_subject = rule.subject if rule.on == "call" else table.subjects
        fields = {table.id: NUMBER, **labels} if has_subject else {}
        fields |= {
            name: Field("number", axis=table.place.index(name)) if name in table.place else NUMBER
            for name in rule.fields
        }
        for role in rule.others:
            fields |= {role: NUMBER, **{f"{role}_{name}": field for name, field in labels.items()}}
        return fields | ({"index": NUMBER} if rule.on in ("setup", "appeared") else {})
