"""What makes a comparison inconclusive, what the noise covers, and what a workspace accepts."""

import json
from pathlib import Path

import pytest
from fault_injection import (
    RECORDINGS,
    against_itself,
    compare,
    displaced,
    each_event,
    header,
    read_trace_lines,
    scenario_of,
    without,
    write_trace_lines,
)

from lastro.lab import BadInputError
from lastro.lab.scenario.seeds import parse_seeds

WALK, VOLLEY = "spearman-walks-east", "five-bowmen-shoot-from-afar"
SLOWER = displaced(lambda x, y: (4 + (x - 4) * 0.96, y))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (header(tuning="tournament"), "with the tuning 'tournament'"),
        (header(tuning="zero-ad", imitates="other"), "has the tuning 'zero-ad' and the remake 'other'"),
        (header(tuning=None), "the remake declares no tuning"),
        (header(scenario_hash="0" * 64), "another scenario_hash"),
        (header(seed=2), "seed 2, not 1"),
        (without("end"), "has no end"),
        (without("spawned", "moved", "gauges"), "contains no event"),
        (lambda lines: [], "is empty"),
        (lambda lines: header(kinds=["spawned"])(without("moved")(lines)), "did not record moved"),
        (each_event(lambda line: {"reason": "limit"}), "time limit"),
    ],
)
def test_a_trace_that_proves_nothing_is_inconclusive(fault, cause):
    document = against_itself(WALK, fault)
    assert document["verdict"] == "inconclusive"
    assert cause in document["diagnosis"][0]


@pytest.mark.parametrize(
    "changes",
    [
        {"stop_when": "t >= 21"},
        {"commands": [{"t": 1, "do": "move", "units": "walker", "to": [92, 16]}]},
        {"commands": [{"t": 0, "do": "move", "units": "walker", "to": [91, 16]}]},
        {"set": {"units.Spearman.hp": 5}},
        {"seed": 2},
        {"tuning": "scenario"},
    ],
)
def test_a_recording_of_a_scenario_that_has_changed_is_not_used(changes):
    assert against_itself(WALK, **changes)["verdict"] == "inconclusive"


def test_a_new_measure_and_another_letter_case_keep_a_recording_good():
    commands = [{"t": 0.0, "do": "move", "units": "WALKER", "to": [92, 16]}]
    document = against_itself(WALK, commands=commands, measure={"n": "count('moved', tag='Walker')"}, tolerance={})
    assert (document["verdict"], document["measures"]["n"]["original"]) == ("pass", 20)


def test_the_contracts_short_header_is_enough():
    def shorten(lines):
        return [
            {key: lines[0][key] for key in ("event", "format", "tuning", "seed", "scenario_hash", "frame")},
            *lines[1:],
        ]

    named = header(engine="zero-ad")
    assert against_itself(WALK, shorten, named)["verdict"] == "pass"
    assert against_itself(WALK, SLOWER, shorten, named)["verdict"] == "fail"


@pytest.mark.parametrize("measure", [{}, {"none": "count('rejected')"}, {"unknown": "first('rejected')"}, {"one": "1"}])
def test_agreeing_on_nothing_is_inconclusive(measure):
    document = against_itself(WALK, header(kinds=["spawned", "rejected"]), measure=measure, tolerance={})
    assert document["verdict"] == "inconclusive"
    assert "nothing was compared" in document["diagnosis"][0]


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (each_event(lambda line: {"x": "far"}), "is declared as a number, but is 'far'"),
        (header(frame={"tick_s": 0.2, "scale": [0, 1], "origin": [0, 0]}), "a scale other than 0"),
        (header(frame=None), "frame"),
        (each_event(lambda line: {"gauges": 3}), "not an object"),
    ],
)
def test_a_damaged_trace_is_bad_input(fault, complaint):
    document = against_itself(WALK, fault)
    assert document["verdict"] == "bad_input"
    assert complaint in document["error"]["message"]


class TestSeeds:
    def shuffled(self, fault=lambda lines: lines):
        """The original's own runs, each under the next seed: as unlike it as chance makes them."""
        runs = [read_trace_lines(RECORDINGS / VOLLEY / f"seed-{seed}") for seed in range(1, 6)]
        for seed in range(1, 6):
            write_trace_lines(f"remake/seed-{seed}", fault([runs[seed - 1][0], *runs[seed % 5][1:]]))

    def test_a_difference_inside_the_originals_spread_is_no_gap(self):
        self.shuffled()
        assert compare(scenario_of(VOLLEY), RECORDINGS, "remake", seeds=[1]).verdict == "fail"
        document = compare(scenario_of(VOLLEY), RECORDINGS, "remake", seeds=[1, 2, 3]).to_json()
        assert (document["verdict"], document["diagnosis"]) == ("pass", [])
        assert 0 < abs(document["measures"]["death_s"]["difference"]) < document["measures"]["death_s"]["noise"]
        assert 0 < document["timelines"]["hp"]["gap"] <= document["timelines"]["hp"]["noise"]

    def test_a_difference_beyond_it_is(self):
        self.shuffled(each_event(lambda line: {"t": line["t"] * 2}))
        document = compare(scenario_of(VOLLEY), RECORDINGS, "remake").to_json()
        assert (document["verdict"], document["seeds"]) == ("fail", [1, 2, 3, 4, 5])
        assert not document["measures"]["death_s"]["within"]
        assert not document["timelines"]["hp"]["within"]

    def test_chance_later_on_does_not_excuse_what_is_wrong_on_every_seed_from_the_start(self):
        self.shuffled(each_event(lambda line: {"hp": line["hp"] - 5} if line["event"] == "spawned" else {}))
        hp = compare(scenario_of(VOLLEY), RECORDINGS, "remake").to_json()["timelines"]["hp"]
        assert (hp["within"], hp["first_parting"]["t"]) == (False, 0)

    def test_a_seed_that_was_not_recorded_is_inconclusive(self):
        assert compare(scenario_of(VOLLEY), RECORDINGS, RECORDINGS, seeds=[5, 6]).verdict == "inconclusive"

    def test_how_seeds_are_written(self):
        assert [parse_seeds(text) for text in ("3", "4-6", " 7, 3,7", "0-0")] == [[1, 2, 3], [4, 5, 6], [7, 3], [0]]
        for text in ("", "0", "6-4", "a", "1,", "1-999999999999", str(2**63) + ",1"):
            with pytest.raises(BadInputError):
                parse_seeds(text)


class TestAccepting:
    def accept(self, *entries):
        tables = [{"scenario": "case.json", "reason": "on purpose", **entry} for entry in entries]
        lines = [
            f"[[accept]]\n{''.join(f'{key} = {json.dumps(each[key])}{chr(10)}' for key in each)}" for each in tables
        ]
        Path("lastro.toml").write_text("\n".join(lines))

    def test_an_entry_holds_only_while_the_difference_is_what_it_says(self):
        found = against_itself(WALK, SLOWER)
        speed = {"what": "speed", "original": 2.24997, "remake": 2.15997}
        self.accept(speed)
        assert against_itself(WALK, SLOWER)["verdict"] == "fail"
        self.accept(speed, {"what": "timeline.path", "gap": found["timelines"]["path"]["gap"]})
        document = against_itself(WALK, SLOWER)
        assert (document["verdict"], document["measures"]["speed"]["accepted"]) == ("pass", ["on purpose"])
        worse = against_itself(WALK, SLOWER, SLOWER)
        assert worse["verdict"] == "fail"
        assert "write original = 2.24997 and remake = 2.07357" in worse["diagnosis"][0]
        fixed = against_itself(WALK)
        assert fixed["verdict"] == "fail"
        assert "no such difference now; remove the entry" in fixed["diagnosis"][0]

    def test_an_entry_without_figures_accepts_nothing(self):
        self.accept({"what": "speed"})
        assert not against_itself(WALK, SLOWER)["measures"]["speed"]["accepted"]

    @pytest.mark.parametrize(("entry", "cause"), [({"scenario": "gone.json"}, "no file"), ({"reason": " "}, "reason")])
    def test_an_entry_needs_its_scenario_and_a_reason(self, entry, cause):
        self.accept({"what": "speed", **entry})
        with pytest.raises(BadInputError, match=cause):
            against_itself(WALK)
