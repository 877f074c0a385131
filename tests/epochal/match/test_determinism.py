"""Determinism, replays, and the reports of where two games diverge."""

import pytest
from games import COMMANDS, demo, random_command_match, run_as_plain_python, start_match

from epochal.match import saves
from epochal.match.divergence import run_side_by_side
from epochal.match.replay import check_replay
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
    compiled = hashes(random_command_match(3, seconds=30), 600)
    run_as_plain_python(monkeypatch)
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


def test_commands_of_one_tick_take_effect_by_player_whoever_sent_first():
    setup = {
        "players": {name: {"stock": {"wood": 50, "stone": 40}} for name in ("red", "blue")},
        "units": [{"player": name, "type": "Citizen", "at": [9, 9]} for name in ("red", "blue")],
    }
    states = []
    for senders in (["red", "blue"], ["blue", "red"]):
        match = start_match(setup)
        for sender in senders:
            build = {"do": "build", "units": {"player": sender}, "type": "House", "at": [10.5, 9.5]}
            match.submit(*COMMANDS.validate_python([build]), sender)
        match.run_to(40)
        states.append(match.state_hash())
        assert sorted([player.holdings for player in match.state.world.players][1:3]) == [1, 2]
    assert states[0] == states[1]
