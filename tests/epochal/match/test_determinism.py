"""Determinism, saves, replays, and the reports of where two games diverge."""

import json
import zipfile

import numpy as np
import pytest
from games import ROOT, demo, random_command_match, start_match

from epochal.data.errors import GameError
from epochal.match import saves
from epochal.match.divergence import run_side_by_side
from epochal.match.replay import check_replay
from epochal.sim.kernel.compiler import SYSTEMS
from epochal.sim.kernel.constants import TILE


def hashes(match, ticks, every=10):
    found = []
    for _ in range(ticks // every):
        match.run_to(match.tick + every)
        found.append(match.state_hash())
    return found


@pytest.mark.parametrize("seed", range(6))
def test_a_loaded_save_goes_on_as_an_unbroken_run(seed, tmp_path):
    unbroken = random_command_match(seed, seconds=60)
    unbroken.run_to(203 + 117 * seed)
    saves.save(unbroken, tmp_path / "game.epochal")
    loaded = saves.load(tmp_path / "game.epochal")
    assert loaded.state_hash() == unbroken.state_hash()
    assert hashes(loaded, 600) == hashes(unbroken, 600)


def test_compiled_and_plain_python_play_the_same_game(monkeypatch):
    """Plain Python checks every index and has no overflow, so this also finds both faults in the compiled code."""
    compiled = hashes(random_command_match(3, seconds=30), 600)
    for system in SYSTEMS:
        monkeypatch.setattr(system, "run", system.function)
    assert hashes(random_command_match(3, seconds=30), 600) == compiled


def test_the_seed_decides_the_game_and_what_is_recorded_does_not():
    scenario = demo()
    first, quiet, other = (start_match(scenario["setup"], scenario["commands"], seed=seed) for seed in (1, 1, 2))
    quiet.state.world.wanted_events = 0
    assert hashes(first, 800, every=800) == hashes(quiet, 800, every=800)
    other.run_to(800)
    assert (first.state.used["x"] != other.state.used["x"]).any()


def test_a_divergence_names_the_tick_the_entity_and_the_field():
    setup = demo()["setup"]
    early = start_match(setup, [{"t": 2, "do": "move", "units": [7], "to": [5, 30]}])
    divergence = run_side_by_side(early, start_match(setup), last_tick=100)
    assert (divergence.tick, divergence.entity, divergence.field) == (41, 7, "x")
    assert "red's Spearman" in str(divergence)


def test_a_divergence_in_the_python_state_is_named_too():
    setup = {"players": {"red": {}}, "units": [{"player": "red", "type": "Barracks", "at": [9, 9]}]}
    first, second = (start_match(setup, [{"do": "rally", "units": 1, "to": [x, 3]}]) for x in (3, 4))
    divergence = run_side_by_side(first, second, last_tick=5)
    assert (divergence.tick, divergence.entity, divergence.field) == (1, 1, "production_queues.1.rally.x")


def test_a_replay_finds_a_state_that_its_commands_do_not_give():
    match = random_command_match(1, seconds=10)
    match.run_to(100, checkpoint_ticks=20)
    assert check_replay(match).first_differing_tick is None
    match.state.world.entities[1].post_x += TILE
    match.run_to(200, checkpoint_ticks=20)
    replay = check_replay(match)
    assert (replay.last_agreeing_tick, replay.first_differing_tick) == (100, 120)
    assert (replay.divergence.entity, replay.divergence.field) == (1, "post_x")


@pytest.fixture
def saved(tmp_path):
    match = random_command_match(1, seconds=5)
    match.run_to(100)
    saves.save(match, tmp_path / "game.epochal")
    return tmp_path / "game.epochal"


def rewrite(path, change):
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **arrays)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (lambda path: path.write_text("{}"), "not an Epochal save"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not an Epochal save"),
        (lambda path: rewrite(path, lambda header, _: header.update(format=2)), "has format 2"),
        (lambda path: rewrite(path, lambda _, arrays: arrays["entities"]["x"].fill(-1)), "checksum"),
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


def test_a_save_keeps_the_keys_of_format_1(saved):
    def keys(path):
        with np.load(path) as archive:
            header = json.loads(archive["header"].tobytes())
        return {*header, *header["books"]}

    assert keys(saved) == keys(ROOT / "tests/epochal/match/format-1.epochal")


def test_a_save_of_format_1_still_opens_and_plays():
    """Never write this file again: it stands for those that users have kept."""
    match = saves.load(ROOT / "tests/epochal/match/format-1.epochal")
    assert match.tick == 640
    assert [match.state.world.players[player].units for player in (1, 2)] == [30, 28]
    match.run_to(2400)
    assert match.state.world.players[2].units == 0
