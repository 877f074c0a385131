"""Reads and sets values in the rules by dotted path, such as `units.Clubman.hp`.

Letter case is ignored. A step of a path may be `*` for every entry, or list several entries with `|`.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from epochal.data.errors import GameError
from epochal.data.names import NameLookup

Tree = dict[str, Any]
Keys = tuple[str, ...]


def override(tree: Tree, path: str, value: Any, *, may_add: bool = False) -> list[Keys]:
    """Set every value that `path` names, and return the keys that lead to each."""
    found = list(_walk(tree, path, may_add))
    for table, keys in found:
        table[keys[-1]] = deepcopy(value)
    return [keys for _, keys in found]


def read(tree: Tree, path: str) -> list[tuple[Any, Keys]]:
    """Every value that `path` names, with the keys that lead to it."""
    return [(table[keys[-1]], keys) for table, keys in _walk(tree, path, may_add=False)]


def leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Every value inside nested tables that is not itself a table."""
    if not isinstance(value, dict):
        yield keys, value
        return
    for key, inner in value.items():
        yield from leaves(inner, (*keys, str(key)))


def _walk(table: Any, path: str, may_add: bool, above: Keys = ()) -> Iterator[tuple[Tree, Keys]]:
    if not isinstance(table, dict):
        raise GameError(f"{'.'.join(above)} is a single value, with no {path!r} inside it")
    names = NameLookup("key", table)
    step, rest = _first_step(path, names)
    for name in step.split("|") if may_add and rest is None else ():
        names.add(name)
    if not above and step not in names:
        sections = [key for key, inner in table.items() if isinstance(inner, dict) and step in inner]
        if sections:
            raise GameError(f"unknown key {step!r}; did you mean '{sections[0]}.{step}'?")
    for key in list(table) if step == "*" else [names.normalise(name) for name in step.split("|")]:
        if rest is None:
            yield table, (*above, key)
        else:
            yield from _walk(table[key], rest, may_add, (*above, key))


def _first_step(path: str, names: NameLookup) -> tuple[str, str | None]:
    """Split at the first dot, unless it is part of a name, as in 'Dennis St. Albans'."""
    parts = path.split(".")
    length = 2 if len(parts) > 1 and ".".join(parts[:2]) in names else 1
    return ".".join(parts[:length]), ".".join(parts[length:]) if parts[length:] else None
