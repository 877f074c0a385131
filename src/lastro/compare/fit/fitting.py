"""A whole fit: from scenarios and recordings to a tuning file."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from lastro.compare.fit.outcome import Fit, Shift
from lastro.compare.fit.parameters import VARY_OPTION, Knob, read_knobs
from lastro.compare.fit.search import Search
from lastro.compare.fit.trials import Target, Trials, Values, read_target
from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.compare.pairing import Case
from lastro.compare.suite import make_matchup, read_case
from lastro.core import fast_json
from lastro.core.atomic import atomic_write
from lastro.core.documents import FORMAT, read_document
from lastro.core.errors import BadInputError
from lastro.core.names import counted, find_name, some
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Options, resolve_tuning
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios, name_outputs
from lastro.lab.scenario.tunings import SUFFIXES
from lastro.lab.trace.events import flatten

TRIALS_DEFAULT = 100
DEFAULT_NAME = "fitted.toml"


def fit_tuning(
    paths: Sequence[Path],
    original: str,
    remake: str | None,
    options: Options,
    vary: Sequence[str],
    out: Path,
    *,
    seeds: Sequence[int] = (),
    trials_max: int = TRIALS_DEFAULT,
    report: ReportProgress = report_nothing,
) -> Fit:
    """`options` has the tuning to start from. `trials_max` is for each value in a round."""
    if out.suffix.lower() not in SUFFIXES:
        raise BadInputError(f"{out} is not a tuning file's name; end it in .toml", file="--out")
    if out.is_file() and out.stat().st_size and "base" not in read_document(out):
        raise BadInputError(f"{out} is not a tuning file, and would be lost; choose another name", file="--out")
    matchup = replace(make_matchup(original, remake, options, report), is_for_a_fit=True)
    if not isinstance(matchup.remake, LoadedEngine):
        raise BadInputError("a recording cannot be tuned; name an engine", file="--remake")
    files = find_scenarios(paths, options.workspace)
    cases = [read_case(*each) for each in zip(files, name_outputs(files), strict=True)]
    targets = [read_target(case, matchup, seeds) for case in cases]
    start = _starting_file(targets, matchup.remake, options)
    with tempfile.TemporaryDirectory(prefix="lastro-fit-") as scratch:
        trials = Trials(targets, matchup.remake, options, Path(scratch))
        if not trials.goals:
            raise InconclusiveError("no measure has a value in the original, so there is nothing to fit; add one")
        knobs = read_knobs(vary, lambda values: trials.bind(targets[0], values).plan)
        _check_free(knobs, cases)
        search = Search(trials, knobs, trials_max, report)
        search.run()
        values = {knob.path: search.values[knob.path] for knob in knobs if search.effects[knob]}
        shifts = _shifts(trials, search, values)
    if not any(shift.is_evidence or not shift.after.within for shift in shifts):
        values = {}
    if values:
        _write(out, start, values)
    tangled = [group.knobs for group in search.groups() if len(group.knobs) > len(group.goals)]
    return Fit(knobs, values, shifts, tangled, trials.runs, start["imitates"], out if values else None)


def default_out(workspace: Workspace | None) -> Path:
    out = (workspace.tunings if workspace else Path()) / DEFAULT_NAME
    if out.exists():
        raise BadInputError("this file holds an earlier fit; name it, or another, with --out", file=out)
    return out


def _starting_file(targets: Sequence[Target], remake: LoadedEngine, options: Options) -> dict[str, Any]:
    """It builds on a tuning of the engine, so it may replace the file that the fit started from."""
    imitated = list({target.tuning.casefold(): target.tuning for target in targets}.values())
    if len(imitated) > 1:
        raise InconclusiveError(f"the original has different tunings ({some(imitated)}); fit to one at a time")
    bare = [target.case.scenario.model_copy(update={"overrides": {}}) for target in targets]
    starts = [
        resolve_tuning(scenario, target.case.path, remake.description, options)
        for scenario, target in zip(bare, targets, strict=True)
    ]
    if len(names := list(dict.fromkeys(start.name for start in starts))) > 1:
        raise BadInputError(f"the scenarios have different tunings ({some(names)}); choose one with --tuning")
    scenarios = counted(len(targets), "scenario")
    return {
        "format": FORMAT,
        "description": f"Fitted by `lastro fit` to the measures of {scenarios}",
        "base": starts[0].base.name,
        "imitates": imitated[0],
        "set": starts[0].overrides,
    }


def _check_free(knobs: Sequence[Knob], cases: Sequence[Case]) -> None:
    for knob in knobs:
        if all(find_name(knob.path, flatten(case.scenario.overrides)) for case in cases):
            problem = "the scenario's `set` fixes this value, whatever the tuning says; take it out of there"
            raise BadInputError(problem, (knob.path,), VARY_OPTION)


def _shifts(trials: Trials, search: Search, values: Values) -> list[Shift]:
    before, after = trials.gaps({}, trials.goals), trials.gaps(values, trials.goals)
    return [
        Shift(
            trials.targets[goal[0]].case.name,
            before[goal],
            after[goal],
            [knob for knob, goals in search.effects.items() if goal in goals],
            goal[1] in trials.targets[goal[0]].evidenced,
        )
        for goal in trials.goals
    ]


def _write(out: Path, start: Mapping[str, Any], values: Values) -> None:
    fitted = {path.casefold() for path in values}
    kept = {path: value for path, value in start["set"].items() if path.casefold() not in fitted}
    document = {**start, "set": {**kept, **values}}
    try:
        is_json = out.suffix.lower() == ".json"
        content = fast_json.dumps_indented(document) if is_json else tomli_w.dumps(document).encode()
    except TypeError:
        raise BadInputError("the tuning sets a null, which TOML cannot hold; end the name in .json", file=out) from None
    with atomic_write(out) as file:
        file.write(content)
