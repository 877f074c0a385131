"""The daemon's handlers for the `lastro live` commands."""

import base64
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from lastro.binary.analysis import Binary, with_binary
from lastro.core.errors import BadInputError
from lastro.core.names import match_name
from lastro.live.analysis.places import read_place
from lastro.live.analysis.value_finder import ValueFinder
from lastro.live.daemon.session_trace import SessionTrace
from lastro.live.errors import FrozenError
from lastro.live.input.keys import parse_keys
from lastro.live.profile.arguments import usage
from lastro.live.profile.model import Profile
from lastro.live.profile.reloading import without_start_up_changes
from lastro.live.proofs.dependencies import digests_of, script_digests
from lastro.live.proofs.proving import prove
from lastro.live.session.freeze_detection import MODAL, why_frozen
from lastro.live.session.session import Session
from lastro.live.structures import to_json_value

Request = Mapping[str, Any]
Answer = dict[str, Any]

WATCHED_TICKS_MAX = 100_000
PACE_TICKS_MIN, PACE_SLACK = 10, 1.1


class CommandHandlers:
    """One method for each command, which returns that command's part of the answer."""

    NAMES = (
        "status",
        "step",
        "inject",
        "scan",
        "find",
        "watch",
        "call",
        "screenshot",
        "prove",
        "key",
        "click",
        "calls",
        "writes",
    )

    def __init__(self, session: Session, trace: SessionTrace) -> None:
        self._session = session
        self._trace = trace
        self._digests = self._current_digests()
        self._finder = ValueFinder(session)
        self._scripts = script_digests(session.profile)
        self._outdated: list[str] = []

    def reload(self, edited: Profile) -> None:
        """Take over an edited profile, but for the parts that only a new start can apply."""
        if edited.name != self._session.profile.name:
            # The client's note is of an earlier session of this name.
            return
        profile, self._outdated = without_start_up_changes(edited, self._session.profile, self._session.build.name)
        self._outdated += ["script"] * (script_digests(profile) != self._scripts)
        self._session.use_profile(profile)
        if "script" not in self._outdated:
            self._digests = self._current_digests()
        else:
            self._digests = dict.fromkeys(profile.provable, "")

    def perform(self, request: Request) -> Answer:
        """Every answer says which build and tuning it came from, and when."""
        session = self._session
        # A program that keeps drawing while it is paused may have changed since the last command.
        session.memory.clear_cache()
        session.refuse_if_online()
        answer = getattr(self, match_name("command", request["do"], self.NAMES))(request)
        verdict = "inconclusive" if answer.get("reason") else "pass"
        moment = {"tick": session.ticks, "time_s": session.time_s}
        outdated = {"outdated": self._outdated} if self._outdated else {}
        return {"verdict": verdict, **session.identity(), **moment, **outdated, **answer}

    def status(self, _request: Request) -> Answer:
        session, profile = self._session, self._session.profile
        return {
            "pid": session.pid,
            "program": str(session.build.program),
            "settings": session.settings,
            "modal": session.guard("modal"),
            "values": list(session.declared.values | profile.values),
            "functions": list(session.functions),
            "usage": {name: usage(name, command.parameters) for name, command in profile.commands.items()},
            "digests": self._digests,
        }

    def step(self, request: Request) -> Answer:
        since_s, ticks = self._session.time_s, request.get("ticks", 1)
        pace = self._step_timed(ticks)
        return {"reason": why_frozen(self._session, since_s) if ticks else None, **pace}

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
        return self._finder.find(request)

    def key(self, request: Request) -> Answer:
        # All are checked first, so that a misspelt one leaves the program as it was.
        for keys in request["keys"]:
            parse_keys(keys)
        for keys in request["keys"]:
            self._session.key(keys, request["ticks"])
            self._session.step(request["ticks"] + 1)
        return {}

    def click(self, request: Request) -> Answer:
        if request["button"] == "none":
            self._session.move_mouse(request["x"], request["y"])
        else:
            self._session.click(request["x"], request["y"], request["button"], request["ticks"])
        self._session.step(request["ticks"] + 1)
        return {}

    def calls(self, request: Request) -> Answer:
        from lastro.live.analysis.call_counts import count_calls

        return self._analyse(request, lambda binary: count_calls(self._session, binary, request["ticks"]))

    def writes(self, request: Request) -> Answer:
        from lastro.live.analysis.writers import find_writers

        session = self._session
        address, kind = read_place(session, request["place"], request.get("type"))
        if request.get("key"):
            session.key(request["key"], request["ticks"])
        answer = self._analyse(
            request, lambda binary: {"writers": find_writers(session, binary, address, kind, request["ticks"])}
        )
        return answer | {"type": kind} | ({} if answer["writers"] or answer["reason"] else {"verdict": "fail"})

    def screenshot(self, _request: Request) -> Answer:
        shot = self._session.screenshot()
        return {"png": shot.png and base64.b64encode(shot.png).decode(), "size": shot.size, "reason": shot.problem}

    def prove(self, request: Request) -> Answer:
        if self._outdated or self._current_digests() != self._digests:
            problem = (
                "a script or another part of the profile has changed since the session began, and it has the old one"
            )
            raise BadInputError(f"{problem}; run `lastro live stop`, and start or attach again")
        return prove(self._session.profile, lambda: nullcontext(self._session), request.get("commands", ()), "same")

    def _current_digests(self) -> dict[str, str]:
        return digests_of(self._session.profile, self._session.profile.provable, self._session.settings)

    def _read(self, expression: str) -> Any:
        return to_json_value(self._session.evaluate(expression))

    def _argument(self, given: Any) -> Any:
        """An argument may be an expression, so that a record or an address need not be copied by hand."""
        return self._session.evaluate(given) if isinstance(given, str) else given

    def _step_timed(self, ticks: int) -> Answer:
        """Gives `pace_s` if, by virtual time, the ticks take longer than the profile says."""
        session, clock = self._session, self._session.profile.clock
        if not (clock.virtual_time and ticks >= PACE_TICKS_MIN):
            session.step(ticks)
            return {}
        before_s = session.link.agent_request("virtual_now")
        session.step(ticks)
        pace_s = round((session.link.agent_request("virtual_now") - before_s) / ticks, 3)
        return {"pace_s": pace_s} if pace_s > PACE_SLACK * clock.tick_s else {}

    def _analyse(self, request: Request, work: Callable[[Binary], Answer]) -> Answer:
        if request["ticks"] > WATCHED_TICKS_MAX:
            raise BadInputError(f"this lasts at most {WATCHED_TICKS_MAX:,} ticks; ask for fewer")
        since_s = self._session.time_s
        answer = with_binary(self._session.build.program, work, sha256=self._session.build.sha256)
        return answer | {"reason": None if answer.get("writers") else why_frozen(self._session, since_s)}
