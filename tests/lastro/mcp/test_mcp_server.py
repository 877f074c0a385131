"""The server survives whatever a call does, over stdio."""

import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from live_workspace import wait_until

from lastro.core.processes import python_child
from lastro.core.processes.tree import is_alive
from lastro.mcp.answers import ANSWER_BYTES_MAX
from lastro.mcp.truncation import encoded_size


def faulty_run(agent, fault, **arguments):
    scenario = agent.write_scenario(f"../outside/{fault}.json", setup={"fault": fault})
    return {"do": "run", "scenarios": [scenario], **arguments}


def hanging_processes(agent):
    """The engine's process, and one that it started."""
    marker = agent.root / "hanging"
    wait_until(marker.exists)
    pids = map(int, marker.read_text().split())
    marker.unlink()
    return [psutil.Process(pid) for pid in pids]


def test_bad_input_is_an_error_that_keeps_its_message(agent):
    assert "did you mean 'heat.json'" in agent.refusal("lab", do="run", scenarios=["scenarios/haet.json"])
    assert agent.refusal("compare", orignal="old") == "unknown argument 'orignal'; did you mean 'original'?"
    assert "did you mean 'compare'" in agent.refusal("comprae")
    assert "leads outside the workspace" in agent.refusal("lab", do="run", out="../elsewhere")
    assert not (agent.root.parent / "elsewhere").exists()


def test_what_an_engine_prints_is_not_taken_for_the_answer(agent):
    assert agent.call("lab", **faulty_run(agent, "print"))["verdict"] == "pass"


def test_a_printed_warning_is_added_to_the_answer(agent):
    assert agent.call("lab", **faulty_run(agent, "warn"))["warnings"] == ["the element is furred"]


def test_a_crash_is_inconclusive(agent):
    answer = agent.call("lab", **faulty_run(agent, "crash"))
    assert answer["verdict"] == "inconclusive"
    assert "the element burnt out" in answer["error"]["message"]


def test_a_cancelled_call_leaves_no_process_and_held_up_no_other(agent):
    seconds = []

    async def note(progress, total, message):
        seconds.append(progress)

    call = agent.begin("lab", note, **faulty_run(agent, "hang"))
    processes = hanging_processes(agent)
    wait_until(lambda: seconds)
    assert "make the call again" in agent.refusal("more", answer="0" * 8)
    call.cancel()
    wait_until(lambda: not any(map(is_alive, processes)))


def test_a_call_that_takes_too_long_is_given_up(agent):
    answer = agent.call("lab", **faulty_run(agent, "hang", wait_s=0.05))
    assert (answer["verdict"], "raise wait_s" in answer["error"]["message"]) == ("inconclusive", True)
    (agent.root / "hanging").unlink(missing_ok=True)
    servers = [each for each in psutil.Process().children() if is_alive(each) and each.cmdline()[-1:] == ["mcp"]]
    family = [each for server in servers for each in server.children(recursive=True)]
    assert servers
    assert not [each for each in family if is_alive(each) and python_child.__name__ in " ".join(each.cmdline())]


def test_a_server_that_is_ended_leaves_no_process(agent, connect):
    with connect(agent.root) as other:
        call = other.begin("lab", **faulty_run(other, "hang"))
        processes = hanging_processes(other)
        server = next(each for each in processes[0].parents() if each.cmdline()[-1] == "mcp")
        server.terminate()
        wait_until(lambda: not any(map(is_alive, [server, *processes])))
        with pytest.raises(Exception, match="closed"):
            call.result()


def test_a_long_answer_is_cut_and_can_be_read_to_its_end(agent):
    claims = [f"heat > {-number}" for number in range(600)] + ["heat < 0"]
    answer = agent.call("lab", do="run", scenarios=agent.write_scenario("../outside/long.json", **{"assert": claims}))
    assert (answer["verdict"], answer["assertions"][0]["verdict"]) == ("fail", "fail")
    seen, part = answer["assertions"], answer
    while "left_out" in part:
        assert encoded_size(part) <= ANSWER_BYTES_MAX
        (cut,) = part["left_out"]["cuts"]
        assert cut["skip"] + cut["omitted"] == len(claims)
        part = agent.call("more", answer=part["left_out"]["answer"], at=cut["at"], skip=cut["skip"])
        seen += part["value"]
    assert sorted(each["expression"] for each in seen) == sorted(claims)
    assert "did you mean 'assertions'" in agent.refusal("more", answer=answer["left_out"]["answer"], at="/asertions")


def test_without_the_sdk_it_says_what_to_install(tmp_path):
    script = "import sys; sys.modules['mcp'] = None; from lastro.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "mcp"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install -e '.[mcp]'" in done.stderr


def test_another_worktree_is_measured_when_it_is_named(agent, connect, tmp_path):
    repository = tmp_path.resolve() / "repository"
    root, tree = repository / "app", repository / "app/.claude/worktrees/change"
    (root / "scenarios").mkdir(parents=True)
    for name in ("lastro.toml", "old.py", "scenarios/heat.json"):
        shutil.copy(agent.root / name, root / name)
    shutil.copy(Path(__file__).with_name("water_heater_engine.py"), root / "heater.py")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", tree]):
        identity = "-c", "user.name=T", "-c", "user.email=t@example.org"
        subprocess.run(["git", *identity, *words], cwd=repository, check=True, capture_output=True)
    shutil.copy(root / "old.py", tree / "app/heater.py")
    with connect(root) as served:
        first = served.call("compare", original="old")
        assert (first["verdict"], first["workspace"], str(tree) in first["other_worktrees"]) == (
            "fail",
            str(root),
            True,
        )
        for folder in (str(tree), ".claude/worktrees/change/app/scenarios"):
            moved = served.call("compare", original="old", workspace=folder)
            assert (moved["verdict"], moved["workspace"]) == ("pass", str(tree / "app"))
        assert "as `workspace`" in served.refusal("lab", do="run", scenarios=[str(tree / "app/scenarios")])
        for folder in (str(agent.root), str(tmp_path), "no/such", 3):
            assert served.refusal("check", workspace=folder).startswith("workspace: ")
        (tree / "app/lastro.toml").unlink()
        assert "has no lastro.toml" in served.refusal("check", workspace=str(tree))
