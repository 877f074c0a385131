"""The daemon's handlers for the `lastro live` commands."""

import base64
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from functools import cache
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import match_name
from lastro.live.daemon.session_trace import SessionTrace
from lastro.live.errors import FrozenError, MemoryAccessError, UnknownValueError
from lastro.live.process.value_scan import ValueScan
from lastro.live.profile.arguments import usage
from lastro.live.proofs.dependencies import digests_of
from lastro.live.proofs.proving import prove
from lastro.live.session.freeze_detection import MODAL, why_frozen
from lastro.live.session.session import Session
from lastro.live.structures import MemoryRecord, to_json_value

Request = Mapping[str, Any]
Answer = dict[str, Any]

CANDIDATES_SHOWN = 20
WITHIN_BYTES = 4096
WATCHED_TICKS_MAX = 100_000


class CommandHandlers:
    """One method for each command, which returns that command's part of the answer."""

    NAMES = ("status", "step", "inject", "scan", "find", "watch", "call", "screenshot", "prove")

    def __init__(self, session: Session, trace: SessionTrace) -> None:
        self._session = session
        self._trace = trace
        self._digests = self._current_digests()
        self._search: ValueScan | None = None
        self._within: int | None = None

    def perform(self, request: Request) -> Answer:
        """Every answer says which build and tuning it came from, and when."""
        session = self._session
        # A program that keeps drawing while it is paused may have changed since the last command.
        session.memory.clear_cache()
        session.refuse_if_online()
        answer = getattr(self, match_name("command", request["do"], self.NAMES))(request)
        verdict = "inconclusive" if answer.get("reason") else "pass"
        return {"verdict": verdict, **session.identity(), "tick": session.ticks, "time_s": session.time_s, **answer}

    def status(self, _request: Request) -> Answer:
        session, profile = self._session, self._session.profile
        return {
            "pid": session.pid,
            "program": str(session.build.program),
            "settings": session.settings,
            "modal": session.guard("modal"),
            "values": list(profile.values),
            "functions": list(profile.functions),
            "usage": {name: usage(name, command.parameters) for name, command in profile.commands.items()},
            "digests": self._digests,
        }

    def step(self, request: Request) -> Answer:
        since_s, ticks = self._session.time_s, request.get("ticks", 1)
        self._session.step(ticks)
        return {"reason": why_frozen(self._session, since_s) if ticks else None}

    def inject(self, request: Request) -> Answer:
        profile = self._session.profile
        name = match_name("command", request["command"], profile.commands)
        if self._session.guard("modal"):
            raise FrozenError(f"nothing was sent: {MODAL}")
        value = self._session.inject(name, *request.get("arguments", ()))
        digests = {name: self._digests[name]} if name in self._digests else {}
        return {"command": name, "value": to_json_value(value), "digests": digests}

    def scan(self, request: Request) -> Answer:
        return {"value": self._read(request["expression"])}

    def call(self, request: Request) -> Answer:
        return {
            "value": to_json_value(self._session.call(request["function"], *map(self._argument, request["arguments"])))
        }

    def watch(self, request: Request) -> Answer:
        session, ticks = self._session, request["ticks"]
        if ticks > WATCHED_TICKS_MAX:
            raise BadInputError(f"a watch lasts at most {WATCHED_TICKS_MAX:,} ticks; ask for fewer")
        since_s, changes = session.time_s, list[Answer]()
        for tick in range(ticks + 1):
            if tick:
                session.step(1)
            value = self._read(request["expression"])
            if not changes or value != changes[-1]["value"]:
                changes.append({"tick": session.ticks, "time_s": session.time_s, "value": value})
                self._trace.write("watched", **changes[-1])
        return {"changes": changes, "reason": why_frozen(session, since_s) if ticks else None}

    def find(self, request: Request) -> Answer:
        search, within = self._choose_search(request)
        search.narrow(request.get("value"), request.get("change"), request.get("tolerance", 0))
        self._search, self._within = search, within
        records = cache(lambda: list(self._known_records()))
        candidates = [
            {"address": address, "value": value, "place": self._describe_address(address, records)}
            for address, value in search.candidates(CANDIDATES_SHOWN)
        ]
        verdict = "pass" if candidates else "fail"
        return {
            "verdict": verdict,
            "type": search.kind,
            "scans": search.scans,
            "count": search.count,
            "candidates": candidates,
        }

    def screenshot(self, _request: Request) -> Answer:
        shot = self._session.screenshot()
        return {"png": shot.png and base64.b64encode(shot.png).decode(), "size": shot.size, "reason": shot.problem}

    def prove(self, request: Request) -> Answer:
        if self._current_digests() != self._digests:
            problem = "a script or a file of the profile has changed since the session began, and it has the old one"
            raise BadInputError(f"{problem}; run `lastro live stop`, and start or attach again")
        return prove(self._session.profile, lambda: nullcontext(self._session), request.get("commands", ()), "same")

    def _current_digests(self) -> dict[str, str]:
        return digests_of(self._session.profile, self._session.profile.provable, self._session.settings)

    def _read(self, expression: str) -> Any:
        return to_json_value(self._session.evaluate(expression))

    def _argument(self, given: Any) -> Any:
        """An argument may be an expression, so that a record or an address need not be copied by hand."""
        return self._session.evaluate(given) if isinstance(given, str) else given

    def _choose_search(self, request: Request) -> tuple[ValueScan, int | None]:
        search, kind = self._search, request.get("type")
        starts_again = request.get("new") or request.get("within")
        if search and search.count and kind in (None, search.kind) and not starts_again:
            return search, self._within
        memory = self._session.memory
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
        if self._session.build.image.section_at(address - base):
            return f"base + {address - base:#x}" if base else hex(address)
        near = [(address - start, label) for start, label in records() if 0 <= address - start < WITHIN_BYTES]
        return f"{min(near)[1]} + {min(near)[0]:#x}" if near else hex(address)
