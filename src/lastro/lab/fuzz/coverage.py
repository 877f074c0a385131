"""Counts what the streams reached, so that a fuzzer that tests nothing is not mistaken for one that finds nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.lab.engine import REACHED, REJECTED, VIOLATED
from lastro.lab.fuzz.streams import Command, CommandStream
from lastro.lab.generators.command_shapes import CommandTypes
from lastro.lab.trace.clock import Clock
from lastro.lab.trace.file import Trace

UNKNOWN_VERB = "(unknown)"


@dataclass
class Coverage:
    """Counts of commands, events and states. A name that the engine declares but never reached has the count 0."""

    accepted: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    """Commands that the engine rejected during the run."""
    refused: Counter[str] = field(default_factory=Counter)
    """Commands that were bad input, and so never ran."""
    events: Counter[str] = field(default_factory=Counter)
    states: Counter[str] = field(default_factory=Counter)
    """The number of streams that reached each."""
    totals: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Coverage") -> None:
        for name, counts in vars(other).items():
            getattr(self, name).update(counts)

    def count_refusals(self, commands: Iterable[Command], verbs: CommandTypes) -> None:
        self.refused.update(verbs.name(command) or UNKNOWN_VERB for command in commands)

    def count_run(self, stream: CommandStream, folder: Path, verbs: CommandTypes, states: Iterable[str]) -> None:
        """Adds the counts from the trace that the stream's run wrote into the folder."""
        trace, reached = Trace(folder), Counter(dict.fromkeys(states, 0))
        self.events.update({kind: 0 for kind in trace.header["kinds"] if kind not in (VIOLATED, REACHED)})
        for kind, lines in trace.chunks():
            if kind in self.events:
                self.events[kind] += len(lines)
            if kind == REJECTED:
                self.rejected.update(verbs.name(line) or UNKNOWN_VERB for line in lines)
            elif kind == REACHED:
                reached.update({str(line.get("state")) for line in lines})
        self.states.update({state: min(times, 1) for state, times in reached.items()})
        ticks, clock = trace.end.tick if trace.end else 0, Clock(trace.header["frame"]["tick_s"])
        sent = Counter(verbs.name(each) for each in stream.commands if clock.ticks_until(each.get("t", 0)) < ticks)
        self.accepted.update({verb: max(sent[verb] - self.rejected[verb], 0) for verb in verbs.names})
        self.totals.update(ticks=ticks)

    @property
    def commands(self) -> dict[str, dict[str, int]]:
        columns = {"accepted": self.accepted, "rejected": self.rejected, "refused": self.refused}
        verbs = dict.fromkeys([*self.accepted, *self.rejected, *self.refused])
        return {verb: {name: counts[verb] for name, counts in columns.items()} for verb in verbs}

    @property
    def unreached(self) -> Mapping[str, list[str]]:
        groups = {"commands": self.accepted, "events": self.events, "states": self.states}
        return {group: [name for name, count in counts.items() if not count] for group, counts in groups.items()}

    def to_json(self) -> dict[str, Any]:
        counts = {"commands": self.commands, "events": dict(self.events), "states": dict(self.states)}
        return {"ticks": self.totals["ticks"], **counts, "unreached": self.unreached}
