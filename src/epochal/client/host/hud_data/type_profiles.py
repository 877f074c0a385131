"""Describes how a type fights for one player: its stats, with that player's effects, and its counters."""

import numpy as np

from epochal.client.host.hud_data.counters import Counters
from epochal.client.host.messages import Ids, Stat, TypeProfile
from epochal.data.fields import WEAPONS
from epochal.sim.kernel.constants import HP, NATURE, OWNERS, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.traits import Trait, is_in
from epochal.sim.state import GameState


class TypeProfiles:
    """Makes the profiles of one game's types."""

    def __init__(self, state: GameState, viewer: int | None) -> None:
        self._state, self._viewer, self._counters = state, viewer or NATURE, Counters(state)

    def of_selection(self, selected: Ids) -> TypeProfile | None:
        """Returns the profile of the commonest type. If most are workers or unarmed buildings, there is none."""
        state = self._state
        if not len(selected):
            return None
        keys = state.column("type", selected) * OWNERS + state.column("player", selected)
        number, player = divmod(int(np.bincount(keys).argmax()), OWNERS)
        stats = state.world.rules[player].types[number]
        fights = not is_in(Trait.GATHERS, stats.traits) if stats.kind == EntityKind.UNIT else stats.attack > 0
        return self.of(state.type_names[number], player) if fights and player != NATURE else None

    def of(self, name: str, player: int) -> TypeProfile:
        stats = self._state.stats(player, name)
        values = {
            "hp": stats.max_hp / HP,
            "attack": stats.attack / HP,
            "speed": stats.speed * TICKS_PER_S / TILE,
            "range": stats.range / TILE,
            "splash": stats.splash / TILE,
            "flight_time": stats.fuel_ticks / TICKS_PER_S,
            **{f"armor_{weapon}": armor / HP for weapon, armor in zip(WEAPONS, stats.armor, strict=True)},
        }
        shown = tuple(Stat(attribute, value) for attribute, value in values.items() if value)
        epoch = max(self._state.world.players[each].epoch for each in (player, self._viewer))
        return TypeProfile(name, player, shown, *self._counters.of(name, epoch))
