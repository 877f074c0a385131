"""The product that writes the tunings, and CSVs of the differences, of what was not matched and of what is not read."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w

from lastro.originals.empire_earth.rules.civilisations import read_civilisations
from lastro.originals.empire_earth.rules.constants import read_variant
from lastro.originals.empire_earth.rules.conversion import read_rules
from lastro.originals.empire_earth.rules.counterparts import VARIANTS
from lastro.originals.empire_earth.rules.differences import DifferenceOutcome, RuleDifference, applied, compare
from lastro.originals.empire_earth.rules.matching import LinkedTables, RowMatches
from lastro.originals.empire_earth.rules.values import FileSource, RuleValue, Unmatched
from lastro.originals.empire_earth.tables.rows import warn_with_examples
from lastro.pipelines import File, Output, Product

TUNING_FORMAT = 1
DIFF_HEADER = ("path", "shipped", "yours", "table", "row", "field", "label", "variant", "outcome", "note")
UNMATCHED_HEADER = ("only_in", "table", "row", "name")
EVERY_VARIANT = "all"
UNREAD = Path(__file__).with_name("unread.csv")
"""The paths of the rules that no export changes, each with the reason."""


class RulesExport(Product):
    """The tables as tunings for Epochal, with their differences from its own rules."""

    name = "rules"
    patterns = ("dbobjects.dat",)

    def export(self, file: File, out: Output) -> None:
        matches, tables = RowMatches(file, out), LinkedTables(file, out)
        readings = [*read_rules(matches, tables), *read_civilisations(file)]
        common = compare((each for each in readings if isinstance(each, RuleValue)), VARIANTS[0])
        own = {variant: compare(read_variant(matches, tables, variant), variant) for variant in VARIANTS}
        for variant in VARIANTS:
            suffix = ".toml" if variant == VARIANTS[0] else f".{variant}.toml"
            out.write(suffix, _tuning(file, variant, common + own[variant]))

        by_variant = {EVERY_VARIANT: common, **own}
        lines = [_diff_line(each, variant) for variant, found in by_variant.items() for each in found]
        out.csv(".diff.csv", [DIFF_HEADER, *lines])
        unmatched = [
            *(Unmatched(table, path) for path, table in matches.paths_without_rows()),
            *(each for each in readings if isinstance(each, Unmatched)),
            *(Unmatched.in_row(row, row.label) for row in matches.rows_without_paths()),
        ]
        out.csv(".unmatched.csv", [UNMATCHED_HEADER, *map(_unmatched_line, unmatched)])
        out.csv(".unread.csv", list(csv.reader(UNREAD.read_text(encoding="utf-8").splitlines())))
        refused = [each for found in by_variant.values() for each in found if each.outcome is DifferenceOutcome.REFUSED]
        reasons = [f"{each.rule.path} = {each.rule.value} ({each.note})" for each in refused]
        warn_with_examples(out, "values are left out of the tuning, as rules.diff.csv lists", reasons)
        paths = [each.name for each in unmatched if each.row is None]
        warn_with_examples(
            out, "parts of the rules match no row and stay as shipped, as rules.unmatched.csv lists", paths
        )


def _tuning(file: File, variant: str, differences: Sequence[RuleDifference]) -> bytes:
    description = f"Where the tables beside {file.name} differ from the shipped rules"
    document = {"format": TUNING_FORMAT, "description": description, "base": variant, "set": applied(differences)}
    return tomli_w.dumps(document).encode(errors="replace")


def _diff_line(difference: RuleDifference, variant: str) -> list[Any]:
    rule = difference.rule
    values = _cell(difference.shipped), _cell(rule.value)
    return [rule.path, *values, *_source(rule), variant, difference.outcome.value, difference.note]


def _source(rule: RuleValue) -> tuple[str, int | None, str, str]:
    row = rule.row
    if isinstance(row, FileSource):
        return row.name, None, rule.field, ""
    return row.table.name, row.position, rule.field, row.label if row.table.schema.has("label") else ""


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        return "|".join(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unmatched_line(each: Unmatched) -> tuple[Any, ...]:
    return "epochal" if each.row is None else "tables", each.table, each.row, each.name
