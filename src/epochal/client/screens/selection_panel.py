"""The selection panel: one thing in full, or a crowd by type, and the queue below."""

import numpy as np

from epochal.client.common.formatting import brief
from epochal.client.hud.control_state import Icon, Look, Tip
from epochal.client.hud.theme import HEALTHY, WARNING
from epochal.client.screens.command_grid import icon_of
from epochal.client.session.game_session import Session
from epochal.client.world.scene import PLAYER_COLORS
from epochal.sim.kernel.enums import Kind

GROUP_SLOTS, QUEUE_SLOTS = 10, 5
FACTS_MAX = 5


def selection_looks(session: Session) -> dict[str, Look]:
    if not len(session.chosen):
        return {}
    looks = _one(session, session.chosen[0]) if len(session.chosen) == 1 else _many(session)
    for index, item in enumerate(session.desk.queue[:QUEUE_SLOTS], 1):
        tip = Tip(item.name, "Click to cancel one, and get its price back. With Shift, all.")
        count = brief(item.count) if item.count > 1 else None
        looks[f"queue_{index}"] = Look(
            count, icon=icon_of(session, item.name), share=item.share_done, tip=tip, payload=item.name
        )
    return looks


def _one(session: Session, thing: np.void) -> dict[str, Look]:
    facts = list(session.desk.facts)
    if thing["player"] not in (0, session.player):
        facts.insert(0, session.opened.player_names[thing["player"]][:20])
    looks = {
        "name": Look(session.type_names[thing["type"]]),
        "portrait": Look(icon=_icon(session, thing)),
        "facts": Look("\n".join(facts[:FACTS_MAX])),
    }
    if thing["kind"] <= Kind.BUILDING:
        health = round(float(thing["health"]), 2)
        looks["health"] = Look(share=health, color=HEALTHY if health > 0.35 else WARNING)
    return looks


def _many(session: Session) -> dict[str, Look]:
    looks = {"name": Look(f"{len(session.chosen):,} selected")}
    groups = zip(session.samples[:GROUP_SLOTS], session.sample_counts.tolist(), strict=False)
    for index, (thing, count) in enumerate(groups, 1):
        tip = Tip(session.type_names[thing["type"]], "Click to keep only these. With Shift, to leave them out.")
        looks[f"group_{index}"] = Look(brief(count), icon=_icon(session, thing), tip=tip, payload=int(thing["type"]))
    return looks


def _icon(session: Session, thing: np.void) -> Icon:
    return Icon(
        session.art.model(session.type_names[thing["type"]], int(thing["epoch"])), PLAYER_COLORS[thing["player"]]
    )
