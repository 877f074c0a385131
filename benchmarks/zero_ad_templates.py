"""Checks a tuning that was fitted to recordings of 0 A.D. against the game's own templates, which the fit never reads.

Exit status: 0 if every figure is within 2%, 1 if not, 2 for a bad tuning, and 3 without the game.
"""

import argparse
import math
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from lastro.lab import BadInputError, EngineError, load_request
from lastro.originals.zero_ad import messages
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.declarations import METRES_PER_TILE, VERSION
from lastro.originals.zero_ad.game import HeadlessGame
from lastro.originals.zero_ad.roster import Roster
from lastro.originals.zero_ad.schema import ZeroAdSetup

ROOT = Path(__file__).resolve().parents[1]
DIFFERENCE_MAX_PERCENT = 2

WALKERS = ("Citizen", "Spearman", "Short Sword", "Simple Bowman", "Horseman")
ATTACKS = {"Spearman": "Melee", "Short Sword": "Melee", "Simple Bowman": "Ranged", "Slinger": "Ranged"}
JOBS = {"wood": ("wood", "tree"), "stone": ("stone", "rock"), "forage": ("food", "fruit")}


@dataclass(frozen=True)
class Figure:
    """One tuning value, and where the game's templates state it."""

    tuning_path: str
    type: str
    template_paths: Sequence[str]
    """The figure is their product, divided by `divisor` to give the tuning's unit."""
    divisor: float = 1


def list_figures() -> list[Figure]:
    """Damage is left out: the games apply armour differently, so their figures for a blow do not correspond."""
    figures = [
        Figure(f"units.{name}.speed_tiles_per_s", name, ["UnitMotion/WalkSpeed"], METRES_PER_TILE) for name in WALKERS
    ]
    for name, attack in ATTACKS.items():
        figures.append(Figure(f"units.{name}.reload_s", name, [f"Attack/{attack}/RepeatTime"], 1000))
        figures.append(Figure(f"units.{name}.hp", name, ["Health/Max"]))
    for job, (resource, source) in JOBS.items():
        rate = [f"ResourceGatherer/Rates/{resource}.{source}", "ResourceGatherer/BaseSpeed"]
        figures.append(Figure(f"jobs.{job}.rate_per_s", "Citizen", rate))
        figures.append(Figure(f"jobs.{job}.load", "Citizen", [f"ResourceGatherer/Capacities/{resource}"]))
    return figures


def read_tuning(tuning: str, figures: Sequence[Figure]) -> Sequence[float]:
    any_scenario = min((ROOT / "scenarios/zero-ad/fitted").glob("*.json"))
    plan = load_request(any_scenario, "epochal", tuning=tuning).plan
    return plan.read_tuning([figure.tuning_path for figure in figures])


def read_templates(figures: Sequence[Figure]) -> list[float]:
    empty_roster = Roster(ZeroAdSetup())
    with closing(HeadlessGame(messages.barriers(empty_roster.map))) as game:
        game.begin(messages.new_game_attributes(empty_roster, seed=0, kinds=()))
        return [
            math.prod(game.read_template(CATALOGUE.types[each.type].template, each.template_paths)) / each.divisor
            for each in figures
        ]


def check(tuning: str) -> bool:
    figures = list_figures()
    numbers = (Column(title, justify="right") for title in ("tuning", f"0 A.D. {VERSION}", "difference"))
    table, worst_percent = Table("figure", *numbers, box=None), 0.0
    for figure, fitted, true in zip(figures, read_tuning(tuning, figures), read_templates(figures), strict=True):
        percent = 100 * (fitted - true) / true
        worst_percent = max(worst_percent, abs(percent))
        table.add_row(figure.tuning_path, f"{fitted:.4g}", f"{true:.4g}", f"{percent:+.2f}%")
    Console().print(table)
    holds = worst_percent <= DIFFERENCE_MAX_PERCENT
    print(f"{'PASS' if holds else 'FAIL'} at most {worst_percent:.2f}% apart; the limit is {DIFFERENCE_MAX_PERCENT}%")
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", default=str(ROOT / "tunings/zero-ad.toml"), help="Epochal's, by name or path")
    try:
        sys.exit(0 if check(parser.parse_args().tuning) else 1)
    except (BadInputError, EngineError) as error:
        parser.exit(2 if isinstance(error, BadInputError) else 3, f"{error}\n")
