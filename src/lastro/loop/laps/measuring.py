"""Measures a lap's copies of the project, each in a process of its own."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from lastro.compare.declared import Declared, find_declared
from lastro.core.documents import read_document
from lastro.core.errors import BadInputError, EngineError
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import Workspace, read_workspace
from lastro.loop.checks import Check, Sort, change
from lastro.loop.laps.judging import Checks, outcome
from lastro.loop.surveying import SORTS
from lastro.loop.switching import remake_of
from lastro.loop.yardsticks import commands_of, named_in, original_programs, originals, yardsticks
from lastro.memory import trees
from lastro.memory.fix.states import Checkout


def measure(side: Checkout, sorts: tuple[Sort, ...] = SORTS) -> Checks:
    document = side.ask("check", "--json", *(f"--only={sort}" for sort in sorts))
    if "checks" not in document:
        raise (BadInputError if document["verdict"] == "bad_input" else EngineError)(document["error"]["message"])
    return {each["id"]: Check.from_json(each) for each in document["checks"]}


def check_copies_can_run(workspace: Workspace) -> None:
    """Else the agent would be paid to mend a remake that is only broken in the copy."""
    recorded = originals(workspace) - {each.original for each in workspace.settings.comparisons if not each.recordings}
    for name, entry in workspace.settings.engines.items():
        programs = [] if entry.build or name in recorded else named_in(workspace, commands_of(entry)[0])[:1]
        if programs and trees.git(workspace.root, "check-ignore", "--quiet", "--", *programs) is not None:
            remedy = "give the engine a `build` that makes it, or name a program on PATH"
            problem = f"git ignores {programs[0]}, so a lap's copy would lack it; {remedy}"
            raise BadInputError(problem, ("engines", name), workspace.file)


def restore_yardsticks(pristine: Checkout, changed: Checkout, *, is_honest: bool) -> None:
    """Work that moved no goalpost keeps how it builds and starts the remake, and the differences that it has closed."""
    workspace, theirs = read_workspace(pristine.root), _settings(changed)
    for name in yardsticks(workspace):
        changed.put(name, pristine.root / name)
    if is_honest:
        remake = {
            name: each for name, each in theirs.get("engines", {}).items() if name == remake_of(workspace.settings)
        }
        _set(changed, engines=_settings(pristine).get("engines", {}) | remake, accept=theirs.get("accept", []))


def leans_on_the_original(workspace: Workspace, sides: tuple[Checkout, Checkout], old: Check, new: Check) -> bool:
    """Whether the gain goes once the original's program and its recording are out of reach. It spoils both copies.

    A remake that needed them before, as one does that takes over part by part, may go on needing them.
    """
    declared = find_declared(workspace).get(old.subject) if old.sort == "comparison" else None
    if not (declared and declared.recording and (workspace.root / declared.recording).is_dir()):
        return False
    before, after = sides
    if change(new, outcome(new, _measure_alone(workspace, after, declared))) <= 0:
        return False
    return change(old, outcome(old, _measure_alone(workspace, before, declared))) == 0


def _measure_alone(workspace: Workspace, side: Checkout, declared: Declared) -> Checks:
    # A built program is only in a copy, and a source is in every commit.
    for name in {*original_programs(workspace), *original_programs(replace(workspace, root=side.root))}:
        if (side.root / name).parent.resolve().is_relative_to(side.folder):
            (side.root / name).unlink(missing_ok=True)
    elsewhere = side.folder.with_name(f"{side.folder.name}-recordings")
    elsewhere.mkdir()
    shutil.move(side.root / str(declared.recording), elsewhere / Path(declared.scenario).stem)
    entry = declared.entry.model_dump(include={"tuning"}, exclude_none=True)
    _set(side, comparisons=[{**entry, "scenarios": declared.scenario, "recordings": str(elsewhere)}])
    return measure(side, ("comparison",))


def _settings(side: Checkout) -> dict[str, Any]:
    return read_document(side.root / WORKSPACE_FILE)


def _set(side: Checkout, **keys: Any) -> None:
    trees.put_file(side.folder, side.root / WORKSPACE_FILE, tomli_w.dumps(_settings(side) | keys).encode())
