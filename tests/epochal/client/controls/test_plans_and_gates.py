"""Planned foundations, and gates that are wider than a tile."""

import pytest
from client_driver import ClientDriver

from epochal.client.world.gates import OPEN, GateShape
from epochal.client.world.scene import WallLink
from epochal.sim.kernel.enums import Task


def test_a_plan_is_marked_and_is_cancelled_without_a_collapse(tmp_path):
    client = ClientDriver.with_entities(tmp_path, ("blue", "Citizen", [20.5, 20.5]))
    client.key("Tab", "E")
    client.click(23.5, 20.5)
    client.wait(0.1)
    assert client.session.scene.entities["is_planned"].tolist() == [False, True]
    client.click(23.5, 20.5)
    assert client.control("facts").text.startswith("Planned")
    client.key("Delete")
    client.wait(0.05)
    assert len(client.session.scene.entities) == 1 and not len(client.session.scene.deaths)


def test_a_gate_is_previewed_built_and_picked_across_its_span_and_joins_its_walls(tmp_path):
    walls = [("blue", "Wall - Copper", [20.5, y + 0.5]) for y in range(17, 24)]
    client = ClientDriver.with_entities(tmp_path, ("blue", "Citizen", [21.5, 20.5]), *walls)
    client.key("Tab")
    client.press("Gate - Copper")
    client.hover_over(20.5, 20.5)
    shape = GateShape(2, 2, True).links
    assert client.app.overlay().ghost.links == [shape]
    client.click(20.5, 20.5)
    for _ in range(100):
        client.wait(0.05)
        assert not len(client.session.scene.deaths)
    entities = client.session.scene.entities
    links = dict(entities[entities["x"] == 20.5][["y", "links"]].tolist())
    assert links == {17.5: WallLink.SOUTH, 20.5: shape | OPEN, 23.5: WallLink.NORTH}
    client.click(20.5, 18.5)
    client.key("L")
    client.wait(0.1)
    assert client.session.selected_entities["links"].tolist() == [shape]


@pytest.mark.parametrize("is_far_one_idle", [True, False])
def test_g_at_a_wall_sends_the_idle_or_else_the_nearest_to_make_a_gate(tmp_path, is_far_one_idle):
    walls = [("blue", "Wall - Copper", [20.5, y + 0.5]) for y in range(17, 24)]
    citizens = [("blue", "Citizen", [x, 20.5]) for x in (23.5, 28.5)]
    client = ClientDriver.with_entities(tmp_path, *citizens, *walls)
    client.session.order("move", client.entities("Citizen")[: 1 if is_far_one_idle else 2], to=[50, 20])
    client.wait(0.1)
    client.click(20.5, 20.5)
    client.key("G")
    client.wait(0.1)
    assert client.positions("Gate - Copper") == [(20.5, 20.5)]
    builds = client.entities("Citizen")["order"]["task"] == Task.BUILD
    assert builds.tolist() == [not is_far_one_idle, is_far_one_idle]
