"""The `replay`, `threads` and `save` invariants: a game has the same state however it is played again.

The match is saved at a tick that its seed chooses, and again whenever it has become four times as old. Each save is
replayed from the start. It is also loaded and played beside the match for a while, since state that a save lacks may
take time to matter.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from epochal.data.errors import GameError
from epochal.match.divergence import first_difference
from epochal.match.match import Match
from epochal.match.replay import restart
from epochal.match.saves import load, save
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.runtime.threads import POOL

FIRST_SAVE_S = (3, 30)
AGE_FACTOR = 4
CHECKED_THREADS = 3
COMPARED_TICKS = 15 * TICKS_PER_S


class DeterminismCheck:
    """Compares a match with its replay, and with a saved and loaded copy."""

    def __init__(self, match: Match) -> None:
        self._match = match
        first_tick = Random(match.definition.seed).randint(*FIRST_SAVE_S) * TICKS_PER_S
        self._due_ticks = {"replay": first_tick, "save": first_tick}
        self._loaded: Match | None = None
        self._loaded_tick = 0
        self._thread_faults: list[str] = []

    def step_loaded_game(self, commands: Sequence[AnyCommand]) -> None:
        """Steps the loaded copy with the commands of the match's latest tick."""
        if self._loaded and self._loaded.tick >= self._loaded_tick + COMPARED_TICKS:
            self._loaded = None
        if self._loaded:
            for command in commands:
                self._loaded.submit(command)
            for each in self._match.commands_in(self._loaded.tick):
                if each.sender in self._match.outside_players:
                    self._loaded.submit(each.command, each.sender)
            self._loaded.step()

    def check_replay(self) -> Iterator[str]:
        """One replay serves both invariants. Only if it differs does a second, on one thread, tell which is broken."""
        if self._is_due("replay"):
            with POOL.checking(CHECKED_THREADS):
                self._thread_faults = list(self._compare(self._replay(), f"a replay on {CHECKED_THREADS} threads"))
            if self._thread_faults and (faults := list(self._compare(self._replay(), "a replay"))):
                self._thread_faults = []
                yield from faults

    def check_threads(self) -> Iterator[str]:
        yield from self._thread_faults

    def _replay(self) -> Match:
        again = restart(self._match)
        again.run_to(self._match.tick)
        return again

    def check_save(self) -> Iterator[str]:
        if self._is_due("save"):
            try:
                self._loaded, self._loaded_tick = _saved_and_loaded(self._match), self._match.tick
            except GameError as error:
                yield f"a save does not load: {error.problem}"
        if self._loaded:
            yield from self._compare(self._loaded, f"the game loaded at tick {self._loaded_tick}")

    def _is_due(self, check: str) -> bool:
        is_due = self._match.tick >= self._due_ticks[check]
        self._due_ticks[check] *= AGE_FACTOR if is_due else 1
        return is_due

    def _compare(self, other: Match, what: str) -> Iterator[str]:
        if other.state_hash() != self._match.state_hash():
            yield f"{what} differs: {first_difference(self._match, other) or 'only the state hash differs'}"


def _saved_and_loaded(match: Match) -> Match:
    with TemporaryDirectory(prefix="epochal-audit-") as scratch:
        save(match, path := Path(scratch, "game.epochal"))
        return load(path)
