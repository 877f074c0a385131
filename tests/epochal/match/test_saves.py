"""Saves: old ones open whole, and a damaged or edited one is refused with the reason."""

import json
import os
import random
import zipfile
from functools import partial

import numpy as np
import pytest
from games import ROOT, random_command_match, run_as_plain_python, start_match

from epochal.data.errors import GameError
from epochal.lab.audit.state_checks import check_ground, check_ranges
from epochal.match import saves
from epochal.match.divergence import BY_SLOT
from epochal.match.replay import check_replay
from epochal.sim.kernel.constants import THINK_TICKS
from epochal.sim.kernel.enums import Job
from epochal.sim.snapshot.arrays import columns_of
from epochal.sim.visibility import Visibility


@pytest.fixture
def saved(tmp_path):
    match = random_command_match(1, seconds=5)
    match.run_to(100)
    saves.save(match, tmp_path / "game.epochal")
    return tmp_path / "game.epochal"


def rewrite(path, change, *, with_checksum=False):
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    if with_checksum:
        del arrays["checksum"]
        arrays["checksum"] = saves.checksum_of(arrays)
    with path.open("wb") as file:
        np.savez(file, **arrays)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (lambda path: path.write_text("{}"), "not an Epochal save"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not an Epochal save"),
        (lambda path: rewrite(path, lambda header, _: header.update(format=3)), "has format 3"),
        (lambda path: rewrite(path, lambda _, arrays: arrays["entities"]["x"].fill(-1)), "checksum"),
        (lambda path: rewrite(path, lambda header, _: header.update(seed=2)), "checksum"),
        (lambda path: path.unlink(), "cannot be read"),
    ],
)
def test_a_bad_save_is_refused_with_the_reason(saved, damage, message):
    damage(saved)
    with pytest.raises(GameError, match=message):
        saves.load(saved)


def test_a_save_that_fails_leaves_the_old_one(saved, monkeypatch):
    match, before = saves.load(saved), saved.read_bytes()

    def interrupt(file, **_):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez_compressed", interrupt)
    with pytest.raises(KeyboardInterrupt):
        saves.save(match, saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_save_that_cannot_be_written_names_the_file_once(saved):
    path = saved / "inside a file.epochal"
    with pytest.raises(GameError, match="cannot be written") as refusal:
        saves.save(saves.load(saved), path)
    assert str(refusal.value).count(str(path)) == 1


def test_a_save_of_format_1_still_opens_and_plays():
    """Never write this file again: it stands for those that users have kept."""
    match = saves.load(ROOT / "tests/epochal/match/format-1.epochal")
    assert match.tick == 640
    assert [match.state.world.players[player].units for player in (1, 2)] == [30, 28]
    match.run_to(2400)
    assert match.state.world.players[2].units == 0


def test_a_town_of_format_1_opens_whole(tmp_path):
    """The figures are those that the version which wrote it gave. Never write this file again."""
    match = saves.load(ROOT / "tests/epochal/match/format-1-town.epochal")
    state, world = match.state, match.state.world
    players = [(each.units, each.population, each.holdings, list(each.stock)) for each in world.players][1:4]
    assert players == [
        (8, 8, 12, [9000, 8775, 9000, 9000, 9000]),
        (5, 5, 6, [0, 75, 0, 0, 0]),
        (10, 10, 17, [8565, 8050, 8735, 9000, 8765]),
    ]
    totals = [np.count_nonzero(state.used["id"]), state.used_column("load").sum(), state.used_column("amount").sum()]
    assert totals == [431, 33, 5_604_830]
    citizen, hospital = state.stats(1, "Citizen"), state.stats(1, "Hospital")
    assert (citizen.max_hp, citizen.attack, citizen.gather_rate[Job.WOOD]) == (8450, 800, 1_201_750)
    healing = hospital.auras[0]
    assert (hospital.max_hp, hospital.sight, healing.amount, healing.radius) == (115_000, 262_144, 325, 245_760)
    assert ((state.grid(world.open_to) & 1).sum(), Visibility(state, 2).tiles_seen().sum()) == (2294, 531)
    assert state.population_limit(1) == 105
    match.run_to(match.tick + 1200)
    assert [*check_ground(state), *check_ranges(state)] == []
    assert state.used["finished"][state.used["player"] == 1].all()
    saves.save(match, tmp_path / "again.epochal")
    again = saves.load(tmp_path / "again.epochal")
    assert again.state_hash() == match.state_hash()
    with pytest.raises(GameError, match="begun in another version"):
        check_replay(again)


def loads_or_is_refused(path):
    try:
        return saves.load(path)
    except GameError:
        return None


@pytest.mark.parametrize("name", ["game.epochal", "format-1.epochal"])
def test_no_damaged_byte_gives_a_traceback_or_another_game(saved, name):
    source = saved if name == saved.name else ROOT / "tests/epochal/match" / name
    content, expected, generator = source.read_bytes(), saves.load(source).state_hash(), random.Random(1)
    # Most kinds of error come from the headers, which start each member, and the directory at the end.
    headers = [at for at in range(len(content)) if content.startswith(b"PK", at)]
    for _ in range(150):
        at = min(generator.choice(headers) + generator.randrange(60), len(content) - 1)
        saved.write_bytes(content[:at] + bytes([generator.randrange(256)]) + content[at + 1 :])
        match = loads_or_is_refused(saved)
        assert match is None or match.state_hash() == expected


EDITS = int(os.environ.get("EPOCHAL_SAVE_EDITS", "20"))
"""For each seed. Set the variable for a long run."""
EDITED_VALUES = (-(2**31), -129, -1, 0, 1, 2, 5, 9, 17, 40, 127, 300, 2**15 - 1, 2**18, 2**21, 2**31 - 1)


def edit_at_random(generator, header, arrays):
    """Changes one number of the state, as somebody would who can also work out the checksum."""
    if generator.random() < 0.15:
        table = header["books"]
        while isinstance(inner := table[key := generator.choice(keys_of(table))], dict | list) and inner:
            table = inner
        table[key] = generator.choice([*EDITED_VALUES, "x", None, []])
        return
    names = [name for name, each in arrays.items() if each.size and name not in ("header", "checksum")]
    name = generator.choice([*names, *["entities"] * 20, *["counters", "cargo", "work", "sites"] * 2])
    _, column = generator.choice(list(columns_of(arrays[name])))
    cells = [tuple(generator.randrange(side) for side in column.shape) for _ in range(generator.choice([1, 1, 40]))]
    value = np.array(generator.choice(EDITED_VALUES)).astype(column.dtype)
    for cell in cells:
        if name not in BY_SLOT or arrays["entities"]["id"][cell[0]]:
            column[cell] = value


def keys_of(table):
    return list(table) if isinstance(table, dict) else range(len(table))


@pytest.mark.parametrize("seed", range(4))
def test_an_edited_state_is_refused_or_plays_within_every_bound(seed, tmp_path, monkeypatch):
    """It plays as plain Python, which checks the indices that compiled code does not."""
    match, path, generator = random_command_match(seed, seconds=20), tmp_path / "game.epochal", random.Random(seed)
    match.run_to(357)
    saves.save(match, path)
    content, refused = path.read_bytes(), 0
    for _ in range(EDITS):
        path.write_bytes(content)
        rewrite(path, partial(edit_at_random, generator), with_checksum=True)
        edited = loads_or_is_refused(path)
        refused += edited is None
        with monkeypatch.context() as patch:
            run_as_plain_python(patch)
            if edited:
                edited.run_to(edited.tick + THINK_TICKS)
    assert 0 < refused < EDITS


def test_a_computer_players_edited_memory_is_refused(tmp_path):
    match = start_match({"map": {"generate": "plains"}, "players": {"red": {"ai": "hard"}}})
    match.run_to(100)
    saves.save(match, path := tmp_path / "game.epochal")
    rewrite(path, lambda _, arrays: arrays["ai_1_buildings"]["type"].fill(5000), with_checksum=True)
    with pytest.raises(GameError, match="remembers something that cannot be"):
        saves.load(path)
