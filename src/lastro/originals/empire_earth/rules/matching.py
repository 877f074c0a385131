"""Matches each of Epochal's names to a row of the game's tables."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from lastro.originals.empire_earth.language import related_strings
from lastro.originals.empire_earth.rules.counterparts import STOCKS, TYPE_SECTIONS, VARIANTS, Counterpart, counterparts
from lastro.originals.empire_earth.tables.rows import TableRow, live_rows, warn_with_examples
from lastro.pipelines import File, Output

OBJECT_KINDS = (1, 4, 6)
"""The kinds of tech tree node that make something: an object, a wonder and a wall."""
STEM_LETTERS = 4
COMMON_STEMS = {"upgr", "tech"}


class RowMatches:
    """The row for each of Epochal's types, researches, families, epochs, starting stocks and variants."""

    def __init__(self, file: File, out: Output) -> None:
        self._strings = related_strings(file)
        self._objects = live_rows(file, "dbobjects", out, without_it="every type stays as shipped")
        tree = live_rows(file, "dbtechtree", out, without_it="costs, times, epochs and researches stay as shipped")
        self._families = live_rows(file, "dbfamily", out, without_it="the damage matrix stays as shipped")
        self._stocks = live_rows(file, "dbstartingresources", out, without_it="starting stocks stay as shipped")
        self._variants = live_rows(file, "dbgamevariant", out, without_it="the variants stay as shipped")
        self.weapons = live_rows(file, "dbweapontohit", out, without_it="the counter bonus stays as shipped")
        self._epochs, self._nodes = _split_tree(tree)

        self.types = self._match(counterparts(*TYPE_SECTIONS), self._objects)
        self.researches = self._match(counterparts("researches"), self._nodes)
        self.families = self._match(counterparts("families"), self._families)
        self.epochs = {each: self._epochs[each.place] for each in counterparts("epochs") if each.place in self._epochs}
        self.stocks = self._match_words(STOCKS, self._stocks)
        self.variants = self._match_words(VARIANTS, self._variants)
        purchasable = {each: row for each, row in self.types.items() if each.section in ("units", "buildings")}
        self.purchases = {each: node for each, row in purchasable.items() if (node := self._node_of(row))}
        self._unpriced = [each for each in purchasable if each not in self.purchases]

        labelled = self.types | self.researches | self.families
        relabelled = [
            f"{row} as {each.name}" for each, row in labelled.items() if each.label and not _has_label(row, each.label)
        ]
        warn_with_examples(out, "rows were matched though their labels are not the published ones", relabelled)
        warn_with_examples(out, "types have no node in the tech tree", [each.name for each in self._unpriced if tree])

    def family_names(self) -> dict[int, str]:
        """Each family's name by its position in `dbfamily`, or by its published position if the table is missing."""
        if not self._families:
            return {each.place: each.name for each in counterparts("families")}
        return {row.position: each.name for each, row in self.families.items()}

    def paths_without_rows(self) -> Iterator[tuple[str, str]]:
        """Yields each rule path that has no row, with the table that lacks it."""
        for table, sections, found in (
            ("dbobjects", TYPE_SECTIONS, self.types),
            ("dbtechtree", ("researches", "epochs"), self.researches | self.epochs),
            ("dbfamily", ("families",), self.families),
        ):
            yield from ((each.path, table) for each in counterparts(*sections) if each not in found)
        yield from ((f"{each.path}.cost", "dbtechtree") for each in self._unpriced)
        yield from (
            (f"maps.starting_stocks.{name}", "dbstartingresources") for name in STOCKS if name not in self.stocks
        )
        yield from ((f"the tuning {name}", "dbgamevariant") for name in VARIANTS if name not in self.variants)

    def rows_without_paths(self) -> list[TableRow]:
        matches = self.types, self.purchases, self.researches, self.epochs, self.families, self.stocks, self.variants
        used = {row for found in matches for row in found.values()}
        tables = self._objects, self._epochs, self._nodes, self._families, self._stocks, self._variants
        return [row for rows in tables for row in rows.values() if row not in used]

    def rows_named(self, name: str, rows: Mapping[int, TableRow]) -> list[TableRow]:
        """The rows whose label or shown name is this name, or else those in which it occurs."""
        wanted = _normalised(name)
        texts = {row: [*map(_normalised, self._names(row))] for row in rows.values()}
        exact = [row for row in texts if wanted in texts[row]]
        return exact or [row for row in texts if any(wanted in text for text in texts[row])]

    def _match(self, wanted: Sequence[Counterpart], rows: Mapping[int, TableRow]) -> dict[Counterpart, TableRow]:
        """Tries each way of matching for all names, the most reliable first. A row matches one name at most."""
        by_label: dict[str, list[TableRow]] = {}
        for row in rows.values():
            by_label.setdefault(_normalised(row.label), []).append(row)
        by_label.pop("", None)

        def in_place(each: Counterpart) -> list[TableRow]:
            return [rows[each.place]] if each.place in rows else []

        searches: list[Callable[[Counterpart], Iterable[TableRow]]] = [
            lambda each: (row for row in in_place(each) if each.label and _has_label(row, each.label)),
            lambda each: by_label.get(_normalised(each.label), ()),
            lambda each: (row for row in in_place(each) if _stems(each.name, each.label) & _stems(*self._names(row))),
            lambda each: by_label.get(_normalised(each.name), ()),
        ]
        found: dict[Counterpart, TableRow] = {}
        taken: set[TableRow] = set()
        for search in searches:
            for each in wanted:
                if each not in found and (free := next((row for row in search(each) if row not in taken), None)):
                    found[each] = free
                    taken.add(free)
        return {each: found[each] for each in wanted if each in found}

    def _match_words(self, names: Sequence[str], rows: Mapping[int, TableRow]) -> dict[str, TableRow]:
        """For tables whose positions and labels are not published: the first row that has every word of the name."""
        found: dict[str, TableRow] = {}
        for row in reversed([*rows.values()]):
            text = _normalised("".join(self._names(row)))
            found |= {name: row for name in names if all(word in text for word in name.split("_"))}
        return {name: found[name] for name in names if name in found}

    def _names(self, row: TableRow) -> tuple[str, str]:
        """A row's internal label, and the name that the player sees."""
        return row.label, self._strings.get(row["name_string"], "") if row.table.schema.has("name_string") else ""

    def _node_of(self, row: TableRow) -> TableRow | None:
        """An object's tech tree node. Retail objects may name a missing node, so the reverse link is tried too."""
        makers = (node for node in self._nodes.values() if node["object"] == row.position)
        return self._nodes.get(row["own_tech"]) or next((node for node in makers if node["kind"] in OBJECT_KINDS), None)


class LinkedTables:
    """The live rows, by position, of the tables whose rows are found by a link, a fixed position or a name."""

    def __init__(self, file: File, out: Output) -> None:
        def rows(name: str, what: str) -> dict[int, TableRow]:
            return live_rows(file, name, out, without_it=f"{what} stay as shipped")

        self.areas = rows("dbareaeffect", "auras")
        self.bonuses = rows("dbcivilization", "the bonuses of civilisations")
        self.calamities = rows("dbcalamity", "calamities and powers")
        self.effects = rows("dbeffects", "the effects of researches")
        self.events = rows("dbevents", "the effects of researches")
        self.herds = rows("dbanimals", "herds")
        self.sets = rows("dbunitset", "effects on groups of types, and the variants' prices,")
        self.upgrades = rows("dbupgrade", "improvements")
        self.world = rows("dbworld", "the wonder countdown, the budgets of points and the gatherers at a mine")


def _split_tree(tree: Mapping[int, TableRow]) -> tuple[dict[int, TableRow], dict[int, TableRow]]:
    """The epochs by number, and the other nodes by id."""
    block_rows = next((row.table.epoch_rows for row in tree.values()), [])
    heads = list(accumulate(block_rows, initial=0))
    nodes: dict[int, TableRow] = {}
    for position, row in tree.items():
        if position not in heads:
            nodes.setdefault(row["id"], row)
    return {number: tree[head] for number, head in enumerate(heads) if head in tree}, nodes


def _has_label(row: TableRow, label: str) -> bool:
    return _normalised(row.label) == _normalised(label)


def _normalised(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _stems(*texts: str) -> set[str]:
    return set(re.findall(rf"\b[a-z]{{{STEM_LETTERS}}}", " ".join(texts).casefold())) - COMMON_STEMS
