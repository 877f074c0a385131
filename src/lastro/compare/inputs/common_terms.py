"""What the two sides of a comparison have in common: declarations, recorded events and the length of a tick."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from lastro.compare.inputs.recorded_trace import TraceHeader
from lastro.core.names import find_name
from lastro.lab.engine import Timeline
from lastro.lab.run.measures import ScenarioChecks
from lastro.lab.trace.declarations import Declarations, in_group


@dataclass(frozen=True)
class CommonTerms:
    """The declarations, events, gauges and tick by which both traces are read."""

    declared: Declarations
    checks: ScenarioChecks
    kinds: Collection[str]
    """The kinds of event that both sides recorded."""
    gauges: Collection[str]
    tick_s: float | None
    """The remake's tick. Both sides' tick numbers are converted to it."""
    coarse_tick_s: float
    """The longer of the two ticks."""
    ticks_differ: bool
    sides: Sequence[Declarations]
    """What the original and the remake each declare."""

    @classmethod
    def between(cls, headers: Sequence[TraceHeader], declared: Declarations, checks: ScenarioChecks) -> "CommonTerms":
        kinds = _common(declared.events, [checks.kinds if each.kinds is None else each.kinds for each in headers])
        gauges = _common(declared.gauges, [checks.gauges if each.gauges is None else each.gauges for each in headers])
        ticks_s = {header.frame.tick_s or 0 for header in headers}
        sides = [header.declares for header in headers]
        return cls(declared, checks, kinds, gauges, headers[-1].frame.tick_s, max(ticks_s), len(ticks_s) > 1, sides)

    @property
    def tick_slack_s(self) -> float:
        """How far apart two sides may report one moment, only because their ticks differ."""
        return self.coarse_tick_s if self.ticks_differ else 0

    def has_field(self, side: int, kind: str, name: str) -> bool:
        """Whether the original (side 0) or the remake (1) has this field. A trace that declares none has them all."""
        events = self.sides[side].events
        written = find_name(kind, events)
        return written is None or find_name(name, events[written]) is not None

    @property
    def timelines(self) -> Mapping[str, Timeline]:
        """The timelines that both sides recorded."""
        return {
            name: timeline
            for name, timeline in self.declared.timelines.items()
            if any(kind in self.kinds for kind in timeline.events) or self.gauges_of(timeline)
        }

    def gauges_of(self, timeline: Timeline) -> list[str]:
        return [
            name
            for name in self.gauges
            if in_group(name, timeline.gauges) and self.declared.gauges[name].kind in ("number", "decimal")
        ]

    def is_path(self, timeline: Timeline) -> bool:
        """Whether the timeline follows coordinates, as opposed to a value that changes in steps."""
        fields = self.declared.events.get(timeline.events[0], {}) if timeline.events else {}
        return any(name in fields and fields[name].axis is not None for name in timeline.fields)


def _common(declared: Collection[str], recorded: Sequence[Collection[str]]) -> list[str]:
    return [name for name in declared if all(find_name(name, names) for names in recorded)]
