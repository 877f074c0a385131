"""The protected files: those that measure the remake, such as scenarios, recordings, rules and the original.

All names are paths from the workspace's root.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomli_w

from lastro.compare.declared import find_declared
from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.compare.inputs.staleness import read_dependencies
from lastro.core.documents import read_document
from lastro.core.engine_settings import COMPARISON_KEYS
from lastro.core.errors import LastroError
from lastro.core.workspace import Workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.provenance.engine_files import (
    files_in,
    files_named_in_command,
    original_files,
    remake_files,
    split_script,
)
from lastro.lab.trace.file import TRACE_FILE
from lastro.live.profile.discovery import FOLDER as PROFILES
from lastro.loop.checks.run_checks import read_scenario, regression_scenarios
from lastro.loop.project_states import Checkout
from lastro.memory import project_copies
from lastro.memory.rules import read_rules
from lastro.memory.store import KnowledgeStore
from lastro.records.source import read_tokens

_RUNS_THE_NEXT = re.compile(r"[;&|(!]+|(ba|z|da)?sh|python[\d.]*|py|node|perl|ruby")


def copy_protected_files(source: Workspace, copy: Checkout, *, accept: Sequence[Any] | None = None) -> None:
    """Overwrites the copy's scenarios, recordings, original, rules and settings with those of `source`.

    The copy keeps only how its own engines are built and started. `accept` replaces the source's accepted differences.
    """
    parts = scenario_files, recorded_files, original_files, recorded_dependencies, input_files, _rule_files
    for name in dict.fromkeys(name for part in (*parts, _profile_files) for name in part(source)):
        copy.put(name, source.root / name)
    if not source.file.is_file():
        return
    settings, own = read_document(source.file), read_settings(copy)
    engines = settings.setdefault("engines", {})
    for name, entry in own.get("engines", {}).items():
        if name not in source.originals and isinstance(entry, dict):
            fixed = (
                COMPARISON_KEYS
                if all({"run", "serve", "url"} & {*each} for each in (entry, engines.get(name, {})))
                else ()
            )
            kept = {key: value for key, value in engines.get(name, {}).items() if key in fixed}
            engines[name] = {key: value for key, value in entry.items() if key not in fixed} | kept
    write_settings(copy, settings if accept is None else settings | {"accept": list(accept)})


def still_accepted(earlier: Workspace, later: Checkout) -> list[Any]:
    """The earlier `[[accept]]` entries that the later state still has. Fixing a difference removes its entry."""
    if not earlier.file.is_file():
        return []

    def figures(entry: Any) -> Any:
        return {**entry, "reason": ""} if isinstance(entry, dict) else entry

    kept = list(map(figures, read_settings(later).get("accept", [])))
    return [entry for entry in read_document(earlier.file).get("accept", []) if figures(entry) in kept]


def read_settings(copy: Checkout) -> dict[str, Any]:
    return read_document(copy.root / WORKSPACE_FILE) if (copy.root / WORKSPACE_FILE).is_file() else {}


def write_settings(copy: Checkout, settings: dict[str, Any]) -> None:
    copy.write_file(WORKSPACE_FILE, tomli_w.dumps(settings).encode())


def normalised_content(path: Path) -> bytes | None:
    """The file's bytes with CRLF turned into LF, or None if there is no such file."""
    return path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None


def scenario_files(workspace: Workspace) -> list[str]:
    return files_in(workspace, [*regression_scenarios(workspace), *find_declared(workspace)])


def recorded_files(workspace: Workspace) -> list[str]:
    """The files in the recordings' folders, and any other trace that git does not ignore, as a claim may use it."""
    kept = [name for name in project_copies.own_files(workspace.root) if Path(name).name == TRACE_FILE]
    folders = [entry.recordings for entry in workspace.settings.comparisons if entry.recordings]
    return files_in(workspace, [*kept, *folders])


def recorded_dependencies(workspace: Workspace) -> list[str]:
    """The files that the original read when it was recorded, other than those that it wrote."""
    folders = [entry.recordings for entry in workspace.settings.comparisons if entry.recordings]
    names: list[str] = []
    for trace in (name for name in files_in(workspace, folders) if Path(name).name == TRACE_FILE):
        with suppress(LastroError):
            if found := read_dependencies(RecordedTrace.open(workspace.root / trace)):
                names += [name for name in found.files if name not in (*found.optional, *found.guessed)]
    return files_in(workspace, dict.fromkeys(names))


def input_files(workspace: Workspace) -> list[str]:
    scenarios = filter(None, (read_scenario(workspace, name) for name in scenario_files(workspace)))
    return files_in(workspace, [*(name for each in scenarios for name in each.input_files), *_copybooks(workspace)])


def _copybooks(workspace: Workspace) -> Iterator[str]:
    """With what they copy. To widen a field that is ignored would hide its neighbours."""
    entries = workspace.settings.engines.values()
    for name in {each.copybook for entry in entries for each in (entry.output, *entry.files.values()) if each}:
        with suppress(LastroError):
            yield from map(workspace.name_of, read_tokens(workspace.root / name)[1] if name else ())


def rule_scripts(workspace: Workspace) -> list[str]:
    """The scripts that the rules' checks run, and any file that they name in `knowledge/checks`."""
    knowledge, of_remake, names = KnowledgeStore(workspace.root), remake_files(workspace), []
    for rule in read_rules(knowledge)[0].values():
        words = split_script(rule.check)
        for before, word in pairwise([";", *words]):
            is_run = _RUNS_THE_NEXT.fullmatch(Path(before).name)
            if is_run or workspace.lies_in(word, [knowledge.relative(knowledge.folder / "checks")]):
                names += [name for name in files_named_in_command(workspace, [word]) if name not in of_remake]
    return names


def _profile_files(workspace: Workspace) -> list[str]:
    """An original without a table in `lastro.toml` may be a profile, and its recordings are stale with any other."""
    return files_in(workspace, [PROFILES]) if workspace.originals - workspace.settings.engines.keys() else []


def _rule_files(workspace: Workspace) -> list[str]:
    knowledge = KnowledgeStore(workspace.root)
    return files_in(workspace, [knowledge.relative(knowledge.rules), *rule_scripts(workspace)])
