"""Validates and numbers the players and entities of a setup.

Nothing is trained or built, so the roster is complete before the game starts. The game knows each player and entity by
its number alone, and never sees a name from the scenario.
"""

from collections import Counter
from dataclasses import dataclass

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import find_name, match_name, quote, suggest
from lastro.lab.group_placement import Position
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.placement import check_rectangle, lay_out
from lastro.originals.zero_ad.schema import ENTITIES_MAX, EntityFilter, EntityGroup, PlayerSetup, Selector, ZeroAdSetup


@dataclass(frozen=True)
class PlayerSlot:
    """A player's number, team and starting stock."""

    number: int
    """Counted from 1. Player 0 is nature, which 0 A.D. calls Gaia."""
    team: str | None
    stock: dict[str, int]


@dataclass(frozen=True)
class Entity:
    """A unit, building or resource site. The order of the fields is part of a recording's scenario hash."""

    type: str
    player: str | None
    tag: str | None
    index: int
    """Its index among the entities with the same tag."""
    spot: Position
    hp: float | None
    amount: int | None

    @property
    def kind(self) -> str:
        return CATALOGUE.types[self.type].kind


class Roster:
    """The players and entities of one scenario."""

    def __init__(self, setup: ZeroAdSetup) -> None:
        self.map = setup.map
        self.players: dict[str, PlayerSlot] = {}
        self.entities: dict[int, Entity] = {}
        """By id, from 1."""
        self.tags: list[str] = []
        self.teams: list[str] = []
        self._tagged = Counter[str | None]()
        for index, rectangle in enumerate(setup.map.blocked):
            with in_file(None, ("map", "blocked", index)):
                check_rectangle(rectangle, setup.map)
        for name, player in setup.players.items():
            with in_file(None, ("players", name)):
                self._add_player(name, player)
        for index, group in enumerate(setup.units):
            with in_file(None, ("units", index)):
                self._add_group(group)

    def select(self, selector: Selector) -> list[int]:
        """The ids that a command's `units` or `target` selects, dead or alive."""
        entities = self.entities.items()
        if isinstance(selector, EntityFilter):
            player = selector.player and match_name("player", selector.player, self.players, ("player",))
            name = selector.type and _resolve_type(selector.type)
            return [number for number, each in entities if player in (None, each.player) and name in (None, each.type)]
        listed = selector if isinstance(selector, list) else [selector]
        wanted = {match_name("tag", each, self.tags) if isinstance(each, str) else each for each in listed}
        return [number for number, each in entities if number in wanted or each.tag in wanted]

    def _add_player(self, name: str, player: PlayerSetup) -> None:
        if duplicate := find_name(name, self.players):
            raise BadInputError(f"this is {duplicate!r} again, as letter case does not count; rename one of them")
        if "." in name:
            raise BadInputError("a player's name cannot contain a dot, which separates the parts of a gauge's name")
        stock = {
            match_name("resource", resource, CATALOGUE.resources, ("stock", resource)): amount
            for resource, amount in player.stock.items()
        }
        if len(stock) < len(player.stock):
            raise BadInputError("a resource is given twice, in different letter case; remove one", ("stock",))
        team = None if player.team is None else _register_name(str(player.team), self.teams)
        self.players[name] = PlayerSlot(len(self.players) + 1, team, stock)

    def _add_group(self, group: EntityGroup) -> None:
        if len(self.entities) + group.count > ENTITIES_MAX:
            raise BadInputError(f"this makes more than {ENTITIES_MAX:,} entities, the limit for 0 A.D.; place fewer")
        name = _resolve_type(group.type)
        _check_keys_for_type(group, name)
        player = group.player and match_name("player", group.player, self.players, ("player",))
        tag = group.tag and _register_name(group.tag, self.tags)
        with in_file(None, ("at" if group.at else "area",)):
            spots = lay_out(group, CATALOGUE.types[name], self.map)
        for index, spot in enumerate(spots, self._tagged[tag]):
            self.entities[len(self.entities) + 1] = Entity(name, player, tag, index, spot, group.hp, group.amount)
        self._tagged[tag] += group.count


def _register_name(name: str, known: list[str]) -> str:
    """Adds a tag or team name to `known`. If it is there in another letter case, returns that first spelling."""
    spelling = find_name(name, known)
    if spelling is None:
        known.append(name)
    return spelling or name


def _resolve_type(name: str) -> str:
    if spelling := find_name(name, CATALOGUE.types):
        return spelling
    raise BadInputError(f"the type {quote(name)} is not mapped to 0 A.D.; {suggest(name, CATALOGUE.types)}", ("type",))


def _check_keys_for_type(group: EntityGroup, name: str) -> None:
    is_site = CATALOGUE.types[name].kind == "site"
    for key in ("player", "hp") if is_site else ("amount",):
        if getattr(group, key):
            raise BadInputError(f"a {name} has no `{key}`; leave it out", (key,))
