"""The paint function for each kind of control."""

import sys
from collections.abc import Callable
from dataclasses import replace

from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, Icon, ListItems, MinimapImage, Picture
from epochal.client.hud.graph import paint_graph
from epochal.client.hud.painter import Box, Painter
from epochal.client.hud.tables import ControlKind, ControlSpec

LIST_MARGIN_POINTS = 3
SCROLL_BAR_POINTS = 14
ARROW_POINTS = 24
CORNER_LETTERS_MAX = 5
ALT_SYMBOL = "⌥" if sys.platform == "darwin" else "Alt "
BAND_MARGIN_POINTS = 8
THUMBNAIL_ASPECT = 10 / 7
SHRINKABLE_SHARE = 1.2
"""Text that is this much too wide still fits once the painter has shrunk it."""
KEY_COLUMN_SHARE = 0.44
HEADING_MARK, WARNING_MARK = "# ", "! "


def caption_of(control: ControlSpec, state: ControlState) -> str:
    return control.text or "" if state.text is None else state.text


def rows_shown(rows: ListItems, control: ControlSpec, height_points: float) -> range:
    """Returns the page of a list that has its selected row. The last page may reach past the list's end."""
    page = int(height_points // control.row_points)
    first = (rows.selected or 0) // page * page
    return range(first, first + page)


def _label(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    margin = BAND_MARGIN_POINTS * control.backed
    if control.backed:
        width = min(painter.measure(caption_of(control, state), control.font) + 2 * margin, painter.width)
        painter.draw_box(theme.TEXT_BACKGROUND, (0, 0, width, painter.height))
    _draw_caption(painter, control, state, painter.inset(margin), control.align)


def _number_label(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    side = painter.height
    if state.icon:
        _icon(painter, state.icon, (0, 0, side, side))
    _draw_caption(painter, control, state, (side + 3, 0, painter.width - side - 3, side), "left")


def _button(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    if state.icon:
        _picture_button(painter, state.icon, state)
        return
    is_primary = control.font == "leading" or state.checked
    painter.draw_box(
        theme.DISABLED_BUTTON if not state.enabled else theme.PRIMARY_BUTTON if is_primary else theme.BUTTON
    )
    _draw_caption(painter, control, state, painter.inset(4), "centre")


def _picture_button(painter: Painter, icon: Icon, state: ControlState) -> None:
    painter.draw_box(theme.PRIMARY_BUTTON if state.checked else theme.PORTRAIT if icon.model else theme.BUTTON)
    _icon(painter, icon, painter.inset(2, 2))
    if not state.enabled:
        painter.draw_box(theme.DISABLED_OVERLAY)
    if state.share is not None:
        painter.fill(theme.SHADOW, (2, painter.height - 6, painter.width - 4, 4))
        painter.fill(state.color or theme.GOLD, (2, painter.height - 6, (painter.width - 4) * state.share, 4))
    if state.hotkey and len(key := _short_chord(state.hotkey)) <= CORNER_LETTERS_MAX:
        box = (3, 1, painter.width - 5, 13)
        painter.text(key, "corner", box, color=theme.PARCHMENT if state.enabled else theme.MUTED)
    if state.text:
        painter.caption = state.text
        painter.text(state.text, "corner", (2, painter.height - 19, painter.width - 4, 13), "right")


def _short_chord(chord: str) -> str:
    return chord.replace("Ctrl+", "^").replace("Alt+", ALT_SYMBOL).replace("Shift+", "⇧")


def _picture(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    if isinstance(state.content, Picture):
        painter.draw_box(theme.INSET)
        if state.content.surface:
            painter.picture(state.content.surface, painter.inset(3, 3))
        if state.text:
            painter.draw_box(theme.DISABLED_OVERLAY)
            _draw_caption(painter, control, state, painter.inset(), "centre")
        return
    painter.draw_box(theme.PORTRAIT)
    if state.icon:
        _icon(painter, state.icon, painter.inset(2, 2))


def _icon(painter: Painter, icon: Icon, box: Box) -> None:
    if icon.model is None:
        painter.text(icon.glyph, "glyph", box, "centre", icon.color)
        return
    painter.portrait(icon.model, icon.color, box)
    if icon.glyph:
        painter.text(icon.glyph, "badge", (box[0], box[1] + box[3] - 17, box[2], 17), "right")


def _progress_bar(painter: Painter, _: ControlSpec, state: ControlState) -> None:
    painter.draw_box(theme.INSET)
    x, y, width, height = painter.inset(1.5, 1.5)
    painter.fill(state.color or theme.GOLD, (x, y, width * (state.share or 0), height))


def _combo_box(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    painter.draw_box(theme.INSET)
    for glyph, x in (("‹", 0), ("›", painter.width - ARROW_POINTS)):
        painter.draw_box(theme.BUTTON, (x, 0, ARROW_POINTS, painter.height))
        painter.text(glyph, "glyph", (x, -2, ARROW_POINTS, painter.height), "centre", theme.GOLD)
    x, y, width, height = painter.inset(ARROW_POINTS + 4)
    if state.icon:
        painter.fill(state.icon.color, (x + 2, 6, height - 12, height - 12))
        x, width = x + height - 8, width - height + 8
    # A choice may be a name that the player made up, of any length.
    text = painter.shortened(caption_of(control, state), control.font, width * SHRINKABLE_SHARE)
    _draw_caption(painter, control, replace(state, text=text), (x, y, width, height), "centre")


def _edit_box(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    painter.draw_box(theme.INSET)
    x, _, room, _ = box = painter.inset(10)
    painter.caption = text = caption_of(control, state)
    while painter.measure(text, control.font) > room:
        text = text[1:]
    width = painter.measure(text, control.font)
    if state.checked:
        painter.fill((64, 84, 128), (x - 1, 8, width + 2, painter.height - 16))
    painter.text(text, control.font, box)
    painter.fill(theme.GOLD, (x + width + 1, 8, 1.5, painter.height - 16))


def _file_list(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    painter.draw_box(theme.INSET)
    rows = state.content
    if not isinstance(rows, ListItems) or not rows.texts:
        _draw_caption(painter, control, state, painter.inset(), "centre")
        return
    page, count = rows_shown(rows, control, painter.height), len(rows.texts)
    for index in range(page.start, min(page.stop, count)):
        _list_row(painter, control, rows, index, LIST_MARGIN_POINTS + (index - page.start) * control.row_points)
    if count > len(page):
        each = (painter.height - 8) / count
        painter.fill(theme.GRID, (painter.width - 9, 4, 5, painter.height - 8))
        length = max(min(len(page), count - page.start) * each, 2)
        painter.fill(theme.MUTED, (painter.width - 9, 4 + page.start * each, 5, length))


def _list_row(painter: Painter, control: ControlSpec, rows: ListItems, index: int, y: float) -> None:
    (left, right), x, height = rows.texts[index], 12.0, float(control.row_points)
    end = painter.width - SCROLL_BAR_POINTS - 6
    if index == rows.selected:
        painter.draw_box(theme.PRIMARY_BUTTON, (3, y, painter.width - SCROLL_BAR_POINTS, height))
    if rows.details:
        second_line, picture = rows.details(index)
        frame = (7, y + 4, (height - 8) * THUMBNAIL_ASPECT, height - 8)
        painter.draw_box(theme.INSET, frame)
        if picture:
            painter.picture(picture, frame)
        x, y, height = x + frame[2] + 6, y + 5, height / 2 - 5
        painter.text(painter.shortened(left, control.font, end - x - 2), control.font, (x, y, end - x, height))
        left, y = second_line, y + height
    font_name = "small" if rows.details else control.font
    room = end - x - painter.measure(right, "small") - 8
    painter.text(painter.shortened(left, font_name, room - 2), font_name, (x, y, room, height))
    painter.text(right, "small", (x, y, end - x, height), "right")


def _help_text(painter: Painter, control: ControlSpec, state: ControlState) -> None:
    """Paints wrapped paragraphs. Each may be marked as a heading or warning, or be two columns split by a tab."""
    painter.caption, y = caption_of(control, state), 0.0
    for paragraph in painter.caption.splitlines():
        key, _, text = paragraph.rpartition("\t")
        font_name = "heading" if text.startswith(HEADING_MARK) else control.font
        color = theme.WARNING if text.startswith(WARNING_MARK) else None
        x, step = (
            painter.width * KEY_COLUMN_SHARE if key else 0,
            painter.line_height(font_name) + (font_name == "heading") * 6,
        )
        if key:
            painter.text(key, font_name, (0, y, x - 6, step), color=theme.MUTED)
        for line in painter.wrapped(
            text.removeprefix(HEADING_MARK).removeprefix(WARNING_MARK), font_name, painter.width - x
        ):
            painter.text(line, font_name, (x, y, painter.width - x, step), color=color)
            y += step
        y += 8 * bool(key)


def _minimap(painter: Painter, _: ControlSpec, state: ControlState) -> None:
    if not isinstance(chart := state.content, MinimapImage):
        return
    painter.picture(chart.picture, painter.inset())
    corners = [(x * painter.width, y * painter.height) for x, y in chart.outline]
    painter.line((255, 255, 255), [*corners, corners[0]])
    for x, y in chart.alerts:
        painter.ring(theme.WARNING, (x * painter.width, y * painter.height), 9)


def _draw_caption(painter: Painter, control: ControlSpec, state: ControlState, box: Box, align: str) -> None:
    painter.caption = caption_of(control, state)
    painter.text(painter.caption, control.font, box, align, state.color if state.enabled else theme.DISABLED)


PAINTERS: dict[ControlKind, Callable[[Painter, ControlSpec, ControlState], None]] = {
    "picture": _picture,
    "button": _button,
    "tab": _button,
    "combo_box": _combo_box,
    "edit_box": _edit_box,
    "file_list": _file_list,
    "progress_bar": _progress_bar,
    "label": _label,
    "number_label": _number_label,
    "help_text": _help_text,
    "graph": paint_graph,
    "minimap": _minimap,
}
