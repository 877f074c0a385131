"""`lastro ui diff`: compares screens with a saved baseline, or with screenshots of the original."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import quote, suggest
from lastro.lab.run.result import Verdict
from lastro.ui.screens import Screen, ScreenNavigator, size_name
from lastro.ui.screenshots.pictures import SUFFIX, Picture, file_of, read_picture, take_picture
from lastro.ui.screenshots.regions import PixelDiff, Region, compare_pictures

THRESHOLD = 16
TOLERANCE_PERCENT = 0.1


@dataclass(frozen=True)
class ScreenDiff:
    """The comparison of one screen with its reference picture."""

    screen: str
    file: Path
    reference: Picture
    actual: Picture
    pixel_diff: PixelDiff
    problems: Sequence[Region]
    """The regions that differ by more than the tolerance, worst first."""

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAIL if self.problems else Verdict.PASS if self.pixel_diff.regions else Verdict.INCONCLUSIVE

    @property
    def size(self) -> str:
        return size_name(self.actual.image.size)

    def to_json(self) -> dict[str, Any]:
        details = {"screen": self.screen, "verdict": self.verdict, "reference": str(self.file), "size": self.size}
        return {**details, "regions": len(self.pixel_diff.regions)}


@dataclass(frozen=True)
class DiffResult:
    """The result of `lastro ui diff`."""

    screens: Sequence[ScreenDiff]
    doubts: Sequence[str]
    """What could not be compared, and why."""
    masks: Sequence[str]
    threshold: int
    tolerance_percent: float

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst([*(each.verdict for each in self.screens), *(Verdict.INCONCLUSIVE for _ in self.doubts)])

    def to_json(self) -> dict[str, Any]:
        problems = [
            {"screen": each.screen, **asdict(region), "percent": round(region.percent, 3)}
            for each in self.screens
            for region in each.problems
        ]
        screens = [each.to_json() for each in self.screens]
        return {"verdict": self.verdict, "problems": problems, "screens": screens, "doubts": self.doubts}


def diff(
    navigator: ScreenNavigator,
    reference: Path,
    screens: Sequence[str] = (),
    *,
    masks: Sequence[str] = (),
    threshold: int = THRESHOLD,
    tolerance_percent: float = TOLERANCE_PERCENT,
) -> DiffResult:
    """`reference` is a picture of one screen, or a folder of `<screen>.png`. The window takes each picture's size."""
    pairs = [(screen, file, read_picture(file)) for screen, file in _pair(navigator, reference, screens)]
    compared, doubts = [], []
    for done, (screen, file, expected) in enumerate(pairs):
        navigator.report("comparing screens", done, len(pairs))
        try:
            actual = take_picture(navigator, screen, expected.image.size, whole=expected.whole)
        except EngineError as error:
            doubts.append(f"{screen.name}: {error}")
            continue
        pixels = compare_pictures(expected, actual, masks, threshold)
        beyond = sorted((each for each in pixels.regions if each.percent > tolerance_percent), key=lambda x: -x.percent)
        compared.append(ScreenDiff(screen.name, file, expected, actual, pixels, beyond))
        doubts += [f"{screen.name}: the masks leave nothing to compare"] * (not pixels.regions)
    navigator.report("comparing screens", len(pairs), len(pairs))
    if len(compared) == len(pairs):
        _check_masks_are_used(masks, compared)
    return DiffResult(compared, doubts, masks, threshold, tolerance_percent)


def _pair(navigator: ScreenNavigator, reference: Path, wanted: Sequence[str]) -> list[tuple[Screen, Path]]:
    screens = navigator.screens(wanted)
    if not reference.is_dir():
        if not reference.exists():
            raise BadInputError("no such file or folder; `lastro ui screenshot` makes a baseline", file=reference)
        fitting = screens if wanted else [each for each in screens if each.name == reference.stem]
        if len(fitting) != 1:
            names = [each.name for each in screens]
            raise BadInputError(
                f"is a picture of one screen; give that screen as the next argument: {suggest('', names)}",
                file=reference,
            )
        return [(fitting[0], reference)]
    pairs = [(screen, file_of(screen, reference)) for screen in screens]
    if wanted:
        return pairs
    # Ignoring a misnamed picture would silently skip its check.
    for stray in sorted(set(reference.glob(f"*{SUFFIX}")) - {file for _, file in pairs}):
        raise BadInputError(
            f"matches no screen of {navigator.name}; remove it, or name the screens to compare", file=stray
        )
    if not (pairs := [(screen, file) for screen, file in pairs if file.exists()]):
        raise BadInputError("contains no picture of a screen; `lastro ui screenshot` makes them", file=reference)
    return pairs


def _check_masks_are_used(masks: Sequence[str], compared: Sequence[ScreenDiff]) -> None:
    for mask in masks:
        if not any(mask in each.pixel_diff.masks_used for each in compared):
            names = dict.fromkeys(region.control for each in compared for region in each.pixel_diff.regions)
            raise BadInputError(f"{quote(mask)} covers nothing; {suggest(mask, names)}", file="--mask")
