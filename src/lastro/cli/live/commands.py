"""`lastro live`: drives an original that is held between commands."""

import base64
import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import FILE, Amount
from lastro.cli.common.output import json_option, say
from lastro.cli.live import output
from lastro.cli.live.remote import host_options, relay
from lastro.core.atomic import atomic_write
from lastro.live.client import Asker

Answer = dict[str, Any]
Said = tuple[Answer, Iterable[str]]

_STATUSES = {"pass": 0, "fail": 1, "inconclusive": 3}
_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}


@click.group(commands=[relay])
def live() -> None:
    """Launch an original, read it, call it and give it orders. For your own copy, offline.

    \b
      lastro live start seven-kingdoms
      lastro live scan units
      lastro live step 20
      lastro live stop
    """


def _command(**settings: Any) -> Callable[[Callable[..., Said]], click.Command]:
    """Adds what every command takes, and prints what it gives."""

    def make(function: Callable[..., Said]) -> click.Command:
        @functools.wraps(function)
        def run(
            *, as_json: bool, host: Any, session: str | None, agent: str | None, agent_pid: int | None, **own: Any
        ) -> int:
            answer, lines = function(Asker(host, session, agent, agent_pid), **own)
            say(answer, [*lines, *output.footer(answer)], as_json=as_json)
            return _STATUSES[answer["verdict"]]

        for option in (
            click.option("--session", metavar="NAME", envvar="LASTRO_SESSION", help="To hold several programs."),
            click.option("--as", "agent", metavar="NAME", envvar="LASTRO_AGENT", help="Who holds the lease."),
            click.option(
                "--while",
                "agent_pid",
                type=click.IntRange(min=1),
                metavar="PID",
                envvar="LASTRO_AGENT_PID",
                help="The lease ends with this process.",
            ),
            json_option,
        ):
            option(run)
        return live.command(context_settings=settings)(host_options(run))

    return make


def _settings(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"{wrong[0]!r} is not NAME=VALUE")
    return dict(each.split("=", 1) for each in given)


program_option = click.option("--program", metavar="FILE", help="The executable, if it is not where the profile says.")
profile_set_option = click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="Change one of the profile's settings.",
)
display_option = click.option(
    "--display", type=click.Choice(["auto", "desktop", "virtual", "none"]), help="Where its window goes."
)
lease_option = click.option(
    "--lease",
    "lease_s",
    type=Amount(min=0, min_open=True),
    metavar="SECONDS",
    help="How long a quiet holder keeps it. Default: 600.",
)


@_command()
@click.argument("profile")
@program_option
@profile_set_option
@display_option
@lease_option
def start(asker: Asker, **keys: Any) -> Said:
    """Launch PROFILE's program, and hold it at its first tick."""
    answer = asker.ask("start", **keys)
    return answer, output.status(answer)


@_command()
@click.argument("pid", type=click.IntRange(min=1))
@click.option("--profile", help="Default: the one that knows its build.")
@lease_option
def attach(asker: Asker, **keys: Any) -> Said:
    """Hold a program that is running already."""
    answer = asker.ask("attach", **keys)
    return answer, output.status(answer)


@_command()
def status(asker: Asker) -> Said:
    """Show what is held, by whom, and what can be asked of it."""
    answer = asker.ask("status")
    return answer, output.status(answer)


@_command()
@click.argument("ticks", type=click.IntRange(min=0), default=1)
def step(asker: Asker, ticks: int) -> Said:
    """Let it run for TICKS ticks. Inconclusive if its own time stands still."""
    return asker.ask("step", ticks=ticks), []


@_command()
def stop(asker: Asker) -> Said:
    """End a program that was started, or let an attached one run on."""
    answer = asker.ask("stop")
    return answer, [answer.get("ended") or f"Stopped. The trace is in {answer['trace']}"]


@_command()
def release(asker: Asker) -> Said:
    """Give up the lease, and leave the program held for another agent."""
    return asker.ask("release"), ["Released."]


@_command(**_NEGATIVE_NUMBERS)
@click.argument("command")
@click.argument("arguments", nargs=-1)
def inject(asker: Asker, **keys: Any) -> Said:
    """Send one of the program's own commands through its own handler. `status` lists them."""
    answer = asker.ask("inject", **keys)
    return answer, output.injected(answer)


@_command(**_NEGATIVE_NUMBERS)
@click.argument("expression")
def scan(asker: Asker, expression: str) -> Said:
    """Read one of the profile's values, or any expression, such as 'u32(base + 0x1c81b8)'."""
    answer = asker.ask("scan", expression=expression)
    return answer, output.value(answer["value"])


@_command(**_NEGATIVE_NUMBERS)
@click.argument("function")
@click.argument("arguments", nargs=-1)
def call(asker: Asker, **keys: Any) -> Said:
    """Call one of the profile's functions. Each argument is a number or an expression."""
    answer = asker.ask("call", **keys)
    return answer, output.value(answer["value"])


@_command(**_NEGATIVE_NUMBERS)
@click.argument("expression")
@click.option("--ticks", type=click.IntRange(min=0), default=20, help="How long to follow it. Default: 20.")
def watch(asker: Asker, **keys: Any) -> Said:
    """Step the program, and show each change of EXPRESSION."""
    answer = asker.ask("watch", **keys)
    return answer, output.value(answer["changes"])


@_command(**_NEGATIVE_NUMBERS)
@click.argument("value", required=False)
@click.option("--type", metavar="TYPE", help="Such as u8, i16 or f32. Default: that of the search under way, or i32.")
@click.option("--changed", "change", flag_value="changed", help="Keep what differs from the last scan.")
@click.option("--unchanged", "change", flag_value="unchanged", help="Keep what does not.")
@click.option("--increased", "change", flag_value="increased", help="Keep what has risen.")
@click.option("--decreased", "change", flag_value="decreased", help="Keep what has fallen.")
@click.option("--tolerance", type=Amount(min=0), default=0, help="How far from VALUE it may be.")
@click.option("--new", is_flag=True, help="Start again.")
@click.option("--within", metavar="EXPRESSION", help="Start again, in this record or from this address.")
@click.option("--size", type=click.IntRange(min=1), metavar="BYTES", help="How far from there. Default: 4096.")
def find(asker: Asker, value: str | None, **keys: Any) -> Said:
    """Narrow down where a number lies. Change it in the program, and scan again.

    \b
      lastro live find 100 --type f32
      lastro live step 50
      lastro live find --decreased
    """
    from lastro.live.profile.arguments import number

    if keys["size"] and not keys["within"]:
        raise click.UsageError("--size has no effect without --within")
    try:
        sought = None if value is None else number(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a number", param_hint="VALUE") from None
    answer = asker.ask("find", value=sought, **keys)
    return answer, output.found(answer)


@_command()
@click.option("--out", type=FILE, default="screenshot.png", help="Default: screenshot.png.")
def screenshot(asker: Asker, out: Path) -> Said:
    """Take a picture of its window. One that cannot be believed is inconclusive, and gets another name."""
    from lastro.cli.common.overwrite_guard import PICTURE, Guard

    doubtful = out.with_stem(f"{out.stem}.inconclusive")
    for path in (out, doubtful):
        Guard().check_file(path, kind=PICTURE)
    answer = asker.ask("screenshot")
    answer["file"] = None
    if png := answer.pop("png"):
        path = doubtful if answer["reason"] else out
        with atomic_write(path) as file:
            file.write(base64.b64decode(png))
        answer["file"] = str(path)
    return answer, [f"Wrote {answer['file']}"] if png else []


@_command()
@click.argument("profile", required=False)
@click.argument("commands", nargs=-1)
@click.option("--held", is_flag=True, help="Use the held program, with the control first. Then name commands only.")
@program_option
@profile_set_option
@display_option
def prove(asker: Asker, profile: str | None, commands: tuple[str, ...], held: bool, **keys: Any) -> Said:
    """Check that each command has its declared effect, and that a control run has none. Only proved ones count."""
    if held or not profile:
        if any(keys.values()):
            raise click.UsageError("--program, --set and --display have no effect on a program that is held")
        answer = asker.ask("prove", commands=[*filter(None, [profile]), *commands])
    else:
        answer = asker.ask("prove", profile=profile, commands=commands, **keys)
    return answer, output.proved(answer)


@_command()
@click.argument("profile", required=False)
@program_option
@profile_set_option
@display_option
def doctor(asker: Asker, **keys: Any) -> Said:
    """Check the desktop, the privileges, the build and screenshots, and name each remedy."""
    answer = asker.ask("doctor", **keys)
    return answer, output.checks(answer)


@_command()
def trace(asker: Asker) -> Said:
    """Print the session's trace, even after a crash: a line of JSON for each command."""
    answer = asker.ask("trace")
    return answer, answer["text"].splitlines()
