"""The optimiser of a fit.

It first probes which measures each parameter affects. Parameters that share no measure are then fitted separately, as
several small problems: a coarse scan, then Powell's method and Nelder-Mead. Later rounds add differential evolution.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import differential_evolution, minimize

from lastro.compare.fit.parameters import DIGITS, FitParameter
from lastro.compare.fit.trials import MeasureId, TrialRunner, Values
from lastro.compare.inputs.tracks import Floats
from lastro.lab.decimal_arithmetic import Number
from lastro.lab.engine import ReportProgress

ROUNDS_MAX = 3
NEAR_STEP = 0.04
SCAN = np.linspace(0, 1, 9).tolist()
"""Positions for a coarse scan. A simulation's measures have long flat steps, which a local search cannot cross."""
ROUNDING_LOSS_MAX = 1e-4
POPULATION = 10
"""The population of the differential evolution, per parameter."""


@dataclass(frozen=True)
class ParameterGroup:
    """Parameters that must be fitted together, and the measures that they affect."""

    parameters: Sequence[FitParameter]
    measure_ids: Collection[MeasureId]


class ParameterSearch:
    """A search for the values with the least loss. After `run`, they are in `values`."""

    def __init__(
        self, trials: TrialRunner, parameters: Sequence[FitParameter], trials_max: int, report: ReportProgress
    ) -> None:
        self._trials, self._parameters, self._trials_max, self._report = trials, parameters, trials_max, report
        self.values: dict[str, Number] = {parameter.path: parameter.start for parameter in parameters}
        self.effects: dict[FitParameter, set[MeasureId]] = {parameter: set() for parameter in parameters}

    def run(self) -> None:
        """A value may have an effect only after others have changed, so remaining gaps get another round."""
        trials, open_ids = self._trials, set(self._trials.measure_ids)
        best = (trials.loss(self.values, trials.measure_ids), self.values)
        for round_ in range(ROUNDS_MAX):
            self._probe(open_ids, widely=round_ > 0)
            groups = [group for group in self.groups() if open_ids.intersection(group.measure_ids)]
            for done, group in enumerate(groups):
                self._report("fitting", done, len(groups))
                self._fit(group, widely=round_ > 0)
            self._report("fitting", len(groups), len(groups))
            loss = trials.loss(self.values, trials.measure_ids)
            has_gained = loss < best[0]
            best = (loss, self.values) if has_gained else best
            self.values = best[1]
            open_ids = {
                measure_id for measure_id, gap in trials.gaps(self.values, trials.measure_ids).items() if not gap.within
            }
            if not open_ids or (round_ and not has_gained):
                break
        for parameter in self._parameters:
            self._probe_idle(parameter)

    def _probe(self, measure_ids: Collection[MeasureId], *, widely: bool) -> None:
        for done, parameter in enumerate(self._parameters):
            self._report("finding what each value affects", done, len(self._parameters))
            here = parameter.position_of(self.values[parameter.path])
            self._note_effects(parameter, SCAN[::2] if widely else [here - NEAR_STEP, here + NEAR_STEP], measure_ids)
            self._probe_idle(parameter)
        self._report("finding what each value affects", len(self._parameters), len(self._parameters))

    def _probe_idle(self, parameter: FitParameter) -> None:
        if not self.effects[parameter]:
            self._note_effects(parameter, SCAN, self._trials.measure_ids)

    def _note_effects(
        self, parameter: FitParameter, positions: Sequence[float], measure_ids: Collection[MeasureId]
    ) -> None:
        trials = self._trials
        present = trials.gaps(self.values, measure_ids)
        for position in positions:
            values = {**self.values, parameter.path: parameter.value_at(position)}
            for measure_id, gap in trials.gaps(values, set(measure_ids) - self.effects[parameter]).items():
                if gap.remake != present[measure_id].remake and not trials.is_refused(values, measure_id[0]):
                    self.effects[parameter].add(measure_id)

    def groups(self) -> Iterator[ParameterGroup]:
        active = [parameter for parameter in self._parameters if self.effects[parameter]]
        joined = DisjointSet([*active, *self._trials.measure_ids])
        for parameter in active:
            for measure_id in self.effects[parameter]:
                joined.merge(parameter, measure_id)
        for members in joined.subsets():
            if parameters := [parameter for parameter in active if parameter in members]:
                yield ParameterGroup(
                    parameters, [measure_id for measure_id in self._trials.measure_ids if measure_id in members]
                )

    def _fit(self, group: ParameterGroup, *, widely: bool) -> None:
        for parameter in group.parameters:
            for position in SCAN:
                self._try(group, {parameter.path: parameter.value_at(position)})
        if widely and len(group.parameters) > 1:
            self._search_globally(group)
        steps = NEAR_STEP * np.eye(len(group.parameters))
        budget = self._trials_max * len(group.parameters) // 2
        self._minimise(group, "Powell", {"direc": steps, "xtol": 1e-3, "ftol": 1e-4, "maxfev": budget})
        simplex = self._positions(group) + np.vstack([np.zeros(len(steps)), steps / 4])
        self._minimise(group, "Nelder-Mead", {"initial_simplex": simplex, "xatol": 1e-6, "maxfev": budget})
        for parameter in group.parameters:
            self._round_off(group, parameter)

    def _minimise(self, group: ParameterGroup, method: str, options: dict[str, object]) -> None:
        if self._trials.loss(self.values, group.measure_ids) > 0:
            minimize(partial(self._loss_at, group), self._positions(group), method=method, options=options)

    def _search_globally(self, group: ParameterGroup) -> None:
        """Values that trade off against each other make a narrow valley, in which a local search stalls."""
        differential_evolution(
            partial(self._loss_at, group),
            [(0, 1)] * len(group.parameters),
            popsize=POPULATION,
            maxiter=2 * self._trials_max // POPULATION,
            recombination=0.9,
            polish=False,
            seed=self._trials.runs,
        )

    def _loss_at(self, group: ParameterGroup, positions: Floats) -> float:
        moved = zip(group.parameters, positions.tolist(), strict=True)
        beyond = float(np.abs(positions - positions.clip(0, 1)).sum())
        return (
            self._try(group, {parameter.path: parameter.value_at(position) for parameter, position in moved}) + beyond
        )

    def _positions(self, group: ParameterGroup) -> Floats:
        return np.array([parameter.position_of(self.values[parameter.path]) for parameter in group.parameters])

    def _round_off(self, group: ParameterGroup, parameter: FitParameter) -> None:
        """Round the value to the fewest digits that fit as well."""
        best = self._trials.loss(self.values, group.measure_ids)
        for digits in range(1, DIGITS):
            values = {**self.values, parameter.path: parameter.rounded(self.values[parameter.path], digits)}
            if self._trials.loss(values, group.measure_ids) <= best + ROUNDING_LOSS_MAX:
                self.values = values
                return

    def _try(self, group: ParameterGroup, changes: Values) -> float:
        """The loss with these changes, which are kept if it is the best so far."""
        values = {**self.values, **changes}
        loss = self._trials.loss(values, group.measure_ids)
        if loss < self._trials.loss(self.values, group.measure_ids):
            self.values = values
        return loss
