"""Loads the HUD's layout from the TOML tables in `forms/`.

As in the original game, the screen has forms, a form has controls, and a control has events.

`edges` are left, top, right and bottom, each a mode and a value such as "from_end 20". A bare number is a distance from
the parent's start for the first two, and a width or height for the others.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, field_validator

Rectangle = tuple[int, int, int, int]
"""The x, y, width and height, in points."""
EdgeMode = Literal["from_start", "after_centre", "before_centre", "from_end", "fraction", "from_own_start"]
ControlKind = Literal[
    "picture",
    "button",
    "combo_box",
    "edit_box",
    "file_list",
    "tab",
    "progress_bar",
    "label",
    "number_label",
    "help_text",
    "graph",
    "minimap",
]
Trigger = Literal["click", "double_click", "selection"]
FOLDER = Path(__file__).with_name("forms")


class EdgeSpec(NamedTuple):
    """How one edge of a form or control is anchored to its parent."""

    mode: EdgeMode
    value: float

    def coordinate(self, start: float, size: float, own_start: float) -> float:
        return {
            "from_start": start + self.value,
            "after_centre": start + size / 2 + self.value,
            "before_centre": start + size / 2 - self.value,
            "from_end": start + size - self.value,
            "fraction": start + size * self.value,
            "from_own_start": own_start + self.value,
        }[self.mode]


class LayoutSpec(BaseModel):
    """The name and edges that forms and controls both have."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    edges: tuple[EdgeSpec, EdgeSpec, EdgeSpec, EdgeSpec]

    @field_validator("edges", mode="before")
    @classmethod
    def _expand_shorthand(cls, edges: list[Any]) -> list[Any]:
        usual = ("from_start", "from_start", "from_own_start", "from_own_start")
        return [
            edge.split() if isinstance(edge, str) else (mode, edge) if isinstance(edge, int) else edge
            for mode, edge in zip(usual, edges, strict=True)
        ]

    def rectangle(self, parent: Rectangle) -> Rectangle:
        x, y, width, height = parent
        left, top = round(self.edges[0].coordinate(x, width, 0)), round(self.edges[1].coordinate(y, height, 0))
        right, bottom = round(self.edges[2].coordinate(x, width, left)), round(self.edges[3].coordinate(y, height, top))
        return left, top, right - left, bottom - top


class ControlSpec(LayoutSpec):
    """A control's definition in a form's table."""

    kind: ControlKind
    text: str | None = None
    """None if the game supplies it. The same goes for `hotkey`."""
    hotkey: str | None = None
    font: str = "text"
    align: Literal["left", "centre", "right"] = "left"
    backed: bool = False
    """Whether a label has a dark background, for use over the 3D view."""
    row_points: int = 30
    """The height of a list's rows."""
    events: dict[Trigger, str] = {}
    """The name of the action that each trigger runs."""
    optional: bool = False
    """Shown only when the game has something to put in it."""


class FormSpec(LayoutSpec):
    """A form's definition: a panel of controls."""

    background: Literal["panel", "none"] = "panel"
    """With "none", clicks between its controls reach the 3D view."""
    controls: tuple[ControlSpec, ...]


def load_forms(folder: Path = FOLDER) -> dict[str, FormSpec]:
    return dict(_read_forms(folder))


@cache
def _read_forms(folder: Path) -> dict[str, FormSpec]:
    forms = {}
    for file in sorted(folder.glob("*.toml")):
        for name, table in tomllib.loads(file.read_text(encoding="utf-8")).items():
            controls = [each for key, row in table["controls"].items() for each in _expand_grid(key, row)]
            forms[name] = FormSpec.model_validate(table | {"name": name, "controls": controls})
    return forms


def _expand_grid(name: str, row: dict[str, Any]) -> list[dict[str, Any]]:
    """`grid = [columns, rows, step across, step down]` makes `name_1` and so on, row by row.

    A fifth number is that of the first control, in place of 1.
    """
    if "grid" not in row:
        return [row | {"name": name}]
    (columns, rows, across, down, *first), (left, top, *size) = row.pop("grid"), row["edges"]
    return [
        row | {"name": f"{name}_{index}", "edges": [left + column * across, top + line * down, *size]}
        for index, (line, column) in enumerate((divmod(each, columns) for each in range(columns * rows)), *first or [1])
    ]
