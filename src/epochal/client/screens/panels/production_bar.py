"""What the player is producing: the bar of all queues, the progress of an advance, and the banner at its end."""

from dataclasses import replace
from functools import lru_cache

from epochal.client.art.model import Model
from epochal.client.art.symbols import STAT_EMBLEMS, ability_symbol
from epochal.client.common.formatting import attribute_name, format_count, format_time
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.host.messages import QueueEntry, Storm
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.screens.panels.ability_buttons import POWER_COLOR
from epochal.client.session.game_session import GameSession

ITEMS_MAX = 7
NEWS_LENGTH_MAX = 60
SITE_OF_JOB = {"hunt": "Deer", "farm": "Farm"}


def production_states(session: GameSession, pending_order: PendingOrder | None) -> dict[str, ControlState]:
    """The player's storms come first, since they too run by themselves and have no other button."""
    storms = [_storm_button(each, pending_order) for each in session.hud_state.storms]
    entries = session.hud_state.production[:ITEMS_MAX]
    queued = (
        queue_button(
            session, each, "Click to select what it is for." if each.attribute else "Click to select where it is made."
        )
        for each in entries
    )
    return {f"item_{index}": state for index, state in enumerate([*storms, *queued][:ITEMS_MAX], 1)}


def queue_button(session: GameSession, entry: QueueEntry, advice: str) -> ControlState:
    when = "It waits its turn." if entry.left_s is None else f"Ready in {format_time(entry.left_s)}."
    title = f"{entry.name}: {attribute_name(entry.attribute).lower()}" if entry.attribute else entry.name
    return ControlState(
        format_count(entry.count) if entry.count > 1 else None,
        icon=session.icon(entry.name, "+") if entry.attribute else icon_of(session, entry.name),
        share=entry.share_done,
        tooltip=Tooltip(title, f"{when} {advice}"),
        payload=entry,
    )


def _storm_button(storm: Storm, pending_order: PendingOrder | None) -> ControlState:
    order = PendingOrder("steer", storm.name, storm=storm.id)
    text = "Click, and then click where it should go. With nothing selected, a right click steers it too."
    return ControlState(
        icon=Icon(ability_symbol(storm.name)),
        color=POWER_COLOR,
        checked=pending_order == order,
        share=storm.share_left,
        tooltip=Tooltip(f"Steer the {storm.name}", text),
        payload=order,
    )


def epoch_states(session: GameSession) -> dict[str, ControlState]:
    epoch, names = session.hud_state.epoch, list(session.rules.epochs)
    states = {
        "epoch": ControlState(names[epoch]),
        "next": ControlState(f"Epoch {epoch + 1} of {len(names)}", color=theme.MUTED),
    }
    for entry in (each for each in session.hud_state.production if each.name in session.rules.epochs):
        when = "is queued" if entry.left_s is None else f"in {format_time(entry.left_s)}"
        states |= {"next": ControlState(f"{entry.name} {when}"), "advance": ControlState(share=entry.share_done)}
    return states


def arrival_states(session: GameSession) -> dict[str, ControlState]:
    """Returns the banner of a new epoch, which names what can now be built and trained."""
    epoch, rules, news = session.hud_state.epoch, session.rules, list[str]()
    built = {name: kind for name, kind in rules.buildings.items() if kind.built == "freely"}
    trained = {name: kind for name, kind in rules.units.items() if kind.trained_at}
    for name, kind in (built | trained).items():
        if kind.first_epoch == epoch and " - " not in name and len(", ".join([*news, name])) <= NEWS_LENGTH_MAX:
            news.append(name)
    return {
        "epoch": ControlState(list(rules.epochs)[epoch]),
        "news": ControlState(f"New: {', '.join(news)}" if news else ""),
    }


def icon_of(session: GameSession, name: str) -> Icon:
    """Returns the icon of a type, a research or an epoch."""
    rules = session.rules
    if name in rules.types:
        return session.icon(name)
    if name not in rules.researches:
        return Icon(color=theme.GOLD, glyph="★")
    research = rules.researches[name]
    if research.upgrades:
        return session.icon(next(iter(research.upgrades.values())), "▲")
    sites = {site.job: each for each, site in rules.sites.items()} | SITE_OF_JOB
    improved = [sites[job] for job in research.jobs if sites.get(job) in rules.types]
    effects = research.effects.values()
    if any(each.applies_to in (["citizens"], []) and not each.job for each in effects):
        improved += [each for each, unit in rules.units.items() if unit.role == "citizen"]
    improved += [each for effect in effects for each in effect.applies_to if each in rules.types]
    icon = session.icon([*improved, *research.researched_at][0], "+")
    stat = next((each.stat for each in effects if each.stat in STAT_EMBLEMS), None)
    return replace(icon, model=_with_emblem(icon.model, stat)) if stat and isinstance(icon.model, Model) else icon


@lru_cache(maxsize=64)
def _with_emblem(model: Model, stat: str) -> Model:
    """It is cached because portraits are kept by the identity of their model."""
    return replace(model, emblem=STAT_EMBLEMS[stat])
