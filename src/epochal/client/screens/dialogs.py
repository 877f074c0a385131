"""The base class of modal dialogs, and the simple ones: the guide, questions, errors, loading and the end screen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from epochal.client.common.formatting import display_name, format_time, platform_keys
from epochal.client.common.key_bindings import ACTIONS, KeyBindings
from epochal.client.common.keys import KeyStroke
from epochal.client.host.hud_data.totals import COUNTS
from epochal.client.host.messages import GameEnded, LoadingProgress
from epochal.client.host.score_history import SERIES
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, GraphData, Icon, ListItems
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.panels.diplomacy_panel import NAME_LETTERS_MAX, lightened
from epochal.client.world.player_colors import PlayerColors
from epochal.client.world.scene import Color
from epochal.sim.kernel.constants import TICKS_PER_S

Actions = dict[str, Callable[[ControlEvent], object]]

TOTALS_TAB = "totals"

MOUSE = """\
# Mouse
Click, or drag\tSelect
Double click\tSelect all of a type
Right click\tMove, work, attack, board
Ctrl+right click\tAttack-move
Shift\tSelect more, or queue
# Camera
Wheel, two fingers\tZoom
{scroll}, edges\tScroll
Middle drag\tScroll
Alt+two fingers\tScroll
{rotate_left}, {rotate_right}\tRotate
{whole_map}\tShow the whole map"""
KEYS = """\
# Keys
{next_idle}\tNext idle citizen
{go_to_town}\tNext town
{select_army}\tSelect all soldiers
Ctrl+1 to 0\tAssign a group
1 to 0\tSelect a group
1 to 0, twice\tGo to a group
{last_alert}\tGo to the last attack
Letter keys\tCommand buttons
{faster}, {slower}, {pause}\tSpeed and pause
{quick_save}, {quick_load}\tQuick save, load
{options}, Escape\tMenu
{diplomacy}\tDiplomacy
Settings\tAll keys, to change"""
LARGE_ARMIES = """\
# Training
Shift+{go_to_barracks}\tSelect all your Barracks, and so for other buildings
Ctrl+click a button, or Alt+its key\tTrain 100, or as many as you can pay for
{repeat}\tRepeat the queue, whenever you can pay
# Rally points, also for buildings that you build later
{rally_all_of_this_kind}, then a click\tOne for all buildings of the selected kind
{rally_all_military}, then a click\tOne for all military buildings on land
# Citizens
{find_work}, or the Work button\tIdle citizens gather what you have least of"""


class Dialog:
    """A modal form, with its control states and the actions that its controls run."""

    def __init__(self, form: str, states: Callable[[], dict[str, ControlState]] = dict) -> None:
        self.form = form
        self.actions: Actions = {}
        self._states = states

    def states(self) -> dict[str, ControlState]:
        return self._states()

    def update(self) -> None:
        """Runs once a frame while the dialog is shown."""

    def take_key(self, stroke: KeyStroke) -> bool:
        """Offers the dialog a key before its controls get it. Returns whether it was used."""
        return False


@dataclass(frozen=True)
class Question:
    """Something to confirm before it is done."""

    title: str
    text: str
    yes: str
    """The caption of the button that confirms."""
    then: Callable[[], object]


class Navigator(Protocol):
    """How a dialog opens others, and closes."""

    def open(self, dialog: Dialog) -> None: ...

    def ask(self, question: Question) -> None: ...

    def close(self) -> None:
        """Closes the dialog that is shown."""


def choice_state(names: Mapping[Any, str], value: object, swatch: Color | None = None) -> ControlState:
    """Returns the state of a combo box, from the name of each value that it offers."""
    rows = ListItems(tuple((name, "") for name in names.values()), list(names).index(value))
    return ControlState(names[value], icon=swatch and Icon(color=swatch), content=rows)


def _chords(keys: KeyBindings) -> dict[str, str]:
    return {name: keys[name] or "No key" for name in ACTIONS}


def large_armies_guide(keys: KeyBindings) -> Dialog:
    text = platform_keys(LARGE_ARMIES.format_map(_chords(keys)))
    return Dialog("large_armies", lambda: {"keys": ControlState(text)})


def guide(keys: KeyBindings) -> Dialog:
    chords = _chords(keys)
    scrolls = [f"scroll_{way}" for way in ("up", "left", "down", "right")]
    are_arrows = all(keys[name] == ACTIONS[name].default for name in scrolls)
    chords["scroll"] = "Arrow keys" if are_arrows else " ".join(chords[name] for name in scrolls)
    texts = {"mouse": MOUSE.format_map(chords), "keys": KEYS.format_map(chords)}
    return Dialog("guide", lambda: {name: ControlState(platform_keys(text)) for name, text in texts.items()})


def question_dialog(question: Question, close: Callable[[], None]) -> Dialog:
    def confirm(_: ControlEvent) -> None:
        close()
        question.then()

    texts = {"title": question.title, "message": question.text, "yes": question.yes}
    dialog = Dialog("question", lambda: {name: ControlState(text) for name, text in texts.items()})
    dialog.actions = {"confirm": confirm}
    return dialog


def error_dialog(message: str, title: str = "That did not work") -> Dialog:
    return Dialog("notice", lambda: {"title": ControlState(title), "message": ControlState(message)})


def loading_states(what: str, compiling: LoadingProgress | None) -> dict[str, ControlState]:
    if compiling is None:
        return {"what": ControlState(what)}
    return {
        "what": ControlState(compiling.what),
        "bar": ControlState(share=compiling.share),
        "note": ControlState("This takes about half a minute, and happens only once."),
    }


class EndDialog(Dialog):
    """The end screen, with the result, graphs of the score history, and a table of totals."""

    def __init__(self, ended: GameEnded, player_names: list[str], colors: PlayerColors) -> None:
        super().__init__("end")
        self._ended, self._player_names, self._colors = ended, player_names, colors
        self._series = SERIES[0]
        self.actions = {"choose_series": lambda event: setattr(self, "_series", event.control.state.payload)}

    def states(self) -> dict[str, ControlState]:
        tabs = {
            f"series_{index}": ControlState(display_name(name), checked=name == self._series, payload=name)
            for index, name in enumerate((*SERIES, TOTALS_TAB), 1)
        }
        return tabs | {
            "title": ControlState(self._ended.headline, color=theme.WARNING if self._ended.is_won is False else None),
            "reason": ControlState(self._ended.reason),
            "length": ControlState(f"Game time: {format_time(self._ended.history['tick'][-1] / TICKS_PER_S)}"),
            **(self._table() if self._series == TOTALS_TAB else self._graph()),
        }

    def _graph(self) -> dict[str, ControlState]:
        history = self._ended.history
        lines = tuple(
            (name, self._colors[number], tuple(history[self._series][:, number].tolist()))
            for number, name in enumerate(self._player_names[1:], 1)
        )
        return {"graph": ControlState(content=GraphData(tuple((history["tick"] / TICKS_PER_S).tolist()), lines))}

    def _table(self) -> dict[str, ControlState]:
        totals, players = self._ended.totals[0], list(enumerate(self._player_names[1:], 1))
        headings = [
            word for line in zip(*(display_name(name).split() for name in COUNTS), strict=True) for word in line
        ]
        cells = [f"{totals[name][number]:,}" for number, _ in players for name in COUNTS]
        states = {f"total_heading_{index}": ControlState(text) for index, text in enumerate(headings, 1)}
        states |= {f"total_{index}": ControlState(text) for index, text in enumerate(cells, 1)}
        for number, name in players:
            states[f"player_{number}"] = ControlState(name[:NAME_LETTERS_MAX], color=lightened(self._colors[number]))
        if (missed := self._ended.history["tick"][-1] - totals["ticks"]) >= TICKS_PER_S:
            time = format_time(missed / TICKS_PER_S)
            states["totals_note"] = ControlState(f"The save had no totals for {time} of this game.")
        return states
