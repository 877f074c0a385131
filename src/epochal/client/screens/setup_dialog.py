"""The set-up screen."""

import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from epochal.client.common.formatting import spoken
from epochal.client.host.skirmish import PLAYER_NAMES, Skirmish
from epochal.client.hud.control_state import Look, Rows
from epochal.client.hud.input import Press
from epochal.client.screens.dialogs import Dialog
from epochal.data.load import load_rules
from epochal.sim.maps.options import map_rules

SIDES_TILES = {72: "Tiny", 96: "Small", 128: "Medium", 192: "Large", 320: "Huge", 512: "Vast"}
UNIT_LIMITS = (200, 400, 1200, 5000, 20_000, 50_000, None)
TUNINGS = {
    "tournament": "The tournament tuning is the quicker game, and the one that the computer plays best.",
    "standard": "In the standard tuning, gathering is slower and epochs cost more.",
}
SEED_DIGITS_MAX = 9
SEED_DRAWN_MAX = 99_999
LEAST_SIDE_TILES = {2: 72, 4: 96, 8: 128}
"""By the most players that it has room for."""


class Setup(Dialog):
    def __init__(self, start: Callable[[Skirmish], None], chance: random.Random) -> None:
        super().__init__("setup")
        rules, self._chance = load_rules("tournament"), chance
        maps, epochs = map_rules(rules), dict(enumerate(rules.epochs))
        self._stocks = maps.starting_stocks
        self._choices: dict[str, dict[Any, str]] = {
            "map": {name: spoken(name) for name in maps.types},
            "side_tiles": {side: f"{name}, {side} × {side}" for side, name in SIDES_TILES.items()},
            "opponents": {count: str(count) for count in range(1, len(PLAYER_NAMES))},
            "level": {name: spoken(name) for name in ("easy", "normal", "hard")},
            "first_epoch": epochs,
            "last_epoch": epochs,
            "tuning": {name: spoken(name) for name in TUNINGS},
            "starting_stock": {name: spoken(name) for name in maps.starting_stocks},
            "unit_limit": {limit: f"{limit:,}" if limit else "None" for limit in UNIT_LIMITS},
        }
        self.chosen = Skirmish()
        self._draw_seed()
        self.actions = {
            "choose": self._choose,
            "type_seed": self._type_seed,
            "new_seed": lambda _: self._draw_seed(),
            "start_skirmish": lambda _: start(replace(self.chosen, seed=int(self._seed))),
        }

    def reopen(self) -> None:
        """The choices stay, and so does a seed that was typed."""
        if self._seed_is_drawn:
            self._draw_seed()

    def looks(self) -> dict[str, Look]:
        looks = {
            "seed": Look(self._seed, checked=self._seed_is_drawn),
            "summary": Look(self._summary()),
            "start": Look(enabled=bool(self._seed)),
        }
        for field, names in self._choices.items():
            value = getattr(self.chosen, field)
            rows = Rows(tuple((name, "") for name in names.values()), list(names).index(value))
            looks[field] = Look(names[value], content=rows)
        return looks

    def _summary(self) -> str:
        chosen = self.chosen
        stock = ", ".join(f"{count:,} {name}" for name, count in self._stocks[chosen.starting_stock] if count)
        share = (
            f", and may have a population of {chosen.unit_limit // (chosen.opponents + 1):,}"
            if chosen.unit_limit
            else ""
        )
        return f"Each player starts with {stock}{share}. {TUNINGS[chosen.tuning]}"

    def _choose(self, press: Press) -> None:
        """A choice that does not fit another moves that other."""
        field = press.control.name
        chosen = replace(self.chosen, **{field: list(self._choices[field])[press.index]})
        if chosen.first_epoch > chosen.last_epoch:
            chosen = replace(chosen, first_epoch=getattr(chosen, field), last_epoch=getattr(chosen, field))
        if field == "opponents":
            least = min(side for players, side in LEAST_SIDE_TILES.items() if players > chosen.opponents)
            chosen = replace(chosen, side_tiles=max(chosen.side_tiles, least))
        most = max(players for players, side in LEAST_SIDE_TILES.items() if side <= chosen.side_tiles)
        self.chosen = replace(chosen, opponents=min(chosen.opponents, most - 1))

    def _type_seed(self, press: Press) -> None:
        if len(press.text) <= SEED_DIGITS_MAX and all(letter in "0123456789" for letter in press.text):
            self._seed, self._seed_is_drawn = press.text, False

    def _draw_seed(self) -> None:
        self._seed, self._seed_is_drawn = str(self._chance.randint(1, SEED_DRAWN_MAX)), True
