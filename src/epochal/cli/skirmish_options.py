"""The options with which `epochal play` starts a skirmish."""

import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from epochal.data.errors import GameError, inside

if TYPE_CHECKING:
    from epochal.client.host.skirmish_settings import Skirmish
    from epochal.client.preferences.preferences import Preferences

Command = TypeVar("Command", bound=Callable[..., Any])
OPTIONS = {
    "map": ("--map", str, "TYPE", "A map type, such as plains or large_islands."),
    "side_tiles": ("--map-size", int, "TILES", "The map's side, from 72 to 512."),
    "seed": ("--seed", int, "N", "The map's seed. Default: a random one."),
    "first_epoch": ("--first-epoch", int, "N", "From 0, the Prehistoric Age, to 13."),
    "last_epoch": ("--last-epoch", int, "N", "The epoch at which advancing stops."),
    "tuning": ("--tuning", str, "TUNING", "tournament, standard or epic."),
    "starting_stock": ("--resources", str, "LEVEL", "The starting stock, such as standard_low or deathmatch."),
    "unit_limit": ("--unit-limit", int, "N", "Split between the players. 0 is no limit."),
    "wonders_to_win": ("--wonders", int, "N", "The wonders that win, from 1 to 6. Default: 0, conquest only."),
}
"""The flag, type, placeholder and help of each field of `Skirmish`."""
PLAYER_KEYS = ("team", "civilisation", "level")


def skirmish_options(command: Command) -> Command:
    command = click.option(
        "--player",
        "seats",
        multiple=True,
        metavar="COLOUR[,KEY=VALUE...]",
        help="Give it for each player, yourself first. The keys are team (1 to 4), civilisation and level.",
    )(command)
    for field, (flag, kind, placeholder, text) in reversed(OPTIONS.items()):
        command = click.option(flag, field, type=kind, metavar=placeholder, help=text)(command)
    return command


def chosen_skirmish(options: dict[str, Any], preferences: "Preferences", *, is_epic: bool = False) -> "Skirmish | None":
    """Returns the skirmish that the options describe, or None if none was given and the game is not epic."""
    from pydantic import ValidationError

    from epochal.client.host.skirmish_settings import RANDOM_SEED_MAX, Skirmish, epic_game
    from epochal.client.preferences.user_file import problem_of

    given = {field: value for field, value in options.items() if value not in (None, ())}
    if not (given or is_epic):
        return None
    if "seats" in given:
        if len(given["seats"]) == 1:
            raise GameError("give it for each opponent too, as in --player blue --player red", ("--player",))
        with inside("--player"):
            given["seats"] = [_seat(text, preferences) for text in given["seats"]]
    preset = epic_game().model_dump() if is_epic else {}
    try:
        skirmish = Skirmish.model_validate(preset | {"seed": random.randint(1, RANDOM_SEED_MAX)} | given)
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][0])
        raise GameError(problem_of(error), (OPTIONS[field][0] if field in OPTIONS else "--player",)) from None
    if "side_tiles" not in given:
        skirmish = skirmish.with_choice("opponents", skirmish.opponents)
    elif "seats" not in given:
        skirmish = skirmish.with_choice("side_tiles", skirmish.side_tiles)
    skirmish = skirmish.with_own_civilisations(preferences.civilisations.bonuses)
    if problem := skirmish.problem():
        raise GameError(problem)
    return skirmish


def _seat(text: str, preferences: "Preferences") -> dict[str, str]:
    from epochal.client.host.skirmish_settings import civilisation_names
    from epochal.data.names import NameLookup

    color, *pairs = (each.strip() for each in text.split(","))
    keys = NameLookup("key", PLAYER_KEYS)
    seat = {keys.normalise(key): value.strip() for key, _, value in (each.partition("=") for each in pairs)}
    if "civilisation" in seat:
        names = NameLookup("civilisation", civilisation_names(preferences.civilisations.bonuses))
        seat["civilisation"] = names.normalise(seat["civilisation"])
    return seat | {"color": color.lower()}
