"""Validates a command's names and positions, which needs no running game, and normalises the names' spelling."""

from typing import Any

from epochal.data.customisation import ATTRIBUTES
from epochal.data.errors import GameError, inside
from epochal.data.names import NameLookup
from epochal.sim.commands.schema import AnyCommand, EntityFilter, Selector
from epochal.sim.coordinates import point_in_steps
from epochal.sim.kernel.enums import Formation, Stance
from epochal.sim.new_game.validation import RESOURCE_NAMES, Vocabulary

IMMEDIATE_COMMANDS = (
    "stop",
    "delete",
    "stance",
    "lock",
    "unlock",
    "cancel",
    "rally",
    "improve",
    "repeat",
    "stop_repeating",
)
"""The commands that act immediately, and so cannot be queued."""
FORMATIONS = NameLookup("formation", [formation.name.lower() for formation in Formation])
STANCES = NameLookup("stance", [stance.name.lower() for stance in Stance])
for _name in STANCES.names():
    STANCES.add(_name.replace("_", " "), meaning=_name)
RELATIONS = NameLookup("relation", ["ally", "enemy"])
ATTRIBUTE_NAMES = NameLookup("attribute", ATTRIBUTES)


def normalise_command(command: AnyCommand, vocabulary: Vocabulary) -> AnyCommand:
    if getattr(command, "queue", False) and command.do in IMMEDIATE_COMMANDS:
        raise GameError(f"`{command.do}` acts at once and cannot be queued; give it a later `t`", ("queue",))
    normalised: dict[str, Any] = {}
    for field, value in command:
        if value is None:
            continue
        with inside(field):
            if field in ("player", "to") and isinstance(value, str):
                normalised[field] = vocabulary.players.normalise(value)
            elif field == "resource":
                normalised[field] = RESOURCE_NAMES.normalise(value)
            elif field in ("to", "at"):
                point_in_steps(value, vocabulary.size)
            elif field in ("units", "target"):
                normalised[field] = _normalise_selector(value, vocabulary)
            elif field == "type":
                normalised[field] = _normalise_type(command.do, value, vocabulary)
            elif field == "tag":
                normalised[field] = vocabulary.tags.normalise(value) if value in vocabulary.tags else value
    return command.model_copy(update=normalised)


def _normalise_selector(selector: Selector, vocabulary: Vocabulary) -> Selector:
    if isinstance(selector, EntityFilter):
        with inside("player"):
            player = selector.player and vocabulary.players.normalise(selector.player)
        with inside("type"):
            return EntityFilter(
                player=player, type=selector.type and vocabulary.rules.type_names.normalise(selector.type)
            )
    if isinstance(selector, str):
        return vocabulary.tags.normalise(selector)
    if isinstance(selector, list) and selector and isinstance(selector[0], str):
        return [vocabulary.tags.normalise(str(tag)) for tag in selector]
    return selector


def _normalise_type(verb: str, name: str, vocabulary: Vocabulary) -> str:
    rules = vocabulary.rules
    if verb == "cancel" and name not in rules.type_names:
        items = [*rules.units, *rules.researches, *rules.epochs, *ATTRIBUTES]
        return NameLookup("unit, research, epoch or attribute", items).normalise(name)
    if verb == "cast":
        return NameLookup("ability", rules.abilities).normalise(name)
    names = {
        "research": rules.research_names,
        "improve": ATTRIBUTE_NAMES,
        "diplomacy": RELATIONS,
        "stance": STANCES,
        "formation": FORMATIONS,
    }
    return names.get(verb, rules.type_names).normalise(name)
