"""The rules have the figures of the published tables, where those are at hand."""

import csv

import pytest
from games import ROOT, rules, start_match

from epochal.data.customisation import ATTRIBUTES

FOLDER = ROOT.parent / "shared/empire-earth/tables"
pytestmark = [pytest.mark.excused, pytest.mark.skipif(not FOLDER.is_dir(), reason="the published tables are not here")]


def table(name):
    rows = csv.DictReader((FOLDER / f"{name}.csv").read_text(encoding="utf-8").splitlines())
    return [row | {"name": " ".join(row.get("name", "").split())} for row in rows if row.get("aoc_only") != "1"]


def test_units():
    traits = {row["id"]: row for row in table("unit_traits")}
    base_game = {
        row["name"]: row | traits[row["id"]] for row in table("units") if row["aoc_id"] == row["scenario_only"] == "0"
    }
    assert base_game.keys() == rules().units.keys()
    for name, unit in rules().units.items():
        figures = {"hp": unit.hp, "speed": unit.speed_tiles_per_s, "sight": unit.sight_tiles, "pop": unit.population}
        figures |= {"time_s": unit.time_s, "capacity": unit.carries.places if unit.carries else 0, **dict(unit.cost)}
        figures |= {
            "power": unit.power,
            "cloak_radius": unit.cloak_radius_tiles,
            "heal_amount": unit.heal_hp_per_s or (unit.carries.repair_hp_per_s if unit.carries else 0),
        }
        figures |= {"conversion_resistance": unit.conversion_resistance_percent / 100}
        figures |= {"flight_time": unit.flight.fuel_s, "bombs": unit.flight.bombs} if unit.flight else {}
        figures |= {"attack": unit.attack_hp, "range": unit.range_tiles} if unit.attack_hp else {}
        assert figures == {key: float(base_game[name][key] or 0) for key in figures}, name


def test_civilisations_are_worth_their_published_points():
    published = {row["name"]: int(row["points"]) for row in table("civilisations")}
    assert {name: rules().points_of(each.bonuses) for name, each in rules().civilisations.items()} == published
    assert (len(published), len(rules().bonuses)) == (21, 149)


def test_every_bonus_changes_a_stat():
    plain = start_match({"players": {"red": {}}, "unit_limit": 100}).state
    state = start_match({"players": {"red": {}}, "unit_limit": 100}).state
    for name in rules().bonuses:
        state.python_state.players[1].bonuses = [name]
        state.update_effects(1)
        assert (bytes(state.world.rules[1]), state.population_limit(1)) != (bytes(plain.world.rules[1]), 100), name


def test_every_improvement_changes_a_stat():
    state = start_match({"players": {"red": {}}}).state
    for attribute in ATTRIBUTES:
        offering = [name for name, offered in rules().improvements.items() if attribute in offered]
        state.python_state.players[1].improved = {rules().line_of[name]: {attribute: 1} for name in offering}
        state.update_effects(1)
        assert [name for name in offering if bytes(state.stats(1, name)) == bytes(state.stats(0, name))] == []


def test_improvements():
    rows = table("improvements")
    assert sum(map(len, rules().improvements.values())) == len(rows) == 813
    for row in rows:
        each = rules().improvements[row["name"]][row["attribute"]]
        keys = ("gain_per_level", "levels", "points_per_level", "price_factor_1", "time_s_1")
        assert (each.gain, each.levels, each.points, each.price_factor, each.time_s) == tuple(
            float(row[key]) for key in keys
        )


def test_abilities():
    for row in (row for row in table("abilities") if "AoC" not in row["ability"]):
        ability = rules().abilities[row["ability"]]
        figures = {
            "power_cost": ability.power,
            "damage": ability.damage_hp,
            "duration_s": ability.duration_s,
            "spread_percent": ability.spread_percent,
        }
        assert figures == {key: float(row[key] or 0) for key in figures}, row["ability"]
        assert ability.is_calamity == (row["stopped_by_temple"] == "yes")
