"""The widget that draws each player's course through a game."""

from itertools import count

from epochal.client.common.formatting import amount, clock_time
from epochal.client.hud import theme
from epochal.client.hud.control_state import Curves, Look
from epochal.client.hud.painter import Pen
from epochal.client.hud.tables import Control

LEFT, TOP, RIGHT, BOTTOM = 62, 40, 30, 30
DIVISIONS_MAX = 6
SPAN_LEAST_S = 4
LEGEND_STEP = 76


def paint_graph(pen: Pen, _: Control, look: Look) -> None:
    pen.plate(theme.WELL)
    if not isinstance(curves := look.content, Curves):
        return
    width, height = pen.width - LEFT - RIGHT, pen.height - TOP - BOTTOM
    start_s, span_s = curves.times_s[0], max(curves.times_s[-1] - curves.times_s[0], SPAN_LEAST_S)
    highest = max((value for _, _, values in curves.lines for value in values), default=0)
    step = _round_step(highest)
    ceiling = max(-(-highest // step), 1) * step
    for value in range(0, ceiling + 1, step):
        y = TOP + height * (1 - value / ceiling)
        pen.fill(theme.GRID, (LEFT, y, width, 1))
        pen.text(amount(value), "note", (4, y - 9, LEFT - 12, 18), "right")
    for share in (each / 4 for each in range(5)):
        label_box = (LEFT + width * share - RIGHT, TOP + height + 6, 2 * RIGHT, 18)
        pen.text(clock_time(start_s + span_s * share), "note", label_box, "centre")
    for index, (name, color, values) in enumerate(curves.lines):
        # Each a little higher, so that players who are level both show.
        top = TOP - index * 1.5
        pairs = zip(curves.times_s, values, strict=True)
        pen.line(
            color, [(LEFT + width * (t - start_s) / span_s, top + height * (1 - v / ceiling)) for t, v in pairs], 2
        )
        x = LEFT + index * LEGEND_STEP
        pen.fill(color, (x, 14, 10, 10))
        pen.text(pen.shortened(name, "small", LEGEND_STEP - 18), "small", (x + 14, 10, LEGEND_STEP - 16, 18))


def _round_step(highest: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * DIVISIONS_MAX >= highest))
