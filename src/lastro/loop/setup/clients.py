"""What coding agents' clients read: the instructions, the MCP entry and the hooks."""

import os
import re
import sys
from contextlib import suppress
from functools import partial
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tomli_w

from lastro.core.atomic import atomic_write
from lastro.core.documents import read_document
from lastro.core.errors import BadInputError
from lastro.loop.setup import instructions
from lastro.loop.setup.edits import Edits
from lastro.memory.store import Knowledge

HOOK_TIMEOUT_S = 30
HOOK_FILES = _CLAUDE_HOOKS, _CODEX_HOOKS = ".claude/settings.json", ".codex/hooks.json"
LAUNCHER = ".claude/lastro"
"""A script that finds Lastro for the hooks and the MCP entry, since a client's PATH often lacks it."""
INTERPRETER = "python"
"""In the folder that git ignores, the path of the Python that ran `init` here."""
CODEX_VARIABLES = ["LASTRO_HOST", "LASTRO_JOBS", "SSH_AUTH_SOCK", "DISPLAY", "XAUTHORITY", "VIRTUAL_ENV", "WINEPREFIX"]
"""Codex hands a server only a few variables, and those that its entry names."""
_HOOKS = {"SessionStart": ("start", {}), "Stop": ("stop", {}), "PostToolUse": ("log", {"matcher": "Bash"})}
_IN_PROJECT = f"${{CLAUDE_PROJECT_DIR:-.}}/{LAUNCHER}"
_FROM_ABOVE = f'until [ -f {LAUNCHER} ] || [ "$PWD" = / ]; do cd ..; done; exec sh {LAUNCHER}'
"""For a client that does not say where the project is."""
_WITHOUT_LAUNCHER = re.compile(
    r'(lastro|"\$\(command -v "\$\{CLAUDE_PROJECT_DIR:-\.\}/[\w./-]+" \|\| echo lastro\)") hook \w+'
)


def set_up_clients(edits: Edits) -> list[str]:
    """Gives warnings. Claude Code's files are always written, and another client's if its folder is there."""
    root = edits.root
    edits.put(instructions.FILE, instructions.with_instructions(edits.read(instructions.FILE), Knowledge(root)))
    if (root / "CLAUDE.md").resolve() != (root / instructions.FILE).resolve():
        is_included = re.search(r"(?m)(^|\s)@(\./)?AGENTS\.md\b", edits.read("CLAUDE.md"))
        edits.append("CLAUDE.md", "@AGENTS.md\n", unless=bool(is_included))
    edits.create(LAUNCHER, _launcher())
    keep_bytes(edits, LAUNCHER)
    # Windows has no `sh` on its PATH, and a server is started without a shell.
    is_windows = sys.platform == "win32"
    bare = {"command": "lastro", "args": ["mcp"]}
    in_project = bare if is_windows else {"command": "sh", "args": [_IN_PROJECT, "mcp"]}
    from_above = bare if is_windows else {"command": "sh", "args": ["-c", f'{_FROM_ABOVE} "$@"', "lastro", "mcp"]}
    edits.merge_json(".mcp.json", partial(_add_server, in_project))
    edits.merge_json(_CLAUDE_HOOKS, partial(_add_hooks, f'sh "{_IN_PROJECT}"'))
    if (root / ".cursor").is_dir():
        edits.merge_json(".cursor/mcp.json", partial(_add_server, from_above))
    if (root / ".codex").is_dir():
        edits.merge_json(_CODEX_HOOKS, partial(_add_hooks, _FROM_ABOVE))
        name, entry = ".codex/config.toml", {**from_above, "env_vars": CODEX_VARIABLES}
        servers = read_document(root / name).get("mcp_servers", {}) if (root / name).exists() else {}
        if servers.get("lastro") == bare:
            edits.put(name, edits.read(name).replace(_as_codex_table(bare), _as_codex_table(entry)))
        edits.append(name, _as_codex_table(entry), unless="lastro" in servers)
    return ["the MCP entry will not start without its extra; run `pip install 'lastro[mcp]'`"] * (not find_spec("mcp"))


def note_interpreter(root: Path) -> None:
    """For the launcher. It is a path of this machine, so it lies where git does not look."""
    path, line = Knowledge(root).cache() / INTERPRETER, os.fsencode(sys.executable) + b"\n"
    if not (path.is_file() and path.read_bytes() == line):
        with atomic_write(path) as file:
            file.write(line)


def keep_bytes(edits: Edits, name: str) -> None:
    """Has git leave the file's line ends alone."""
    line = "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", name).replace(" ", "[[:space:]]") + " -text"
    text = edits.read(".gitattributes")
    if line not in text.splitlines():
        edits.put(".gitattributes", text + "\n" * (not text.endswith("\n") and bool(text)) + f"{line}\n")


def is_own_launcher(root: Path) -> bool:
    with suppress(OSError, UnicodeError):
        return (root / LAUNCHER).read_text("utf-8") == _launcher()
    return False


def _launcher() -> str:
    return (resources.files(__package__) / "launcher.sh").read_text("utf-8")


def _as_codex_table(server: dict[str, Any]) -> str:
    return tomli_w.dumps({"mcp_servers": {"lastro": server}})


def _add_server(server: dict[str, Any], content: dict[str, Any]) -> None:
    """An entry that needs Lastro on PATH is replaced. One that a person has written stays."""
    servers = content.setdefault("mcpServers", {})
    if servers.setdefault("lastro", server) == {"command": "lastro", "args": ["mcp"]}:
        servers["lastro"] = server


def _add_hooks(program: str, content: dict[str, Any]) -> None:
    for event, (moment, matcher) in _HOOKS.items():
        groups = content.setdefault("hooks", {}).setdefault(event, [])
        for hook in (hook for group in groups for hook in group.get("hooks", ())):
            if _WITHOUT_LAUNCHER.fullmatch(hook.get("command", "")):
                hook["command"] = f"{program} hook {hook['command'].rpartition(' ')[2]}"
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
