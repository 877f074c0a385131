"""Watches one match, and announces each invariant that breaks and each state that is reached, once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from epochal.lab.audit.conservation import Accounts
from epochal.lab.audit.coverage import Lookout
from epochal.lab.audit.determinism import Twins
from epochal.lab.audit.progress import Watchdog, Workload
from epochal.lab.audit.state_checks import check_ground, check_ranges
from epochal.match.match import Match
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.kernel.constants import TICKS_PER_S

Check = Callable[[], Iterator[str]]
"""Says what is wrong, if anything."""


class Auditor:
    def __init__(self, match: Match, workload: Workload, kinds: Collection[str]) -> None:
        state = self._state = match.state
        self._workload, self._was_busy = workload, False
        self._lookout = Lookout(state) if "reached" in kinds else None
        self._watchdog, self._twins = Watchdog(state), Twins(match)
        checks: dict[str, Check] = {
            "ranges": partial(check_ranges, state),
            "ground": partial(check_ground, state),
            "conservation": Accounts(state).check,
            "progress": self._watchdog.check,
            "replay": self._twins.check_replay,
            "save": self._twins.check_save,
        }
        self._checks = checks if "violated" in kinds else {}

    def after_tick(self, commands: Sequence[AnyCommand]) -> None:
        """It looks once a game second, after each command, and when the work ends, as the run then may."""
        self._twins.follow(commands)
        was_busy, self._was_busy = self._was_busy, self._workload.count() > 0
        if commands:
            self._watchdog.start_afresh()
        if commands or self._state.counters.tick % TICKS_PER_S == 0 or (was_busy and not self._was_busy):
            self._look()

    def _look(self) -> None:
        for state in self._lookout.look() if self._lookout else ():
            self._state.announce("reached", state=state)
        for invariant, check in list(self._checks.items()):
            if detail := next(check(), None):
                self._state.announce("violated", invariant=invariant, detail=detail)
                del self._checks[invariant]
