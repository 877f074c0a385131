"""The set-up screen for a skirmish."""

import random
from collections.abc import Callable
from typing import Any

from PIL import Image

from epochal.client.common.formatting import capitalise, display_name
from epochal.client.host.messages import HostRequest, MapPreview, PreviewMap
from epochal.client.host.skirmish_settings import (
    LEVELS,
    PLAYER_NAMES,
    RANDOM_SEED_MAX,
    TEAMS,
    TUNINGS,
    WONDERS_MAX,
    Skirmish,
    civilisation_names,
    epic_game,
    offered_rules,
)
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, Picture
from epochal.client.hud.input import ControlEvent
from epochal.client.hud.widgets import WARNING_MARK
from epochal.client.preferences.preferences import Preferences
from epochal.client.screens.civilisations.browser import BrowserDialog
from epochal.client.screens.dialogs import Dialog, Navigator, choice_state
from epochal.client.world.player_colors import COLOR_NAMES, PALETTES
from epochal.sim.maps.options import map_rules

SIDES_TILES = {72: "Tiny", 96: "Small", 128: "Medium", 192: "Large", 320: "Huge", 512: "Vast"}
UNIT_LIMITS = (200, 400, 1200, 5000, 20_000, 50_000, 0)
SEED_DIGITS_MAX = 9
Choices = dict[str, dict[Any, str]]


class SetupDialog(Dialog):
    """Lets the player choose a `Skirmish`'s settings, starting from those of the last one or of the epic game."""

    def __init__(
        self,
        preferences: Preferences,
        navigator: Navigator,
        send: Callable[[HostRequest], None],
        start: Callable[[Skirmish], None],
        rng: random.Random,
    ) -> None:
        super().__init__("setup")
        self._preferences, self._navigator, self._send, self._rng = preferences, navigator, send, rng
        self._rules = offered_rules()
        self.settings, self.is_epic = preferences.skirmish, False
        self._other_settings = epic_game()
        """Those of the epic game while an ordinary skirmish is shown, and the other way round."""
        self._asked: PreviewMap | None = None
        self._shown: tuple[PreviewMap | None, Picture, MapPreview] = None, Picture(None), MapPreview(None)
        """The request that was last answered, with its picture and the answer."""
        self._seed, self._seed_is_random, self._seed_is_selected = "", True, True
        self._randomise_seed()
        self.actions = {
            "choose": self._choose,
            "choose_for_seat": self._choose_for_seat,
            "browse_civilisations": self._browse,
            "type_seed": self._type_seed,
            "new_seed": lambda _: self._randomise_seed(),
            "start_skirmish": lambda _: start(self._chosen),
        }

    @property
    def _chosen(self) -> Skirmish:
        own = self._preferences.civilisations.bonuses
        return self.settings.changed(seed=int(self._seed or 0)).with_own_civilisations(own)

    def reopen(self) -> None:
        """Picks a new random seed, unless the player typed one. The other settings are kept."""
        if self._seed_is_random:
            self._randomise_seed()

    def set_epic(self, *, is_epic: bool) -> None:
        if is_epic != self.is_epic:
            self.settings, self._other_settings, self.is_epic = self._other_settings, self.settings, is_epic

    def update(self) -> None:
        """Asks for a preview when the map has changed. A large map takes a while, so it asks for one at a time."""
        wanted = PreviewMap(self._chosen.map_only(), self._preferences.settings.palette)
        if self._asked == self._shown[0] != wanted:
            self._asked = wanted
            self._send(wanted)

    def show_preview(self, preview: MapPreview) -> None:
        picture = None if preview.picture is None else theme.surface_of(Image.fromarray(preview.picture))
        self._shown = self._asked, Picture(picture), preview

    def states(self) -> dict[str, ControlState]:
        settings, is_drawn = self._chosen, self._asked == self._shown[0]
        error = settings.problem() or (self._shown[2].error if is_drawn else None)
        states = {
            "title": ControlState("Epic game" if self.is_epic else "Skirmish"),
            "seed": ControlState(self._seed, checked=self._seed_is_selected),
            "preview": ControlState(None if is_drawn else "Generating…", content=self._shown[1]),
            "summary": ControlState(f"{WARNING_MARK}{capitalise(error):.200}." if error else self._summary()),
            "warning": ControlState(self._sea_warning() if is_drawn else "", color=theme.WARNING),
            "start": ControlState(enabled=bool(self._seed) and not error),
        }
        states |= {field: choice_state(names, getattr(settings, field)) for field, names in self._choices().items()}
        shades = PALETTES[self._preferences.settings.palette]
        seat_choices = self._seat_choices()
        for number, seat in enumerate(settings.seats, 1):
            states[f"seat_browse_{number}"] = ControlState()
            for field, names in seat_choices.items():
                shade = shades[seat.color] if field == "color" else None
                states[f"seat_{field}_{number}"] = choice_state(names, getattr(seat, field), shade)
        # The first seat is the person's, and has a label in this place.
        del states["seat_level_1"]
        return states

    def _choices(self) -> Choices:
        """A value from the command line or a hand-edited file is among the choices too."""
        settings, maps, epochs = self.settings, map_rules(self._rules), dict(enumerate(self._rules.epochs))
        sides = sorted({*SIDES_TILES, settings.side_tiles})
        return {
            "map": {name: display_name(name) for name in maps.types},
            "side_tiles": {side: f"{SIDES_TILES.get(side, 'Side')}, {side}" for side in sides},
            "opponents": {count: str(count) for count in range(1, len(PLAYER_NAMES))},
            "level": {name: display_name(name) for name in LEVELS} | ({} if settings.level else {None: "Mixed"}),
            "first_epoch": epochs,
            "last_epoch": epochs,
            "tuning": {name: display_name(name) for name in TUNINGS},
            "starting_stock": {name: display_name(name) for name in maps.starting_stocks},
            "unit_limit": {limit: f"{limit:,}" if limit else "None" for limit in (*UNIT_LIMITS, settings.unit_limit)},
            "wonders_to_win": {count: _victory_name(count) for count in range(WONDERS_MAX + 1)},
        }

    def _seat_choices(self) -> Choices:
        return {
            "level": {name: f"Computer, {name}" for name in LEVELS},
            "color": {name: display_name(name) for name in COLOR_NAMES},
            "team": {0: "No team"} | {number: f"Team {number}" for number in range(1, TEAMS + 1)},
            "civilisation": {name: name for name in civilisation_names(self._preferences.civilisations.bonuses)},
        }

    def _summary(self) -> str:
        settings, stocks = self.settings, map_rules(self._rules).starting_stocks
        stock = ", ".join(f"{count:,} {name}" for name, count in stocks[settings.starting_stock] if count)
        limit = settings.unit_limit // len(settings.seats)
        share = f", and may have a population of {limit:,}" if limit else ""
        return f"Each player starts with {stock}{share}. {TUNINGS[settings.tuning]}"

    def _sea_warning(self) -> str:
        own, *others = self.settings.seats
        enemies = {seat.name for seat in others if not seat.team or seat.team != own.team}
        cut_off = enemies & self._shown[2].cut_off
        who = "no enemy can" if cut_off == enemies else f"{len(cut_off)} of your enemies cannot"
        return f"Computers keep to the land, so {who} reach you here." if cut_off else ""

    def _choose(self, event: ControlEvent) -> None:
        field = event.control.name
        self.settings = self.settings.with_choice(field, list(self._choices()[field])[event.index])

    def _choose_for_seat(self, event: ControlEvent) -> None:
        _, field, number = event.control.name.split("_")
        self.settings = self.settings.with_seat(
            int(number) - 1, **{field: list(self._seat_choices()[field])[event.index]}
        )

    def _browse(self, event: ControlEvent) -> None:
        index = int(event.control.name.rpartition("_")[2]) - 1

        def choose(name: str) -> None:
            self.settings = self.settings.with_seat(index, civilisation=name)

        own, name = self._preferences.civilisations, self.settings.seats[index].civilisation
        self._navigator.open(BrowserDialog(own, self._navigator, name, choose))

    def _type_seed(self, event: ControlEvent) -> None:
        if len(event.text) <= SEED_DIGITS_MAX and all(letter in "0123456789" for letter in event.text):
            self._seed_is_random &= event.selects_all
            self._seed, self._seed_is_selected = event.text, event.selects_all

    def _randomise_seed(self) -> None:
        self._seed = str(self._rng.randint(1, RANDOM_SEED_MAX))
        self._seed_is_random = self._seed_is_selected = True


def _victory_name(wonders: int) -> str:
    return f"Conquest or {wonders} wonder{'s' * (wonders > 1)}" if wonders else "Conquest"
