"""Finds an object's graphic in each epoch. Reaching an epoch fires an event, and some of its effects set graphics."""

from collections.abc import Mapping

from lastro.originals.empire_earth.rules.counterparts import Counterpart
from lastro.originals.empire_earth.tables.rows import TableRow, optional_rows
from lastro.originals.empire_earth.tables.unit_sets import NO_LINK, effect_applies
from lastro.pipelines import File

SET_GRAPHIC = 6
"""The kind of effect that changes an object's graphic."""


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
            if effect_applies(self._sets, effect, object_row)
        }
        return {
            epoch: graphic for epoch, graphic in ({0: object_row["graphic"]} | changes).items() if graphic != NO_LINK
        }
