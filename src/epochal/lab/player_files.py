"""Finds the files of the computer players that a scenario names."""

from hashlib import sha256
from pathlib import Path

from epochal.data.errors import GameError
from epochal.match.definition import GameDefinition
from epochal.match.match import Match
from epochal.match.outside_players import create_players, outside_names, player_files
from lastro.core.workspace import find_workspace


def players_folder() -> Path:
    """The folder that those files are relative to: the workspace, or else the current one."""
    workspace = find_workspace()
    return workspace.root if workspace else Path.cwd()


def player_digests(definition: GameDefinition) -> dict[str, str]:
    """By player, a digest of its file. Raises `GameError` if one cannot be read."""
    digests = {}
    for name, file in player_files(definition, players_folder()).items() if outside_names(definition) else ():
        try:
            digests[name] = sha256(file.read_bytes()).hexdigest()
        except OSError as error:
            raise GameError(f"{file} cannot be read ({error.strerror})", ("setup", "players", name, "ai")) from None
    return digests


def add_outside_players(match: Match) -> Match:
    if outside_names(match.definition):
        match.outside_players = create_players(match.definition, players_folder())
    return match
