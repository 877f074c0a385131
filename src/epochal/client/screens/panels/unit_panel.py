"""The panel that says how the selected type fights: its stats, their improvements, and its counters."""

from typing import cast

import numpy as np

from epochal.client.common.formatting import ARMOR, attribute_name
from epochal.client.host.messages import Stat, TypeProfile
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.panels.stat_text import format_figure, matchup_text, stat_meaning, stat_text
from epochal.client.session.game_session import GameSession
from epochal.data.customisation import Attribute
from epochal.sim.kernel.constants import NATURE

STAT_CELLS = 8
NAME_LETTERS_MAX = 16
"""A longer name of a counter would be shrunk until it was hard to read."""


def unit_states(session: GameSession, profile: TypeProfile) -> dict[str, ControlState]:
    states = {
        "type": ControlState(profile.name),
        "strong": ControlState(color=theme.HEALTHY),
        "weak": ControlState(color=theme.WARNING),
    }
    for index, cell in enumerate(_stat_cells(session, profile), 1):
        states[f"improve_{index}" if cell.payload else f"stat_{index}"] = cell
    if profile.points_left is not None:
        most = session.rules.purchasing.improvement_points
        text = f"A type has {most} points to spend on the buttons below. Its improvements pass on to its upgrades."
        points = f"{profile.points_left} point" + "s" * (profile.points_left != 1)
        states["points"] = ControlState(points, color=theme.GOLD, tooltip=Tooltip("Improvements", text))
        for entry in session.hud_state.production:
            if (
                entry.attribute
                and entry.left_s is not None
                and session.rules.line_of[entry.name] == session.rules.line_of[profile.name]
            ):
                states["improving"] = ControlState(share=entry.share_done)
    for control, matchups in (("prey", profile.strong), ("threat", profile.weak)):
        states[f"{control}_1"] = ControlState("Nothing special", color=theme.MUTED)
        for index, each in enumerate(matchups, 1):
            name = each.name if len(each.name) <= NAME_LETTERS_MAX else each.name[: NAME_LETTERS_MAX - 2].rstrip() + "…"
            icon = Icon(session.art.model(each.name, session.hud_state.epoch), session.colors[NATURE])
            tooltip = Tooltip(each.name, matchup_text(profile.name, each))
            states[f"{control}_{index}"] = ControlState(name, icon=icon, tooltip=tooltip)
    return states


def press_improvement(session: GameSession, event: ControlEvent) -> None:
    """Buys a level, or with the right button cancels one."""
    if profile := session.hud_state.profile:
        alike = session.own_selected(np.array(session.type_names) == profile.name)
        session.order("cancel" if event.is_secondary else "improve", alike[:1], type=event.control.state.payload)


def _stat_cells(session: GameSession, profile: TypeProfile) -> list[ControlState]:
    """Returns a cell for each stat. If they are too many, the last lists some that cannot be improved."""
    cells = [_stat_cell(session, profile.name, each) for each in profile.stats]
    if len(cells) < STAT_CELLS and not any(each.attribute.startswith(ARMOR) for each in profile.stats):
        cells.append(ControlState("No armour", color=theme.MUTED))
    if len(cells) > STAT_CELLS:
        rest = [each for each in cells if not each.payload][STAT_CELLS - len(cells) - 1 :]
        tooltip = Tooltip("More", ", ".join(each.text or "" for each in rest).capitalize() + ".")
        cells = [*(each for each in cells if each not in rest), ControlState("More…", tooltip=tooltip)]
    return cells[:STAT_CELLS]


def _stat_cell(session: GameSession, type_name: str, stat: Stat) -> ControlState:
    rules, title, offer = session.rules, attribute_name(stat.attribute), stat.offer
    text, meaning = stat_text(rules, type_name, stat), stat_meaning(rules, type_name, stat.attribute)
    if offer is None:
        return ControlState(text, tooltip=Tooltip(title, meaning))
    improvement = rules.improvements[type_name][cast(Attribute, stat.attribute)]
    left = max(improvement.levels - offer.level - offer.queued, 0)
    text += " " + "●" * offer.level + "◐" * offer.queued + "○" * left
    if not (left or offer.queued):
        return ControlState(text, color=theme.GOLD, tooltip=Tooltip(title, f"{meaning} It is fully improved."))
    points = f"{improvement.points} point" + "s" * (improvement.points != 1)
    advice = (
        f"Adds {format_figure(improvement.gain)} for every {type_name}, and uses {points}." * bool(left),
        f"Takes {offer.time_s:.0f} s." * bool(offer.price),
        "Right click to cancel one for a refund." * bool(offer.queued),
    )
    description = f"{' '.join(filter(None, advice))}\n{meaning}"
    tooltip = Tooltip(f"Improve {title.lower()}", description, offer.price, offer.reason if left else None)
    # It stays enabled, so that the figure stays legible. The simulation refuses what cannot be bought, and says why.
    return ControlState(text, checked=offer.queued > 0, tooltip=tooltip, payload=stat.attribute)
