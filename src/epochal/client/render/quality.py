"""The graphics quality presets, and how one is chosen."""

import os
from dataclasses import dataclass

from epochal.data.errors import GameError

VARIABLE = "EPOCHAL_QUALITY"
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


@dataclass(frozen=True)
class Quality:
    """The settings of a graphics quality preset."""

    samples: int
    """Samples per pixel for antialiasing. 0 turns it off."""
    shadow_side: int
    is_fine: bool
    """Whether shadows are softened, and the ground has a second, finer grain."""
    pixels_per_triangle: float
    """A model is drawn at the finest level that covers this many pixels for each of its triangles."""
    impostor_under_pixels: float


LOW = Quality(samples=0, shadow_side=1024, is_fine=False, pixels_per_triangle=7, impostor_under_pixels=5)
HIGH = Quality(samples=4, shadow_side=2048, is_fine=True, pixels_per_triangle=0.7, impostor_under_pixels=4)
QUALITIES = {"low": LOW, "high": HIGH}


def quality_for(renderer_name: str) -> Quality:
    """`LOW` for a software renderer and otherwise `HIGH`, unless EPOCHAL_QUALITY says."""
    return chosen_quality() or (LOW if any(name in renderer_name.lower() for name in SOFTWARE_RENDERERS) else HIGH)


def chosen_quality() -> Quality | None:
    if not (selected := os.environ.get(VARIABLE)):
        return None
    if selected.lower() not in QUALITIES:
        raise GameError(f"is {selected!r}; set it to {' or '.join(QUALITIES)}, or unset it", [VARIABLE])
    return QUALITIES[selected.lower()]
