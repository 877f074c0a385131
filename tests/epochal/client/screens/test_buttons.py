"""The places, keys and icons of the buttons, and what a large selection shows."""

from itertools import combinations

import numpy as np
from client_driver import RICH, ClientDriver
from games import rules

from epochal.client.screens.panels.option_layout import OptionLayout
from epochal.client.screens.panels.production_bar import icon_of
from epochal.sim.kernel.constants import HP, SLOTS

CASTERS = ("Prophet", "Priest", "Apollo", "Furies", "Hades", "Poseidon", "Tempest", "Molly Ryan")


def buttons(client):
    slots = (each for each in client.app.hud.drawn() if each.name.startswith("slot_"))
    return {each.state.tooltip.name: (each.name, each.hotkey) for each in slots}


def select_everything(client):
    entities = client.session.scene.entities
    client.session.select(entities["id"][client.session.is_own(entities)].astype(np.int64))
    client.app.update(0)


def test_a_building_has_one_place_and_key_in_every_epoch(tmp_path):
    seen = {}
    for epoch in (1, 8, 13):
        client = ClientDriver.with_entities(tmp_path, ("blue", "Citizen", [20, 20]), epoch=epoch)
        client.key("Tab")
        for name, button in buttons(client).items():
            assert seen.setdefault(name, button) == button, name
    assert [seen[each][1] for each in ("Archery Range", "88mm AA Gun", "Tank Factory", "Farm")] == list("AAFM")


def test_the_wonders_stay_in_their_places_when_one_is_built(tmp_path):
    client = ClientDriver.with_entities(
        tmp_path,
        ("blue", "Citizen", [20, 20]),
        ("blue", "Capitol", [14, 14]),
        epoch=13,
        stock=dict.fromkeys(RICH, 99_000),
    )
    client.key("Tab")
    client.press("Wonders")
    before = buttons(client)
    client.key(before.pop("Coliseum")[1])
    client.click(20, 19)
    client.wait(0.1)
    assert len(client.entities("Coliseum")) == 1, client.messages
    assert buttons(client) == before


def test_no_two_lines_that_are_shown_together_share_a_place_or_a_key():
    game = rules(False)
    for maker in {"Citizen", *(name for each in game.units.values() for name in each.trained_at)}:
        layout = OptionLayout(game, [maker], range(18), {"H"}, {"advance": "A"})
        lines = {line.names[0]: line for line in layout.lines.values()}.values()
        for one, other in combinations(lines, 2):
            if one.page == other.page and one.epochs & other.epochs:
                assert one.slot != other.slot and one.key not in (None, other.key), (one.names, other.names)


def test_each_chain_of_researches_in_a_building_has_its_own_icon(tmp_path):
    session = ClientDriver.with_entities(tmp_path, ("blue", "Citizen", [20, 20])).session
    for building in ("Temple", "Hospital", "University", "Capitol"):
        researches = session.rules.researches.items()
        firsts = [name for name, each in researches if building in each.researched_at and not each.requires]
        assert len({icon_of(session, each) for each in firsts}) == len(firsts) > 3


def test_every_type_and_ability_of_a_mixed_army_can_be_reached(tmp_path):
    names = [*CASTERS, *[name for name, each in rules(False).units.items() if "Barracks" in each.trained_at][:9]]
    army = [("blue", name, [10 + index, 20]) for index, name in enumerate(names)]
    client = ClientDriver.with_entities(tmp_path, *army, epoch=13)
    select_everything(client)
    shown = set(buttons(client))
    while "More" in buttons(client):
        client.press("More")
        shown |= set(buttons(client))
    assert shown >= {each for each in client.session.hud_state.powers if rules(False).abilities[each].kind != "aura"}
    portraits = {each.state.tooltip.name for each in client.app.hud.drawn() if each.name.startswith("group_")}
    client.press("3 more types")
    assert {client.session.type_names[each] for each in client.session.type_samples["type"]} == set(names) - portraits


def test_full_health_is_never_more_than_the_most(tmp_path):
    client = ClientDriver.with_entities(tmp_path, ("blue", "Citizen", [20, 20]))
    for field in ("hp", "max_hp"):
        client.match.state.entities[field][client.entities("Citizen")["id"] % SLOTS] = 84.5 * HP
    client.key("Tab")
    assert client.control("facts").text.startswith("Health 85 / 85")
