"""Epochal, live, against the recordings of 0 A.D."""

import tomllib
from pathlib import Path

import pytest
from fault_injection import RECORDINGS, ROOT, compare, scenario_of

from lastro.compare.fit.fitting import fit_tuning
from lastro.lab.run.experiment import RunOptions

WOOD = ["jobs.wood.rate_per_s", "jobs.wood.load"]


def test_the_tuning_matches_every_fitted_scenario(monkeypatch):
    monkeypatch.chdir(ROOT)
    results = compare("scenarios/zero-ad/fitted", RECORDINGS).to_json()["results"]
    assert len(results) >= 8
    assert [each["diagnosis"] for each in results if each["verdict"] != "pass"] == []
    assert max(abs(measure["share"]) for each in results for measure in each["measures"].values()) < 0.02


def test_held_out_scenarios_get_a_verdict_and_come_worst_first(monkeypatch):
    monkeypatch.chdir(ROOT)
    results = compare("scenarios/zero-ad/held-out", RECORDINGS).to_json()["results"]
    assert {each["verdict"] for each in results} <= {"pass", "fail"}
    worst = [
        (each["verdict"] == "fail", max(abs(one["share"]) for one in each["measures"].values())) for each in results
    ]
    assert worst == sorted(worst, reverse=True)


def test_a_real_tuning_is_not_held_against_another_game():
    document = compare(scenario_of("spearman-walks-east"), RECORDINGS, "epochal", tuning="scenario").to_json()
    assert document["verdict"] == "inconclusive"
    assert "imitates = 'zero-ad'" in document["diagnosis"][0]


def test_the_committed_values_are_what_a_fit_finds():
    options = RunOptions(None, tuning="scenario")
    fit = fit_tuning([scenario_of("one-load-of-wood")], str(RECORDINGS), "epochal", options, WOOD, Path("found.toml"))
    committed = tomllib.loads((ROOT / "tunings" / "zero-ad.toml").read_text())["set"]
    assert fit.values == pytest.approx({path: committed[path] for path in WOOD}, rel=0.01)
    after = compare(scenario_of("one-load-of-wood"), RECORDINGS, "epochal", tuning="found.toml").to_json()
    assert [measure["within"] for measure in after["measures"].values()] == [True, True]
