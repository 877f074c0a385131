"""Turns a UI step into mouse and keyboard events, so that it goes through the engine's real input handling."""

from collections.abc import Sequence

from lastro.core.names import quote
from lastro.lab.scenario.ui_steps import (
    AnyStep,
    ClickStep,
    DragStep,
    KeyStep,
    PointerStep,
    ResizeStep,
    ScrollStep,
    SeeStep,
    TypeStep,
    split_key,
)
from lastro.lab.ui_driver.hit_testing import (
    StepMissedError,
    clickable_point,
    find_control,
    matching_controls,
    point_within,
)
from lastro.lab.ui_model import Input, Point, View, Window

DRAG_MOVES = 4
_KEYS_BY_LETTER = {" ": "space"}


def perform_step(window: Window, step: AnyStep) -> None:
    """Performs one step. Raises `StepMissedError` if the window does not show what the step needs."""
    match step:
        case SeeStep():
            _check_visible(window.look(), step)
        case ResizeStep(size=[width, height]):
            window.resize((width, height))
        case KeyStep():
            window.send(_keystroke(*split_key(step.key)))
        case TypeStep():
            for letter in step.text:
                window.send(_keystroke(["shift"] * letter.isupper(), _KEYS_BY_LETTER.get(letter, letter.lower())))
        case PointerStep():
            start, end = _points(window, step)
            window.send(_with_keys_held(step.holding, [Input("move", start), *_gesture(step, start, end)]))


def _check_visible(view: View, step: SeeStep) -> None:
    if not step.shown:
        if matching_controls(view, step.control):
            raise StepMissedError(f"{quote(step.control)} is shown")
        return
    found = find_control(view, step.control)
    for aspect, wanted in step.expected_state.items():
        if (actual := getattr(found.control, aspect)) != wanted:
            raise StepMissedError(f"{found.path!r} has {aspect} {quote(actual)}, not {quote(wanted)}")


def _points(window: Window, step: PointerStep) -> tuple[Point, Point]:
    """Where the pointer starts and ends."""
    to = step.to if isinstance(step, DragStep) else None
    if step.control is not None:
        view = window.look()
        target = find_control(view, step.control)
        start = clickable_point(view, target, step.within)
        return start, point_within(target.control.rectangle, to) if to else start
    if step.point:
        (x, y), (end_x, end_y) = step.point, to or step.point
        return (x, y), (end_x, end_y)
    places = [place for place in (step.at, to) if place]
    points = window.locate(places)
    if not points:
        raise StepMissedError(f"the engine cannot bring {' and '.join(map(quote, places))} into view")
    return points[0], points[-1]


def _gesture(step: PointerStep, start: Point, end: Point) -> list[Input]:
    if isinstance(step, ScrollStep):
        return [Input("wheel", notches=step.notches)]
    if not isinstance(step, ClickStep | DragStep):
        return []
    down, up = Input("button_down", button=step.button), Input("button_up", button=step.button)
    if isinstance(step, ClickStep):
        return [down, up] * (2 if step.do == "double_click" else 1)
    return [down, *(Input("move", _between(start, end, (move + 1) / DRAG_MOVES)) for move in range(DRAG_MOVES)), up]


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _keystroke(held: Sequence[str], key: str) -> list[Input]:
    letter = " " if key == "space" else key
    types = len(letter) == 1 and set(held) <= {"shift"}
    text = (letter.upper() if held else letter) if types else None
    return _with_keys_held(held, [Input("key_down", key=key, text=text), Input("key_up", key=key)])


def _with_keys_held(keys: Sequence[str], inputs: Sequence[Input]) -> list[Input]:
    return [*(Input("key_down", key=key) for key in keys), *inputs, *(Input("key_up", key=key) for key in keys[::-1])]
