"""Runs the invariant checks and the state coverage on a match."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from epochal.lab.audit.conservation import ConservationCheck
from epochal.lab.audit.coverage import StateCoverage
from epochal.lab.audit.determinism import DeterminismCheck
from epochal.lab.audit.progress import BusyCounter, ProgressWatchdog
from epochal.lab.audit.state_checks import check_cargo, check_ground, check_ranges
from epochal.match.match import Match
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.kernel.constants import TICKS_PER_S

Check = Callable[[], Iterator[str]]
"""Yields a description of each violation."""


class Auditor:
    """Reports each violated invariant and each reached state once, as `violated` and `reached` events."""

    def __init__(self, match: Match, busy_counter: BusyCounter, kinds: Collection[str]) -> None:
        state = self._state = match.state
        self._busy_counter, self._was_busy = busy_counter, False
        self._coverage = StateCoverage(state) if "reached" in kinds else None
        self._watchdog, self._determinism = ProgressWatchdog(state), DeterminismCheck(match)
        checks: dict[str, Check] = {
            "ranges": partial(check_ranges, state),
            "ground": partial(check_ground, state),
            "cargo": partial(check_cargo, state),
            "conservation": ConservationCheck(state).check,
            "progress": self._watchdog.check,
            "replay": self._determinism.check_replay,
            "threads": self._determinism.check_threads,
            "save": self._determinism.check_save,
        }
        self._checks = checks if "violated" in kinds else {}

    def after_tick(self, commands: Sequence[AnyCommand]) -> None:
        """Runs the checks each game second, after a command, and when all work ends, as the run may stop then."""
        self._determinism.step_loaded_game(commands)
        was_busy, self._was_busy = self._was_busy, self._busy_counter.count() > 0
        if commands:
            self._watchdog.reset()
        if commands or self._state.counters.tick % TICKS_PER_S == 0 or (was_busy and not self._was_busy):
            self._run_checks()

    def _run_checks(self) -> None:
        for state in self._coverage.newly_reached() if self._coverage else ():
            self._state.emit_event("reached", state=state)
        for invariant, check in list(self._checks.items()):
            if detail := next(check(), None):
                self._state.emit_event("violated", invariant=invariant, detail=detail)
                del self._checks[invariant]
