"""The line-graph widget, for the score history on the end screen."""

from itertools import count

from epochal.client.common.formatting import format_amount, format_time
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, GraphData
from epochal.client.hud.painter import Painter
from epochal.client.hud.tables import ControlSpec

LEFT, TOP, RIGHT, BOTTOM = 62, 40, 30, 30
DIVISIONS_MAX = 6
SPAN_LEAST_S = 4
LEGEND_STEP = 76


def paint_graph(painter: Painter, _: ControlSpec, state: ControlState) -> None:
    painter.draw_box(theme.INSET)
    if not isinstance(curves := state.content, GraphData):
        return
    width, height = painter.width - LEFT - RIGHT, painter.height - TOP - BOTTOM
    start_s, span_s = curves.times_s[0], max(curves.times_s[-1] - curves.times_s[0], SPAN_LEAST_S)
    highest = max((value for _, _, values in curves.lines for value in values), default=0)
    step = _round_step(highest)
    ceiling = max(-(-highest // step), 1) * step
    for value in range(0, ceiling + 1, step):
        y = TOP + height * (1 - value / ceiling)
        painter.fill(theme.GRID, (LEFT, y, width, 1))
        painter.text(format_amount(value), "note", (4, y - 9, LEFT - 12, 18), "right")
    for share in (each / 4 for each in range(5)):
        label_box = (LEFT + width * share - RIGHT, TOP + height + 6, 2 * RIGHT, 18)
        painter.text(format_time(start_s + span_s * share), "note", label_box, "centre")
    for index, (name, color, values) in enumerate(curves.lines):
        # Each line is drawn slightly higher, so that equal values do not hide each other.
        top = TOP - index * 1.5
        pairs = zip(curves.times_s, values, strict=True)
        painter.line(
            color, [(LEFT + width * (t - start_s) / span_s, top + height * (1 - v / ceiling)) for t, v in pairs], 2
        )
        x = LEFT + index * LEGEND_STEP
        painter.fill(color, (x, 14, 10, 10))
        painter.text(painter.shortened(name, "small", LEGEND_STEP - 18), "small", (x + 14, 10, LEGEND_STEP - 16, 18))


def _round_step(highest: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * DIVISIONS_MAX >= highest))
