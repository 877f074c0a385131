"""Looks for a simple story behind a difference: another rate, a delay, an offset, a detour, or other steps."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from lastro.compare.diagnosis.distance import to_segments
from lastro.compare.formatting import NEVER, ONLY, percent, show, show_point
from lastro.compare.inputs.tracks import Floats

Series = tuple[Floats, Floats]
"""One subject's times, and a row of values for each."""
MOMENTS_MIN = 3
AGREEING_SHARE = 0.7
"""A story must fit this share of the samples. Starts and stops fall between samples, and fit none."""
DRIFT_SHARE = 0.005
ROUTE_POINTS_MAX = 100


@dataclass(frozen=True)
class Pace:
    stretch: float
    """How many seconds of the remake do what one of the original does."""
    late_s: float
    until_s: float | None = None
    """When the routes part, if they do."""

    def __str__(self) -> str:
        start = f"starting {show(round(abs(self.late_s), 2))} s {'late' if self.late_s > 0 else 'early'}"
        until = "" if self.until_s is None else f" until the routes part at {show(self.until_s)} s"
        if self.stretch == 1:
            return f"the same rate, {start}{until and ','}{until}"
        rate, time = ("slower", "longer") if self.stretch > 1 else ("faster", "less")
        when = f"{until}, {start}" if self.late_s else until or " throughout"
        return f"{percent(1 / self.stretch - 1)} {rate}{when} (it takes {percent(self.stretch - 1)} {time})"


@dataclass(frozen=True)
class Offset:
    by: tuple[float, ...]

    def __str__(self) -> str:
        return f"offset by {show_point(self.by)}"


@dataclass(frozen=True)
class Steps:
    ratio: float

    def __str__(self) -> str:
        return f"each step is {percent(self.ratio - 1)} {'larger' if self.ratio > 1 else 'smaller'}"


@dataclass(frozen=True)
class Absence:
    what: str
    in_remake: bool

    def __str__(self) -> str:
        return f"{self.what} {NEVER if self.in_remake else ONLY}"


@dataclass(frozen=True)
class Detour:
    distance: float

    def __str__(self) -> str:
        return f"another route, up to {show(round(self.distance, 2))} from the original's"


Pattern = Pace | Offset | Steps | Absence | Detour


def typical(patterns: Sequence[Pattern]) -> Pattern:
    """Of patterns of one class, the middle one."""
    return sorted(patterns, key=lambda pattern: astuple(pattern)[:2])[len(patterns) // 2]


def find_pace(original_s: Floats, remake_s: Floats, tick_s: float, onset_s: float | None = None) -> Pace | None:
    """From the times at which each side did the same things, if one straight line joins them."""
    half = len(original_s) // 2
    spans_s = original_s[half:][:half] - original_s[:half]
    if len(original_s) < MOMENTS_MIN or not (spans_s > 0).any():
        return None
    stretch = float(np.median((remake_s[half:][:half] - remake_s[:half])[spans_s > 0] / spans_s[spans_s > 0]))
    misses_s = remake_s - stretch * original_s
    length_s = np.ptp(original_s)
    # A tick of the original is stretched too.
    blur_s = max(tick_s, tick_s * stretch, 1e-6)
    fits = np.abs(misses_s - np.median(misses_s)) <= blur_s + DRIFT_SHARE * length_s * stretch
    if fits.mean() < AGREEING_SHARE or stretch <= 0 or np.ptp(original_s[fits]) == 0:
        return None
    stretch, shift_s = map(float, np.polyfit(original_s[fits], remake_s[fits], 1))
    if abs(stretch - 1) * length_s <= blur_s or abs(stretch - 1) < 0.001:
        late_s = float(np.mean((remake_s - original_s)[fits]))
        return Pace(1, late_s) if abs(late_s) >= max(tick_s * 0.99, 1e-6) else None
    # A slower side that started with the run is late for the first thing it does, and that is no delay.
    onset_s = float(original_s[0]) if onset_s is None else onset_s
    late_s = shift_s + (stretch - 1) * onset_s
    low_s, high_s = sorted((0, (stretch - 1) * onset_s))
    return Pace(stretch, 0 if low_s - blur_s <= late_s <= high_s + blur_s else late_s)


def explain(original: Series, remake: Series, tolerance: float, tick_s: float, *, is_path: bool) -> list[Pattern]:
    if not is_path:
        return _explain_steps(original, remake, tolerance, tick_s)
    # Along a straight walk an offset looks like a delay. Only the start tells them apart.
    offset = _path_offset(original, remake, tolerance)
    starts_apart = np.linalg.norm(remake[1][0] - original[1][0]) > tolerance
    found = offset if offset and starts_apart else _path_pace(original, remake, tolerance, tick_s) or offset
    story = found or _detour(original, remake, tolerance)
    return [story] if story else []


def _detour(original: Series, remake: Series, tolerance: float) -> Detour | None:
    """Whichever went less far is held against the other's whole route, whatever the time."""
    shorter, longer = sorted((original[1], remake[1]), key=lambda places: _way(places)[-1])
    points = shorter[:: len(shorter) // ROUTE_POINTS_MAX + 1]
    distance = max(float(to_segments(point, longer[:-1], longer[1:]).min(initial=np.inf)) for point in points)
    apart = np.linalg.norm(remake[1] - _interpolate(remake[0], *original), axis=1).max()
    # It must account for most of how far apart the two get.
    return Detour(distance) if max(tolerance, apart / 2) < distance < np.inf else None


def _path_offset(original: Series, remake: Series, tolerance: float) -> Offset | None:
    """Of the samples after the start, which an engine may report in another way, or of the start if that is all."""
    rows = np.flatnonzero(_way(remake[1])) if np.ptp(remake[1], axis=0).any() else np.arange(1)
    differences = remake[1][rows] - _interpolate(remake[0][rows], *original)
    offset = np.median(differences, axis=0)
    size = np.linalg.norm(offset)
    fits = np.linalg.norm(differences - offset, axis=1) <= min(max(tolerance, 1e-6), size / 4)
    return Offset(tuple(offset)) if size > tolerance and fits.all() else None


def _path_pace(original: Series, remake: Series, tolerance: float, tick_s: float) -> Pace | None:
    """Pairs the moments at which each side had come equally far."""
    original_way, remake_way = _way(original[1]), _way(remake[1])
    under_way = np.diff(remake_way) > 0
    inner = np.flatnonzero(under_way[:-1] & under_way[1:] & (remake_way[1:-1] < original_way[-1])) + 1
    # Nobody knows how the original covered its first leg, so that is left out if there is enough besides.
    first_leg = int(np.argmax(original_way > 0))
    if (later := inner[remake_way[inner] >= original_way[first_leg]]).size >= MOMENTS_MIN:
        inner = later
    astray = np.linalg.norm(remake[1][inner] - _interpolate(remake_way[inner], original_way, original[1]), axis=1)
    on_route, until_s = astray <= max(tolerance, 1e-6), None
    if len(inner) and on_route.mean() < AGREEING_SHARE:
        inner, until_s = inner[: np.argmin(on_route)], float(remake[0][inner[np.argmin(on_route)]])
    if len(inner) < (MOMENTS_MIN if until_s is None else 2 * MOMENTS_MIN):
        return None
    onset_s = float(original[0][first_leg] - original_way[first_leg] / _cruising_speed(original[0], original_way))
    pace = find_pace(np.interp(remake_way[inner], original_way, original[0]), remake[0][inner], tick_s, onset_s)
    return replace(pace, until_s=until_s) if pace and onset_s + pace.late_s >= -tick_s else None


def _cruising_speed(times_s: Floats, way: Floats) -> float:
    legs = np.diff(way)
    return float(np.median(legs[legs > 0] / np.diff(times_s)[legs > 0]))


def _explain_steps(original: Series, remake: Series, tolerance: float, tick_s: float) -> list[Pattern]:
    (original_s, original_steps), (remake_s, remake_steps) = _steps(*original), _steps(*remake)
    count = min(len(original_s), len(remake_s))
    found: list[Pattern | None] = []
    if np.linalg.norm(start := remake[1][0] - original[1][0]) > tolerance:
        found.append(Offset(tuple(start)))
    if count:
        ratios = remake_steps[:count] / original_steps[:count]
        ratio = float(np.median(ratios))
        # Otherwise the sides' steps are not the same steps, and their times say nothing.
        if np.mean(np.abs(ratios - ratio) < 0.01) >= AGREEING_SHARE:
            found.append(Steps(ratio) if abs(ratio - 1) > 0.001 else None)
            found.append(find_pace(original_s[:count], remake_s[:count], tick_s))
    return [each for each in found if each]


def _steps(times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    sizes = np.linalg.norm(np.diff(values, axis=0), axis=1)
    return times_s[1:][sizes > 0], sizes[sizes > 0]


def _way(places: Floats) -> Floats:
    """How far the subject has come at each sample."""
    return np.concatenate([[0], np.linalg.norm(np.diff(places, axis=0), axis=1).cumsum()])


def _interpolate(wanted: Floats, known: Floats, values: Floats) -> Floats:
    return np.stack([np.interp(wanted, known, column) for column in values.T], axis=1)
