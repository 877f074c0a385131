"""Membership of the sets in `dbunitset`, which list objects and families, and include or exclude another set."""

from collections.abc import Mapping

from lastro.originals.empire_earth.tables.rows import TableRow

NO_LINK = -1
SET_NESTING_MAX = 8
"""Unit sets include other sets, and in a damaged table they may form a cycle."""


def set_contains(sets: Mapping[int, TableRow], position: int, object_row: TableRow, depth: int = 0) -> bool:
    if position not in sets or depth > SET_NESTING_MAX:
        return False
    unit_set = sets[position]
    families = set(unit_set["families"]) - {NO_LINK}
    is_listed = object_row.position in unit_set["objects"] or object_row["family"] in families
    is_included = is_listed or set_contains(sets, unit_set["include"], object_row, depth + 1)
    return is_included and not set_contains(sets, unit_set["exclude"], object_row, depth + 1)


def effect_applies(sets: Mapping[int, TableRow], effect: TableRow, object_row: TableRow) -> bool:
    """Whether a row of `dbeffects` names the object, by itself or in a set."""
    return effect["object"] == object_row.position or set_contains(sets, effect["unit_set"], object_row)
