"""Draws a wireframe of every form on one SVG sheet."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from lastro.originals.empire_earth.interface.edges import SCREENS

SCREEN = "1024x768"
COLUMNS_MAX = 3
GAP_PIXELS = 48
FONT_PIXELS = 14
LETTER_PIXELS = 8
"""The mean width of a letter, which is used to cut a caption to fit."""
INK = "#1f2933"
CONTROL_STROKE = "#1d5fa8"


def draw(forms: Sequence[Mapping[str, Any]]) -> bytes:
    width, height = SCREENS[SCREEN]
    columns = max(1, min(COLUMNS_MAX, len(forms)))
    lines = -(-len(forms) // columns)
    size = {"width": GAP_PIXELS + columns * (width + GAP_PIXELS), "height": GAP_PIXELS + lines * (height + GAP_PIXELS)}
    sheet = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {size['width']} {size['height']}")
    sheet.attrib |= {"font-family": "sans-serif", "font-size": str(FONT_PIXELS)}
    _add(sheet, "rect", **size, fill="white")
    for number, form in enumerate(forms):
        line, column = divmod(number, columns)
        x, y = GAP_PIXELS + column * (width + GAP_PIXELS), GAP_PIXELS + line * (height + GAP_PIXELS)
        _add(sheet, "text", f"{form['id']}: {form['label']}", x=x, y=y - 10, font_size=22, fill=INK)
        # A nested svg element clips whatever is outside the screen.
        screen = _add(sheet, "svg", x=x, y=y, width=width, height=height)
        _add(screen, "rect", width=width, height=height, fill="#d9dde2")
        _box(screen, form, fill="#fafbfc", stroke=INK)
        for background in form["backgrounds"]:
            _box(screen, background, fill="#e0b050", fill_opacity=0.15)
        for control in form["controls"]:
            _control(screen, control)
    return bytes(tostring(sheet, encoding="utf-8")) + b"\n"


def _control(screen: Element, control: Mapping[str, Any]) -> None:
    group = _add(screen, "g")
    _add(group, "title", f"{control['id']}: {control['label']} ({control['kind']})")
    dashes = {} if control["visible"] else {"stroke_dasharray": "5 4"}
    if box := _box(group, control, fill=CONTROL_STROKE, fill_opacity=0.06, stroke=CONTROL_STROKE, **dashes):
        x, y, width, height = box
        caption = (control["text"] or control["label"])[: int(width // LETTER_PIXELS)]
        baseline = y + height / 2 + FONT_PIXELS // 3
        _add(group, "text", caption, x=x + width / 2, y=baseline, text_anchor="middle", fill=INK)


def _box(parent: Element, node: Mapping[str, Any], **style: Any) -> tuple[float, ...] | None:
    if node["rectangles"][SCREEN] is None:
        return None
    x, y, width, height = node["rectangles"][SCREEN]
    # SVG does not draw a rectangle with a negative width or height.
    x, y, width, height = min(x, x + width), min(y, y + height), abs(width), abs(height)
    _add(parent, "rect", x=x, y=y, width=width, height=height, **style)
    return x, y, width, height


def _add(parent: Element, tag: str, text: str = "", /, **attributes: Any) -> Element:
    element = SubElement(parent, tag, {key.replace("_", "-"): str(value) for key, value in attributes.items()})
    # XML cannot contain control characters, even escaped.
    element.text = "".join(letter if letter.isprintable() else " " for letter in text)
    return element
