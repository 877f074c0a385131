"""One side's trace file, opened and with its header validated."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pydantic

from lastro.core.errors import BadInputError, LastroError, in_file
from lastro.core.validation import validated
from lastro.lab.engine import Frame
from lastro.lab.plain_programs.output_events import OutputReader, RereadTrace
from lastro.lab.program_output import ProgramOutput
from lastro.lab.trace.declarations import Declarations
from lastro.lab.trace.file import Trace, TraceEnd


class InconclusiveError(LastroError):
    """The two sides cannot be compared (exit status 3)."""


class TraceHeader(pydantic.BaseModel, frozen=True):
    """The first line of a trace. Only the frame is required, since other programs may write traces."""

    frame: Frame
    engine: str = "unnamed"
    engine_version: str | None = None
    build_hash: str | None = None
    tuning: str | None = None
    tuning_base: str | None = None
    imitates: str | None = None
    overrides: dict[str, Any] | None = None
    seed: int | None = None
    scenario_hash: str | None = None
    kinds: list[str] | None = None
    gauges: list[str] | None = None
    declares: Declarations = Declarations()
    imported: bool = False
    tuning_is_only: bool = False
    set: list[str] = []
    """The paths in the scenario's `set`, as opposed to the overrides that came from elsewhere."""

    @property
    def stands_for(self) -> str | None:
        """The tuning that the other side must have, or imitate."""
        return self.imitates or self.tuning


@dataclass(frozen=True)
class RecordedTrace:
    """A trace file and its header, whether it is a recording or was just written by a live run."""

    trace: Trace
    header: TraceHeader

    @classmethod
    def open(cls, path: Path) -> "RecordedTrace":
        if path.stat().st_size == 0:
            raise InconclusiveError(f"{path} is empty; record it again")
        trace = Trace(path)
        with in_file(path):
            header = validated(TraceHeader, trace.header)
            _check_frame(header.frame)
        return cls(trace, header)

    @cached_property
    def end(self) -> TraceEnd | None:
        """The trace's last line. None if the trace was cut short."""
        return self.trace.read_end()

    @property
    def output(self) -> ProgramOutput | None:
        return self.end.output if self.end else None

    def reread(self, reader: OutputReader, *, with_events: bool) -> "RecordedTrace":
        """A plain program's trace, with its output parsed into events again by the current layouts."""
        assert self.end
        trace = RereadTrace(self.trace, self.end, reader, with_events=with_events)
        return RecordedTrace(trace, validated(TraceHeader, trace.header))

    @property
    def path(self) -> Path:
        return self.trace.path


def _check_frame(frame: Frame) -> None:
    if 0 in frame.scale or len(frame.scale) != len(frame.origin):
        raise BadInputError("give each axis an origin and a scale other than 0", ("frame",))
    if frame.tick_s is not None and frame.tick_s <= 0:
        raise BadInputError(f"{frame.tick_s} is not a tick's length; write seconds, or null", ("frame", "tick_s"))
