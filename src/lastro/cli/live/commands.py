"""`lastro live`: drives a running original, which is paused between commands."""

import base64
import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import FILE, NumberRange
from lastro.cli.common.output import json_option, print_answer
from lastro.cli.live.answers import (
    Answer,
    call_count_lines,
    candidate_lines,
    doctor_lines,
    footer_lines,
    injection_lines,
    proof_lines,
    status_lines,
    value_lines,
    writer_lines,
)
from lastro.cli.live.remote import host_options, relay
from lastro.core.atomic import atomic_write
from lastro.live.client import LiveClient
from lastro.live.profile.discovery import is_program_path
from lastro.mcp import catalogue
from lastro.mcp.declarations import NUMBER_OR_TEXT, PROFILE, PROFILE_SETTING, PROGRAM, Offer, ShellOption

Output = tuple[Answer, Iterable[str]]

_STATUSES = {"pass": 0, "fail": 1, "inconclusive": 3}
_NEGATIVE_NUMBERS: dict[str, Any] = {"ignore_unknown_options": True}
"""So that click does not take an argument such as -1.5 for an option."""
TOOL_SCREENSHOT = "runs/screenshot.png"
_PROFILE_HELP = "The profile that describes the program: a name, or a .toml file."
_EXPRESSION_HELP = "One of the profile's values, or any expression, such as 'u32(base + 0x1c81b8)'."


@click.group(commands=[relay])
def live() -> None:
    """Launch an original, read its memory, call its functions and send it commands. For your own copy, offline.

    \b
      lastro live start /usr/games/madbomber
      lastro live key enter
      lastro live step 20
      lastro live screenshot
      lastro live stop
    """


def _command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., Output]], click.Command]:
    """Adds the options that every live command takes, and prints the answer and the lines that it returns."""

    def make(function: Callable[..., Output]) -> click.Command:
        @functools.wraps(function)
        def run(
            *, as_json: bool, host: Any, session: str | None, agent: str | None, agent_pid: int | None, **own: Any
        ) -> int:
            answer, lines = function(LiveClient(host, session, agent, agent_pid), **own)
            print_answer(answer, [*lines, *footer_lines(answer)], as_json=as_json)
            return _STATUSES[answer["verdict"]]

        for option in (
            click.option(
                "--session",
                metavar="NAME",
                envvar="LASTRO_SESSION",
                help="The session's name, to drive several programs at once.",
            ),
            click.option(
                "--as",
                "agent",
                cls=ShellOption,
                metavar="NAME",
                envvar="LASTRO_AGENT",
                help="The name of the agent that takes the lease.",
            ),
            click.option(
                "--while",
                "agent_pid",
                cls=ShellOption,
                type=click.IntRange(min=1),
                metavar="PID",
                envvar="LASTRO_AGENT_PID",
                help="End the lease when this process ends.",
            ),
            json_option,
        ):
            option(run)
        return live.command(name, context_settings=settings)(host_options(run))

    return make


def _parse_settings(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"{wrong[0]!r} is not NAME=VALUE")
    return dict(each.split("=", 1) for each in given)


program_option = click.option(
    "--program", type=PROGRAM, metavar="FILE", help="The executable, if it is not where the profile says."
)
profile_set_option = click.option(
    "--set",
    "settings",
    type=PROFILE_SETTING,
    metavar="NAME=VALUE",
    multiple=True,
    callback=_parse_settings,
    help="Override one of the profile's settings. Repeatable.",
)
display_option = click.option(
    "--display", type=click.Choice(["auto", "desktop", "virtual", "none"]), help="Where the program's window opens."
)
lease_option = click.option(
    "--lease",
    "lease_s",
    type=NumberRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Seconds without a command after which another agent may take the program. Default: 600.",
)


@Offer(catalogue.LIVE, "start")
@_command()
@click.argument("profile", type=PROFILE, help="A profile's name or .toml file, or the path of a program.")
@click.argument(
    "arguments", type=NUMBER_OR_TEXT, nargs=-1, help="For a program without a profile, its arguments, after `--`."
)
@program_option
@profile_set_option
@display_option
@lease_option
def start(client: LiveClient, arguments: tuple[str, ...], **given: Any) -> Output:
    """Launch a program and pause it. If it has no profile, write a first one."""
    written = None
    if is_program_path(given["profile"]):
        if given["program"]:
            raise click.UsageError("give a program's path, or a profile with --program, but not two programs")
        given["program"] = given["profile"]
        given["profile"], written = client.profile_of_program(given["program"], arguments, given["display"])
    elif arguments:
        raise click.UsageError("a profile has its program's arguments in `launch`; set them there")
    answer = client.request("start", **given) | ({"wrote": str(written)} if written else {})
    return answer, [*([f"Wrote a first profile: {written}"] if written else []), *status_lines(answer)]


@Offer(catalogue.LIVE, "attach")
@_command()
@click.argument("pid", type=click.IntRange(min=1), help="The id of its process.")
@click.option(
    "--profile", type=PROFILE, help="A profile's name or .toml file. Default: the one that knows the program's build."
)
@lease_option
def attach(client: LiveClient, **given: Any) -> Output:
    """Pause a program that is already running."""
    answer = client.request("attach", **given)
    return answer, status_lines(answer)


@Offer(catalogue.LIVE, "status")
@_command()
def status(client: LiveClient) -> Output:
    """Show the lease, and what can be scanned, called and injected."""
    answer = client.request("status")
    return answer, status_lines(answer)


@Offer(catalogue.LIVE, "step")
@_command()
@click.argument("ticks", type=click.IntRange(min=0), default=1, help="How many ticks to run. Default: 1.")
def step(client: LiveClient, ticks: int) -> Output:
    """Run some ticks. Inconclusive if its clock does not advance."""
    return client.request("step", ticks=ticks), []


held_ticks_option = click.option(
    "--ticks",
    type=click.IntRange(min=1),
    default=2,
    help="How many ticks it stays down. One more runs afterwards. Default: 2.",
)


@Offer(catalogue.LIVE, "key")
@_command()
@click.argument("keys", type=NUMBER_OR_TEXT, nargs=-1, required=True, help="Keys such as a, enter, left or ctrl+s.")
@held_ticks_option
def key(client: LiveClient, **given: Any) -> Output:
    """Press each key in turn, while stepping."""
    return client.request("key", **given), []


@Offer(catalogue.LIVE, "click")
@_command(name="click")
@click.argument("x", type=click.IntRange(min=0), help="Pixels from the window's left edge, as in a screenshot.")
@click.argument("y", type=click.IntRange(min=0), help="Pixels from its top.")
@click.option(
    "--button",
    type=click.Choice(["left", "middle", "right", "none"]),
    default="left",
    help="The mouse button, or none to only move the pointer. Default: left.",
)
@held_ticks_option
def click_mouse(client: LiveClient, **given: Any) -> Output:
    """Click in the window, while stepping."""
    return client.request("click", **given), []


@Offer(catalogue.LIVE, "calls")
@_command()
@click.option(
    "--ticks", type=click.IntRange(min=2), default=30, help="How many ticks to count for, twice. Default: 30."
)
def calls(client: LiveClient, ticks: int) -> Output:
    """Step, count each tick's calls, and suggest the tick function."""
    answer = client.request("calls", ticks=ticks)
    return answer, call_count_lines(answer)


@Offer(catalogue.LIVE, "writes")
@_command()
@click.argument("place", type=NUMBER_OR_TEXT, help="An address, a name, or a place as `find` prints it.")
@click.option("--type", metavar="TYPE", help="The type of the number there. Default: the place's own, or i32.")
@click.option("--ticks", type=click.IntRange(min=1), default=50, help="How many ticks to watch for. Default: 50.")
@click.option("--key", metavar="KEY", help="A key to hold down meanwhile.")
def writes(client: LiveClient, **given: Any) -> Output:
    """Step, and show what writes to PLACE."""
    answer = client.request("writes", **given)
    return answer, writer_lines(answer)


@Offer(catalogue.LIVE, "stop")
@_command()
def stop(client: LiveClient) -> Output:
    """End a program that was started, or let an attached one run on."""
    answer = client.request("stop")
    return answer, [answer.get("ended") or f"Stopped. The trace is in {answer['trace']}"]


@Offer(catalogue.LIVE, "release")
@_command()
def release(client: LiveClient) -> Output:
    """Give up the lease, and leave the program paused."""
    return client.request("release"), ["Released the lease. The program stays paused."]


@Offer(catalogue.LIVE, "inject")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("command", help="One of the commands that `status` lists.")
@click.argument("arguments", type=NUMBER_OR_TEXT, nargs=-1, help="The arguments, in order.")
def inject(client: LiveClient, **given: Any) -> Output:
    """Give one of the profile's commands, without stepping."""
    answer = client.request("inject", **given)
    return answer, injection_lines(answer)


@Offer(catalogue.LIVE, "scan")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("expression", help=_EXPRESSION_HELP)
def scan(client: LiveClient, expression: str) -> Output:
    """Read a value from the program's memory."""
    answer = client.request("scan", expression=expression)
    return answer, value_lines(answer["value"])


@Offer(catalogue.LIVE, "call")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("function", help="One of the functions that `status` lists.")
@click.argument("arguments", type=NUMBER_OR_TEXT, nargs=-1, help="The arguments, in order.")
def call(client: LiveClient, **given: Any) -> Output:
    """Call one of its functions, with numbers or expressions."""
    answer = client.request("call", **given)
    return answer, value_lines(answer["value"])


@Offer(catalogue.LIVE, "watch")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("expression", help=_EXPRESSION_HELP)
@click.option("--ticks", type=click.IntRange(min=0), default=20, help="How many ticks to watch it for. Default: 20.")
def watch(client: LiveClient, **given: Any) -> Output:
    """Step, and show each change of EXPRESSION."""
    answer = client.request("watch", **given)
    return answer, value_lines(answer["changes"])


@Offer(catalogue.LIVE, "find")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("value", type=NUMBER_OR_TEXT, required=False, help="The number to search for.")
@click.option(
    "--type",
    metavar="TYPE",
    help="The number's type, such as u8, i16 or f32. Default: that of the current search, or i32.",
)
@click.option(
    "--changed",
    "change",
    flag_value="changed",
    help="Keep the addresses whose value has changed since the last search.",
)
@click.option("--unchanged", "change", flag_value="unchanged", help="Keep the addresses whose value has not changed.")
@click.option("--increased", "change", flag_value="increased", help="Keep the addresses whose value has increased.")
@click.option("--decreased", "change", flag_value="decreased", help="Keep the addresses whose value has decreased.")
@click.option("--tolerance", type=NumberRange(min=0), default=0, help="How far a match may be from VALUE. Default: 0.")
@click.option("--new", is_flag=True, help="Start a new search.")
@click.option(
    "--within",
    type=NUMBER_OR_TEXT,
    metavar="EXPRESSION",
    help="Start a new search, in this record or from this address.",
)
@click.option(
    "--size", type=click.IntRange(min=1), metavar="BYTES", help="How many bytes to search from --within. Default: 4096."
)
@click.option("--globals", is_flag=True, help="Start a new search, in the program's own global variables.")
@click.option("--aligned", is_flag=True, help="Keep the addresses that are a multiple of the type's size.")
@click.option("--limit", type=click.IntRange(1, 10_000), help="How many candidates to list. Default: 20.")
@click.option(
    "--skip", type=click.IntRange(min=0), help="List the last scan's candidates from this one on, without scanning."
)
def find(client: LiveClient, value: str | None, **given: Any) -> Output:
    """Search memory for a number. Make it change, and search again to narrow it down.

    \b
      lastro live find 100 --type f32
      lastro live step 50
      lastro live find --decreased
    """
    from lastro.live.profile.arguments import number

    if given["size"] and not given["within"]:
        raise click.UsageError("--size has no effect without --within")
    if given["globals"] and given["within"]:
        raise click.UsageError("give only one of --globals and --within")
    scans = (given[name] for name in ("change", "new", "within", "globals", "type"))
    if given["skip"] is not None and (value is not None or any(scans)):
        raise click.UsageError("--skip only lists more of the last scan; give it no value, and no other search")
    try:
        sought = None if value is None else number(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a number", param_hint="VALUE") from None
    answer = client.request("find", value=sought, **given)
    return answer, candidate_lines(answer)


@Offer(
    catalogue.LIVE,
    "screenshot",
    defaults={"out": TOOL_SCREENSHOT},
    descriptions={"out": f"The PNG file to write. Default: {TOOL_SCREENSHOT}."},
    has_picture=True,
)
@_command()
@click.option("--out", type=FILE, default="screenshot.png", help="The PNG file to write. Default: screenshot.png.")
def screenshot(client: LiveClient, out: Path) -> Output:
    """Take a picture of its window. An unreliable one is saved as NAME.inconclusive.png."""
    from lastro.cli.common.overwrite_guard import PICTURE, OverwriteGuard

    inconclusive_out = out.with_stem(f"{out.stem}.inconclusive")
    for path in (out, inconclusive_out):
        OverwriteGuard().check_file(path, kind=PICTURE)
    answer = client.request("screenshot")
    answer["file"] = None
    if png := answer.pop("png"):
        path = inconclusive_out if answer["reason"] else out
        with atomic_write(path) as file:
            file.write(base64.b64decode(png))
        answer["file"] = str(path)
    return answer, [f"Wrote {answer['file']}"] if png else []


@Offer(catalogue.LIVE, "prove", required=["profile"], withheld=["held"])
@Offer(
    catalogue.LIVE,
    "prove_held",
    flags=["--held"],
    withheld=["profile", "program", "set", "display"],
    summary="The same in the paused program, which is weaker evidence.",
)
@_command()
@click.argument("profile", type=PROFILE, required=False, help=_PROFILE_HELP)
@click.argument("commands", nargs=-1, help="The commands to prove. Default: all.")
@click.option(
    "--held", is_flag=True, help="Use the session's paused program, and run the control first. Then give no PROFILE."
)
@program_option
@profile_set_option
@display_option
def prove(client: LiveClient, profile: str | None, commands: tuple[str, ...], held: bool, **given: Any) -> Output:
    """Check that each command has its effect, and a control has none. Only proved ones are evidence."""
    if held or not profile:
        if any(given.values()):
            raise click.UsageError(
                "--program, --set and --display have no effect on a program that is already paused; leave them out"
            )
        answer = client.request("prove", commands=[*filter(None, [profile]), *commands])
    else:
        answer = client.request("prove", profile=profile, commands=commands, **given)
    return answer, proof_lines(answer)


@Offer(catalogue.LIVE, "doctor")
@_command()
@click.argument("profile", type=PROFILE, required=False, help=_PROFILE_HELP)
@program_option
@profile_set_option
@display_option
def doctor(client: LiveClient, **given: Any) -> Output:
    """Check that this machine can drive the program."""
    answer = client.request("doctor", **given)
    return answer, doctor_lines(answer)


@Offer(catalogue.LIVE, "trace")
@_command()
def trace(client: LiveClient) -> Output:
    """Print the session's commands as JSON lines, even after a crash."""
    answer = client.request("trace")
    return answer, answer["text"].splitlines()
