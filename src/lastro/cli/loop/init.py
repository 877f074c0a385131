"""`lastro init`, and the hooks that it sets up."""

import json
import sys
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import FOLDER
from lastro.cli.common.output import json_option, print_error, say, warn
from lastro.core.errors import LastroError
from lastro.core.workspace_root import WORKSPACE_FILE

BLOCKS = 2
"""The one exit status with which a hook holds an agent back."""


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
@click.option("--original", metavar="COMMAND", help="The legacy program. It reads stdin, or the file {input}.")
@click.option("--remake", metavar="COMMAND", help="Its rewrite. Both run in private copies of DIR.")
@click.option(
    "--input",
    "input_file",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="A real input for both, inside DIR.",
)
@json_option
def init(folder: Path, original: str | None, remake: str | None, input_file: Path | None, as_json: bool) -> None:
    """Turn a folder into a workspace, with an agent's instructions, tools and hooks. It overwrites nothing.

    \b
    Example:
      lastro init --original ./billing --remake "python3 billing.py" --input samples/march.txt
    """
    from lastro.loop.setup.workspace import Programs, initialise

    if (original is None) != (remake is None) or (input_file and original is None):
        raise click.UsageError("Give --original and --remake together. --input needs both.")
    done = initialise(folder, None if original is None or remake is None else Programs(original, remake, input_file))
    lines = [f"{status:8}{name}" for name, status in done.files.items()]
    heading = "The original differs from itself. If that does not matter, set this under [engines.original]:"
    varying = [heading, *(f"    {line}" for line in done.suggestions)] if done.suggestions else []
    then = f"Next, in {done.root}: " + ("lastro compare" if original else "lastro lab run") + ", and then lastro next"
    say({**vars(done), "root": str(done.root)}, [*lines, *varying, then], as_json=as_json)
    warn(done.warnings)


@click.command()
@click.argument("moment", type=click.Choice(["start", "stop", "log"]))
@json_option
def hook(moment: str, as_json: bool) -> int:
    """What an agent's client runs: the brief at the start, the gate before a stop, and the log of commands.

    It reads the client's event on stdin. Only a stop that the gate refuses has a status other than 0, which is 2.
    """
    try:
        may_go_on, message, is_news = _answer(moment, event := _read_event())
    except LastroError as error:
        may_go_on = moment != "stop" or bool(event.get("stop_hook_active"))
        message, is_news = f"Lastro cannot measure this workspace: {error}", True
    if not may_go_on:
        print_error(message)
    # A client shows nobody the plain text of a stop hook that passes, or takes it for a failure.
    shown = json.dumps({"systemMessage": message}) if moment == "stop" else message
    lines = [shown] * bool(message and may_go_on and is_news)
    say({"verdict": "pass" if may_go_on else "fail", "message": message}, lines, as_json=as_json)
    return 0 if may_go_on else BLOCKS


def _read_event() -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return {} if sys.stdin.isatty() else dict(json.loads(sys.stdin.buffer.read()))
    return {}


def _answer(moment: str, event: dict[str, Any]) -> tuple[bool, str, bool]:
    """Whether the agent may go on, the message, and whether that is to be shown."""
    from lastro.loop.hooks.workspace import find_hook_root

    root = find_hook_root(event)
    if not (root and (root / WORKSPACE_FILE).is_file()):
        is_removed = bool(root) and moment == "stop"
        message = f"{WORKSPACE_FILE} is gone; restore it, or tell the person why." * is_removed
        return not is_removed or bool(event.get("stop_hook_active")), message, True
    if moment == "log":
        from lastro.loop.command_log import note_shell_command

        match event:
            case {"tool_input": {"command": str(text)}}:
                note_shell_command(root, text)
        return True, "", False
    from lastro.core.workspace import read_workspace
    from lastro.loop.hooks import handlers

    with chdir(root):
        if moment == "start":
            return True, handlers.start(read_workspace(root), event), True
        answer = handlers.stop(read_workspace(root), event)
    return answer.may_stop, answer.message, answer.is_news
