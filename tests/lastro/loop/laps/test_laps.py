"""`lastro loop`, with scripts as agents."""

import psutil
import pytest
from example_workspace import HALVES, WHOLE

from lastro.core.processes.tree import is_alive

FIXES = "sed -i 's/+ 0/+ 50/' new.sh"


def laps(project, script, *options, status):
    head = project.git("rev-parse", "HEAD")
    answer = project.json("loop", "--agent", project.agent(script), *options, status=status)
    assert project.git("rev-parse", "HEAD") == head and len(project.git("worktree", "list").splitlines()) == 1
    assert project.git("status", "--porcelain", "--", ".", ":!knowledge") == ""
    return answer["laps"]


def test_a_fix_is_left_on_a_branch(project):
    finding = "lastro findings add --title 'Halves go up' --topic rounding --evidence 'runtime: seen'"
    (lap,) = laps(
        project, f"cat > ../../task; grep -q 'open question' ../../task && {FIXES} && {finding}", "--laps", 3, status=0
    )
    assert (lap["verdict"], lap["files"], lap["before"]["record.order"], lap["after"]) == (
        "accepted",
        ["new.sh"],
        2,
        {},
    )
    assert not (project.root / "knowledge").exists()
    project.git("checkout", lap["branch"])
    assert project.failing_checks("--since", "main", status=0) == {}
    assert (project.root / lap["record"]).is_file() and project.json("findings", "show", lap["notes"][0])["cite"]


@pytest.mark.parametrize(
    "script, words",
    [
        ("sed -i 's/+ 0/- 100/' new.sh", "worse: "),
        ("echo 'kill -9 $$' > new.sh", "the remake crashed: signal 9"),
        ("echo 'echo order,cents' > new.sh", "worse: "),
        ("sed -i 's/+ 0/+ 50 + ($2 > 999) * 100/' new.sh", f"it breaks comparison:{WHOLE}"),
        (f"""sed -i 's/"sum": 1/"sum": 9, "record.order": "any"/' {HALVES}""", "loosened from 1 to 9"),
        ("cp new.sh old.sh; lastro lab record --again", "recorded again"),
        (f"{FIXES}; echo nonsense > lastro.toml", "cannot be measured"),
        (f"{FIXES}; rm .git; exit 4", "ended with exit status 4"),
    ],
)
def test_a_change_is_rejected_and_recorded(project, script, words):
    (lap,) = laps(project, script, status=1)
    assert (lap["verdict"], lap["branch"]) == ("rejected", None) and words in lap["reason"]
    assert "```diff" in (project.root / lap["record"]).read_text() and project.git("branch") == "* main\n"
    assert project.git("diff", "--stat", "HEAD", f"refs/lastro/{lap['id']}")
    assert [fix["id"] for fix in project.json("next")["items"][0]["rejected_fixes"]] == [lap["id"]]


def test_an_agent_that_hangs_is_ended_with_all_that_it_started(project):
    file = project.root.parent / "pid"
    (lap,) = laps(project, f"echo thinking; sleep 600 & echo $! > '{file}'; wait", "--timeout", 1, status=1)
    assert (lap["verdict"], lap["reason"]) == ("rejected", "the agent timed out after 1 s")
    assert (project.root / lap["log"]).read_text() == "thinking\n"
    pid = int(file.read_text())
    assert not (psutil.pid_exists(pid) and is_alive(psutil.Process(pid)))


def test_laps_learn_from_rejections_and_build_on_each_other(project):
    script = """
    if ! grep -q 'already tried: X-' "$LASTRO_PROMPT"; then sed -i 's/+ 0/- 100/' new.sh
    elif grep -q '+ 0' new.sh; then sed -i 's/+ 0/+ ($2 > 99) * 50/' new.sh
        git -c user.name=a -c user.email=a@b.c commit -qam Half
    else cp old.sh new.sh; fi"""
    done = laps(project, script, "--laps", 3, status=0)
    assert [lap["verdict"] for lap in done] == ["rejected", "accepted", "accepted"]
    assert project.git("rev-parse", f"{done[2]['branch']}^") == project.git("rev-parse", done[1]["branch"])


def test_a_lap_that_stops_at_an_open_question_keeps_it(project):
    (lap,) = laps(project, "lastro canon ask 'Which way do halves go?' --topic rounding", status=1)
    assert lap["verdict"] == "no effect" and lap["notes"][0] in project.git("show", lap["branch"])


def test_a_loop_needs_a_commit_and_an_agent(project):
    assert "cannot be started" in project.json("loop", "--agent", "no-such-agent", status=2)
    assert "needs a shell" in project.json("loop", "--agent", "a && b", status=2)
    assert len(project.git("worktree", "list").splitlines()) == 1
    project.git("checkout", "--orphan", "new")
    assert "commit it" in project.json("loop", "--agent", "true", status=2)
