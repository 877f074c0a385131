"""`lastro hook`, which an agent's client runs for the hooks that `lastro init` sets up."""

import json
import sys
from contextlib import chdir, suppress
from typing import Any

import click

from lastro.cli.common.output import json_option, print_answer, print_error
from lastro.core.errors import LastroError
from lastro.core.workspace_root import WORKSPACE_FILE

BLOCKING_STATUS = 2
"""The only exit status with which a hook keeps an agent from stopping."""


@click.command()
@click.argument(
    "moment",
    type=click.Choice(["start", "stop", "log"]),
    help="start prints what to do next, stop runs the gate, and log notes a shell command.",
)
@json_option
def hook(moment: str, as_json: bool) -> int:
    """Handle an event from an agent's client, which passes the event on stdin.

    The exit status is 2 if the gate refuses a stop, and otherwise always 0.
    """
    try:
        may_continue, message, is_news = _handle(moment, event := _read_event())
    except LastroError as error:
        may_continue = moment != "stop" or bool(event.get("stop_hook_active"))
        message, is_news = f"Lastro cannot measure this workspace: {error}", True
    if not may_continue:
        print_error(message)
    # If a stop hook passes and prints plain text, a client either hides the text or treats it as a failure.
    shown = json.dumps({"systemMessage": message}) if moment == "stop" else message
    lines = [shown] * bool(message and may_continue and is_news)
    print_answer({"verdict": "pass" if may_continue else "fail", "message": message}, lines, as_json=as_json)
    return 0 if may_continue else BLOCKING_STATUS


def _read_event() -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return {} if sys.stdin.isatty() else dict(json.loads(sys.stdin.buffer.read()))
    return {}


def _handle(moment: str, event: dict[str, Any]) -> tuple[bool, str, bool]:
    """Whether the agent may continue, the message, and whether that is to be shown."""
    from lastro.loop.hooks.project_root import find_hook_root

    root = find_hook_root(event)
    if not (root and (root / WORKSPACE_FILE).is_file()):
        is_removed = bool(root) and moment == "stop"
        message = f"{WORKSPACE_FILE} is gone; restore it, or tell the person why." * is_removed
        return not is_removed or bool(event.get("stop_hook_active")), message, True
    if moment == "log":
        from lastro.loop.command_log import log_shell_command

        match event:
            case {"tool_input": {"command": str(text)}}:
                log_shell_command(root, text)
        return True, "", False
    from lastro.core.workspace import read_workspace
    from lastro.loop.hooks import handlers

    with chdir(root):
        if moment == "start":
            return True, handlers.start(read_workspace(root), event), True
        answer = handlers.stop(read_workspace(root), event)
    return answer.may_stop, answer.message, answer.is_news
