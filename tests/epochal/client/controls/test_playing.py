"""Selecting and ordering, through the real input path."""

import numpy as np
import pygame
import pytest
from client_driver import Seat
from games import begin, skirmish

from epochal.client.audio.sounds import Silence, Sound
from epochal.client.world.scene import Action, Link
from epochal.sim.commands.schema import Plain
from epochal.sim.kernel.enums import Formation, Kind, Stance, Task
from epochal.sim.view import View

CAPITOL = ("blue", "Capitol", [20, 20])
CITIZEN = ("blue", "Citizen", [22.5, 22.5])
SPEARMEN = ("blue", "Spearman", [18, 23], 4)


def tasks(seat, type_name):
    return set(seat.things(type_name, "blue")["order"]["task"].tolist())


def selected_types(seat):
    return sorted(seat.session.type_names[each] for each in seat.session.chosen["type"])


def test_click_box_double_click_and_shift_select(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN, SPEARMEN, ("blue", "Spearman", [55, 5]), (None, "Tree", [23.5, 18.5]))
    seat.click(20, 20)
    assert selected_types(seat) == ["Capitol"]
    seat.select_all()
    assert selected_types(seat) == ["Citizen", *["Spearman"] * 4]
    seat.click(22.5, 22.5, held=["Shift"])
    assert selected_types(seat) == ["Spearman"] * 4
    seat.click(23.5, 18.5)
    assert selected_types(seat) == ["Tree"] and "wood" in seat.control("facts").text
    seat.click(*seat.places("Spearman")[0])
    assert len(seat.session.selected) == 1
    seat.click(*seat.places("Spearman")[0])
    assert len(seat.session.selected) == 4
    seat.click(17, 17)
    assert not len(seat.session.selected)


def test_there_is_no_cap_on_a_selection(tmp_path):
    seat = Seat.among(tmp_path, ("blue", "Spearman", [25, 25], 3000), ("blue", "Slinger", [10, 10], 20))
    seat.key("F2")
    seat.select_all()
    assert seat.control("name").text == "3,020 selected"
    seat.press("group_1")
    seat.click(50, 10, button=3)
    seat.wait(0.1)
    assert (tasks(seat, "Spearman"), tasks(seat, "Slinger")) == ({Task.MOVE}, {Task.IDLE})


@pytest.mark.parametrize("modifier", ["Ctrl", "Cmd"])
def test_groups_are_kept_recalled_and_saved(tmp_path, modifier):
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN, SPEARMEN)
    seat.key(f"{modifier}+A", f"{modifier}+3", "Escape", f"{modifier}+S", "F10", "L", "Enter")
    assert not len(seat.session.selected)
    seat.key("3")
    assert selected_types(seat) == ["Spearman"] * 4 and seat.session.camera.focus == (20, 20)
    seat.key("3")
    assert seat.session.camera.focus == pytest.approx((18, 23), abs=0.5)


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
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN, SPEARMEN, target)
    seat.select_all()
    seat.click(24.5, 20.5, button=3)
    seat.wait(0.05)
    assert (tasks(seat, "Citizen"), tasks(seat, "Spearman")) == ({citizen_task}, {soldier_task})


def test_attack_move_queues_patrol_stances_and_formations(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, SPEARMEN)
    seat.key("Ctrl+A")
    seat.click(24, 24, button=3, held=["Ctrl"])
    seat.click(24, 18, button=3, held=["Shift"])
    seat.wait(0.1)
    assert tasks(seat, "Spearman") == {Task.ATTACK_MOVE}
    assert set(seat.things("Spearman")["queued_count"]) == {1} and len(seat.session.desk.flags) == 2
    seat.key("P")
    seat.click(16, 16)
    seat.key("C")
    seat.press("Formation: wedge")
    seat.wait(0.1)
    spearmen = seat.things("Spearman")
    assert tasks(seat, "Spearman") == {Task.PATROL}
    assert (set(spearmen["stance"]), set(spearmen["formation"])) == ({Stance.STAND_GROUND}, {Formation.WEDGE})
    assert seat.control("Formation: wedge").look.checked and not seat.control("Formation: line").look.checked
    seat.key("Q")
    seat.wait(0.1)
    assert tasks(seat, "Spearman") == {Task.IDLE}


def test_a_building_is_previewed_and_then_rises(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN)
    seat.key("Tab", "B")
    seat.send(pygame.MOUSEMOTION, pos=seat.app.point_of(20, 20))
    seat.wait(0.05)
    assert not seat.app.overlay().ghost.allowed and "blocked" in seat.control("text").text
    seat.send(pygame.MOUSEMOTION, pos=seat.app.point_of(24.2, 22.9))
    seat.wait(0.05)
    assert (seat.app.overlay().ghost.allowed, seat.app.overlay().ghost.centres) == (True, [(24, 23)])
    seat.click(24.2, 22.9)
    seat.wait(2)
    things = seat.session.scene.things
    assert seat.places("Barracks") == [(24, 23)] and seat.app.overlay().ghost is None
    assert 0 < things["progress"].min() < 1 and Action.WORK in things["action"]
    seat.wait(3)
    assert "Barracks is built" in seat.messages


def test_a_wall_is_dragged_and_its_pieces_join(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN)
    seat.key("Tab", "W")
    seat.drag(seat.app.point_of(23.5, 19.5), seat.app.point_of(23.5, 23.5))
    seat.wait(0.1)
    things = seat.session.scene.things
    walls = np.sort(things[things["type"] == seat.match.state.type_numbers["Wall - Copper"]], order="y")
    assert walls["links"].tolist() == [Link.SOUTH, *[Link.NORTH | Link.SOUTH] * 3, Link.NORTH]


def test_nothing_is_built_or_learnt_of_in_the_dark(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN, (None, "Tree", [40.5, 40.5]))
    assert set(seat.session.scene.things["player"]) == {1} and not len(seat.session.scene.sites)
    seat.key("Tab", "E")
    seat.click(40.5, 40.5)
    seat.wait(0.1)
    assert seat.messages == ["The ground there is not explored"] and not len(seat.things("House", "blue"))


def test_a_building_out_of_sight_stays_as_it_was_seen_even_in_a_save(tmp_path):
    seat = Seat.among(tmp_path, ("blue", "Canine Scout", [30, 30]), ("red", "House", [32.5, 30.5]))
    seat.key("Ctrl+A", "V")
    seat.click(10, 30, button=3)
    seat.wait(20)
    seat.match.submit(Plain(do="delete", units=int(seat.things("House")["id"][0])))
    seat.wait(1)
    seat.key("Ctrl+S", "F10", "L", "Enter")
    assert seat.places("House") == [(60.5, 60.5)] and 32.5 in seat.session.scene.things["x"]
    seat.key("Ctrl+A")
    seat.click(30, 30, button=3)
    seat.wait(25)
    assert 32.5 not in seat.session.scene.things["x"]


def leave_a_tree_to_the_enemy(folder, amount):
    """Blue's scout sees a tree and walks out of sight of it. Then a citizen of Red is sent to chop it."""
    units = [
        {"player": "blue", "type": "Canine Scout", "at": [30, 30]},
        {"type": "Tree", "at": [32.5, 30.5], "amount": amount, "tag": "tree"},
        {"player": "red", "type": "Citizen", "at": [45, 30], "tag": "cutter"},
    ]
    chop = {"t": 20, "do": "gather", "units": "cutter", "target": "tree"}
    seat = Seat(folder, begin({"players": {"blue": {}, "red": {}}, "units": units}, [chop], quick=True))
    seat.key("Ctrl+A", "V")
    seat.click(10, 30, button=3)
    return seat


def test_a_tree_felled_out_of_sight_stays_until_its_tile_is_seen_even_in_a_save(tmp_path):
    seat = leave_a_tree_to_the_enemy(tmp_path, amount=3)
    seat.wait(50)
    assert not len(seat.things("Tree")) and seat.session.scene.sites["x"].tolist() == [32.5]
    seat.key("Ctrl+S", "F10", "L", "Enter")
    seat.wait(1)
    assert seat.session.scene.sites["x"].tolist() == [32.5]
    seat.key("Ctrl+A")
    seat.click(30, 30, button=3)
    seat.wait(25)
    assert not len(seat.session.scene.sites)


def test_the_amount_in_a_site_is_shown_only_while_it_is_in_sight(tmp_path):
    seat = leave_a_tree_to_the_enemy(tmp_path, amount=500)
    seat.click(32.5, 30.5)
    assert seat.control("facts").text == "500 wood"
    seat.wait(50)
    assert seat.things("Tree")["amount"][0] < 500
    assert (seat.control("name").text, seat.control("facts").text) == ("Tree", "")


def test_a_scene_has_the_entities_that_a_computer_player_would_see(tmp_path):
    match = skirmish(seed=1, seconds=30)
    seat = Seat(tmp_path, match)
    for _ in range(30):
        seat.wait(1)
        own, others = View(match.state, match.state.player_numbers["blue"]).things()
        things = seat.session.scene.things
        visible = {*own["id"].tolist(), *others["id"].tolist()}
        assert set(things["id"][things["kind"] != Kind.BUILDING].tolist()) <= visible <= set(things["id"].tolist())
    assert not set(match.state.awake_ids(Kind.UNIT).tolist()) <= visible


def test_training_is_queued_paid_for_cancelled_and_rallied(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, (None, "Tree", [23.5, 20.5]))
    seat.key("H", "Shift+C")
    seat.click(23.5, 20.5, button=3)
    seat.wait(0.5)
    price = seat.control("slot_1").look.tip.price[0]
    assert (seat.control("queue_1").text, seat.control("stock_1").text) == ("5", f"{5000 - 5 * price:,}")
    assert 0 < seat.control("queue_1").look.share < 1
    seat.press("queue_1")
    seat.wait(6)
    assert len(seat.things("Citizen")) == 4 and tasks(seat, "Citizen") == {Task.GATHER}
    assert seat.session.desk.stock[0] == 5000 - 4 * price


def test_what_is_unavailable_says_why(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, stock={"food": 10})
    seat.key("H")
    seat.hover("Citizen")
    assert not seat.control("Citizen").enabled and "Not enough food" in seat.control("text").text
    seat.key("A")
    assert "needs 2 qualifying buildings" in seat.messages[-1] and not seat.match.cues


def test_research_and_an_epoch(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, ("blue", "Barracks", [24, 20]), ("blue", "Temple", [20, 24]))
    seat.key("H")
    research = next(each for each in seat.session.desk.offers if each.verb == "research" and not each.reason)
    seat.press(research.name)
    seat.key("A")
    seat.wait(6)
    assert seat.messages == [f"{research.name} is researched", "You have reached the Bronze Age"]
    assert seat.control("epoch").text == "Bronze Age"


def test_tab_goes_round_the_idle_citizens(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN, ("blue", "Citizen", [40, 10]))
    looked_at = []
    for _ in range(3):
        seat.key("Tab")
        looked_at.append(seat.session.camera.focus)
    assert looked_at == [(22.5, 22.5), (40, 10), (22.5, 22.5)] and seat.control("idle").text == "Idle 2"


def test_an_attack_raises_one_alert_and_space_goes_there(tmp_path):
    class Ear(Silence):
        heard = []

        def play(self, sound, volume=1, pan=0):
            self.heard.append(sound)

    foes = ("red", "Slinger", [48, 10], 3)
    seat = Seat.among(tmp_path, CAPITOL, ("blue", "Spearman", [45, 10], 3), foes, speaker=Ear())
    shots = fallen = 0
    for _ in range(900):
        seat.wait(0.05)
        shots, fallen = shots + len(seat.session.scene.shots), fallen + len(seat.session.scene.fallen)
    assert seat.messages == ["Your people are under attack"] and Ear.heard.count(Sound.ALERT) == 1
    assert shots > 3 and fallen == 6 - len(seat.things("Slinger")) - len(seat.things("Spearman")) > 0
    seat.key("Space")
    assert seat.session.camera.focus == pytest.approx((46, 10), abs=3)


def test_the_minimap_moves_the_camera_and_takes_orders(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, SPEARMEN)
    seat.press("minimap", spot=(0.75, 0.5))
    assert seat.session.camera.focus == pytest.approx((48, 16))
    seat.key("Ctrl+A")
    seat.press("minimap", button=3, spot=(0.5, 0.25))
    seat.wait(25)
    assert np.mean(seat.places("Spearman"), axis=0) == pytest.approx((16, 16), abs=0.5)


def test_a_trackpad_zooms_and_pans_by_fractions(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL)
    camera, distance = seat.session.camera, seat.session.camera.distance
    seat.send(pygame.MOUSEWHEEL, x=0, y=0, precise_x=0, precise_y=0.3)
    seat.wait(1)
    assert distance * 0.9 < camera.distance < distance and camera.focus == (20, 20)
    seat.send(pygame.MOUSEWHEEL, x=0, y=0, precise_x=0.5, precise_y=0.1)
    assert camera.focus[0] > 20 > camera.focus[1]


def test_the_drawn_time_runs_between_ticks_and_the_camera_moves_without_any(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, SPEARMEN)
    seat.wait(1)
    seat.link.host.step()
    seat.hold("Right")
    times_s = []
    for _ in range(5):
        focus = seat.session.camera.focus
        seat.app.update(0.02)
        times_s.append(seat.session.time_s)
        assert seat.session.camera.focus != focus
    assert times_s == pytest.approx([1.02, 1.04, 1.05, 1.05, 1.05])


def test_a_foundation_out_of_sight_is_shown_and_can_be_given_up(tmp_path):
    seat = Seat.among(tmp_path, ("blue", "Citizen", [30, 30]), quick=False)
    seat.key("Tab")
    seat.click(18, 30, button=3)
    seat.wait(25)
    seat.key("B")
    seat.click(30, 30)
    seat.wait(0.1)
    seat.click(30, 30)
    assert selected_types(seat) == ["Barracks"] and "0% built" in seat.control("facts").text
    seat.key("Delete")
    seat.wait(0.1)
    assert len(seat.session.scene.things) == 1 and seat.session.desk.stock[1] == 5000


def test_an_order_in_a_pause_shows_at_once(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL)
    seat.key("F3", "H", "C")
    seat.wait(2)
    assert seat.match.tick == 1 and seat.control("queue_1").look.payload == "Citizen"


def test_the_more_numerous_of_a_mixed_selection_have_the_buttons(tmp_path):
    for citizens, verb in ((1, "attack_move"), (9, "build")):
        seat = Seat.among(tmp_path, CAPITOL, SPEARMEN, (*CITIZEN, citizens))
        seat.select_all()
        seat.key("A")
        assert seat.app.panels.hand.tool.verb == verb


def test_destroying_takes_two_presses_on_one_selection(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, CITIZEN)
    seat.key("Tab", "Delete", "H", "Delete")
    seat.wait(0.1)
    assert len(seat.things("Capitol")) == len(seat.things("Citizen")) == 1
    seat.key("Delete")
    seat.wait(0.1)
    assert not len(seat.things("Capitol"))
