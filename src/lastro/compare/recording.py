"""Records the original for the workspace's comparisons."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from lastro.compare.declared import Declared
from lastro.compare.recorded import InconclusiveError
from lastro.compare.sources import Recordings, seed_folder
from lastro.compare.validity import Examiner
from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError, LastroError
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.experiment import Experiment, Options, load_experiment
from lastro.lab.registry import load_engine
from lastro.lab.result import Verdict
from lastro.lab.runner import run_experiment
from lastro.lab.trace import TRACE_FILE


@dataclass(frozen=True)
class Recording:
    scenario: str
    status: str
    """`recorded`, `kept` or `failed`."""
    verdict: Verdict = Verdict.PASS
    problem: str | None = None


def record_declared(
    workspace: Workspace, chosen: Sequence[Declared], report: ReportProgress, *, again: bool = False
) -> Iterator[Recording]:
    """A recording that still fits its scenario is kept, unless `again`."""
    due = [each for each in chosen if each.entry.recordings and each.entry.original]
    if not due:
        raise BadInputError("nothing can be recorded; give the comparison both 'original' and 'recordings'")
    for each in due:
        try:
            seeds: Sequence[int | None] = Recordings(workspace.root / str(each.recording)).seeds("") or [None]
            made = [_record(workspace, each, seed, report, again=again) for seed in seeds]
            yield Recording(each.scenario, "recorded" if any(made) else "kept")
        except LastroError as error:
            yield Recording(each.scenario, "failed", Verdict.of_error(error), str(error))


def _record(workspace: Workspace, declared: Declared, seed: int | None, report: ReportProgress, *, again: bool) -> bool:
    engine = load_engine(declared.entry.original, workspace, source="original")
    experiment = load_experiment(workspace.root / declared.scenario, engine, Options(workspace, seed=seed))
    folder = workspace.root / str(declared.recording) / (seed_folder(seed) if seed is not None else "")
    if not again and _still_fits(workspace, experiment, folder):
        return False
    engine.prepare(report)
    # A run that breaks down must not cost the recording that there is.
    with TemporaryDirectory(prefix="lastro-record-") as scratch:
        if problem := run_experiment(experiment, Path(scratch), report).problem:
            raise InconclusiveError(problem)
        with atomic_write(folder / TRACE_FILE) as file:
            file.write(Path(scratch, TRACE_FILE).read_bytes())
    return True


def _still_fits(workspace: Workspace, experiment: Experiment, folder: Path) -> bool:
    with suppress(LastroError):
        recorded = Recordings(folder).open("", experiment.seed)
        header, checks = recorded.header, experiment.checks
        Examiner(experiment.scenario, workspace, []).check_fresh(recorded, experiment.seed, checks)
        holds_all = {*checks.kinds} <= {*(header.kinds or ())} and {*checks.gauges} <= {*(header.gauges or ())}
        declared = experiment.description.events
        return header.imported or (
            holds_all
            and all(header.declares.events.get(kind) == declared[kind] for kind in checks.kinds if kind in declared)
        )
    return False
