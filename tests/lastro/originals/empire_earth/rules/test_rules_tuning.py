"""The tuning that is exported from the game's tables, against Epochal's shipped rules."""

import csv
import json
import re
import struct
import subprocess
import sys
import tomllib
from functools import cache

import numpy as np
import pytest
from pipeline_tools import exported, put

from epochal.data.load import as_tree, load_rules, read_layers
from epochal.data.overrides import leaves, read
from epochal.lab.scenarios import read_rules
from lastro.lab import run_scenario
from lastro.originals.empire_earth.language.samples import library_bytes
from lastro.originals.empire_earth.rules import tuning_export
from lastro.originals.empire_earth.rules.abilities import CALAMITY_FIELDS, calamity_abilities
from lastro.originals.empire_earth.rules.civilisations import BONUS_FIELDS, civilisation_file
from lastro.originals.empire_earth.rules.counterparts import JOBS, TYPE_SECTIONS, counterparts
from lastro.originals.empire_earth.rules.differences import MEASURED_OVERRIDES
from lastro.originals.empire_earth.rules.improvements import IMPROVED_FIELDS
from lastro.originals.empire_earth.rules.linked_samples import civilisation_bytes
from lastro.originals.empire_earth.rules.research_effects import shipped_effects
from lastro.originals.empire_earth.rules.samples import sample_tables, samples
from lastro.originals.empire_earth.rules.traits import PART_FIELDS
from lastro.originals.empire_earth.tables.container import read_table
from lastro.originals.empire_earth.tables.samples import as_files, fill, table_of

CLUBMAN, CITIZEN, BARRACKS, DEER, WALL = 20, 32, 34, 261, 467
SWORD_COLUMN, CITIZEN_COLUMN, BUILDING_FAMILY, ANIMAL_FAMILY = 48, 38, 3, 17
HAND_AXE = 3061
PRIEST, POSEIDON, GILGAMESH, SARGON, VIKING = 1, 298, 160, 159, 677
FISHING_RAFT, BOMBER, CARRIER, TRANSPORT, COLISEUM = 108, 79, 127, 110, 58
TOWERS, WONDERS = 2, 3
"""Rows of `dbunitset`."""


@cache
def shipped(tuning="scenario"):
    return as_tree(load_rules(tuning))


def object_fields(rules):
    keys = {
        "hit_points": "hp",
        "sight": "sight_tiles",
        "attack": "attack_hp",
        "reload_seconds": "reload_s",
        "min_range": "min_range_tiles",
        "max_range": "range_tiles",
        "splash_radius": "splash_tiles",
        "speed": "speed_tiles_per_s",
        "cargo_size": "population",
        "footprint_tiles": "footprint_tiles",
        "garrison_capacity": "populated_max_citizens",
        "resource_amount": "amount",
        "regeneration": "regeneration_hp_per_s",
        "cloak_radius": "cloak_radius_tiles",
        "power": "power",
        "power_regeneration": "power_recovery",
    }
    armor = {f"{weapon}_armor": hp for weapon, hp in rules.get("armor_hp", {}).items()}
    return {field: rules[key] for field, key in keys.items() if key in rules} | armor | trait_fields(rules)


def trait_fields(rules):
    carries, flight = rules.get("carries") or {}, rules.get("flight") or {}
    fields = {
        "conversion_resistance": rules.get("conversion_resistance_percent", 0) / 100,
        "friendly_fire_factor": (rules.get("friendly_fire_percent") or 0) / 100,
        "max_range": rules.get("range_tiles") or rules.get("cast_range_tiles"),
        "altitude": rules.get("altitude_tiles"),
        "heal_amount": rules.get("heal_hp_per_s") or carries.get("repair_hp_per_s"),
        "heal_range": rules.get("heal_range_tiles"),
        "cargo_capacity": carries.get("places"),
        "load_range": carries.get("load_range_tiles"),
        "unload_range": carries.get("unload_range_tiles"),
        "flight_time": flight.get("fuel_s"),
        "turn_rate": np.radians(flight.get("turn_deg_per_s", 0)),
        "ammunition": flight.get("bombs"),
        "morale_bonus": rules.get("auras", {}).get("morale", {}).get("amount"),
    }
    return {field: value or 0 for field, value in fields.items()}


def node_fields(rules):
    epochs = {"first_epoch": rules.get("first_epoch", 0), "last_epoch": rules.get("last_epoch", 13)}
    epochs["last_epoch"] += 2 * (epochs["last_epoch"] == 13)
    return (
        {f"cost_{name}": cost for name, cost in rules["cost"].items()} | epochs | {"build_time": rules["time_s"] * 1000}
    )


def node_row(tables, node_id):
    return tables["dbtechtree"].rows["id"].tolist().index(node_id)


def put_shipped_types(tables):
    objects, tree = tables["dbobjects"], tables["dbtechtree"]
    for each in counterparts(*TYPE_SECTIONS):
        rules = shipped()[each.section][each.name]
        fill(objects, each.place, **object_fields(rules))
        if "cost" in rules:
            fill(tree, node_row(tables, objects.rows["own_tech"][each.place]), **node_fields(rules))
        if each.name == "Granary":
            fill(objects, each.place, garrison_bonus=0.03)
    times = {f"gather_time_{job}": 1000 / shipped()["jobs"][job]["rate_per_s"] for job in JOBS}
    fill(objects, CITIZEN, carry_amount=15, **times)
    for each in counterparts("researches"):
        fill(tree, node_row(tables, each.place), **node_fields(shipped()["researches"][each.name]))
    for number, rules in enumerate(shipped()["epochs"].values()):
        fill(tree, sum(tree.epoch_rows[:number]), **node_fields(rules))


def row_named(table, label):
    return [each.partition(b"\0")[0] for each in table.rows["label"].tolist()].index(label.encode())


def effect_rows(tables, research):
    events = tables["dbevents"]
    return events.lists[row_named(events, research)]


def put_shipped_links(tables):
    """The auras and improvements, which a type's row links to."""
    objects = tables["dbobjects"].rows
    for each in counterparts("units", "buildings"):
        row = objects[each.place]
        for aura, link in zip(shipped()[each.section][each.name]["auras"].values(), row["area_effects"], strict=False):
            amount = {"max_level" if aura["per_house"] else "amount": aura["amount"]}
            fill(tables["dbareaeffect"], link, radius=aura["radius_tiles"], **amount)
        for attribute, rules in shipped()["improvements"].get(each.name, {}).items():
            base, stem = IMPROVED_FIELDS[attribute]
            steps = {f"{stem}_step": rules["gain"] / (row[base] or 1), f"{stem}_cost": rules["price_factor"]}
            fill(tables["dbupgrade"], row["upgrade_row"], max_level=rules["levels"], **steps)


def put_shipped_effects(tables):
    for name, research in shipped()["researches"].items():
        for index, effect in enumerate(research["effects"].values()):
            rows, value = effect_rows(tables, name), effect["value"]
            if effect["stat"].startswith("aura_"):
                area = tables["dbeffects"].rows["area_effect"][rows[0]]
                fill(tables["dbareaeffect"], area, **{effect["stat"].removeprefix("aura_"): value})
            else:
                is_fraction = effect["operation"] == "add_percent" or effect["stat"] == "tribute_fee"
                field = {"set": "set_value", "add": "add_value", "add_percent": "add_factor"}[effect["operation"]]
                fill(tables["dbeffects"], rows[index], **{field: value / 100 if is_fraction else value})


def put_shipped_others(tables):
    for place, name in ((PRIEST, "Convert"), (POSEIDON, "Assimilate")):
        rules = shipped()["abilities"][name]
        times = {"conversion_ms": 1000 * rules["delay_s"], "reload_seconds": rules["busy_s"]}
        fill(tables["dbobjects"], place, conversion_rate=rules["chance_percent"], **times)
    fill(tables["dbobjects"], FISHING_RAFT, carry_amount=20, attack=1, attack_column=59, max_range=0.5)
    for each in calamity_abilities():
        rules = shipped()["abilities"][each.name]
        fields = {"power_cost": rules["power"], "duration_ms": 1000 * rules["duration_s"]}
        fill(
            tables["dbcalamity"], row_named(tables["dbcalamity"], each.name), range=rules["range_tiles"] or 0, **fields
        )
    for name, rules in shipped()["animals"].items():
        births = dict.fromkeys(("birth_seconds_min", "birth_seconds_max"), rules["birth_every_s"])
        herd = {"breeds": 1, "herd_max": 8} if rules["birth_every_s"] else {"breeds": 0, "herd_max": 2}
        fill(tables["dbanimals"], row_named(tables["dbanimals"], name), **herd, **births)
    for name, rules in shipped()["bonuses"].items():
        stem, effect = BONUS_FIELDS[name.partition(":")[2]], next(iter(rules["effects"].values()))
        fields = {f"{stem}_bonus": effect["value"] / 100, f"{stem}_price": rules["points"]}
        fields["cost_increment"] = shipped()["bonus_categories"][rules["category"]]["surcharge_points"]
        fill(tables["dbcivilization"], row_named(tables["dbcivilization"], rules["category"]), **fields)
    tables["dbworld"].rows["int_1"][[22, 34, 47, 76]] = 6, 1800, 10, 100
    sets = tables["dbunitset"]
    sets.grow(2)
    fill(sets, TOWERS, label="Towers", families=[37, *[-1] * 7])
    fill(sets, WONDERS, label="Wonders", objects=[COLISEUM, *[-1] * 7])


@cache
def shipped_civilisations():
    return {
        civilisation_file(each): civilisation_bytes(each.name, shipped()["civilisations"][each.name]["bonuses"])
        for each in counterparts("civilisations")
    }


@cache
def shipped_files():
    tables = {each.name: each for each in sample_tables(np.random.default_rng(0), is_full=False)}
    for put_shipped in (put_shipped_types, put_shipped_links, put_shipped_effects, put_shipped_others):
        put_shipped(tables)
    for family in counterparts("families"):
        for column in counterparts("attack_types"):
            percent = shipped()["attack_types"][column.name]["damage_percent"][family.name]
            tables["dbfamily"].rows["percent"][family.place, column.place] = percent
    for row, field in enumerate(("from_pierce", "from_shock", "from_arrow")):
        fill(tables["dbweapontohit"], row, **{field: 150})
    stocks = shipped()["maps"]["starting_stocks"].items()
    labelled = [{"label": name.replace("_", " - ").title(), **stock} for name, stock in stocks]
    tables["dbstartingresources"] = table_of("dbstartingresources", dict(enumerate(labelled, 1)))
    fields = "label", "epoch_cost_factor", "first_epoch_cost_factor", "second_epoch_cost_factor", "work_time_factor"
    fields += "earthquake_factor", "morale_bonus", "set_cost_factor", "cost_set"
    variants = (
        ("Scenario", 1, 1, 1, 1, 2.86, 0, 1, -1),
        ("Tournament", 1, 0.2, 0.5, 1, 1, 0, 1.2, TOWERS),
        ("Standard", 2.64, 0.5, 0.8, 1.66, 2.86, 2, 2, WONDERS),
    )
    rows = {row: dict(zip(fields, each, strict=True)) for row, each in enumerate(variants)}
    tables["dbgamevariant"] = table_of("dbgamevariant", rows)
    return as_files(tables.values())


@pytest.fixture
def tables():
    """They say what Epochal ships."""
    return {name[3:-4]: read_table(name[3:-4], data).value for name, data in shipped_files().items()}


class Export:
    def __init__(self, tmp_path, files):
        manifest, out = exported(tmp_path, files, jobs=1, pipelines=("rules",))
        [report] = [each for each in manifest.files if each.path.endswith("dbobjects.dat")]
        assert report.ok, report.error
        self.warnings = "\n".join(report.warnings)
        self.folder = out / "db"
        self.tuning = self.folder / "rules.toml"
        self.values = tomllib.loads(self.tuning.read_text(encoding="utf-8"))["set"]
        self.diff, self.unmatched, self.unread = (
            list(csv.DictReader((self.folder / name).read_text(encoding="utf-8-sig").splitlines()))
            for name in ("rules.diff.csv", "rules.unmatched.csv", "rules.unread.csv")
        )
        self.rules = read_rules(str(self.tuning), ())

    def paths(self, outcome):
        return {line["path"] for line in self.diff if line["outcome"] == outcome}


def export(tmp_path, tables, files=()):
    return Export(tmp_path, as_files(tables.values()) | shipped_civilisations() | dict(files))


def test_tables_that_equal_the_shipped_rules_give_an_empty_diff(tmp_path, tables):
    result = export(tmp_path, tables)
    assert (result.diff, result.values, result.warnings) == ([], {}, "")
    assert [line["name"] for line in result.unmatched if line["table"] == "dbobjects"] == [
        "Decoration 0",
        "Decoration 4",
        "Decoration 27",
    ]
    assert {line["only_in"] for line in result.unmatched} == {"tables"}


def test_modded_hit_points_show_in_the_diff_and_turn_a_fight(tmp_path, tables):
    fill(tables["dbobjects"], CLUBMAN, hit_points=2000)
    result = export(tmp_path, tables)
    hit_points, improvement = (list(line.values()) for line in result.diff)
    assert hit_points == [
        "units.Clubman.hp",
        "135",
        "2000",
        "dbobjects",
        "20",
        "hit_points",
        "Inf01 - Clubman",
        "all",
        "applied",
        "",
    ]
    assert improvement[:4] == ["improvements.Clubman.hp.gain", "20", "296", "dbupgrade"]
    duel = {
        "name": "duel",
        "tuning": "scenario",
        "setup": {
            "map": {"size": [16, 16]},
            "players": {"red": {"epoch": 1}, "blue": {"epoch": 1}},
            "units": [
                {"player": "red", "type": "Spearman", "at": [7, 8]},
                {"player": "blue", "type": "Clubman", "at": [9, 8]},
            ],
        },
        "stop_when": "alive.red == 0 or alive.blue == 0",
    }
    scenario = put(tmp_path, {"duel.json": json.dumps(duel).encode()}) / "duel.json"
    for tuning, winner in (("scenario", "red"), (str(result.tuning), "blue")):
        run_scenario(scenario, out=tmp_path / winner, tuning=tuning)
        assert json.loads((tmp_path / winner / "result.json").read_bytes())["gauges"]["winner"] == winner


def test_each_table_is_converted_to_the_rules_units(tmp_path, tables):
    objects, tree = tables["dbobjects"], tables["dbtechtree"]
    fill(objects, CLUBMAN, speed=0.7, gun_armor=3, weapon_class=2, family=23, attack_column=53)
    fill(objects, CITIZEN, gather_time_gold=8000)
    fill(objects, DEER, resource_amount=75)
    fill(tree, node_row(tables, objects.rows["own_tech"][CLUBMAN]), build_time=12500, last_epoch=15, sources=[35, 36])
    fill(tree, node_row(tables, HAND_AXE), cost_iron=7, prerequisites=[2, 2050, -1, -1])
    fill(tree, tree.epoch_rows[0], cost_food=900)
    tables["dbfamily"].rows["percent"][BUILDING_FAMILY, SWORD_COLUMN] = 0
    fill(tables["dbstartingresources"], 5, wood=9)
    fill(tables["dbgamevariant"], 2, epoch_cost_factor=3.1)
    result = export(tmp_path, tables)
    assert result.values == {
        "units.Clubman.speed_tiles_per_s": 0.7,
        "improvements.Clubman.speed.gain": 0.07,
        "units.Clubman.armor_hp.gun": 3,
        "units.Clubman.weapon": "pierce",
        "units.Clubman.family": "human",
        "units.Clubman.attack_type": "spear",
        "units.Clubman.time_s": 12.5,
        "units.Clubman.last_epoch": 13,
        "units.Clubman.trained_at": ["Dock", "Town Center"],
        "jobs.gold.rate_per_s": 0.125,
        "animals.Deer.amount": 75,
        "researches.Hand Axe.cost.iron": 7,
        "researches.Hand Axe.requires": "Hafted Tools",
        "epochs.Stone Age.cost.food": 900,
        "attack_types.sword.damage_percent.building": 0,
        "maps.starting_stocks.deathmatch.wood": 9,
    }
    standard = read_rules(str(result.folder / "rules.standard.toml"), ())
    assert (standard.advancing.cost_factor, standard.economy.gathering_time_factor) == (3.1, 1.66)
    assert (standard.units["Clubman"].time_s, result.rules.advancing.cost_factor) == (12.5, 1)


def assert_carried(result, values):
    assert result.values == values
    loaded = as_tree(result.rules)
    assert {path: read(loaded, path)[0][0] for path in values} == values


def test_the_traits_of_priests_heroes_ships_and_aircraft_are_carried(tmp_path, tables):
    objects, areas = tables["dbobjects"], tables["dbareaeffect"]
    fill(objects, PRIEST, power=130, power_regeneration=6, max_range=5, conversion_rate=40, conversion_ms=2500)
    fill(objects, POSEIDON, reload_seconds=9, conversion_resistance=0.5)
    fill(objects, SARGON, heal_amount=41, heal_range=2.5, regeneration=7)
    fill(objects, GILGAMESH, morale_bonus=3)
    fill(objects, VIKING, cloak_radius=0)
    fill(objects, BOMBER, ammunition=6, turn_rate=np.pi / 6, altitude=3, friendly_fire_factor=0)
    fill(objects, CLUBMAN, friendly_fire_factor=0.5, heal_amount=9, ammunition=9, cargo_capacity=9)
    fill(objects, CARRIER, cargo_capacity=20, heal_amount=12)
    fill(objects, TRANSPORT, load_range=2, unload_range=5)
    fill(objects, FISHING_RAFT, carry_amount=30)
    fill(objects, COLISEUM, hit_points=4000)
    fill(areas, row_named(areas, "Hospital area"), amount=6, radius=3)
    fill(areas, row_named(areas, "Temple area"), radius=5)
    fill(areas, row_named(areas, "Poseidon area"), radius=4)
    values = {
        "units.Priest.power": 130,
        "units.Priest.power_recovery": 6,
        "units.Priest.cast_range_tiles": 5,
        "abilities.Convert.chance_percent": 40,
        "abilities.Convert.delay_s": 2.5,
        "abilities.Assimilate.busy_s": 9,
        "units.Poseidon.conversion_resistance_percent": 50,
        "units.Poseidon.auras.cloak.radius_tiles": 4,
        "units.Sargon of Akkad.heal_hp_per_s": 41,
        "units.Sargon of Akkad.heal_range_tiles": 2.5,
        "units.Sargon of Akkad.regeneration_hp_per_s": 7,
        "units.Gilgamesh.auras.morale.amount": 3,
        "units.Viking.cloak_radius_tiles": 0,
        "units.B-17 Bomber.flight.bombs": 6,
        "units.B-17 Bomber.flight.turn_deg_per_s": 30,
        "units.B-17 Bomber.altitude_tiles": 3,
        "units.B-17 Bomber.friendly_fire_percent": 0,
        "units.Clubman.friendly_fire_percent": 50,
        "units.Carrier - Nexus.carries.places": 20,
        "units.Carrier - Nexus.carries.repair_hp_per_s": 12,
        "units.Transport - Copper.carries.load_range_tiles": 2,
        "units.Transport - Copper.carries.unload_range_tiles": 5,
        "jobs.fish.load": 30,
        "buildings.Coliseum.hp": 4000,
        "buildings.Hospital.auras.healing.amount": 6,
        "buildings.Hospital.auras.healing.radius_tiles": 3,
        "buildings.Temple.auras.protection.radius_tiles": 5,
    }
    assert_carried(export(tmp_path, tables), values)


def test_abilities_improvements_bonuses_herds_and_constants_are_carried(tmp_path, tables):
    calamities, bonuses, herds, areas = (
        tables[name] for name in ("dbcalamity", "dbcivilization", "dbanimals", "dbareaeffect")
    )
    fill(calamities, row_named(calamities, "Earthquake"), label="Calamity - Earthquake", power_cost=60, range=9)
    fill(calamities, row_named(calamities, "Time Warp"), duration_ms=12500, range=3)
    upgrade = tables["dbobjects"].rows["upgrade_row"][CLUBMAN]
    fill(tables["dbupgrade"], upgrade, attack_step=0.5, hit_points_step=0.25, speed_step=0.01, shock_armor_cost=3)
    fill(bonuses, row_named(bonuses, "Tanks"), cost_increment=7, hit_points_bonus=0.4, cost_bonus=0.3, cost_price=12)
    fill(bonuses, row_named(bonuses, "Economy"), hunt_forage_bonus=-0.25)
    fill(herds, row_named(herds, "Wolf"), breeds=0, herd_max=3)
    fill(herds, row_named(herds, "Deer"), birth_seconds_min=50, birth_seconds_max=70)
    herds.rows["herd_min"] = 3
    tables["dbworld"].rows["int_1"][[34, 47, 76]] = 600, 12, 150
    fill(areas, tables["dbobjects"].rows["area_effects"][41, 0], max_level=5)
    fill(tables["dbgamevariant"], 2, set_cost_factor=3, earthquake_factor=2)
    babylon = ["Economy:fish_time", "General:high_ground", "Tanks:cost"]
    result = export(tmp_path, tables, {"civilizations/babylon.civ": civilisation_bytes("Babylon", babylon)})
    values = {
        "abilities.Earthquake.power": 60,
        "abilities.Time Warp.duration_s": 12.5,
        "abilities.Time Warp.range_tiles": 3,
        "improvements.Clubman.attack.gain": 4,
        "improvements.Clubman.hp.gain": 33,
        "improvements.Clubman.speed.gain": 0.05,
        "improvements.Clubman.armor_shock.price_factor": 3,
        "bonus_categories.Tanks.surcharge_points": 7,
        "bonuses.Tanks:hp.effects.hp.value": 40,
        "bonuses.Tanks:cost.effects.cost.value": -30,
        "bonuses.Tanks:cost.points": 12,
        "bonuses.Economy:hunt_forage_time.effects.hunt.value": -25,
        "bonuses.Economy:hunt_forage_time.effects.forage.value": -25,
        "civilisations.Babylon.bonuses": babylon,
        "animals.Wolf.birth_every_s": 0,
        "animals.Deer.birth_every_s": 60,
        "wildlife.herd_min": 3,
        "diplomacy.wonder_countdown_s": 600,
        "purchasing.improvement_points": 12,
        "purchasing.civilisation_points": 150,
        "buildings.Capitol.auras.morale.amount": 5,
    }
    assert_carried(result, values)
    notes = {line["path"]: line["note"] for line in result.diff}
    assert notes["diplomacy.wonder_countdown_s"] == "assumed: the row's first integer is taken for seconds"
    standard = read_rules(str(result.folder / "rules.standard.toml"), ())
    assert (standard.construction.wonder_cost_factor, standard.abilities["Earthquake"].damage_factor) == (3, 2)
    assert standard.buildings["Capitol"].auras["morale"].amount == 7


def test_a_civilisation_is_read_by_the_published_codes(tmp_path, tables):
    codes = 16, 449, 770, 1553, 64 * 17 + 8, 45
    result = export(tmp_path, tables, {"civilizations/classical greece.civ": struct.pack("<I1s7I", 1, b"G", 6, *codes)})
    known = ["Aircraft - Bombers:attack", "Economy:fish_time", "General:conversion_chance", "Priests:hp"]
    assert_carried(result, {"civilisations.Ancient Greece.bonuses": known})
    assert [line["name"] for line in result.unmatched if line["table"].endswith(".civ")] == [
        "Ancient Greece: bonus 8 of row 19",
        "Ancient Greece: bonus 45 of row 1",
    ]


def test_the_effects_of_researches_are_carried(tmp_path, tables):
    effects = tables["dbeffects"]
    [axe], [sandals], [law], [philosophy], [mysticism], [pulley] = (
        effect_rows(tables, name)
        for name in ("Hand Axe", "Sandals", "Commercial Law", "Philosophy", "Mysticism", "Pulley")
    )
    fill(effects, axe, add_factor=-0.4)
    fill(effects, sandals, add_value=0, add_factor=0.5)
    fill(effects, law, set_value=0.1)
    fill(tables["dbareaeffect"], effects.rows["area_effect"][philosophy], radius=15)
    fill(effects, effect_rows(tables, "Herbal Medicines")[2], add_factor=2)
    effect_rows(tables, "Mysticism").append(mysticism)
    effect_rows(tables, "Oracle").append(sandals)
    effect_rows(tables, "Oil Lamp")[:] = [pulley]
    result = export(tmp_path, tables)
    values = {
        "researches.Hand Axe.effects.wood.value": -40,
        "researches.Sandals.effects.speed.operation": "add_percent",
        "researches.Sandals.effects.speed.value": 50,
        "researches.Commercial Law.effects.tribute_fee.value": 10,
        "researches.Philosophy.effects.aura_radius.value": 15,
        "researches.Herbal Medicines.effects.scout_hp.value": 200,
        "researches.Mysticism.effects.hp.value": 120,
    }
    assert_carried(result, values)
    assert result.paths("left out") == {"researches.Oracle.effects.speed.operation"}
    assert [(line["only_in"], line["name"]) for line in result.unmatched if line["table"] == "dbeffects"] == [
        ("epochal", "researches.Oil Lamp.effects.building_sight"),
        ("tables", "Oil Lamp: attribute 6"),
    ]


def test_what_has_no_single_counterpart_is_reported(tmp_path, tables):
    calamities, bonuses, objects = tables["dbcalamity"], tables["dbcivilization"], tables["dbobjects"]
    fill(calamities, row_named(calamities, "Plague"), label="Battle Cry", duration_ms=90_000)
    fill(calamities, row_named(calamities, "Volcano"), label="Meteor Storm")
    fill(bonuses, row_named(bonuses, "Tanks"), area_damage_bonus=0.2)
    fill(tables["dbanimals"], row_named(tables["dbanimals"], "Goat"), herd_max=20)
    fill(objects, CLUBMAN, upgrade_row=-1, area_effects=objects.rows["area_effects"][POSEIDON])
    fill(objects, POSEIDON, area_effects=[-1] * 4)
    result = export(tmp_path, tables, {"civilizations/spain.civ": b"broken"})
    assert result.values == {}
    assert result.paths("left out") == {"abilities.Battle Cry.power", "wildlife.herd_max"}
    names = {
        side: {line["name"] for line in result.unmatched if line["only_in"] == side} for side in ("epochal", "tables")
    }
    assert names["epochal"] == {
        *("abilities.Plague", "abilities.Volcano", "civilisations.Spain"),
        *("improvements.Clubman", "units.Poseidon.auras.cloak"),
    }
    assert names["tables"] >= {"Meteor Storm", "Tanks:splash", "Clubman: Poseidon area"}
    assert "stay as shipped" in result.warnings


def test_every_rule_is_either_read_or_listed_as_unread(tmp_path, tables, monkeypatch):
    paths = set()
    monkeypatch.setattr(tuning_export, "compare", lambda values, _: paths.update(each.path for each in values) or [])
    unread = export(tmp_path, tables).unread
    patterns = [re.compile(rf"(?:{as_pattern(line['paths'])})(?:\..*)?") for line in unread]
    # A value that is left at 0 or empty is not there.
    others = [path for keys, value in leaves(shipped()) if value and (path := ".".join(keys)) not in paths]
    assert [path for path in others if not any(pattern.fullmatch(path) for pattern in patterns)] == []
    assert [pattern for pattern in patterns if not any(map(pattern.fullmatch, others))] == []


def as_pattern(paths):
    return r"\.".join(".+" if step == "*" else f"(?:{step})" for step in paths.split("."))


def test_a_measurement_outranks_the_published_figure_but_not_a_mod(tmp_path, tables):
    fill(tables["dbobjects"], CITIZEN, gather_time_wood=4400, reload_seconds=3)
    tables["dbfamily"].rows["percent"][ANIMAL_FAMILY, CITIZEN_COLUMN] = 100
    result = export(tmp_path, tables)
    assert result.paths("measurement kept") == {"jobs.wood.rate_per_s", "attack_types.citizen.damage_percent.animal"}
    assert result.values == {"units.Citizen.reload_s": 3}
    assert all("measure" in line["note"] for line in result.diff)


def test_what_epochal_would_refuse_is_left_out_and_the_rest_is_kept(tmp_path, tables):
    objects = tables["dbobjects"]
    fill(objects, CLUBMAN, hit_points=200, sight=np.nan, speed=50, min_range=9, attack_column=65, family=5)
    fill(objects, CITIZEN, gather_time_iron=0, max_range=np.inf, shock_armor=-1)
    fill(objects, WALL, footprint_tiles=2, hit_points=1)
    fill(objects, BARRACKS, attack=9, weapon_class=1, attack_column=21, reload_seconds=2, min_range=1, max_range=3)
    fill(tables["dbweapontohit"], 4, from_gun=120)
    result = export(tmp_path, tables)
    assert result.paths("left out") == {
        *(f"units.Clubman.{key}" for key in ("sight_tiles", "speed_tiles_per_s", "min_range_tiles")),
        *("units.Clubman.attack_type", "units.Clubman.family", "units.Citizen.range_tiles"),
        *("units.Citizen.armor_hp.shock", "jobs.iron.rate_per_s", "combat.counter_percent"),
        "buildings.Wall - Copper.footprint_tiles",
    }
    assert "values are left out" in result.warnings
    barracks = result.rules.buildings["Barracks"]
    assert (barracks.attack_hp, barracks.attack_type, barracks.min_range_tiles) == (9, "bow", 1)
    assert (result.rules.units["Clubman"].hp, result.rules.buildings["Wall - Copper"].hp) == (200, 1)


def clubman(**changes):
    fields = {"family": 13, "attack_column": SWORD_COLUMN, **object_fields(shipped()["units"]["Clubman"])}
    return {"label": "Inf01 - Clubman", **fields, **changes}


@pytest.mark.parametrize("edition", ["classic", "aoc"])
@pytest.mark.parametrize(
    ("rows", "hit_points", "is_doubted"),
    [
        ({20: clubman(hit_points=1), 5: clubman(hit_points=2), 900: clubman(hit_points=3)}, 1, False),
        ({20: clubman(label="Dragon", hit_points=1), 900: clubman(label="inf01  CLUBMAN", hit_points=3)}, 3, False),
        ({20: clubman(label="Heavy clubber", hit_points=1)}, 1, True),
        ({20: clubman(label="Dragon", name_string=7, hit_points=1)}, 1, True),
        ({20: clubman(label="Dragon", hit_points=1)}, 135, False),
    ],
    ids=["in place", "appended", "relabelled", "by its shown name", "replaced"],
)
def test_a_row_is_matched_by_place_and_label(tmp_path, edition, rows, hit_points, is_doubted):
    files = as_files([table_of("dbobjects", rows, edition=edition)])
    result = Export(tmp_path, files | {"Language.dll": library_bytes({1033: {7: "Clubman"}})})
    assert result.rules.units["Clubman"].hp == hit_points
    assert set(result.values) <= {"units.Clubman.hp"}
    assert ("labels are not the published ones" in result.warnings) == is_doubted
    assert ("units.Clubman" in [line["name"] for line in result.unmatched]) == (hit_points == 135)
    assert "dbtechtree.dat is missing" in result.warnings


def test_a_dangling_own_tech_is_found_by_the_link_back(tmp_path, tables):
    objects, tree = tables["dbobjects"], tables["dbtechtree"]
    fill(tree, node_row(tables, objects.rows["own_tech"][CLUBMAN]), cost_food=31)
    fill(tree, node_row(tables, objects.rows["own_tech"][BARRACKS]), cost_food=31, object=-1)
    objects.rows["own_tech"][[CLUBMAN, BARRACKS]] = 77777
    result = export(tmp_path, tables)
    assert result.values == {"units.Clubman.cost.food": 31}
    assert "no node in the tech tree: Barracks" in result.warnings


def test_tunings_from_scrambled_tables_load(tmp_path, tables):
    generator = np.random.default_rng(6)
    for table in tables.values():
        data = table.rows.view("u1")
        data[generator.integers(len(data), size=len(data) // 200)] = generator.integers(256, size=len(data) // 200)
    result = export(tmp_path, tables)
    assert result.paths("left out")
    assert result.paths("applied") >= set(result.values) > set()
    loaded = as_tree(result.rules)
    assert {path: read(loaded, path)[0][0] for path in result.values} == result.values


def test_the_samples_match_every_name_and_nothing_is_compiled(tmp_path):
    files = samples(np.random.default_rng(1), is_full=True)
    assert len(files["db/dbobjects.dat"]) == 1_410_356
    assert len(read_table("dbtechtree", files["db/dbtechtree.dat"]).value.rows) == 4426
    program = (
        "import sys; from pathlib import Path; from lastro.pipelines import Options, run;"
        "manifest = run(*map(Path, sys.argv[1:]), Options(jobs=1));"
        "print([each.warnings for each in manifest.files if each.warnings], 'numba' in sys.modules)"
    )
    command = [sys.executable, "-c", program, put(tmp_path / "in", files), tmp_path / "out"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == "[] False"
    assert read_rules(str(tmp_path / "out/db/rules.toml"), ()).jobs["wood"].load == 12


def test_the_counterparts_repeat_the_shipped_rules():
    for section in (*TYPE_SECTIONS, "researches", "epochs", "families", "attack_types"):
        assert [each.name for each in counterparts(section)] == list(shipped()[section])
        for each in counterparts(section):
            rules = shipped()[section][each.name]
            for key in ("family", "weapon", "attack_type", "requires"):
                assert getattr(each, key) == (rules.get(key) or "")
            assert list(each.made_at) == rules.get("trained_at", rules.get("researched_at", []))
            assert list(each.improves) == list(shipped()["improvements"].get(each.name, ()))
    for each in counterparts("units", "buildings"):
        values = {".".join(keys): value for keys, value in leaves(shipped()[each.section][each.name])}
        auras = [f"auras.{key}" for key in shipped()[each.section][each.name]["auras"]]
        assert list(each.parts) == [key for key in PART_FIELDS if values.get(key)] + auras
    assert {each.name: each.parts for each in counterparts("abilities")} == {
        name: tuple(filter(rules.get, CALAMITY_FIELDS)) for name, rules in shipped()["abilities"].items()
    }
    effects = [(name, key) for name, rules in shipped()["researches"].items() for key in rules["effects"]]
    assert [(each.research, each.key) for each in shipped_effects()] == effects
    for each in shipped_effects():
        effect = load_rules().researches[each.research].effects[each.key]
        assert (each.stat, each.job, each.operation) == (effect.stat, effect.job or "", effect.operation)
        assert each.type in (set().union(*map(load_rules().members.get, effect.applies_to)) or {""})
    measured = [path for layer in read_layers("measured") for path in layer.set]
    assert {".".join(keys) for path in measured for _, keys in read(shipped(), path)} == set(MEASURED_OVERRIDES)
