"""All that decides a game: the rules, the setup, the seed and the commands. Running it again gives the same game."""

from collections.abc import Sequence
from dataclasses import dataclass

from epochal.data.errors import inside
from epochal.data.schema import Rules
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.commands.validation import spell_command
from epochal.sim.new_game.placement import Layout, lay_out
from epochal.sim.new_game.validation import Vocabulary, spell_setup
from epochal.sim.setup import Setup


@dataclass(frozen=True)
class Opening:
    """A checked start. Making one needs no compiled code."""

    rules: Rules
    tuning: str
    seed: int
    layout: Layout
    vocabulary: Vocabulary


@dataclass(frozen=True)
class Cue:
    """A command, carried out when `tick` ticks are done."""

    tick: int
    command: AnyCommand
    sender: str | None = None


def check_opening(setup: Setup, rules: Rules, tuning: str, seed: int) -> Opening:
    with inside("setup"):
        setup, vocabulary = spell_setup(setup, rules)
        layout = lay_out(setup, rules, seed)
    for placement in layout.placements:
        if placement.tag:
            vocabulary.tags.add(placement.tag)
    return Opening(rules, tuning, seed, layout, vocabulary)


def check_commands(commands: Sequence[AnyCommand], opening: Opening) -> list[AnyCommand]:
    """Spell commands properly. Each may use a tag that any of them gives, since they need not be in order of time."""
    for command in commands:
        if tag := getattr(command, "tag", None):
            opening.vocabulary.tags.add(tag)
    spelt = []
    for index, command in enumerate(commands):
        with inside("commands", index):
            spelt.append(spell_command(command, opening.vocabulary))
    return spelt
