"""The committed scenarios and recordings. Only the last test needs the game."""

import json
from pathlib import Path

import pytest

from lastro.lab import Trace, measure_recording
from lastro.originals.zero_ad.declarations import VERSION
from lastro.originals.zero_ad.installation import find_program

ROOT = Path(__file__).parents[4]
RECORDINGS = ROOT / "recordings/zero-ad"
SCENARIOS = {path.stem: path for path in sorted((ROOT / "scenarios/zero-ad").rglob("*.json"))}
FOLDERS = sorted(path.parent.relative_to(RECORDINGS).as_posix() for path in RECORDINGS.rglob("events.jsonl"))


def source_of(folder):
    """The scenario and the seed that a recording's folder is named for."""
    stem, _, seed = folder.partition("/seed-")
    return SCENARIOS[stem], int(seed) if seed else None


def test_every_scenario_is_recorded():
    assert {folder.partition("/")[0] for folder in FOLDERS} == set(SCENARIOS)
    assert SCENARIOS


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_recording_still_matches_its_scenario_and_gives_every_measure(folder):
    scenario, seed = source_of(folder)
    result = measure_recording(scenario, RECORDINGS / folder, seed=seed)
    assert (result.problem, result.verdict) == (None, "pass")
    assert None not in result.measures.values()
    header = Trace(RECORDINGS / folder).header
    assert (header["engine"], header["engine_version"], header["tuning_is_real"]) == ("zero-ad", VERSION, True)


def test_a_recording_of_a_scenario_that_has_changed_is_inconclusive(tmp_path):
    scenario = json.loads(SCENARIOS["spearman-walks-east"].read_text(encoding="utf-8"))
    scenario["commands"][0]["to"][0] -= 1
    (tmp_path / "changed.json").write_text(json.dumps(scenario), encoding="utf-8")
    result = measure_recording(tmp_path / "changed.json", RECORDINGS / "spearman-walks-east")
    assert result.verdict == "inconclusive"
    assert "record it again" in result.problem


@pytest.mark.parametrize("stem", SCENARIOS)
def test_every_measure_is_defined_on_epochal_before_any_fit(stem, play):
    result, _ = play(SCENARIOS[stem], "epochal", tuning="scenario")
    assert result.verdict == "pass"
    assert None not in result.measures.values()


@pytest.mark.excused
@pytest.mark.skipif(not find_program(), reason="needs 0 A.D.; see docs/case-studies/zero-ad.md")
@pytest.mark.parametrize("folder", FOLDERS)
def test_the_game_gives_a_recording_again(folder, play):
    scenario, seed = source_of(folder)
    recorded = (RECORDINGS / folder / "events.jsonl").read_text(encoding="utf-8").splitlines()
    assert play(scenario, seed=seed)[1] == [json.loads(line) for line in recorded[1:]]
