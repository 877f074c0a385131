"""Compares the remake with recordings in a folder outside the workspace. Only counts are reported."""

import io
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import Any

from lastro.compare.inputs.sources import Recordings
from lastro.compare.pairing import SourcePair
from lastro.compare.suite import compare_file
from lastro.core.errors import BadInputError
from lastro.core.workspace import Workspace
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios, output_folder_names
from lastro.memory.project_copies import repository_of

OPTION = "--held-out"


def check_folder(workspace: Workspace, folder: Path) -> Path:
    """Returns its full path. Raises `BadInputError` unless it is outside the project, with scenarios and recordings."""
    folder = folder.resolve()
    if folder.is_relative_to(repository_of(workspace.root) or workspace.root.resolve()):
        raise BadInputError("the folder is in the project, where an agent can read it; move it out", file=OPTION)
    if not (any((folder / "scenarios").rglob("*.json")) and (folder / "recordings").is_dir()):
        raise BadInputError("the folder needs `scenarios` and `recordings`, laid out as in a workspace", file=OPTION)
    return folder


def compare_held_out(workspace: Workspace, folder: Path, remake: str | None = None) -> list[Verdict]:
    """The verdict on each scenario, in a fixed order."""
    engine, options = load_engine(remake, workspace), RunOptions(workspace)
    if isinstance(engine.engine, PlainProgramEngine):
        engine.engine.input_root = folder
        options = RunOptions(replace(workspace, root=folder))
    files = find_scenarios([folder / "scenarios"], None)
    sources = SourcePair(Recordings(folder / "recordings"), engine, options, report_nothing)
    # A warning may quote the remake's stderr, and so the input.
    with redirect_stderr(io.StringIO()):
        named = zip(files, output_folder_names(files), strict=True)
        return [compare_file(file, name, sources, (), None).verdict for file, name in named]


def summarise_held_out(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    tried, agreed = len(verdicts), verdicts.count(Verdict.PASS)
    unknown = tried - agreed - verdicts.count(Verdict.FAIL)
    text = f"held-out scenarios: {agreed:,} of {tried:,} agreed" + f", and {unknown:,} could not be compared" * bool(
        unknown
    )
    return {"original": None, "tried": tried, "agreed": agreed, "summary": text}
