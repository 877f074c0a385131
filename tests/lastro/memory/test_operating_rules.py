"""Rules and their checks."""

from pathlib import Path

import pytest
from memory_commands import add, commit, git, query, run, save

from lastro.lab import BadInputError
from lastro.memory import posix_shell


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
        (r"""! grep -rE "price = \w+t\(" . && test 'a\\b "c"' = "a\\\\b \"c\"" """, "holds", 0),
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
    assert "timed out after 0.2 s" in run("rules", "check")[1]["rules"][0]["reason"]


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


@pytest.mark.parametrize(
    ("check", "status", "reason"),
    [
        ("""python -c "import os, sys; sys.exit(os.path.exists('src/bad.py'))" """, "holds", ""),
        ("! grep -r float src", "inconclusive", "needs a POSIX shell"),
        ('test "$HOME"', "inconclusive", "needs a POSIX shell"),
        ("no-such-program src", "inconclusive", "'no-such-program' was not found"),
    ],
)
def test_without_a_shell_only_a_simple_command_runs(monkeypatch, check, status, reason):
    monkeypatch.setattr(posix_shell, "find_sh", lambda: None)
    rule(check)
    (result,) = run("rules", "check")[1]["rules"]
    assert result["status"] == status and reason in result["reason"]


@pytest.mark.parametrize("git_program", ["cmd/git.exe", "mingw64/bin/git.exe"])
def test_on_windows_the_shell_is_found_beside_git(tmp_path, monkeypatch, git_program):
    with monkeypatch.context() as patch:
        patch.setattr(posix_shell.sys, "platform", "win32")
        patch.setattr(posix_shell.shutil, "which", {"git": str(tmp_path / "Git" / git_program)}.get)
        assert posix_shell.find_sh() is None
        sh = save(tmp_path / "Git/bin/sh.exe", "")
        assert posix_shell.find_sh() == str(sh)
