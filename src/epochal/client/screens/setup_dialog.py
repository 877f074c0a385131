"""The set-up screen for a skirmish."""

import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from epochal.client.common.formatting import display_name
from epochal.client.host.skirmish import PLAYER_NAMES, Skirmish
from epochal.client.hud.control_state import ControlState, ListItems
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.dialogs import Dialog
from epochal.data.load import load_rules
from epochal.sim.maps.options import map_rules

SIDES_TILES = {72: "Tiny", 96: "Small", 128: "Medium", 192: "Large", 320: "Huge", 512: "Vast"}
UNIT_LIMITS = (200, 400, 1200, 5000, 20_000, 50_000, None)
TUNINGS = {
    "tournament": "Tournament tuning gives a faster game, and the computer plays it best.",
    "standard": "With standard tuning, gathering is slower and epochs cost more.",
}
SEED_DIGITS_MAX = 9
RANDOM_SEED_MAX = 99_999
LEAST_SIDE_TILES = {2: 72, 4: 96, 8: 128}
"""The smallest map side for each number of players."""


class SetupDialog(Dialog):
    """Lets the player choose a `Skirmish`'s settings."""

    def __init__(self, start: Callable[[Skirmish], None], rng: random.Random) -> None:
        super().__init__("setup")
        rules, self._rng = load_rules("tournament"), rng
        maps, epochs = map_rules(rules), dict(enumerate(rules.epochs))
        self._stocks = maps.starting_stocks
        self._choices: dict[str, dict[Any, str]] = {
            "map": {name: display_name(name) for name in maps.types},
            "side_tiles": {side: f"{name}, {side} × {side}" for side, name in SIDES_TILES.items()},
            "opponents": {count: str(count) for count in range(1, len(PLAYER_NAMES))},
            "level": {name: display_name(name) for name in ("easy", "normal", "hard")},
            "first_epoch": epochs,
            "last_epoch": epochs,
            "tuning": {name: display_name(name) for name in TUNINGS},
            "starting_stock": {name: display_name(name) for name in maps.starting_stocks},
            "unit_limit": {limit: f"{limit:,}" if limit else "None" for limit in UNIT_LIMITS},
        }
        self.settings = Skirmish()
        self._randomise_seed()
        self.actions = {
            "choose": self._choose,
            "type_seed": self._type_seed,
            "new_seed": lambda _: self._randomise_seed(),
            "start_skirmish": lambda _: start(replace(self.settings, seed=int(self._seed))),
        }

    def reopen(self) -> None:
        """Picks a new random seed, unless the player typed one. The other settings are kept."""
        if self._seed_is_random:
            self._randomise_seed()

    def states(self) -> dict[str, ControlState]:
        states = {
            "seed": ControlState(self._seed, checked=self._seed_is_random),
            "summary": ControlState(self._summary()),
            "start": ControlState(enabled=bool(self._seed)),
        }
        for field, names in self._choices.items():
            value = getattr(self.settings, field)
            rows = ListItems(tuple((name, "") for name in names.values()), list(names).index(value))
            states[field] = ControlState(names[value], content=rows)
        return states

    def _summary(self) -> str:
        settings = self.settings
        stock = ", ".join(f"{count:,} {name}" for name, count in self._stocks[settings.starting_stock] if count)
        share = (
            f", and may have a population of {settings.unit_limit // (settings.opponents + 1):,}"
            if settings.unit_limit
            else ""
        )
        return f"Each player starts with {stock}{share}. {TUNINGS[settings.tuning]}"

    def _choose(self, event: ControlEvent) -> None:
        """Applies a choice, and adjusts any other setting that conflicts with it."""
        field = event.control.name
        settings = replace(self.settings, **{field: list(self._choices[field])[event.index]})
        if settings.first_epoch > settings.last_epoch:
            settings = replace(settings, first_epoch=getattr(settings, field), last_epoch=getattr(settings, field))
        if field == "opponents":
            least = min(side for players, side in LEAST_SIDE_TILES.items() if players > settings.opponents)
            settings = replace(settings, side_tiles=max(settings.side_tiles, least))
        most = max(players for players, side in LEAST_SIDE_TILES.items() if side <= settings.side_tiles)
        self.settings = replace(settings, opponents=min(settings.opponents, most - 1))

    def _type_seed(self, event: ControlEvent) -> None:
        if len(event.text) <= SEED_DIGITS_MAX and all(letter in "0123456789" for letter in event.text):
            self._seed, self._seed_is_random = event.text, False

    def _randomise_seed(self) -> None:
        self._seed, self._seed_is_random = str(self._rng.randint(1, RANDOM_SEED_MAX)), True
