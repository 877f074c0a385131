"""A running game."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from typing import Any

from epochal.match.computer_players import ComputerPlayers
from epochal.match.definition import GameDefinition, ScheduledCommand
from epochal.match.outside_players import as_command, describe_failure, outside_names
from epochal.players import Player
from epochal.sim.commands.execute import execute
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.kernel.enums import EventKind
from epochal.sim.kernel.runtime.compiler import ReportProgress, load_systems
from epochal.sim.kernel.runtime.threads import POOL, default_thread_count
from epochal.sim.new_game.initial_state import create_initial_state
from epochal.sim.snapshot.arrays import state_hash
from epochal.sim.state import Columns, GameState
from epochal.sim.tick import run_tick
from epochal.sim.view import PlayerView, is_turn_tick

SIMULATION_VERSION = 2
"""It goes up with each release in which the same commands give another game."""


def load_compiled_systems(report: ReportProgress | None = None, *, threads: int = 0, lazily: bool = False) -> None:
    """Load the compiled simulation, compiling it if necessary. Until this is called, a match runs as plain Python.

    Large games then run on this many `threads`. Without it, an earlier choice stands, or else the default.
    """
    POOL.thread_count = threads or POOL.thread_count or default_thread_count()
    load_systems(report, "epochal.match.compile_helper", lazily=lazily)
    # NumPy's `unique` imports this on first use, which would make one tick slow.
    import_module("numpy.ma")


class Match:
    """A running game: its state, its computer players and its scheduled commands."""

    def __init__(
        self, definition: GameDefinition, state: GameState, scheduled_commands: Iterable[ScheduledCommand] = ()
    ) -> None:
        self.definition = definition
        self.state = state
        self.computers = ComputerPlayers(definition, state)
        self.outside_players: dict[str, Player] = {}
        """By name, the computer players whose commands are recorded. Whoever begins the match supplies them."""
        self.checkpoints: dict[int, str] = {}
        """The state's hash, by tick, for a replay to be checked against."""
        self.simulation_version = SIMULATION_VERSION
        """That under which the game began. Only that version can replay it."""
        self.rejections: list[tuple[str | None, str]] = []
        """The sender of each command that was rejected in the last tick, and why. Computer players' are left out."""
        self.client_arrays: dict[str, Columns] = {}
        """Arrays that a front end saves with the game. They do not affect the simulation."""
        self._commands_by_tick: defaultdict[int, list[ScheduledCommand]] = defaultdict(list)
        for scheduled in scheduled_commands:
            self._commands_by_tick[scheduled.tick].append(scheduled)

    @classmethod
    def begin(
        cls,
        definition: GameDefinition,
        scheduled_commands: Iterable[ScheduledCommand] = (),
        event_kinds: Collection[EventKind] = (),
    ) -> "Match":
        wanted_events = sum(1 << kind for kind in set(event_kinds))
        state = create_initial_state(definition.layout, definition.rules, definition.seed, wanted_events)
        state.collect_events()
        return cls(definition, state, scheduled_commands)

    @property
    def tick(self) -> int:
        return self.state.counters.tick

    @property
    def scheduled_commands(self) -> list[ScheduledCommand]:
        """All commands, executed or still to come, in order."""
        return [scheduled for tick in sorted(self._commands_by_tick) for scheduled in self._commands_by_tick[tick]]

    def commands_in(self, tick: int) -> list[ScheduledCommand]:
        return self._commands_by_tick.get(tick, [])

    def submit(self, command: AnyCommand, sender: str | None = None) -> None:
        """Schedule a normalised command to be executed before the next tick."""
        self._commands_by_tick[self.tick].append(ScheduledCommand(self.tick, command, sender))

    def step(self) -> None:
        """Run one tick. Afterwards the state contains the events of that tick only."""
        self.state.events.clear()
        self.state.python_events.clear()
        due, outcomes = [*self.commands_in(self.tick)], []
        # By player and then in sequence, so that it does not matter whose commands arrived first. A scenario's have no
        # sender, like nature, and come before the rest.
        for sender in self.state.player_numbers:
            outcomes += [(sender, execute(self.state, each.command, sender)) for each in due if each.sender == sender]
            self.computers.play(sender)
            if sender in self.outside_players:
                self._play_outside(sender)
        self.rejections = [(sender, reason) for sender, reason in outcomes if reason]
        run_tick(self.state)

    def _play_outside(self, name: str) -> None:
        number = self.state.player_numbers[name]

        def send(given: Mapping[str, Any] | AnyCommand) -> bool:
            command = as_command(given, self.definition)
            self.submit(command, name)
            return execute(self.state, command, name) is None

        if is_turn_tick(self.tick, number, 1):
            try:
                self.outside_players[name].think(PlayerView(self.state, number), send)
            except (Exception, SystemExit) as error:  # It is the user's code, which may raise anything.
                raise describe_failure(outside_names(self.definition)[name], error) from error

    def run_to(self, tick: int, *, checkpoint_ticks: int = 0) -> None:
        while self.tick < tick:
            self.step()
            if checkpoint_ticks and self.tick % checkpoint_ticks == 0:
                self.checkpoints[self.tick] = self.state_hash()

    def state_hash(self) -> str:
        return state_hash(self.state, self.computers.arrays().values())
