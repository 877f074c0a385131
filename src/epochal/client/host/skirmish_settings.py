"""What the set-up screen and `epochal play` choose for a skirmish."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from epochal.client.world.player_colors import COLOR_NAMES
from epochal.data.load import load_rules
from epochal.data.schema import GameRules
from epochal.sim.maps.options import map_rules

PLAYER_NAMES = ("Blue", "Red", "Yellow", "Cyan", "Purple", "Orange", "Pink", "White")
"""Players are named after their colours. The first is the human."""
Level = Literal["easy", "normal", "hard"]
LEVELS: tuple[Level, ...] = get_args(Level)
TUNINGS = {
    "tournament": "Tournament tuning gives a faster game, and the computer plays it best.",
    "standard": "With standard tuning, gathering is slower and epochs cost more.",
    "epic": "With epic tuning, gathering and training are ten times as fast. See Large armies in Controls.",
}
TEAMS = 4
WONDERS_MAX = 6
LAST_EPOCH = 13
LEAST_SIDE_TILES = {2: 72, 4: 96, 8: 128}
"""The smallest map side for each number of players."""
SIDE_TILES_MAX = 512
EPIC_SIDE_TILES, EPIC_OPPONENTS = 320, 5
RANDOM_SEED_MAX = 99_999
NO_CIVILISATION, RANDOM_CIVILISATION = "None", "Random"
Epoch = Annotated[int, Field(ge=0, le=LAST_EPOCH)]


def civilisation_names(own: Iterable[str]) -> list[str]:
    """Returns all that a seat's `civilisation` can be, given the names of the player's own."""
    return [NO_CIVILISATION, RANDOM_CIVILISATION, *sorted(own), *offered_rules().civilisations]


def _one_of(name: str, choices: Collection[str]) -> str:
    if name not in choices:
        raise ValueError(f"should be one of {', '.join(choices)}")
    return name


@cache
def offered_rules() -> GameRules:
    """Returns the rules whose maps, epochs and civilisations the set-up offers. All the tunings have the same."""
    return load_rules("tournament")


def upgrades_up_to(rules: GameRules, epoch: int) -> list[str]:
    """Returns the upgrades that a player who starts in this epoch already has."""
    upgrades = [(each.first_epoch, name) for name, each in rules.researches.items() if each.upgrades]
    return [name for first_epoch, name in sorted(upgrades) if 0 < first_epoch <= epoch]


class Seat(BaseModel):
    """One player of a skirmish."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    color: str
    team: int = Field(default=0, ge=0, le=TEAMS)
    """0 is no team."""
    level: Level = "easy"
    """It is not used for the first seat, which is the person's."""
    civilisation: str = NO_CIVILISATION
    bonuses: tuple[str, ...] | None = Field(default=None, exclude=True)
    """Those of a civilisation of the player's own, which the host cannot look up by its name."""

    @property
    def name(self) -> str:
        return self.color.capitalize()

    @field_validator("color")
    @classmethod
    def _check_color(cls, color: str) -> str:
        return _one_of(color, COLOR_NAMES)


class Skirmish(BaseModel):
    """The settings chosen on the set-up screen. Each is valid by itself, and `problem` checks them together."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    map: str = "plains"
    side_tiles: int = Field(default=96, ge=min(LEAST_SIDE_TILES.values()), le=SIDE_TILES_MAX)
    seed: int = 1
    first_epoch: Epoch = 0
    last_epoch: Epoch = LAST_EPOCH
    tuning: str = "tournament"
    starting_stock: str = "standard_low"
    unit_limit: int = Field(default=1200, ge=0, le=1_000_000)
    """0 is no limit."""
    wonders_to_win: int = Field(default=0, ge=0, le=WONDERS_MAX)
    seats: tuple[Seat, ...] = Field(
        default=(Seat(color="blue"), Seat(color="red")), min_length=2, max_length=len(PLAYER_NAMES)
    )

    @field_validator("map", "tuning", "starting_stock")
    @classmethod
    def _check_name(cls, name: str, info: ValidationInfo) -> str:
        maps = map_rules(offered_rules())
        choices: dict[str | None, Collection[str]] = {
            "map": maps.types,
            "tuning": TUNINGS,
            "starting_stock": maps.starting_stocks,
        }
        return _one_of(name, choices[info.field_name])

    @field_validator("seats")
    @classmethod
    def _check_seats(cls, seats: tuple[Seat, ...]) -> tuple[Seat, ...]:
        if len({seat.color for seat in seats}) < len(seats):
            raise ValueError("two players have the same colour")
        return seats

    @property
    def opponents(self) -> int:
        """The number of computer players, allies among them."""
        return len(self.seats) - 1

    @property
    def level(self) -> Level | None:
        """The level of the computer players, or None if they differ."""
        levels = {seat.level for seat in self.seats[1:]}
        return levels.pop() if len(levels) == 1 else None

    def problem(self) -> str | None:
        """Returns why this game cannot be played, or None."""
        if self.first_epoch > self.last_epoch:
            return "the first epoch is later than the last"
        if self.side_tiles < (least := _least_side(len(self.seats))):
            return f"{len(self.seats)} players need a map of at least {least} tiles a side"
        if all(seat.team and seat.team == self.seats[0].team for seat in self.seats):
            return "all the players are in one team, so there is nobody to fight"
        for seat in (each for each in self.seats if each.bonuses):
            points, most = offered_rules().points_of(seat.bonuses or ()), offered_rules().purchasing.civilisation_points
            if points > most:
                return f"{seat.civilisation} is worth {points} points, and the limit is {most}"
        return None

    def changed(self, **fields: object) -> "Skirmish":
        return self.model_copy(update=fields)

    def with_choice(self, field: str, value: Any) -> "Skirmish":
        """Sets a field, `opponents` or `level`, and adjusts any other setting that conflicts with it."""
        if field == "opponents":
            free = (color for color in COLOR_NAMES if all(seat.color != color for seat in self.seats))
            seats = (*self.seats, *(Seat(color=color, level=self.seats[-1].level) for color in free))[: value + 1]
            return self.changed(seats=seats, side_tiles=max(self.side_tiles, _least_side(len(seats))))
        if field == "level":
            return self.changed(seats=tuple(seat.model_copy(update={"level": value}) for seat in self.seats))
        chosen = self.changed(**{field: value})
        if field == "side_tiles":
            most = max(players for players, side in LEAST_SIDE_TILES.items() if side <= value)
            return chosen.changed(seats=self.seats[:most])
        is_reversed = field in ("first_epoch", "last_epoch") and chosen.first_epoch > chosen.last_epoch
        return chosen.changed(first_epoch=value, last_epoch=value) if is_reversed else chosen

    def with_seat(self, index: int, **fields: object) -> "Skirmish":
        """Changes one seat. If it takes the colour of another, the two swap colours."""
        old, new = self.seats[index], self.seats[index].model_copy(update=fields)
        seats = [
            seat.model_copy(update={"color": old.color}) if seat.color == new.color else seat for seat in self.seats
        ]
        seats[index] = new
        return self.changed(seats=tuple(seats))

    def with_own_civilisations(self, own: Mapping[str, tuple[str, ...]]) -> "Skirmish":
        """Fills in the bonuses of the player's own civilisations. A seat whose civilisation is gone gets none."""
        names, chosen = civilisation_names(own), self
        for index, seat in enumerate(self.seats):
            name = seat.civilisation if seat.civilisation in names else NO_CIVILISATION
            chosen = chosen.with_seat(index, civilisation=name, bonuses=own.get(name))
        return chosen

    def map_only(self) -> "Skirmish":
        """Returns a skirmish with the same map and starts, and the defaults for all that does not shape them."""
        seats = tuple(Seat(color=seat.color, team=seat.team) for seat in self.seats)
        return Skirmish().changed(map=self.map, side_tiles=self.side_tiles, seed=self.seed, seats=seats)


def epic_game() -> Skirmish:
    """Returns the settings from which the epic game starts."""
    chosen = Skirmish(tuning="epic", side_tiles=EPIC_SIDE_TILES, unit_limit=0)
    return chosen.with_choice("opponents", EPIC_OPPONENTS).with_choice("level", "normal")


def _least_side(players: int) -> int:
    return min(side for most, side in LEAST_SIDE_TILES.items() if most >= players)
