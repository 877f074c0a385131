"""Runs a fit: reads the original's measures, searches for values, and writes a tuning file."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from lastro.compare.fit.goals import goal_targets
from lastro.compare.fit.outcome import FitResult, MeasureChange
from lastro.compare.fit.parameters import VARY_OPTION, FitParameter, read_parameters
from lastro.compare.fit.search import ParameterSearch
from lastro.compare.fit.trials import FitTarget, TrialRunner, Values, read_target
from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.compare.inputs.sources import find_source
from lastro.compare.pairing import ScenarioCase, SourcePair
from lastro.compare.suite import read_case
from lastro.core import fast_json
from lastro.core.atomic import atomic_write
from lastro.core.documents import FORMAT, read_document
from lastro.core.errors import BadInputError
from lastro.core.names import abridge, counted, find_name
from lastro.core.workspace import Workspace
from lastro.lab.decimal_arithmetic import Number
from lastro.lab.engine import ReportProgress
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import RunOptions, resolve_tuning
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios, output_folder_names
from lastro.lab.scenario.tunings import SUFFIXES
from lastro.lab.trace.events import flatten

TRIALS_DEFAULT = 100
DEFAULT_NAME = "fitted.toml"


def fit_tuning(
    paths: Sequence[Path],
    original: str | Mapping[str, Number],
    remake: str | None,
    options: RunOptions,
    vary: Sequence[str],
    out: Path,
    *,
    seeds: Sequence[int] = (),
    trials_max: int = TRIALS_DEFAULT,
    report: ReportProgress = report_nothing,
) -> FitResult:
    """Fit the values in `vary`, starting from the tuning in `options`. `trials_max` is per value and round.

    `original` is an engine, a folder of recordings, or the goal for each of some measures.
    """
    if out.suffix.lower() not in SUFFIXES:
        raise BadInputError(f"{out} is not a tuning file's name; end it in .toml", file="--out")
    if out.is_file() and out.stat().st_size and "base" not in read_document(out):
        raise BadInputError(f"{out} is not a tuning file, and would be lost; choose another name", file="--out")
    engine = find_source(remake, "--remake", options.workspace)
    if not isinstance(engine, LoadedEngine):
        raise BadInputError("a recording cannot be tuned; name an engine", file="--remake")
    files = find_scenarios(paths, options.workspace)
    cases = [read_case(*each) for each in zip(files, output_folder_names(files), strict=True)]
    if isinstance(original, str):
        source = find_source(original, "--original", options.workspace)
        source_pair = replace(SourcePair(source, engine, options, report), is_for_a_fit=True)
        targets = [read_target(case, source_pair, seeds) for case in cases]
    else:
        targets = goal_targets(cases, original, seeds)
    start = _starting_file(targets, engine, options)
    with tempfile.TemporaryDirectory(prefix="lastro-fit-") as scratch:
        trials = TrialRunner(targets, engine, options, Path(scratch))
        if not trials.measure_ids:
            raise InconclusiveError("no measure has a value in the original, so there is nothing to fit; add a measure")
        parameters = read_parameters(vary, lambda values: trials.bind(targets[0], values).plan)
        _check_not_fixed(parameters, cases)
        search = ParameterSearch(trials, parameters, trials_max, report)
        search.run()
        values = {
            parameter.path: search.values[parameter.path] for parameter in parameters if search.effects[parameter]
        }
        shifts = _measure_changes(trials, search, values)
        events = {each.case.name: trials.event_gaps(each, values) for each in targets}
    if not any(change.is_evidence or not change.after.within for change in shifts):
        values = {}
    if values:
        _write(out, start, values)
    underdetermined = [group.parameters for group in search.groups() if len(group.parameters) > len(group.measure_ids)]
    return FitResult(
        parameters, values, shifts, underdetermined, trials.runs, start.get("imitates"), out if values else None, events
    )


def default_out(workspace: Workspace | None) -> Path:
    out = (workspace.tunings if workspace else Path()) / DEFAULT_NAME
    if out.exists():
        raise BadInputError(
            "contains an earlier fit; pass --out with this name to replace it, or with another name", file=out
        )
    return out


def _starting_file(targets: Sequence[FitTarget], remake: LoadedEngine, options: RunOptions) -> dict[str, Any]:
    """The tuning file without fitted values. Its base is built into the engine, so it can replace the starting file."""
    imitated = list({target.tuning.casefold(): target.tuning for target in targets}.values())
    if len(imitated) > 1:
        raise InconclusiveError(f"the original has different tunings ({abridge(imitated)}); fit to one at a time")
    bare = [target.case.scenario.model_copy(update={"overrides": {}}) for target in targets]
    starts = [
        resolve_tuning(scenario, target.case.path, remake.description, options)
        for scenario, target in zip(bare, targets, strict=True)
    ]
    if len(names := list(dict.fromkeys(start.name for start in starts))) > 1:
        raise BadInputError(f"the scenarios have different tunings ({abridge(names)}); choose one with --tuning")
    scenarios = counted(len(targets), "scenario")
    return {
        "format": FORMAT,
        "description": f"Fitted by `lastro fit` to the measures of {scenarios}",
        "base": starts[0].base.name,
        **({"imitates": imitated[0]} if imitated[0] else {}),
        "set": starts[0].overrides,
    }


def _check_not_fixed(parameters: Sequence[FitParameter], cases: Sequence[ScenarioCase]) -> None:
    for parameter in parameters:
        if all(find_name(parameter.path, flatten(case.scenario.overrides)) for case in cases):
            problem = "the scenario's `set` fixes this value, whatever the tuning says; remove it from `set`"
            raise BadInputError(problem, (parameter.path,), VARY_OPTION)


def _measure_changes(trials: TrialRunner, search: ParameterSearch, values: Values) -> list[MeasureChange]:
    before, after = trials.gaps({}, trials.measure_ids), trials.gaps(values, trials.measure_ids)
    return [
        MeasureChange(
            trials.targets[measure_id[0]].case.name,
            before[measure_id],
            after[measure_id],
            [parameter for parameter, measure_ids in search.effects.items() if measure_id in measure_ids],
            measure_id[1] in trials.targets[measure_id[0]].evidenced,
        )
        for measure_id in trials.measure_ids
    ]


def _write(out: Path, start: Mapping[str, Any], values: Values) -> None:
    fitted = {path.casefold() for path in values}
    kept = {path: value for path, value in start["set"].items() if path.casefold() not in fitted}
    document = {**start, "set": {**kept, **values}}
    try:
        is_json = out.suffix.lower() == ".json"
        content = fast_json.dumps_indented(document) if is_json else tomli_w.dumps(document).encode()
    except TypeError:
        raise BadInputError(
            "the tuning sets a null, which TOML cannot store; end the name in .json", file=out
        ) from None
    with atomic_write(out) as file:
        file.write(content)
