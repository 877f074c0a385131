"""However an engine breaks down, the run is inconclusive, keeps its evidence, and leaves no process behind."""

import os
import signal
import subprocess
import time

import pytest

from lastro.core.processes import tree as process_tree
from lastro.lab import EngineError
from lastro.lab.protocol import client, connection


def wait_until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def assert_broke_down(mock_engine, result, cause, last_words="the glaze is running"):
    assert result.verdict == "inconclusive"
    assert cause in result.problem
    assert last_words in result.problem.partition("The end of its stderr")[2]
    assert [event["tick"] for event in mock_engine.events("heated")] == [1, 2, 3]
    assert not mock_engine.events("end")
    assert mock_engine.noted("helper")
    assert not mock_engine.survivors()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "it ended (signal 9"),
        ("fail", "it ended (exit status 7)"),
        ("quit", "keep answering until stdin closes"),
        ("endless line", "line 10 of its output is longer than 16 MiB"),
        ("endless events", "more than 5,000 lines"),
        ("endless blanks", "more than 5,000 lines"),
    ],
)
def test_crashes_and_floods(mock_engine, monkeypatch, fault, cause):
    monkeypatch.setattr(connection, "ANSWER_LINES_MAX", 5_000)
    assert_broke_down(mock_engine, mock_engine.run(setup={"fault": fault}), cause)


@pytest.mark.parametrize(
    ("fault", "cause", "last_words"),
    [
        ("hang", "no answer within 2 s", "the glaze"),
        ("deaf", "no answer within 2 s", "the glaze"),
        ("drip", "no answer within 2 s", "the glaze"),
        ("no newline", "left line 10 without its newline: '{}'", "the glaze"),
        ("endless stderr", "no answer within 2 s", "it is too hot"),
    ],
)
def test_hangs(mock_engine, monkeypatch, fault, cause, last_words):
    monkeypatch.setattr(process_tree, "GRACE_S", 0.3)
    mock_engine.enter(timeout_s=2)
    result = mock_engine.run(setup={"fault": fault})
    assert_broke_down(mock_engine, result, cause, last_words)
    assert len(result.problem) < 3_000


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [(connection, "ANSWER_BYTES_MAX", "MiB without answering"), (client, "RUN_BYTES_MAX", "the run has printed more")],
)
def test_limits_on_bytes(mock_engine, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 5_000)
    assert mock_engine.run().verdict == "pass"
    assert cause in mock_engine.run(setup={"print": [" " * 5_000]}).problem


def test_an_engine_that_stops_reading_cannot_block_a_long_ask(mock_engine):
    mock_engine.enter(timeout_s=2)
    mock_engine.configure(flaw="stops reading")
    with pytest.raises(EngineError, match="failed at 'plan': it gave no answer"):
        mock_engine.run(setup={"print": ["x" * 1_000_000]})
    assert not mock_engine.survivors()


def test_a_crash_in_the_last_step_is_not_a_pass(mock_engine):
    assert mock_engine.run(setup={"fault": "crash"}, stop_when="t >= 3").verdict == "inconclusive"


def test_one_breakdown_spoils_no_other_scenario(mock_engine):
    for name, setup in (("a", {}), ("b", {"fault": "crash"}), ("c", {})):
        mock_engine.write(f"scenarios/{name}.json", setup=setup)
    status, suite = mock_engine.bench.lastro_json("lab", "run", "--jobs", 1)
    assert (status, [each["verdict"] for each in suite["results"]]) == (3, ["pass", "inconclusive", "pass"])
    assert not mock_engine.survivors()


@pytest.mark.parametrize("scenarios", [1, 2])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_an_interrupt(mock_engine, number, scenarios):
    files = [mock_engine.write(f"{index}.json", setup={"fault": "hang"}) for index in range(scenarios)]
    command = [mock_engine.bench.command, "lab", "run", *files, "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as lastro:
        wait_until(lambda: len(mock_engine.noted("hanging")) == scenarios)
        (os.killpg if number == signal.SIGINT else os.kill)(lastro.pid, number)
    if number == signal.SIGKILL:
        wait_until(lambda: not mock_engine.survivors())
    else:
        assert (lastro.returncode, mock_engine.survivors()) == (128 + number, [])
