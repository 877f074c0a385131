"""The panel that says how the selected type fights: its stats, and what it is strong and weak against."""

from epochal.client.host.messages import TypeProfile
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.screens.panels.stat_text import ARMOR, attribute_name, matchup_text, stat_meaning, stat_text
from epochal.client.session.game_session import GameSession
from epochal.sim.kernel.constants import NATURE

STAT_CELLS = 8


def unit_states(session: GameSession, profile: TypeProfile) -> dict[str, ControlState]:
    states = {
        "type": ControlState(profile.name),
        "strong": ControlState(color=theme.HEALTHY),
        "weak": ControlState(color=theme.WARNING),
    }
    states |= {f"stat_{index}": cell for index, cell in enumerate(_stat_cells(session, profile), 1)}
    for control, matchups in (("prey", profile.strong), ("threat", profile.weak)):
        states[f"{control}_1"] = ControlState("Nothing special", color=theme.MUTED)
        for index, each in enumerate(matchups, 1):
            icon = Icon(session.art.model(each.name, session.hud_state.epoch), session.colors[NATURE])
            tooltip = Tooltip(each.name, matchup_text(profile.name, each))
            states[f"{control}_{index}"] = ControlState(each.name, icon=icon, tooltip=tooltip)
    return states


def _stat_cells(session: GameSession, profile: TypeProfile) -> list[ControlState]:
    """Returns a cell for each stat. The last cell lists those that have no room."""
    rules, name = session.rules, profile.name
    cells = [
        ControlState(
            stat_text(rules, name, each),
            tooltip=Tooltip(attribute_name(each.attribute), stat_meaning(rules, name, each.attribute)),
        )
        for each in profile.stats
    ]
    if not any(each.attribute.startswith(ARMOR) for each in profile.stats):
        cells.append(ControlState("No armour", color=theme.MUTED))
    if len(cells) > STAT_CELLS:
        rest = Tooltip("More armour", ", ".join(each.text or "" for each in cells[STAT_CELLS - 1 :]).capitalize() + ".")
        cells[STAT_CELLS - 1 :] = [ControlState(f"{rest.name}…", tooltip=rest)]
    return cells
