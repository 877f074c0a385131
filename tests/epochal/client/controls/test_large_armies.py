"""The buttons and keys with which a person runs many buildings and citizens."""

from client_driver import ClientDriver

from epochal.sim.kernel.enums import Task

BARRACKS = (("blue", "Barracks", [16, 16]), ("blue", "Barracks", [50, 16]))


def test_one_key_shares_a_hundred_between_all_the_barracks(tmp_path):
    client = ClientDriver.with_entities(tmp_path, *BARRACKS, quick=False)
    client.key("Ctrl+Shift+B")
    button = client.control("Spearman")
    client.key(f"Alt+{button.hotkey}")
    client.wait(0.1)
    assert [len(each.items) for each in client.match.state.python_state.production_queues.values()] == [50, 50]
    client.press(button.name, held=["Ctrl"])
    client.wait(0.1)
    assert 100 < client.session.hud_state.queue[0].count < 200 and not client.control(button.name).enabled


def test_the_repeat_button_switches_repeating_on_and_off(tmp_path):
    client = ClientDriver.with_entities(tmp_path, *BARRACKS)
    client.key("Ctrl+Shift+B")
    assert client.control("Repeat").state.tooltip.reason == "queue a unit first"
    client.press("Spearman")
    client.wait(0.1)
    client.key("Q")
    client.wait(4)
    assert client.control("Repeat").state.checked and len(client.entities("Spearman")) == 6
    client.key("Q")
    client.wait(4)
    assert not client.control("Repeat").state.checked and len(client.entities("Spearman")) == 8


def test_a_shared_rally_point_shows_at_a_building_that_has_trained_nothing(tmp_path):
    client = ClientDriver.with_entities(tmp_path, *BARRACKS, ("blue", "Stable", [16, 24]))
    for keys, point in (("Ctrl+I", (18, 19)), ("Shift+I", (20, 17))):
        client.session.select(client.entities("Barracks")["id"][:1].astype(int))
        client.session.camera.focus = 16, 16
        client.wait(0.1)
        client.key(keys)
        client.click(*point)
        client.wait(0.1)
    for keys, point in (("Ctrl+Shift+B", (20, 17)), ("Ctrl+S", (18, 19))):
        client.key(keys)
        assert [(round(x), round(y)) for x, y in client.session.hud_state.flags] == [point]


def test_the_work_button_sends_idle_citizens_to_gather(tmp_path):
    town = ("blue", "Capitol", [20, 20]), ("blue", "Citizen", [23, 23], 4), (None, "Gold Mine", [25.5, 20.5])
    client = ClientDriver.with_entities(tmp_path, *town)
    client.key("F7")
    client.wait(2.5)
    assert client.control("work").state.checked and (client.entities("Citizen")["order"]["task"] == Task.GATHER).all()
    client.press("work")
    client.wait(0.1)
    client.session.order("stop", client.entities("Citizen"))
    client.wait(2.5)
    assert len(client.session.hud_state.idle_citizens) == 4
