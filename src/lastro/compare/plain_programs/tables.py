"""Compares the tables of two databases, row by row under their keys."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from lastro.compare.gaps.record_differences import EXTRA, MISSING, DifferenceCollector, FieldChange
from lastro.compare.plain_programs.alignment import match_in_any_order, unpaired
from lastro.compare.plain_programs.generated_values import LONG_CHARACTERS, GeneratedValues, Place, is_value
from lastro.compare.plain_programs.streams import IgnoreRules
from lastro.compare.plain_programs.values import (
    Leaf,
    Tree,
    cell_leaf,
    displayed,
    find_changes,
    freeze,
    json_tree,
    key_of,
)
from lastro.core.errors import BadInputError
from lastro.core.layout_settings import TableLayout
from lastro.core.names import unknown
from lastro.lab.json_values import DECODER, JsonNumber
from lastro.lab.program_output import COLUMN, VIEW, Table
from lastro.lab.provenance.engine_files import matches_any

TABLE, SCHEMA = "table", "schema"
Row = dict[str, Tree]
Collect = Callable[[str], DifferenceCollector]


@dataclass
class _TablePair:
    """The rows of one table that are not the same text on both sides."""

    name: str
    key: Sequence[str]
    rows: Sequence[list[Row]]
    texts: Sequence[list[str]]
    generated: Sequence[str]
    """Its columns that are declared as generated."""
    seeded: Mapping[str, set[str]]
    """The values that each of those had before the run."""


def compare_tables(
    sides: Sequence[Mapping[str, Table]],
    layouts: Mapping[str, TableLayout],
    rules: IgnoreRules,
    generated: GeneratedValues | None,
    collect: Collect,
) -> None:
    """`collect` gives the collector of a kind of record."""
    pairs = []
    for name in sorted({*sides[0], *sides[1]}):
        if name in sides[0] and name in sides[1]:
            tables, layout = [side[name] for side in sides], layouts.get(name) or TableLayout.model_validate({})
            _begin(name, tables, layout, collect)
            pairs.append(_read_pair(name, tables, layout, rules, generated))
        else:
            collect(TABLE).begin(name in sides[0], name in sides[1])
            collect(TABLE).note_unmatched(MISSING if name in sides[0] else EXTRA, {"name": name}, TABLE)
    for pair in _match_generated(pairs, generated) if generated else pairs:
        _compare_rows(pair, generated, collect(f"{TABLE} {pair.name}"))


def compare_schemas(
    sides: Sequence[Mapping[str, Mapping[str, str]]],
    layouts: Mapping[str, TableLayout],
    ignored: Sequence[str],
    collect: Collect,
) -> None:
    """A table or a column that only one side has is left to `compare_tables`."""
    for name in sorted(name for name in {*sides[0], *sides[1]} if not matches_any(name, ignored)):
        ours, theirs = (side.get(name, {}) for side in sides)
        if not ((ours and theirs) or VIEW in ours or VIEW in theirs):
            continue
        columns = {COLUMN + each for each in layouts[name].ignore} if name in layouts else set()
        columns |= {key for key in ours.keys() ^ theirs.keys() if key.startswith(COLUMN)}
        keys = [key for key in sorted({*ours, *theirs} - columns) if ours.get(key) != theirs.get(key)]
        if keys:
            collect(SCHEMA).begin(1, 1)
            collect(SCHEMA).note_changed(
                {"name": name}, [FieldChange(key, ours.get(key), theirs.get(key)) for key in keys]
            )


def find_existing(tables: Mapping[str, Table], generated: GeneratedValues) -> Iterator[str]:
    """The values of generated columns that the seed had, and that the run has not given to a new row as well."""
    seeded, added = set[str](), set[str]()
    for name, table in tables.items():
        if columns := [each for each in table.columns if generated.is_declared(Place(name, (each,)))]:
            before = _values_of(table.unchanged + table.removed, columns)
            seeded |= before
            added |= _values_of(table.added, columns) - before
    return iter(seeded - added)


def _values_of(lines: bytes, columns: Sequence[str]) -> set[str]:
    rows = (DECODER.decode(line.decode()) for line in lines.splitlines())
    return {str(row.get(column)) for row in rows for column in columns}


def _begin(name: str, tables: Sequence[Table], layout: TableLayout, collect: Collect) -> None:
    collector = collect(f"{TABLE} {name}")
    collector.begin(*(each.unchanged.count(b"\n") + each.added.count(b"\n") for each in tables))
    collector.gap.is_evidence = bool(layout.query) or any(each.added or each.removed for each in tables)
    columns = [", ".join(sorted({*each.columns} - {*layout.ignore})) for each in tables]
    keys = [", ".join(layout.key or each.key) or None for each in tables]
    changes = [FieldChange("columns", columns[0], columns[1]), FieldChange("primary key", keys[0], keys[1])]
    if changes := [each for each in changes[: 1 if layout.query else 2] if each.original != each.remake]:
        collect(TABLE).begin(1, 1)
        collect(TABLE).note_changed({"name": name}, changes)


def _read_pair(
    name: str, tables: Sequence[Table], layout: TableLayout, rules: IgnoreRules, generated: GeneratedValues | None
) -> _TablePair:
    columns = list(dict.fromkeys([*tables[0].columns, *tables[1].columns]))
    for setting in ("key", "ignore", "fields"):
        for column in (each for each in getattr(layout, setting) if each not in columns):
            raise BadInputError(unknown("column", column, columns), ("tables", name, setting))
    declared = [each for each in columns if generated and generated.is_declared(Place(name, (each,)))]
    # A generated value may have the same text on both sides and still stand for different things.
    equal = [Counter((each.unchanged if declared else each.unchanged + each.added).splitlines()) for each in tables]
    left = [[*(equal[side] - equal[1 - side]).elements()] for side in (0, 1)]
    added = [each.added.splitlines() if declared else [] for each in tables]
    texts = [[line.decode() for line in (*left[side], *added[side])] for side in (0, 1)]
    before = b"".join(each.unchanged + each.removed for each in tables) if declared else b""
    seeded = {column: _values_of(before, [column]) for column in declared}
    rows = [[_read_row(text, layout, rules) for text in side] for side in texts]
    for row in rows[1] if generated else ():
        row |= {name: _with_partner(each, generated) for name, each in row.items() if name not in declared}
    key = [each for each in layout.key or tables[0].key or tables[1].key if each not in layout.ignore]
    return _TablePair(name, key, rows, texts, [each for each in declared if each not in layout.ignore], seeded)


def _with_partner(value: Tree, generated: GeneratedValues | None) -> Tree:
    """A long token may be stored in a column of any name, even in a key."""
    text = str(value.shown) if isinstance(value, Leaf) else ""
    original = generated.original_of(text) if generated and len(text) >= LONG_CHARACTERS else None
    return json_tree(original, ()) if original else value


def _read_row(text: str, layout: TableLayout, rules: IgnoreRules) -> Row:
    row: Row = {}
    for column, value in DECODER.decode(text).items():
        if column in layout.ignore:
            continue
        if isinstance(value, str) and rules.masks and (masked := rules.mask(value)) != value:
            value = masked
        if isinstance(value, str) and layout.fields.get(column, "text") != "text":
            content = value if isinstance(value, JsonNumber) else str(value)
            row[column] = cell_leaf(value, content, layout.fields[column], is_trimmed=False)
        else:
            row[column] = json_tree(value, layout.ignore, f"{column}.")
    return row


def _match_generated(pairs: Sequence[_TablePair], generated: GeneratedValues) -> Iterator[_TablePair]:
    """Gives the remake's rows the original's generated values. Keys come first, as other columns refer to them."""
    matched = {pair.name: list(_alike_rows(pair, generated)) for pair in pairs if pair.generated}
    for is_key in (True, False):
        for pair in pairs:
            for column in (each for each in pair.generated if ([each] == [*pair.key]) == is_key):
                for ours, theirs in matched[pair.name]:
                    if column in theirs:
                        theirs[column] = _align(
                            pair, column, ours.get(column), theirs[column], generated, is_key=is_key
                        )
    for pair in pairs:
        done = {id(theirs) for _, theirs in matched.get(pair.name, ())}
        leaves = {(name, _text(row, name)): row[name] for row in pair.rows[0] for name in pair.generated if name in row}
        for row in (each for each in pair.rows[1] if id(each) not in done):
            _translate(pair, row, leaves, generated)
        yield pair


def _alike_rows(pair: _TablePair, generated: GeneratedValues) -> Iterator[tuple[Row, Row]]:
    """Rows that are equal but for their generated values. Those whose values are known to match go together."""

    def content(side: int, index: int) -> Hashable:
        return freeze({name: each for name, each in pair.rows[side][index].items() if name not in pair.generated})

    def with_known(side: int, index: int) -> Hashable:
        values = (_text(pair.rows[side][index], name) for name in pair.generated)
        known = tuple((generated.original_of(each) if side else each) for each in values)
        return content(side, index), tuple(each if each in originals else None for each in known)

    counts, originals = (len(pair.rows[0]), len(pair.rows[1])), {ours for ours, _ in generated.pairs}
    partners = match_in_any_order(counts, content, partners=match_in_any_order(counts, with_known))
    return ((pair.rows[0][at], pair.rows[1][other]) for at, other in enumerate(partners) if other is not None)


def _align(
    pair: _TablePair, column: str, ours: Tree | None, theirs: Tree, generated: GeneratedValues, *, is_key: bool
) -> Tree:
    if not (isinstance(ours, Leaf) and isinstance(theirs, Leaf) and is_value(ours) and is_value(theirs)):
        return theirs
    one, other = str(ours.shown), str(theirs.shown)
    is_seeded = not pair.seeded[column].isdisjoint((one, other))
    # A column such as order_id refers to a row, so its value must already have a partner.
    may_be_new = not is_seeded and (
        is_key or not column.lower().endswith("_id") or min(len(one), len(other)) >= LONG_CHARACTERS
    )
    if generated.match(one, other, Place(f"{TABLE} {pair.name}", (column,)), may_be_new=may_be_new, is_identity=is_key):
        return ours
    return generated.mismatched(theirs) if one == other else theirs


def _translate(pair: _TablePair, row: Row, leaves: Mapping[tuple[str, str], Tree], generated: GeneratedValues) -> None:
    """For a row that differs anyway, so that it is reported as changed and not as missing and extra."""
    for column in pair.generated:
        value = _text(row, column)
        if value not in pair.seeded[column] and (original := generated.original_of(value)):
            row[column] = leaves.get((column, original), row[column])


def _text(row: Row, column: str) -> str:
    return str(leaf.shown) if isinstance(leaf := row.get(column), Leaf) else ""


def _compare_rows(pair: _TablePair, generated: GeneratedValues | None, collector: DifferenceCollector) -> None:
    rows, counts = pair.rows, (len(pair.rows[0]), len(pair.rows[1]))
    partners = match_in_any_order(counts, lambda side, index: freeze(rows[side][index]))
    if pair.key:
        partners = match_in_any_order(
            counts, lambda side, index: key_of(rows[side][index], pair.key), partners=partners
        )

    def name(side: int, index: int) -> dict[str, object]:
        columns = pair.key or list(rows[side][index])
        return dict(zip(columns, map(displayed, key_of(rows[side][index], columns)), strict=True))

    for index, partner in enumerate(partners):
        if partner is None:
            collector.note_unmatched(MISSING, name(0, index), pair.texts[0][index])
            continue
        theirs = generated.align_text(rows[0][index], rows[1][partner]) if generated else rows[1][partner]
        if changes := list(find_changes(rows[0][index], theirs)):
            collector.note_changed(name(0, index), changes)
    for index in unpaired(partners, counts[1]):
        collector.note_unmatched(EXTRA, name(1, index), pair.texts[1][index])
