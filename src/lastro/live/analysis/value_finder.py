"""`lastro live find`: keeps a session's value scan, and describes its candidates as a profile would write them."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from lastro.core.errors import BadInputError
from lastro.live.errors import MemoryAccessError, UnknownValueError
from lastro.live.process.value_scan import ValueScan
from lastro.live.session.session import Session
from lastro.live.structures import MemoryRecord

Request = Mapping[str, Any]

CANDIDATES_SHOWN = 20
WITHIN_BYTES = 4096


class ValueFinder:
    """One session's search for a value."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._search: ValueScan | None = None
        self._within: int | None = None
        self._is_globals = False

    def find(self, request: Request) -> dict[str, Any]:
        """With `skip`, it lists more of the last scan's candidates, and does not scan."""
        if (skip := request.get("skip")) is None:
            search, within = self._choose_search(request)
            search.narrow(request.get("value"), request.get("change"), request.get("tolerance", 0))
            if search is not self._search:
                self._is_globals = bool(request.get("globals"))
            self._search, self._within = search, within
        elif self._search:
            search = self._search
        else:
            raise BadInputError("--skip lists more of a search, and there is none; first run `find` without it")
        if request.get("aligned"):
            search.keep_aligned()
        records = cache(lambda: list(self._known_records()))
        candidates = [
            {"address": address, "value": value, "place": self._describe_address(address, records)}
            for address, value in search.candidates(skip or 0, request.get("limit") or CANDIDATES_SHOWN)
        ]
        return {
            "verdict": "pass" if search.count else "fail",
            "type": search.kind,
            "scans": search.scans,
            "count": search.count,
            "is_globals": self._is_globals,
            "skip": skip or 0,
            "candidates": candidates,
        }

    def _choose_search(self, request: Request) -> tuple[ValueScan, int | None]:
        search, kind = self._search, request.get("type")
        starts_again = request.get("new") or request.get("within") or request.get("globals")
        if search and search.count and kind in (None, search.kind) and not starts_again:
            return search, self._within
        memory = self._session.memory
        if request.get("globals"):
            return ValueScan(memory, kind or "i32", self._global_ranges()), None
        if not request.get("within"):
            return ValueScan(memory, kind or "i32", memory.writable_ranges()), None
        start = self._session.evaluate(request["within"])
        if not isinstance(start, int | MemoryRecord):
            raise BadInputError("--within must give one address or one record")
        address, size = int(start), request.get("size") or WITHIN_BYTES
        memory.read(address, 1)
        end = next(
            (first + length for first, length in memory.writable_ranges() if first <= address < first + length), 0
        )
        return ValueScan(memory, kind or "i32", [(address, min(size, end - address) if end else size)]), address

    def _global_ranges(self) -> list[tuple[int, int]]:
        sections, base = self._session.build.image.sections, self._session.base
        first, end = base + sections[0].address, base + sections[-1].end
        overlaps = (
            (max(start, first), min(start + size, end)) for start, size in self._session.memory.writable_ranges()
        )
        return [(start, stop - start) for start, stop in overlaps if start < stop]

    def _known_records(self) -> Iterator[tuple[int, str]]:
        for name in self._session.profile.values:
            try:
                value = self._session.evaluate(name)
            except (UnknownValueError, MemoryAccessError, BadInputError):
                continue
            labelled = (
                [(f"{name}[{index}]", each) for index, each in enumerate(value)]
                if isinstance(value, list)
                else [(name, value)]
            )
            yield from ((each.address, label) for label, each in labelled if isinstance(each, MemoryRecord))

    def _describe_address(self, address: int, records: Callable[[], list[tuple[int, str]]]) -> str:
        """An address as a profile would write it. Only one on the heap needs `records`, which reads every value."""
        if self._within is not None:
            return f"this + {address - self._within:#x}"
        base = self._session.base
        if names := [name for name, each in self._session.declared.addresses.items() if each == address - base]:
            return f"address({names[0]!r})"
        if self._session.build.image.section_at(address - base):
            return f"base + {address - base:#x}" if base else hex(address)
        near = [(address - start, label) for start, label in records() if 0 <= address - start < WITHIN_BYTES]
        return f"{min(near)[1]} + {min(near)[0]:#x}" if near else hex(address)
