"""Ships, aircraft and transports, played with the mouse and keys."""

import numpy as np
import pytest
from client_driver import ClientDriver

from epochal.client.audio.sounds import Sound
from epochal.client.world.scene import Impact, Medium, ShotKind
from epochal.sim.kernel.enums import Task

SEA = {"water": [[24, 0, 20, 64]], "shallows": [[24, 0, 3, 10]]}
AIRPORT = ("blue", "Airport", [18, 20])


def at_sea(folder, *units, epoch=10, **options):
    return ClientDriver.with_entities(folder, *units, epoch=epoch, ground=SEA, **options)


def scenes_of(client, seconds):
    for _ in range(round(seconds * 20)):
        client.wait(0.05)
        yield client.session.scene


def drawn(client, type_name):
    entities = client.session.scene.entities
    return entities[entities["type"] == client.session.type_names.index(type_name)]


class Ears:
    def __init__(self):
        self.heard = set()

    def play(self, sound, *_):
        self.heard.add(sound)


def test_those_who_board_leave_the_selection_without_dying_and_are_counted(tmp_path):
    client = at_sea(tmp_path, ("blue", "Marine", [22, 20], 3), ("blue", "Transport - Atomic", [25.5, 20]))
    client.select_all()
    client.click(25.5, 20, button=3)
    assert not any(len(scene.deaths) for scene in scenes_of(client, 2))
    assert client.control("name").text == "Transport - Atomic" and client.control("Marine").text == "3"
    assert client.control("facts").text.endswith("Passengers: 3\nPlaces used: 3 / 14")


def test_a_fortress_is_entered_by_its_button_and_left_by_its_passengers(tmp_path):
    client = at_sea(tmp_path, ("blue", "Marine", [17, 20]), ("blue", "Fortress", [20, 20]))
    client.key("Ctrl+E", "G")
    client.click(20, 20)
    client.wait(3)
    assert not len(drawn(client, "Marine"))
    client.click(20, 20)
    client.press("Marine")
    client.click(20, 23)
    client.wait(1)
    assert drawn(client, "Marine")["y"] > 21


def test_a_plane_is_picked_where_it_is_drawn_lands_and_is_launched(tmp_path):
    client = at_sea(tmp_path, AIRPORT, ("blue", "B-17 Bomber", [14, 20]))
    client.click(14, 20)
    assert not len(client.session.selected)
    point = tuple(map(float, client.session.camera.project(14, 20, 2.6)[:2]))
    client.drag(point, point)
    assert client.control("facts").text.endswith("Fuel: 100 s\nBombs: 4 / 4")
    client.click(18, 20, button=3)
    altitudes = [each for _ in scenes_of(client, 5) for each in drawn(client, "B-17 Bomber")["altitude"]]
    assert altitudes[0] > 2.4 and altitudes[-1] < 1.5 and not len(client.session.selected)
    client.click(18, 20)
    assert "1 parked, 0 flying" in client.control("facts").text
    client.key("D")
    client.click(18, 30)
    client.wait(5)
    assert "0 parked, 1 flying" in client.control("facts").text and abs(drawn(client, "B-17 Bomber")["turn_rate"]) > 0.1


def test_an_airport_has_a_rally_point_for_each_family_of_planes(tmp_path):
    client = at_sea(tmp_path, AIRPORT)
    client.click(18, 20)
    for key, y in zip("IZXV", (16, 18, 20, 22), strict=True):
        client.key(key)
        client.click(21, y)
        client.wait(0.1)
    (queue,) = client.match.state.python_state.production_queues.values()
    assert sorted(queue.plane_rallies, key=lambda each: queue.plane_rallies[each].y) == [
        "aircraft",
        "bomber",
        "atomic_bomber",
    ]
    assert len(client.session.hud_state.flags) == 4


def test_a_carrier_shows_its_queue_and_turns_smoothly(tmp_path):
    client = at_sea(tmp_path, ("blue", "Carrier - Enterprise", [34, 20]), quick=False)
    client.click(35.3, 20)
    client.key("F", "F")
    client.click(28, 21, button=3)
    headings = [drawn(client, "Carrier - Enterprise")["heading"][0] for _ in scenes_of(client, 3)]
    assert client.control("queue_1").text == "2"
    assert np.abs(np.diff(headings)).max() < 0.12 and abs(headings[-1]) > 2.8


def test_a_right_click_on_fish_sends_only_the_boats_to_gather(tmp_path):
    units = ("blue", "Fishing Raft", [26, 20]), ("blue", "Citizen", [23, 20]), (None, "Fish", [27.5, 21.5])
    client = at_sea(tmp_path, *units, epoch=1)
    client.select_all()
    client.click(27.5, 21.5, button=3)
    client.wait(0.05)
    assert client.entities("Fishing Raft")["order"]["task"] == Task.GATHER and not client.messages


def test_a_dock_is_previewed_only_on_a_shore_and_a_walker_wades(tmp_path):
    client = at_sea(tmp_path, ("blue", "Citizen", [22.5, 5]), epoch=1)
    client.key("Tab", "D")
    for x, is_allowed in ((20, False), (24, True)):
        client.hover_over(x, 7)
        assert client.app.overlay().ghost.allowed == is_allowed
    client.key("Escape")
    client.click(25.5, 5, button=3)
    client.wait(5)
    assert drawn(client, "Citizen")["medium"] == Medium.WADING and drawn(client, "Citizen")["altitude"] < -0.1


@pytest.mark.parametrize(
    ("attacker", "victim", "kinds", "sounds"),
    [
        ("Sub - U-Boat", "Fishing Raft", {ShotKind.TORPEDO, ShotKind.SINKING}, {Sound.TORPEDO, Sound.SINKING}),
        (
            "B-29 Bomber",
            "Fishing Raft",
            {ShotKind.ATOMIC_BOMB, ShotKind.SINKING},
            {Sound.PROPELLER, Sound.ATOMIC_BLAST},
        ),
        ("Cruiser - Dardo", "Helicopter Transport", {ShotKind.USUAL, ShotKind.CRASH}, {Sound.HELICOPTER, Sound.SPLASH}),
    ],
)
def test_a_fight_is_seen_and_heard_to_its_end(tmp_path, attacker, victim, kinds, sounds):
    client = at_sea(tmp_path, ("blue", attacker, [28, 20]), ("red", victim, [31, 20]), audio=(ears := Ears()))
    client.match.state.entities["hp"][client.entities(victim)["id"]] = 1
    shots = np.concatenate([scene.shots for scene in scenes_of(client, 4)])
    assert set(shots["kind"]) == kinds and sounds <= ears.heard
    first = shots[0]
    assert (first["from_altitude"] > 2, first["altitude"] > 1.5) == ("Bomber" in attacker, "Helicopter" in victim)
    assert first["impact"] == (Impact.AIRBURST if "Helicopter" in victim else Impact.HULL)
