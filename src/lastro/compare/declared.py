"""Finds and runs the comparisons that the `[[comparisons]]` tables of lastro.toml declare."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lastro.compare.comparison import Comparison
from lastro.compare.confirmation import confirm_recording
from lastro.compare.gaps.acceptance import check_entries
from lastro.compare.inputs.declared_comparison import DeclaredComparison as DeclaredComparison
from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.compare.inputs.sources import Recordings, find_source
from lastro.compare.inputs.staleness import StaleError
from lastro.compare.inputs.validity import RecordingValidator
from lastro.compare.pairing import SourcePair
from lastro.compare.suite import FidelityReport, compare_file
from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.file_reading import describe_missing_path
from lastro.core.workspace import ComparisonEntry, Workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.engine import ReportProgress
from lastro.lab.plain_programs.crashes import is_only_an_error
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios, output_folder_names
from lastro.lab.scenario.model import Scenario


def find_declared(workspace: Workspace) -> dict[str, DeclaredComparison]:
    """All declared comparisons, by scenario path. If several entries name a scenario, the first one applies."""
    found: dict[str, DeclaredComparison] = {}
    for entry in workspace.settings.comparisons:
        files = find_scenarios([workspace.root / path for path in entry.scenarios], workspace)
        names = output_folder_names(files)
        for file, usual_name in zip(files, names, strict=True):
            scenario, name = workspace.name_of(file), _earlier_name(workspace, entry, file, usual_name, names)
            found.setdefault(scenario, DeclaredComparison(scenario, name, entry, workspace.lies_in(file, entry.open)))
    return found


def _earlier_name(workspace: Workspace, entry: ComparisonEntry, file: Path, name: str, taken: Sequence[str]) -> str:
    """A scenario's usual name changes when another with the same file name comes or goes, but its recording stays."""
    recordings = workspace.root / (entry.recordings or "")
    for other in (file.stem, f"{file.resolve().parent.name}-{file.stem}") if entry.recordings else ():
        is_replaced = other == file.stem and (recordings / name).exists()
        if (recordings / other).is_dir() and other not in taken and not is_replaced:
            with suppress(LastroError):
                folder = Recordings(recordings / other)
                recorded = folder.open("", next(iter(folder.seeds("")), 0))
                if RecordingValidator(Scenario.read(file), workspace, []).is_of_scenario(recorded):
                    return other
    return name


def choose_declared(workspace: Workspace | None, paths: Sequence[Path]) -> list[DeclaredComparison]:
    """The declared comparisons in these files and folders, or all of them if no path is given."""
    remedy = "pass --original, or add a [[comparisons]] table to lastro.toml"
    if not workspace:
        problem = f"nothing says what the original is, as there is no {WORKSPACE_FILE} here or above"
        raise BadInputError(f"{problem}; run `lastro init`, or pass --original")
    if not (found := list(find_declared(workspace).values())):
        raise BadInputError(f"nothing says what the original is; {remedy}")
    real_paths = [os.path.realpath(path) for path in paths]
    for path, real_path in zip(paths, real_paths, strict=True):
        if not any(workspace.lies_in(each.scenario, [real_path]) for each in found):
            raise BadInputError(
                f"is in no comparison; {remedy}" if path.exists() else describe_missing_path("file or folder", path),
                file=path,
            )
    return [each for each in found if not real_paths or workspace.lies_in(each.scenario, real_paths)]


def compare_declared(
    paths: Sequence[Path],
    remake: str | None,
    options: RunOptions,
    *,
    seeds: Sequence[int] = (),
    out: Path | None = None,
    report: ReportProgress = report_nothing,
) -> FidelityReport:
    chosen = choose_declared(options.workspace, paths)
    comparisons = compare_each(chosen, remake, options, seeds=seeds, out=out, report=report)
    return FidelityReport.of(comparisons, is_single=len(chosen) == 1 and not any(path.is_dir() for path in paths))


def compare_each(
    chosen: Sequence[DeclaredComparison],
    remake: str | None,
    options: RunOptions,
    *,
    seeds: Sequence[int] = (),
    out: Path | None = None,
    report: ReportProgress = report_nothing,
    confirmed: Collection[Verdict] = (Verdict.PASS,),
) -> Iterator[Comparison]:
    """The original confirms the recording behind each verdict in `confirmed`, unless its entry has `fresh = 0`."""
    workspace = options.workspace
    assert workspace
    check_entries(workspace)
    remake_source = find_source(remake, "--remake", workspace)
    for done, each in enumerate(chosen, 1):
        path, entry = Path(os.path.relpath(workspace.root / each.scenario)), each.entry
        tuning = options.tuning or _tuning(workspace, entry)
        try:
            if entry.recordings:
                recordings = Recordings(Path(os.path.relpath(workspace.root / entry.recordings)))
            original = recordings if entry.recordings else load_engine(entry.original, workspace, source="original")
        except EngineError as error:
            yield Comparison(each.name, path, problems=[str(error)])
            continue
        sources = SourcePair(original, remake_source, replace(options, tuning=tuning), report)
        comparison = compare_file(path, each.name, sources, seeds, out)
        if entry.recordings and entry.fresh and comparison.has_plain_program and comparison.verdict in confirmed:
            comparison = _confirmed(comparison, recordings.open(each.name, comparison.seeds[0]), workspace)
        if comparison.triviality and not _may_work_elsewhere(workspace, each):
            remedy = "add one that does, or if this is all that matters, assert this one's `exit_status`"
            comparison.doubts.append(f"{comparison.triviality}, and no scenario shows the original at work; {remedy}")
        yield comparison
        if len(chosen) > 1:
            report("comparing scenarios", done, len(chosen))


def _confirmed(comparison: Comparison, recorded: RecordedTrace, workspace: Workspace) -> Comparison:
    """What a stale recording says about the remake is dropped."""
    try:
        comparison.notes += confirm_recording(recorded, Scenario.read(comparison.path), comparison.path, workspace)
    except StaleError as error:
        return Comparison(comparison.name, comparison.path, comparison.seeds, problems=[str(error)])
    return comparison


def _may_work_elsewhere(workspace: Workspace, declared: DeclaredComparison) -> bool:
    """Whether another scenario has the same original, and is not known to make it print only an error."""
    for other in find_declared(workspace).values():
        if other.scenario != declared.scenario and other.entry.original == declared.entry.original:
            output = other.recorded_output(workspace)
            if not (output and is_only_an_error(output)):
                return True
    return False


def _tuning(workspace: Workspace, entry: ComparisonEntry) -> str | None:
    is_file = entry.tuning and (workspace.root / entry.tuning).is_file()
    return str(workspace.root / str(entry.tuning)) if is_file else entry.tuning
