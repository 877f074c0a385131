"""The trace, `events.jsonl`: one JSON object a line.

{"event": "header", "format": 1, "engine": ..., "frame": ..., "kinds": [...], "gauges": [...]}
{"event": KIND, "tick": 3, "t": 0.15, FIELD: VALUE, ...}
{"event": "gauges", "tick": 3, "t": 0.15, "gauges": {...}}       those that changed, nested
{"event": "end", "tick": 40, "t": 2.0, "reason": "stop_when", "state_hash": ..., "gauges": {...}}
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from lastro.core.documents import check_format
from lastro.core.errors import BadInputError, in_file
from lastro.lab.engine import GaugeValue
from lastro.lab.events import Events, flatten, nest

TRACE_FILE = "events.jsonl"
TRACE_FORMAT = 1
BATCH_EVENTS_MAX = 10_000
_MOMENT = ("event", "tick", "t")


@dataclass(frozen=True)
class End:
    tick: int
    t: float
    reason: str
    """`stop_when`, `finished` (the engine ended by itself) or `limit`."""
    state_hash: str | None
    gauges: Mapping[str, GaugeValue]


class TraceWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write_header(self, header: Mapping[str, Any]) -> None:
        self._write({"event": "header", "format": TRACE_FORMAT, **header})

    def write_events(self, events: Events) -> None:
        line = {"event": events.kind, "tick": events.tick, "t": events.t}
        fields, write = list(events.columns), self._file.write
        # One dictionary is filled again for each event, which is much cheaper than making a new one.
        for row in zip(*events.columns.values(), strict=True) if fields else [()]:
            line.update(zip(fields, row))  # noqa: B905
            write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))

    def write_gauges(self, tick: int, t: float, changed: Mapping[str, GaugeValue]) -> None:
        self._write({"event": "gauges", "tick": tick, "t": t, "gauges": nest(changed)})

    def write_end(self, end: End) -> None:
        self._write({"event": "end", **vars(end), "gauges": nest(end.gauges)})

    def _write(self, line: Mapping[str, Any]) -> None:
        self._file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


class Trace:
    """A recorded trace. Iterating streams its events from disk, and then `end` is set if the trace has one."""

    def __init__(self, path: Path | str) -> None:
        """`path` is a run's folder, or the trace itself."""
        self.path = Path(path) / TRACE_FILE if Path(path).is_dir() else Path(path)
        self.end: End | None = None
        self.header: dict[str, Any] = next(self._lines(), {})
        with in_file(self.path):
            if self.header.get("event") != "header":
                raise BadInputError("line 1 is not a trace's header; name a folder that `lastro lab run` wrote")
            check_format(self.header, TRACE_FORMAT)

    def __iter__(self) -> Iterator[Events]:
        for (kind, tick, t), lines in groupby(self._events(), itemgetter(*_MOMENT)):
            while batch := list(islice(lines, BATCH_EVENTS_MAX)):
                fields = [field for field in _fields_of(batch) if field not in _MOMENT]
                yield Events(
                    kind, tick, t, len(batch), {field: [line.get(field) for line in batch] for field in fields}
                )

    def chunks(self) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        """The lines by kind, many moments at a time, which is much faster. Each kind stays in order."""
        events = self._events()
        while lines := list(islice(events, BATCH_EVENTS_MAX)):
            by_kind = defaultdict(list)
            for line in lines:
                by_kind[line["event"]].append(line)
            yield from by_kind.items()

    def _events(self) -> Iterator[dict[str, Any]]:
        for line in islice(self._lines(), 1, None):
            if line["event"] == "end":
                gauges = self.gauges_of(line)
                self.end = End(line["tick"], line["t"], line.get("reason", ""), line.get("state_hash"), gauges)
                return
            yield line

    def gauges_of(self, line: Mapping[str, Any]) -> dict[str, GaugeValue]:
        if not isinstance(gauges := line.get("gauges", {}), dict):
            raise BadInputError(f"the gauges at t = {line['t']} are not an object; record it again", file=self.path)
        return flatten(gauges)

    def _lines(self) -> Iterator[dict[str, Any]]:
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                for number, text in enumerate(file, 1):
                    if line := self._parse(text, number):
                        yield line
        except (OSError, UnicodeDecodeError) as error:
            raise BadInputError(f"cannot be read ({error}); record the run again", file=self.path) from None

    def _parse(self, text: str, number: int) -> dict[str, Any] | None:
        try:
            line: dict[str, Any] | None = orjson.loads(text)
        except orjson.JSONDecodeError:
            if text.isspace() or not text.endswith("\n"):
                return None  # A last line that was cut short leaves a trace with no end, which is not bad input.
            line = None
        if type(line) is dict and type(line.get("event")) is str:
            has_moment = type(line.get("tick")) is int and type(line.get("t")) in (int, float)
            if has_moment or (number == 1 and line["event"] == "header"):
                return line
        raise BadInputError(
            f"line {number} is not an event with `event`, `tick` and `t`; record the run again", file=self.path
        )


def _fields_of(lines: list[dict[str, Any]]) -> Iterable[str]:
    return dict.fromkeys(key for line in lines for key in line)
