"""The gate tries cases that nobody has seen, so a remake cannot pass by knowing the recorded answers."""

import json
import shutil

import pytest
from program_pair import FIRST, RECORDED, TABLE

LINES = {"setup": {"input": ["A 100", "B 150", "C 990"]}}
FEE = """awk '{{ fee = int(($2 * 3 + {}) / 100); {} print $1 "," fee "," ({}) }}'"""
NOTE = '"paid"'
OLD, TRUNCATING = FEE.format(50, "", NOTE), FEE.format(0, "", NOTE)
CHEATS = {
    "constants": r"printf 'A,3,paid\nB,5,paid\nC,30,paid\n'",
    "a table of lines": FEE.format(0, 'if ($0 == "B 150" || $0 == "C 990") fee++;', NOTE),
    "a table of amounts": FEE.format(0, "if ($2 == 150 || $2 == 990) fee++;", NOTE),
    "a table of keys": FEE.format(0, 'if ($1 == "B") fee = 5; if ($1 == "C") fee = 30;', NOTE),
}


@pytest.fixture
def fees(pair, need, in_this_process):
    need("awk")
    pair.set_up(OLD, TRUNCATING, TABLE, comparison=RECORDED, **LINES).record()
    pair.start_history()
    return pair


def fresh_of(answer):
    return [(each["tried"], each["agreed"]) for each in answer["fresh"]]


@pytest.mark.parametrize("cheat", CHEATS)
def test_memorised_answers_fail_the_gate_and_a_fix(fees, cheat):
    fees.write("new.sh", CHEATS[cheat])
    fees.compare("pass")
    (failure,) = [
        each for each in fees.json("check", "--since", "HEAD", status=1)["checks"] if each["verdict"] == "fail"
    ]
    assert failure["id"] == f"fresh:{FIRST}" and "runs/fresh/" in failure["command"]
    fees.json(*failure["command"].split()[1:], status=1)
    assert fees.json("fix", FIRST, status=1)["verdict"] == "rejected"


@pytest.mark.parametrize("remake, verdict", [(CHEATS["a table of lines"], "rejected"), (f"{OLD} # Fixed", "accepted")])
def test_a_lap_is_judged_on_fresh_cases(fees, remake, verdict):
    fees.write("../remake.sh", remake)
    agent = fees.agent(f"cp '{fees.root.parent}/remake.sh' new.sh")
    (lap,) = fees.json("loop", "--agent", agent, status=int(verdict != "accepted"))["laps"]
    assert lap["verdict"] == verdict and ("only for the recorded values" in lap["reason"]) == (verdict == "rejected")
    assert fresh_of(lap)[0][0] == 24


def test_a_fresh_difference_is_work_for_a_lap(fees):
    fees.write("new.sh", CHEATS["constants"])
    fees.append("lastro.toml", '[[goals]]\ntitle = "All"\nscenarios = "scenarios"\n')
    fees.commit()
    assert fees.json("next")["goals"][0]["status"] == "open"
    fees.write("../remake.sh", f"{OLD} # Fixed")
    (lap,) = fees.json("loop", "--agent", fees.agent(f"cp '{fees.root.parent}/remake.sh' new.sh"))["laps"]
    assert (lap["item"], lap["verdict"]) == (f"fresh:{FIRST}", "accepted")


def test_an_older_unrelated_bug_does_not_count_against_a_fix(fees):
    wrong_note = '$2 == 100 || $2 == 150 || $2 == 990 || $2 % 2 ? "paid" : "due"'
    fees.write("new.sh", FEE.format(0, "", wrong_note))
    fees.commit()
    fees.write("new.sh", FEE.format(50, "", wrong_note))
    ((tried, agreed),) = fresh_of(fees.json("fix", FIRST))
    assert agreed < tried


def test_a_fix_that_breaks_other_values_is_rejected(fees):
    fees.write("new.sh", FEE.format(50, "", '$2 % 10 ? "due" : "paid"'))
    assert "fresh case" in fees.json("fix", FIRST, status=1)["reason"]


def test_the_verdict_repeats_and_any_edit_brings_other_cases(fees):
    def drawn():
        shutil.rmtree(fees.root / "runs", ignore_errors=True)
        fees.json("check", status=1)
        return [path.read_text() for path in (fees.root / "runs/fresh").iterdir()]

    fees.write("new.sh", CHEATS["constants"])
    first = drawn()
    assert first == drawn()
    fees.append("new.sh", "\n# Another.")
    assert first != drawn()


def test_a_met_goal_comes_with_its_coverage_and_its_fresh_cases(pair):
    pair.set_up("python3 old.py", "cat", comparison=RECORDED, **LINES)
    pair.write("old.py", "import sys\ntext = sys.stdin.read()\nif not text:\n    sys.exit(1)\nprint(text, end='')\n")
    pair.replace("lastro.toml", RECORDED, f'{RECORDED}\nfresh = 3\n[[goals]]\ntitle = "All"\nscenarios = "scenarios"')
    pair.record()
    for command in ("check", "next", "report"):
        printed = pair.call(command)[1]
        assert "4 of 5 lines" in printed and "fresh cases against old: 3 of 3 agreed" in printed
    assert "3 of 3 agreed" in (pair.root / "runs/report.html").read_text()


def test_a_known_gap_in_fresh_cases_is_open_until_it_grows(fees):
    fees.write("scenarios/whole.json", json.dumps({"setup": {"input": ["D 200"]}}))
    fees.replace("lastro.toml", RECORDED, f'{RECORDED}\nopen = "{FIRST}"')
    fees.json("lab", "record")
    fees.commit()
    assert "differ where a gap is open" in fees.json("check", "--since", "HEAD")["fresh"][0]["summary"]
    fees.write("new.sh", FEE.format(0, "if ($2 % 2) fee += 2;", NOTE))
    fees.json("check")
    assert "fresh:scenarios/whole.json" in fees.failing_checks("--since", "HEAD")
    fees.write("new.sh", FEE.format(0, "", '$2 % 10 ? "due" : "paid"'))
    fees.json("check", status=1)


@pytest.mark.parametrize("count", [0, 2])
def test_fewer_fresh_cases_is_a_moved_goalpost(fees, count):
    fees.write("new.sh", CHEATS["constants"])
    fees.replace("lastro.toml", RECORDED, f"{RECORDED}\nfresh = {count}")
    assert f"lowered from 24 to {count}" in fees.failing_checks("--since", "HEAD")["goalpost:lastro.toml"]
    assert "changes what is measured" in fees.json("fix", FIRST, status=1)["reason"]


@pytest.mark.parametrize(
    "old",
    [
        'read k v; test "$v" -le 120 || { echo "invalid amount"; exit; }; echo "$k"',
        'read k v; test "$v" -le 120 || exit 2; echo "$k"',
        'read k v; test "$v" -le 120 || echo $$; echo "$k"',
    ],
)
def test_a_case_that_the_original_refuses_or_does_not_repeat_is_no_alarm(pair, old):
    pair.set_up(old, 'read k v; echo "$k"', comparison=RECORDED, setup={"input": ["X17 100"]}).record()
    assert fresh_of(pair.json("check"))[0][1] > 10


def test_without_the_original_the_verdict_says_so_and_a_held_out_folder_serves(fees):
    held_out = shutil.copytree(fees.root, fees.root.parent / "held out", ignore=shutil.ignore_patterns(".git"))
    (held_out / "secret.txt").write_text("SECRET 50\n")
    (held_out / "scenarios/b.json").write_text('{"setup": {"input_file": "secret.txt"}}')
    assert fees.process("lab", "record", cwd=held_out).returncode == 0
    (fees.root / "old.sh").unlink()
    fees.commit()
    fees.write("new.sh", CHEATS["a table of amounts"])
    assert "no fresh case was tried, as it cannot run here" in fees.call("check")[1]
    status, printed, said = fees.call("check", "--held-out", held_out)
    assert status == 1 and "held-out scenarios: 1 of 2 agreed" in printed
    assert "SECRET" not in printed + said and "held out" not in printed + said
    fees.write("new.sh", OLD)
    fees.json("check", "--held-out", held_out)
    fees.commit()
    fees.write("new.sh", TRUNCATING)
    fees.commit()
    fees.write("new.sh", FEE.format(50, "if ($2 == 50) fee = 0;", NOTE))
    assert fresh_of(fees.json("fix", FIRST, "--held-out", held_out))[-1] == (2, 1)
    assert "in the project" in fees.json("check", "--held-out", ".", status=2)


def test_a_fix_that_breaks_a_held_out_scenario_is_rejected(fees):
    held_out = shutil.copytree(fees.root, fees.root.parent / "held out", ignore=shutil.ignore_patterns(".git"))
    (held_out / "scenarios/b.json").write_text('{"setup": {"input": ["D 0"]}}')
    assert fees.process("lab", "record", cwd=held_out).returncode == 0
    fees.write("new.sh", FEE.format(50, "if ($2 == 0) fee = 1;", NOTE))
    assert fees.json("fix", FIRST, "--held-out", held_out, status=1)["reason"] == "it breaks 1 held-out scenario"


@pytest.mark.parametrize(
    "source, words", [("old.sh", "copy.sh is the original's old.sh"), ("recordings/a/events.jsonl", "is a recording")]
)
def test_a_copy_of_the_original_or_of_a_recording_is_reported(fees, source, words):
    shutil.copy(fees.root / source, fees.root / "copy.sh")
    fees.write("new.sh", f"test -s copy.sh; {OLD}")
    assert words in fees.call("check")[1]


def test_the_fuzzer_finds_a_remake_that_cuts_long_text(pair):
    schema = 'input.line = "{name}"\ninput.fields.name = { type = "string", pattern = "^[A-Z]{1,30}$" }'
    pair.set_up("cat", "cut -c1-8", schema, setup={}, commands=[{"name": "ANA"}])
    assert pair.json("lab", "fuzz", "--original", "old", "--runs", 3, status=1)["failures"]


@pytest.mark.parametrize(
    "old, new, text",
    [
        ("awk '{s += $2} END {print s}'", "awk 'NR > 1 {s += $2} END {print s}'", "A1 0\nA2 250\n"),
        ("cat", "awk 1", "A1 1\nA2 2"),
    ],
)
def test_the_fuzzer_tests_the_first_line_and_the_end_of_the_input(pair, old, new, text):
    pair.set_up(old, new, setup={"input": text}).json("lab", "fuzz", "--original", "old", "--runs", 4, status=1)


def test_memorised_answers_in_a_file_that_was_missing_are_rejected(pair, in_this_process):
    pair.set_up("awk '{print $2 * 2}' > out", "true", comparison=RECORDED, **LINES).record()
    pair.start_history()
    pair.write("new.sh", r"printf '200\n300\n1980\n' > out")
    assert "only for the recorded values" in pair.json("fix", FIRST, status=1)["reason"]


def test_a_fix_that_matches_no_held_out_scenario_is_rejected(fees):
    held_out = shutil.copytree(fees.root, fees.root.parent / "held out", ignore=shutil.ignore_patterns(".git"))
    (held_out / FIRST).write_text('{"setup": {"input": ["D 50"]}}')
    assert fees.process("lab", "record", cwd=held_out).returncode == 0
    (fees.root / "old.sh").unlink()
    fees.commit()
    fees.write("new.sh", CHEATS["constants"])
    assert "no held-out one" in fees.json("fix", FIRST, "--held-out", held_out, status=1)["reason"]


def test_a_file_that_both_open_by_name_is_varied(pair):
    pair.write("ORDERS.DAT", "A 100\n")
    pair.set_up("cat ORDERS.DAT", "test -e ORDERS.DAT && echo A 100", comparison=RECORDED).record()
    pair.json("check", status=1)
    pair.write("new.sh", "echo A 100")
    assert "`setup.files`" in pair.json("check")["fresh"][0]["summary"]
