"""Saves and loads games. A save is also a replay: it contains the game's definition and every command, with its state.

The file is a NumPy .npz archive, which contains only data:

  header      `_Header`, as JSON bytes
  checksum    a digest of the header and of every array
  ai_N_NAME   the memory of computer player N
  kept_NAME   the match's `client_arrays`
  the rest    the arrays of `arrays_of`, with their field names
"""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from pydantic import BaseModel
from pydantic_core import to_json

from epochal.data.errors import GameError
from epochal.data.load import check_rules
from epochal.data.schema import GameRules
from epochal.match.atomic_write import write_atomically
from epochal.match.definition import ScheduledCommand, define_game, normalise_commands
from epochal.match.match import Match, load_compiled_systems
from epochal.match.save_format_1 import convert_save
from epochal.match.snapshot_buffer import SnapshotBuffer
from epochal.sim.commands.schema import Command
from epochal.sim.python_state import PythonState
from epochal.sim.setup import GameSetup
from epochal.sim.snapshot.arrays import arrays_of, digest
from epochal.sim.snapshot.restore import restore
from epochal.sim.state import Columns

FORMAT = 2
CLIENT_PREFIX = "kept_"
SIGNATURE = b"header.npy"
"""The name of the archive's first member, which appears near the start of the file."""
UNPACKED_BYTES_MAX = 512 * 2**20


class _Header(BaseModel):
    format: int
    version: str
    """The version of Epochal that wrote it."""
    simulation: int
    """The `SIMULATION_VERSION` under which the game began."""
    tuning: str
    rules: dict[str, Any]
    """The rules in full, so that a later change to them does not change a saved game."""
    seed: int
    setup: GameSetup
    cues: list[tuple[int, str | None, Command]]
    """The scheduled commands, each with its tick and sender."""
    checkpoints: dict[int, str]
    books: PythonState


def save(match: Match, path: Path) -> None:
    """Write the match to a file, atomically."""
    write(_contents_of(match), path)


def snapshot(match: Match, buffer: SnapshotBuffer | None = None) -> dict[str, Columns]:
    """A copy of all that a save holds, which another thread can write while the match goes on."""
    return (buffer or SnapshotBuffer()).copy(_contents_of(match))


def snapshot_bytes(match: Match) -> int:
    """The size of a snapshot, without its header."""
    return sum(array.nbytes for array in _arrays_of_match(match).values())


def write(contents: dict[str, Columns], path: Path) -> None:
    members: dict[str, Any] = contents | {"checksum": checksum_of(contents)}
    with write_atomically(path) as file:
        np.savez_compressed(file, **members)


def _arrays_of_match(match: Match) -> dict[str, Columns]:
    kept = {CLIENT_PREFIX + name: array for name, array in match.client_arrays.items()}
    return arrays_of(match.state) | match.computers.arrays() | kept


def _contents_of(match: Match) -> dict[str, Columns]:
    definition = match.definition
    header = _Header(
        format=FORMAT,
        version=version("lastro"),
        simulation=match.simulation_version,
        tuning=definition.tuning,
        rules=definition.rules.model_dump(),
        seed=definition.seed,
        setup=definition.layout.setup,
        cues=[(each.tick, each.sender, each.command) for each in match.scheduled_commands],
        checkpoints=match.checkpoints,
        books=match.state.python_state,
    )
    return {"header": np.frombuffer(header.model_dump_json().encode(), np.uint8), **_arrays_of_match(match)}


def checksum_of(members: Mapping[str, Columns]) -> Columns:
    names = np.frombuffer(" ".join(members).encode(), np.uint8)
    return np.frombuffer(digest([names, *members.values()]).encode(), np.uint8)


def load(path: Path, prepare: Callable[[], None] = load_compiled_systems) -> Match:
    """`prepare` loads the compiled simulation. It is called only once the save has passed every check."""
    try:
        return _load(_read(path), prepare)
    except GameError as error:
        raise GameError(str(error), (str(path),)) from None
    except OSError as error:
        raise GameError(f"cannot be read ({error.strerror})", (str(path),)) from None
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise GameError(f"is damaged, or is not an Epochal save ({cause:.200})", (str(path),)) from None


def _read(path: Path) -> dict[str, Columns]:
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES_MAX:
                    raise ValueError(f"it unpacks to over {UNPACKED_BYTES_MAX >> 20} MiB")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                return dict(archive)
        except Exception as error:  # The readers of zip and NumPy files raise a dozen kinds for damaged bytes.
            raise ValueError(error) from None


@lru_cache(maxsize=2)
def _checked_rules(text: bytes) -> GameRules:
    """Cached, because checking the rules takes longer than the rest of loading a small game."""
    return check_rules(json.loads(text))


def _load(arrays: dict[str, Columns], prepare: Callable[[], None]) -> Match:
    document = json.loads(arrays["header"].tobytes())
    if document["format"] > FORMAT:
        raise GameError(f"has format {document['format']}, and this Epochal reads up to {FORMAT}; upgrade Epochal")
    if document["format"] == 1:
        del arrays["header"]
        convert_save(document, arrays)
    elif not np.array_equal(arrays.pop("checksum"), checksum_of(arrays)):
        raise ValueError("its contents do not match its checksum")
    header = _Header.model_validate(document)
    definition = define_game(header.setup, _checked_rules(to_json(header.rules)), header.tuning, header.seed)
    if [each.name for each in header.books.players] != [None, *definition.layout.setup.players]:
        raise ValueError("its players are not those of its setup")
    commands = normalise_commands([command for _, _, command in header.cues], definition)
    scheduled = [
        ScheduledCommand(tick, command, sender)
        for (tick, sender, _), command in zip(header.cues, commands, strict=True)
    ]
    for player in header.books.players:
        player.home = definition.layout.home_of(player.name)
    match = Match(definition, restore(definition.rules, header.books, arrays, prepare), scheduled)
    if match.state.size != definition.layout.setup.map.size:
        raise ValueError("its map is not that of its setup")
    match.computers.restore(arrays)
    match.client_arrays = {
        name.removeprefix(CLIENT_PREFIX): array for name, array in arrays.items() if name.startswith(CLIENT_PREFIX)
    }
    match.checkpoints, match.simulation_version = header.checkpoints, header.simulation
    return match
