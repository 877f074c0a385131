"""The adapter's events, fields and units. Their names follow the scenario contract that any RTS uses."""

from lastro.lab import Field, Frame, Subjects, Timeline

NAME = "zero-ad"
VERSION = "0.0.26"
"""The release whose scripts the mod hooks into. Any other is refused, so a trace never names the wrong one."""

TURN_S = 0.2
METRES_PER_TILE = 4
MARGIN_TILES = 4
"""The game keeps units off the outer three tiles, so the scenario's map lies this far inside the game's."""
FRAME = Frame(TURN_S, scale=(METRES_PER_TILE,) * 2, origin=(MARGIN_TILES * METRES_PER_TILE,) * 2)

NUMBER = Field("number")
IDENTITY = {name: Field("text", name) for name in ("type", "player", "tag")}
SUBJECT = {"unit": NUMBER, **IDENTITY}
PLACED = {**SUBJECT, "x": Field("number", axis=0), "y": Field("number", axis=1)}
SOURCE = {"source": NUMBER, **{f"source_{name}": field for name, field in IDENTITY.items()}}

EVENTS = {
    "spawned": {**PLACED, "index": NUMBER, "hp": NUMBER},
    **dict.fromkeys(("moved", "fired", "died", "depleted"), PLACED),
    "damage": {**SUBJECT, "amount": NUMBER, "hp": NUMBER, **SOURCE},
    "captured": SUBJECT,
    "upgraded": {**SUBJECT, "hp": NUMBER},
    **{
        kind: {**SUBJECT, "resource": Field("text", "resource"), "amount": NUMBER} for kind in ("gathered", "deposited")
    },
    "rejected": {"do": Field("text", "command"), "reason": Field("text")},
    "tick_ms": {"ms": NUMBER},
}

SUBJECTS = Subjects(id="unit", key=("tag", "index"), introduced_by=("spawned",))
TIMELINES = {
    "path": Timeline(("moved",), ("x", "y"), tolerance=0.25),
    "hp": Timeline(("damage",), ("hp",), tolerance=0.01),
    "stock": Timeline(gauges="stock"),
}


def to_metres(position_tiles: float) -> float:
    """Converts one coordinate of a scenario's position to the game's frame."""
    return (position_tiles + MARGIN_TILES) * METRES_PER_TILE
