"""Generates small, crowded setups for the fuzzer, in which most game mechanics occur within a few game minutes."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

from epochal.data.abilities import Ability
from epochal.data.fields import LAST_EPOCH, RESOURCES
from epochal.data.objects import Building, Purchase, Unit
from epochal.data.schema import GameRules
from epochal.data.tunings import TUNINGS
from lastro.lab import Request

Document = dict[str, Any]
Placed = tuple[str | None, str]
"""An owner and a type."""

FAST_RULES = {
    "jobs.*.rate_per_s": 8,
    "buildings.*.time_s": 2,
    "buildings.*.hp": 60,
    "buildings.Farm.amount": 35,
    "units.*.time_s": 1.23,
    "units.*.hp": 45,
    "researches.*.time_s": 2,
    "epochs.*.time_s": 3,
    "combat.least_damage_hp": 4,
    "buildings.Dock|Naval Yard|Hospital.auras.healing.amount": 0.3,
    "construction.wall_hp_factor": 0.3,
    "flight.reserve_s": 5,
    "units.*.power_recovery": 40,
    "buildings.Barracks|Settlement|Granary|Dock|Airport|Fortress|Gate - Copper.conversion_resistance_percent": 50,
    "units.*.regeneration_hp_per_s": 0,
    "abilities.*.duration_s": 12,
    "abilities.*.delay_s": 1,
    "abilities.*.busy_s": 1,
    "abilities.Convert|Assimilate.chance_percent": 100,
    "buildings.Temple of Zeus.effects.healing.value": 0.3,
    "buildings.Temple of Zeus.effects.healing.per_epoch": 0,
    "purchasing.level_time_factor": 0.1,
    "wildlife.rot_after_s": 8,
    "diplomacy.wonder_countdown_s": 20,
}
"""Overrides that let work and fights finish, and resources run out, within the fuzzer's calm phase."""
FAST_UNITS = {"units.*.speed_tiles_per_s": 2.5, "units.Citizen.speed_tiles_per_s": 3.5}
UNUSUAL_RULES = {
    "attack_types.*.friendly_fire_percent": 50,
    "units.*.speed_tiles_per_s": 8,
    "jobs.*.load": 6,
    "construction.gate_run_tiles": 1,
    "construction.repair_speed_percent": 20,
    "advancing.buildings_required": 0,
    "economy.farm_bonus_percent_each": 40,
    "economy.mine_bonus_radius_tiles": 30,
    "economy.next_site_radius_tiles": 1,
    "combat.guard_leash_tiles": 1,
    "units.*.conversion_resistance_percent": 0,
    "units.*.cloak_radius_tiles": 1,
}
"""Valid but unusual values, which make rare code paths reachable."""
UNUSUAL_RULE_SHARE = 0.15
FUEL_S, TURN_DEG_PER_S, BIRTH_EVERY_S = 12, 90, 25
SIDE_TILES = (10, 22)
TAKEN_SHARE_MAX = 0.6
AMOUNT_MAX = 50
UNIT_LIMIT_MAX = 70
PLAYERS = ("red", "blue", "green")
PLACING_TRIES = 12
OPENING_CAST_SHARE = 0.7


def invent_arena(rules: GameRules, seed: int) -> Request:
    random = Random(f"arena {seed}")
    overrides = {**FAST_RULES, **(FAST_UNITS if random.random() < 0.85 else {})}
    planes = "|".join(name for name, kind in rules.units.items() if kind.flight)
    overrides |= {f"units.{planes}.flight.fuel_s": FUEL_S, f"units.{planes}.flight.turn_deg_per_s": TURN_DEG_PER_S}
    overrides |= {"animals.*.birth_every_s": BIRTH_EVERY_S, "improvements.*.*.time_s": 2}
    overrides |= {path: value for path, value in UNUSUAL_RULES.items() if random.random() < UNUSUAL_RULE_SHARE}
    setup = _Arena(rules, random).setup()
    return Request(seed, random.choice(TUNINGS), setup, list(_opening_casts(rules, setup, random)), overrides)


def suitable_targets(rules: GameRules, ability: Ability, player: str, placed: Iterable[Placed]) -> list[Document]:
    """Selectors for those of the placed types that the ability affects."""
    types = {name for group in ability.applies_to for name in rules.members[group]}
    if ability.kind == "conversion":
        types = {name for name in types if getattr(rules.types[name], "conversion_resistance_percent", 100) < 100}
    return [
        {"type": name, **({"player": owner} if owner else {})}
        for owner, name in dict.fromkeys(placed)
        if name in types and ability.sides != ("enemies" if owner == player else "friends")
    ]


def _opening_casts(rules: GameRules, setup: Document, random: Random) -> Iterator[Document]:
    """Casters are frail, and few would live until a random command reached them."""
    placed = [(each.get("player"), each["type"]) for each in setup["units"]]
    for player, name in dict.fromkeys(placed):
        if abilities := getattr(rules.types[name], "abilities", None):
            chosen = random.choice(abilities)
            targets = suitable_targets(rules, rules.abilities[chosen], player, placed)
            if targets and random.random() < OPENING_CAST_SHARE:
                yield {
                    "do": "cast",
                    "units": {"player": player, "type": name},
                    "type": chosen,
                    "target": random.choice(targets),
                }


def is_available_in(kind: Purchase, epoch: int) -> bool:
    return kind.first_epoch <= epoch <= kind.last_epoch


class _Arena:
    def __init__(self, rules: GameRules, random: Random) -> None:
        self._rules, self._random = rules, random
        self._size = [random.randint(*SIDE_TILES) for _ in "xy"]
        self._taken: set[tuple[int, int]] = set()
        self._sea: list[int] | None = None
        self._water_taken: set[tuple[int, int]] = set()
        self._placements: list[dict[str, Any]] = []

    def setup(self) -> dict[str, Any]:
        pick = self._random.choice
        shape = self._map()
        players = {name: self._player() for name in PLAYERS[: pick([1, 2, 2, 2, 3])]}
        for name, player in players.items():
            self._town(name, player["epoch"])
        self._nature()
        for name, player in players.items():
            self._units(name, player["epoch"])
            self._fleet(name, player["epoch"])
            self._transports_and_aircraft(name)
            self._casters(name)
        units = [(self._rules.units.get(each["type"]), each.get("count", 1)) for each in self._placements]
        weight = sum(kind.population * count for kind, count in units if kind)
        unit_limit = max(weight, min(weight + pick([2, 12, 30]), UNIT_LIMIT_MAX))
        limits = {"unit_limit": unit_limit, "wonders_to_win": pick([0, 1, 1, 2])}
        return {"map": shape, **limits, "players": players, "units": self._placements}

    def _maybe(self, share: float) -> bool:
        return self._random.random() < share

    def _map(self) -> dict[str, Any]:
        """A barrier with a gap or none, some rocks, a hill, and a strait or a coast."""
        roll, (width, height) = self._random.randint, self._size
        water = self._water() if self._maybe(0.5) else {}
        blocked = [self._reserve_area(roll(1, 4), roll(1, 4)) for _ in range(roll(0, 3))]
        blocked += [self._reserve_area(1, 1) for _ in range(self._random.choice([0, 0, 0, 8, 30]))]
        if self._maybe(0.4) and not water:
            column, gap_row, gap_tiles = roll(4, width - 5), roll(1, height - 4), self._random.choice([0, 1, 1, 2])
            barrier = [[column, 0, 1, gap_row], [column, gap_row + gap_tiles, 1, height - gap_row - gap_tiles]]
            self._taken |= {tile for area in barrier for tile in _tiles(area)}
            blocked += barrier
        hills = [{"area": [0, 0, roll(1, width), roll(1, height)], "height": 2}] * self._maybe(0.3)
        return {"size": self._size, "blocked": list(filter(None, blocked)), "hills": hills, **water}

    def _water(self) -> dict[str, Any]:
        roll, (width, height) = self._random.randint, self._size
        depth = roll(3, height // 2)
        top = self._random.choice([0, roll(1, height - depth - 1)])
        self._sea = [0, top, width, depth]
        self._taken.update(_tiles(self._sea))
        ford, fringe = [roll(0, width - 2), top, roll(1, 2), depth], [0, top + depth - 1, width, 1]
        return {"water": [self._sea], "shallows": [each for each in (ford, fringe) if self._maybe(0.4)]}

    def _player(self) -> dict[str, Any]:
        pick = self._random.choice
        epoch = pick([0, 2, 2, 2, 3, 3, 10, self._random.randint(1, LAST_EPOCH)])
        stock = {resource: pick([0, 20, 150, *[6000] * 16]) for resource in RESOURCES}
        extras = {
            "team": "allies",
            "civilisation": pick(list(self._rules.civilisations)),
        }
        researched = [name for name in ("Printing Press", "Missionaries") if self._maybe(0.7)]
        chosen = {key: value for key, value in extras.items() if self._maybe(0.25)}
        return {"epoch": epoch, "stock": stock, "researched": researched, **chosen}

    def _town(self, player: str, epoch: int) -> None:
        pick = self._random.choice
        offered = {name: kind for name, kind in self._rules.buildings.items() if is_available_in(kind, epoch)}
        qualifying = [name for name, kind in offered.items() if kind.qualifies and not kind.on_shore]
        names = [
            pick(["Capitol", "Capitol", "Town Center"]),
            "Settlement",
            "Granary",
            pick(qualifying),
            pick(qualifying),
        ]
        for name in [*names, pick(_of_role(offered, "tower")), "House", "Farm"]:
            if self._maybe(0.7):
                side = self._rules.buildings[name].footprint_tiles
                state = {"hp": self._random.randint(1, 40)} if self._maybe(0.3) else {}
                self._add_on_area(name, self._reserve_area(side, side), player=player, **state)
        if self._maybe(0.6):
            self._wall(player)
        if self._maybe(0.3):
            self._add_on_area(pick(_of_role(self._rules.buildings, "wonder")), self._reserve_area(4, 4), player=player)

    def _wall(self, player: str) -> None:
        """A straight run, which may have a gate in it."""
        length, is_across = self._random.randint(5, 10), self._maybe(0.5)
        run = self._reserve_area(*((length, 1) if is_across else (1, length)))
        if run and self._maybe(0.5):
            self._add_on_area("Gate - Copper", [*self._random.choice(_tiles(run)), 1, 1], player=player)
            length -= 1
        self._add_on_area("Wall - Copper", run, length, player=player)

    def _nature(self) -> None:
        roll = self._random.randint
        for name in (name for name, site in self._rules.sites.items() if not site.in_water):
            width, height = (roll(1, 4), roll(1, 3)) if name == "Tree" else (1, 1)
            if self._maybe(0.7):
                amount = roll(1, AMOUNT_MAX // (3 if name == "Tree" else 1))
                self._add_on_area(name, self._reserve_area(width, height), width * height, amount=amount)
        for _ in range(roll(1, 3) if self._sea else 0):
            self._add_on_area("Fish", self._reserve_water(1), amount=roll(1, AMOUNT_MAX))
        for name in self._random.sample(list(self._rules.animals), roll(0, 2)):
            self._add_units(name, roll(1, 3), amount=roll(1, AMOUNT_MAX // 2))

    def _units(self, player: str, epoch: int) -> None:
        pick = self._random.choice
        for tag, count in (("crew", pick([2, 3, 6, 8])), ("hand", 1)):
            self._add_units("Citizen", count, player=player, tag=f"{player} {tag}")
        if self._maybe(0.2):
            self._placements.append({"player": player, "type": "Citizen", "count": 10, "area": [0, 0, *self._size]})
        soldiers = [name for name, kind in self._rules.units.items() if kind.role != "citizen" and not _is_ship(kind)]
        of_the_epoch = [name for name in soldiers if is_available_in(self._rules.units[name], epoch)]
        for tag in ("army", "guard")[: pick([0, 1, 1, 2, 2])]:
            name = pick(pick([soldiers, of_the_epoch, of_the_epoch]))
            self._add_units(name, pick([1, 1, 2, 3, 7]), player=player, tag=f"{player} {tag}")

    def _fleet(self, player: str, epoch: int) -> None:
        if not self._sea:
            return
        pick, ships = self._random.choice, {name: kind for name, kind in self._rules.units.items() if _is_ship(kind)}
        if self._maybe(0.7):
            self._add_on_area(pick(["Dock", "Dock", "Naval Yard"]), self._reserve_water(2), player=player)
        choices = {
            "boats": [name for name, kind in ships.items() if kind.role == "fisher"],
            "ferry": [name for name, kind in ships.items() if kind.carries],
            "navy": [name for name, kind in ships.items() if kind.attack_hp],
        }
        for tag, names in choices.items():
            if self._maybe(0.7):
                name = pick(
                    [each for each in names if is_available_in(ships[each], epoch) and self._maybe(0.7)] or names
                )
                self._add_units(name, pick([1, 1, 2, 4]), player=player, tag=f"{player} {tag}")

    def _transports_and_aircraft(self, player: str) -> None:
        pick, units = self._random.choice, self._rules.units
        if self._maybe(0.5):
            name = pick(["Siege Tower", "Helicopter Transport"])
            self._add_units(name, pick([1, 1, 2]), player=player, tag=f"{player} carrier")
        if self._maybe(0.3):
            self._add_on_area("Fortress", self._reserve_area(2, 2), player=player)
        if self._maybe(0.4):
            self._add_on_area("Airport", self._reserve_area(2, 2) if self._maybe(0.8) else None, player=player)
            name = pick([name for name, kind in units.items() if kind.flight])
            self._add_units(name, pick([1, 2, 4]), player=player, tag=f"{player} planes")

    def _casters(self, player: str) -> None:
        pick = self._random.choice
        others = [
            name
            for name, kind in self._rules.units.items()
            if kind.abilities and kind.first_epoch and kind.role != "hero"
        ]
        for name in dict.fromkeys(["Priest", "Prophet", pick(others), pick([*others, "Charlemagne"])]):
            if self._maybe(0.45):
                power = {"power": 100} if name == "Prophet" else {}
                self._add_units(name, pick([1, 1, 2]), player=player, tag=f"{player} casters", **power)

    def _reserve_water(self, side: int) -> list[int] | None:
        """Reserves and returns a free square of the sea, or None. One of more than a tile lies along the shore."""
        assert self._sea
        _, top, width, depth = self._sea
        rows = [top + depth - side] if side > 1 else range(top, top + depth)
        area = [self._random.randint(0, width - side), self._random.choice(rows), side, side]
        if not self._water_taken.isdisjoint(_tiles(area)):
            return None
        self._water_taken.update(_tiles(area))
        return area

    def _reserve_area(self, width: int, height: int) -> list[int] | None:
        """Reserves and returns a free area, or None if a few random tries find none."""
        is_full = len(self._taken) > TAKEN_SHARE_MAX * self._size[0] * self._size[1]
        for _ in range(0 if is_full else PLACING_TRIES):
            corner = [
                self._random.randint(0, side - length) for side, length in zip(self._size, (width, height), strict=True)
            ]
            if self._taken.isdisjoint(tiles := _tiles(area := [*corner, width, height])):
                self._taken.update(tiles)
                return area
        return None

    def _add_on_area(self, name: str, area: list[int] | None, count: int = 1, **details: Any) -> None:
        if area:
            x, y, width, height = area
            position = {"at": [x + width / 2, y + height / 2]} if count == 1 else {"count": count, "area": area}
            self._placements.append({**details, "type": name, **position})

    def _add_units(self, name: str, count: int, **details: Any) -> None:
        at = [self._random.randrange(side) + 0.5 for side in self._size]
        self._placements.append({**details, "type": name, **({"count": count} if count > 1 else {}), "at": at})


def _is_ship(kind: Unit) -> bool:
    return kind.domain in ("sea", "underwater")


def _tiles(area: list[int]) -> list[tuple[int, int]]:
    x, y, width, height = area
    return [(column, row) for column in range(x, x + width) for row in range(y, y + height)]


def _of_role(buildings: dict[str, Building], role: str) -> list[str]:
    return [name for name, kind in buildings.items() if kind.role == role]
