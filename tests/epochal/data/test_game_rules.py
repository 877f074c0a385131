"""Loading, overriding and linting the rules, and their generated reference."""

import shutil
import subprocess
import sys

import pytest
from games import ROOT, rules

from epochal.data import load
from epochal.data.errors import GameError
from epochal.data.load import as_tree, check_rules, load_rules, read_layers
from epochal.data.overrides import override, read
from epochal.data.tunings import REAL_TUNINGS
from epochal.lab.engine import EpochalEngine
from epochal.sim.effects import PLAYER, effects_of
from epochal.sim.python_state import PlayerInfo


def researched(rules, names):
    return effects_of(rules, PlayerInfo(name="red", researched=names), 0, [])


@pytest.mark.parametrize("tuning", REAL_TUNINGS)
def test_each_real_tuning_passes_the_lint_and_keeps_the_measured_figures(tuning):
    tuned = load_rules(tuning)
    assert len(tuned.epochs) == 14
    assert (tuned.jobs["wood"].rate_per_s, tuned.jobs["wood"].load, tuned.units["Citizen"].reload_s) == (
        0.209,
        15,
        1.955,
    )


def test_the_epic_tuning_builds_on_tournament_and_is_not_called_real():
    assert read_layers("tunings/epic")[0].set == read_layers("tunings/tournament")[0].set
    assert [each.name for each in EpochalEngine().describe().tunings if not each.real] == ["epic"]


@pytest.mark.parametrize(
    ("attacker", "target", "percent"),
    [
        ("Artillery", "Tower - Concrete", 300),
        ("Tower - Concrete", "Artillery", 12),
        ("Machine Gun", "Machine Gun", 210),
    ],
)
def test_the_matrix_has_the_values_read_in_the_running_game(attacker, target, percent):
    types = rules().types
    assert rules().attack_types[types[attacker].attack_type].damage_percent[types[target].family] == percent


def test_every_upgrade_can_be_reached_before_it_expires():
    for name, research in rules().researches.items():
        assert research.researched_at, name
        if research.requires:
            assert rules().researches[research.requires].first_epoch <= research.first_epoch, name
        for old, new in research.upgrades.items():
            assert rules().types[old].first_epoch <= rules().types[new].first_epoch <= research.last_epoch, name


def test_every_research_does_something():
    price = {"cost", "time_s", "first_epoch", "last_epoch", "hotkey", "researched_at", "requires"}
    for name, research in rules().researches.items():
        assert research.model_dump(exclude_defaults=True).keys() - price, name


def test_no_assumption_overwrites_a_measurement():
    tree = as_tree(rules())
    assumed, measured = (
        {keys for layer in read_layers(name) for path in layer.set for _, keys in read(tree, path)}
        for name in ("assumed", "measured")
    )
    assert len(assumed) > 100
    assert not assumed & measured


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("units.Clubman.trained_at", ["Baracks"], "units.Clubman.trained_at: unknown building 'Baracks'"),
        ("units.Clubman.family", "building", "needs a width_tiles"),
        ("units.Clubman.reload_s", 0, "it attacks, so it needs"),
        ("units.Clubman.first_epoch", 7, "is after last_epoch"),
        ("units.Clubman.domain", "space", "'land'"),
        ("buildings.Wall - Bronze.footprint_tiles", 2, "must have the same footprint_tiles"),
        ("researches.Iron Saw.requires", "Hand Ax", "did you mean 'Hand Axe'"),
        ("maps.home", {"Gold": {"count": 1, "distance_tiles": 9}}, "maps.home: unknown site or animal 'Gold'"),
        ("maps.resources", {}, "a level named 'normal'"),
        ("units.Clubman.boards", ["airport"], "planes board only"),
        ("units.P-51 Fighter.trained_at", ["Dock"], "must be able to land there"),
        ("researches.Pulley.effects.building_hp.applies_to", ["early_building"], "did you mean 'early_buildings'"),
        ("epochs", {}, "14 epochs"),
        ("sites", {"CLUBMAN": {"job": "wood", "amount": 1}}, "two types are named 'Clubman'"),
    ],
)
def test_the_lint_names_the_place_and_the_value(path, value, message):
    tree = as_tree(rules())
    override(tree, path, value)
    with pytest.raises(GameError, match=message):
        check_rules(tree)


def test_a_path_may_hold_a_dotted_name_a_choice_or_a_star():
    tuned = load_rules("scenario", {"units.*.hp": 7, "UNITS.dennis st. albans.hp": 8, "units.Ram|Viking.hp": 9})
    assert [tuned.units[name].hp for name in ("Clubman", "Dennis St. Albans", "Ram", "Viking")] == [7, 8, 9, 9]


def test_the_reference_is_up_to_date(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs/write_rules_reference.py", tmp_path / "page.md"], check=True)
    assert (tmp_path / "page.md").read_bytes() == (ROOT / "docs/epochal/reference/rules.md").read_bytes(), (
        "run `make docs`"
    )


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('trained_at = ["Barracks"]', 'trained_at = ["Baracks"]', r"units\.Clubman\.trained_at.*Baracks"),
        ('family = "human_spear"', 'family = "human_spaer"', r"\.family.*human_spaer"),
        ("\nhp = ", "\nhealth = ", r"\.health: there is no such key"),
        ('weapon = "pierce"', "weapon = pierce", r"at line \d+"),
    ],
)
@pytest.mark.parametrize("overrides", [{}, {"units.Clubman.hp": 5}])
def test_a_typo_in_a_data_file_names_the_file_and_the_key(tmp_path, monkeypatch, old, new, problem, overrides):
    shutil.copytree(load.FOLDER, tmp_path / "data")
    file = tmp_path / "data/rules/units.toml"
    file.write_text(file.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    monkeypatch.setattr(load, "FOLDER", tmp_path / "data")
    for cached in ("_base_rules", "_rules_without_overrides"):
        monkeypatch.setattr(load, cached, getattr(load, cached).__wrapped__)
    with pytest.raises(load.RulesFileError, match=rf"units\.toml: .*{problem}"):
        load_rules("scenario", overrides)


def test_a_type_without_its_section_is_suggested():
    with pytest.raises(GameError, match=r"did you mean 'units\.Clubman'"):
        read(as_tree(rules()), "Clubman.hp")


def test_a_tuning_of_format_1_still_sets_what_it_named():
    old = {
        "researches.Hand Axe.gather_percent.wood": 100,
        "researches.Sanitation.population": 9,
        "buildings.Hospital.heal_hp_per_s": 9,
        "buildings.Capitol.morale_max_points": 7,
        "combat.morale_radius_tiles": 3,
    }
    tuned = load_rules("standard", old)
    effects = researched(tuned, ["Hand Axe", "Sanitation"])
    assert (effects.apply("Citizen", "gather_rate", 1, "wood"), effects.apply("Citizen", "gather_time", 1, "wood")) == (
        2,
        1,
    )
    assert effects.apply(PLAYER, "unit_limit", 100) == 109
    morale = tuned.buildings["Capitol"].auras["morale"]
    assert (tuned.buildings["Hospital"].auras["healing"].amount, morale.amount, morale.radius_tiles) == (9, 7, 3)


def test_researches_add_up_on_the_base_value():
    steps = ["Herbal Medicines", "Comparative Anatomy", "Human Anatomy", "Pasteurization", "DNA Research"]
    steps.append("Genetic Engineering")
    found = [researched(rules(), steps[:count]).apply("Citizen", "hp", 65) for count in range(7)]
    assert found == pytest.approx([65, 110.5, 156, 201.5, 247, 312, 377])
