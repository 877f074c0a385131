"""A long session under Wine. With Frida's `writeVolatile`, about one request in 13,000 hung it on a busy machine."""

import os
from contextlib import chdir

import pytest

from lastro.live.session.launch_and_attach import launch

pytestmark = [
    pytest.mark.excused,
    pytest.mark.skipif(not os.environ.get("LASTRO_SOAK"), reason="takes minutes; set LASTRO_SOAK=1, and pass -n 5"),
]


@pytest.mark.parametrize("_session", range(5))
def test_thousands_of_orders_do_not_hang_the_program(new_workspace, _session):
    workspace = new_workspace()
    workspace.write_profile(constants={"allocator": workspace.game.address("??2@YAPAXI@Z")})
    with chdir(workspace.root), launch("empire-earth") as session:
        session.inject("select", 0x1000001, 0x1000002)
        for _ in range(2_000):
            before = session.ticks
            session.evaluate("[formation(0), settle()]")
            assert session.ticks > before
