"""Each sentence of a diagnosis, by injecting that fault into a recording of the real 0 A.D."""

import random

import pytest
from fault_injection import (
    RECORDINGS,
    against_itself,
    compare,
    displaced,
    each_event,
    header,
    read_trace_lines,
    retimed,
    scenario_of,
    without,
    write_trace_lines,
)

from lastro.compare.diagnosis.group_summary import name_series
from lastro.compare.inputs.tracks import UNNAMED

WALK, MARCH, DUEL, WOOD = "spearman-walks-east", "three-legs-of-a-march", "spear-against-sword", "one-load-of-wood"


def diagnosis_of(document):
    return "\n".join(document["diagnosis"])


@pytest.mark.parametrize("name", [WALK, MARCH, DUEL, WOOD])
def test_a_recording_matches_itself(name):
    document = against_itself(name)
    assert (document["verdict"], document["diagnosis"]) == ("pass", [])
    assert document["timelines"]
    assert all(each["within"] for each in (*document["measures"].values(), *document["timelines"].values()))


@pytest.mark.parametrize(
    ("name", "fault", "sentence"),
    [
        (WALK, displaced(lambda x, y: (4 + (x - 4) * 0.96, y)), "path of walker: the remake is 4.0% slower throughout"),
        (WALK, displaced(lambda x, y: (4 + (x - 4) * 1.1, y)), "path of walker: the remake is 10.0% faster throughout"),
        (
            MARCH,
            retimed(lambda t: t / 0.96),
            "path of walker: the remake is 4.0% slower throughout (it takes 4.2% longer)",
        ),
        (DUEL, retimed(lambda t: t / 0.96), "hp of spear, sword: the remake is 4.0% slower throughout"),
        (WOOD, retimed(lambda t: t / 0.9), "'gathered' events: the remake is 10.0% slower throughout"),
        (WALK, retimed(lambda t: t + 0.6), "path of walker: the remake has the same rate, but starts 0.6 s late"),
        (DUEL, retimed(lambda t: t + 0.6), "the same rate, but starts 0.6 s late"),
        (DUEL, retimed(lambda t: t * 1.25 + 2), "20.0% slower (it takes 25.0% longer), and starts 2.1"),
        (WALK, displaced(lambda x, y: (x + 2, y)), "path of walker: the remake is offset by (2, 0)"),
        (WALK, displaced(lambda x, y: (x + 2, y), kinds=["moved"]), "path of walker: the remake is offset by (2, 0)"),
        (MARCH, displaced(lambda x, y: (x - 1.5, y + 3)), "path of walker: the remake is offset by (-1.5, 3)"),
        (WALK, displaced(lambda x, y: (x, y + (x - 4) / 10)), "path of walker: the remake takes another route"),
        (WOOD, without("deposited"), "load has no value in the remake, and is 10 in the original"),
        (WALK, without("moved"), "path of walker: it moves in the original, but never in the remake"),
        (DUEL, without("died"), "the remake has no 'died' events, and the original has 1"),
    ],
)
def test_a_fault_is_named(name, fault, sentence):
    document = against_itself(name, fault)
    assert document["verdict"] == "fail"
    assert sentence in diagnosis_of(document)


@pytest.mark.parametrize(
    ("timeline", "subjects", "name"),
    [
        ("x", ["x"], "x"),
        ("stock", ["stock.wood", "stock.food"], "stock.wood, stock.food"),
        ("level", [UNNAMED], "level"),
        ("hp", ["spear", "sword"], "hp of spear, sword"),
    ],
)
def test_a_series_is_named_without_repeating_its_timeline(timeline, subjects, name):
    assert name_series(timeline, subjects) == name


def test_a_divergence_gives_the_subject_the_time_and_both_values():
    swerve = each_event(lambda line: {"y": line["y"] + 8} if line["event"] == "moved" and line["t"] >= 12 else {})
    assert against_itself(WALK, swerve)["diagnosis"][-1] == (
        "path of walker[0] diverges at 12 s: (30.7, 16) in the original and (30.7, 18) in the remake; "
        "the largest gap is 2"
    )


def test_a_delay_is_not_called_a_rate_nor_an_offset():
    document = against_itself(WALK, retimed(lambda t: t + 0.6))
    assert document["measures"]["speed"]["within"]
    assert not any(word in diagnosis_of(document) for word in ("slower", "faster", "offset", "route"))


def test_weaker_blows_show_in_the_measure_and_the_steps():
    def weaker(line):
        return {"amount": line["amount"] * 0.9, "hp": 100 - (100 - line["hp"]) * 0.9} if "amount" in line else {}

    sentences = diagnosis_of(against_itself(DUEL, each_event(weaker)))
    assert "spear_hit is 10.0% lower in the remake" in sentences
    assert "the remake's value changes by 10.0% less at each step" in sentences


def test_the_first_divergence_is_given():
    swerve = each_event(lambda line: {"y": line["y"] + 8} if line["event"] == "moved" and line["t"] >= 12 else {})
    first = against_itself(WALK, swerve)["timelines"]["path"]["first_parting"]
    assert (first["t"], first["subject"], first["remake"][1] - first["original"][1]) == (12, "walker[0]", 2)


def test_a_stock_diverges_when_its_gauge_does():
    def richer(line):
        wood = line.get("gauges", {}).get("stock", {}).get("red", {}).get("wood")
        return {"gauges": {"stock": {"red": {"wood": wood + 5}}}} if wood else {}

    first = against_itself("four-cut-wood-far-from-home", each_event(richer))["timelines"]["stock"]["first_parting"]
    assert (first["subject"], first["remake"][0] - first["original"][0]) == ("stock.red.wood", 5)


@pytest.mark.parametrize("name", [MARCH, DUEL, WOOD, "four-cut-wood-far-from-home"])
def test_another_frame_tick_numbering_and_spelling_change_nothing(name):
    def translate(lines):
        frame, ids = lines[0]["frame"], sorted({line["unit"] for line in lines if "unit" in line})
        renumbered = dict(zip(ids, random.Random(1).sample(range(9000), len(ids)), strict=True))
        changes = {
            "x": lambda x: (x - frame["origin"][0]) / frame["scale"][0] * 32 + 100,
            "y": lambda y: (y - frame["origin"][1]) / frame["scale"][1] * -32 + 4096,
            "unit": renumbered.get,
            "source": renumbered.get,
            "tick": lambda tick: tick * 4,
            "tag": str.upper,
        }
        change = each_event(lambda line: {key: changes[key](line[key]) for key in changes if key in line})
        other = header(engine="other", frame={"tick_s": 0.05, "scale": [32, -32], "origin": [100, 4096]})
        return other(change(lines))

    document = against_itself(name, translate)
    assert (document["verdict"], document["diagnosis"]) == ("pass", [])
    assert {timeline["parted"] for timeline in document["timelines"].values()} == {0}


def test_ticks_are_counted_in_the_remakes():
    finer = header(frame={"tick_s": 0.1, "scale": [1, 1], "origin": [0, 0]})
    doubled = each_event(lambda line: {"tick": line["tick"] * 2})
    document = against_itself(DUEL, finer, doubled, measure={"at": "first('died.tick')"}, tolerance={})
    assert document["measures"]["at"]["within"]


def test_subjects_that_swap_their_keys_are_not_matched_by_id():
    volley = "five-bowmen-shoot-from-afar"
    swap = each_event(
        lambda line: {"index": 4 - line["index"]} if line.get("player") == "red" and "index" in line else {}
    )
    swapped = write_trace_lines("swapped", swap(read_trace_lines(RECORDINGS / volley / "seed-1")))
    path = compare(scenario_of(volley), RECORDINGS, swapped, seeds=[1]).to_json()["timelines"]["path"]
    assert (path["within"], path["parted"], path["first_parting"]["t"]) == (False, 4, 0)


def test_an_id_that_is_used_again_is_another_subject():
    def recycle(lines):
        born = {**lines[1], "tag": "heir", "t": 10.5, "tick": 52}
        return [*(line for line in lines[:-1] if line.get("t", 0) < 10.5), born, *lines[-3:]]

    assert "path of heir[0]: only in the remake" in diagnosis_of(against_itself(WALK, recycle))


def test_without_introductions_a_group_is_followed_as_its_mean():
    unintroduced = [without("spawned"), header(kinds=["moved"])]
    document = against_itself(WALK, *unintroduced, displaced(lambda x, y: (x, y + 2)))
    assert "offset by (0, 2)" in diagnosis_of(document)
    assert "record spawned" in document["notes"][0]


@pytest.mark.parametrize(
    ("tolerance", "verdict"),
    [
        ({"speed": "5%"}, "pass"),
        ({"speed": "3%"}, "fail"),
        ({"speed": 0.1}, "fail"),
        ({"speed": 0.1, "timeline.path": 2}, "pass"),
        ({"speed": 0.1, "timeline.path": "5%"}, "pass"),
        ({"speed": 0.1, "Timeline.Path": "any"}, "pass"),
        ({"speed": 0.08, "timeline.path": "any"}, "fail"),
        ({"speed": "any", "timeline.path": "any"}, "inconclusive"),
    ],
)
def test_tolerances_of_measures_and_timelines(tolerance, verdict):
    slower = displaced(lambda x, y: (4 + (x - 4) * 0.96, y))
    assert against_itself(WALK, slower, tolerance=tolerance)["verdict"] == verdict


def test_a_run_that_ends_early_is_a_gap():
    def cut(lines):
        return [*(line for line in lines[:-1] if line.get("t", 0) <= 10), lines[-1] | {"t": 10, "tick": 50}]

    assert "the remake ends at 10 s, and the original at 20 s" in diagnosis_of(against_itself(WALK, cut))


def test_a_loose_percentage_does_not_hide_a_delay_at_the_start():
    assert "starts 0.6 s late" in diagnosis_of(
        against_itself(WALK, retimed(lambda t: t + 0.6), tolerance={"speed": "10%"})
    )


def test_a_measure_of_some_events_does_not_excuse_the_absence_of_all():
    checks = {"measure": {"none": "count('died', tick=0)"}, "tolerance": {}}
    assert "the remake has no 'died' events" in diagnosis_of(against_itself(DUEL, without("died"), **checks))


def test_a_rate_is_reported_up_to_where_the_routes_diverge():
    def slower_then_astray(x, y):
        return 4 + (x - 4) * 0.9, y + 3 * (x > 26)

    assert "10.0% slower until the routes diverge at 10 s" in diagnosis_of(
        against_itself(WALK, displaced(slower_then_astray))
    )
