"""How an object's graphic changes: reaching an epoch fires an event, and some of its effects set graphics."""

from collections.abc import Mapping

from lastro.originals.empire_earth.rules.counterparts import Counterpart
from lastro.originals.empire_earth.tables.rows import Row, optional_rows
from lastro.pipelines import File

NO_LINK = -1
SET_GRAPHIC = 6
"""A kind of effect."""
SET_NESTING_MAX = 8
"""Unit sets name others, and in a damaged table may go round in a circle."""


class Restyling:
    def __init__(self, file: File, epochs: Mapping[Counterpart, Row]) -> None:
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

    def graphics_of(self, thing: Row) -> dict[int, int]:
        """Positions in `dbgraphics`, by the epoch from which each holds."""
        changes = {
            epoch: effect["graphic"]
            for epoch, effect in self._changes
            if effect["object"] == thing.position or self._holds(effect["unit_set"], thing)
        }
        return {epoch: graphic for epoch, graphic in ({0: thing["graphic"]} | changes).items() if graphic != NO_LINK}

    def _holds(self, position: int, thing: Row, depth: int = 0) -> bool:
        if position not in self._sets or depth > SET_NESTING_MAX:
            return False
        unit_set = self._sets[position]
        is_listed = thing.position in unit_set["objects"] or thing["family"] in set(unit_set["families"]) - {NO_LINK}
        is_included = is_listed or self._holds(unit_set["include"], thing, depth + 1)
        return is_included and not self._holds(unit_set["exclude"], thing, depth + 1)
