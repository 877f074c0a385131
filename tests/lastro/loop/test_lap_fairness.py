"""A lap accepts honest work of every kind, and nothing that only looks like it."""

from contextlib import chdir

import pytest
from click.testing import CliRunner
from shop_support import HALVES, PROGRAM

from lastro.cli import lastro
from lastro.lab.protocol.running_engines import forget_programs
from lastro.lab.run.result import Verdict
from lastro.loop import check_worker
from lastro.loop.checks import process as check_process
from lastro.loop.checks.model import Check
from lastro.loop.laps.verdict import judge

FIXES = "sed -i 's/+ 0/+ 50/' new.sh"
REPLAYS = r"""read first; case $first in A*) name=halves;; *) name=whole;; esac; echo order,cents
sed -n 's/.*"order": *"\(.\)".*"cents": *"\([0-9]*\)".*/\1,\2/p' recordings/$name/events.jsonl"""


@pytest.fixture(autouse=True)
def copies_are_measured_in_this_process(monkeypatch):
    """That spares a start of Python for each."""

    def run_checks(root, order, **_):
        forget_programs()
        with chdir(root):
            return list(check_worker._checks(order)), True

    monkeypatch.setattr(check_process, "run_checks", run_checks)


def laps(shop, script, *options, status):
    return shop.json("loop", "--agent", shop.agent(script), *options, status=status)["laps"]


@pytest.mark.parametrize("remake", ["sh old.sh", REPLAYS], ids=["calls", "replays"])
def test_a_remake_that_borrows_its_answers_is_rejected(shop, remake):
    (lap,) = laps(shop, f"cat > new.sh <<'END'\n{remake}\nEND", status=1)
    assert "makes things worse" in lap["reason"]


def test_so_is_one_that_only_starts_to_use_what_it_was_given(shop):
    shop.replace("lastro.toml", 'like = "old"', 'like = "old"\nuses = ["old.sh"]')
    shop.commit()
    (lap,) = laps(shop, "echo 'sh old.sh' > new.sh", status=1)
    assert lap["after"] == {} and "without the original's program or its recording" in lap["reason"]


def test_a_remake_that_already_hands_over_to_the_original_may_improve(shop):
    shop.replace("lastro.toml", 'like = "old"', 'like = "old"\nuses = ["old.sh"]')
    shop.write("new.sh", "sh old.sh | sed s/298/0/\n")
    shop.commit()
    assert laps(shop, "echo 'sh old.sh | cat' > new.sh", status=0)[0]["verdict"] == "accepted"


def test_the_remake_is_started_as_the_branch_would_start_it(shop):
    (lap,) = laps(shop, f"{FIXES}; sed -i 's/sh new.sh/sh lost.sh/' lastro.toml", status=1)
    assert "the remake crashed" in lap["reason"]
    laps(shop, f"{FIXES}; mv new.sh tax.sh; sed -i s/new.sh/tax.sh/ lastro.toml", status=0)
    assert "merge or delete" in shop.call("loop", "--agent", "true")[2]


def test_an_accepted_difference_can_be_closed(shop):
    entry = (
        f'[[accept]]\nscenario = "{HALVES}"\nwhat = "order[A].cents"\nreason = "so"\noriginal = "298"\nremake = "297"'
    )
    shop.write("lastro.toml", f"{(shop.root / 'lastro.toml').read_text()}{entry}\n")
    shop.commit()
    (lap,) = laps(shop, f"{FIXES}; sed -i '/accept/,$d' lastro.toml", status=0)
    assert lap["after"] == {}


def test_a_scenario_that_cannot_be_read_spoils_a_fix(shop):
    (lap,) = laps(shop, f"{FIXES}; echo '{{' > scenarios/more.json", status=1)
    assert "it breaks comparison:scenarios/more.json" in lap["reason"]


def test_an_open_gap_that_grew_rejects_a_gain_elsewhere():
    def gaps(**sizes):
        checks = (Check("comparison", name, Verdict.FAIL, "", {"x": x}, is_open=True) for name, x in sizes.items())
        return {each.id: each for each in checks}

    before = gaps(a=2, b=2, c=2)
    verdict, reason = judge(before["comparison:a"], before, gaps(a=1, b=3, c=2), [])
    assert verdict == "rejected" and reason.startswith("it breaks comparison:b;")


def test_the_next_lap_sees_what_was_tried_past_any_number_of_idle_laps(shop):
    for number in range(5):
        matter = f"id: X-000{number}\ntitle: Idle\ntopics: [rounding]\nstatus: no effect\nscenario: {HALVES}"
        shop.write(f"knowledge/fixes/X-000{number}.md", f"---\n{matter}\n---\n")
    script = "grep -q -e '+awk.*- 100' && exit 7; sed -i 's/+ 0/- 100/' new.sh"
    assert laps(shop, script, "--laps", 2, status=1)[1]["reason"] == "the agent ended with exit status 7"


@pytest.mark.parametrize("script", ["exit 1", "lastro canon ask 'Which way?' --topic rounding"])
def test_an_agent_that_is_stuck_is_not_sent_round_again(shop, script):
    status, printed, _ = shop.call("loop", "--agent", shop.agent(script), "--laps", 3)
    assert status == 1 and printed.count("recorded as") == 1
    assert f"on all that is left: comparison:{HALVES}" in printed


def test_a_lap_is_shown_though_the_next_breaks_off(shop):
    agent = shop.root.parent / "once"
    agent.write_text('#!/bin/sh\nrm "$0"; echo "# Hm" >> new.sh\n')
    agent.chmod(0o755)
    done = CliRunner().invoke(lastro, ["loop", "--agent", str(agent), "--laps", "2"], standalone_mode=False)
    assert "cannot be started" in str(done.exception) and done.stdout.startswith("NO EFFECT Close the gap")


def test_a_remake_that_git_ignores_needs_a_build(shop):
    shop.write(".gitignore", "built.sh\n")
    shop.write("built.sh", PROGRAM.format(0))
    shop.replace("lastro.toml", "sh new.sh", "sh built.sh")
    shop.commit()
    assert "git ignores built.sh" in shop.json("loop", "--agent", "true", status=2)
    shop.replace("lastro.toml", 'like = "old"', 'like = "old"\nbuild = "cp new.sh built.sh"')
    shop.commit()
    laps(shop, FIXES, status=0)
