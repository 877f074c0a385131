"""The `lastro` command. Each subcommand imports what it needs when it runs, so that the rest start quickly."""

import pkgutil
import signal
import sys
from collections import UserDict
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from lastro.cli.common.output import capture_json, print_error, print_json
from lastro.core.errors import BadInputError, LastroError
from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.interrupts import Interrupted, raise_if_interrupted, raise_on
from lastro.core.workspace_root import find_root
from lastro.loop.command_log import log_own_command

_COMMAND_PATHS = {
    "binary": "binary:binary",
    "canon": "memory.canon:canon",
    "check": "loop.check_and_next:check",
    "compare": "compare.command:compare",
    "coverage": "coverage:coverage",
    "demo": "loop.demo:demo",
    "engine": "engine:engine",
    "explore": "explore:explore",
    "findings": "memory.findings:findings",
    "fit": "compare.fit:fit",
    "fix": "loop.fix:fix",
    "hook": "loop.hook:hook",
    "init": "loop.init:init",
    "lab": "lab.commands:lab",
    "live": "live.commands:live",
    "loop": "loop.laps:loop",
    "mcp": "mcp:mcp",
    "next": "loop.check_and_next:next_",
    "pipeline": "pipeline.commands:pipeline",
    "report": "loop.report:report",
    "rules": "memory.rules:rules",
    "ui": "ui:ui",
}


class _LazyCommands(UserDict[str, Any]):
    """The subcommands by name. It stores where each is defined, and imports it when it is looked up."""

    def __getitem__(self, name: str) -> Any:
        return pkgutil.resolve_name(f"{__name__}.{self.data[name]}")


@click.group(commands=_LazyCommands(_COMMAND_PATHS), context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lastro", message="lastro %(version)s")
def lastro() -> None:
    """Rewrite a legacy system, and prove the rewrite against the original.

    Exit status: 0 pass, 1 fail, 2 bad input or usage, 3 inconclusive.

    \b
    Start with:
      lastro demo    see one whole lap, on bundled data
      lastro init    make this folder a workspace
    """
    # A word that names no command could be a value, which the log must not contain.
    group = lastro.commands[click.get_current_context().invoked_subcommand or ""]
    if isinstance(group, click.Group) and group.commands.keys() & sys.argv[2:3] and (root := find_root()):
        log_own_command(root, sys.argv[1:])


def main() -> NoReturn:
    collect_rarely()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Programs call `python -m lastro`, so on Windows click must not expand patterns and variables in their words.
    sys.exit(_run(is_typed=not sys.argv[0].endswith("__main__.py")))


def run_for_parent(words: Sequence[str]) -> tuple[int, str | None]:
    """Runs a command line in a `PythonChild`, and returns its exit status and the JSON that it would have printed.

    The words must include --json. The JSON stays text, so that long decimals keep their digits.
    """
    sys.argv[1:] = words
    with capture_json() as documents:
        status = _run(is_typed=False)
    return status, documents[-1] if documents else None


def _run(*, is_typed: bool) -> int:
    """Runs the command line in `sys.argv`, reports any error, and returns the exit status."""
    raise_on(signal.SIGINT, signal.SIGTERM)
    try:
        return _invoke(is_typed=is_typed)
    except Interrupted as interrupt:
        _report(LastroError("interrupted"), "inconclusive")
        return interrupt.exit_status
    except BadInputError as error:
        _report(error, "bad_input")
        return 2
    except LastroError as error:
        _report(error, "inconclusive")
        return 3


def _invoke(*, is_typed: bool) -> int:
    try:
        status: int | None = lastro.main(prog_name="lastro", standalone_mode=False, windows_expand_args=is_typed)
    except click.Abort:
        raise_if_interrupted()
        raise
    except click.ClickException as error:
        _print_usage_error(error)
        _print_json_if_asked(BadInputError(error.format_message()), "bad_input")
        return 2
    return status or 0


def _print_usage_error(error: click.ClickException) -> None:
    """Prints it like any other error. A group that is given no command prints its help."""
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        error.show()
    else:
        context = getattr(error, "ctx", None)
        print_error(error.format_message() + (f"\nSee `{context.command_path} --help`." if context else ""))


def _report(error: LastroError, verdict: str) -> None:
    print_error(error)
    _print_json_if_asked(error, verdict)


def _print_json_if_asked(error: LastroError, verdict: str) -> None:
    # After a usage error there are no parsed options to consult.
    if "--json" in sys.argv[1:]:
        print_json({"verdict": verdict, "error": error.to_json()})
