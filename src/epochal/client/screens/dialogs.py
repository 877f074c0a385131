"""The base class of modal dialogs, and the simple ones: the guide, errors, loading and the end screen."""

from collections.abc import Callable

from epochal.client.common.formatting import display_name, format_time, platform_keys
from epochal.client.host.messages import GameEnded
from epochal.client.host.score_history import SERIES
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, GraphData
from epochal.client.hud.input import ControlEvent
from epochal.client.world.scene import PLAYER_COLORS
from epochal.sim.kernel.constants import TICKS_PER_S

Actions = dict[str, Callable[[ControlEvent], object]]

MOUSE = """\
# Mouse
Click, or drag\tSelect
Double click\tSelect all of a type
Right click\tMove, work, attack, board
Ctrl+right click\tAttack-move
Shift\tSelect more, or queue
# Camera
Wheel, two fingers\tZoom
Arrow keys, edges\tScroll
Middle drag\tScroll
Alt+two fingers\tScroll
Alt+left, Alt+right\tRotate
F2\tShow the whole map"""
KEYS = """\
# Keys
Tab\tNext idle citizen
H\tNext town
Ctrl+A\tSelect all soldiers
Ctrl+1 to 0\tAssign a group
1 to 0\tSelect a group
1 to 0, twice\tGo to a group
Space\tGo to the last attack
Letter keys\tCommand buttons
+, −, F3\tSpeed and pause
Ctrl+S\tQuick save
F10, Escape\tMenu
F11\tShow the frame rate
Page Up\tShow past messages"""


class Dialog:
    """A modal form, with its control states and the actions that its controls run."""

    def __init__(self, form: str, states: Callable[[], dict[str, ControlState]] = dict) -> None:
        self.form = form
        self.actions: Actions = {}
        self._states = states

    def states(self) -> dict[str, ControlState]:
        return self._states()


def guide() -> Dialog:
    return Dialog(
        "guide", lambda: {"mouse": ControlState(platform_keys(MOUSE)), "keys": ControlState(platform_keys(KEYS))}
    )


def error_dialog(message: str) -> Dialog:
    return Dialog("notice", lambda: {"message": ControlState(message)})


def loading(what: str, share: float | None = None) -> Dialog:
    states = {"what": ControlState(what)}
    if share is not None:
        states |= {
            "bar": ControlState(share=share),
            "note": ControlState("This takes about half a minute, and happens only once."),
        }
    return Dialog("loading", lambda: states)


class EndDialog(Dialog):
    """The end screen, with the result and graphs of the score history."""

    def __init__(self, ended: GameEnded, player_names: list[str]) -> None:
        super().__init__("end")
        self._ended, self._player_names = ended, player_names
        self._series = SERIES[0]
        self.actions = {"choose_series": lambda event: setattr(self, "_series", event.control.state.payload)}

    def states(self) -> dict[str, ControlState]:
        history = self._ended.history
        times_s = tuple((history["tick"] / TICKS_PER_S).tolist())
        lines = tuple(
            (name, PLAYER_COLORS[number], tuple(history[self._series][:, number].tolist()))
            for number, name in enumerate(self._player_names[1:], 1)
        )
        tabs = {
            f"series_{index}": ControlState(display_name(name), checked=name == self._series, payload=name)
            for index, name in enumerate(SERIES, 1)
        }
        return tabs | {
            "title": ControlState(self._ended.headline, color=theme.WARNING if self._ended.is_won is False else None),
            "length": ControlState(f"Game time: {format_time(times_s[-1])}"),
            "graph": ControlState(content=GraphData(times_s, lines)),
        }
