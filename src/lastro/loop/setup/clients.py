"""What coding agents' clients read: the instructions, the MCP entry and the hooks."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tomli_w

from lastro.core.documents import read_document
from lastro.core.errors import BadInputError
from lastro.loop.setup import instructions
from lastro.loop.setup.edits import Edits
from lastro.memory.store import Knowledge

HOOK_TIMEOUT_S = 30
HOOK_FILES = _CLAUDE_HOOKS, _CODEX_HOOKS = ".claude/settings.json", ".codex/hooks.json"
_HOOKS = {"SessionStart": ("start", {}), "Stop": ("stop", {}), "PostToolUse": ("log", {"matcher": "Bash"})}


def set_up_clients(edits: Edits) -> list[str]:
    """Gives warnings. Claude Code's files are always written, and another client's if its folder is there."""
    root = edits.root
    edits.put(instructions.FILE, instructions.with_instructions(edits.read(instructions.FILE), Knowledge(root)))
    if (root / "CLAUDE.md").resolve() != (root / instructions.FILE).resolve():
        is_included = re.search(r"(?m)(^|\s)@(\./)?AGENTS\.md\b", edits.read("CLAUDE.md"))
        edits.append("CLAUDE.md", "@AGENTS.md\n", unless=bool(is_included))
    own = _own_program(root)
    server = {"command": own or "lastro", "args": ["mcp"]}
    in_project = {**server, "command": f"${{CLAUDE_PROJECT_DIR:-.}}/{own}"} if own else server
    edits.merge_json(".mcp.json", partial(_add_server, in_project))
    # A worktree, such as a lap's, lacks the environment.
    own_or_any = f'"$(command -v "${{CLAUDE_PROJECT_DIR:-.}}/{own}" || echo lastro)"'
    hooks = partial(_add_hooks, own_or_any if own else "lastro")
    edits.merge_json(_CLAUDE_HOOKS, hooks)
    if (root / ".cursor").is_dir():
        edits.merge_json(".cursor/mcp.json", partial(_add_server, server))
    if (root / ".codex").is_dir():
        edits.merge_json(_CODEX_HOOKS, hooks)
        name = ".codex/config.toml"
        servers = read_document(root / name).get("mcp_servers", {}) if (root / name).exists() else {}
        edits.append(name, tomli_w.dumps({"mcp_servers": {"lastro": server}}), unless="lastro" in servers)
    return list(_what_is_missing(is_found=bool(own or shutil.which("lastro"))))


def _what_is_missing(*, is_found: bool) -> Iterator[str]:
    if not is_found:
        yield "`lastro` is not on PATH, so the hooks and the MCP entry will not find it; activate its environment first"
    if not find_spec("mcp"):
        yield "the MCP entry will not start without its extra; run `pip install 'lastro[mcp]'`"


def _own_program(root: Path) -> str | None:
    """If Lastro is installed inside the workspace, its path from there. No path of this machine is ever written."""
    program = Path(sysconfig.get_path("scripts"), "lastro.exe" if sys.platform == "win32" else "lastro")
    name = program.relative_to(root).as_posix() if program.is_relative_to(root) else ""
    return name if re.fullmatch(r"[\w./-]+", name) else None


def _add_server(server: dict[str, Any], content: dict[str, Any]) -> None:
    content.setdefault("mcpServers", {}).setdefault("lastro", server)


def _add_hooks(program: str, content: dict[str, Any]) -> None:
    for event, (moment, matcher) in _HOOKS.items():
        groups = content.setdefault("hooks", {}).setdefault(event, [])
        if not _has_hook(groups, moment):
            hook = {"type": "command", "command": f"{program} hook {moment}", "timeout": HOOK_TIMEOUT_S}
            groups.append({**matcher, "hooks": [hook]})


def has_stop_hook(path: Path) -> bool:
    with suppress(BadInputError, AttributeError, KeyError, TypeError):
        content = read_document(path)
        return _has_hook(content["hooks"]["Stop"], "stop") and not content.get("disableAllHooks")
    return False


def _has_hook(groups: list[dict[str, Any]], moment: str) -> bool:
    commands = [hook.get("command", "") for group in groups for hook in group.get("hooks", ())]
    return any(re.search(rf"lastro\S* hook {moment}\b", each) for each in commands)
