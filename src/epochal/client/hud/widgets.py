"""One painter for each kind of control."""

from collections.abc import Callable

from epochal.client.hud import theme
from epochal.client.hud.control_state import Chart, Icon, Look, Rows
from epochal.client.hud.graph import paint_graph
from epochal.client.hud.painter import Box, Pen
from epochal.client.hud.tables import Control, Kind

ROW_POINTS = 30
ARROW_POINTS = 24
BAND_MARGIN_POINTS = 8
KEY_COLUMN_SHARE = 0.44
HEADING_MARK, WARNING_MARK = "# ", "! "


def caption_of(control: Control, look: Look) -> str:
    return control.text or "" if look.text is None else look.text


def first_row_shown(rows: Rows, height_points: float) -> int:
    """A list shows the page that its chosen row is on."""
    page = int(height_points // ROW_POINTS)
    return (rows.chosen or 0) // page * page


def _label(pen: Pen, control: Control, look: Look) -> None:
    margin = BAND_MARGIN_POINTS * control.backed
    if control.backed:
        width = min(pen.measure(caption_of(control, look), control.font) + 2 * margin, pen.width)
        pen.plate(theme.BAND, (0, 0, width, pen.height))
    _write(pen, control, look, pen.inset(margin), control.align)


def _number_label(pen: Pen, control: Control, look: Look) -> None:
    side = pen.height
    if look.icon:
        _icon(pen, look.icon, (0, 0, side, side))
    _write(pen, control, look, (side + 3, 0, pen.width - side - 3, side), "left")


def _button(pen: Pen, control: Control, look: Look) -> None:
    if look.icon:
        _picture_button(pen, look.icon, look)
        return
    is_leading = control.font == "leading" or look.checked
    pen.plate(theme.INERT if not look.enabled else theme.LEADING if is_leading else theme.BUTTON)
    _write(pen, control, look, pen.inset(4), "centre")


def _picture_button(pen: Pen, icon: Icon, look: Look) -> None:
    pen.plate(theme.LEADING if look.checked else theme.PORTRAIT if icon.model else theme.BUTTON)
    _icon(pen, icon, pen.inset(2, 2))
    if not look.enabled:
        pen.plate(theme.VEIL)
    if look.share is not None:
        pen.fill(theme.SHADOW, (2, pen.height - 6, pen.width - 4, 4))
        pen.fill(look.color or theme.GOLD, (2, pen.height - 6, (pen.width - 4) * look.share, 4))
    if look.hotkey and len(look.hotkey) == 1:
        pen.text(look.hotkey, "corner", (3, 1, 12, 13), color=theme.PARCHMENT if look.enabled else theme.MUTED)
    if look.text:
        pen.caption = look.text
        pen.text(look.text, "corner", (2, pen.height - 19, pen.width - 4, 13), "right")


def _picture(pen: Pen, _: Control, look: Look) -> None:
    pen.plate(theme.PORTRAIT)
    if look.icon:
        _icon(pen, look.icon, pen.inset(2, 2))


def _icon(pen: Pen, icon: Icon, box: Box) -> None:
    if icon.model is None:
        pen.text(icon.glyph, "glyph", box, "centre", icon.color)
        return
    pen.portrait(icon.model, icon.color, box)
    if icon.glyph:
        pen.text(icon.glyph, "badge", (box[0], box[1] + box[3] - 17, box[2], 17), "right")


def _progress_bar(pen: Pen, _: Control, look: Look) -> None:
    pen.plate(theme.WELL)
    x, y, width, height = pen.inset(1.5, 1.5)
    pen.fill(look.color or theme.GOLD, (x, y, width * (look.share or 0), height))


def _combo_box(pen: Pen, control: Control, look: Look) -> None:
    pen.plate(theme.WELL)
    for glyph, x in (("‹", 0), ("›", pen.width - ARROW_POINTS)):
        pen.plate(theme.BUTTON, (x, 0, ARROW_POINTS, pen.height))
        pen.text(glyph, "glyph", (x, -2, ARROW_POINTS, pen.height), "centre", theme.GOLD)
    _write(pen, control, look, pen.inset(ARROW_POINTS + 4), "centre")


def _edit_box(pen: Pen, control: Control, look: Look) -> None:
    pen.plate(theme.WELL)
    x, _, room, _ = box = pen.inset(10)
    pen.caption = text = caption_of(control, look)
    while pen.measure(text, control.font) > room:
        text = text[1:]
    width = pen.measure(text, control.font)
    if look.checked:
        pen.fill((64, 84, 128), (x - 1, 8, width + 2, pen.height - 16))
    pen.text(text, control.font, box)
    pen.fill(theme.GOLD, (x + width + 1, 8, 1.5, pen.height - 16))


def _file_list(pen: Pen, control: Control, look: Look) -> None:
    pen.plate(theme.WELL)
    rows = look.content
    if not isinstance(rows, Rows) or not rows.texts:
        _write(pen, control, look, pen.inset(), "centre")
        return
    first, page = first_row_shown(rows, pen.height), int(pen.height // ROW_POINTS)
    for index, (left, right) in enumerate(rows.texts[first : first + page]):
        y = 3 + index * ROW_POINTS
        if first + index == rows.chosen:
            pen.plate(theme.LEADING, (3, y, pen.width - 14, ROW_POINTS))
        room = pen.width - pen.measure(right, "small") - 48
        pen.text(pen.shortened(left, control.font, room), control.font, (12, y, room, ROW_POINTS))
        pen.text(right, "small", (12, y, pen.width - 32, ROW_POINTS), "right")
    if len(rows.texts) > page:
        each = (pen.height - 8) / len(rows.texts)
        pen.fill(theme.MUTED, (pen.width - 8, 4 + first * each, 4, max(min(page, len(rows.texts) - first) * each, 2)))


def _help_text(pen: Pen, control: Control, look: Look) -> None:
    """Paragraphs, wrapped. One may be marked as a heading or a warning, or be a key, a tab and its meaning."""
    pen.caption, y = caption_of(control, look), 0.0
    for paragraph in pen.caption.splitlines():
        key, _, text = paragraph.rpartition("\t")
        face = "heading" if text.startswith(HEADING_MARK) else control.font
        color = theme.WARNING if text.startswith(WARNING_MARK) else None
        x, step = pen.width * KEY_COLUMN_SHARE if key else 0, pen.line_height(face) + (face == "heading") * 6
        if key:
            pen.text(key, face, (0, y, x - 6, step), color=theme.MUTED)
        for line in pen.wrapped(text.removeprefix(HEADING_MARK).removeprefix(WARNING_MARK), face, pen.width - x):
            pen.text(line, face, (x, y, pen.width - x, step), color=color)
            y += step
        y += 8 * bool(key)


def _minimap(pen: Pen, _: Control, look: Look) -> None:
    if not isinstance(chart := look.content, Chart):
        return
    pen.picture(chart.picture, pen.inset())
    corners = [(x * pen.width, y * pen.height) for x, y in chart.outline]
    pen.line((255, 255, 255), [*corners, corners[0]])
    for x, y in chart.alerts:
        pen.ring(theme.WARNING, (x * pen.width, y * pen.height), 9)


def _write(pen: Pen, control: Control, look: Look, box: Box, align: str) -> None:
    pen.caption = caption_of(control, look)
    pen.text(pen.caption, control.font, box, align, look.color if look.enabled else theme.DISABLED)


PAINTERS: dict[Kind, Callable[[Pen, Control, Look], None]] = {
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
