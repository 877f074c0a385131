"""Writes to a paused program."""

from importlib import resources

import pytest

from lastro.live.errors import MemoryAccessError
from lastro.live.session.launch_and_attach import launch


@pytest.fixture
def session(example_game):
    with launch("ferry") as session:
        yield session


def test_a_write_to_code_or_to_nowhere_is_refused_and_does_no_harm(session):
    for address in (session.address("base + AT_tick"), 16):
        with pytest.raises(MemoryAccessError, match="nothing can be written"):
            session.memory.write(address, b"\xcc")
    session.step(2)
    assert session.ticks == 2


def test_allocated_memory_takes_a_write_across_its_pages(session):
    data = bytes(range(256)) * 50
    address = session.memory.allocate(len(data))
    session.memory.write(address, data)
    assert session.memory.read(address, len(data)) == data


def test_the_agent_avoids_the_call_that_corrupts_its_heap():
    """`test_empire_soak.py` shows the harm, but takes minutes."""
    assert ".writeVolatile(" not in (resources.files("lastro.live.process") / "agent/requests.js").read_text("utf-8")
