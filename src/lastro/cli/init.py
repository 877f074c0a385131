"""`lastro init`, and the hooks that it sets up."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from lastro.cli.options import FOLDER
from lastro.cli.output import json_option, print_error, say, warn
from lastro.core.errors import LastroError
from lastro.core.places import WORKSPACE_FILE, find_root

BLOCKS = 2
"""The one exit status with which a hook holds an agent back."""


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
@click.option("--original", metavar="COMMAND", help="The legacy program. It reads stdin, or the file {input}.")
@click.option("--remake", metavar="COMMAND", help="Its rewrite. Both run in DIR.")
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
    from lastro.loop.setup.initialising import Programs, initialise

    if (original is None) != (remake is None) or (input_file and original is None):
        raise click.UsageError("Give --original and --remake together. --input needs both.")
    done = initialise(folder, None if original is None or remake is None else Programs(original, remake, input_file))
    lines = [f"{status:8}{name}" for name, status in done.files.items()]
    then = f"Next, in {done.root}: " + ("lastro compare" if original else "lastro lab run") + ", and then lastro next"
    say({**vars(done), "root": str(done.root)}, [*lines, then], as_json=as_json)
    warn(done.warnings)


@click.command()
@click.argument("moment", type=click.Choice(["start", "stop", "log"]))
@json_option
def hook(moment: str, as_json: bool) -> int:
    """What an agent's client runs: the brief at the start, the gate before a stop, and the log of commands.

    It reads the client's event on stdin. Only a stop that the gate refuses has a status other than 0, which is 2.
    """
    event = _read_event()
    with suppress(OSError):
        if not find_root():
            os.chdir(os.environ.get("CLAUDE_PROJECT_DIR", "."))
    try:
        may_go_on, message = _answer(moment, event)
    except LastroError as error:
        may_go_on, message = moment != "stop", f"Lastro cannot measure this workspace: {error}"
    if not may_go_on:
        print_error(message)
    say(
        {"verdict": "pass" if may_go_on else "fail", "message": message},
        [message] * bool(message and may_go_on),
        as_json=as_json,
    )
    return 0 if may_go_on else BLOCKS


def _read_event() -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return {} if sys.stdin.isatty() else dict(json.loads(sys.stdin.buffer.read()))
    return {}


def _answer(moment: str, event: dict[str, Any]) -> tuple[bool, str]:
    # A second refusal in a row would keep the agent from ever handing the matter to its person.
    if event.get("stop_hook_active"):
        return True, ""
    if not (root := find_root()):
        is_removed = moment == "stop" and Path(".lastro", "sessions").is_dir()
        return not is_removed, f"{WORKSPACE_FILE} is gone; restore it, or tell the person why." * is_removed
    if moment == "log":
        from lastro.loop.habits import note_shell_command

        match event:
            case {"tool_input": {"command": str(text)}}:
                note_shell_command(root, text)
        return True, ""
    from lastro.core.workspace import read_workspace
    from lastro.loop import hooks

    workspace = read_workspace(root)
    return (True, hooks.start(workspace, event)) if moment == "start" else hooks.stop(workspace, event)
