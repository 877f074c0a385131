"""Crashes, silence and input that nobody read prove nothing, and an accepted difference excuses only itself."""

import json
import sys

import pytest
from program_pair import FIRST, RECORDED, TABLE

from lastro.lab.plain_programs.crashes import describe_crash
from lastro.lab.program_output import ProgramOutput

PYTHON = f"'{sys.executable}' -S"


@pytest.mark.parametrize(
    "program",
    [
        "nosuchprogram",
        "./lastro.toml",
        "echo abend; kill -ABRT $$",
        "sh -c 'kill -SEGV $$'; exit $?",
        "sh absent.sh",
        f"{PYTHON} absent.py",
        f"{PYTHON} -c 'print(1); 1/0'",
        f"{PYTHON} -c 'import nope' 2>&1",
        f"{PYTHON} -c 'import nope'; echo done",
        f"{PYTHON} -c 'this is not python'",
    ],
)
def test_two_crashes_are_no_pass_and_the_remakes_is_told_first(pair, program):
    pair.set_up(program, program, 'ignore = "stderr"')
    assert "a crash proves nothing" in pair.diagnosis("inconclusive")
    pair.json("lab", "run", status=3)
    pair.set_up("echo 1", program, 'ignore = "stderr"', measure={"at": "last('line')"})
    assert pair.compare("fail")["diagnosis"][0].startswith("the remake crashed: ")


@pytest.mark.parametrize(
    "status, stderr",
    [
        (0xC0000005, ""),
        (1, 'Exception in thread "main" java.lang.NullPointerException\n\tat A.main(A.java:1)\n'),
        (1, "Error: Could not find or load main class A\n"),
        (1, "TypeError: x is not a function\n    at Object.<anonymous> (/a.js:1:1)\n\nNode.js v20.20.2\n"),
        (2, "panic: runtime error: index out of range\n\ngoroutine 1 [running]:\n"),
        (101, "thread 'main' panicked at src/main.rs:2:5:\n"),
        (1, "a.rb:1:in `/': divided by 0 (ZeroDivisionError)\n"),
        (2, "Can't locate Nope.pm in @INC (you may need to install it)\n"),
        (1, "libcob: error: module 'NOPE' not found\n"),
        (1, "Unhandled exception. System.NullReferenceException: x\n"),
    ],
)
def test_other_languages_crashes_are_recognised(status, stderr):
    assert describe_crash(ProgramOutput(status, stderr=stderr.encode()))


@pytest.mark.parametrize("status", [1, 2, 4, 8, 12, 99, 130, 255])
def test_a_status_that_a_program_chose_is_compared(pair, status):
    program = f"echo 'error: no such account' >&2; exit {status}"
    pair.write("scenarios/b.json", "{}")  # An error is no evidence in the only scenario.
    pair.set_up(program, program).compare("pass")


def test_a_crash_that_the_scenario_expects_is_compared(pair):
    abend = "echo abend; kill -ABRT $$"
    pair.set_up(abend, abend, comparison=RECORDED)
    assert '"exit_status == -6"' in pair.json("lab", "record", status=3)["recordings"][0]["problem"]
    for assertion in ("exit_status != 0", "not exit_status == -6", "exit_status == -11"):
        pair.edit(FIRST, **{"assert": [assertion]})
        pair.json("lab", "record", status=3)
    pair.edit(FIRST, **{"assert": ["exit_status in [-6, 134]"]})
    pair.record()
    pair.json("check")
    pair.write("new.sh", abend.replace("abend", "other"))
    pair.compare("fail")


def test_an_original_that_cannot_be_started_is_inconclusive(pair):
    pair.set_up("", "").replace("lastro.toml", '"sh ', '"./')
    assert "failed to start" in pair.diagnosis("inconclusive")


@pytest.mark.parametrize("old, line", [("true", ""), ("date", "mask = '.+'"), ("echo a >&2", 'ignore = "stderr"')])
def test_two_silences_are_no_pass(pair, old, line):
    assert "nothing was compared" in pair.set_up(old, old, line).diagnosis("inconclusive")


def test_a_command_that_always_reads_the_first_scenarios_file_proves_nothing_of_the_others(pair):
    pair.write("orders", "1\n")
    pair.set_up('cat "$1"', 'cat "$1"', setup={"input": ["2"]}).replace("lastro.toml", '.sh"', '.sh orders"')
    pair.write("scenarios/first.json", '{"setup": {"input_file": "orders"}}')
    pair.json("compare", "scenarios/first.json")
    assert "never this scenario's input" in pair.diagnosis("inconclusive")


def test_a_scenario_without_an_assertion_is_no_regression(pair):
    pair.write("lastro.toml", '[engines.new]\nrun = "echo a"\n[[goals]]\ntitle = "g"\nscenarios = "scenarios"')
    pair.write(FIRST, '{"measure": {"n": "count(\'line\')"}}')
    found = pair.json("check", status=3)
    assert (found["checks"], found["uncounted"]) == ([], [FIRST])
    assert pair.json("next")["goals"][0]["status"] == "unmeasured"
    pair.edit(FIRST, **{"assert": ["n == 1"]})
    pair.json("check")


@pytest.mark.parametrize(
    "program, words",
    [
        ("echo a", "never read its input"),
        ("head -n 1", "did the same as without the generated input"),
        ("""read a; read b && { echo "bad: $b"; exit 2; }; echo a""", "ended with status 2"),
        ("read a; read b && kill -ABRT $$; echo a", "crashed"),
    ],
)
def test_fuzzing_whose_input_was_refused_or_never_read_is_inconclusive(pair, program, words):
    pair.set_up(program, program)
    assert words in pair.json("lab", "fuzz", "--original", "old", "--runs", 3, status=3)["problem"]


def test_fuzzing_that_always_gets_one_answer_is_inconclusive(pair):
    program = "test $(wc -l) = 1 && echo a || echo 'bad document'"
    pair.set_up(program, program)
    assert "the same answer" in pair.json("lab", "fuzz", "--original", "old", "--runs", 3, status=3)["problem"]


def test_the_remake_is_no_original_of_its_own_and_a_copy_is_noted(pair):
    pair.set_up("echo a", "echo a")
    assert "on both sides" in pair.diagnosis("inconclusive", "--original", "new")
    assert "the remake's new.sh is the original's old.sh" in pair.diagnosis("pass")


def test_scenarios_behind_a_link_are_compared_too(pair):
    pair.set_up("cat", "echo 1").write("more/b.json", '{"setup": {"input": ["2"]}}')
    (pair.root / "scenarios/linked").symlink_to("../more")
    (pair.root / "more/back").symlink_to("..")
    assert [each["verdict"] for each in pair.json("compare", status=1)["results"]] == ["fail", "pass"]


def test_fuzzing_one_engine_that_never_reads_its_input_is_inconclusive(pair):
    assert "never read" in pair.set_up("", "echo a").json("lab", "fuzz", "--runs", 2, status=3)["problem"]


def test_a_line_that_crashes_the_original_does_not_hide_a_difference_in_the_others(pair):
    program = """awk '!/^[0-9]+$/ {{ exit 127 }} {{ print $1 + ($1 == 11 ? 0 : {}) }}'"""
    pair.set_up(program.format(0), program.format(1), setup={"input": ["11"]})
    assert pair.json("lab", "fuzz", "--original", "old", "--runs", 2, status=1)["failures"][0]["commands"] == 1


def test_a_fit_of_0_against_0_is_inconclusive(pair):
    setup = {"players": {"red": {}}, "units": [{"player": "red", "type": "Clubman", "at": [9, 9]}]}
    scenario = {"tuning": "scenario", "setup": setup, "stop_when": "t >= 0.1", "record": ["spawned"]}
    pair.write("lastro.toml", 'remake = "epochal"')
    pair.write(FIRST, json.dumps(scenario | {"measure": {"n": "count('died')"}}))
    pair.json("lab", "run", FIRST, "--out", "kept")
    found = pair.json("fit", FIRST, "--original", "kept", "--vary", "units.Clubman.hp", "--out", "t.toml", status=3)
    assert "every measure is 0 in the original" in found["diagnosis"][0] and not (pair.root / "t.toml").exists()


class TestAccepting:
    @pytest.mark.parametrize("more", ["z9,0,x\n", "Z9,0,x\n" * 2, "Z9,1,x\n", "Z9,0,y\n"])
    def test_an_entry_excuses_one_row_with_its_values(self, pair, more):
        pair.printing("a,1,x\n", "a,1,x\nZ9,0,x\n", TABLE)
        pair.accept(scenario=FIRST, what="row[Z9]", original="absent", remake="Z9,0,x")
        pair.compare("pass")
        pair.write("new.out", f"a,1,x\n{more}")
        pair.compare("fail")

    def test_a_row_that_is_merely_present_may_not_change_or_multiply(self, pair, in_this_process):
        pair.printing("a,1,x\n", "a,1,x\nZ9,0,x\n", TABLE)
        pair.accept(scenario=FIRST, what="row[Z9]", original="absent", remake="present")
        pair.start_history()
        assert "to pin its values" in pair.call("compare")[1]
        pair.json("check", "--since", "HEAD")
        pair.write("new.out", "a,1,x\nZ9,99999,x\n")
        assert "was accepted as 'Z9,0,x'" in str(pair.json("check", "--since", "HEAD", status=1))
        pair.write("new.out", "a,1,x\nZ9,0,x\nZ9,0,x\n")
        pair.compare("fail")

    @pytest.mark.parametrize(
        "field, now, verdict", [("note", "07", "fail"), ("note", "7.0", "fail"), ("v", "7.0", "pass")]
    )
    def test_text_is_pinned_to_the_letter_and_a_decimal_by_value(self, pair, field, now, verdict):
        pair.printing("a,1,1\n", f"a,{now},1\n" if field == "v" else f"a,1,{now}\n", TABLE)
        pair.accept(scenario=FIRST, what=f"row[a].{field}", original="1", remake="7")
        pair.compare(verdict)

    @pytest.mark.parametrize("total, verdict", [("1000000.10", "pass"), ("1000000.12", "fail")])
    def test_a_measure_is_pinned_to_the_cent(self, pair, total, verdict):
        checks = {"measure": {"v": "total('row.v')"}, "tolerance": {"record.row": "any"}}
        pair.printing("a,1,x\n", f"a,{total},x\n", TABLE, **checks)
        pair.accept(scenario=FIRST, what="v", original=1, remake=1000000.1)
        pair.compare(verdict)

    @pytest.mark.parametrize("scope", [{}, {"scenario": "*"}])
    def test_an_entry_can_cover_all_scenarios_and_the_fuzzer(self, pair, scope):
        pair.set_up("echo a,$(wc -l),old", "echo a,$(wc -l),new", TABLE)
        pair.accept(what="row[a].note", original="old", remake="new", **scope)
        pair.accept(what="row[b].note", original="old", remake="new", **scope)
        pair.json("check")
        pair.json("lab", "fuzz", "--original", "old", "--runs", 2)
        pair.write("new.sh", "echo a,$(wc -l),newer")
        pair.compare("fail")

    def test_an_entry_for_a_whole_field_of_all_scenarios_needs_its_digest(self, pair):
        pair.printing("a,1,x\n", "a,1,y\n", TABLE).accept(what="row.note")
        digest = pair.diagnosis("fail").partition("digest = '")[2][:12]
        pair.append("lastro.toml", f'digest = "{digest}"')
        pair.compare("pass")
        pair.write("new.out", "a,1,z\n")
        pair.compare("fail")

    def test_a_file_that_only_the_remake_writes_is_pinned_by_its_content(self, pair):
        pair.set_up("echo a", "echo a; echo log > f")
        summary = pair.compare("fail")["records"]["file"]["extra"][0]["text"]
        pair.accept(scenario="scenarios", what="file[f]", original="absent", remake=summary)
        pair.compare("pass")
        pair.write("new.sh", "echo a; echo LOG > f")
        pair.compare("fail")


def test_a_comparison_says_so_if_the_original_refused_every_scenario(pair):
    program = "read a; test $a = 2 || { echo no tape >&2; exit 8; }; echo ok"
    pair.set_up(program, program, comparison=RECORDED)
    assert pair.record()["output"] == "exit status 8, stderr 'no tape'"
    assert "ended with status 8: no tape; it succeeds in no scenario" in pair.diagnosis("inconclusive")
    pair.write("scenarios/b.json", '{"setup": {"input": ["2"]}}')
    pair.record()
    assert "no scenario" not in str(pair.json("compare"))


def test_a_recording_stays_valid_when_a_scenario_of_the_same_name_comes_and_goes(pair):
    pair.set_up("cat", "cat # New", comparison=RECORDED).record()
    pair.write("scenarios/more/a.json", '{"setup": {"input": ["2"]}}')
    assert [each["status"] for each in pair.json("lab", "record")["recordings"]] == ["kept", "recorded"]
    pair.json("compare")
    (pair.root / FIRST).unlink()
    pair.json("compare")
