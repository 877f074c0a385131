"""The hooks and the MCP entry, started as the agents' clients start them."""

import json
import os
import shutil
import subprocess
import tomllib

import pytest
from program_pair import RECORDED

from lastro.loop.checks import process as check_process
from lastro.loop.hooks import handlers
from lastro.loop.setup import clients
from lastro.loop.setup.clients import HOOK_FILES, LAUNCHER

CLAUDE, CODEX = HOOK_FILES


@pytest.fixture
def project(pair):
    pair.write("old.sh", "echo a")
    pair.write("new.sh", ". ./lib.sh")
    pair.write("lib.sh", "echo a")
    pair.write(".gitignore", "lib.sh\n")
    pair.write("nested/lastro.toml", "")
    (pair.root / ".codex").mkdir()
    pair.json("init", "--original", "sh old.sh", "--remake", "sh new.sh")
    pair.replace("lastro.toml", 'like = "original"', 'like = "original"\nuses = "lib.sh"')
    pair.start_history()
    return pair


def fire(project, file, name, folder, **event):
    """With a PATH that lacks Lastro. Only Claude Code says where the project is."""
    command = json.loads((project.root / file).read_text())["hooks"][name][0]["hooks"][0]["command"]
    variables = {"PATH": os.defpath, **({"CLAUDE_PROJECT_DIR": str(project.root)} if file == CLAUDE else {})}
    given = json.dumps({"session_id": "s", "cwd": str(folder), **event})
    return subprocess.run(command, shell=True, input=given, env=variables, cwd=folder, text=True, capture_output=True)


@pytest.mark.parametrize("file", HOOK_FILES)
def test_the_hooks_find_the_project_and_lastro_from_a_nested_workspace(project, file):
    nested = project.root / "nested"
    assert "The remake prints what the original prints" in fire(project, file, "SessionStart", nested).stdout
    quiet = fire(project, file, "Stop", nested)
    assert (quiet.returncode, quiet.stdout) == (0, "")
    project.write("lib.sh", "echo b")
    refusal = fire(project, file, "Stop", nested)
    assert refusal.returncode == 2 and "line[1].text is 'a'" in refusal.stderr


def test_the_worktree_that_the_agent_has_entered_is_the_one_measured(project):
    worktree = project.root.parent / "worktree"
    project.git("worktree", "add", "--quiet", str(worktree))
    (worktree / "new.sh").write_text("echo b")
    assert "line[1].text is 'a'" in fire(project, CLAUDE, "Stop", worktree).stderr


def test_a_lastro_that_cannot_be_found_is_not_silent(project):
    shutil.rmtree(project.root / ".lastro")
    refusal = fire(project, CLAUDE, "Stop", project.root)
    assert refusal.returncode == 2 and "Lastro was not found" in refusal.stderr
    again = fire(project, CLAUDE, "Stop", project.root, stop_hook_active=True)
    assert again.returncode == 0 and "not found" in json.loads(again.stdout)["systemMessage"]


def test_the_same_files_are_measured_once_and_a_pass_is_json_or_nothing(project, monkeypatch, in_this_process):
    orders = []
    monkeypatch.setattr(
        handlers, "run_checks", lambda *given, **_: orders.append(given) or check_process.run_checks(*given)
    )
    project.write("lib.sh", "echo  a")
    first, second = (project.call("hook", "stop", event={"session_id": "s"}) for _ in range(2))
    assert first[0] == 0 and "3 passed" in json.loads(first[1])["systemMessage"]
    assert second[:2] == (0, "") and len(orders) == 1
    project.write("lib.sh", "echo b")
    assert [project.call("hook", "stop", event={"session_id": "s"})[0] for _ in range(2)] == [2, 2]
    assert len(orders) == 2


def test_a_session_whose_start_was_missed_is_not_passed_in_silence(pair):
    pair.set_up("echo a", "echo b").start_history()
    assert "has not checked its commits" in json.loads(pair.call("hook", "stop", event={})[1])["systemMessage"]


def test_a_page_that_the_remake_reads_is_part_of_it(pair):
    pair.write("docs/rates.md", "a\n")
    pair.set_up("echo a", "cat docs/rates.md", comparison=RECORDED).record()
    pair.start_history()
    pair.write("docs/rates.md", "b\n")
    assert pair.call("hook", "stop", event={})[0] == 2


def test_the_mcp_entries_start_lastro_without_it_on_path(project):
    codex = tomllib.loads((project.root / ".codex/config.toml").read_text())["mcp_servers"]["lastro"]
    assert {"LASTRO_HOST", "SSH_AUTH_SOCK"} <= set(codex["env_vars"])
    for server in (codex, json.loads((project.root / ".mcp.json").read_text())["mcpServers"]["lastro"]):
        words = [word.replace("${CLAUDE_PROJECT_DIR:-.}", str(project.root)) for word in server["args"]]
        printed = subprocess.check_output([server["command"], *words, "--help"], env={"PATH": os.defpath}, cwd="nested")
        assert printed.startswith(b"Usage: lastro mcp")


def test_no_committed_file_has_a_path_of_this_machine(project):
    assert (
        project.git("grep", "--files-with-matches", "-e", "python", "-e", str(project.root.parent)) == f"{LAUNCHER}\n"
    )


def test_an_edit_of_the_launcher_is_a_goalpost(project):
    project.write(LAUNCHER, "exit 0")
    assert list(project.failing_checks("--since", "HEAD")) == [f"goalpost:{LAUNCHER}"]


def hooks_of(workspace, event):
    return json.loads((workspace.root / CLAUDE).read_text())["hooks"][event]


@pytest.mark.excused
def test_without_sh_the_hooks_run_in_powershell(pair, need, monkeypatch):
    def stop(**event):
        (hook,) = hooks_of(pair, "Stop")[0]["hooks"]
        assert hook["shell"] == "powershell"
        variables = {"PATH": os.defpath, "HOME": str(pair.root.parent), "CLAUDE_PROJECT_DIR": str(pair.root)}
        variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        words = [powershell, "-NoProfile", "-NonInteractive", "-Command", hook["command"]]
        return subprocess.run(
            words, input=json.dumps(event), env=variables, cwd=pair.root.parent, text=True, capture_output=True
        )

    powershell = need("pwsh")
    monkeypatch.setattr(clients, "find_sh", lambda: None)
    pair.set_up("echo a", "echo a # new", comparison=RECORDED).record()
    pair.json("init")
    pair.start_history()
    pair.write("new.sh", "echo b")
    refusal = stop()
    assert refusal.returncode == 2 and "line[1].text is 'a'" in refusal.stderr
    again = stop(stop_hook_active=True)
    assert again.returncode == 0 and "does not pass" in json.loads(again.stdout)["systemMessage"]
    shutil.rmtree(pair.root / ".lastro")
    missing = stop()
    assert missing.returncode == 1 and "Lastro was not found" in missing.stderr


def test_hooks_that_need_a_missing_sh_are_kept_with_a_warning(project, monkeypatch):
    monkeypatch.setattr(clients, "find_sh", lambda: None)
    done = project.json("init")
    assert [done["files"][name] for name in HOOK_FILES] == ["kept", "kept"]
    assert [name in warning for name, warning in zip(HOOK_FILES, done["warnings"], strict=True)] == [True, True]


def test_the_commands_of_both_shell_tools_are_logged_after_an_upgrade_too(project):
    assert [group["matcher"] for group in hooks_of(project, "PostToolUse")] == ["Bash|PowerShell"]
    project.replace(CLAUDE, "Bash|PowerShell", "Bash")
    project.json("init")
    assert [group["matcher"] for group in hooks_of(project, "PostToolUse")] == ["Bash|PowerShell"]
