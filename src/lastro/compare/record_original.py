"""Records the original for each comparison that lastro.toml declares (`lastro lab record`)."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lastro.compare.confirmation import confirm_recording
from lastro.compare.declared import DeclaredComparison
from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.compare.inputs.sources import Recordings, seed_folder
from lastro.compare.inputs.staleness import StaleError, check_provenance
from lastro.compare.inputs.validity import RecordingValidator
from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError, LastroError
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import Experiment, RunOptions, load_experiment
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import run_experiment
from lastro.lab.trace.file import TRACE_FILE


@dataclass(frozen=True)
class RecordingOutcome:
    """What happened to one scenario's recording."""

    scenario: str
    status: str
    """`recorded`, `kept` or `failed`."""
    verdict: Verdict = Verdict.PASS
    problem: str | None = None
    reason: str | None = None
    """Why an earlier recording was replaced, or what a kept one lacks."""
    output: str | None = None
    """What a plain program did, in a few words."""


def record_declared(
    workspace: Workspace, chosen: Sequence[DeclaredComparison], report: ReportProgress, *, again: bool = False
) -> Iterator[RecordingOutcome]:
    """Record each chosen scenario. A recording that is still valid is kept, unless `again` is set."""
    due = [each for each in chosen if each.entry.recordings and each.entry.original]
    if not due:
        raise BadInputError("nothing can be recorded; give the comparison both 'original' and 'recordings'")
    for each in due:
        try:
            seeds: Sequence[int | None] = Recordings(workspace.root / str(each.recording)).seeds("") or [None]
            made = [_record(workspace, each, seed, report, again=again) for seed in seeds]
            yield max(made, key=lambda recording: recording.status == "recorded")
        except LastroError as error:
            yield RecordingOutcome(each.scenario, "failed", Verdict.of_error(error), str(error))


def _record(
    workspace: Workspace, declared: DeclaredComparison, seed: int | None, report: ReportProgress, *, again: bool
) -> RecordingOutcome:
    engine = load_engine(declared.entry.original, workspace, source="original")
    experiment = load_experiment(workspace.root / declared.scenario, engine, RunOptions(workspace, seed=seed))
    folder = workspace.root / str(declared.recording) / (seed_folder(seed) if seed is not None else "")
    is_valid, reason = _check_existing(workspace, experiment, folder)
    if is_valid and not again:
        return RecordingOutcome(declared.scenario, "kept", reason=reason)
    engine.prepare(report)
    # Record into a scratch folder, so that a failed run does not destroy the existing recording.
    with TemporaryDirectory(prefix="lastro-record-") as scratch:
        result = run_experiment(_with_introductions(experiment), Path(scratch), report)
        if result.problem or result.crash:
            raise InconclusiveError(result.problem or f"the program crashed: {result.crash}")
        with atomic_write(folder / TRACE_FILE) as file, Path(scratch, TRACE_FILE).open("rb") as trace:
            shutil.copyfileobj(trace, file)
    return RecordingOutcome(
        declared.scenario, "recorded", reason=None if is_valid else reason, output=result.output_summary
    )


def _with_introductions(experiment: Experiment) -> Experiment:
    """Adds the events that identify subjects. Without them, a comparison cannot tell which subject did something."""
    checks, description, subjects = experiment.checks, experiment.description, experiment.description.subjects
    if not (subjects and any(subjects.id in description.events[kind] for kind in checks.kinds)):
        return experiment
    kinds = [kind for kind in description.events if kind in (*checks.kinds, *subjects.introduced_by)]
    return replace(experiment, checks=replace(checks, kinds=kinds))


def _check_existing(workspace: Workspace, experiment: Experiment, folder: Path) -> tuple[bool, str | None]:
    """Whether the recording in the folder is still valid, and either why not or a note on what it lacks."""
    if not (folder / TRACE_FILE).exists():
        return False, None
    try:
        recorded = Recordings(folder).open("", experiment.seed)
        if recorded.end is None:
            return False, "the earlier recording was cut short"
        notes = check_provenance(recorded, experiment.scenario, experiment.path, workspace)
        RecordingValidator(experiment.scenario, workspace, []).check_fresh(recorded, experiment.seed, experiment.checks)
        notes += confirm_recording(recorded, experiment.scenario, experiment.path, workspace)
    except StaleError as error:
        return False, error.reason
    except LastroError as error:
        cause = str(error).replace(str(folder / TRACE_FILE), "the earlier recording").rpartition(";")[0]
        return False, cause or None
    header, checks, declared = recorded.header, experiment.checks, experiment.description.events
    has_all = {*checks.kinds} <= {*(header.kinds or ())} and {*checks.gauges} <= {*(header.gauges or ())}
    has_all &= all(header.declares.events.get(kind) == declared[kind] for kind in checks.kinds if kind in declared)
    if header.imported or recorded.output or has_all:
        return True, next(iter(notes), None)
    return False, "the earlier recording lacks events or gauges that the scenario compares"
