"""Looks for a simple cause of a gap: another rate, a delay, an offset, a detour, or steps of another size.

The main method is to pair the times at which each side did the same thing, and fit a straight line through them. Its
slope is the change of rate, and its intercept the delay. `str` of a pattern is its sentence in a diagnosis.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

from lastro.compare.diagnosis.distance import distance_to_segments
from lastro.compare.diagnosis.formatting import percent, show, show_point
from lastro.compare.inputs.tracks import Floats
from lastro.core.lazy_imports import np

Series = tuple[Floats, Floats]
"""One subject's times, and a row of values for each."""
TIMES_MIN = 3
AGREEING_SHARE = 0.7
"""A pattern must fit this share of the samples. It is below 1 because starts and stops fall between samples."""
DRIFT_SHARE = 0.005
ROUTE_POINTS_MAX = 100


@dataclass(frozen=True)
class RateChange:
    """The remake does the same things at another rate, or with a delay, or both."""

    stretch: float
    """How many seconds the remake takes for what the original does in one."""
    late_s: float
    until_s: float | None = None
    """When the routes diverge, if they do."""

    def __str__(self) -> str:
        start = f"starts {show(round(abs(self.late_s), 2))} s {'late' if self.late_s > 0 else 'early'}"
        until = "" if self.until_s is None else f" until the routes diverge at {show(self.until_s)} s"
        if self.stretch == 1:
            return f"the remake has the same rate{until}, but {start}"
        rate, time = ("slower", "longer") if self.stretch > 1 else ("faster", "less time")
        when, delay = (until, f", and {start}") if self.late_s else (until or " throughout", "")
        duration = f"it takes {percent(self.stretch - 1)} {time}"
        return f"the remake is {percent(1 / self.stretch - 1)} {rate}{when} ({duration}){delay}"


@dataclass(frozen=True)
class Offset:
    """Every position or value of the remake is shifted by the same amount."""

    by: tuple[float, ...]

    def __str__(self) -> str:
        return f"the remake is offset by {show_point(self.by)}"


@dataclass(frozen=True)
class StepSizeChange:
    """A value changes in the same steps on both sides, but each of the remake's is `ratio` times as large."""

    ratio: float

    def __str__(self) -> str:
        amount = f"{percent(self.ratio - 1)} {'more' if self.ratio > 1 else 'less'}"
        return f"the remake's value changes by {amount} at each step"


@dataclass(frozen=True)
class OneSidedChange:
    """A subject moves or changes on one side only."""

    verb: str
    is_in_original: bool

    def __str__(self) -> str:
        active, still = ("original", "remake") if self.is_in_original else ("remake", "original")
        return f"it {self.verb} in the {active}, but never in the {still}"


@dataclass(frozen=True)
class Detour:
    """The remake takes another route."""

    distance: float

    def __str__(self) -> str:
        return f"the remake takes another route, up to {show(round(self.distance, 2))} away from the original's"


Pattern = RateChange | Offset | StepSizeChange | OneSidedChange | Detour


def median_pattern(patterns: Sequence[Pattern]) -> Pattern:
    """The median of patterns of one class."""
    return sorted(patterns, key=lambda pattern: astuple(pattern)[:2])[len(patterns) // 2]


def find_rate_change(
    original_s: Floats, remake_s: Floats, tick_s: float, onset_s: float | None = None
) -> RateChange | None:
    """The change of rate and the delay, if a straight line fits the times at which each side did the same things."""
    half = len(original_s) // 2
    spans_s = original_s[half:][:half] - original_s[:half]
    if len(original_s) < TIMES_MIN or not (spans_s > 0).any():
        return None
    stretch = float(np.median((remake_s[half:][:half] - remake_s[:half])[spans_s > 0] / spans_s[spans_s > 0]))
    residuals_s = remake_s - stretch * original_s
    length_s = np.ptp(original_s)
    # A time is only known to the nearest tick, and the original's ticks are stretched too.
    precision_s = max(tick_s, tick_s * stretch, 1e-6)
    fits = np.abs(residuals_s - np.median(residuals_s)) <= precision_s + DRIFT_SHARE * length_s * stretch
    if fits.mean() < AGREEING_SHARE or stretch <= 0 or np.ptp(original_s[fits]) == 0:
        return None
    stretch, shift_s = map(float, np.polyfit(original_s[fits], remake_s[fits], 1))
    if abs(stretch - 1) * length_s <= precision_s or abs(stretch - 1) < 0.001:
        late_s = float(np.mean((remake_s - original_s)[fits]))
        return RateChange(1, late_s) if abs(late_s) >= max(tick_s * 0.99, 1e-6) else None
    # A slower side is late for its first event even if it started on time, and that must not count as a delay.
    onset_s = float(original_s[0]) if onset_s is None else onset_s
    late_s = shift_s + (stretch - 1) * onset_s
    low_s, high_s = sorted((0, (stretch - 1) * onset_s))
    return RateChange(stretch, 0 if low_s - precision_s <= late_s <= high_s + precision_s else late_s)


def find_patterns(original: Series, remake: Series, tolerance: float, tick_s: float, *, is_path: bool) -> list[Pattern]:
    """The patterns that fit one subject's two series."""
    if not is_path:
        return _find_step_patterns(original, remake, tolerance, tick_s)
    # Along a straight walk an offset looks like a delay. Only the start tells them apart.
    offset = _path_offset(original, remake, tolerance)
    starts_apart = np.linalg.norm(remake[1][0] - original[1][0]) > tolerance
    found = offset if offset and starts_apart else _path_rate_change(original, remake, tolerance, tick_s) or offset
    pattern = found or _detour(original, remake, tolerance)
    return [pattern] if pattern else []


def _detour(original: Series, remake: Series, tolerance: float) -> Detour | None:
    """Compares the shorter route with the whole of the longer one, ignoring time."""
    shorter, longer = sorted((original[1], remake[1]), key=lambda positions: _distance_travelled(positions)[-1])
    points = shorter[:: len(shorter) // ROUTE_POINTS_MAX + 1]
    distance = max(float(distance_to_segments(point, longer[:-1], longer[1:]).min(initial=np.inf)) for point in points)
    apart = np.linalg.norm(remake[1] - _interpolate(remake[0], *original), axis=1).max()
    # It must account for most of how far apart the two get.
    return Detour(distance) if max(tolerance, apart / 2) < distance < np.inf else None


def _path_offset(original: Series, remake: Series, tolerance: float) -> Offset | None:
    """Uses the samples after the start, since an engine may report the start differently, or else the start alone."""
    rows = np.flatnonzero(_distance_travelled(remake[1])) if np.ptp(remake[1], axis=0).any() else np.arange(1)
    differences = remake[1][rows] - _interpolate(remake[0][rows], *original)
    offset = np.median(differences, axis=0)
    size = np.linalg.norm(offset)
    fits = np.linalg.norm(differences - offset, axis=1) <= min(max(tolerance, 1e-6), size / 4)
    return Offset(tuple(offset)) if size > tolerance and fits.all() else None


def _path_rate_change(original: Series, remake: Series, tolerance: float, tick_s: float) -> RateChange | None:
    """Pairs the times at which each side had travelled the same distance."""
    original_travelled, remake_travelled = _distance_travelled(original[1]), _distance_travelled(remake[1])
    is_moving = np.diff(remake_travelled) > 0
    inner = np.flatnonzero(is_moving[:-1] & is_moving[1:] & (remake_travelled[1:-1] < original_travelled[-1])) + 1
    # The original may have started at any time during its first leg, so skip that if enough samples remain.
    first_leg = int(np.argmax(original_travelled > 0))
    if (later := inner[remake_travelled[inner] >= original_travelled[first_leg]]).size >= TIMES_MIN:
        inner = later
    off_route = np.linalg.norm(
        remake[1][inner] - _interpolate(remake_travelled[inner], original_travelled, original[1]), axis=1
    )
    on_route, until_s = off_route <= max(tolerance, 1e-6), None
    if len(inner) and on_route.mean() < AGREEING_SHARE:
        inner, until_s = inner[: np.argmin(on_route)], float(remake[0][inner[np.argmin(on_route)]])
    if len(inner) < (TIMES_MIN if until_s is None else 2 * TIMES_MIN):
        return None
    onset_s = float(
        original[0][first_leg] - original_travelled[first_leg] / _cruising_speed(original[0], original_travelled)
    )
    rate_change = find_rate_change(
        np.interp(remake_travelled[inner], original_travelled, original[0]), remake[0][inner], tick_s, onset_s
    )
    return replace(rate_change, until_s=until_s) if rate_change and onset_s + rate_change.late_s >= -tick_s else None


def _cruising_speed(times_s: Floats, travelled: Floats) -> float:
    legs = np.diff(travelled)
    return float(np.median(legs[legs > 0] / np.diff(times_s)[legs > 0]))


def _find_step_patterns(original: Series, remake: Series, tolerance: float, tick_s: float) -> list[Pattern]:
    (original_s, original_steps), (remake_s, remake_steps) = _steps(*original), _steps(*remake)
    count = min(len(original_s), len(remake_s))
    found: list[Pattern | None] = []
    if np.linalg.norm(start := remake[1][0] - original[1][0]) > tolerance:
        found.append(Offset(tuple(start)))
    if count:
        ratios = remake_steps[:count] / original_steps[:count]
        ratio = float(np.median(ratios))
        # If the ratios disagree, the two sides' steps do not correspond, and comparing their times is meaningless.
        if np.mean(np.abs(ratios - ratio) < 0.01) >= AGREEING_SHARE:
            found.append(StepSizeChange(ratio) if abs(ratio - 1) > 0.001 else None)
            found.append(find_rate_change(original_s[:count], remake_s[:count], tick_s))
    return [each for each in found if each]


def _steps(times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    sizes = np.linalg.norm(np.diff(values, axis=0), axis=1)
    return times_s[1:][sizes > 0], sizes[sizes > 0]


def _distance_travelled(positions: Floats) -> Floats:
    """The distance travelled up to each sample."""
    return np.concatenate([[0], np.linalg.norm(np.diff(positions, axis=0), axis=1).cumsum()])


def _interpolate(wanted: Floats, known: Floats, values: Floats) -> Floats:
    return np.stack([np.interp(wanted, known, column) for column in values.T], axis=1)
