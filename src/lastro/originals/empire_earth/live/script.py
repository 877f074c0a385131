"""What the profile cannot say as data: how a message is made, and how to wait for the lockstep to run it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from lastro.binary.wire.layouts import Layouts
from lastro.binary.wire.objects import build_object
from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import match_name, unknown
from lastro.originals.empire_earth.live import messages
from lastro.originals.empire_earth.rules.counterparts import RESOURCES, TYPE_SECTIONS, counterparts

if TYPE_CHECKING:
    from lastro.live import Session

__all__ = [
    "build_message",
    "enrich",
    "join_team",
    "object_id",
    "owned",
    "owner_of",
    "place_thing",
    "reach_epoch",
    "require_map",
    "set_stock",
    "settle",
    "stage",
    "tech_of",
    "thing",
    "way_back",
]

GRANT_TICKS = 15
"""The server grants steps so many at a time. How many grants a message waits is not published."""
DELIVERY_TICKS_MAX = 20 * GRANT_TICKS
OBJECT_IDS = 2048
"""Beyond any that is published."""
PROOF_STOCK = 10_000

_teams: "WeakKeyDictionary[Session, dict[int, object]]" = WeakKeyDictionary()
"""Of the players that a scenario has set up so far."""


def build_message(session: "Session", name: str, values: Mapping[str, Any]) -> int:
    """A `sender` of 0, or none, is the local player. The memory is the game's, which is assumed to free it."""
    allocator = session.evaluate("allocator")
    fields = dict(values)
    sender = fields.pop("sender", 0) or session.evaluate("local_player")
    _player(session, sender)
    _check_fields(session, fields)
    payload = messages.pack_payload(name, fields, lambda: session.evaluate("point_form"))
    layout, members = messages.fill_layout(name, _layouts(session).message(name), sender, payload)
    size = len(build_object(layout, members, 0, pointer_bytes=4))
    address: int = session.evaluate("function(at, 'cdecl', 'ptr', 'u32')(size)", at=allocator, size=size)
    if not address:
        raise EngineError(f"the allocator at {allocator:#x} gave no memory; check its address")
    session.memory.write(address, build_object(layout, members, address, pointer_bytes=4))
    return address + layout.base_offset


def owner_of(session: "Session", ids: Sequence[int]) -> int:
    """An id keeps its player in its top byte."""
    owners = {each >> 24 for each in ids}
    if len(owners) != 1 or 0 in owners:
        raise BadInputError(f"{list(ids)} are not one player's units; give ids of one owner, as in `scan units`")
    return owners.pop()


def object_id(session: "Session", name: str) -> int:
    ids = {each.name: each.place for each in counterparts(*TYPE_SECTIONS)}
    return ids[match_name("type", name, ids)]


def tech_of(session: "Session", kind: int) -> int:
    """Building and training name the tech that makes a type."""
    return int(_type(session, kind)["tech"])


def thing(session: "Session", number: int) -> Any:
    """The unit or site with that id, or None. Only nature has sites, whose ids may be unknown."""
    unit = session.evaluate("first([each for each in units if each.id == number])", number=number)
    if unit is None and number >> 24 == 0:
        return session.evaluate("first([each for each in sites if each.id == number])", number=number)
    return unit


def owned(session: "Session", name: str) -> int:
    """How many of a type the local player has."""
    mine = "len([each for each in units if each.kind == kind and each.owner == local_player])"
    return int(session.evaluate(mine, kind=object_id(session, name)))


def place_thing(session: "Session", kind: int, x: float, y: float, owner: int) -> int:
    """Sends the spawn message, lets the game run until the thing is there, and gives its id."""
    name, known = _type(session, kind)["name"], set(session.evaluate("listed"))

    def newcomer() -> Any:
        new = [each for each in session.evaluate("listed") if each not in known]
        records = session.evaluate("[Site(at) if ptr(at) == site_vtable else Unit(at) for at in new]", new=new)
        return next((each for each in records if each["kind"] == kind and each["owner"] == owner), None)

    session.inject("spawn", kind, x, y, owner)
    return int(_wait(session, newcomer, f"the {name} that was spawned at {x}, {y} did not appear")["id"])


def stage(session: "Session", name: str, across: float, down: float, owner: int | None = None) -> int:
    """Places a thing on the proofs' ground, by default for the local player."""
    x, y, local_player = session.evaluate("[ground_x, ground_y, local_player]")
    return place_thing(
        session, object_id(session, name), x + across, y + down, local_player if owner is None else owner
    )


def settle(session: "Session") -> None:
    """Lets the game run what has been sent."""
    session.step(3 * GRANT_TICKS)


def set_stock(session: "Session", player: int, stock: Mapping[str, int] | None) -> None:
    """What is left out is 0, as in Epochal. Writing the stock is published to work."""
    stock = {} if stock is None else stock
    _require(isinstance(stock, Mapping), f"the stock is {stock!r}; give amounts by resource")
    for name, amount in stock.items():
        _require(name in RESOURCES, unknown("resource", name, RESOURCES))
        _require(isinstance(amount, int) and 0 <= amount < 2**31, f"{name} is {amount!r}; give a whole amount")
    for index, name in enumerate(RESOURCES):
        address = _player(session, player)["_stock"] + 4 * index
        session.evaluate("write('i32', address, amount)", address=address, amount=stock.get(name, 0))


def enrich(session: "Session") -> None:
    set_stock(session, session.evaluate("local_player"), dict.fromkeys(RESOURCES, PROOF_STOCK))


def reach_epoch(session: "Session", player: int, epoch: int) -> None:
    start, last = _player(session, player)["epoch"], len(counterparts("epochs")) - 1 + session.evaluate("edition")
    problem = f"player {player} cannot go from epoch {start} to {epoch}; give up to {last}, and a save no later than it"
    _require(start <= epoch <= last, problem)
    for _ in range(start, epoch):
        session.inject("next_epoch", player)
    _wait(session, lambda: _player(session, player)["epoch"] == epoch, f"player {player} did not reach epoch {epoch}")


def join_team(session: "Session", player: int, team: object) -> None:
    """Players are enemies unless they share one, as in Epochal."""
    teams = _teams.setdefault(session, {})
    for other, others_team in teams.items():
        stance = int(team is None or team != others_team)
        for one, towards in (player, other), (other, player):
            if _player(session, one)["stances"][towards] != stance:
                session.inject("diplomacy", towards, stance, one)
    teams[player] = team


def way_back(session: "Session", number: int, trail: list[float]) -> float:
    """How far a unit has come back from the greatest x at which it was seen."""
    trail.append(thing(session, number)["x"])
    return max(trail) - trail[-1]


def require_map(session: "Session", size: Any) -> None:
    if size is not None:
        is_size = isinstance(size, list) and len(size) == 2 and all(isinstance(each, int) for each in size)
        _require(is_size, f"the map's size is {size!r}; give its width and height in tiles")
        side = session.evaluate("map_side")
        _require(max(size) <= side, f"the save's map has {side} tiles a side, too few for {size}; load a larger one")


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise BadInputError(problem)


def _check_fields(session: "Session", fields: Mapping[str, Any]) -> None:
    """The game is not known to check what it uses as an index."""
    for name in fields.keys() & {"player", "receiver"}:
        _player(session, fields[name])
    if "object_type" in fields:
        _type(session, fields["object_type"])
    if "resource" in fields:
        _require(2 <= fields["resource"] <= 6, f"there is no resource {fields['resource']}; give one from 2 to 6")
    places = [fields[name] for name in ("at", "from", "to") if name in fields]
    side = session.evaluate("map_side")
    for x, y in [*places, *([(fields["x"], fields["y"])] if "x" in fields else [])]:
        _require(0 <= x < side and 0 <= y < side, f"{x}, {y} is off the map; give places from 0 to below {side}")


def _layouts(session: "Session") -> Layouts:
    if file := session.evaluate("message_layouts"):
        return Layouts.read(Path(file))
    return messages.recovered(session.build.program, session.build.sha256)


def _type(session: "Session", kind: int) -> Any:
    found = session.evaluate("Type(ptr(type_table + 4 * kind))", kind=kind) if 0 <= kind < OBJECT_IDS else None
    _require(found is not None, f"the game has no type with the object id {kind}; give another")
    return found


def _player(session: "Session", index: int) -> Any:
    found = session.evaluate("first([each for each in players if each.index == index])", index=index)
    _require(found is not None, f"the match has no player {index}; load a save that has")
    return found


def _wait(session: "Session", look: Callable[[], Any], failure: str) -> Any:
    for _ in range(DELIVERY_TICKS_MAX):
        if found := look():
            return found
        session.step(1)
    raise EngineError(f"{failure} within {DELIVERY_TICKS_MAX} ticks; close any dialog, and check `point_form`")
