"""The files by which a workspace's remake is measured, as opposed to the remake's own. Names are from the root."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from lastro.compare.declared import find_declared
from lastro.core.errors import BadInputError
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import EngineEntry, Workspace
from lastro.lab.protocol.builds import named_files
from lastro.lab.scenario import Scenario
from lastro.lab.trace import TRACE_FILE
from lastro.loop.surveying import regression_scenarios
from lastro.memory.rules import read_rules
from lastro.memory.store import Knowledge
from lastro.memory.trees import own_files

_MODULE = re.compile(r"\w+(\.\w+)*")
_RUNS_THE_NEXT = re.compile(r"[;&|(!]+|(ba|z|da)?sh|python[\d.]*|py|node|perl|ruby")


def yardsticks(workspace: Workspace) -> list[str]:
    parts = scenario_files, recorded_files, original_files, input_files, _rule_files
    return list(dict.fromkeys([WORKSPACE_FILE, *(name for part in parts for name in part(workspace))]))


def originals(workspace: Workspace) -> set[str]:
    """The engines' names."""
    return {entry.original for entry in workspace.settings.comparisons if entry.original}


def scenario_files(workspace: Workspace) -> list[str]:
    return _files(workspace, [*regression_scenarios(workspace), *find_declared(workspace)])


def recorded_files(workspace: Workspace) -> list[str]:
    """A recording that only a claim names is one too, so any trace that git would keep counts."""
    kept = [name for name in own_files(workspace.root) if Path(name).name == TRACE_FILE]
    return _files(
        workspace, [*kept, *(entry.recordings for entry in workspace.settings.comparisons if entry.recordings)]
    )


def original_files(workspace: Workspace) -> list[str]:
    """What an original's `sources` name, and what its commands name that no other engine's do."""
    entries = _original_entries(workspace)
    named = [name for entry in entries for words in commands_of(entry) for name in named_in(workspace, words)]
    theirs = remake_files(workspace)
    sources = _files(workspace, [path for entry in entries for path in entry.sources])
    return list(dict.fromkeys([*(name for name in named if name not in theirs), *sources]))


def original_programs(workspace: Workspace) -> list[str]:
    """The first of its own files that each command of an original names. A later one may be data that both read."""
    theirs = remake_files(workspace)
    commands = [words for entry in _original_entries(workspace) for words in commands_of(entry)]
    own = ([name for name in named_in(workspace, words) if name not in theirs] for words in commands)
    return [names[0] for names in own if names]


def remake_files(workspace: Workspace) -> set[str]:
    """What the commands of the engines that are no original name."""
    entries = [entry for name, entry in workspace.settings.engines.items() if name not in originals(workspace)]
    return {name for entry in entries for words in commands_of(entry) for name in named_in(workspace, words)}


def commands_of(entry: EngineEntry) -> list[list[str]]:
    place = (entry.python or "").rpartition(":")[0]
    of_class = [place] if place.endswith(".py") else ["-m", place] * bool(place)
    return [words for words in (of_class, entry.command, entry.run, entry.build) if words]


def named_in(workspace: Workspace, command: Sequence[str]) -> list[str]:
    """Also the files in the script of `sh -c`, and those of the module or package after `-m`."""
    words = list(_words(command))
    modules = [word.replace(".", "/") for option, word in pairwise(words) if option == "-m" and _MODULE.fullmatch(word)]
    files = [workspace.name_of(file) for file in named_files(words, workspace.root)] if words else []
    return _files(workspace, [*(place for module in modules for place in (f"{module}.py", module)), *files])


def input_files(workspace: Workspace) -> list[str]:
    scenarios = filter(None, (read_scenario(workspace, name) for name in scenario_files(workspace)))
    return _files(workspace, [name for each in scenarios if isinstance(name := each.setup.get("input_file"), str)])


def read_scenario(workspace: Workspace, name: str) -> Scenario | None:
    with suppress(BadInputError):
        return Scenario.read(workspace.root / name)
    return None


def rule_scripts(workspace: Workspace) -> list[str]:
    """What the rules' checks run, as opposed to what they look at, and whatever they name in the knowledge's checks."""
    knowledge, theirs, names = Knowledge(workspace.root), remake_files(workspace), []
    for rule in read_rules(knowledge)[0].values():
        words = _split(rule.check)
        for before, word in pairwise([";", *words]):
            is_run = _RUNS_THE_NEXT.fullmatch(Path(before).name)
            if is_run or workspace.lies_in(word, [knowledge.relative(knowledge.folder / "checks")]):
                names += [name for name in named_in(workspace, [word]) if name not in theirs]
    return names


def _rule_files(workspace: Workspace) -> list[str]:
    knowledge = Knowledge(workspace.root)
    return _files(workspace, [knowledge.relative(knowledge.rules), *rule_scripts(workspace)])


def _original_entries(workspace: Workspace) -> list[EngineEntry]:
    return [entry for name, entry in workspace.settings.engines.items() if name in originals(workspace)]


def _words(command: Sequence[str]) -> Iterator[str]:
    for option, word in pairwise(["", *command]):
        yield from _split(word) if option == "-c" else [word]


def _split(script: str) -> list[str]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    with suppress(ValueError):
        return list(lexer)
    return []


def _files(workspace: Workspace, places: Iterable[str]) -> list[str]:
    """Those inside the workspace."""
    paths = [workspace.root / place for place in places if workspace.lies_in(place, ["."])]
    found = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return list(dict.fromkeys(workspace.name_of(file) for file in found if file.is_file() and file.suffix != ".pyc"))
