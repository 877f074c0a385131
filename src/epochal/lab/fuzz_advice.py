"""Tells the fuzzer which commands make sense in a setup, as a JSON Schema. The game still rejects many of them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from epochal.data.fields import RESOURCES
from epochal.data.objects import Animal, Building, ResourceSite, Unit
from epochal.lab.audit.coverage import STATES
from epochal.lab.events import INVARIANTS
from epochal.lab.fuzz_setups import AMOUNT_MAX, FAST_RULES, SIDE_TILES, is_available_in, suitable_targets
from epochal.match.definition import GameDefinition
from epochal.sim.commands.validation import IMMEDIATE_COMMANDS
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import Formation, Stance
from lastro.lab import Advice

Schema = dict[str, Any]
STREAM_S = 30
COMMANDS_MAX = 60
FAST_CALM_S = 900
OTHER_CALM_S = 90
"""Long enough for the progress watchdog to report a stall."""
POSITIONS_MAX = 40
_WEIGHTS = {"gather": 4, "build": 1.5, "move": 2, "attack_move": 2, "attack": 2, "repair": 1.5}


def advise(definition: GameDefinition, overrides: Mapping[str, Any]) -> Advice:
    forms = [form for player in definition.layout.setup.players for form in _CommandSchemas(definition, player).forms()]
    settled, calm_s = ("busy == 0", FAST_CALM_S) if _finishes_quickly(definition, overrides) else (None, OTHER_CALM_S)
    return Advice({"anyOf": forms}, INVARIANTS, STATES, settled, COMMANDS_MAX, STREAM_S, calm_s)


def _finishes_quickly(definition: GameDefinition, overrides: Mapping[str, Any]) -> bool:
    """Returns whether all work that can be ordered ends within the calm phase. At real rates, a mine lasts for days."""
    setup, types = definition.layout.setup, definition.rules.types
    amounts = (each.amount or getattr(types[each.type], "amount", 0) for each in definition.layout.placements)
    is_small = max(setup.map.size) <= SIDE_TILES[1] and setup.unit_limit is not None
    return (
        is_small
        and max(amounts, default=0) <= AMOUNT_MAX
        and all(overrides.get(path) == FAST_RULES[path] for path in FAST_RULES)
    )


class _CommandSchemas:
    """Builds the JSON Schema of each command that makes sense for one player."""

    def __init__(self, definition: GameDefinition, player: str) -> None:
        self._rules, self._layout, self._player = definition.rules, definition.layout, player
        self._epoch = definition.layout.setup.players[player].epoch
        entities = sum(each.count for each in definition.layout.placements)
        self._id = {"type": "integer", "minimum": 1, "maximum": entities + 1}
        self._point = _point(*definition.layout.setup.map.size)

    def forms(self) -> Iterator[Schema]:
        parts = (self._orders, self._work, self._transport, self._construction, self._production)
        for form in (form for part in (*parts, self._abilities, self._diplomacy) for form in part()):
            yield from [form] * all(form["properties"].values())

    def _orders(self) -> Iterator[Schema]:
        movers = self._or_ids(self._own(Unit))
        others = [each for each in self._selectors(Unit | Building | Animal) if each not in self._own(Unit | Building)]
        for verb in ("move", "attack_move", "patrol"):
            yield _form(verb, {"facing": _one_of([[1, 0], [-1, -3]])}, units=movers, to=self._point)
        yield _form("attack", units=movers, target=self._or_ids(others))
        for verb in ("stop", "explore"):
            yield _form(verb, units=movers)
        yield _form("stance", units=movers, type=_one_of(each.name.lower() for each in Stance))
        yield _form(
            "formation", {"to": self._point}, units=movers, type=_one_of(each.name.lower() for each in Formation)
        )
        yield _form(
            "delete", units=self._or_ids([*self._own(Unit | Building), *self._selectors(ResourceSite), *self._made()])
        )

    def _work(self) -> Iterator[Schema]:
        citizens, farms = _one_of(self._own(Unit, "citizen")), [self._filter("Farm")]
        homes = [each for role in ("town", "granary") for each in self._own(Building, role)]
        yield _form("gather", units=citizens, target=self._or_ids(self._selectors(ResourceSite | Animal) + farms))
        fish = self._selectors(ResourceSite, in_water=True)
        yield _form("gather", units=_one_of(self._own(Unit, "fisher")), target=_one_of(fish)) | {"weight": 1.5}
        yield _form("repair", units=citizens, target=self._or_ids([{"player": self._player}]))
        yield _form("find_work", player=_one_of([self._player]), on=_one_of([True, False])) | {"weight": 0.5}
        yield _form("populate", units=citizens, target=_one_of(homes))
        yield _form("delete", units=_one_of(homes)) | {"weight": 0.5}

    def _transport(self) -> Iterator[Schema]:
        placed = [
            (each, self._rules.types[each.type]) for each in self._layout.placements if each.player == self._player
        ]
        for carrier, kind in placed:
            if carries := getattr(kind, "carries", None):
                riders = [self._filter(each.type) for each, own in placed if carries.kind in getattr(own, "boards", ())]
                named = _one_of([self._filter(carrier.type)])
                yield _form("board", units=self._or_ids(riders), target=named) | {"weight": 1.5}
                yield _form("unload", {"to": self._point}, units=named) | {"weight": 1.5}
                planes = _one_of(name for name, each in self._rules.units.items() if carrier.type in each.trained_at)
                yield _form("rally", units=named, to=self._point, type=planes) | {"weight": 0.3}

    def _construction(self) -> Iterator[Schema]:
        citizens, tag = _one_of(self._own(Unit, "citizen")), _one_of(self._made()[:1])
        plots = {"farm": self._positions("granary"), "gate": self._positions("wall"), "wall": self._point}
        offered = {name: kind.role for name, kind in self._rules.buildings.items() if self._is_available(name)}
        anywhere = _one_of(name for name, role in offered.items() if role not in plots)
        yield _form("build", {"tag": tag}, units=citizens, type=anywhere, at=self._point)
        ports = _one_of(name for name in offered if self._rules.buildings[name].on_shore)
        shores = [
            [x + along, y + depth] for x, y, width, depth in self._layout.setup.map.water for along in range(width)
        ]
        yield _form("build", units=citizens, type=ports, at=_one_of(shores[:POSITIONS_MAX])) | {"weight": 0.5}
        for wanted, at in plots.items():
            names = _one_of(name for name, role in offered.items() if role == wanted)
            line = {"to": self._point} if wanted == "wall" else {}
            yield _form("build", units=citizens, type=names, at=at, **line) | {"weight": 1}
        gates = [self._filter(name) for name, role in offered.items() if role == "gate"] + self._own(Building, "gate")
        for verb in ("lock", "unlock"):
            yield _form(verb, units=_one_of(gates)) | {"weight": 0.5}

    def _production(self) -> Iterator[Schema]:
        rules, everything = self._rules, _one_of([{"player": self._player}])
        owned = {each.type for each in self._layout.placements if each.player == self._player}
        units = [
            name for name, kind in rules.units.items() if owned & set(kind.trained_at) and self._is_available(name)
        ]
        researches = [
            name
            for name, kind in rules.researches.items()
            if owned & set(kind.researched_at) and is_available_in(kind, self._epoch) and not kind.requires
        ]
        upgrades = [name for name in researches if owned & set(rules.researches[name].upgrades)]
        count = {"count": _one_of([2, 3, 9])}
        yield _form("train", count, units=everything, type=_one_of(units)) | {"weight": 2}
        hundred = {"count": _one_of([100]), "partial": _one_of([True])}
        yield _form("train", None, units=everything, type=_one_of(units), **hundred) | {"weight": 0.2}
        yield _form("repeat", units=everything, type=_one_of(units))
        yield _form("repeat", units=everything) | {"weight": 0.3}
        yield _form("stop_repeating", units=self._or_ids([{"player": self._player}])) | {"weight": 0.5}
        yield _form("research", units=everything, type=_one_of(researches + 3 * upgrades)) | {"weight": 1.5}
        yield _form("advance", units=everything)
        yield _form("cancel", count, units=self._or_ids([{"player": self._player}]))
        for goal in ({"to": self._point}, {"target": self._or_ids(self._selectors(ResourceSite | Animal | Building))}):
            yield _form("rally", {"shared": _one_of(["kind", "military"])}, units=everything, **goal) | {"weight": 0.5}

    def _abilities(self) -> Iterator[Schema]:
        placed = [(each.player, each.type) for each in self._layout.placements]
        for name in (name for player, name in dict.fromkeys(placed) if player == self._player):
            casters = _one_of([self._filter(name)])
            for each in getattr(self._rules.types[name], "abilities", ()):
                ability, named = self._rules.abilities[each], _one_of([each])
                targets = self._or_ids(suitable_targets(self._rules, ability, self._player, placed))
                if ability.kind == "conversion":
                    yield _form("convert", units=casters, target=targets) | {"weight": 3}
                yield _form("cast", units=casters, type=named, target=targets) | {"weight": 0.5}
                yield _form("cast", units=casters, type=named, to=self._point) | {"weight": 0.3}
                if ability.kind == "area" and ability.speed_tiles_per_s:
                    yield _form("steer", player=_one_of([self._player]), to=self._point)
            if offered := self._rules.improvements.get(name):
                yield _form("improve", units=casters, type=_one_of(offered)) | {"weight": 0.3}

    def _diplomacy(self) -> Iterator[Schema]:
        players = list(self._layout.setup.players)
        player, other = _one_of([self._player]), _one_of(name for name in players if name != self._player)
        amounts = _one_of([100, 100, 300, 150, 9000])
        yield _form("tribute", player=player, to=other, resource=_one_of(RESOURCES), amount=amounts) | {"weight": 0.5}
        yield _form("diplomacy", player=player, to=other, type=_one_of(["ally", "enemy"]))
        # Otherwise many streams would soon have nobody left to command.
        yield _form("resign", player=_one_of({self._player} & {*players[2:]})) | {"weight": 0.3}

    def _is_available(self, name: str) -> bool:
        kind = self._rules.types[name]
        return (
            isinstance(kind, Unit | Building)
            and is_available_in(kind, self._epoch)
            and name not in self._rules.unlocked_by
        )

    def _filter(self, name: str) -> dict[str, str]:
        return {"player": self._player, "type": name}

    def _made(self) -> list[Any]:
        """Returns selectors for what the fuzzer's commands may build. A tag is valid only once a command has set it."""
        return [f"{self._player} site", self._filter("Farm"), self._filter("Wall - Copper")]

    def _own(self, classes: Any, role: str | None = None) -> list[Any]:
        return self._selectors(classes, role, self._player)

    def _selectors(
        self, classes: Any, role: str | None = None, player: str | None = None, *, in_water: bool = False
    ) -> list[Any]:
        """Each group of the setup by its tag, and by its type, which also takes in what is made later."""
        found: list[Any] = []
        for each in self._layout.placements:
            kind = self._rules.types[each.type]
            if (
                isinstance(kind, classes)
                and player in (None, each.player)
                and role in (None, getattr(kind, "role", None))
                and (not in_water or getattr(kind, "in_water", False))
            ):
                by_type = {"player": each.player, "type": each.type} if each.player else {"type": each.type}
                found += [selector for selector in (each.tag, by_type) if selector and selector not in found]
        return found

    def _or_ids(self, selectors: list[Any]) -> Schema:
        ids = {"type": "array", "items": self._id, "minItems": 1}
        return {"anyOf": [self._id, ids, *[_one_of(selectors) | {"weight": 14}] * bool(selectors)]}

    def _positions(self, role: str) -> Schema:
        """The centres of the player's buildings of this role."""
        placed = zip(self._layout.placements, self._layout.positions, strict=True)
        buildings = self._rules.buildings
        return _one_of(
            (position / TILE).tolist()
            for each, positions in placed
            if each.player == self._player and each.type in buildings and buildings[each.type].role == role
            for position in positions[:POSITIONS_MAX]
        )


def _form(verb: str, optional: Mapping[str, Schema] | None = None, **required: Schema) -> Schema:
    queue = {} if verb in IMMEDIATE_COMMANDS or "units" not in required else {"queue": {"const": True}}
    properties = {"do": {"const": verb}, **required, **(optional or {}), **queue}
    return {"properties": properties, "required": ["do", *required], "weight": _WEIGHTS.get(verb, 1)}


def _one_of(values: Iterable[Any]) -> Schema:
    """Returns an enum schema. With no values it is empty, and a command that needs it is left out."""
    return {"enum": listed} if (listed := list(values)) else {}


def _point(width: int, height: int) -> Schema:
    return {
        "type": "array",
        "prefixItems": [{"type": "number", "minimum": 0, "maximum": side} for side in (width, height)],
    }
