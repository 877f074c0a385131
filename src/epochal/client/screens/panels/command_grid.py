"""The grid of buttons for the selection: production options in the upper rows, and commands below."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import ascii_uppercase

from epochal.client.common.formatting import display_name
from epochal.client.controls import click_orders
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.controls.mouse import MouseController
from epochal.client.controls.shortcuts import HOME_KEY
from epochal.client.host.messages import ProductionOption
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.hud.input import ControlEvent
from epochal.client.hud.theme import GOLD, PARCHMENT
from epochal.client.screens.panels.tooltip_text import describe_option
from epochal.client.session.game_session import GameSession
from epochal.sim.kernel.enums import Formation, Stance
from epochal.sim.state import Columns

COLUMNS = 8
SLOTS = 3 * COLUMNS
SHIFT_COUNT = 5
HINT = """\
Select soldiers to command them, a citizen to build, or a building to train.

Right click to move, gather or attack.

F1 shows all the controls."""
SITE_OF_JOB = {"hunt": "Deer", "farm": "Farm"}


@dataclass(frozen=True)
class CommandButton:
    """A button for a command that produces nothing, such as stop, patrol or a stance."""

    verb: str
    glyph: str
    hotkey: str | None
    text: str
    type: str | None = None
    needs_target: bool = False
    name: str | None = None
    """If None, it is named after its verb."""


ATTACK_MOVE = CommandButton(
    "attack_move", "⚔", "A", "Click a destination. They attack any enemy on the way.", needs_target=True
)
PATROL = CommandButton(
    "patrol", "⇄", "P", "Click a destination. They walk back and forth, attacking any enemy.", needs_target=True
)
STOP = CommandButton("stop", "■", "Q", "Cancel all orders.")
POPULATE = CommandButton(
    "populate",
    "⌂",
    "G",
    "Click a town or a granary. The citizens move in permanently, and raise its yield.",
    None,
    True,
)
RALLY = CommandButton(
    "rally",
    "⚑",
    "I",
    "Click where new units should go. Click a resource to have new workers gather it.",
    needs_target=True,
)
BOARD = CommandButton(
    "board", "⇲", "G", "Click a transport or a fortress to go inside, or an air base to land.", needs_target=True
)
UNLOAD = CommandButton("unload", "⇱", "D", "Click where the passengers should get out.", needs_target=True)
LAUNCH = CommandButton(
    "launch", "✈", "D", "Click a place or an enemy. All the parked planes take off to attack.", needs_target=True
)
PLANE_RALLIES = {
    family: CommandButton(
        "rally", glyph, hotkey, f"Click where {planes} should fly once they are ready.", None, True, f"Rally {planes}"
    )
    for family, glyph, hotkey, planes in (
        ("aircraft", "⚐", "Z", "fighters"),
        ("bomber", "✹", "X", "bombers"),
        ("atomic_bomber", "☢", "V", "atomic bombers"),
    )
}
LOCK = CommandButton("lock", "⊠", "L", "Close the gate to your own and allied units too.")
UNLOCK = CommandButton("unlock", "⊡", "U", "Let your own and allied units through the gate.")
DELETE = CommandButton(
    "delete", "☠", "Delete", "Destroy the selection. An unfinished building refunds most of its cost."
)
STANCES = (
    CommandButton("stance", "‼", "Z", "Chase any enemy in sight.", "aggressive"),
    CommandButton("stance", "♜", "X", "Fight nearby enemies, then return.", "guard"),
    CommandButton("stance", "⚓", "C", "Fight without moving.", "stand_ground"),
    CommandButton("stance", "◉", "V", "Never attack first, and flee when attacked.", "scout"),
)
FORMATIONS = (
    CommandButton("formation", "∴", "N", "Each unit moves at its own speed.", "none"),
    CommandButton("formation", "☰", "L", "March side by side, in ranks.", "line"),
    CommandButton("formation", "▲", "W", "March in a V shape.", "wedge"),
    CommandButton("formation", "◎", "O", "March in rings.", "circle"),
    CommandButton("formation", "∷", "K", "Spread out, to take less damage from siege weapons.", "loose"),
)


def command_states(session: GameSession, pending_order: PendingOrder | None) -> dict[str, ControlState]:
    slots = {index: _button_state(session, button, pending_order) for index, button in _buttons(session)}
    if session.is_own(session.type_samples).any() and not _is_an_army(session):
        free = (index for index in range(SLOTS) if index not in slots)
        options = zip(free, session.hud_state.options, strict=False)
        slots |= {index: _option_state(session, each, pending_order) for index, each in options}
    states = {f"slot_{index + 1}": state for index, state in _with_distinct_keys(slots).items()}
    return states or {"hint": ControlState(HINT)}


def run_command_button(session: GameSession, mouse: MouseController, event: ControlEvent) -> None:
    payload, own = event.control.state.payload, session.own_selected()
    if isinstance(payload, CommandButton) and payload.needs_target:
        mouse.set_pending_order(PendingOrder(payload.verb, payload.type))
    elif payload == DELETE:
        click_orders.delete(session)
    elif isinstance(payload, CommandButton):
        session.order(payload.verb, own, **({"type": payload.type} if payload.type else {}))
    elif isinstance(payload, ProductionOption):
        _use_option(session, mouse, payload, event)


def icon_of(session: GameSession, name: str) -> Icon:
    """Returns the icon of a type, a research or an epoch."""
    rules = session.rules
    if name in rules.types:
        return session.icon(name)
    if name not in rules.researches:
        return Icon(color=GOLD, glyph="★")
    research = rules.researches[name]
    if research.upgrades:
        return session.icon(next(iter(research.upgrades.values())), "▲")
    sites = {site.job: each for each, site in rules.sites.items()} | SITE_OF_JOB
    improved = [sites[job] for job in research.jobs if sites.get(job) in rules.types]
    if any(each.applies_to in (["citizens"], []) and not each.job for each in research.effects.values()):
        improved += [each for each, unit in rules.units.items() if unit.role == "citizen"]
    return session.icon([*improved, *research.researched_at][0], "+")


def _use_option(session: GameSession, mouse: MouseController, option: ProductionOption, event: ControlEvent) -> None:
    own, count = session.own_selected(), SHIFT_COUNT if event.modifiers.shift else 1
    if option.verb == "build":
        mouse.set_pending_order(PendingOrder("build", option.name))
    elif event.is_secondary:
        session.order("cancel", session.selected_producers(), type=option.name, count=count)
    elif option.verb == "advance":
        session.order("advance", own)
    else:
        # One at a time, so that as many are queued as can be paid for.
        for _ in range(count if option.verb == "train" else 1):
            session.order(option.verb, own, type=option.name)


def _is_an_army(session: GameSession) -> bool:
    """Returns whether soldiers outnumber workers. Their hotkeys clash, so only the majority's buttons are shown.

    A carrier counts as neither, so that by itself it shows what it can train.
    """
    types, samples, counts = session.types, session.type_samples["type"], session.type_counts
    is_soldier, is_worker = types.is_soldier & ~types.is_trainer, types.is_citizen | types.is_fisher
    return bool(counts[is_soldier[samples]].sum() > counts[is_worker[samples]].sum())


def _buttons(session: GameSession) -> Iterator[tuple[int, CommandButton]]:
    own, types = session.type_samples["type"][session.is_own(session.type_samples)], session.types
    if not len(own):
        return
    offers = ((BOARD, types.can_board), (UNLOAD, types.is_transport), (LAUNCH, types.is_air_base))
    offered = [button for button, mask in offers if mask[own].any()]
    last: list[CommandButton] = []
    if _is_an_army(session):
        for row, buttons in enumerate(((ATTACK_MOVE, PATROL, STOP, *offered), STANCES, FORMATIONS)):
            yield from enumerate(buttons, row * COLUMNS)
    elif types.is_citizen[own].any():
        last = [POPULATE, STOP]
    else:
        last = [RALLY, *_plane_rallies(session, own)] if types.is_trainer[own].any() else []
        last += [button for button in offered if button is not BOARD]
        last += [STOP] if (types.is_soldier | types.is_fisher)[own].any() else []
        last += [LOCK, UNLOCK] if types.is_gate[own].any() and not last else []
    # These end the grid, which leaves all the room before them to the options.
    yield from enumerate((*last, DELETE), SLOTS - len(last) - 1)


def _plane_rallies(session: GameSession, own: Columns) -> list[CommandButton]:
    """Returns a button for each family of planes that the selection trains, if it trains several."""
    bases = {session.type_names[each] for each in own[session.types.is_air_base[own]]}
    units = session.rules.units.items() if bases else ()
    planes = {unit.family: name for name, unit in units if unit.flight and bases.intersection(unit.trained_at)}
    buttons = [replace(button, type=planes[family]) for family, button in PLANE_RALLIES.items() if family in planes]
    return buttons if len(buttons) > 1 else []


def _button_state(session: GameSession, button: CommandButton, pending_order: PendingOrder | None) -> ControlState:
    name, is_on = button.name or display_name(button.verb), pending_order == PendingOrder(button.verb, button.type)
    if button.type and not button.needs_target:
        codes, present = (
            (Stance, session.hud_state.stance) if button.verb == "stance" else (Formation, session.hud_state.formation)
        )
        name, is_on = f"{name}: {button.type.replace('_', ' ')}", codes[button.type.upper()] == present
    icon = Icon(color=PARCHMENT, glyph=button.glyph)
    return ControlState(
        hotkey=button.hotkey, icon=icon, checked=is_on, tooltip=Tooltip(name, button.text), payload=button
    )


def _option_state(session: GameSession, option: ProductionOption, pending_order: PendingOrder | None) -> ControlState:
    return ControlState(
        hotkey=option.hotkey,
        icon=icon_of(session, option.name),
        enabled=option.reason is None,
        checked=pending_order == PendingOrder("build", option.name),
        tooltip=Tooltip(option.name, describe_option(session.rules, option), option.price, option.reason),
        payload=option,
    )


def _with_distinct_keys(slots: dict[int, ControlState]) -> dict[int, ControlState]:
    """Resolves hotkey clashes. The first button keeps its key. A later one takes a free letter, best from its name."""
    owners = {state.hotkey: index for index, state in reversed(slots.items())} | {HOME_KEY: -1, None: -1}
    for index, state in slots.items():
        if owners[state.hotkey] != index and state.tooltip:
            choices = state.tooltip.name.upper() + ascii_uppercase
            letters = (each for each in choices if each in ascii_uppercase and each not in owners)
            slots[index] = replace(state, hotkey=next(letters, None))
            owners.setdefault(slots[index].hotkey, index)
    return slots
