"""Lists what a selection can produce, with the simulation's own reason for each option that is unavailable."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from epochal.client.host.hud_data.type_profiles import TypeProfiles
from epochal.client.host.messages import ProductionOption
from epochal.data.objects import Building, Purchase
from epochal.sim.commands.construction import buildable
from epochal.sim.economy import availability
from epochal.sim.economy.payments import check_price
from epochal.sim.kernel.constants import SECOND_US
from epochal.sim.rejection import RejectedError
from epochal.sim.rulebook import research_time_us
from epochal.sim.state import GameState


class ProductionMenu:
    """The production options of one player at one tick."""

    def __init__(self, state: GameState, player: int, profiles: TypeProfiles) -> None:
        self._state, self._player, self._rules, self._profiles = state, player, state.rules, profiles

    def options_for(self, type_names: Collection[str]) -> tuple[ProductionOption, ...]:
        """Returns the options of finished entities of these types. Those of the next epoch come last."""
        units = self._rules.units
        if any(name in units and units[name].role == "citizen" for name in type_names):
            options = list(self._buildings(self._rules.buildings))
        else:
            options = [*self._units(type_names), *self._advance(type_names), *self._researches(type_names)]
            buildings = self._rules.buildings
            if any(name in buildings and buildings[name].role == "wall" for name in type_names):
                options += self._buildings({name: kind for name, kind in buildings.items() if kind.role == "gate"})
        return tuple(option for _, option in sorted(options, key=lambda each: each[0]))

    @property
    def _epoch(self) -> int:
        return self._state.world.players[self._player].epoch

    def _buildings(self, kinds: Mapping[str, Building]) -> Iterator[tuple[bool, ProductionOption]]:
        for name, kind in kinds.items():
            is_free = kind.built == "freely" or self._reason([], buildable, name) is None
            if is_free and self._is_listed(name, kind):
                price = list(self._state.stats(self._player, name).cost)
                yield self._option("build", name, kind, price, self._reason(price, buildable, name))

    def _units(self, makers: Collection[str]) -> Iterator[tuple[bool, ProductionOption]]:
        for name, kind in self._rules.units.items():
            if any(each in makers for each in kind.trained_at) and self._is_listed(name, kind):
                price = list(self._state.stats(self._player, name).cost)
                reason = self._reason(price, availability.check_type, name, kind)
                if not (reason or availability.has_room_for(self._state, self._player, name)):
                    reason = "the unit limit is reached"
                yield self._option("train", name, kind, price, reason)

    def _researches(self, makers: Collection[str]) -> Iterator[tuple[bool, ProductionOption]]:
        done = self._state.python_state.players[self._player].researched
        for name, kind in self._rules.researches.items():
            is_next = name not in done and kind.requires in (None, *done)
            if is_next and any(each in makers for each in kind.researched_at) and self._is_current_or_next_epoch(kind):
                price = kind.cost.amounts()
                yield self._option(
                    "research", name, kind, price, self._reason(price, availability.check_research, name)
                )

    def _advance(self, makers: Collection[str]) -> Iterator[tuple[bool, ProductionOption]]:
        buildings = self._rules.buildings
        advances = any(name in buildings and buildings[name].advances for name in makers)
        if advances and self._epoch < self._rules.advancing.last_epoch:
            name = availability.epoch_name(self._state, self._epoch + 1)
            price = availability.advance_price(self._state, self._player)
            reason = self._reason(price, availability.check_advance)
            time_s = research_time_us(self._rules, self._rules.epochs[name].time_s) / SECOND_US
            yield False, ProductionOption("advance", name, tuple(price), time_s, "A", reason)

    def _is_current_or_next_epoch(self, kind: Purchase) -> bool:
        horizon = min(self._epoch + 1, max(self._rules.advancing.last_epoch, self._epoch))
        return kind.first_epoch <= horizon and self._epoch <= kind.last_epoch

    def _is_listed(self, name: str, kind: Purchase) -> bool:
        """Of a line of upgrades only the current type is listed, as the upgrade is an option of its own."""
        done = self._state.python_state.players[self._player].researched
        is_unlocked = self._rules.unlocked_by.get(name) in (None, *done)
        return (
            self._is_current_or_next_epoch(kind)
            and is_unlocked
            and availability.latest_type(self._state, self._player, name) == name
        )

    def _option(
        self, verb: Any, name: str, kind: Purchase, price: list[int], reason: str | None
    ) -> tuple[bool, ProductionOption]:
        profile = self._profiles.of(name, self._player) if verb == "train" or getattr(kind, "attack_hp", 0) else None
        if verb == "research":
            time_us = research_time_us(self._rules, kind.time_s)
        else:
            time_us = self._state.stats(self._player, name).build_us
        option = ProductionOption(verb, name, tuple(price), time_us / SECOND_US, kind.hotkey, reason, profile)
        return kind.first_epoch > self._epoch, option

    def _reason(self, price: list[int], check: Callable[..., object], *arguments: object) -> str | None:
        return rejection_reason(self._state, self._player, price, check, *arguments)


def rejection_reason(
    state: GameState, player: int, price: list[int], check: Callable[..., object], *arguments: object
) -> str | None:
    try:
        check(state, player, *arguments)
        check_price(state, player, price)
    except RejectedError as rejection:
        return str(rejection)
    return None
