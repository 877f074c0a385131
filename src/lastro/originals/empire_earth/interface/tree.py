"""Joins the seven interface tables into a tree. It cannot have a cycle, as only forms contain controls."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from lastro.lab.ui_model import Rectangle
from lastro.originals.empire_earth.interface import codes
from lastro.originals.empire_earth.interface.edges import SCREENS, edges_of
from lastro.originals.empire_earth.language import related_strings
from lastro.originals.empire_earth.tables.rows import TableRow, live_rows, warn_with_examples
from lastro.pipelines import File, Output
from lastro.ui.rectangles import resolve

FORMAT = 1
TEXTS_MAX = 200

Node = dict[str, Any]
Rectangles = Mapping[str, Rectangle | None]
"""A rectangle for each screen size."""


class InterfaceTree:
    """Builds the document of interface.json from dbuiforms.dat and the tables beside it."""

    def __init__(self, file: File, out: Output) -> None:
        self._file, self._out = file, out
        self._strings = {key: text for key, text in related_strings(file).items() if key > 0}
        self._string_ids = sorted(self._strings)
        if not self._strings:
            out.warn("Language.dll is missing or broken, so the interface has string ids and no texts")
        self._warnings: dict[str, list[TableRow]] = defaultdict(list)
        self._forms = self._rows("dbuiforms", "forms")
        self._controls = self._rows("dbuicontrols", "controls")
        self._fonts = self._rows("dbuifonts", "fonts")
        self._controls_of = self._grouped(self._controls, "form", self._forms)
        self._backgrounds_of = self._grouped(self._rows("dbuiback", "backgrounds"), "form", self._forms)
        self._form_events_of = self._grouped(self._rows("dbuiformevents", "form events"), "form", self._forms)
        self._events_of = self._grouped(self._rows("dbuicontrolevents", "control events"), "control", self._controls)

    def document(self) -> Node:
        no_rectangles = dict.fromkeys(SCREENS)
        document = {
            "format": FORMAT,
            "screens": SCREENS,
            "forms": [self._form(row) for row in self._forms.values()],
            "fonts": [self._font(row) for row in self._fonts.values()],
            "hotkeys": [_node(row, "key", "modifiers") for row in self._rows("dbuihotkey", "hotkeys").values()],
            "orphans": {
                "controls": [self._control(row, no_rectangles) for row in self._controls_of[None]],
                "backgrounds": [self._background(row, no_rectangles) for row in self._backgrounds_of[None]],
                "form_events": [_event(row, codes.FORM_TRIGGERS) for row in self._form_events_of[None]],
                "control_events": [_event(row, codes.CONTROL_TRIGGERS) for row in self._events_of[None]],
            },
        }
        for warning, rows in self._warnings.items():
            warn_with_examples(self._out, warning, rows)
        return document

    def _rows(self, table: str, noun: str) -> dict[int, TableRow]:
        return live_rows(self._file, table, self._out, without_it=f"the interface has no {noun}")

    def _grouped(
        self, rows: Mapping[int, TableRow], link: str, owners: Mapping[int, TableRow]
    ) -> dict[int | None, list[TableRow]]:
        """The rows by their owner's position, or under None if the owner does not exist."""
        groups: dict[int | None, list[TableRow]] = defaultdict(list)
        for row in rows.values():
            groups[row[link] if row[link] in owners else None].append(row)
        if owners:
            self._warnings[f"rows belong to a {link} that is not there, and are listed as orphans"] += groups[None]
        return groups

    def _form(self, row: TableRow) -> Node:
        geometry = self._geometry(row, {name: (0, 0, *size) for name, size in SCREENS.items()})
        controls = sorted(self._controls_of[row.position], key=lambda each: each["slot_in_form"])
        backgrounds = sorted(self._backgrounds_of[row.position], key=lambda each: each["draw_order"])
        return _node(row, "music", "design_width", "design_height", "group_count") | {
            **geometry,
            "events": [_event(each, codes.FORM_TRIGGERS) for each in self._form_events_of[row.position]],
            "backgrounds": [self._background(each, geometry["rectangles"]) for each in backgrounds],
            "controls": [self._control(each, geometry["rectangles"]) for each in controls],
        }

    def _control(self, row: TableRow, parent: Rectangles) -> Node:
        if self._fonts and row["font"] > 0 and row["font"] not in self._fonts:
            self._warnings["controls name a font that is not there"].append(row)
        return _node(row, "form", "group", "slot_in_form", "first_string", "last_string", "extra_string") | {
            "kind": codes.control_kind(row["kind"]),
            "kind_code": row["kind"],
            **_flags(row, "visible", "checked", "scales"),
            "text": self._strings.get(row["first_string"]),
            "texts": self._texts(row["first_string"], row["last_string"]),
            "extra_text": self._strings.get(row["extra_string"]),
            "font": row["font"] if row["font"] in self._fonts else None,
            "text_color": _color(row, "text"),
            "back_color": _color(row, "back"),
            "textures": {state: row[f"texture_{state}"] for state in ("normal", "pressed", "focused")},
            **self._geometry(row, parent),
            "events": [_event(each, codes.CONTROL_TRIGGERS) for each in self._events_of[row.position]],
        }

    def _background(self, row: TableRow, parent: Rectangles) -> Node:
        return _node(row, "form", "texture", "opacity", "draw_order") | {
            "kind": codes.BACKGROUND_KINDS.get(row["kind"], codes.UNKNOWN),
            "kind_code": row["kind"],
            **_flags(row, "visible"),
            "color": _color(row, "color"),
            **self._geometry(row, parent),
        }

    def _font(self, row: TableRow) -> Node:
        face = self._strings.get(row["face_string"])
        return _node(row, "size") | {"face": face, **_flags(row, "bold", "italic", "underline", "shadow")}

    def _texts(self, first: int, last: int) -> list[str]:
        """The strings from `first` to `last`, or only the first if `last` is not a string's id (such as 999999)."""
        if first <= 0:
            return []
        ends_at = last if last > first and last in self._strings else first
        ids = self._string_ids[bisect_left(self._string_ids, first) : bisect_right(self._string_ids, ends_at)]
        return [self._strings[each] for each in ids[:TEXTS_MAX]]

    def _geometry(self, row: TableRow, parent: Rectangles) -> Node:
        edges = edges_of(row)
        rectangles = {screen: resolve(edges, parent[screen]) for screen in SCREENS}
        if any(parent.values()) and not all(rectangles.values()):
            self._warnings["rows have an edge that cannot be resolved, and so no rectangle"].append(row)
        return {"edges": edges, "rectangles": rectangles}


def _node(row: TableRow, *fields: str) -> Node:
    return {"id": row.position, "label": row.label, **{field: row[field] for field in fields}}


def _event(row: TableRow, triggers: Mapping[int, str]) -> Node:
    return _node(row) | {"trigger": triggers.get(row["trigger"], codes.UNKNOWN), "trigger_code": row["trigger"]}


def _flags(row: TableRow, *fields: str) -> dict[str, bool]:
    return {field: bool(row[field]) for field in fields}


def _color(row: TableRow, prefix: str) -> list[int]:
    return [row[f"{prefix}_{channel}"] for channel in "rgb"]
