"""The product that writes the tunings, a CSV of the differences and a CSV of what was not matched."""

from collections.abc import Iterator, Sequence
from typing import Any

import tomli_w

from lastro.originals.empire_earth.rules.conversion import read_rules, read_variant
from lastro.originals.empire_earth.rules.counterparts import VARIANTS
from lastro.originals.empire_earth.rules.differences import DifferenceOutcome, RuleDifference, applied, compare
from lastro.originals.empire_earth.rules.matching import RowMatches
from lastro.originals.empire_earth.tables.rows import warn_with_examples
from lastro.pipelines import File, Output, Product

TUNING_FORMAT = 1
DIFF_HEADER = ("path", "shipped", "yours", "table", "row", "field", "label", "variant", "outcome", "note")
UNMATCHED_HEADER = ("only_in", "table", "row", "name")
EVERY_VARIANT = "all"


class RulesExport(Product):
    """The tables as tunings for Epochal, with their differences from its own rules."""

    name = "rules"
    patterns = ("dbobjects.dat",)

    def export(self, file: File, out: Output) -> None:
        matches = RowMatches(file, out)
        common = compare(read_rules(matches), VARIANTS[0])
        own = {variant: compare(read_variant(matches, variant), variant) for variant in VARIANTS}
        for variant in VARIANTS:
            suffix = ".toml" if variant == VARIANTS[0] else f".{variant}.toml"
            out.write(suffix, _tuning(file, variant, common + own[variant]))

        by_variant = {EVERY_VARIANT: common, **own}
        lines = [_diff_line(each, variant) for variant, found in by_variant.items() for each in found]
        out.csv(".diff.csv", [DIFF_HEADER, *lines])
        out.csv(".unmatched.csv", [UNMATCHED_HEADER, *_unmatched_lines(matches)])
        refused = [each for found in by_variant.values() for each in found if each.outcome is DifferenceOutcome.REFUSED]
        reasons = [f"{each.rule.path} = {each.rule.value} ({each.note})" for each in refused]
        warn_with_examples(out, "values are left out of the tuning, as rules.diff.csv lists", reasons)
        unmatched = [path for path, _ in matches.paths_without_rows()]
        warn_with_examples(
            out, "parts of the rules match no row and stay as shipped, as rules.unmatched.csv lists", unmatched
        )


def _tuning(file: File, variant: str, differences: Sequence[RuleDifference]) -> bytes:
    description = f"Where the tables beside {file.name} differ from the shipped rules"
    document = {"format": TUNING_FORMAT, "description": description, "base": variant, "set": applied(differences)}
    return tomli_w.dumps(document).encode(errors="replace")


def _diff_line(difference: RuleDifference, variant: str) -> list[Any]:
    rule, row = difference.rule, difference.rule.row
    values = _cell(difference.shipped), _cell(rule.value)
    source = row.table.name, row.position, rule.field, row.label
    return [rule.path, *values, *source, variant, difference.outcome.value, difference.note]


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        return "|".join(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unmatched_lines(matches: RowMatches) -> Iterator[tuple[Any, ...]]:
    yield from (("epochal", table, None, path) for path, table in matches.paths_without_rows())
    yield from (("tables", row.table.name, row.position, row.label) for row in matches.rows_without_paths())
