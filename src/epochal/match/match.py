"""A game under way."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from importlib import import_module

from epochal.match.computer_players import Computers
from epochal.match.definition import Cue, Opening
from epochal.sim.commands.execute import execute
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.kernel.compiler import ReportProgress, load_systems
from epochal.sim.kernel.enums import Happening
from epochal.sim.new_game.initial_state import open_game
from epochal.sim.snapshot import state_hash
from epochal.sim.state import Columns, State
from epochal.sim.tick import run_tick


def prepare(report: ReportProgress | None = None) -> None:
    """Make the simulation fast. Until this is called, a match runs as plain Python."""
    load_systems(report)
    # NumPy's `unique` imports this on first use, which would make one tick slow.
    import_module("numpy.ma")


class Match:
    def __init__(self, opening: Opening, state: State, cues: Iterable[Cue] = ()) -> None:
        self.opening = opening
        self.state = state
        self.computers = Computers(opening, state)
        self.checkpoints: dict[int, str] = {}
        """The state's hash, by tick, for a replay to be checked against."""
        self.refusals: list[str] = []
        """Why commands were rejected in the last tick, apart from the computer players'."""
        self.keepsakes: dict[str, Columns] = {}
        """What a front end saves with the game. It decides nothing."""
        self._cues: defaultdict[int, list[Cue]] = defaultdict(list)
        for cue in cues:
            self._cues[cue.tick].append(cue)

    @classmethod
    def begin(cls, opening: Opening, cues: Iterable[Cue] = (), happenings: Collection[Happening] = ()) -> "Match":
        wanted_events = sum(1 << happening for happening in set(happenings))
        state = open_game(opening.layout, opening.rules, opening.seed, wanted_events)
        state.collect_events()
        return cls(opening, state, cues)

    @property
    def tick(self) -> int:
        return self.state.counters.tick

    @property
    def cues(self) -> list[Cue]:
        """Those done and those to come, in order."""
        return [cue for tick in sorted(self._cues) for cue in self._cues[tick]]

    def submit(self, command: AnyCommand, sender: str | None = None) -> None:
        """Have a command, in proper spelling, carried out before the next tick."""
        self._cues[self.tick].append(Cue(self.tick, command, sender))

    def step(self) -> None:
        """Run one tick. The state then holds the events of that tick alone."""
        self.state.events.clear()
        self.state.announcements.clear()
        outcomes = [execute(self.state, cue.command, cue.sender) for cue in self._cues.get(self.tick, ())]
        self.refusals = list(filter(None, outcomes))
        self.computers.play()
        run_tick(self.state)

    def run_to(self, tick: int, *, checkpoint_ticks: int = 0) -> None:
        while self.tick < tick:
            self.step()
            if checkpoint_ticks and self.tick % checkpoint_ticks == 0:
                self.checkpoints[self.tick] = self.state_hash()

    def state_hash(self) -> str:
        return state_hash(self.state, self.computers.arrays().values())
