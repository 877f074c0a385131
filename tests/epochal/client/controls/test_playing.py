"""Selecting and ordering, through the real input path."""

import numpy as np
import pygame
import pytest
from client_driver import ClientDriver

from epochal.client.audio.sounds import SilentAudio, Sound
from epochal.client.world.scene import EntityAction, WallLink
from epochal.sim.kernel.enums import Formation, Stance, Task

CAPITOL = ("blue", "Capitol", [20, 20])
CITIZEN = ("blue", "Citizen", [22.5, 22.5])
SPEARMEN = ("blue", "Spearman", [18, 23], 4)


def tasks(client, type_name):
    return set(client.entities(type_name, "blue")["order"]["task"].tolist())


def selected_types(client):
    return sorted(client.session.type_names[each] for each in client.session.selected_entities["type"])


def test_click_box_double_click_and_shift_select(tmp_path):
    client = ClientDriver.with_entities(
        tmp_path, CAPITOL, CITIZEN, SPEARMEN, ("blue", "Spearman", [55, 5]), (None, "Tree", [23.5, 18.5])
    )
    client.click(20, 20)
    assert selected_types(client) == ["Capitol"]
    client.select_all()
    assert selected_types(client) == ["Citizen", *["Spearman"] * 4]
    client.click(22.5, 22.5, held=["Shift"])
    assert selected_types(client) == ["Spearman"] * 4
    client.click(23.5, 18.5)
    assert selected_types(client) == ["Tree"] and "wood" in client.control("facts").text
    client.click(*client.positions("Spearman")[0])
    assert len(client.session.selected) == 1
    client.click(*client.positions("Spearman")[0])
    assert len(client.session.selected) == 4
    client.click(17, 17)
    assert not len(client.session.selected)


def test_there_is_no_cap_on_a_selection(tmp_path):
    client = ClientDriver.with_entities(
        tmp_path, ("blue", "Spearman", [25, 25], 3000), ("blue", "Slinger", [10, 10], 20)
    )
    client.key("F2")
    client.select_all()
    assert client.control("name").text == "3,020 selected"
    client.press("group_1")
    client.click(50, 10, button=3)
    client.wait(0.1)
    assert (tasks(client, "Spearman"), tasks(client, "Slinger")) == ({Task.MOVE}, {Task.IDLE})


@pytest.mark.parametrize("modifier", ["Ctrl", "Cmd"])
def test_groups_are_kept_recalled_and_saved(tmp_path, modifier):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, CITIZEN, SPEARMEN)
    client.key(f"{modifier}+E", f"{modifier}+3", "Escape", "F4", "F10", "L", "Enter")
    assert not len(client.session.selected)
    client.key("3")
    assert selected_types(client) == ["Spearman"] * 4 and client.session.camera.focus == (20, 20)
    client.key("3")
    assert client.session.camera.focus == pytest.approx((18, 23), abs=0.5)


@pytest.mark.parametrize(
    ("target", "citizen_task", "soldier_task"),
    [
        ((None, "Tree", [24.5, 20.5]), Task.GATHER, Task.MOVE),
        ((None, "Deer", [24.5, 20.5]), Task.GATHER, Task.ATTACK),
        (("red", "House", [24.5, 20.5]), Task.ATTACK, Task.ATTACK),
        (("blue", "House", [24.5, 20.5]), Task.MOVE, Task.MOVE),
    ],
)
def test_a_right_click_orders_by_context(tmp_path, target, citizen_task, soldier_task):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, CITIZEN, SPEARMEN, target)
    client.select_all()
    client.click(24.5, 20.5, button=3)
    client.wait(0.05)
    assert (tasks(client, "Citizen"), tasks(client, "Spearman")) == ({citizen_task}, {soldier_task})


def test_attack_move_queues_patrol_stances_and_formations(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, SPEARMEN)
    client.key("Ctrl+E")
    client.click(24, 24, button=3, held=["Ctrl"])
    client.click(24, 18, button=3, held=["Shift"])
    client.wait(0.1)
    assert tasks(client, "Spearman") == {Task.ATTACK_MOVE}
    assert set(client.entities("Spearman")["queued_count"]) == {1} and len(client.session.hud_state.flags) == 2
    client.key("Z")
    client.click(16, 16)
    client.key("Alt+D")
    client.press("Formation: wedge")
    client.wait(0.1)
    spearmen = client.entities("Spearman")
    assert tasks(client, "Spearman") == {Task.PATROL}
    assert (set(spearmen["stance"]), set(spearmen["formation"])) == ({Stance.STAND_GROUND}, {Formation.WEDGE})
    assert client.control("Formation: wedge").state.checked and not client.control("Formation: line").state.checked
    client.key("P")
    client.wait(0.1)
    assert tasks(client, "Spearman") == {Task.IDLE}


def test_a_building_is_previewed_and_then_rises(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, CITIZEN)
    client.key("Tab", "B")
    client.send(pygame.MOUSEMOTION, pos=client.app.point_of(20, 20))
    client.wait(0.05)
    assert not client.app.overlay().ghost.allowed and "blocked" in client.control("text").text
    client.send(pygame.MOUSEMOTION, pos=client.app.point_of(24.2, 22.9))
    client.wait(0.05)
    assert (client.app.overlay().ghost.allowed, client.app.overlay().ghost.centres) == (True, [(24, 23)])
    client.click(24.2, 22.9)
    client.wait(2)
    entities = client.session.scene.entities
    assert client.positions("Barracks") == [(24, 23)] and client.app.overlay().ghost is None
    assert 0 < entities["progress"].min() < 1 and EntityAction.WORK in entities["action"]
    client.wait(3)
    assert "Building complete: Barracks" in client.messages


def test_a_wall_is_dragged_and_its_pieces_join(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, CITIZEN)
    client.key("Tab", "W")
    client.drag(client.app.point_of(23.5, 19.5), client.app.point_of(23.5, 23.5))
    client.wait(0.1)
    entities = client.session.scene.entities
    walls = np.sort(entities[entities["type"] == client.match.state.type_numbers["Wall - Copper"]], order="y")
    assert walls["links"].tolist() == [WallLink.SOUTH, *[WallLink.NORTH | WallLink.SOUTH] * 3, WallLink.NORTH]


def test_training_is_queued_paid_for_cancelled_and_rallied(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, (None, "Tree", [23.5, 20.5]))
    client.key("H", "Shift+C")
    client.click(23.5, 20.5, button=3)
    client.wait(0.5)
    price = client.control("slot_1").state.tooltip.price[0]
    assert (client.control("queue_1").text, client.control("stock_1").text) == ("5", f"{5000 - 5 * price:,}")
    assert 0 < client.control("queue_1").state.share < 1
    client.press("queue_1")
    client.wait(6)
    assert len(client.entities("Citizen")) == 4 and tasks(client, "Citizen") == {Task.GATHER}
    assert client.session.hud_state.stock[0] == 5000 - 4 * price


def test_what_is_unavailable_says_why(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, stock={"food": 10})
    client.key("H")
    client.hover("Citizen")
    assert not client.control("Citizen").enabled and "Not enough food" in client.control("text").text
    client.key("A")
    assert "needs 2 qualifying buildings" in client.messages[-1] and not client.match.scheduled_commands


def test_research_and_an_epoch(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, ("blue", "Barracks", [24, 20]), ("blue", "Temple", [20, 24]))
    client.key("H")
    research = next(each for each in client.session.hud_state.options if each.verb == "research" and not each.reason)
    client.press(research.name)
    client.key("A")
    client.wait(6)
    assert client.messages == [f"Research complete: {research.name}", "You have reached the Bronze Age"]
    assert client.control("epoch").text == "Bronze Age"


def test_tab_goes_round_the_idle_citizens(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, CITIZEN, ("blue", "Citizen", [40, 10]))
    looked_at = []
    for _ in range(3):
        client.key("Tab")
        looked_at.append(client.session.camera.focus)
    assert looked_at == [(22.5, 22.5), (40, 10), (22.5, 22.5)] and client.control("idle").text == "Idle 2"


def test_an_attack_raises_one_alert_and_space_goes_there(tmp_path):
    class RecordingAudio(SilentAudio):
        heard = []

        def play(self, sound, volume=1, pan=0):
            self.heard.append(sound)

    foes = ("red", "Slinger", [48, 10], 3)
    client = ClientDriver.with_entities(
        tmp_path, CAPITOL, ("blue", "Spearman", [45, 10], 3), foes, audio=RecordingAudio()
    )
    shots = deaths = 0
    for _ in range(900):
        client.wait(0.05)
        shots, deaths = shots + len(client.session.scene.shots), deaths + len(client.session.scene.deaths)
    assert client.messages == ["Your units are under attack"] and RecordingAudio.heard.count(Sound.ALERT) == 1
    assert shots > 3 and deaths == 6 - len(client.entities("Slinger")) - len(client.entities("Spearman")) > 0
    client.key("Space")
    assert client.session.camera.focus == pytest.approx((46, 10), abs=3)


def test_the_minimap_moves_the_camera_and_takes_orders(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, SPEARMEN)
    client.press("minimap", relative_point=(0.75, 0.5))
    assert client.session.camera.focus == pytest.approx((48, 16))
    client.key("Ctrl+E")
    client.press("minimap", button=3, relative_point=(0.5, 0.25))
    client.wait(25)
    assert np.mean(client.positions("Spearman"), axis=0) == pytest.approx((16, 16), abs=0.5)


def test_a_trackpad_zooms_and_pans_by_fractions(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    camera, distance = client.session.camera, client.session.camera.distance
    client.send(pygame.MOUSEWHEEL, x=0, y=0, precise_x=0, precise_y=0.3)
    client.wait(1)
    assert distance * 0.9 < camera.distance < distance and camera.focus == (20, 20)
    client.send(pygame.MOUSEWHEEL, x=0, y=0, precise_x=0.5, precise_y=0.1)
    assert camera.focus[0] > 20 > camera.focus[1]


def test_the_drawn_time_runs_between_ticks_and_the_camera_moves_without_any(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, SPEARMEN)
    client.wait(1)
    client.connection.host.step()
    client.hold("Right")
    times_s = []
    for _ in range(5):
        focus = client.session.camera.focus
        client.app.update(0.02)
        times_s.append(client.session.time_s)
        assert client.session.camera.focus != focus
    assert times_s == pytest.approx([1.03, 1.05, 1.05, 1.05, 1.05])


def test_a_foundation_out_of_sight_is_shown_and_can_be_given_up(tmp_path):
    client = ClientDriver.with_entities(tmp_path, ("blue", "Citizen", [30, 30]), quick=False)
    client.key("Tab")
    client.click(18, 30, button=3)
    client.wait(25)
    client.key("B")
    client.click(30, 30)
    client.wait(0.1)
    client.click(30, 30)
    assert selected_types(client) == ["Barracks"] and "Planned" in client.control("facts").text
    client.key("Delete")
    client.wait(0.1)
    assert len(client.session.scene.entities) == 1 and client.session.hud_state.stock[1] == 5000


def test_an_order_in_a_pause_shows_at_once(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    client.key("F3", "H", "C")
    client.wait(2)
    assert client.match.tick == 1 and client.control("queue_1").state.payload.name == "Citizen"


def test_the_more_numerous_of_a_mixed_selection_have_the_buttons(tmp_path):
    for citizens, verb in ((1, "attack_move"), (9, "build")):
        client = ClientDriver.with_entities(tmp_path, CAPITOL, SPEARMEN, (*CITIZEN, citizens))
        client.select_all()
        client.key("A")
        assert client.app.game_screen.mouse.pending_order.verb == verb


def test_destroying_takes_two_presses_on_one_selection(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, CITIZEN)
    client.key("Tab", "Delete", "H", "Delete")
    client.wait(0.1)
    assert len(client.entities("Capitol")) == len(client.entities("Citizen")) == 1
    client.key("Delete")
    client.wait(0.1)
    assert not len(client.entities("Capitol"))
