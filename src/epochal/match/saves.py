"""Saves and loads games. A save is also a replay: it contains the game's definition and every command, with its state.

The file is a NumPy .npz archive, which contains only data:

  header      `_Header`, as JSON bytes
  ai_N_NAME   the memory of computer player N
  kept_NAME   the match's `client_arrays`
  the rest    the arrays of `snapshot.arrays_of`, with their field names
"""

import json
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from pydantic import BaseModel

from epochal.data.errors import GameError
from epochal.data.load import check_rules
from epochal.match.atomic_write import write_atomically
from epochal.match.definition import ScheduledCommand, define_game, normalise_commands
from epochal.match.match import Match
from epochal.sim.commands.schema import Command
from epochal.sim.python_state import PythonState
from epochal.sim.setup import GameSetup
from epochal.sim.snapshot import arrays_of, digest, restore

FORMAT = 1
CLIENT_PREFIX = "kept_"
SIGNATURE = b"header.npy"
"""The name of the archive's first member, which appears near the start of the file."""
UNPACKED_BYTES_MAX = 512 * 2**20


class _Header(BaseModel):
    format: int
    version: str
    """The version of Epochal that wrote it. Another version may play the same commands differently."""
    tuning: str
    rules: dict[str, Any]
    """The rules in full, so that a later change to them does not change a saved game."""
    seed: int
    setup: GameSetup
    cues: list[tuple[int, str | None, Command]]
    """The scheduled commands, each with its tick and sender."""
    checkpoints: dict[int, str]
    books: PythonState
    checksum: str
    """A digest of the arrays. Compiled code checks no index, so an edited or swapped array must not reach it."""


def save(match: Match, path: Path) -> None:
    """Write the match to a file, atomically."""
    definition, arrays = match.definition, arrays_of(match.state) | match.computers.arrays()
    arrays |= {CLIENT_PREFIX + name: array for name, array in match.client_arrays.items()}
    header = _Header(
        format=FORMAT,
        version=version("lastro"),
        tuning=definition.tuning,
        rules=definition.rules.model_dump(),
        seed=definition.seed,
        setup=definition.layout.setup,
        cues=[(each.tick, each.sender, each.command) for each in match.scheduled_commands],
        checkpoints=match.checkpoints,
        books=match.state.python_state,
        checksum=digest(arrays.values()),
    )
    contents: dict[str, Any] = {"header": np.frombuffer(header.model_dump_json().encode(), np.uint8), **arrays}
    with write_atomically(path) as file:
        np.savez_compressed(file, **contents)


def load(path: Path) -> Match:
    try:
        return _load(path)
    except GameError as error:
        raise GameError(str(error), (str(path),)) from None
    except OSError as error:
        raise GameError(f"cannot be read ({error.strerror})", (str(path),)) from None
    except (BadZipFile, zlib.error, EOFError, KeyError, IndexError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise GameError(f"is damaged, or is not an Epochal save ({cause})", (str(path),)) from None


def _load(path: Path) -> Match:
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES_MAX:
            raise GameError(f"unpacks to over {UNPACKED_BYTES_MAX >> 20} MiB, so it is not an Epochal save")
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    document = json.loads(arrays.pop("header").tobytes())
    if document["format"] > FORMAT:
        raise GameError(f"has format {document['format']}, and this Epochal reads up to {FORMAT}; upgrade Epochal")
    header = _Header.model_validate(document)
    if digest(arrays.values()) != header.checksum:
        raise ValueError("its state does not match its checksum")
    definition = define_game(header.setup, check_rules(header.rules), header.tuning, header.seed)
    commands = normalise_commands([command for _, _, command in header.cues], definition)
    scheduled = [
        ScheduledCommand(tick, command, sender)
        for (tick, sender, _), command in zip(header.cues, commands, strict=True)
    ]
    match = Match(definition, restore(definition.rules, header.books, arrays), scheduled)
    match.computers.restore(arrays)
    match.client_arrays = {
        name.removeprefix(CLIENT_PREFIX): array for name, array in arrays.items() if name.startswith(CLIENT_PREFIX)
    }
    match.checkpoints = header.checkpoints
    return match
