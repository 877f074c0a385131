"""The bar of resources, each with the number of those who gather it, and the population."""

from epochal.client.common.formatting import display_name, format_amount
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.session.game_session import GameSession
from epochal.data.fields import RESOURCES

JOB_OF_RESOURCE = {"food": "forage"}
SOURCES = {
    "food": "From forage, animals, farms and fish.",
    "wood": "From trees.",
    "stone": "From stone mines.",
    "gold": "From gold mines.",
    "iron": "From iron ore.",
}
POPULATION = Tooltip("Population", "Your units, and your share of the unit limit. Large units count as more than one.")


def resource_states(session: GameSession) -> dict[str, ControlState]:
    hud_state, states = session.hud_state, {}
    for index, (name, stock, gatherers) in enumerate(zip(RESOURCES, hud_state.stock, hud_state.gatherers, strict=True)):
        states[f"stock_{index + 1}"] = ControlState(
            format_amount(stock), icon=resource_icon(session, name), tooltip=Tooltip(display_name(name), SOURCES[name])
        )
        states[f"gatherers_{index + 1}"] = ControlState(
            f"{format_amount(len(gatherers))} on {name}",
            color=theme.GOLD if len(gatherers) else theme.MUTED,
            tooltip=Tooltip(f"Gatherers of {name}", "Click to select them."),
            payload=index,
        )
    limit = hud_state.population_limit
    is_full = limit is not None and hud_state.population >= limit
    states["population"] = ControlState(
        format_amount(hud_state.population) + ("" if limit is None else f" / {format_amount(limit)}"),
        icon=session.icon(session.type_names[session.types.is_citizen.argmax()]),
        color=theme.WARNING if is_full else None,
        tooltip=POPULATION,
    )
    note = "At the limit" if is_full else "Population"
    states["note"] = ControlState(note, color=theme.WARNING if is_full else theme.MUTED, tooltip=POPULATION)
    return states


def resource_icon(session: GameSession, resource: str) -> Icon:
    job = JOB_OF_RESOURCE.get(resource, resource)
    site = next((name for name, site in session.rules.sites.items() if site.job == job), None)
    return session.icon(site) if site else Icon(glyph=resource[0].upper())
