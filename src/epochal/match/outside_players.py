"""Computer players whose code is not part of the game: the user's own, and the league's opponents.

Their commands are recorded, as a person's are. So a save replays without them, and never runs the code that it names.
"""

import runpy
import traceback
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel, TypeAdapter, ValidationError

from epochal.data.ai import LEVELS
from epochal.data.errors import GameError
from epochal.data.opponents import OPPONENTS
from epochal.match.definition import GameDefinition
from epochal.players import Player
from epochal.sim.commands.schema import AnyCommand, Command
from epochal.sim.commands.validation import normalise_command
from epochal.sim.new_game.validation import PLAYER_CLASS

STAND_IN = "opponent:StandIn"


class PlayerError(GameError):
    """The code of a user's computer player has failed."""


def outside_names(definition: GameDefinition) -> dict[str, str]:
    """By player, the `ai` of each whose code is not part of the game."""
    players = definition.layout.setup.players.items()
    return {name: player.ai for name, player in players if player.ai and player.ai not in LEVELS}


def player_files(definition: GameDefinition, folder: Path) -> dict[str, Path]:
    """By player, the file of each that the user has written."""
    found = {name: PLAYER_CLASS.fullmatch(ai) for name, ai in outside_names(definition).items()}
    return {name: folder / match["file"] for name, match in found.items() if match}


def create_players(definition: GameDefinition, folder: Path) -> dict[str, Player]:
    """Run the code that a setup names, in files relative to the folder. Never call this for a save."""
    files = player_files(definition, folder)
    return {
        name: _from_file(ai, files[name]) if name in files else _from_league(OPPONENTS[ai])
        for name, ai in outside_names(definition).items()
    }


def create_stand_ins(definition: GameDefinition) -> dict[str, Player]:
    """The players who go on with a saved game. `hard` takes the place of a user's own."""
    return {name: _from_league(OPPONENTS.get(ai, STAND_IN)) for name, ai in outside_names(definition).items()}


def as_command(given: Mapping[str, Any] | AnyCommand, definition: GameDefinition) -> AnyCommand:
    if not isinstance(given, Mapping | BaseModel):
        raise GameError(f"a command must be a dict, not {type(given).__name__}")
    try:
        command = _commands().validate_python(given, strict=False) if isinstance(given, Mapping) else given
    except ValidationError as error:
        first = error.errors()[0]
        raise GameError(f"{'.'.join(map(str, first['loc'][1:2])) or 'do'}: {first['msg']}") from None
    if tag := getattr(command, "tag", None):
        definition.vocabulary.tags.add(tag)
    return normalise_command(command, definition.vocabulary)


def describe_failure(ai: str, error: BaseException) -> PlayerError:
    """The error, with the last line of the player's own file that led to it."""
    match = PLAYER_CLASS.fullmatch(ai)
    lines = [
        each.lineno
        for each in traceback.extract_tb(error.__traceback__)
        if match and Path(each.filename).name == Path(match["file"]).name
    ]
    if isinstance(error, SyntaxError) and error.lineno and not lines:
        lines = [error.lineno]
    cause = str(error) if isinstance(error, GameError) else f"{type(error).__name__}: {error}"
    return PlayerError(f"the computer player {ai} failed{f' at line {lines[-1]}' if lines else ''}: {cause}")


@cache
def _commands() -> TypeAdapter[AnyCommand]:
    return TypeAdapter(Command)


def _from_league(place: str) -> Player:
    # Imported here because SciPy is slow to import.
    module, name = place.split(":")
    return cast(Player, getattr(import_module(f"epochal.league.{module}"), name)())


def _from_file(ai: str, file: Path) -> Player:
    name = ai.rpartition(":")[2]
    try:
        found = runpy.run_path(str(file)).get(name)
        if not callable(getattr(found, "think", None)):
            raise GameError(f"its file has no class {name} with a method `think`")
        return cast(Player, found())  # type: ignore[misc]
    except (Exception, SystemExit) as error:  # It is the user's code, which may raise anything.
        raise describe_failure(ai, error) from error
