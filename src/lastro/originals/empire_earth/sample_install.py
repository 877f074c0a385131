"""Writes a sample installation with the layout of a real one. None of its content comes from the game."""

import io
import wave
from pathlib import Path

import numpy as np

from lastro.core.atomic import atomic_write
from lastro.originals.empire_earth.archives import pk01
from lastro.originals.empire_earth.archives.ssa import Ssa
from lastro.originals.empire_earth.art.samples import linked_tables
from lastro.originals.empire_earth.interface import samples as interface
from lastro.originals.empire_earth.language import samples as language
from lastro.originals.empire_earth.models import samples as models
from lastro.originals.empire_earth.rules import samples as rules
from lastro.originals.empire_earth.scenarios import samples as scenarios
from lastro.originals.empire_earth.scenarios.campaign import LIST_ENDING
from lastro.originals.empire_earth.scripts import samples as scripts
from lastro.originals.empire_earth.tables.container import read_table, write_table
from lastro.originals.empire_earth.tables.schemas import schemas_of, table_names
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.originals.empire_earth.textures import samples as textures

CAMPAIGNS = 5
PLAIN_ROWS = 8
EXPANSION_WORLD_ROWS = 95
DATA_FILES = 3739
CAMPAIGN_FILES = 1201
SOUND_SAMPLES = 28_000
SOUND_RATE_PER_S = 22_050


def write_install(folder: Path, is_full: bool) -> None:
    generator = np.random.default_rng(1)
    files = {f"db/{name}.dat": _plain_table(name) for name in table_names() if schemas_of(name)[0].edition != "aoc"}
    for part in (models, textures, scripts, scenarios, language, rules, interface):
        files |= part.samples(generator, is_full=is_full)
    files |= linked_tables(files)
    loose = {"Language.dll": files.pop("language.dll"), "Data/DB/dbworld.dat": _longer(files["db/dbworld.dat"])}
    missions = {name: files.pop(name) for name in sorted(files) if name.startswith("scenarios/")}
    count = CAMPAIGNS if is_full else 1
    for number in range(count):
        own = {name: missions[name] for name in list(missions)[number::count]}
        size = len(range(number, CAMPAIGN_FILES, count)) if is_full else 0
        loose[f"Data/Campaigns/Campaign{number + 1}.ssa"] = _campaign(generator, number + 1, own, size)
    loose["Data/data.ssa"] = _archive(files | _sounds(generator, DATA_FILES - len(files) if is_full else 2), {})
    for name, data in loose.items():
        with atomic_write(folder / name) as file:
            file.write(data)


def _longer(world: bytes) -> bytes:
    """A `dbworld` with the expansion's number of rows, to lie loose over the archive's as a mod would."""
    table = read_table("dbworld", world).value
    table.grow(EXPANSION_WORLD_ROWS - len(table.rows))
    return write_table(table)


def _plain_table(name: str) -> bytes:
    table = DataTable.blank(name, PLAIN_ROWS)
    if table.schema.has("label"):
        table.rows["label"] = [f"Row {index}" for index in range(len(table.rows))]
    return write_table(table)


def _campaign(generator: np.random.Generator, number: int, missions: dict[str, bytes], size: int) -> bytes:
    names, prefix = [Path(name).name for name in missions], f"c{number}_"
    files = {f"scenarios/{prefix}{name}": data for name, data in zip(names, missions.values(), strict=True)}
    files[f"campaigns/{prefix}{LIST_ENDING}"] = scenarios.campaign_list([name.capitalize().encode() for name in names])
    return _archive(files | _sounds(generator, size - len(files)), {b"CampaignName": b"Campaign %d" % number})


def _archive(files: dict[str, bytes], metadata: dict[bytes, bytes]) -> bytes:
    """Packs an archive with both compressed and uncompressed members, as the game's have."""
    stored = {
        name.encode(): data if name.endswith((".wav", ".scn")) else pk01.pack(data) for name, data in files.items()
    }
    return Ssa().pack(stored, None, metadata)


def _sounds(generator: np.random.Generator, count: int) -> dict[str, bytes]:
    return {f"sounds/tone_{index:04}.wav": _tone(generator.uniform(200, 900)) for index in range(count)}


def _tone(cycles_per_s: float) -> bytes:
    times_s, data = np.arange(SOUND_SAMPLES) / SOUND_RATE_PER_S, io.BytesIO()
    with wave.open(data, "wb") as sound:
        sound.setparams((1, 2, SOUND_RATE_PER_S, 0, "NONE", ""))
        sound.writeframes(
            (8000 * np.sin(2 * np.pi * cycles_per_s * times_s) * np.exp(-8 * times_s)).astype("<i2").tobytes()
        )
    return data.getvalue()
