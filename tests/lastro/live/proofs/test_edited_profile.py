"""An edited profile, as a user meets it: in a comparison, in the gate and among the proofs."""

import json
import subprocess

from click.testing import CliRunner

from lastro.cli import lastro

WORKSPACE = """\
remake = "ferry"

[[comparisons]]
scenarios = "scenarios"
original = "ferry"
recordings = "recordings"
"""
SCENARIO = {
    "tuning": "retail",
    "setup": {"sides": {"north": {}}, "fleet": [{"tag": "skiff", "type": "Skiff", "side": "north", "at": [2, 5]}]},
    "commands": [{"t": 0, "do": "move", "boats": "skiff", "to": [60, 0]}],
    "record": ["moved"],
    "stop_when": "t >= 2",
}


def call(*words):
    return json.loads(
        CliRunner().invoke(lastro, [*words, "--json"], standalone_mode=False, catch_exceptions=False).stdout
    )


def test_it_makes_recordings_and_proofs_stale_and_moves_a_goalpost(example_game, need):
    root, profile = example_game.root, example_game.root / "profiles/ferry.toml"
    (root / "lastro.toml").write_text(WORKSPACE)
    (root / "scenarios").mkdir()
    (root / "scenarios/crossing.json").write_text(json.dumps(SCENARIO))
    profile.write_text(profile.read_text().replace('program = "ferry"', f'program = "{example_game.program}"'))
    recorded = call("lab", "record")
    assert recorded["verdict"] == "pass", recorded
    assert example_game.live("prove", "ferry", "sail")["proved"] == ["sail"]
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for words in (["init"], ["add", "lastro.toml", "profiles", "scenarios", "recordings"], ["commit", "-m", "Start"]):
        subprocess.run([need("git"), *identity, *words], check=True, capture_output=True)
    compare, gate = ("compare", "--remake", "recordings"), ("check", "--since", "HEAD", "--only", "goalpost")

    profile.write_text(f"# A comment.\n{profile.read_text()}")
    assert [call(*words)["verdict"] for words in (compare, gate)] == ["pass", "pass"]

    profile.write_text(profile.read_text().replace("AT_handle = ", "AT_handle = 1"))
    assert "is stale: the original has changed (profile ferry)" in call(*compare)["diagnosis"][0]
    (moved,) = call(*gate)["checks"]
    assert (moved["subject"], moved["details"]) == ("profiles/ferry.toml", ["the original is changed (profile ferry)"])
    started = example_game.live("start", "ferry")
    example_game.live("stop")
    assert (started["proved"], list(started["stale"])) == ([], ["sail"])
