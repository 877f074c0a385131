"""Writes a first profile for a program that has none, from its imports and a short trial run."""

import json
import threading
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.core.validation import validated
from lastro.live.analysis.frame_imports import suggest_clock
from lastro.live.profile.builds import ProgramBuild, find_executable, hash_file
from lastro.live.profile.model import Profile
from lastro.live.screenshots.displays import can_make_virtual_display
from lastro.live.session.launch_and_attach import launch

TRIAL_TICK_S = 0.001
"""So short that the trial's ticks take as long as the program sleeps in them."""
TRIAL_TICKS = 11
USUAL_TICK_S = 0.02
TICK_S_MIN = 0.004
_TEMPLATE = """\
# A first profile, written by `lastro live start`. Add to it what you find: the manual's "Profiles" has every key.
format = 1
title = {title}
pointer_bytes = {pointer_bytes}
settings = {{ seed = 0 }}
tunings = {{ retail = "True" }}

[builds.first]
sha256 = "{sha256}"

[launch]
program = {program}
arguments = {arguments}
display = "{display}"
window = {{}}
{environment}
# A tick begins when the program calls a `hook` for the first time since it called one of `after`.
# `lastro live calls` shows which of its own functions run once a tick.
[clock]
{hooks}
tick_s = {tick_s}  # A guess from the first screen. `lastro live step 20` says so if ticks take longer.
virtual_time = true
"""
_ENVIRONMENT = """
# Each run starts without saved settings or scores, and leaves yours alone.
[launch.environment]
HOME = "{scratch}"
XDG_CONFIG_HOME = "{scratch}"
XDG_DATA_HOME = "{scratch}"
SDL_AUDIODRIVER = "dummy"
"""


@dataclass(frozen=True)
class _Draft:
    build: ProgramBuild
    arguments: Sequence[str]
    clock: dict[str, list[str]]
    tick_s: float

    def text(self) -> str:
        program = self.build.program
        return _TEMPLATE.format(
            title=_toml(program.name),
            pointer_bytes=self.build.image.pointer_bytes,
            sha256=self.build.sha256,
            program=_toml(str(program)),
            arguments=_toml([each.replace("{", "{{").replace("}", "}}") for each in self.arguments]),
            display="virtual" if can_make_virtual_display() else "auto",
            environment="" if self.build.image.format == "pe" else _ENVIRONMENT,
            hooks="\n".join(f"{key} = {_toml(codes)}" for key, codes in self.clock.items() if codes),
            tick_s=self.tick_s,
        )


def draft_profile(name: str, arguments: Sequence[str], display: str | None, stop: threading.Event) -> dict[str, Any]:
    """Returns the profile's `text`, and the `problem` that keeps it from holding the program, if any."""
    program = find_executable(name)
    with in_file(program):
        build = ProgramBuild("first", hash_file(program), program)
        if _is_script(build):
            raise BadInputError("is a script; give the executable that it starts")
        clock = suggest_clock(set(build.image.imports.values()))
    answer = {"verdict": "pass", "name": program.stem.lower(), "problem": None}
    if not clock["hook"]:
        problem = "it imports nothing that Lastro knows to be called once a frame; find its main loop with "
        problem += "`lastro binary`, and set clock.hook to a function that the loop calls"
        return answer | {"text": _Draft(build, arguments, {"hook": ["0"]}, USUAL_TICK_S).text(), "problem": problem}
    draft = _Draft(build, arguments, clock, TRIAL_TICK_S)
    return answer | {"text": replace(draft, tick_s=_measure_tick_s(draft, display, stop)).text()}


def _is_script(build: ProgramBuild) -> bool:
    with build.program.open("rb") as file:
        return file.read(2) == b"#!"


def _measure_tick_s(draft: _Draft, display: str | None, stop: threading.Event) -> float:
    """The median time that it sleeps in a tick. A title screen may be slower than the game, so that is capped."""
    profile = validated(Profile, tomllib.loads(draft.text()) | {"name": draft.build.program.stem})
    lengths_s = []
    with launch(profile, display=display or "auto", interrupt=stop) as session:
        for _ in range(TRIAL_TICKS):
            ticks, before_s = session.ticks, session.link.agent_request("virtual_now")
            session.step(1)
            if session.ticks == ticks:
                return USUAL_TICK_S
            lengths_s.append(session.link.agent_request("virtual_now") - before_s)
    median_s: float = round(sorted(lengths_s)[TRIAL_TICKS // 2], 3)
    return median_s if TICK_S_MIN <= median_s <= USUAL_TICK_S else USUAL_TICK_S


def _toml(value: str | list[str]) -> str:
    """JSON's text and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
