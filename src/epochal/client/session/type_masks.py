"""What the window needs to know of each type, as arrays by type number."""

from collections.abc import Callable
from typing import Any

import numpy as np

from epochal.data.fields import AIR_BASES, CARRIER_KINDS
from epochal.data.objects import Unit
from epochal.data.schema import GameRules
from epochal.sim.economy.rally_points import military_buildings
from epochal.sim.state import Columns


class TypeMasks:
    """Boolean arrays that an entity's `type` indexes."""

    def __init__(self, rules: GameRules) -> None:
        self._kinds = [None, *rules.types.values()]
        trainers = {name for unit in rules.units.values() for name in unit.trained_at}
        self.is_trainer = np.array([name in trainers for name in ("", *rules.types)])
        self.is_military = np.isin(["", *rules.types], list(military_buildings(rules)))
        self.is_citizen, self.is_fisher, self.is_town, self.is_gate, self.is_granary = (
            self._where("role", role.__eq__) for role in ("citizen", "fisher", "town", "gate", "granary")
        )
        self.is_soldier = (
            np.array([isinstance(kind, Unit) for kind in self._kinds]) & ~self.is_citizen & ~self.is_fisher
        )
        self.is_armed, self.is_fish, self.is_plane = map(self._where, ("attack_hp", "in_water", "flight"))
        self.is_melee = ~self._where("range_tiles", lambda tiles: tiles > 1)
        self.is_air_base = self._where("carries", lambda carries: carries.kind in AIR_BASES)
        self.is_transport = self._where("carries") & ~self.is_air_base
        conversions = {name: each for name, each in rules.abilities.items() if each.kind == "conversion"}
        self.conversions = [
            (self._where("abilities", {name}.intersection), self._convertible(rules, each.applies_to))
            for name, each in conversions.items()
        ]
        """For each way of converting, the types that can do it and the types that it can win."""
        self.can_board = self._where("boards")
        self.boards = {kind: self._where("boards", {kind}.intersection) for kind in CARRIER_KINDS}
        """For each kind of carrier, the types that it takes."""
        # A balloon is of the same family, and is told by having neither a weapon nor places.
        self.is_helicopter = self._where("family", "helicopter".__eq__) & (self.is_armed | self.is_transport)

    def _convertible(self, rules: GameRules, applies_to: list[str]) -> Columns:
        members = set[str]().union(*(rules.members[each] for each in applies_to))
        resistances = (getattr(kind, "conversion_resistance_percent", 100) for kind in self._kinds)
        return np.isin(["", *rules.types], list(members)) & (np.array(list(resistances)) < 100)

    def _where(self, field: str, predicate: Callable[[Any], object] = bool) -> Columns:
        values = (getattr(kind, field, None) for kind in self._kinds)
        return np.array([bool(value and predicate(value)) for value in values])
