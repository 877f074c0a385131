"""The tuning that is exported from the game's tables, against Epochal's shipped rules."""

import csv
import json
import subprocess
import sys
import tomllib
from functools import cache

import numpy as np
import pytest
from pipeline_tools import exported, put

from epochal.data.load import as_tree, load_rules, read_layers
from epochal.data.overrides import read
from epochal.lab.scenarios import read_rules
from lastro.lab import run_scenario
from lastro.originals.empire_earth.language.samples import library_bytes
from lastro.originals.empire_earth.rules.counterparts import JOBS, TYPE_SECTIONS, counterparts
from lastro.originals.empire_earth.rules.differences import MEASURED_OVERRIDES
from lastro.originals.empire_earth.rules.samples import sample_tables, samples
from lastro.originals.empire_earth.tables.container import read_table
from lastro.originals.empire_earth.tables.samples import as_files, fill, table_of

CLUBMAN, CITIZEN, BARRACKS, DEER, WALL = 20, 32, 34, 261, 467
SWORD_COLUMN, CITIZEN_COLUMN, BUILDING_FAMILY, ANIMAL_FAMILY = 48, 38, 3, 17
HAND_AXE = 3061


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
    }
    armor = {f"{weapon}_armor": hp for weapon, hp in rules.get("armor_hp", {}).items()}
    return {field: rules[key] for field, key in keys.items() if key in rules} | armor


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


@cache
def shipped_files():
    tables = {each.name: each for each in sample_tables(np.random.default_rng(0), is_full=False)}
    put_shipped_types(tables)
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
    variants = ("Scenario", 1, 1, 1, 1), ("Tournament", 1, 0.2, 0.5, 1), ("Standard", 2.64, 0.5, 0.8, 1.66)
    rows = {row: dict(zip(fields, each, strict=True)) for row, each in enumerate(variants)}
    tables["dbgamevariant"] = table_of("dbgamevariant", rows)
    return as_files(tables.values())


@pytest.fixture
def tables():
    """They say what Epochal ships."""
    return {name[3:-4]: read_table(name[3:-4], data).value for name, data in shipped_files().items()}


class Export:
    def __init__(self, tmp_path, files):
        manifest, out = exported(tmp_path, files, jobs=1)
        [report] = [each for each in manifest.files if each.path.endswith("dbobjects.dat")]
        assert report.ok, report.error
        self.warnings = "\n".join(report.warnings)
        self.folder = out / "db"
        self.tuning = self.folder / "rules.toml"
        self.values = tomllib.loads(self.tuning.read_text(encoding="utf-8"))["set"]
        self.diff, self.unmatched = (
            list(csv.DictReader((self.folder / name).read_text(encoding="utf-8-sig").splitlines()))
            for name in ("rules.diff.csv", "rules.unmatched.csv")
        )
        self.rules = read_rules(str(self.tuning), ())

    def paths(self, outcome):
        return {line["path"] for line in self.diff if line["outcome"] == outcome}


def export(tmp_path, tables):
    return Export(tmp_path, as_files(tables.values()))


def test_tables_that_equal_the_shipped_rules_give_an_empty_diff(tmp_path, tables):
    result = export(tmp_path, tables)
    assert (result.diff, result.values, result.warnings) == ([], {}, "")
    assert [line["name"] for line in result.unmatched if line["table"] == "dbobjects"] == [
        "Decoration 0",
        "Decoration 1",
        "Decoration 4",
    ]
    assert {line["only_in"] for line in result.unmatched} == {"tables"}


def test_modded_hit_points_show_in_the_diff_and_turn_a_fight(tmp_path, tables):
    fill(tables["dbobjects"], CLUBMAN, hit_points=2000)
    result = export(tmp_path, tables)
    assert [list(line.values()) for line in result.diff] == [
        ["units.Clubman.hp", "135", "2000", "dbobjects", "20", "hit_points", "Inf01 - Clubman", "all", "applied", ""]
    ]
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
    measured = [path for layer in read_layers("measured") for path in layer.set]
    assert {".".join(keys) for path in measured for _, keys in read(shipped(), path)} == set(MEASURED_OVERRIDES)
