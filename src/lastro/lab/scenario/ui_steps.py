"""The `steps` of a scenario: what a user does at the window, and what must be seen there."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from lastro.core.documents import StrictModel, WholeNumber
from lastro.core.names import quote
from lastro.lab.ui_model import SIDE_PIXELS_MAX, Button

STEPS_MAX = 10_000
MODIFIERS = ("shift", "ctrl", "alt", "meta")


def split_key(combination: str) -> tuple[list[str], str]:
    """The modifiers and the key of "Ctrl+Shift+S", or of "ctrl++"."""
    written = combination.casefold()
    held, _, key = written[:-1].rpartition("+")
    return held.split("+") if held else [], key + written[-1:]


def _check_key(combination: str) -> str:
    held, key = split_key(combination)
    if not key or not set(held) <= set(MODIFIERS):
        raise ValueError(f"{quote(combination)} is not a key; write one like 'f5', or 'ctrl+s' with {MODIFIERS}")
    return combination


Pair = Annotated[list[float], Field(min_length=2, max_length=2)]
Position = Annotated[list[float], Field(min_length=1)]
Fractions = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=2, max_length=2)]
WindowSize = Annotated[list[Annotated[WholeNumber, Field(ge=1, le=SIDE_PIXELS_MAX)]], Field(min_length=2, max_length=2)]


class TimedStep(StrictModel):
    """The base of every step."""

    t: float = Field(default=0, ge=0, description="In seconds. It is taken before the commands that are due then.")


class PointerStep(TimedStep):
    """A step that first moves the pointer."""

    control: str | None = Field(
        default=None, description="`form/name`, or the name or text of a control that is shown."
    )
    within: Fractions | None = Field(
        default=None, description="Where in the control, as fractions of its width and height."
    )
    at: Position | None = Field(
        default=None, description="A position in the scenario, which the engine brings into view."
    )
    point: Pair | None = Field(default=None, description="Pixels from the window's top left.")
    holding: list[Literal["shift", "ctrl", "alt", "meta"]] = []

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if sum(each is not None for each in (self.control, self.at, self.point)) != 1:
            raise ValueError("the pointer needs one target; give one of 'control', 'at' and 'point'")
        if self.within and self.control is None:
            raise ValueError("'within' has no effect without 'control'; remove it")
        return self


class HoverStep(PointerStep):
    """Moves the pointer."""

    do: Literal["hover"]


class ClickStep(PointerStep):
    """Clicks or double-clicks a mouse button."""

    do: Literal["click", "double_click"]
    button: Button = "left"


class DragStep(PointerStep):
    """Moves the pointer with a mouse button held down."""

    do: Literal["drag"]
    button: Button = "left"
    to: Position = Field(description="Where it ends, in the start's terms: fractions, a position or pixels.")

    @model_validator(mode="after")
    def _check_end(self) -> Self:
        if len(self.to) != (count := len(self.at) if self.at else 2):
            raise ValueError(f"'to' is {quote(self.to)}; give it {count} numbers, like the start")
        return self


class ScrollStep(PointerStep):
    """Turns the mouse wheel."""

    do: Literal["scroll"]
    notches: float = Field(description="Of the wheel, away from the user.")


class KeyStep(TimedStep):
    """Presses and releases a key, with any modifiers."""

    do: Literal["key"]
    key: Annotated[str, AfterValidator(_check_key)]


class TypeStep(TimedStep):
    """Types text, one key at a time."""

    do: Literal["type"]
    text: str = Field(min_length=1, max_length=1_000)


class ResizeStep(TimedStep):
    """Resizes the window."""

    do: Literal["resize"]
    size: WindowSize


class SeeStep(TimedStep):
    """Checks that a control is shown, and what state it is in."""

    do: Literal["see"]
    control: str
    shown: bool = True
    text: str | None = None
    enabled: bool | None = None
    checked: bool | None = None

    @property
    def expected_state(self) -> dict[str, str | bool]:
        return self.model_dump(include={"text", "enabled", "checked"}, exclude_none=True)

    @model_validator(mode="after")
    def _check_expected_state(self) -> Self:
        if not self.shown and self.expected_state:
            raise ValueError(
                f"{next(iter(self.expected_state))!r} has no effect on a control that is not shown; remove it"
            )
        return self


AnyStep = HoverStep | ClickStep | DragStep | ScrollStep | KeyStep | TypeStep | ResizeStep | SeeStep
Step = Annotated[AnyStep, Field(discriminator="do")]
