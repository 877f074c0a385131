"""Describes how a type fights for one player: its stats, their improvements, and its counters."""

import numpy as np

from epochal.client.host.hud_data.counters import Counters
from epochal.client.host.messages import Ids, ImprovementOffer, Stat, TypeProfile
from epochal.data.customisation import Attribute
from epochal.data.fields import WEAPONS
from epochal.sim.economy.improvements import level_of, next_level, points_left, queued_improvements
from epochal.sim.economy.payments import check_price
from epochal.sim.kernel.constants import HP, NATURE, OWNERS, SECOND_US, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.traits import Trait, is_in
from epochal.sim.rejection import RejectedError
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
        if not fights or player == NATURE:
            return None
        return self.of(state.type_names[number], player, with_offers=player == self._viewer)

    def of(self, name: str, player: int, *, with_offers: bool = False) -> TypeProfile:
        state, stats = self._state, self._state.stats(player, name)
        offers: dict[str, ImprovementOffer] = {
            each: self._offer(name, each) for each in state.rules.improvements.get(name, ()) if with_offers
        }
        values = {
            "hp": stats.max_hp / HP,
            "attack": stats.attack / HP,
            "speed": stats.speed * TICKS_PER_S / TILE,
            "range": stats.range / TILE,
            "splash": stats.splash / TILE,
            "flight_time": stats.fuel_ticks / TICKS_PER_S,
            "power": stats.power_max,
            **{f"armor_{weapon}": armor / HP for weapon, armor in zip(WEAPONS, stats.armor, strict=True)},
        }
        shown = tuple(Stat(key, value, offers.get(key)) for key, value in values.items() if value or key in offers)
        epoch = max(state.world.players[each].epoch for each in (player, self._viewer))
        points = points_left(state, player, name) if offers else None
        return TypeProfile(name, player, shown, *self._counters.of(name, epoch), points)

    def _offer(self, name: str, attribute: Attribute) -> ImprovementOffer:
        state, player = self._state, self._viewer
        queue = queued_improvements(state, player, name)
        queued = sum(each.name == attribute for each in queue.items) if queue else 0
        price, time_s, reason = list[int](), 0.0, None
        try:
            item = next_level(state, player, name, attribute)
            price, time_s = item.paid, item.time_us / SECOND_US
            check_price(state, player, price)
        except RejectedError as rejection:
            reason = str(rejection)
        return ImprovementOffer(level_of(state, player, name, attribute), queued, tuple(price), time_s, reason)
