"""Finds the files that a program uses for its user, and does not find in its private folder."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from lastro.core.errors import EngineError
from lastro.core.names import abridge
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult, ProgramRunner
from lastro.lab.program_output import HIDDEN_FILES, OPTIONAL_FILES, ProgramOutput, WrittenFile
from lastro.lab.provenance.engine_files import matches_any

SEARCH_RUNS_MAX = 8
_FILES_OF_GIT = (".git", "~/.gitconfig", "~/.config/git")


def run_watching_lookups(runner: ProgramRunner, given: ProgramInput) -> ProgramResult:
    """Runs the program. Its output has a doubt if it looked for files that only the user has.

    Most programs look for none, and are run once.
    """
    watched = runner.run(replace(given, unwatched=()))
    if not (watched.lookups.found or watched.lookups.listed):
        return watched
    # The links may have changed what it did.
    result = runner.run(given)
    missing = _find_missing(runner, given, watched, result)
    of_git = [name for name in missing if matches_any(name, _FILES_OF_GIT)]
    subjects = {HIDDEN_FILES: of_git, OPTIONAL_FILES: [name for name in missing if name not in of_git]}
    key = "sources" if runner.engine in runner.workspace.originals else "uses"
    doubts = {subject: _describe(names, subject, key) for subject, names in subjects.items() if names}
    return replace(result, output=replace(result.output, doubts=doubts or None))


def _find_missing(
    runner: ProgramRunner, given: ProgramInput, watched: ProgramResult, usual: ProgramResult
) -> list[str]:
    """Each further run has a folder of links in the place of each link to a folder that the last one followed."""
    folders: list[str] = []
    missing: set[str] = set()
    # What it writes is its output, which later runs are given.
    unwatched = set(usual.output.files)
    # Python lists each folder in which it looks for modules.
    expected = {".", *(posixpath.dirname(name) for name in usual.read or () if name.endswith(".py"))}
    for _ in range(SEARCH_RUNS_MAX):
        found = {name: real for name, real in watched.lookups.found.items() if os.path.exists(real)}  # noqa: PTH110
        inner = [name for name, real in found.items() if real.is_dir()]
        listed = [name for name in watched.lookups.listed if name not in expected]
        missing |= {*(found.keys() - {*inner, *unwatched}), *listed}
        # A program that has listed a folder may go on through all that lies below it.
        if not found or listed:
            break
        folders += inner
        unwatched = (unwatched | missing) - {*folders}
        left = {**given.left, **dict.fromkeys(folders, WrittenFile("folder"))}
        if missing and not inner:
            break
        try:
            watched = runner.run(replace(given, left=left, unwatched=unwatched))
        except EngineError:
            return sorted(missing or folders)
    else:
        return sorted(missing or folders)
    if folders and not missing and _printed(watched.output) != _printed(usual.output):
        # Text that varies from run to run, such as the time, says nothing about the folders.
        with suppress(EngineError):
            if _printed(runner.run(given).output) == _printed(usual.output):
                return [name for name in folders if not any(each.startswith(f"{name}/") for each in folders)]
    return sorted(missing)


def _printed(output: ProgramOutput) -> tuple[int, bytes, bytes]:
    return output.status, output.stdout, output.stderr


def _describe(names: Sequence[str], subject: str, key: str) -> str:
    """`key` is the setting that gives this engine a file beside the workspace."""
    remedies = {"~": 'give it in a scenario\'s `setup.files`, set `env.HOME = "~"`', "..": f"list it in `{key}`"}
    remedy = remedies.get(names[0].partition("/")[0], "give it in a scenario's `setup.files`")
    problem = f"reads {abridge(names)}, which you have and its private folder lacks"
    return f'{problem}; {remedy}, or add `ignore = ["{subject}"]`'
