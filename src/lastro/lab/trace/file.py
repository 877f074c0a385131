"""The trace, `events.jsonl`: one JSON object a line.

{"event": "header", "format": 1, "engine": ..., "frame": ..., "kinds": [...], "gauges": [...]}
{"event": KIND, "tick": 3, "t": 0.15, FIELD: VALUE, ...}
{"event": "gauges", "tick": 3, "t": 0.15, "gauges": {...}}       those that changed, nested
{"event": "end", "tick": 40, "t": 2.0, "reason": "stop_when", "state_hash": ..., "gauges": {...}}

The end of a plain program's trace also has its `output`, and that of an original's has its `dependencies`.
A content of over 1 MiB is in `output part` lines before the end, so that it is never in memory twice.

There is one format, and it grows only by optional keys. A trace without `output` or `dependencies`, whether an earlier
release or another program wrote it, is valid and needs no conversion.
"""

import hashlib
import io
import mmap
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, filterfalse, groupby, islice
from operator import itemgetter, methodcaller
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from lastro.core import fast_json
from lastro.core.documents import check_format
from lastro.core.errors import BadInputError, LastroError, in_file
from lastro.lab.engine import GaugeValue
from lastro.lab.program_output import ProgramOutput, pack_bytes, unpack_bytes
from lastro.lab.trace.events import Events, flatten, nest

TRACE_FILE = "events.jsonl"
TRACE_FORMAT = 1
BATCH_EVENTS_MAX = 10_000
HEADER_BYTES_SEARCHED = 2**16
BLOCK_LINES = 1_000
"""The lines parsed at a time. They are few enough to stay in the processor's cache while columns are extracted."""
PART, PART_BYTES = "output part", 2**20
_PART_START = f'{{"event":"{PART}"'
_REQUIRED_KEYS: dict[str, set[type]] = {"event": {str}, "tick": {int}, "t": {int, float}}
TraceLine = dict[str, Any]


class DamagedTraceError(LastroError):
    """A trace does not match its checksum, so it proves nothing (exit status 3)."""


@dataclass(frozen=True)
class TraceEnd:
    """The last line of a trace: when and why the run ended, and its final state."""

    tick: int
    t: float
    reason: str
    """`stop_when`, `finished` (the engine ended by itself) or `limit`."""
    state_hash: str | None
    gauges: Mapping[str, GaugeValue]
    output: ProgramOutput | None = None
    dependencies: Mapping[str, Any] | None = None


def digest_of_events(path: Path) -> str:
    """A digest of the lines between the header and the end. It ignores line ends, which git may convert."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for line in islice(file, 1, None):
            if not line.startswith(b'{"event":"end"'):
                digest.update(line.rstrip())
    return digest.hexdigest()


class TraceWriter:
    """Writes a trace, line by line."""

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
            write(fast_json.dumps_line(line))

    def write_gauges(self, tick: int, t: float, changed: Mapping[str, GaugeValue]) -> None:
        self._write({"event": "gauges", "tick": tick, "t": t, "gauges": nest(changed)})

    def write_end(self, end: TraceEnd) -> None:
        numbers = count()

        def pack(content: bytes) -> Any:
            if len(content) <= PART_BYTES:
                return pack_bytes(content)
            number, at = next(numbers), 0
            while at < len(content):
                # A part that ends within a character would have to be written in base64.
                stop = content.rfind(b"\n", at + PART_BYTES // 2, at + PART_BYTES) + 1 or at + PART_BYTES
                self._write(
                    {"event": PART, "tick": end.tick, "t": end.t, "of": number, "bytes": pack_bytes(content[at:stop])}
                )
                at = stop
            return {"parts": number}

        output = end.output and end.output.to_json(pack)
        line = {"event": "end", **vars(end), "gauges": nest(end.gauges), "output": output}
        self._write({key: value for key, value in line.items() if value or key not in ("output", "dependencies")})

    def digest_so_far(self) -> str:
        self._file.flush()
        return digest_of_events(Path(self._file.name))

    def _write(self, line: Mapping[str, Any]) -> None:
        self._file.write(fast_json.dumps_line(line))


class Trace:
    """A recorded trace. Iterating streams its events from disk, and then `end` is set if the trace has one."""

    def __init__(self, path: Path | str) -> None:
        """`path` is a run's folder, or the trace itself."""
        self.path = Path(path) / TRACE_FILE if Path(path).is_dir() else Path(path)
        self.end: TraceEnd | None = None
        self.header: dict[str, Any] = {}
        with self._open() as file, suppress(*fast_json.DECODE_ERRORS):
            self.header = fast_json.loads(file.readline())
        with in_file(self.path):
            if not isinstance(self.header, dict) or self.header.get("event") != "header":
                raise BadInputError("line 1 is not a trace's header; name a folder that `lastro lab run` wrote")
            check_format(self.header, TRACE_FORMAT)

    def __iter__(self) -> Iterator[Events]:
        for (kind, tick, t), lines in groupby(chain.from_iterable(self._blocks()), itemgetter(*_REQUIRED_KEYS)):
            while batch := list(islice(lines, BATCH_EVENTS_MAX)):
                fields = [field for field in _fields_of(batch) if field not in _REQUIRED_KEYS]
                yield Events(
                    kind, tick, t, len(batch), {field: [line.get(field) for line in batch] for field in fields}
                )

    def chunks(self) -> Iterator[tuple[str, list[TraceLine]]]:
        """Yields the lines grouped by kind, many ticks at a time.

        This is much faster than iterating, and each kind stays in order.
        """
        for lines in self._blocks():
            by_kind: dict[str, list[TraceLine]] = defaultdict(list)
            for kind, run in groupby(lines, itemgetter("event")):
                by_kind[kind] += run
            yield from by_kind.items()

    def gauges_of(self, line: TraceLine) -> dict[str, GaugeValue]:
        if not isinstance(gauges := line.get("gauges", {}), dict):
            raise BadInputError(f"the gauges at t = {line['t']} are not an object; record it again", file=self.path)
        return flatten(gauges)

    def read_end(self) -> TraceEnd | None:
        """Reads the end from the last line, without reading the events. None if the trace was cut short."""
        with self.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            stop = len(content)
            while stop and content[stop - 1 : stop].isspace():
                stop -= 1
            lines = _parse_events([content[content.rfind(b"\n", 0, stop) + 1 : stop]])
        return self._end_of(lines[0]) if lines and lines[0]["event"] == "end" else None

    def read_output(self) -> ProgramOutput | None:
        """A plain program's output. None if the trace is incomplete, or does not store any."""
        end = self.read_end()
        return end.output if end else None

    def _end_of(self, line: TraceLine) -> TraceEnd:
        try:
            parts = cache(self._read_parts)

            def unpack(packed: Any) -> bytes:
                return (
                    parts()[packed["parts"]] if isinstance(packed, dict) and "parts" in packed else unpack_bytes(packed)
                )

            output = ProgramOutput.from_json(line["output"], unpack) if "output" in line else None
        except ValueError:
            problem = "the program's output in it was edited or damaged; restore it, or record it again"
            raise DamagedTraceError(f"{self.path}: {problem}") from None
        rest = line.get("reason", ""), line.get("state_hash"), self.gauges_of(line), output, line.get("dependencies")
        return TraceEnd(line["tick"], line["t"], *rest)

    def _read_parts(self) -> dict[int, bytes]:
        contents: dict[int, io.BytesIO] = defaultdict(io.BytesIO)
        with self.path.open("rb", PART_BYTES) as file:
            for part in (fast_json.loads(line) for line in file if line.startswith(_PART_START.encode())):
                contents[part["of"]].write(unpack_bytes(part["bytes"]))
        return {number: each.getvalue() for number, each in contents.items()}

    def _blocks(self) -> Iterator[list[TraceLine]]:
        """The events between the header and the end."""
        with self._open() as file:
            file.readline()
            number, events = 2, filterfalse(methodcaller("startswith", _PART_START), file)
            while texts := list(islice(events, BLOCK_LINES)):
                lines = _parse_events(texts) or self._parse_each_line(texts, number)
                number += len(texts)
                if "end" in (kinds := list(map(itemgetter("event"), lines))):
                    last = lines[kinds.index("end")]
                    yield lines[: kinds.index("end")]
                    self.end = self._end_of(last)
                    return
                yield lines

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                yield file
        except (OSError, UnicodeDecodeError) as error:
            raise BadInputError(f"cannot be read ({error}); record the run again", file=self.path) from None

    def _parse_each_line(self, texts: list[str], first_number: int) -> list[TraceLine]:
        lines = []
        for number, text in enumerate(texts, first_number):
            if parsed := _parse_events([text]):
                lines += parsed
            # A last line that was cut short leaves a trace with no end, which is not bad input.
            elif text.endswith("\n") and not text.isspace():
                raise BadInputError(
                    f"line {number} is not an event with `event`, `tick` and `t`; record the run again", file=self.path
                )
        return lines


def is_trace(path: Path) -> bool:
    """Whether the lab wrote this file, as opposed to a program whose own file has the same name."""
    with suppress(OSError), path.open("rb") as file:
        return re.search(rb'"event": ?"header"', file.readline(HEADER_BYTES_SEARCHED)) is not None
    return False


def _parse_events(texts: Sequence[str | bytes]) -> list[TraceLine] | None:
    """None unless every line is an event."""
    try:
        lines = list(map(fast_json.loads, texts))
        are_events = all(set(map(type, map(itemgetter(key), lines))) <= types for key, types in _REQUIRED_KEYS.items())
    except (*fast_json.DECODE_ERRORS, KeyError, TypeError):
        return None
    return lines if are_events else None


def _fields_of(lines: list[TraceLine]) -> Iterable[str]:
    return dict.fromkeys(key for line in lines for key in line)
