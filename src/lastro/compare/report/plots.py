"""Plots a timeline as SVG, with both sides overlaid."""

import io
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lastro.compare.diagnosis.formatting import show
from lastro.compare.diagnosis.patterns import Series
from lastro.compare.gaps.timelines import TimelineGap
from lastro.core.names import printable

LABELLED_MAX = 6
LABEL_CHARACTERS_MAX = 40
ORIGINAL, REMAKE, DIVERGENCE = "#2a6fbb", "#e0700f", "#b3261e"
_STYLE: Any = {
    # Keep labels as text, and do not read a dollar sign in one as the start of a formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "lastro",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#ececec",
    "axes.axisbelow": True,
}


def draw(timeline: TimelineGap) -> bytes:
    """A map of the routes, if the timeline has coordinates, and a plot of each field over time."""
    has_map = timeline.is_path and len(timeline.fields) > 1
    # The browser draws the text, so it does not matter which glyphs Matplotlib's own font lacks.
    with mpl.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure = Figure(figsize=(10, 4.2 if has_map else 3), layout="constrained")
        grid = figure.add_gridspec(len(timeline.fields), 1 + has_map)
        if has_map:
            _draw_map(figure.add_subplot(grid[:, 0]), timeline)
        for index in range(len(timeline.fields)):
            _draw_over_time(figure.add_subplot(grid[index, -1]), timeline, index)
        _add_legend(figure, timeline)
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return picture.getvalue()


def _styles(timeline: TimelineGap) -> tuple[dict[str, Any], dict[str, Any]]:
    """The original is broad and pale, so that it shows under a remake that follows it exactly."""
    if len(timeline.overlays) > LABELLED_MAX:
        return {"color": ORIGINAL, "lw": 1.6, "alpha": 0.35}, {"color": REMAKE, "lw": 0.7, "alpha": 0.7}
    return {"color": ORIGINAL, "lw": 3.5, "alpha": 0.45}, {"color": REMAKE, "lw": 1.3}


def _draw_map(axes: Axes, timeline: TimelineGap) -> None:
    for overlay in timeline.overlays:
        for (_, positions), style in zip((overlay.original, overlay.remake), _styles(timeline), strict=True):
            axes.plot(positions[:, 0], positions[:, 1], marker="o", markevery=[-1], markersize=4, **style)
        if len(timeline.overlays) <= LABELLED_MAX:
            _label(axes, overlay.key, *overlay.original[1][-1, :2])
    if first := timeline.first:
        axes.plot(*np.array([first.original[:2], first.remake[:2]]).T, color=DIVERGENCE, marker="x", lw=1)
    axes.set(xlabel=_safe(timeline.fields[0]), ylabel=_safe(timeline.fields[1]))
    axes.set_aspect("equal", adjustable="datalim")


def _draw_over_time(axes: Axes, timeline: TimelineGap, index: int) -> None:
    drawstyle = "default" if timeline.is_path else "steps-post"
    for overlay in timeline.overlays:
        sides = zip((overlay.original, overlay.remake), timeline.ends_s, _styles(timeline), strict=True)
        for series, end_s, style in sides:
            times_s, values = _extended_to_end(series, end_s)
            axes.plot(times_s, values[:, index], drawstyle=drawstyle, **style)
        if len(timeline.overlays) <= LABELLED_MAX and not timeline.is_path:
            times_s, values = overlay.original
            _label(axes, overlay.key, times_s[len(times_s) // 2], values[len(times_s) // 2, index])
    if timeline.first:
        axes.axvline(timeline.first.t, color=DIVERGENCE, lw=1, linestyle=":")
    axes.set(ylabel=_safe(timeline.fields[index]), xlabel="seconds" if index == len(timeline.fields) - 1 else "")


def _extended_to_end(series: Series, end_s: float) -> Series:
    times_s, values = series
    return np.append(times_s, max(end_s, times_s[-1])), np.vstack([values, values[-1]])


def _add_legend(figure: Figure, timeline: TimelineGap) -> None:
    lines = [Line2D([], [], color=ORIGINAL, lw=3.5, alpha=0.45), Line2D([], [], color=REMAKE, lw=1.3)]
    labels = ["original", "remake"]
    if timeline.first:
        lines.append(Line2D([], [], color=DIVERGENCE, lw=1, linestyle=":"))
        labels.append(f"they first diverge at {show(timeline.first.t)} s")
    figure.legend(lines, labels, loc="outside upper left", ncols=len(lines), frameon=False)


def _label(axes: Axes, name: object, x: float, y: float) -> None:
    axes.annotate(_safe(name), (x, y), xytext=(4, 5), textcoords="offset points", color="#444", fontsize=8)


def _safe(name: object) -> str:
    return printable(str(name))[:LABEL_CHARACTERS_MAX]
