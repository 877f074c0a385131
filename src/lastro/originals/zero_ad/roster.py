"""The players and things of a setup, checked and numbered.

Nothing is trained or built, so the roster is complete before the game starts. The game knows each player and thing by
its number alone, and never sees a name from the scenario.
"""

from collections import Counter
from dataclasses import dataclass

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import find_name, match_name, quote, suggest
from lastro.lab.group_placement import Spot
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.placement import check_rectangle, lay_out
from lastro.originals.zero_ad.schema import THINGS_MAX, Filter, Group, Player, Selector, Setup


@dataclass(frozen=True)
class Seat:
    number: int
    """From 1. Nature is player 0."""
    team: str | None
    stock: dict[str, int]


@dataclass(frozen=True)
class Thing:
    """A unit, building or site."""

    type: str
    player: str | None
    tag: str | None
    index: int
    """Within its tag."""
    spot: Spot
    hp: float | None
    amount: int | None

    @property
    def kind(self) -> str:
        return CATALOGUE.types[self.type].kind


class Roster:
    def __init__(self, setup: Setup) -> None:
        self.map = setup.map
        self.seats: dict[str, Seat] = {}
        self.things: dict[int, Thing] = {}
        """By id, from 1."""
        self.tags: list[str] = []
        self.teams: list[str] = []
        self._tagged = Counter[str | None]()
        for index, rectangle in enumerate(setup.map.blocked):
            with in_file(None, ("map", "blocked", index)):
                check_rectangle(rectangle, setup.map)
        for name, player in setup.players.items():
            with in_file(None, ("players", name)):
                self._seat(name, player)
        for index, group in enumerate(setup.units):
            with in_file(None, ("units", index)):
                self._enlist(group)

    def select(self, selector: Selector) -> list[int]:
        """The ids that a command's `units` or `target` stands for, dead or alive."""
        things = self.things.items()
        if isinstance(selector, Filter):
            player = selector.player and match_name("player", selector.player, self.seats, ("player",))
            name = selector.type and _spell_type(selector.type)
            return [number for number, each in things if player in (None, each.player) and name in (None, each.type)]
        listed = selector if isinstance(selector, list) else [selector]
        wanted = {match_name("tag", each, self.tags) if isinstance(each, str) else each for each in listed}
        return [number for number, each in things if number in wanted or each.tag in wanted]

    def _seat(self, name: str, player: Player) -> None:
        if twin := find_name(name, self.seats):
            raise BadInputError(f"this is {twin!r} again, as letter case does not count")
        if "." in name:
            raise BadInputError("a player's name cannot hold a dot, which parts the names of gauges")
        stock = {
            match_name("resource", resource, CATALOGUE.resources, ("stock", resource)): amount
            for resource, amount in player.stock.items()
        }
        if len(stock) < len(player.stock):
            raise BadInputError("a resource is given twice, in different letter case", ("stock",))
        team = None if player.team is None else _learn(str(player.team), self.teams)
        self.seats[name] = Seat(len(self.seats) + 1, team, stock)

    def _enlist(self, group: Group) -> None:
        if len(self.things) + group.count > THINGS_MAX:
            raise BadInputError(f"this makes more than {THINGS_MAX:,} things, the most for 0 A.D.; place fewer")
        name = _spell_type(group.type)
        _check_keys_suit(group, name)
        player = group.player and match_name("player", group.player, self.seats, ("player",))
        tag = group.tag and _learn(group.tag, self.tags)
        with in_file(None, ("at" if group.at else "area",)):
            spots = lay_out(group, CATALOGUE.types[name], self.map)
        for index, spot in enumerate(spots, self._tagged[tag]):
            self.things[len(self.things) + 1] = Thing(name, player, tag, index, spot, group.hp, group.amount)
        self._tagged[tag] += group.count


def _learn(name: str, known: list[str]) -> str:
    """The first spelling of a name that the scenario makes up is the one that stays."""
    spelling = find_name(name, known)
    if spelling is None:
        known.append(name)
    return spelling or name


def _spell_type(name: str) -> str:
    if spelling := find_name(name, CATALOGUE.types):
        return spelling
    raise BadInputError(f"the type {quote(name)} is not mapped to 0 A.D.; {suggest(name, CATALOGUE.types)}", ("type",))


def _check_keys_suit(group: Group, name: str) -> None:
    is_site = CATALOGUE.types[name].kind == "site"
    for key in ("player", "hp") if is_site else ("amount",):
        if getattr(group, key):
            raise BadInputError(f"a {name} has no `{key}`; leave it out", (key,))
