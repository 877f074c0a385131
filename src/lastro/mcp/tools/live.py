"""`live`."""

from typing import Literal

from lastro.mcp.arguments import Arguments, Count, Many, Place, Profile, ProfileSettings, Program, Word, about
from lastro.mcp.tool import Action, Tool

SCREENSHOT = "runs/screenshot.png"
_LAUNCH = "program? set? display?"


class Live(Arguments):
    session: str = about("A name, to hold several programs at once.")
    profile: Profile = about("What is known of the program: a name, or a .toml file.")
    program: Program = about("The executable, if it is not where the profile says.")
    set: ProfileSettings = about('Changes to the profile\'s settings: {"seed": 7}.')
    display: Literal["auto", "desktop", "virtual", "none"] = about("Where its window goes.")
    lease: float = about("Seconds that a quiet holder keeps the program from other agents. Default: 600.")
    pid: Count = about("The process that is running already.")
    ticks: Count = about("Default: 1 for step, and 20 for watch.")
    expression: str = about("One of the profile's values, or any expression, such as 'u32(base + 0x1c81b8)'.")
    command: str = about("One that `status` lists.")
    function: str = about("One that `status` lists.")
    arguments: Many[Word] = about("Of the command or the function, in order.")
    commands: Many[str] = about("Those to prove. Default: all.")
    value: Word = about("The number to look for.")
    type: str = about("Such as u8, i16 or f32. Default: that of the search under way, or i32.")
    changed: bool = about("Keep what differs from the last find.")
    unchanged: bool = about("Keep what does not.")
    increased: bool = about("Keep what has risen.")
    decreased: bool = about("Keep what has fallen.")
    tolerance: float = about("How far from `value` it may be.")
    new: bool = about("Start the search again.")
    within: Word = about("Start it again, in this record or from this address.")
    size: Count = about("How many bytes from there. Default: 4096.")
    out: Place = about(f"The picture's file. Default: {SCREENSHOT}.")


LIVE = Tool(
    "live",
    "Drive the running original, for the person's own copy, offline. It is held between calls, and moves only when "
    "stepped. Stop it when you are done. Only a proved command counts as evidence.",
    Live,
    {
        "start": Action("live start", "profile", f"{_LAUNCH} lease?", "Launch it, and hold it at its first tick."),
        "attach": Action("live attach", "pid", "profile? lease?", "Hold one that is running."),
        "status": Action("live status", summary="What is held, and what can be scanned, called and injected."),
        "step": Action("live step", "ticks?", summary="Let it run."),
        "scan": Action("live scan", "expression", summary="Read a value."),
        "watch": Action("live watch", "expression", "ticks?", "Step, and show each change."),
        "inject": Action("live inject", "command arguments?", summary="Send one of its own commands. No step."),
        "call": Action("live call", "function arguments?", summary="Call one of its functions."),
        "find": Action(
            "live find",
            "value?",
            "type? changed? unchanged? increased? decreased? tolerance? new? within? size?",
            "Narrow down where a number lies. Make it change, and find again.",
        ),
        "screenshot": Action(
            "live screenshot",
            options="out?",
            summary="Its window, as an image. Do not believe one that is inconclusive.",
            defaults={"out": SCREENSHOT},
            has_picture=True,
        ),
        "prove": Action(
            "live prove", "profile commands?", _LAUNCH, "Check that each has its effect, and a control run has none."
        ),
        "prove_held": Action(
            "live prove --held", "commands?", summary="The same in the held program, which is weaker."
        ),
        "doctor": Action("live doctor", "profile?", _LAUNCH, "Check this machine and the build, and name remedies."),
        "trace": Action("live trace", summary="The session's commands so far, even after a crash."),
        "release": Action("live release", summary="Leave it held for another agent."),
        "stop": Action("live stop", summary="End a started program, or let an attached one run on."),
    },
    shared=("session",),
)
