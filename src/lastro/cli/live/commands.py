"""`lastro live`: drives a running original, which is paused between commands.

Its answers are plain lines, which cost an agent the fewest tokens.
"""

import base64
import functools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import FILE, NumberRange
from lastro.cli.common.output import json_option, print_answer
from lastro.cli.live.remote import host_options, relay
from lastro.core.atomic import atomic_write
from lastro.core.names import abridge, counted
from lastro.live.client import LiveClient
from lastro.mcp import catalogue
from lastro.mcp.declarations import NUMBER_OR_TEXT, PROFILE, PROFILE_SETTING, PROGRAM, Offer, ShellOption

Answer = dict[str, Any]
Output = tuple[Answer, Iterable[str]]

_STATUSES = {"pass": 0, "fail": 1, "inconclusive": 3}
_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}
"""So that click does not take an argument such as -1.5 for an option."""
TOOL_SCREENSHOT = "runs/screenshot.png"
_PROFILE_HELP = "The profile that describes the program: a name, or a .toml file."
_EXPRESSION_HELP = "One of the profile's values, or any expression, such as 'u32(base + 0x1c81b8)'."


@click.group(commands=[relay])
def live() -> None:
    """Launch an original, read its memory, call its functions and send it commands. For your own copy, offline.

    \b
      lastro live start seven-kingdoms
      lastro live scan units
      lastro live step 20
      lastro live stop
    """


def _command(**settings: Any) -> Callable[[Callable[..., Output]], click.Command]:
    """Adds the options that every live command takes, and prints the answer and the lines that it returns."""

    def make(function: Callable[..., Output]) -> click.Command:
        @functools.wraps(function)
        def run(
            *, as_json: bool, host: Any, session: str | None, agent: str | None, agent_pid: int | None, **own: Any
        ) -> int:
            answer, lines = function(LiveClient(host, session, agent, agent_pid), **own)
            print_answer(answer, [*lines, *_footer_lines(answer)], as_json=as_json)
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
        return live.command(context_settings=settings)(host_options(run))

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
@click.argument("profile", type=PROFILE, help=_PROFILE_HELP)
@program_option
@profile_set_option
@display_option
@lease_option
def start(client: LiveClient, **given: Any) -> Output:
    """Launch a profile's program, and pause it at its first tick."""
    answer = client.request("start", **given)
    return answer, _status_lines(answer)


@Offer(catalogue.LIVE, "attach")
@_command()
@click.argument("pid", type=click.IntRange(min=1), help="The id of its process.")
@click.option(
    "--profile", type=PROFILE, help="A profile's name or .toml file. Default: the one that knows the program's build."
)
@lease_option
def attach(client: LiveClient, **given: Any) -> Output:
    """Attach to a program that is already running, and pause it."""
    answer = client.request("attach", **given)
    return answer, _status_lines(answer)


@Offer(catalogue.LIVE, "status")
@_command()
def status(client: LiveClient) -> Output:
    """Show the program, who has its lease, and what can be scanned, called and injected."""
    answer = client.request("status")
    return answer, _status_lines(answer)


@Offer(catalogue.LIVE, "step")
@_command()
@click.argument("ticks", type=click.IntRange(min=0), default=1, help="How many ticks to run. Default: 1.")
def step(client: LiveClient, ticks: int) -> Output:
    """Run the program for some ticks. Inconclusive if its own clock does not advance."""
    return client.request("step", ticks=ticks), []


@Offer(catalogue.LIVE, "stop")
@_command()
def stop(client: LiveClient) -> Output:
    """End a program that was started, or let an attached one run on."""
    answer = client.request("stop")
    return answer, [answer.get("ended") or f"Stopped. The trace is in {answer['trace']}"]


@Offer(catalogue.LIVE, "release")
@_command()
def release(client: LiveClient) -> Output:
    """Give up the lease, and leave the program paused for another agent."""
    return client.request("release"), ["Released the lease. The program stays paused."]


@Offer(catalogue.LIVE, "inject")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("command", help="One of the commands that `status` lists.")
@click.argument("arguments", type=NUMBER_OR_TEXT, nargs=-1, help="The arguments, in order.")
def inject(client: LiveClient, **given: Any) -> Output:
    """Send one of the program's own commands through its own handler, without stepping."""
    answer = client.request("inject", **given)
    return answer, _injection_lines(answer)


@Offer(catalogue.LIVE, "scan")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("expression", help=_EXPRESSION_HELP)
def scan(client: LiveClient, expression: str) -> Output:
    """Read a value from the program's memory."""
    answer = client.request("scan", expression=expression)
    return answer, _value_lines(answer["value"])


@Offer(catalogue.LIVE, "call")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("function", help="One of the functions that `status` lists.")
@click.argument("arguments", type=NUMBER_OR_TEXT, nargs=-1, help="The arguments, in order.")
def call(client: LiveClient, **given: Any) -> Output:
    """Call one of the program's functions. Each argument is a number or an expression."""
    answer = client.request("call", **given)
    return answer, _value_lines(answer["value"])


@Offer(catalogue.LIVE, "watch")
@_command(**_NEGATIVE_NUMBERS)
@click.argument("expression", help=_EXPRESSION_HELP)
@click.option("--ticks", type=click.IntRange(min=0), default=20, help="How many ticks to watch it for. Default: 20.")
def watch(client: LiveClient, **given: Any) -> Output:
    """Step the program, and show each change of EXPRESSION."""
    answer = client.request("watch", **given)
    return answer, _value_lines(answer["changes"])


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
def find(client: LiveClient, value: str | None, **given: Any) -> Output:
    """Search memory for a number. Make it change in the program, and search again to narrow down its address.

    \b
      lastro live find 100 --type f32
      lastro live step 50
      lastro live find --decreased
    """
    from lastro.live.profile.arguments import number

    if given["size"] and not given["within"]:
        raise click.UsageError("--size has no effect without --within")
    try:
        sought = None if value is None else number(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a number", param_hint="VALUE") from None
    answer = client.request("find", value=sought, **given)
    return answer, _candidate_lines(answer)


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
    """Take a picture of its window. An unreliable one is inconclusive, and is saved as NAME.inconclusive.png."""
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
    """Check that each command has its declared effect, and a control run has none. Only proved ones are evidence."""
    if held or not profile:
        if any(given.values()):
            raise click.UsageError(
                "--program, --set and --display have no effect on a program that is already paused; leave them out"
            )
        answer = client.request("prove", commands=[*filter(None, [profile]), *commands])
    else:
        answer = client.request("prove", profile=profile, commands=commands, **given)
    return answer, _proof_lines(answer)


@Offer(catalogue.LIVE, "doctor")
@_command()
@click.argument("profile", type=PROFILE, required=False, help=_PROFILE_HELP)
@program_option
@profile_set_option
@display_option
def doctor(client: LiveClient, **given: Any) -> Output:
    """Check the desktop, the permissions, the build and screenshots, and say how to fix each problem."""
    answer = client.request("doctor", **given)
    return answer, _doctor_lines(answer)


@Offer(catalogue.LIVE, "trace")
@_command()
def trace(client: LiveClient) -> Output:
    """Print the session's trace, even after a crash: a line of JSON for each command."""
    answer = client.request("trace")
    return answer, answer["text"].splitlines()


def _footer_lines(answer: Answer) -> Iterator[str]:
    if answer.get("reason"):
        yield f"INCONCLUSIVE {answer['reason']}"
    if "sha256" in answer:
        moment = f"; tick {answer['tick']}, {answer['time_s']:g} s" if "tick" in answer else ""
        build = f"build {answer['build']} ({answer['sha256'][:12]})"
        yield f"{answer['profile']}, {build}, tuning {answer['tuning'] or 'unknown'}{moment}"


def _status_lines(answer: Answer) -> Iterator[str]:
    modal = {True: "yes", False: "no", None: "unknown"}[answer["modal"]]
    yield f"Process {answer['pid']} is paused. Lease: {answer['holder'] or 'free'}. Modal screen: {modal}."
    for label, names in (("scan", answer["values"]), ("call", answer["functions"])):
        if names:
            yield f"{label}: {', '.join(names)}"
    proof = {name: word for word in ("proved", "unproved") for name in answer.get(word, ())}
    yield from _columns([[f"inject {usage}", proof.get(name, "set-up")] for name, usage in answer["usage"].items()])
    yield from _stale_proof_lines(answer)


def _injection_lines(answer: Answer) -> Iterator[str]:
    if answer["value"] is not None:
        yield from _value_lines(answer["value"])
    if "proved" in answer:
        yield f"Sent {answer['command']}" + ("." if answer["proved"] else ", which is unproved on this build.")
    yield from _stale_proof_lines(answer)


def _stale_proof_lines(answer: Answer) -> Iterator[str]:
    stale = answer.get("stale", {})
    for reason in dict.fromkeys(stale.values()):
        names = abridge([name for name in stale if stale[name] == reason])
        yield f"Run `lastro live prove` again for {names}: {reason}."


def _value_lines(read: Any) -> Iterator[str]:
    """A record, or a list of records with the same fields, is shown as a table."""
    rows = [read] if isinstance(read, dict) else read
    if isinstance(rows, list) and rows and all(isinstance(row, dict) and row.keys() == rows[0].keys() for row in rows):
        yield from _columns([list(rows[0]), *([_cell(name, each) for name, each in row.items()] for row in rows)])
    else:
        yield _cell("", read)


def _candidate_lines(answer: Answer) -> Iterator[str]:
    rows = [[f"{answer['type']}({each['place']})", _cell("", each["value"])] for each in answer["candidates"]]
    yield from _columns(rows)
    shown = f", of which {len(rows)} are shown" if len(rows) < answer["count"] else ""
    yield f"{counted(answer['count'], 'candidate')} after {counted(answer['scans'], 'scan')}{shown}"
    if not rows:
        yield f"The next `find` starts a new search. This one was for {answer['type']}; --type chooses another."


def _proof_lines(answer: Answer) -> Iterator[str]:
    outcomes = answer["commands"]
    yield from _columns(
        [[each["verdict"].upper(), name, each["reason"] or _describe_effect(each)] for name, each in outcomes.items()]
    )
    yield f"{len(answer['proved'])} of {counted(len(outcomes), 'command')} proved, as recorded in {answer['record']}"


def _doctor_lines(answer: Answer) -> Iterator[str]:
    for check in answer["checks"]:
        yield f"{check['verdict'].upper()} {check['name']}: {check['saw']}"
        if check.get("remedy"):
            yield f"  {check['remedy']}"


def _describe_effect(outcome: Answer) -> str:
    before, after = (_cell("", outcome[key])[:40] for key in ("before", "after"))
    return f"{before} became {after} in {counted(outcome['effect_at_tick'], 'tick')}"


def _cell(name: str, read: Any) -> str:
    if name == "this" and isinstance(read, int):
        return hex(read)
    return f"{read:.7g}" if isinstance(read, float) else read if isinstance(read, str) else json.dumps(read)


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
