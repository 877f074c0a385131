"""The events that Epochal reports, and their fields."""

from lastro.lab import Field, Subjects, Timeline

NUMBER = Field("number")
TEXT = Field("text")
TYPE, PLAYER, TAG, RESOURCE = (Field("text", names) for names in ("type", "player", "tag", "resource"))

ABOUT_A_UNIT = {"unit": NUMBER, "type": TYPE, "player": PLAYER, "tag": TAG}
AT_A_POSITION = {**ABOUT_A_UNIT, "x": Field("number", axis=0), "y": Field("number", axis=1)}
OF_A_RESOURCE = {**ABOUT_A_UNIT, "resource": RESOURCE, "amount": NUMBER}
FROM_A_SOURCE = {"source": NUMBER, "source_type": TYPE, "source_player": PLAYER, "source_tag": TAG}

EVENTS = {
    "spawned": {**AT_A_POSITION, "index": NUMBER, "hp": NUMBER},
    "trained": {**AT_A_POSITION, "hp": NUMBER},
    "built": {**AT_A_POSITION, "hp": NUMBER},
    "died": AT_A_POSITION,
    "moved": AT_A_POSITION,
    "arrived": AT_A_POSITION,
    "fired": AT_A_POSITION,
    "depleted": AT_A_POSITION,
    "populated": AT_A_POSITION,
    "boarded": AT_A_POSITION,
    "unloaded": AT_A_POSITION,
    "converted": {**AT_A_POSITION, **FROM_A_SOURCE},
    "cast": {**AT_A_POSITION, "ability": Field("text", "ability")},
    "vanished": AT_A_POSITION,
    "returned": AT_A_POSITION,
    "born": {**AT_A_POSITION, "hp": NUMBER},
    "upgraded": {**ABOUT_A_UNIT, "hp": NUMBER},
    "invaded": ABOUT_A_UNIT,
    "damage": {**ABOUT_A_UNIT, "amount": NUMBER, "hp": NUMBER, **FROM_A_SOURCE},
    "gathered": OF_A_RESOURCE,
    "deposited": OF_A_RESOURCE,
    "researched": {"player": PLAYER, "name": Field("text", "research")},
    "improved": {"player": PLAYER, "type": TYPE, "name": Field("text", "attribute"), "level": NUMBER},
    "cancelled": {"player": PLAYER, "name": Field("text", "ability")},
    "wonder": {"player": PLAYER, "name": TYPE, "standing": NUMBER},
    "tribute": {"player": PLAYER, "to": PLAYER, "resource": RESOURCE, "amount": NUMBER},
    "diplomacy": {"player": PLAYER, "to": PLAYER, "relation": Field("text", "relation")},
    "resigned": {"player": PLAYER},
    "epoch": {"player": PLAYER, "epoch": NUMBER},
    "rejected": {"do": Field("text", "command"), "reason": TEXT},
    "tick_ms": {"ms": NUMBER},
    "violated": {"invariant": Field("text", "invariant"), "detail": TEXT},
    "reached": {"state": Field("text", "state")},
}
AUDIT_KINDS = {"violated", "reached"}
INVARIANTS = ("conservation", "progress", "ground", "cargo", "ranges", "replay", "threads", "save")

SUBJECTS = Subjects(id="unit", key=("tag", "index"), introduced_by=("spawned", "trained", "built", "born"))
TIMELINES = {
    "path": Timeline(("moved",), ("x", "y"), tolerance=0.25),
    "hp": Timeline(("damage",), ("hp",), tolerance=0.01),
    "stock": Timeline(gauges="stock"),
}
