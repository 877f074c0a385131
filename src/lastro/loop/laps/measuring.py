"""Measures a lap's copies of the project, each in a process of its own."""

import shutil
from dataclasses import replace
from pathlib import Path

from lastro.compare.declared import Declared, find_declared
from lastro.core.errors import BadInputError
from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import commands_of, named_in, original_programs
from lastro.loop.checks.model import Check, Checks
from lastro.loop.checks.process import Order, measure_copy
from lastro.loop.checks.worsening import movement, outcome
from lastro.loop.project_states import Checkout, check_copies_have_the_remake
from lastro.loop.protected_files import read_settings, write_settings
from lastro.memory import project_copies


def check_copies_can_run(workspace: Workspace) -> None:
    """Else the agent would be paid to mend a remake that is only broken in the copy."""
    check_copies_have_the_remake(workspace)
    recorded = workspace.originals - {each.original for each in workspace.settings.comparisons if not each.recordings}
    for name, entry in workspace.settings.engines.items():
        programs = (
            []
            if entry.build or name in (*recorded, workspace.remake)
            else named_in(workspace, commands_of(entry)[0])[:1]
        )
        if programs and project_copies.git(workspace.root, "check-ignore", "--quiet", "--", *programs) is not None:
            remedy = "give the engine a `build` that makes it, or name a program on PATH"
            problem = f"git ignores {programs[0]}, so a lap's copy would lack it; {remedy}"
            raise BadInputError(problem, ("engines", name), workspace.file)


def leans_on_the_original(workspace: Workspace, sides: tuple[Checkout, Checkout], old: Check, new: Check) -> bool:
    """Whether the gain goes once the original's program and its recording are out of reach. It spoils both copies.

    A remake that needed them before, as one does that takes over part by part, may go on needing them.
    """
    declared = find_declared(workspace).get(old.subject) if old.sort == "comparison" else None
    if not (declared and declared.recording and (workspace.root / declared.recording).is_dir()):
        return False
    before, after = sides
    if not movement(new, outcome(new, _measure_alone(workspace, after, declared))).worse:
        return False
    return not movement(old, outcome(old, _measure_alone(workspace, before, declared))).worse


def _measure_alone(workspace: Workspace, side: Checkout, declared: Declared) -> Checks:
    # A built program is only in a copy, and a source is in every commit.
    for name in {*original_programs(workspace), *original_programs(replace(workspace, root=side.root))}:
        if (side.root / name).parent.resolve().is_relative_to(side.folder):
            (side.root / name).unlink(missing_ok=True)
    elsewhere = side.folder.with_name(f"{side.folder.name}-recordings")
    elsewhere.mkdir()
    shutil.move(side.root / str(declared.recording), elsewhere / Path(declared.scenario).stem)
    entry = declared.entry.model_dump(include={"tuning", "original"}, exclude_none=True)
    comparison = {**entry, "scenarios": declared.scenario, "recordings": str(elsewhere)}
    write_settings(side, read_settings(side) | {"comparisons": [comparison]})
    return measure_copy(side, Order(["comparison"]))
