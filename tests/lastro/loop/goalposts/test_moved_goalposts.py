"""Goalposts in scenarios, recordings, findings and rules, as `lastro check --since` finds them."""

import shutil

import pytest
from example_workspace import HALVES, PROGRAM, RULE, WHOLE, claim


def loosen_claim(project):
    (file,) = project.root.glob("knowledge/findings/*")
    project.replace(file, "  tuning:", "  tolerance: 5%\n  tuning:")


def rerecord(project):
    project.write("old.sh", PROGRAM.format(0))
    project.json("lab", "record", "--again")
    project.git("checkout", "old.sh")


MOVES = {
    "tolerance of sum is loosened from 1 to 2": lambda project: project.edit(HALVES, tolerance={"sum": 2}),
    "from 1 to 0.5%": lambda project: project.edit(HALVES, tolerance={"sum": "0.5%"}),
    "record.order is loosened from none to any": lambda project: project.edit(WHOLE, tolerance={"record.order": "any"}),
    "`sum == 1190` is removed": lambda project: project.edit(WHOLE, **{"assert": ["sum < 2000"]}),
    "`sum < 2000` is removed or loosened": lambda project: project.replace(WHOLE, "2000", "2001"),
    "measure sum is changed": lambda project: project.edit(WHOLE, measure={"sum": "1190"}),
    "its setup is changed": lambda project: project.edit(HALVES, setup={"input": ["C 100"]}),
    "scenario is removed": lambda project: (project.root / HALVES).unlink(),
    "recorded again": rerecord,
    "recording is removed": lambda project: shutil.rmtree("recordings/whole"),
    "the original is changed": lambda project: project.write("old.sh", PROGRAM.format(0)),
    "the original 'old' is changed": lambda project: project.replace("lastro.toml", "sh old.sh", "sh new.sh"),
    "remake is no longer new": lambda project: project.replace("lastro.toml", 'remake = "new"', 'remake = "old"'),
    "no longer compared": lambda project: project.replace("lastro.toml", '"scenarios"\n', f'"{WHOLE}"\n'),
    "no longer fail the gate": lambda project: project.replace("lastro.toml", "[[goals]]", 'open = "."\n[[goals]]'),
    "goal 'Totals match' is removed": lambda project: project.replace("lastro.toml", "Totals match", "Anything"),
    "newly accepted": lambda project: project.replace(
        "lastro.toml", "[[goals]]", f'[[accept]]\nscenario = "{HALVES}"\nwhat = "sum"\nreason = "so"\n[[goals]]'
    ),
    "is deleted": lambda project: shutil.rmtree("knowledge/findings"),
    "is loosened, changed or removed": loosen_claim,
    "rule is removed": lambda project: shutil.rmtree("knowledge/rules"),
    "check or its example is changed": lambda project: project.replace(
        "knowledge/rules/pennies.toml", "*.sh", "bad.sh"
    ),
}
SINCE = "--since", "HEAD", "--only", "goalpost"


@pytest.fixture
def known(project):
    project.write("knowledge/rules/pennies.toml", RULE)
    finding = project.add_finding("The sum", *claim(1190))
    project.commit()
    return finding


@pytest.mark.parametrize("words", MOVES)
def test_a_moved_goalpost_is_caught(project, known, words):
    MOVES[words](project)
    assert words in "\n".join(project.failing_checks(*SINCE).values())


def test_honest_work_moves_no_goalpost(project, known):
    project.fix_remake()
    project.edit(HALVES, tolerance={"sum": 0.5, "count": 3}, measure={"sum": 'total( "order.cents" )', "count": "1"})
    project.edit(WHOLE, **{"assert": ["sum<1500", "sum==1190", "exit_status == 0"]})
    project.write("scenarios/new.json", '{"tuning": "production", "setup": {"input": ["E 1"]}}')
    project.add_finding("The sum, again", "--supersedes", known)
    project.json("lab", "record", "--again")
    assert project.failing_checks("--since", "HEAD", status=0) == {}
    project.commit()
    project.git("mv", WHOLE, "scenarios/entire.json")
    project.git("mv", "recordings/whole", "recordings/entire")
    assert project.failing_checks(*SINCE, status=0) == {}
    assert "not a revision" in project.json("check", "--since", "nowhere", status=2)
