"""Fits of the example engine in C, to recordings of itself with other values."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from fault_injection import ROOT, compare

from lastro.compare.fit.fitting import fit_tuning
from lastro.compare.fit.goals import read_goals
from lastro.core.workspace import find_workspace
from lastro.lab import BadInputError, run_scenario
from lastro.lab.run.experiment import RunOptions

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
SPEED, HANDOVER = "van.speed_m_per_s", "handover.mean_s"


@pytest.fixture(autouse=True)
def courier(in_an_empty_folder):
    shutil.copytree(ROOT / "examples" / "courier", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("scenarios"))


def record(name, distance_m, truth):
    scenario = {
        "tuning": "standard",
        "setup": {"date": "2025-01-01", "vans": [{"name": "Ada"}]},
        "commands": [{"t": 0, "do": "deliver", "order": "A", "van": "Ada", "to": [distance_m, 0]}],
        "stop_when": "count('delivered') == 1",
        "measure": {"done_s": "first('delivered')"},
        "tolerance": {"done_s": "1%"},
    }
    Path("cases").mkdir(exist_ok=True)
    Path(f"cases/{name}.json").write_text(json.dumps(scenario))
    run_scenario(f"cases/{name}.json", out=f"old/{name}", overrides=truth)


def fit(*vary, **options):
    return fit_tuning(
        [Path("cases")], "old", None, RunOptions(find_workspace(), **options), vary, Path("found.toml"), trials_max=60
    )


def test_two_values_that_move_the_same_measures_are_told_apart():
    for name, distance_m in (("near", 100), ("middle", 350), ("far", 600)):
        record(name, distance_m, {SPEED: 5.5, HANDOVER: 75})
    assert compare("cases", "old").verdict == "fail"
    found = fit(SPEED, f"{HANDOVER}=10:200", "price.call_out")
    assert (found.verdict, found.values) == ("pass", pytest.approx({SPEED: 5.5, HANDOVER: 75}, rel=0.02))
    assert found.diagnosis == ["price.call_out has no effect on any measure, from 0.45 to 45"]
    written = tomllib.loads(Path("found.toml").read_text())
    assert (written["base"], written["imitates"], written["set"]) == ("standard", "standard", found.values)
    assert compare("cases", "old", tuning="found.toml").verdict == "pass"


def test_a_gap_that_no_value_closes_blames_the_mechanism():
    record("near", 100, {HANDOVER: 75})
    record("far", 600, {HANDOVER: 75})
    found = fit(SPEED)
    assert found.verdict == "fail"
    assert "no value closes the gap in done_s" in found.diagnosis[0]
    assert "the mechanism is wrong" in found.diagnosis[0]


def test_values_that_only_one_measure_depends_on_cannot_be_told_apart():
    record("near", 100, {SPEED: 4})
    assert "cannot be told apart" in fit(SPEED, HANDOVER).diagnosis[0]


def test_a_scenario_is_neither_overwritten_nor_fitted_against_its_own_set():
    record("near", 100, {SPEED: 4})
    scenario = Path("cases/near.json")
    with pytest.raises(BadInputError, match="would be lost"):
        fit_tuning([scenario], "old", None, RunOptions(find_workspace()), [SPEED], scenario)
    scenario.write_text(json.dumps(json.loads(scenario.read_text()) | {"set": {SPEED: 4}}))
    with pytest.raises(BadInputError, match="`set` fixes this value"):
        fit(SPEED)


def test_a_range_that_is_too_narrow_is_named():
    record("far", 600, {SPEED: 4})
    assert "stopped at the end of its range" in fit(f"{SPEED}=6:9").diagnosis[0]


def test_nothing_is_written_if_nothing_has_an_effect():
    record("far", 600, {SPEED: 4})
    found = fit("price.kilometre")
    assert (found.verdict, found.out, Path("found.toml").exists()) == ("fail", None, False)


def test_a_second_fit_keeps_the_first_ones_values():
    record("far", 600, {SPEED: 4})
    fit(SPEED, overrides={"price.call_out": 9})
    fit(HANDOVER, tuning="found.toml")
    assert list(tomllib.loads(Path("found.toml").read_text())["set"]) == ["price.call_out", SPEED, HANDOVER]


@pytest.mark.parametrize(
    ("vary", "cause"),
    [(["van.sped=1:2"], "--vary: van.sped"), ([f"{SPEED}=9:2"], "not a range"), ([SPEED, SPEED.upper()], "twice")],
)
def test_a_bad_value_to_vary_is_refused(vary, cause):
    record("far", 600, {})
    with pytest.raises(BadInputError, match=cause):
        fit(*vary)


def fit_to_goals(*goals):
    options = RunOptions(find_workspace())
    return fit_tuning([Path("cases")], read_goals(goals), None, options, [SPEED], Path("found.toml"), trials_max=60)


def test_a_goal_stands_in_for_the_original():
    record("far", 600, {})
    found = fit_to_goals(" DONE_S = 400 ")
    assert found.verdict == "pass"
    assert "imitates" not in tomllib.loads(Path("found.toml").read_text())
    measured = run_scenario("cases/far.json", out="again", tuning="found.toml").measures["done_s"]
    assert measured == pytest.approx(400, rel=0.01)
    assert found.measure_changes[0].before.remake != pytest.approx(400, rel=0.05)


def test_a_goal_out_of_reach_fails_and_writes_the_best_value():
    record("far", 600, {})
    found = fit_to_goals("done_s=0")
    change = found.measure_changes[0]
    assert (found.verdict, found.out) == ("fail", Path("found.toml"))
    assert change.after.remake < change.before.remake


@pytest.mark.parametrize(
    ("goals", "message"),
    [
        (["done_s"], "not MEASURE=NUMBER"),
        (["done_s=nan"], "not MEASURE=NUMBER"),
        (["done_s=1", "Done_s=2"], "given twice"),
        (["done=1"], "did you mean 'done_s'"),
    ],
)
def test_a_wrong_goal_is_named(goals, message):
    record("far", 600, {})
    with pytest.raises(BadInputError, match=message):
        fit_to_goals(*goals)
