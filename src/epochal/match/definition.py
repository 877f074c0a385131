"""What determines a game: the rules, the setup, the seed and the commands. The same four always give the same game."""

from collections.abc import Sequence
from dataclasses import dataclass

from epochal.data.errors import inside
from epochal.data.schema import GameRules
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.commands.validation import normalise_command
from epochal.sim.new_game.placement import InitialLayout, lay_out
from epochal.sim.new_game.validation import Vocabulary, normalise_setup
from epochal.sim.setup import GameSetup


@dataclass(frozen=True)
class GameDefinition:
    """The validated rules, setup and seed of a game. Making one needs no compiled code."""

    rules: GameRules
    tuning: str
    seed: int
    layout: InitialLayout
    vocabulary: Vocabulary


@dataclass(frozen=True)
class ScheduledCommand:
    """A command that is executed once `tick` ticks have run."""

    tick: int
    command: AnyCommand
    sender: str | None = None


def define_game(setup: GameSetup, rules: GameRules, tuning: str, seed: int) -> GameDefinition:
    """Validate a setup and lay it out."""
    with inside("setup"):
        setup, vocabulary = normalise_setup(setup, rules)
        layout = lay_out(setup, rules, seed)
    for placement in layout.placements:
        if placement.tag:
            vocabulary.tags.add(placement.tag)
    return GameDefinition(rules, tuning, seed, layout, vocabulary)


def normalise_commands(commands: Sequence[AnyCommand], definition: GameDefinition) -> list[AnyCommand]:
    """Validate and normalise commands. Each may use a tag that any of them gives, as they need not be in time order."""
    for command in commands:
        if tag := getattr(command, "tag", None):
            definition.vocabulary.tags.add(tag)
    normalised = []
    for index, command in enumerate(commands):
        with inside("commands", index):
            normalised.append(normalise_command(command, definition.vocabulary))
    return normalised
