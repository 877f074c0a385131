"""The huge battle's set-up screen, and the armies that it places."""

from collections import Counter

import pytest
from client_driver import ClientDriver

from epochal.client.host.battle_settings import SOLDIERS_MAX, SOLDIERS_MIN, HugeBattle
from epochal.client.host.setups.huge_battle import open_huge_battle
from epochal.data.fields import LAST_EPOCH


def armies(definition):
    counts = {"Blue": Counter(), "Red": Counter(), None: Counter()}
    for each in definition.layout.placements:
        counts[each.player][each.type] += each.count
    return counts["Blue"], counts["Red"]


def test_the_screen_decides_the_battle(tmp_path):
    client = ClientDriver(tmp_path)
    client.press("battle")
    for name in ("soldiers", "soldiers", "epoch", "epoch"):
        client.press(name)
    while client.control("epoch").text != "Prehistoric Age":
        client.press("epoch", button=3)
    client.press("share_2", button=3)
    assert client.control("type_2").text == "Add a type"
    for name in ("type_2", "share_1", "share_1"):
        client.press(name)
    client.key("Enter")
    client.wait(0.1)
    assert armies(client.match.definition) == ({"Clubman": 400, "Rock Thrower": 100},) * 2
    assert client.session.player == 1 and not client.messages


def test_by_default_a_computer_commands_half_of_fifty_thousand():
    definition, cues = open_huge_battle(HugeBattle())
    assert [each.total() for each in armies(definition)] == [25_000, 25_000]
    assert [each.ai for each in definition.layout.setup.players.values()] == [None, "hard"]
    assert {each.command.units.split()[0] for each in cues} == {"Blue"}


@pytest.mark.parametrize("epoch", range(LAST_EPOCH + 1))
def test_every_epoch_has_a_usual_mix(epoch):
    blue, red = armies(open_huge_battle(HugeBattle(soldiers=SOLDIERS_MIN, epoch=epoch))[0])
    assert blue == red and blue.total() == SOLDIERS_MIN // 2 and len(blue) > 1


def test_the_most_of_the_widest_units_fit_on_the_map():
    mix = (("Zeus", 3), ("Centurion Tank", 3), ("Pandora II", 1))
    definition, _ = open_huge_battle(HugeBattle(soldiers=SOLDIERS_MAX, epoch=LAST_EPOCH, mix=mix))
    assert sum(each.total() for each in armies(definition)) == SOLDIERS_MAX
