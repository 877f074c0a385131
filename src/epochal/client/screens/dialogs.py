"""The forms that are shown one at a time, and those among them that hold little."""

from collections.abc import Callable

from epochal.client.common.formatting import clock_time, keys_here, spoken
from epochal.client.host.messages import Ended
from epochal.client.host.score_history import SERIES
from epochal.client.hud import theme
from epochal.client.hud.control_state import Curves, Look
from epochal.client.hud.input import Press
from epochal.client.world.scene import PLAYER_COLORS
from epochal.sim.kernel.constants import TICKS_PER_S

Actions = dict[str, Callable[[Press], object]]

MOUSE = """\
# Mouse
Click, or drag\tSelect
Double click\tAll of a type in view
Right click\tMove, gather, fight
Ctrl+right click\tAttack on the way
Shift\tAdd, or queue
# Camera
Wheel, two fingers\tZoom
Arrows, edges\tScroll
Middle drag\tScroll
Alt+two fingers\tScroll
Alt+left, Alt+right\tTurn
F2\tThe whole map"""
KEYS = """\
# Keys
Tab\tNext idle citizen
H\tYour towns
Ctrl+A\tYour army
Ctrl+1 to 0\tMake a group
1 to 0\tCall it; twice to look
Space\tThe last attack
A letter\tThe button it is on
+, −, F3\tSpeed and pause
Ctrl+S\tQuick save
F10, Escape\tMenu
F11\tClock or frame rate
Page Up\tPast messages"""


class Dialog:
    def __init__(self, form: str, looks: Callable[[], dict[str, Look]] = dict) -> None:
        self.form = form
        self.actions: Actions = {}
        self._looks = looks

    def looks(self) -> dict[str, Look]:
        return self._looks()


def guide() -> Dialog:
    return Dialog("guide", lambda: {"mouse": Look(keys_here(MOUSE)), "keys": Look(keys_here(KEYS))})


def notice(message: str) -> Dialog:
    return Dialog("notice", lambda: {"message": Look(message)})


def loading(what: str, share: float | None = None) -> Dialog:
    looks = {"what": Look(what)}
    if share is not None:
        looks |= {"bar": Look(share=share), "note": Look("This takes about half a minute, and happens only once.")}
    return Dialog("loading", lambda: looks)


class End(Dialog):
    def __init__(self, ended: Ended, player_names: list[str]) -> None:
        super().__init__("end")
        self._ended, self._player_names = ended, player_names
        self._series = SERIES[0]
        self.actions = {"choose_series": lambda press: setattr(self, "_series", press.control.look.payload)}

    def looks(self) -> dict[str, Look]:
        history = self._ended.history
        times_s = tuple((history["tick"] / TICKS_PER_S).tolist())
        lines = tuple(
            (name, PLAYER_COLORS[number], tuple(history[self._series][:, number].tolist()))
            for number, name in enumerate(self._player_names[1:], 1)
        )
        tabs = {
            f"series_{index}": Look(spoken(name), checked=name == self._series, payload=name)
            for index, name in enumerate(SERIES, 1)
        }
        return tabs | {
            "title": Look(self._ended.headline, color=theme.WARNING if self._ended.is_won is False else None),
            "length": Look(f"After {clock_time(times_s[-1])}"),
            "graph": Look(content=Curves(times_s, lines)),
        }
