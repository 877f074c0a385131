"""Rules and their checks."""

from pathlib import Path

import pytest
from project import add, commit, git, query, run, save

from lastro.lab import BadInputError


def rule(check, example="src/bad.py"):
    save("../mistake", "price = float(text)\n")
    return run("rules", "add", "Money is never a float", "--check", check, "--example", f"{example}=../mistake")[1]


@pytest.fixture(autouse=True)
def project(in_an_empty_folder, monkeypatch):
    save("project/src/good.py", "price = Decimal(text)\n")
    monkeypatch.chdir("project")


@pytest.mark.parametrize(
    ("check", "status", "exit_status"),
    [
        ("! grep -r float .", "holds", 0),
        ("! grep -r double src", "toothless", 1),
        ("! grep -r Decimal src", "broken", 1),
        ("! no-such-program", "inconclusive", 3),
        ("no-such-program", "inconclusive", 3),
        ("test -f src/bad.py && no-such-program; test $? -ne 127 || exit 127", "inconclusive", 3),
    ],
)
def test_a_check_must_pass_on_the_project_and_fail_on_its_example(check, status, exit_status):
    rule(check)
    code, document = run("rules", "check")
    assert (code, document["rules"][0]["status"]) == (exit_status, status)


def test_a_check_has_git_and_changes_nothing():
    rule("git rev-parse HEAD && ! git grep float && git rm -rf src")
    commit()
    assert run("rules", "check")[0] == 0
    assert (git("status", "--porcelain"), Path("src/good.py").read_text()) == ("", "price = Decimal(text)\n")


def test_a_check_that_hangs_is_ended():
    path = Path(rule("sleep 600")["path"])
    path.write_text("timeout_s = 0.2\n" + path.read_text())
    assert "had not ended after 0.2 s" in run("rules", "check")[1]["rules"][0]["reason"]


def test_nothing_else_runs_a_check(tmp_path):
    rule(f"touch {tmp_path / 'ran'}")
    add("A fact")
    query("money")
    for words in (["findings", "check"], ["findings", "import", save("r.md", "# A\nB")], ["findings", "verify"]):
        run(*words)
    assert run("rules", "list")[1]["rules"][0]["rule"] == "Money is never a float"
    assert not (tmp_path / "ran").exists()
    run("rules", "check")
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("example", ["../out.py", "/tmp/out.py", ".git/config"])
def test_an_example_stays_in_the_project(example):
    with pytest.raises(BadInputError, match="not a file of the project"):
        rule("true", example)


def test_a_broken_rule_is_named_and_the_others_run():
    rule("! grep -r float src")
    save("knowledge/rules/bare.toml", 'rule = "No check"\n')
    status, document = run("rules", "check")
    assert (status, document["rules"][0]["status"], document["problems"][0]["path"]) == (
        2,
        "holds",
        "knowledge/rules/bare.toml",
    )
