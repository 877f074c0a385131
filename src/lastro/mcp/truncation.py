"""Truncates a JSON value to a size in bytes, and lists the cuts.

The short members of an object stay whole, and the long ones share the room that is left. A list, a text and an object
with too many members keep their start. So a JSON Pointer and a count say where a reader can continue.
"""

import bisect
import json
from dataclasses import dataclass, field
from typing import Any

from lastro.lab.run.result import Verdict

LEAST_SHARES_BYTES = (300, 1_200, 4_800)
"""The least that a value keeps if it is shown at all. They are tried in turn, since a larger one gives fewer cuts."""
CUTS_BYTES_MAX = 1_200
ITEMS_MIN = 3
"""A list of long items shows the start of this many, rather than of only one."""
_PASSING_VERDICTS = (Verdict.PASS, None)


def encode(value: object) -> bytes:
    """A lone surrogate, as in a file name that is not UTF-8, comes out as a JSON escape."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def encoded_size(value: object) -> int:
    return len(encode(value))


def pointer_step(key: object) -> str:
    """A step of a JSON Pointer (RFC 6901)."""
    return str(key).replace("~", "~0").replace("/", "~1")


def failures_first(value: Any) -> Any:
    """The value with its verdicts and its failures moved to the start, which truncation keeps."""
    if isinstance(value, list):
        return sorted(map(failures_first, value), key=_has_passed)
    if isinstance(value, dict):
        members = [(key, failures_first(each)) for key, each in value.items()]
        return dict(sorted(members, key=lambda member: (member[0] != "verdict", _has_passed(member[1]))))
    return value


def _has_passed(value: Any) -> bool:
    if not isinstance(value, dict):
        return True
    return (
        value.get("verdict") in _PASSING_VERDICTS and value.get("ok") is not False and value.get("within") is not False
    )


def truncate(value: Any, room: int, at: str = "", skip: int = 0) -> tuple[Any, list[dict[str, Any]]]:
    """What is kept, and the cuts, outermost first. Unless keys are very long, they fit `CUTS_BYTES_MAX`."""
    for least_bytes in LEAST_SHARES_BYTES:
        truncator = _Truncator(least_bytes)
        kept = truncator.cut(value, room, at, skip)
        if encoded_size(truncator.cuts) <= CUTS_BYTES_MAX:
            break
    return kept, sorted(truncator.cuts, key=lambda cut: cut["at"].count("/"))


@dataclass
class _Truncator:
    least_bytes: int
    cuts: list[dict[str, Any]] = field(default_factory=list)
    """Each has the pointer `at`, the `skip` at which to continue, and how many items or characters were `omitted`."""

    def cut(self, value: Any, room: int, at: str = "", skip: int = 0) -> Any:
        """What fits in `room` bytes, without its first `skip` items."""
        if not isinstance(value, str | list | dict):
            return value
        rest = dict(list(value.items())[skip:]) if isinstance(value, dict) else value[skip:]
        if encoded_size(rest) <= room:
            return rest
        kept: Any
        if isinstance(rest, dict):
            kept = self._cut_object(rest, room, at)
        elif isinstance(rest, list):
            kept = self._cut_list(rest, room, at, skip)
        else:
            lengths = range(1, min(len(rest), room) + 1)
            kept = rest[: bisect.bisect(lengths, room, key=lambda length: encoded_size(rest[:length]))]
        if len(kept) < len(rest):
            self.cuts.append({"at": at, "skip": skip + len(kept), "omitted": len(rest) - len(kept)})
        return kept

    def _cut_list(self, items: list[Any], room: int, at: str, skip: int) -> list[Any]:
        needs: list[int] = []
        left = room - len("[]")
        for item in items:
            need = encoded_size(item)
            if need + len(",") > left and len(needs) >= min(ITEMS_MIN, room // (2 * self.least_bytes) or 1):
                break
            needs.append(need)
            left -= need + len(",")
        share = _fair_share(needs, room - len("[]") - len(needs))
        if share < self.least_bytes // 2 and left < 0:
            return []
        return [self.cut(item, share, f"{at}/{skip + index}") for index, item in enumerate(items[: len(needs)])]

    def _cut_object(self, members: dict[str, Any], room: int, at: str) -> dict[str, Any]:
        needs: dict[str, int] = {}
        room -= len("{}")
        promised = 0
        for key, value in members.items():
            need, label = encoded_size(value), encoded_size(key) + len(":,")
            promised += min(need, self.least_bytes)
            if promised + label > room:
                break
            needs[key] = need
            room -= label
        share = _fair_share(list(needs.values()), room)
        return {key: self.cut(members[key], share, f"{at}/{pointer_step(key)}") for key in needs}


def _fair_share(needs: list[int], room: int) -> int:
    """The most bytes that any one item may take, if those that need less get all they need (max-min fairness)."""
    for index, need in enumerate(sorted(needs)):
        if need > (share := room // (len(needs) - index)):
            return share
        room -= need
    return max(needs, default=0)
