"""The grid of buttons for the selection: production options in the upper rows, and commands below."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from epochal.client.common.formatting import platform_keys
from epochal.client.controls import click_orders
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.controls.farms_and_gates import make_gate, plant_selected_granaries
from epochal.client.controls.mouse import MouseController
from epochal.client.host.messages import ProductionOption
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.hud.input import ControlEvent
from epochal.client.hud.theme import GOLD, PARCHMENT
from epochal.client.screens.panels import command_buttons as buttons
from epochal.client.screens.panels.ability_buttons import ability_states
from epochal.client.screens.panels.command_buttons import CommandButton
from epochal.client.screens.panels.option_layout import COLUMNS, OptionLayout, free_letter
from epochal.client.screens.panels.production_bar import icon_of
from epochal.client.screens.panels.selection_panel import OtherTypes
from epochal.client.screens.panels.tooltip_text import describe_option
from epochal.client.session.game_session import GameSession
from epochal.client.session.picking import ids_of
from epochal.sim.kernel.enums import Formation, Stance
from epochal.sim.state import Columns

SLOTS = 3 * COLUMNS
SHIFT_COUNT, LARGE_COUNT = 5, 100
COUNTS_HINT = f"Shift trains {SHIFT_COUNT}, and Ctrl+click or Alt+key {LARGE_COUNT}."
HINT = """\
Select soldiers to command them, a citizen to build, or a building to train.

Right click to move, gather or attack.

The menu shows all the controls."""
ABILITY_SLOTS = (4, 5, 6, 7, 12, 13, 14, 15, 21, 22)
"""Those that an army's commands leave free."""
NEXT_PAGE = "next page"
LAYOUTS_KEPT = 32


class CommandGrid:
    """Fills the grid for the selection, and runs its buttons. Those that do not fit go on further pages."""

    def __init__(self, session: GameSession, mouse: MouseController) -> None:
        self.page = 0
        self._session, self._mouse = session, mouse
        self._selected = session.selected
        self._describe = lru_cache(maxsize=4 * SLOTS)(partial(describe_option, session.rules))
        self._layout = lru_cache(maxsize=LAYOUTS_KEPT)(self._new_layout)

    def states(self) -> dict[str, ControlState]:
        session, pending_order = self._session, self._mouse.pending_order
        if session.selected is not self._selected:
            self._selected, self.page = session.selected, 0
        slots = {index: _button_state(session, button, pending_order) for index, button in _buttons(session)}
        reserved = session.keys.reserved
        if _is_an_army(session):
            abilities = self._abilities([index for index in ABILITY_SLOTS if index not in slots])
            # Where keys clash, the commonest type's abilities come before the commands, and the others' after.
            leader = session.rules.units.get(session.type_names[session.type_samples[0]["type"]])
            slots = abilities | slots if leader and leader.abilities else slots | abilities
            cycling = filter(None, (session.keys["next_stance"], session.keys["next_formation"]))
            slots = _with_distinct_keys(slots, {*reserved, *cycling})
        elif session.is_own(session.type_samples).any():
            slots = _with_distinct_keys(slots, reserved)
            slots |= self._options(slots, reserved)
        return {f"slot_{index + 1}": state for index, state in slots.items()} or {"hint": ControlState(HINT)}

    def _abilities(self, free: list[int]) -> dict[int, ControlState]:
        """Returns one page of abilities."""
        states = list(ability_states(self._session, self._mouse.pending_order))
        if len(states) <= len(free):
            return dict(zip(free, states, strict=False))
        *room, turner = free
        first = self.page % -(-len(states) // len(room)) * len(room)
        return dict(zip(room, states[first:], strict=False)) | {
            turner: _turner(is_last=first + len(room) >= len(states))
        }

    def _options(self, commands: dict[int, ControlState], reserved: set[str]) -> dict[int, ControlState]:
        """Returns one page of options."""
        session = self._session
        own = session.type_samples["type"][session.is_own(session.type_samples)]
        layout = self._layout(
            frozenset(session.type_names[each] for each in own),
            tuple(index for index in range(SLOTS) if index not in commands),
            frozenset((*reserved, *(each.hotkey for each in commands.values()))),
            tuple((action, session.keys[action]) for action in ("advance", "make_gate")),
        )
        # Until the host reports on a new selection, the options are those of the one before.
        placed = [(layout.lines[each.name], each) for each in session.hud_state.options if each.name in layout.lines]
        pages = sorted({0, *(line.page for line, _ in placed)})
        page, following = (pages[(self.page + step) % len(pages)] for step in (0, 1))
        slots = {line.slot: self._option_state(each, line.key) for line, each in placed if line.page == page}
        if len(pages) > 1:
            turner = replace(_turner(is_last=not following), hotkey=layout.turner_key)
            kinds = {each.name: session.rules.types.get(each.name) for line, each in placed if line.page == following}
            if following and all(getattr(kind, "role", None) == "wonder" for kind in kinds.values()):
                tooltip = Tooltip("Wonders", "Show the wonders.")
                turner = replace(turner, icon=session.icon(next(iter(kinds)), "…"), tooltip=tooltip)
            slots[layout.turner_slot] = turner
        return dict(sorted(slots.items()))

    def _new_layout(
        self,
        makers: frozenset[str],
        slots: tuple[int, ...],
        taken_keys: frozenset[str | None],
        bound_keys: tuple[tuple[str, str | None], ...],
    ) -> OptionLayout:
        return OptionLayout(self._session.rules, makers, slots, taken_keys, dict(bound_keys))

    def _option_state(self, option: ProductionOption, key: str | None) -> ControlState:
        session = self._session
        # Without the reason, which changes with the stock, the description is found in the cache.
        text = self._describe(replace(option, reason=None))
        takes_count = option.verb == "train" and session.rules.units[option.name].role != "hero"
        is_repeated = option.name in session.hud_state.repeated
        return ControlState(
            "↻" if is_repeated else None,
            hotkey=key,
            icon=icon_of(session, option.name),
            enabled=option.reason is None,
            checked=self._mouse.pending_order == PendingOrder("build", option.name),
            tooltip=Tooltip(option.name, text, option.price, option.reason, platform_keys(COUNTS_HINT) * takes_count),
            payload=option,
            takes_alt=takes_count,
        )

    def press(self, event: ControlEvent) -> None:
        session, payload = self._session, event.control.state.payload
        if isinstance(payload, ProductionOption):
            _use_option(session, self._mouse, payload, event)
        elif not event.control.enabled:
            return
        elif isinstance(payload, OtherTypes):
            selected = session.selected_entities
            session.select(ids_of(selected[np.isin(selected["type"], payload.types) != event.modifiers.shift]))
        elif not isinstance(payload, CommandButton):
            self.page += 1
        elif payload.needs_target:
            self._mouse.set_pending_order(PendingOrder(payload.verb, payload.type))
        elif payload == buttons.DELETE:
            click_orders.delete(session)
        elif payload == buttons.REPEAT:
            session.order("stop_repeating" if session.hud_state.repeated else "repeat", session.selected_producers())
        elif payload == buttons.ALL_FARMS:
            plant_selected_granaries(session)
        else:
            session.order(payload.verb, session.own_selected(), **({"type": payload.type} if payload.type else {}))


def _turner(*, is_last: bool) -> ControlState:
    """Returns the button that turns the page."""
    title, glyph, page = ("Back", "↩", "first") if is_last else ("More", "…", "next")
    tooltip = Tooltip(title, f"Show the {page} page of buttons.")
    return ControlState(icon=Icon(None, GOLD, glyph), tooltip=tooltip, payload=NEXT_PAGE)


def _use_option(session: GameSession, mouse: MouseController, option: ProductionOption, event: ControlEvent) -> None:
    own, held = session.own_selected(), event.modifiers
    count = LARGE_COUNT if held.command or held.alt else SHIFT_COUNT if held.shift else 1
    if option.verb == "build" and not session.are_citizens(own).any():
        make_gate(session, option.name)
    elif option.verb == "build":
        mouse.set_pending_order(PendingOrder("build", option.name))
    elif event.is_secondary:
        session.order("cancel", session.selected_producers(), type=option.name, count=count)
    elif option.verb == "advance":
        session.order("advance", own)
    elif option.verb == "train":
        session.order("train", own, type=option.name, count=count, partial=True)
    else:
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
    offers = (
        (buttons.BOARD, types.can_board),
        (buttons.UNLOAD, types.is_transport),
        (buttons.LAUNCH, types.is_air_base),
    )
    offered = [button for button, mask in offers if mask[own].any()]
    last: list[CommandButton] = []
    if _is_an_army(session):
        for row, line in enumerate(
            (
                (buttons.ATTACK_MOVE, buttons.PATROL, buttons.STOP, buttons.EXPLORE, *offered),
                buttons.STANCES,
                buttons.FORMATIONS,
            )
        ):
            yield from enumerate(line, row * COLUMNS)
    elif types.is_citizen[own].any():
        last = [buttons.POPULATE, buttons.STOP]
    else:
        if types.is_trainer[own].any():
            last = [buttons.REPEAT, buttons.RALLY, buttons.RALLY_KIND, *_plane_rallies(session, own)]
        last += [buttons.RALLY_MILITARY] if types.is_military[own].any() else []
        last += [button for button in offered if button is not buttons.BOARD]
        last += [buttons.STOP] if (types.is_soldier | types.is_fisher)[own].any() else []
        last += [buttons.ALL_FARMS] if types.is_granary[own].any() else []
        last += [buttons.LOCK, buttons.UNLOCK] if types.is_gate[own].any() and not last else []
    # These end the grid, which leaves all the room before them to the options.
    yield from enumerate((*last, buttons.DELETE), SLOTS - len(last) - 1)


def _plane_rallies(session: GameSession, own: Columns) -> list[CommandButton]:
    """Returns a button for each family of planes that the selection trains, if it trains several."""
    bases = {session.type_names[each] for each in own[session.types.is_air_base[own]]}
    units = session.rules.units.items() if bases else ()
    planes = {unit.family: name for name, unit in units if unit.flight and bases.intersection(unit.trained_at)}
    rallies = [
        replace(button, type=planes[family]) for family, button in buttons.PLANE_RALLIES.items() if family in planes
    ]
    return rallies if len(rallies) > 1 else []


def _button_state(session: GameSession, button: CommandButton, pending_order: PendingOrder | None) -> ControlState:
    hud_state, tooltip = session.hud_state, Tooltip(button.title, button.text)
    is_on = pending_order == PendingOrder(button.verb, button.type)
    if button.type and not button.needs_target:
        codes, present = (Stance, hud_state.stance) if button.verb == "stance" else (Formation, hud_state.formation)
        is_on = codes[button.type.upper()] == present
    if button == buttons.REPEAT and (is_on := bool(hud_state.repeated)):
        tooltip = replace(tooltip, text=f"Repeating: {', '.join(hud_state.repeated)}. Click to stop.")
    elif button == buttons.REPEAT and not any(each.name in session.rules.units for each in hud_state.queue):
        tooltip = replace(tooltip, reason="queue a unit first")
    if button == buttons.ALL_FARMS:
        cost = next(each.cost for each in session.rules.buildings.values() if each.role == "farm")
        price = tuple(each * len(hud_state.farm_plots) for each in cost.amounts())
        tooltip = replace(tooltip, price=price, reason=None if hud_state.farm_plots else "no plot is free")
    return ControlState(
        hotkey=session.keys[button.key_action],
        icon=Icon(color=PARCHMENT, glyph=button.glyph),
        enabled=not tooltip.reason,
        checked=is_on,
        tooltip=tooltip,
        payload=button,
    )


def _with_distinct_keys(slots: dict[int, ControlState], reserved: set[str]) -> dict[int, ControlState]:
    """Resolves hotkey clashes. The first button keeps its key. A later one takes a free letter, best from its name.

    The button that turns the page also takes one. A command's key is the player's choice.
    """
    owners = {state.hotkey: index for index, state in reversed(slots.items())}
    for index, state in slots.items():
        is_taken = state.hotkey is not None and owners[state.hotkey] != index
        lacks_key = state.payload == NEXT_PAGE
        if (is_taken or lacks_key) and state.tooltip:
            slots[index] = replace(state, hotkey=free_letter(state.tooltip.name, {*owners, *reserved}))
            owners.setdefault(slots[index].hotkey, index)
    return slots
