"""Writes the files that coding agents' clients read: the instructions, the MCP server's entry and the hooks."""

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
from lastro.loop.setup.edits import FileEdits
from lastro.memory.posix_shell import find_sh
from lastro.memory.store import KnowledgeStore

HOOK_TIMEOUT_S = 30
HOOK_FILES = _CLAUDE_HOOKS, _CODEX_HOOKS = ".claude/settings.json", ".codex/hooks.json"
LAUNCHER = ".claude/lastro"
"""A script that finds Lastro for the hooks and the MCP entry, since a client's PATH often lacks it."""
INTERPRETER = "python"
"""The file in `.lastro` that contains the path of the Python that ran `init`."""
CODEX_VARIABLES = ["LASTRO_HOST", "LASTRO_JOBS", "SSH_AUTH_SOCK", "DISPLAY", "XAUTHORITY", "VIRTUAL_ENV", "WINEPREFIX"]
"""Codex passes an MCP server only a few environment variables, unless its entry names more."""
_SHELL_TOOLS = "Bash|PowerShell"
_HOOKS = {"SessionStart": ("start", {}), "Stop": ("stop", {}), "PostToolUse": ("log", {"matcher": _SHELL_TOOLS})}
_IN_PROJECT = f"${{CLAUDE_PROJECT_DIR:-.}}/{LAUNCHER}"
_SEARCH_UPWARDS = f'until [ -f {LAUNCHER} ] || [ "$PWD" = / ]; do cd ..; done; exec sh {LAUNCHER}'
"""Searches upwards for the launcher, for a client that does not say where the project is."""
_POWERSHELL_HOOK = (
    "$python = Get-Content -Encoding UTF8 -ErrorAction Ignore "
    "-LiteralPath ($env:CLAUDE_PROJECT_DIR + '/.lastro/python'); "
    "try { if ($python) { & $python -P -m lastro hook MOMENT } else { lastro hook MOMENT }; exit $LASTEXITCODE } "
    "catch { [Console]::Error.WriteLine('Lastro was not found, so nothing is checked. "
    "Install it, and run lastro init in the workspace.'); exit 1 }"
)
"""For Windows without Git Bash. It is inline because the default execution policy refuses script files.

Without `exit $LASTEXITCODE`, PowerShell would turn the status 2, which blocks a stop, into 1, which does not.
"""
_WITHOUT_LAUNCHER = re.compile(
    r'(lastro|"\$\(command -v "\$\{CLAUDE_PROJECT_DIR:-\.\}/[\w./-]+" \|\| echo lastro\)") hook \w+'
)


def set_up_clients(edits: FileEdits) -> list[str]:
    """Returns warnings. Claude Code's files are always written, and another client's only if its folder exists."""
    root = edits.root
    edits.put(instructions.FILE, instructions.with_instructions(edits.read(instructions.FILE), KnowledgeStore(root)))
    if (root / "CLAUDE.md").resolve() != (root / instructions.FILE).resolve():
        is_included = re.search(r"(?m)(^|\s)@(\./)?AGENTS\.md\b", edits.read("CLAUDE.md"))
        edits.append("CLAUDE.md", "@AGENTS.md\n", unless=bool(is_included))
    edits.create(LAUNCHER, _launcher())
    preserve_line_ends(edits, LAUNCHER)
    # Windows has no `sh` on its PATH, and a server is started without a shell.
    is_windows = sys.platform == "win32"
    bare = {"command": "lastro", "args": ["mcp"]}
    in_project = bare if is_windows else {"command": "sh", "args": [_IN_PROJECT, "mcp"]}
    searching = bare if is_windows else {"command": "sh", "args": ["-c", f'{_SEARCH_UPWARDS} "$@"', "lastro", "mcp"]}
    edits.merge_json(".mcp.json", partial(_add_server, in_project))
    has_sh = find_sh() is not None
    claude_hook = {"command": f'sh "{_IN_PROJECT}" hook MOMENT'}
    if not has_sh:
        claude_hook = {"shell": "powershell", "command": _POWERSHELL_HOOK}
    edits.merge_json(_CLAUDE_HOOKS, partial(_add_hooks, claude_hook))
    if (root / ".cursor").is_dir():
        edits.merge_json(".cursor/mcp.json", partial(_add_server, searching))
    if (root / ".codex").is_dir():
        edits.merge_json(_CODEX_HOOKS, partial(_add_hooks, {"command": f"{_SEARCH_UPWARDS} hook MOMENT"}))
        name, entry = ".codex/config.toml", {**searching, "env_vars": CODEX_VARIABLES}
        servers = read_document(root / name).get("mcp_servers", {}) if (root / name).exists() else {}
        if servers.get("lastro") == bare:
            edits.put(name, edits.read(name).replace(_as_codex_table(bare), _as_codex_table(entry)))
        edits.append(name, _as_codex_table(entry), unless="lastro" in servers)
    warnings = [
        f"the hooks in {name} need `sh`, which was not found, so they will not run; install Git for Windows"
        for name in HOOK_FILES
        if not has_sh and LAUNCHER in edits.read(name)
    ]
    if not find_spec("mcp"):
        remedy = "run `pip install -e '.[mcp]'` in the Lastro checkout"
        warnings.append(f"the MCP server cannot start without the `mcp` library; {remedy}")
    return warnings


def save_interpreter_path(root: Path) -> None:
    """Saves the path of this Python for the launcher. It is specific to this machine, so git ignores the file."""
    path, line = KnowledgeStore(root).cache() / INTERPRETER, os.fsencode(sys.executable) + b"\n"
    if not (path.is_file() and path.read_bytes() == line):
        with atomic_write(path) as file:
            file.write(line)


def preserve_line_ends(edits: FileEdits, name: str) -> None:
    """Adds a line to `.gitattributes`, so that git does not convert the file's line ends."""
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
    """Adds the MCP entry. An older one that needs Lastro on PATH is replaced, and one that the user wrote stays."""
    servers = content.setdefault("mcpServers", {})
    if servers.setdefault("lastro", server) == {"command": "lastro", "args": ["mcp"]}:
        servers["lastro"] = server


def _add_hooks(template: dict[str, str], content: dict[str, Any]) -> None:
    """Adds the hooks that are missing, and updates those that an older `lastro init` wrote.

    `template` has the keys of a hook, with MOMENT in its command in place of `start`, `stop` or `log`.
    """

    def keys(moment: str) -> dict[str, str]:
        return {**template, "command": template["command"].replace("MOMENT", moment)}

    for event, (moment, matcher) in _HOOKS.items():
        groups = content.setdefault("hooks", {}).setdefault(event, [])
        for hook in (hook for group in groups for hook in group.get("hooks", ())):
            if _WITHOUT_LAUNCHER.fullmatch(hook.get("command", "")):
                hook |= keys(hook["command"].rpartition(" ")[2])
        for group in groups:
            if group.get("matcher") == "Bash" and _has_hook([group], moment) and len(group["hooks"]) == 1:
                group |= matcher
        if not _has_hook(groups, moment):
            groups.append({**matcher, "hooks": [{"type": "command", **keys(moment), "timeout": HOOK_TIMEOUT_S}]})


def has_stop_hook(path: Path) -> bool:
    with suppress(BadInputError, AttributeError, KeyError, TypeError):
        content = read_document(path)
        return _has_hook(content["hooks"]["Stop"], "stop") and not content.get("disableAllHooks")
    return False


def _has_hook(groups: list[dict[str, Any]], moment: str) -> bool:
    commands = [hook.get("command", "") for group in groups for hook in group.get("hooks", ())]
    return any(re.search(rf"lastro\S* hook {moment}\b", each) for each in commands)
