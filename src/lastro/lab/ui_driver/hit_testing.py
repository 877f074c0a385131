"""Hit testing: finds a control in a view, and a point at which a user could click it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from lastro.core.names import quote, suggest
from lastro.lab.ui_model import Control, Form, Point, Rectangle, View

_FRACTIONS_TRIED = (0.5, 0.25, 0.75, 0.05, 0.95)
"""Of a control's width and height: its centre first, and its edges last."""


class StepMissedError(Exception):
    """The window does not show what a step needs."""


@dataclass(frozen=True)
class ShownControl:
    """A control in a view, with its form."""

    form: Form
    control: Control
    name: str
    """The control's name, numbered if its form has several of that name."""
    reachable: bool
    """False beneath a modal form."""

    @property
    def path(self) -> str:
        return f"{self.form.name}/{self.name}"


@lru_cache(maxsize=4096)
def normalise_control_name(name: str) -> str:
    """Normalises a name for matching: letter case, spaces, hyphens and underscores are ignored."""
    return "".join(letter for letter in name.casefold() if letter not in " -_")


def number_duplicates(names: Iterable[str]) -> Iterator[str]:
    """Numbers repeated names. The second "OK" becomes "OK#2"."""
    uses: Counter[str] = Counter()
    for name in names:
        uses[normalise_control_name(name)] += 1
        yield name if uses[normalise_control_name(name)] == 1 else f"{name}#{uses[normalise_control_name(name)]}"


def shown_controls(view: View) -> list[ShownControl]:
    """Every control of the view, in drawing order."""
    top_modal = max((index for index, form in enumerate(view.forms) if form.modal), default=0)
    return [
        ShownControl(form, control, name, index >= top_modal)
        for index, form in enumerate(view.forms)
        for control, name in zip(form.controls, number_duplicates(each.name for each in form.controls), strict=True)
    ]


def matching_controls(view: View, wanted: str) -> list[ShownControl]:
    """The controls with this name, or else this text, or else this title.

    Any may follow the form's name and a slash.
    """
    shown, folded = shown_controls(view), normalise_control_name(wanted)

    def having(label: str, each: ShownControl) -> bool:
        return bool(label) and folded in (
            normalise_control_name(label),
            normalise_control_name(f"{each.form.name}/{label}"),
        )

    found = [each for each in shown if having(each.name, each)]
    found = found or [each for each in shown if having(each.control.text, each)]
    found = found or [each for each in shown if having(each.control.title, each)]
    return [each for each in found if each.reachable] or found


def suggested_control_names(view: View) -> list[str]:
    shown = [each for each in shown_controls(view) if each.reachable]
    return [each.path for each in shown] + [name for each in shown if (name := each.control.title or each.control.text)]


def find_control(view: View, wanted: str) -> ShownControl:
    found = matching_controls(view, wanted)
    if not found:
        raise StepMissedError(f"{quote(wanted)} is not shown; {suggest(wanted, suggested_control_names(view))}")
    if len(found) > 1:
        raise StepMissedError(f"{quote(wanted)} could be {found[0].path!r} or {found[1].path!r}; name one")
    return found[0]


def clickable_point(view: View, target: ShownControl, within: Sequence[float] | None = None) -> Point:
    """A point of the control that is in the window, and under no other control."""
    if not target.reachable:
        raise StepMissedError(f"{target.path!r} lies beneath a modal form")
    shown = shown_controls(view)
    above = [each.control.rectangle for each in shown[shown.index(target) + 1 :]]
    for fractions in [within] if within else product(_FRACTIONS_TRIED, repeat=2):
        point = point_within(target.control.rectangle, fractions)
        if _contains((0, 0, *view.size), point) and not any(_contains(each, point) for each in above):
            return point
    raise StepMissedError(f"{target.path!r} is covered, or outside the window")


def point_within(rectangle: Rectangle, fractions: Sequence[float]) -> Point:
    """A whole pixel, so a fraction of 1 is the last one inside."""
    x, y, width, height = rectangle
    return round(x + (width - 1) * fractions[0]), round(y + (height - 1) * fractions[1])


def _contains(rectangle: Rectangle, point: Point) -> bool:
    x, y, width, height = rectangle
    return x <= point[0] < x + width and y <= point[1] < y + height
