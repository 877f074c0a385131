"""The window shows only what its player may know."""

from client_driver import ClientDriver
from games import random_command_match, start_match

from epochal.sim.commands.schema import SimpleCommand
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.view import PlayerView

CAPITOL = ("blue", "Capitol", [20, 20])
CITIZEN = ("blue", "Citizen", [22.5, 22.5])


def test_nothing_is_built_or_learnt_of_in_the_dark(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, CITIZEN, (None, "Tree", [40.5, 40.5]))
    assert set(client.session.scene.entities["player"]) == {1} and not len(client.session.scene.sites)
    client.key("Tab", "E")
    client.click(40.5, 40.5)
    client.wait(0.1)
    assert client.messages == ["The ground there is not explored"] and not len(client.entities("House", "blue"))


def test_a_building_out_of_sight_stays_as_it_was_seen_even_in_a_save(tmp_path):
    client = ClientDriver.with_entities(tmp_path, ("blue", "Canine Scout", [30, 30]), ("red", "House", [32.5, 30.5]))
    client.key("Ctrl+E", "V")
    client.click(10, 30, button=3)
    client.wait(20)
    client.match.submit(SimpleCommand(do="delete", units=int(client.entities("House")["id"][0])))
    client.wait(1)
    client.key("F4", "F10", "L", "Enter")
    assert client.positions("House") == [(60.5, 60.5)] and 32.5 in client.session.scene.entities["x"]
    client.key("Ctrl+E")
    client.click(30, 30, button=3)
    client.wait(25)
    assert 32.5 not in client.session.scene.entities["x"]


def leave_a_tree_to_the_enemy(folder, amount):
    """Blue's scout sees a tree and walks out of sight of it. Then a citizen of Red is sent to chop it."""
    units = [
        {"player": "blue", "type": "Canine Scout", "at": [30, 30]},
        {"type": "Tree", "at": [32.5, 30.5], "amount": amount, "tag": "tree"},
        {"player": "red", "type": "Citizen", "at": [45, 30], "tag": "cutter"},
    ]
    chop = {"t": 20, "do": "gather", "units": "cutter", "target": "tree"}
    client = ClientDriver(folder, start_match({"players": {"blue": {}, "red": {}}, "units": units}, [chop], quick=True))
    client.key("Ctrl+E", "V")
    client.click(10, 30, button=3)
    return client


def test_a_tree_felled_out_of_sight_stays_until_its_tile_is_seen_even_in_a_save(tmp_path):
    client = leave_a_tree_to_the_enemy(tmp_path, amount=3)
    client.wait(50)
    assert not len(client.entities("Tree")) and client.session.scene.sites["x"].tolist() == [32.5]
    client.key("F4", "F10", "L", "Enter")
    client.wait(1)
    assert client.session.scene.sites["x"].tolist() == [32.5]
    client.key("Ctrl+E")
    client.click(30, 30, button=3)
    client.wait(25)
    assert not len(client.session.scene.sites)


def test_the_amount_in_a_site_is_shown_only_while_it_is_in_sight(tmp_path):
    client = leave_a_tree_to_the_enemy(tmp_path, amount=500)
    client.click(32.5, 30.5)
    assert client.control("facts").text == "500 wood"
    client.wait(50)
    assert client.match.state.column("amount", client.entities("Tree")["id"])[0] < 500
    assert (client.control("name").text, client.control("facts").text) == ("Tree", "")


def test_a_scene_has_the_entities_that_a_computer_player_would_see(tmp_path):
    match = random_command_match(seed=1, seconds=30)
    client = ClientDriver(tmp_path, match)
    for _ in range(30):
        client.wait(1)
        own, others = PlayerView(match.state, match.state.player_numbers["blue"]).things()
        entities = client.session.scene.entities
        visible = {*own["id"].tolist(), *others["id"].tolist()}
        assert (
            set(entities["id"][entities["kind"] != EntityKind.BUILDING].tolist())
            <= visible
            <= set(entities["id"].tolist())
        )
    assert not set(match.state.awake_ids(EntityKind.UNIT).tolist()) <= visible
