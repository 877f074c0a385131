"""The search. Values that move no measure in common are fitted apart, as many small problems."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import differential_evolution, minimize

from lastro.compare.fit.parameters import DIGITS, Knob
from lastro.compare.fit.trials import Goal, Trials, Values
from lastro.compare.inputs.tracks import Floats
from lastro.lab.decimal_arithmetic import Number
from lastro.lab.engine import ReportProgress

ROUNDS_MAX = 3
NEAR_STEP = 0.04
SCAN = np.linspace(0, 1, 9).tolist()
"""A simulation's measures are staircases with long flat steps, which a local search does not cross."""
TIDY_LOSS = 1e-4
POPULATION = 10
"""For each value."""


@dataclass(frozen=True)
class Group:
    knobs: Sequence[Knob]
    goals: Collection[Goal]


class Search:
    def __init__(self, trials: Trials, knobs: Sequence[Knob], trials_max: int, report: ReportProgress) -> None:
        self._trials, self._knobs, self._trials_max, self._report = trials, knobs, trials_max, report
        self.values: dict[str, Number] = {knob.path: knob.start for knob in knobs}
        self.effects: dict[Knob, set[Goal]] = {knob: set() for knob in knobs}

    def run(self) -> None:
        """A value may have an effect only once others have moved, so what is still open gets another round."""
        trials, open_goals = self._trials, set(self._trials.goals)
        best = (trials.loss(self.values, trials.goals), self.values)
        for round_ in range(ROUNDS_MAX):
            self._probe(open_goals, widely=round_ > 0)
            groups = [group for group in self.groups() if open_goals.intersection(group.goals)]
            for done, group in enumerate(groups):
                self._report("fitting", done, len(groups))
                self._fit(group, widely=round_ > 0)
            self._report("fitting", len(groups), len(groups))
            loss = trials.loss(self.values, trials.goals)
            has_gained = loss < best[0]
            best = (loss, self.values) if has_gained else best
            self.values = best[1]
            open_goals = {goal for goal, gap in trials.gaps(self.values, trials.goals).items() if not gap.within}
            if not open_goals or (round_ and not has_gained):
                break
        for knob in self._knobs:
            self._probe_idle(knob)

    def _probe(self, goals: Collection[Goal], *, widely: bool) -> None:
        for done, knob in enumerate(self._knobs):
            self._report("finding what each value moves", done, len(self._knobs))
            here = knob.position_of(self.values[knob.path])
            self._note_effects(knob, SCAN[::2] if widely else [here - NEAR_STEP, here + NEAR_STEP], goals)
            self._probe_idle(knob)
        self._report("finding what each value moves", len(self._knobs), len(self._knobs))

    def _probe_idle(self, knob: Knob) -> None:
        if not self.effects[knob]:
            self._note_effects(knob, SCAN, self._trials.goals)

    def _note_effects(self, knob: Knob, positions: Sequence[float], goals: Collection[Goal]) -> None:
        trials = self._trials
        present = trials.gaps(self.values, goals)
        for position in positions:
            values = {**self.values, knob.path: knob.value_at(position)}
            for goal, gap in trials.gaps(values, set(goals) - self.effects[knob]).items():
                if gap.remake != present[goal].remake and not trials.is_refused(values, goal[0]):
                    self.effects[knob].add(goal)

    def groups(self) -> Iterator[Group]:
        active = [knob for knob in self._knobs if self.effects[knob]]
        joined = DisjointSet([*active, *self._trials.goals])
        for knob in active:
            for goal in self.effects[knob]:
                joined.merge(knob, goal)
        for members in joined.subsets():
            if knobs := [knob for knob in active if knob in members]:
                yield Group(knobs, [goal for goal in self._trials.goals if goal in members])

    def _fit(self, group: Group, *, widely: bool) -> None:
        for knob in group.knobs:
            for position in SCAN:
                self._try(group, {knob.path: knob.value_at(position)})
        if widely and len(group.knobs) > 1:
            self._explore(group)
        steps = NEAR_STEP * np.eye(len(group.knobs))
        budget = self._trials_max * len(group.knobs) // 2
        self._minimise(group, "Powell", {"direc": steps, "xtol": 1e-3, "ftol": 1e-4, "maxfev": budget})
        simplex = self._positions(group) + np.vstack([np.zeros(len(steps)), steps / 4])
        self._minimise(group, "Nelder-Mead", {"initial_simplex": simplex, "xatol": 1e-6, "maxfev": budget})
        for knob in group.knobs:
            self._tidy(group, knob)

    def _minimise(self, group: Group, method: str, options: dict[str, object]) -> None:
        if self._trials.loss(self.values, group.goals) > 0:
            minimize(partial(self._loss_at, group), self._positions(group), method=method, options=options)

    def _explore(self, group: Group) -> None:
        """Values that trade off against each other make a narrow valley, in which a local search stalls."""
        differential_evolution(
            partial(self._loss_at, group),
            [(0, 1)] * len(group.knobs),
            popsize=POPULATION,
            maxiter=2 * self._trials_max // POPULATION,
            recombination=0.9,
            polish=False,
            seed=self._trials.runs,
        )

    def _loss_at(self, group: Group, positions: Floats) -> float:
        moved = zip(group.knobs, positions.tolist(), strict=True)
        beyond = float(np.abs(positions - positions.clip(0, 1)).sum())
        return self._try(group, {knob.path: knob.value_at(position) for knob, position in moved}) + beyond

    def _positions(self, group: Group) -> Floats:
        return np.array([knob.position_of(self.values[knob.path]) for knob in group.knobs])

    def _tidy(self, group: Group, knob: Knob) -> None:
        """The value with the fewest digits that fits as well."""
        best = self._trials.loss(self.values, group.goals)
        for digits in range(1, DIGITS):
            values = {**self.values, knob.path: knob.rounded(self.values[knob.path], digits)}
            if self._trials.loss(values, group.goals) <= best + TIDY_LOSS:
                self.values = values
                return

    def _try(self, group: Group, changes: Values) -> float:
        """The loss with these changes, which are kept if it is the best so far."""
        values = {**self.values, **changes}
        loss = self._trials.loss(values, group.goals)
        if loss < self._trials.loss(self.values, group.goals):
            self.values = values
        return loss
