"""The fuzzer on Epochal: it finds nothing in the game as it is, and finds a planted bug for each invariant."""

import json

import pytest
from games import ROOT, start_match

from epochal.lab.audit import determinism
from epochal.lab.audit.coverage import STATES
from epochal.lab.audit.state_checks import check_cargo, check_ground, check_ranges
from epochal.lab.events import INVARIANTS
from epochal.match import saves
from epochal.match.match import Match
from epochal.sim import tick
from epochal.sim.behaviour import rare_events
from epochal.sim.commands import construction
from epochal.sim.commands import production as workshops
from epochal.sim.commands.execute import HANDLERS, PLAYER_HANDLERS
from epochal.sim.economy import foundations, payments, production
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import Layer
from epochal.sim.orders import group_flow_fields
from epochal.sim.snapshot.restore import restore
from lastro.lab import run_scenario
from lastro.lab.fuzz.invariants import InvariantOracle
from lastro.lab.fuzz.jobs import Fuzzer
from lastro.lab.fuzz.starting_points import InventedStart
from lastro.lab.registry import load_engine
from lastro.lab.run.runner import report_nothing


def test_a_seeded_batch_finds_nothing_and_reaches_most_of_the_game(command):
    done = command("lastro", "lab", "fuzz", "--seed", 1, "--runs", 60, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["runs"], found["failures"]) == (0, 60, [])
    assert set(found["checked"]) == {*INVARIANTS, "calm"}
    coverage = found["coverage"]
    assert all(coverage["commands"][verb]["accepted"] and coverage["commands"][verb]["rejected"] for verb in HANDLERS)
    assert all(coverage["commands"][verb]["accepted"] for verb in PLAYER_HANDLERS)
    assert list(coverage["states"]) == STATES
    assert len(coverage["unreached"]["states"]) < len(STATES) / 8


def test_commands_to_a_computer_players_own_units_break_nothing(command):
    start = ROOT / "scenarios/fuzz/starts/computers-from-nothing.json"
    done = command("lastro", "lab", "fuzz", start, "--runs", 3, "--calm", 35, "--jobs", 1, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["runs"], found["failures"]) == (0, 3, [])
    assert found["coverage"]["commands"]["move"]["accepted"] > 0


def do_nothing(*_):
    pass


def pay_at_most_100(state, player, price):
    payments.pay(state, player, [min(amount, 100) for amount in price])


def pay_on_credit(state, player, price):
    payments.refund(state, player, [-amount for amount in price])


def restore_without_the_queues_alarm(*saved):
    """The hash is right at first, and goes wrong when something is due."""
    state = restore(*saved)
    state.next_due_us = production.NEVER_US
    return state


def cues_with_a_tick_to_each(match):
    return [cues[-1] for _, cues in sorted(match._commands_by_tick.items())]


BUGS = {
    "conservation": [(workshops, "pay", pay_at_most_100)],
    "progress": [(group_flow_fields, "request_individual_paths", do_nothing)],
    "ground": [(foundations, "move_aside", do_nothing)],
    "cargo": [(rare_events, "evacuate", do_nothing)],
    "ranges": [(construction, "pay", pay_on_credit), (workshops, "pay", pay_on_credit)],
    "replay": [(Match, "scheduled_commands", property(cues_with_a_tick_to_each))],
    # On one thread, so that no race decides whether the bug shows.
    "threads": [(tick, "begin_buffering", do_nothing), (determinism, "CHECKED_THREADS", 1)],
    "save": [(saves, "restore", restore_without_the_queues_alarm)],
    "calm": [(workshops, "research_time_us", lambda _, seconds: round(seconds * 1e9))],
}


@pytest.mark.parametrize("fault", [*INVARIANTS, "calm"])
def test_a_planted_bug_is_found_and_shrunk_to_a_scenario_that_passes_once_it_is_gone(
    fault, monkeypatch, write, tmp_path
):
    engine = load_engine("epochal", None)
    hunter = Fuzzer(InvariantOracle(calm_s=240 if fault == "calm" else 35), lambda job: job(engine, report_nothing))
    for bug in BUGS[fault]:
        monkeypatch.setattr(*bug)
    trials = (hunter.explore(InventedStart(None, {}), seed) for seed in range(1, 60))
    found = next(trial for trial in trials if fault in trial.faults and len(trial.stream.commands) > 10)
    shrunk = hunter.shrink(found.stream, fault, trials_max=40).stream
    assert len(shrunk.commands) <= 5
    path = write(shrunk.document())
    assert run_scenario(path, out=tmp_path, engine="epochal").verdict == "fail"
    monkeypatch.undo()
    assert run_scenario(path, out=tmp_path, engine="epochal").verdict == "pass"


CITIZEN, HOUSE, MINE, SHIP = 1, 2, 3, 4
HAMLET = {
    "map": {"size": [12, 12], "blocked": [[0, 0, 1, 1]], "water": [[0, 10, 4, 2]]},
    "players": {"red": {}},
    "units": [
        {"player": "red", "type": "Citizen", "at": [0.5, 3.5]},
        {"player": "red", "type": "House", "at": [5.5, 3.5]},
        {"type": "Gold Mine", "at": [8.5, 8.5]},
        {"player": "red", "type": "Transport Raft", "at": [2, 11]},
    ],
}


@pytest.mark.parametrize(
    ("check", "slot", "field", "value", "complaint"),
    [
        (check_ground, CITIZEN, "x", 12 * TILE, "off the map"),
        (check_ground, CITIZEN, "y", -1, "off the map"),
        (check_ground, CITIZEN, "y", 0, "inside an obstacle"),
        (check_ground, HOUSE, "x", 5 * TILE, "pushed off its tiles"),
        (check_ground, MINE, "radius", 3 * TILE // 2, "exactly the tiles"),
        (check_ground, MINE, "id", 0, "still occupies a tile"),
        (check_ground, SHIP, "y", 5 * TILE, "ship on land"),
        (check_ground, CITIZEN, "y", 11 * TILE, "walker in deep water"),
        (check_cargo, CITIZEN, "layer", Layer.OFF_MAP, "in no carrier"),
        (check_cargo, CITIZEN, "carrier", SHIP, "both in a carrier and on the map"),
        (check_cargo, CITIZEN, "carrier", HOUSE, "does not take it"),
        (check_cargo, SHIP, "places_used", 1, "miscounts its passengers"),
        (check_ranges, SHIP, "places_used", 11, "too many passengers"),
        (check_ranges, 0, "foe", 1, "null entity"),
        (check_ranges, CITIZEN, "hp", 0, "hit points out of range"),
        (check_ranges, HOUSE, "hp", 10**7, "hit points out of range"),
        (check_ranges, HOUSE, "max_hp", 10**7, "than its type"),
        (check_ranges, MINE, "amount", 0, "too little"),
        (check_ranges, CITIZEN, "load", 16, "load out of range"),
        (check_ranges, HOUSE, "populated", 1, "too many citizens"),
        (check_ranges, MINE, "workers", 7, "too many workers"),
        (check_ranges, CITIZEN, "claim", MINE, "miscounts its workers"),
        (check_ranges, CITIZEN, "player", 0, "count of units"),
        (check_ranges, CITIZEN, "queued_count", 1, "queued_count"),
    ],
)
def test_each_check_of_a_moment_can_fail(check, slot, field, value, complaint):
    state = start_match(HAMLET).state
    assert list(check(state)) == []
    state.used_column(field)[slot] = value
    assert complaint in "\n".join(check(state))


def test_the_audit_changes_nothing_and_holds_at_the_real_pace(write, tmp_path):
    scenario = json.loads((ROOT / "scenarios/economy/farms.json").read_text(encoding="utf-8"))
    # The audit looks once a game second, so the run goes on past the first delivery.
    scenario["stop_when"] = "count('deposited') > 0 and t >= first('deposited') + 1"
    plain = run_scenario(write(scenario), out=tmp_path, engine="epochal")
    scenario["assert"] = ["count('violated') == 0", "count('reached', state='resources bonus') == 1"]
    audited = run_scenario(write(scenario), out=tmp_path, engine="epochal")
    assert (audited.verdict, audited.end) == ("pass", plain.end)
