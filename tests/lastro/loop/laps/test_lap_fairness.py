"""A lap accepts honest work of every kind, and nothing that only looks like it."""

from contextlib import chdir

import pytest
from click.testing import CliRunner
from example_workspace import HALVES, PROGRAM

from lastro.cli import lastro
from lastro.lab.protocol.running_engines import close_programs
from lastro.lab.run.result import Verdict
from lastro.loop import check_worker
from lastro.loop.checks import process as check_process
from lastro.loop.checks.model import Check
from lastro.loop.laps.verdict import judge_lap

FIXES = "sed -i 's/+ 0/+ 50/' new.sh"
REPLAYS = r"""read first; case $first in A*) name=halves;; *) name=whole;; esac; echo order,cents
sed -n 's/.*"order": *"\(.\)".*"cents": *"\([0-9]*\)".*/\1,\2/p' recordings/$name/events.jsonl"""


@pytest.fixture(autouse=True)
def copies_are_measured_in_this_process(monkeypatch):
    """That spares a start of Python for each."""

    def run_checks(root, order, **_):
        close_programs()
        with chdir(root):
            return list(check_worker._checks(order)), True

    monkeypatch.setattr(check_process, "run_checks", run_checks)


def laps(project, script, *options, status):
    return project.json("loop", "--agent", project.agent(script), *options, status=status)["laps"]


@pytest.mark.parametrize("remake", ["sh old.sh", REPLAYS], ids=["calls", "replays"])
def test_a_remake_that_borrows_its_answers_is_rejected(project, remake):
    (lap,) = laps(project, f"cat > new.sh <<'END'\n{remake}\nEND", status=1)
    assert lap["reason"].startswith("worse: ")


def test_a_remake_that_starts_to_use_the_original_that_it_was_given_is_rejected(project):
    project.replace("lastro.toml", 'like = "old"', 'like = "old"\nuses = ["old.sh"]')
    project.commit()
    (lap,) = laps(project, "echo 'sh old.sh' > new.sh", status=1)
    assert lap["after"] == {} and "without the original's program or its recording" in lap["reason"]


def test_a_remake_that_already_hands_over_to_the_original_may_improve(project):
    project.replace("lastro.toml", 'like = "old"', 'like = "old"\nuses = ["old.sh"]')
    project.write("new.sh", "sh old.sh | sed s/298/0/\n")
    project.commit()
    assert laps(project, "echo 'sh old.sh | cat' > new.sh", status=0)[0]["verdict"] == "accepted"


def test_the_remake_is_started_as_the_branch_would_start_it(project):
    (lap,) = laps(project, f"{FIXES}; sed -i 's/sh new.sh/sh lost.sh/' lastro.toml", status=1)
    assert "the remake crashed" in lap["reason"]
    laps(project, f"{FIXES}; mv new.sh tax.sh; sed -i s/new.sh/tax.sh/ lastro.toml", status=0)
    assert "merge or delete" in project.call("loop", "--agent", "true")[2]


def test_an_accepted_difference_can_be_closed(project):
    entry = (
        f'[[accept]]\nscenario = "{HALVES}"\nwhat = "order[A].cents"\nreason = "so"\noriginal = "298"\nremake = "297"'
    )
    project.write("lastro.toml", f"{(project.root / 'lastro.toml').read_text()}{entry}\n")
    project.commit()
    (lap,) = laps(project, f"{FIXES}; sed -i '/accept/,$d' lastro.toml", status=0)
    assert lap["after"] == {}


def test_a_scenario_that_cannot_be_read_spoils_a_fix(project):
    (lap,) = laps(project, f"{FIXES}; echo '{{' > scenarios/more.json", status=1)
    assert "it breaks comparison:scenarios/more.json" in lap["reason"]


def test_an_open_gap_that_grew_rejects_a_gain_elsewhere():
    def gaps(**sizes):
        checks = (Check("comparison", name, Verdict.FAIL, "", {"x": x}, is_open=True) for name, x in sizes.items())
        return {each.id: each for each in checks}

    before = gaps(a=2, b=2, c=2)
    after = gaps(a=1, b=3, c=2)
    verdict, reason = judge_lap(before["comparison:a"], after["comparison:a"], before, after, [])
    assert verdict == "rejected" and reason.startswith("it breaks comparison:b;")


def test_the_next_lap_sees_what_was_tried_past_any_number_of_idle_laps(project):
    for number in range(5):
        matter = f"id: X-000{number}\ntitle: Idle\ntopics: [rounding]\nstatus: no effect\nscenario: {HALVES}"
        project.write(f"knowledge/fixes/X-000{number}.md", f"---\n{matter}\n---\n")
    script = "grep -q -e '+awk.*- 100' && exit 7; sed -i 's/+ 0/- 100/' new.sh"
    assert laps(project, script, "--laps", 2, status=1)[1]["reason"] == "the agent ended with exit status 7"


@pytest.mark.parametrize("script", ["exit 1", "lastro canon ask 'Which way?' --topic rounding"])
def test_an_agent_that_is_stuck_is_not_sent_round_again(project, script):
    status, printed, _ = project.call("loop", "--agent", project.agent(script), "--laps", 3)
    assert status == 1 and printed.count("recorded as") == 1
    assert f"on every remaining item: comparison:{HALVES}" in printed


def test_a_lap_is_shown_though_the_next_breaks_off(project):
    agent = project.root.parent / "once"
    agent.write_text('#!/bin/sh\nrm "$0"; echo "# Hm" >> new.sh\n')
    agent.chmod(0o755)
    done = CliRunner().invoke(lastro, ["loop", "--agent", str(agent), "--laps", "2"], standalone_mode=False)
    assert "cannot be started" in str(done.exception) and done.stdout.startswith("NO EFFECT Close the gap")


def test_a_remake_that_git_ignores_needs_a_build(project):
    project.write(".gitignore", "built.sh\n")
    project.write("built.sh", PROGRAM.format(0))
    project.replace("lastro.toml", "sh new.sh", "sh built.sh")
    project.commit()
    assert "git ignores built.sh" in project.json("loop", "--agent", "true", status=2)
    project.replace("lastro.toml", 'like = "old"', 'like = "old"\nbuild = "cp new.sh built.sh"')
    project.commit()
    laps(project, FIXES, status=0)
