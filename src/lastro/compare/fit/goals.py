"""The numbers that a fit aims at where there is no original, read from `--goal`."""

import math
from collections.abc import Mapping, Sequence

from lastro.compare.fit.trials import FitTarget
from lastro.compare.pairing import ScenarioCase
from lastro.core.errors import BadInputError
from lastro.core.names import find_name, quote, unknown
from lastro.lab.decimal_arithmetic import Number, to_number

GOAL_OPTION = "--goal"


def read_goals(written: Sequence[str]) -> dict[str, Number]:
    """Parse each `MEASURE=NUMBER`."""
    goals: dict[str, Number] = {}
    for text in written:
        name, _, value = (part.strip() for part in text.partition("="))
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not (name and math.isfinite(number)):
            raise BadInputError(f"{quote(text)} is not MEASURE=NUMBER, such as wait_s=30", file=GOAL_OPTION)
        if find_name(name, goals):
            raise BadInputError(f"{quote(name)} is given twice; keep one", file=GOAL_OPTION)
        goals[name] = to_number(number)
    return goals


def goal_targets(cases: Sequence[ScenarioCase], goals: Mapping[str, Number], seeds: Sequence[int]) -> list[FitTarget]:
    """A target for each scenario that has any of the measures."""
    known = {name for case in cases for name in case.scenario.measures}
    for name in goals:
        if not find_name(name, known):
            raise BadInputError(unknown("measure", name, known), file=GOAL_OPTION)
    return [target for case in cases if (target := _target_of(case, goals, seeds)).measures]


def _target_of(case: ScenarioCase, goals: Mapping[str, Number], seeds: Sequence[int]) -> FitTarget:
    scenario = case.scenario
    measures = {name: [goals[goal]] for name in scenario.measures if (goal := find_name(name, goals))}
    # A measure that comparisons do not judge has a goal here, so it is judged.
    tolerances = {
        name: each for key, each in scenario.tolerance.items() if (name := find_name(key, measures)) and not each.is_any
    }
    return FitTarget(case, seeds or [scenario.seed], "", measures, tolerances, 0, list(measures))
