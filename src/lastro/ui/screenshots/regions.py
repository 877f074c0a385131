"""Compares two pictures of a screen, control by control.

Each pixel belongs to the topmost thing drawn there, so a change in a button is not also reported for its form. If the
baseline shows that a control has moved, appeared or disappeared, it owns the pixels of both its positions.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lastro.lab.ui_driver.hit_testing import normalise_control_name, shown_controls
from lastro.lab.ui_model import Rectangle, View
from lastro.ui.rectangles import sides
from lastro.ui.screenshots.pictures import Picture

BACKGROUND = "background"
BEHIND = (40, 44, 52, 255)
"""The colour that shows through what is transparent."""
_RECTANGLE = re.compile(r"\d+(,\d+){3}")


@dataclass(frozen=True)
class Region:
    """The pixels that belong to one control, and how many of them differ."""

    control: str
    """`form/name`, the name of a form, or `background`."""
    rectangle: Rectangle
    """The bounding box of its pixels."""
    pixels: int
    differing: int

    @property
    def percent(self) -> float:
        return 100 * self.differing / self.pixels


@dataclass(frozen=True)
class PixelDiff:
    """The result of comparing two pictures, per region and per pixel."""

    regions: Sequence[Region]
    """The regions that are not entirely masked."""
    differs: NDArray[np.bool_]
    masked: NDArray[np.bool_]
    masks_used: Sequence[str]


def compare_pictures(reference: Picture, actual: Picture, masks: Sequence[str], threshold: int) -> PixelDiff:
    """A pixel differs if one of its channels differs by more than `threshold`."""
    assert actual.view
    areas = [(BACKGROUND, (0, 0, *actual.image.size)), *_areas(reference.view or actual.view, actual.view)]
    names = list(dict.fromkeys(name for name, _ in areas))
    owners = np.zeros(actual.image.size[::-1], np.int32)
    for name, rectangle in areas:
        owners[_slices(rectangle)] = names.index(name)
    covers = {mask: _cover(mask, names, owners) for mask in masks}
    masked = np.logical_or.reduce([np.zeros(owners.shape, bool), *covers.values()])
    one, other = (np.asarray(flattened(each.image), np.int16) for each in (reference, actual))
    differs = (np.abs(one - other).max(axis=2) > threshold) & ~masked
    pixels, differing = (np.bincount(owners[chosen], minlength=len(names)).tolist() for chosen in (~masked, differs))
    regions = [
        Region(
            name, _bounds([rectangle for owner, rectangle in areas if owner == name]), pixels[index], differing[index]
        )
        for index, name in enumerate(names)
        if pixels[index]
    ]
    return PixelDiff(regions, differs, masked, [mask for mask, cover in covers.items() if cover.any()])


def flattened(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, BEHIND), image).convert("RGB")


def _areas(before: View, after: View) -> list[tuple[str, Rectangle]]:
    """Each name's rectangles. A later one takes over the pixels of earlier ones."""
    old, new = dict(_drawn(before)), dict(_drawn(after))
    changed = [name for name in {**old, **new} if old.get(name) != new.get(name)]
    # If a form has moved, report it and not each of its controls.
    moved = [name for name in changed if "/" not in name or name.partition("/")[0] not in changed]
    return [
        *new.items(),
        *((name, rectangles[name]) for name in moved for rectangles in (old, new) if name in rectangles),
    ]


def _drawn(view: View) -> Iterator[tuple[str, Rectangle]]:
    shown = shown_controls(view)
    for form in view.forms:
        yield form.name, _whole_pixels(form.rectangle)
        yield from ((each.path, _whole_pixels(each.control.rectangle)) for each in shown if each.form is form)


def _whole_pixels(rectangle: Rectangle) -> Rectangle:
    left, top, right, bottom = sides(rectangle)
    x, y = math.floor(left), math.floor(top)
    return x, y, math.ceil(right) - x, math.ceil(bottom) - y


def _slices(rectangle: Rectangle) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, int(side)) for side in sides(rectangle))
    return slice(top, bottom), slice(left, right)


def _bounds(rectangles: Sequence[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*map(sides, rectangles), strict=True)
    return min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)


def _cover(mask: str, names: Sequence[str], owners: NDArray[np.int32]) -> NDArray[np.bool_]:
    """The pixels that a mask covers. A form's name also masks its controls."""
    if _RECTANGLE.fullmatch(mask.replace(" ", "")):
        x, y, width, height = map(int, mask.split(","))
        cover = np.zeros(owners.shape, bool)
        cover[_slices((x, y, width, height))] = True
        return cover
    is_named = [
        any(fnmatchcase(normalise_control_name(name), normalise_control_name(mask) + ending) for ending in ("", "/*"))
        for name in names
    ]
    return np.array(is_named, bool)[owners]
