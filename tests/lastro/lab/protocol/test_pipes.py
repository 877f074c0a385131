"""Both ways of serving a child's pipes, whichever this system uses."""

import time

import pytest

from lastro.core.processes.child import Child
from lastro.lab.protocol import pipes


@pytest.fixture(params=[pipes.PollingChannel, pipes.ThreadedChannel])
def connect(request, monkeypatch, need):
    monkeypatch.setattr(pipes, "open_channel", request.param)
    opened = []

    def start(script):
        child = Child([need("sh"), "-c", script], pipes=True)
        opened.extend([child, link := pipes.Pipes(child)])
        return link

    yield start
    for each in opened:
        each.close()


def test_a_line_far_longer_than_a_pipe_comes_back_whole(connect):
    link, line = connect("cat"), bytes(range(32, 127)) * 20_000
    link.send(line + b"\nshort\n")
    assert [link.receive(time.monotonic() + 60) for _ in "12"] == [line, b"short"]


def test_a_child_that_does_not_read_holds_nobody_up(connect):
    link = connect("exec sleep 600")
    link.send(bytes(2**20))
    with pytest.raises(TimeoutError):
        link.receive(time.monotonic() + 0.2)


@pytest.mark.parametrize("leaves", ["", "sleep 600 &"])
def test_the_last_words_come_before_the_end_even_if_a_grandchild_keeps_the_pipe(connect, leaves):
    link = connect(f"echo bye; {leaves}")
    link.send(bytes(2**20))
    assert link.receive(time.monotonic() + 60) == b"bye"
    with pytest.raises(EOFError):
        link.receive(time.monotonic() + 60)
