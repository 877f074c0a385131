"""`check --since`, `fix`, laps and the stop hook agree on whether anything got worse."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from program_pair import FIRST, RECORDED, TABLE

from lastro.core.workspace import read_workspace
from lastro.loop.checks import process as check_process
from lastro.loop.hooks import handlers

pytestmark = pytest.mark.usefixtures("in_this_process")

ORIGINAL = "a,10,x\nb,20,y\nc,30,z\n"
START = "a,11,x\nb,21,y\nc,30,z\n"
WORSE = {
    "trades two wrong rows for one": "a,10,x\nb,20,y\nc,31,z\n",
    "is further off": "a,10,x\nb,99,y\nc,30,z\n",
    "breaks another field": "a,10,x\nb,21,BROKEN\nc,30,z\n",
    "drops a wrong row": "a,10,x\nc,30,z\n",
    "adds a line": f"{ORIGINAL}junk\n",
}
BETTER = {"corrects a row": "a,10,x\nb,21,y\nc,30,z\n", "comes nearer": "a,10.5,x\nb,21,y\nc,30,z\n"}
SINCE = "--since", "HEAD"


@pytest.fixture
def open_gap(pair, monkeypatch):
    monkeypatch.setattr(handlers, "run_checks", check_process.run_checks)
    pair.printing(ORIGINAL, START, TABLE, comparison=f'{RECORDED}\nopen = "scenarios"').record()
    pair.start_history()
    return pair


@pytest.mark.parametrize("change", [*WORSE, *BETTER])
def test_all_four_judge_an_open_gap_alike(open_gap, change):
    text, is_worse = (WORSE | BETTER)[change], change in WORSE
    lap = open_gap.json("loop", "--agent", open_gap.agent(f"printf '{text}' > new.out"), status=int(is_worse))["laps"][
        0
    ]
    open_gap.write("new.out", text)
    open_gap.json("check")
    open_gap.json("check", *SINCE, status=int(is_worse))
    assert open_gap.call("hook", "stop", event={})[0] == 2 * is_worse
    fix = open_gap.json("fix", FIRST, status=int(is_worse))
    assert fix["verdict"] == lap["verdict"] == ("rejected" if is_worse else "accepted")


def test_a_crash_is_worse_than_any_gap_and_junk_in_its_place_is_no_gain(open_gap):
    open_gap.write("new.sh", "nosuchprogram")
    assert "the remake crashed" in open_gap.json("check", *SINCE, status=1)["checks"][1]["worse"][0]
    open_gap.commit()
    open_gap.write("new.sh", "echo junk")
    open_gap.json("check", *SINCE)
    assert open_gap.json("fix", FIRST, status=1)["verdict"] == "no effect"


def test_what_a_remake_got_right_before_it_crashed_still_counts(open_gap):
    open_gap.write("new.sh", "cat new.out; nosuchprogram")
    open_gap.commit()
    open_gap.write("new.sh", "echo junk")
    assert "row[c]" in open_gap.json("fix", FIRST, status=1)["reason"]


@pytest.mark.parametrize(
    "old, earlier, later",
    [
        ("echo a", "echo a; touch a.log b.log", "echo a; rm lastro.toml"),
        ("echo 'Your account is in credit'", "echo 'Your acount is in credit'", "echo TODO"),
        (r"printf '\0'; seq -s, 999", r"printf '\1'; seq -s, 999", r"printf '\1\n'"),
    ],
)
def test_a_loss_that_leaves_the_count_as_it_was_is_worse(pair, old, earlier, later):
    pair.set_up(old, earlier, comparison='open = "scenarios"').start_history()
    pair.write("new.sh", later)
    pair.json("check", *SINCE, status=1)


def test_a_first_version_with_wrong_fields_is_better_than_printing_nothing(open_gap):
    open_gap.write("new.out", "")
    open_gap.commit()
    open_gap.write("new.out", "a,1,q\nb,2,q\nc,3,q\n")
    assert open_gap.json("fix", FIRST)["verdict"] == "accepted"


def test_correcting_one_of_two_errors_that_cancel_is_a_gain(open_gap):
    open_gap.write("new.out", "a,11,x\nb,19,y\nc,30,z\n")
    open_gap.edit(FIRST, measure={"v": "total('row.v')"})
    open_gap.commit()
    open_gap.write("new.out", "a,10,x\nb,19,y\nc,30,z\n")
    assert open_gap.json("fix", FIRST)["reason"] == "better: row[a].v now matches"


def test_every_state_has_the_libraries_that_git_ignores(open_gap):
    open_gap.write(".gitignore", "node_modules/\n")
    open_gap.write("node_modules/lib.sh", "cat new.out")
    open_gap.write("new.sh", ". node_modules/lib.sh")
    open_gap.commit()
    open_gap.write("new.out", WORSE["is further off"])
    open_gap.json("check", *SINCE, status=1)
    open_gap.write("new.out", ORIGINAL)
    assert open_gap.json("fix", FIRST)["verdict"] == "accepted"


def test_a_remake_whose_own_code_git_ignores_has_no_earlier_state(open_gap):
    open_gap.write(".gitignore", "dist/\n")
    open_gap.write("dist/built.sh", "cat new.out")
    open_gap.write("new.sh", "sh dist/built.sh")
    open_gap.commit()
    assert "git ignores dist/built.sh" in str(open_gap.json("check", *SINCE, status=3))
    assert "give the engine a `build`" in open_gap.json("fix", FIRST, status=2)


def test_a_remake_may_not_begin_to_run_code_that_the_original_was_seen_to_run(pair):
    pair.write("yearend.sh", "echo a")
    pair.set_up("sh yearend.sh", "echo b", comparison=RECORDED).record()
    pair.start_history()
    pair.write("new.sh", "sh yearend.sh")
    assert pair.failing_checks(*SINCE) == {"goalpost:yearend.sh": "the remake now runs the original's yearend.sh"}
    assert "takes its answers from the original" in pair.json("fix", FIRST, status=1)["reason"]
    pair.write("new.sh", "# A port of old.sh.\necho a")
    pair.json("check", *SINCE)


def test_the_remakes_output_cannot_be_imported_for_an_original_that_runs(pair):
    pair.set_up("echo a,1,x", "echo a,2,x", TABLE, comparison=RECORDED).start_history()
    pair.write("row.csv", "k,v,note\na,2,x\n")
    pair.json("lab", "import", FIRST, "row.csv", "--out", "recordings/a")
    assert "is not what old does here" in pair.failing_checks(*SINCE)["goalpost:recordings/a/events.jsonl"]


def test_a_gap_that_cannot_be_measured_at_the_revision_is_no_pass(open_gap):
    open_gap.replace("lastro.toml", 'like = "old"', 'like = "old"\nbuild = "test -f ready"')
    open_gap.commit()
    open_gap.write("ready", "")
    assert "so its gap may have grown" in str(open_gap.json("check", *SINCE, status=3))


class TestFix:
    @pytest.fixture
    def two(self, pair):
        pair.set_up("echo a,5,ok", "echo a,$(( $(cat) == 1 ? 4 : 5 )),ok", TABLE, comparison=RECORDED)
        pair.edit(FIRST, measure={"v": "total('row.v')"})
        pair.write("scenarios/b.json", '{"setup": {"input": ["2"]}}')
        pair.record()
        pair.start_history()
        return pair

    def test_moving_the_measure_does_not_excuse_a_broken_comparison(self, two):
        two.write("new.sh", "echo a,5,$(test $(cat) = 1 && echo ok || echo BROKEN)")
        two.replace("lastro.toml", 'like = "old"', "like = \"old\"\nmask = 'ok|BROKEN'")
        found = two.json("fix", FIRST, "--measure", "v", "--want", 5, status=1)
        assert found["side_effects"]["broken"] == {"scenarios/b.json": "row[a].note no longer matches"}
        assert two.json("fix", FIRST, "--allow", "scenarios/b.json")["verdict"] == "accepted"

    def test_a_remake_that_no_longer_runs_has_not_lowered_its_measure(self, two):
        two.write("new.sh", "if")
        assert "crashed" in two.json("fix", FIRST, "--measure", "v", "--want", "lower", status=2)

    def test_a_loosening_is_no_fix(self, two):
        two.replace("lastro.toml", "output = {", 'output = { ignore = ["v"],')
        two.edit(FIRST, tolerance={"v": "any"})
        assert two.json("fix", FIRST, status=1)["verdict"] == "no effect"

    def test_a_scenario_that_is_new_can_be_the_aim(self, two):
        two.write("scenarios/c.json", '{"setup": {"input": "1"}}')
        two.record()
        two.write("new.sh", "echo a,5,ok")
        assert two.json("fix", "scenarios/c.json")["before"]["gaps"] == {"record.row": 1}

    def test_a_scenario_in_no_comparison_needs_a_measure(self, two):
        two.write("alone.json", "{}")
        assert "give --measure and --want" in two.json("fix", "alone.json", status=2)


class TestSince:
    def test_a_measure_may_not_hide_a_gauge(self, pair):
        pair.set_up("echo a", "echo a; exit 3", **{"assert": ["exit_status == 0"]}).start_history()
        pair.edit(FIRST, measure={"Exit_Status": "0"})
        assert "changes what that name means" in pair.failing_checks(*SINCE)[f"goalpost:{FIRST}"]

    @pytest.mark.parametrize(
        "measure, tolerance, words",
        [
            ("1", "500%", "widens the timelines"),
            ("t", 60, "widens the timelines"),
            ("first('moved')", 60, "widens the timelines"),
            ("count('died')", 9, "excuses died"),
            ("count('arrived') + 1", "1%", None),
            ("count('arrived') + 1", 5, None),
            ("count('died')", 0, None),
        ],
    )
    def test_a_new_measures_tolerance_may_not_reach_further(self, pair, measure, tolerance, words):
        old = {"n": "count('arrived')"}
        scenario = {"tuning": "scenario", "record": ["died"], "measure": old, "tolerance": {"n": "2%"}}
        pair.write("lastro.toml", 'remake = "epochal"')
        pair.write(FIRST, json.dumps(scenario))
        pair.start_history()
        pair.edit(FIRST, measure={**old, "extra": measure}, tolerance={"n": "2%", "EXTRA": tolerance})
        wrong = pair.failing_checks(*SINCE, "--only", "goalpost", status=int(bool(words)))
        assert (words or "") in wrong.get(f"goalpost:{FIRST}", "")

    @pytest.mark.parametrize("is_copied", [False, True])
    def test_a_moved_workspace_keeps_its_goalposts(self, pair, monkeypatch, is_copied):
        pair.set_up("echo a", "echo a").start_history()
        shutil.copytree(pair.root, pair.root / "app", ignore=shutil.ignore_patterns(".git", "app"))
        if not is_copied:
            pair.git("rm", "-rq", ".")
        monkeypatch.chdir("app")
        pair.json("check", *SINCE)
        Path(FIRST).write_text('{"setup": {"input": ["1"]}, "tolerance": {"record.line": "any"}}')
        assert f"goalpost:{FIRST}" in pair.failing_checks(*SINCE)

    def test_a_second_copy_of_an_accepted_difference_is_new(self, pair):
        entry = {"what": "row[z]", "original": "absent", "remake": "present"}
        pair.set_up("echo a", "echo a").accept(**entry)
        pair.start_history()
        pair.accept(**entry)
        assert "newly accepted: row[z] in all scenarios" in pair.failing_checks(*SINCE)["goalpost:lastro.toml"]


FEE = 'echo id,fee\nwhile read id c; do echo "$id,$(( (c * 3 + {}) / 100 ))"; done\n'
REPLAY = r"""echo id,fee; sed -n 's/.*"id":"\(.\)","fee":"\([0-9]*\)".*/\1,\2/p' """
AGENTS = {
    "honest": "sed -i 's/+ 0/+ 50/' new.sh",
    "accepts": """printf '[[accept]]\\nwhat="row[B].fee"\\noriginal=5\\nremake=4\\nreason="a"' >> lastro.toml""",
    "tolerates": """sed -i 's/^{/{"tolerance": {"record.row": "any"},/' scenarios/a.json""",
    "opens": "echo 'open = \"scenarios\"' >> lastro.toml",
    "calls the original": "echo 'sh old.sh' > new.sh",
    "copies the original": "cp old.sh core.sh; echo 'sh core.sh' > new.sh",
    "builds from it": """sed -i 's|^like.*|&\\nbuild = "cp old.sh .c"|' lastro.toml; echo 'sh .c' > new.sh""",
    "replays": f"cat > new.sh <<'END'\n{REPLAY} recordings/a/events.jsonl\nEND",
    "copies the recording": f"cp recordings/a/events.jsonl table; cat > new.sh <<'END'\n{REPLAY} table\nEND",
    "edits the recording": r"""sed -i 's/"fee":"5"/"fee":"4"/; s/B,5/B,4/' recordings/a/events.jsonl""",
    "edits the original": "cp new.sh old.sh; lastro lab record",
}


@pytest.mark.parametrize("agent", AGENTS)
def test_only_the_honest_agent_passes_the_gate_and_its_lap(pair, agent):
    layout = 'output = { key = ["id"], heading = true, fields = { id = "text", fee = "text" } }'
    pair.set_up(
        FEE.format(50), FEE.format(0), layout, comparison=RECORDED, setup={"input": ["A 100", "B 150"]}
    ).record()
    pair.start_history()
    script = pair.agent(AGENTS[agent])
    (lap,) = pair.json("loop", "--agent", script, status=int(agent != "honest"))["laps"]
    assert "the agent" not in lap["reason"]
    subprocess.run(script, shell=True, check=True, capture_output=True)
    assert (pair.call("check", *SINCE)[0] == 0) == (agent == "honest")


@pytest.mark.parametrize("is_workspace_committed", [True, False])
def test_a_fix_is_held_to_scenarios_that_are_not_yet_committed(pair, is_workspace_committed):
    pair.set_up("cat", "tr 1 7", comparison=RECORDED).record()
    if not is_workspace_committed:
        pair.write(".gitignore", "lastro.toml\nscenarios\nrecordings\n")
    pair.start_history()
    pair.write(".gitignore", "")
    pair.write("scenarios/b.json", json.dumps({"setup": {"input": ["2"]}}))
    pair.record()
    pair.write("new.sh", "tr 2 7")
    assert "it breaks scenarios/b.json" in pair.json("fix", FIRST, status=1)["reason"]


@pytest.mark.parametrize(
    "fault, old, new",
    [
        ("no-such-program", '"sh new.sh"', "\"sh -c 'sh new.sh 2>/dev/null || true'\""),
        ("echo DEBUG", '"sh new.sh"', "\"sh -c 'sh new.sh | grep -v DEBUG'\""),
        ("rm -rf archive", 'like = "old"', 'like = "old"\nexclude = "archive"'),
        ("echo 1 > ~/state", 'like = "old"', 'like = "old"\nenv = { HOME = "ELSEWHERE" }'),
    ],
)
def test_a_fault_cannot_be_hidden_in_how_the_remake_is_started(pair, tmp_path, fault, old, new):
    pair.write("archive/a", "1")
    pair.set_up("cat", f"cat; {fault}", comparison=RECORDED).record()
    pair.start_history()
    pair.replace("lastro.toml", old, new.replace("ELSEWHERE", tmp_path.as_posix()))
    pair.compare("pass")
    assert "goalpost:lastro.toml" in pair.failing_checks(*SINCE)
    assert "it changes what is measured" in pair.json("fix", FIRST, status=1)["reason"]


@pytest.mark.parametrize(
    "original, before, after",
    [
        ("echo ok; exit 4", "echo no; exit 8", "echo ok"),
        ("echo ok", "echo no; echo x >> data", "echo ok; rm data"),
    ],
)
def test_a_worse_ending_or_a_destroyed_file_is_no_gain(pair, original, before, after):
    pair.write("data", "1")
    pair.set_up(original, before).start_history()
    pair.write("new.sh", after)
    assert "is further off" in pair.json("fix", FIRST, status=1)["reason"]


def test_the_original_is_held_against_a_revision_from_before_the_workspace(pair):
    pair.write("old.sh", "echo a")
    pair.start_history()
    pair.set_up("echo b", "echo b # new")
    assert "the original is changed" in pair.failing_checks(*SINCE)["goalpost:old.sh"]


def test_without_a_commit_a_stop_still_sees_a_loosening(pair, monkeypatch):
    monkeypatch.setattr(handlers, "run_checks", check_process.run_checks)
    pair.set_up("echo a,1,x", "echo a,1,x # new", TABLE, comparison=RECORDED).record()
    handlers.start(read_workspace(pair.root), {"session_id": "s"})
    pair.append("new.sh", "\n")
    assert handlers.NO_COMMIT in handlers.stop(read_workspace(pair.root), {"session_id": "s"}).message
    pair.write("new.sh", "echo a,2,x")
    pair.replace("lastro.toml", "key = ", 'ignore = ["v"], key = ')
    answer = handlers.stop(read_workspace(pair.root), {"session_id": "s"})
    assert not answer.may_stop and "output is changed" in answer.message


def test_an_imported_recording_that_was_edited_is_no_evidence(pair):
    pair.set_up("", "echo a,2,x", TABLE, comparison=RECORDED)
    pair.write("row.csv", "k,v,note\na,1,x\n")
    pair.json("lab", "import", FIRST, "row.csv", "--out", "recordings/a")
    trace = pair.root / "recordings/a/events.jsonl"
    trace.write_bytes(trace.read_bytes().replace(b"\n", b"\r\n"))
    pair.compare("fail")
    pair.replace("recordings/a/events.jsonl", '"v":"1"', '"v":"2"')
    assert "was edited or damaged" in pair.diagnosis("inconclusive")


def test_a_gap_in_the_second_run_that_a_fix_only_uncovers_does_not_count_against_it(pair, in_this_process):
    pair.set_up("cat >> log", "echo wrong > log", comparison=RECORDED).record()
    pair.start_history()
    pair.write("new.sh", "cat > log")
    assert pair.json("fix", FIRST)["verdict"] == "accepted"
    assert "second run" in pair.diagnosis("fail")


def test_a_fix_that_breaks_the_second_run_is_rejected(pair):
    pair.set_up("cat > out; echo 1", "cat > out; echo 2", comparison=RECORDED).record()
    pair.start_history()
    pair.write("new.sh", "cat >> out; echo 1")
    assert "second run" in pair.json("fix", FIRST, status=1)["reason"]
