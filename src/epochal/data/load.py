"""Builds the rules in layers: the published tables, the assumptions, the measurements, a tuning, then overrides."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import tomli
from pydantic import ValidationError

from epochal.data.errors import GameError, inside
from epochal.data.format_1 import add_old_fields, convert_fields, has_old_field
from epochal.data.lint import lint
from epochal.data.names import NameLookup
from epochal.data.overrides import Keys, Tree, override
from epochal.data.schema import GameRules
from epochal.data.tunings import TUNINGS

FOLDER = Path(__file__).parent
_KEY_PROBLEMS = {
    "extra_forbidden": "there is no such key; docs/epochal/reference/rules.md lists them",
    "missing": "this key is required; add it",
}


class RulesFileError(Exception):
    """One of Epochal's own data files is wrong. Unlike a `GameError`, no scenario or override is at fault."""


@dataclass(frozen=True)
class Layer:
    """A set of overrides of the rules, with the reason for them."""

    why: str
    set: Mapping[str, Any]


def read_layers(name: str) -> list[Layer]:
    """The layers of `assumed`, `measured` or `tunings/NAME`."""
    return [Layer(**layer) for layer in _read(FOLDER / f"{name}.toml")["layer"]]


def load_rules(tuning: str = "scenario", overrides: Mapping[str, Any] | None = None) -> GameRules:
    """The rules under a tuning, with overrides. The location of a `GameError` is the path of the override at fault."""
    tuning = NameLookup("tuning", TUNINGS).normalise(tuning)
    return _tuned_rules(tuning, overrides) if overrides else _rules_without_overrides(tuning)


@cache
def _rules_without_overrides(tuning: str) -> GameRules:
    return _tuned_rules(tuning, {})


def _tuned_rules(tuning: str, overrides: Mapping[str, Any]) -> GameRules:
    tree = as_tree(_base_rules())
    for layer in read_layers(f"tunings/{tuning}"):
        for path, value in layer.set.items():
            override(tree, path, value)
    touched: dict[Keys, str] = {}
    if is_old := any(map(has_old_field, overrides)):
        add_old_fields(tree)
    for path, value in overrides.items():
        with inside(path):
            touched |= dict.fromkeys(override(tree, path, value), path)
    if is_old:
        convert_fields(tree)
    try:
        return check_rules(tree)
    except GameError as error:
        if not touched:
            raise RulesFileError(f"{FOLDER / 'tunings' / tuning}.toml: {error}") from None
        culprit = max(reversed(touched), key=partial(_shared_length, location=error.location))
        raise GameError(error.problem if culprit == error.location else str(error), (touched[culprit],)) from None


def as_tree(rules: GameRules) -> Tree:
    """The rules as nested dicts, with every default written out so that each value has a path."""
    tree = rules.model_dump()
    for attack_type in tree["attack_types"].values():
        attack_type["damage_percent"] = dict.fromkeys(tree["families"], 100) | attack_type["damage_percent"]
    return tree


def check_rules(tree: Tree) -> GameRules:
    """Validate and lint a whole set of rules."""
    try:
        rules = GameRules.model_validate(tree)
    except ValidationError as error:
        # A misspelt key is also a missing one, and its spelling is the more useful to show.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        if problem := _KEY_PROBLEMS.get(first["type"]):
            raise GameError(problem, first["loc"]) from None
        raise GameError(f"{first['input']!r:.60} is not valid: {first['msg'].lower()}", first["loc"]) from None
    lint(rules)
    return rules


@cache
def _base_rules() -> GameRules:
    """The rules before any tuning. Modders edit these files, so an error names the file and the key."""
    tree: Tree = {}
    files: dict[tuple[str | int, ...], Path] = {}
    for file in sorted((FOLDER / "rules").glob("*.toml")):
        for section, table in _read(file).items():
            tree[section] = tree.get(section, {}) | table
            files |= dict.fromkeys([(section,), *((section, name) for name in table)], file)
    for name in ("assumed", "measured"):
        for path, value in (item for layer in read_layers(name) for item in layer.set.items()):
            try:
                override(tree, path, value, may_add=True)
            except GameError as error:
                raise RulesFileError(f"{FOLDER / name}.toml: {path}: {error}") from None
    try:
        return check_rules(tree)
    except GameError as error:
        file = files.get(error.location[:2]) or files.get(error.location[:1], FOLDER / "rules")
        raise RulesFileError(f"{file}: {error}") from None


def _read(file: Path) -> Tree:
    try:
        return tomli.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise RulesFileError(f"{file}: {error}") from None


def _shared_length(keys: Keys, location: tuple[str | int, ...]) -> int:
    pairs = list(zip(keys, location, strict=False))
    return next((index for index, (key, step) in enumerate(pairs) if key != step), len(pairs))
