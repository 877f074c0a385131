"""Finds an object's graphic in each epoch. Reaching an epoch fires an event, and some of its effects set graphics."""

from collections.abc import Mapping

from lastro.originals.empire_earth.rules.counterparts import Counterpart
from lastro.originals.empire_earth.tables.rows import TableRow, optional_rows
from lastro.pipelines import File

NO_LINK = -1
SET_GRAPHIC = 6
"""The kind of effect that changes an object's graphic."""
SET_NESTING_MAX = 8
"""Unit sets include other sets, and in a damaged table they may form a cycle."""


class EpochGraphics:
    """The changes of graphic that the epochs cause."""

    def __init__(self, file: File, epochs: Mapping[Counterpart, TableRow]) -> None:
        events, effects, self._sets = (optional_rows(file, name) for name in ("dbevents", "dbeffects", "dbunitset"))
        fired = {
            epoch.place: events[row["on_researched"]] for epoch, row in epochs.items() if row["on_researched"] in events
        }
        self._changes = [
            (epoch, effects[position])
            for epoch, event in fired.items()
            for position in event.table.lists[event.position]
            if position in effects and effects[position]["kind"] == SET_GRAPHIC
        ]

    def graphics_of(self, object_row: TableRow) -> dict[int, int]:
        """Maps each epoch in which an object's graphic changes to the new graphic's position in `dbgraphics`."""
        changes = {
            epoch: effect["graphic"]
            for epoch, effect in self._changes
            if effect["object"] == object_row.position or self._set_contains(effect["unit_set"], object_row)
        }
        return {
            epoch: graphic for epoch, graphic in ({0: object_row["graphic"]} | changes).items() if graphic != NO_LINK
        }

    def _set_contains(self, position: int, object_row: TableRow, depth: int = 0) -> bool:
        if position not in self._sets or depth > SET_NESTING_MAX:
            return False
        unit_set = self._sets[position]
        is_listed = object_row.position in unit_set["objects"] or object_row["family"] in set(unit_set["families"]) - {
            NO_LINK
        }
        is_included = is_listed or self._set_contains(unit_set["include"], object_row, depth + 1)
        return is_included and not self._set_contains(unit_set["exclude"], object_row, depth + 1)
