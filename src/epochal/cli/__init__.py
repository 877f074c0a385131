"""The `epochal` command. Each subcommand imports what it needs when it runs."""

import atexit
import gc
import json
import signal
import sys
from typing import NoReturn

import click

from epochal.cli.bench import bench
from epochal.cli.league import league
from epochal.cli.play import play, screenshot
from epochal.cli.rules import rules
from epochal.cli.save_and_replay import replay, save
from epochal.data.errors import GameError


@click.group(
    commands=[bench, league, play, replay, rules, save, screenshot],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="lastro", message="epochal %(version)s")
def epochal() -> None:
    """A remake of Empire Earth. With no command, it runs `epochal play`.

    Exit status: 0 success, 1 a check failed, 2 bad input or usage, 3 inconclusive.
    """
    # By default Python looks for cycles after every 700 new objects, which takes a third of a short command's time.
    # Rarer searches are longer, and so would show in the frame times of a game.
    if click.get_current_context().invoked_subcommand not in ("play", "bench"):
        gc.set_threshold(100_000)


def main() -> NoReturn:
    atexit.register(gc.freeze)  # Searching Numba's objects for cycles would hold up the exit.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(epochal.main(with_command(sys.argv[1:]), prog_name="epochal", standalone_mode=False) or 0)
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        advice = f"\n  See `{context.command_path} --help`." if context else ""
        click.echo(f"epochal: {error.format_message()}{advice}", err=True)
        _fail(error.format_message(), "bad_input", 2)
    except GameError as error:
        click.echo(f"epochal: {error}", err=True)
        _fail(str(error), "bad_input", 2)
    except click.Abort:
        click.echo("epochal: interrupted", err=True)
        _fail("interrupted", "inconclusive", 130)


def with_command(arguments: list[str]) -> list[str]:
    is_for_play = not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version"))
    return ["play", *arguments] if is_for_play else arguments


def _fail(message: str, verdict: str, status: int) -> NoReturn:
    if "--json" in sys.argv[1:]:
        click.echo(json.dumps({"verdict": verdict, "error": {"message": message}}, indent=2))
    sys.exit(status)
