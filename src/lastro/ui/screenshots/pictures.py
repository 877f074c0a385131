"""Takes, writes and reads screenshots. Lastro stores the control tree in a PNG text chunk, for use as a baseline."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import pydantic
from PIL import Image, PngImagePlugin

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.lab.ui_model import SIDE_PIXELS_MAX, Size, View
from lastro.ui.screens import Screen, ScreenNavigator, size_name

CHUNK = "lastro"
NOTE_FORMAT = 1
SUFFIX = ".png"


class _Note(pydantic.BaseModel):
    format: int = pydantic.Field(default=NOTE_FORMAT, ge=1, le=NOTE_FORMAT)
    whole: bool
    view: View


@dataclass(frozen=True)
class Picture:
    """A screenshot, with its control tree if that is known."""

    image: Image.Image
    """With an alpha channel."""
    whole: bool = True
    """Whether it shows the whole window, as opposed to only the forms."""
    view: View | None = None

    def write(self, path: Path) -> None:
        chunks = PngImagePlugin.PngInfo()
        if self.view:
            chunks.add_text(CHUNK, _Note(whole=self.whole, view=self.view).model_dump_json(), zip=True)
        with atomic_write(path) as file:
            self.image.save(file, "png", pnginfo=chunks)


def take_picture(navigator: ScreenNavigator, screen: Screen, size: Size | None, *, whole: bool) -> Picture:
    size = size or screen.size
    with navigator.visit(navigator.plan(screen, size)) as visit:
        visit.require_arrival()
        visit.window.resize(size)
        view, data = visit.window.look(), visit.window.screenshot(whole=whole)
    if data is None:
        raise EngineError(f"{navigator.name} gives no screenshot")
    try:
        image = _decode(io.BytesIO(data))
    except BadInputError as error:
        raise EngineError(f"{navigator.name}'s screenshot {error.problem}") from None
    if image.size != size:
        raise EngineError(f"{navigator.name}'s screenshot is {size_name(image.size)}, in a window of {size_name(size)}")
    return Picture(image, whole, view)


def save_baseline(
    navigator: ScreenNavigator, screens: Sequence[str], folder: Path, *, size: Size | None = None, whole: bool = False
) -> list[Path]:
    """Save a baseline. All pictures are taken before any is written, so a failure leaves the old baseline intact."""
    pictures = {
        file_of(each, folder): take_picture(navigator, each, size, whole=whole) for each in navigator.screens(screens)
    }
    for path, picture in pictures.items():
        picture.write(path)
    return list(pictures)


def file_of(screen: Screen, folder: Path) -> Path:
    return folder / ("".join(letter if letter.isalnum() or letter in " _" else "-" for letter in screen.name) + SUFFIX)


def read_picture(path: Path) -> Picture:
    """Read a picture in any format that Pillow supports."""
    with in_file(path):
        image = _decode(path)
        if CHUNK not in image.info:
            return Picture(image)
        try:
            note = _Note.model_validate_json(image.info[CHUNK])
        except pydantic.ValidationError:
            raise BadInputError("its control tree is damaged, or is from a newer Lastro; take it again") from None
    return Picture(image, note.whole, note.view)


def _decode(source: Path | BinaryIO) -> Image.Image:
    too_large = BadInputError(f"is more than {SIDE_PIXELS_MAX:,} pixels wide or high; use a smaller picture")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source) as image:
            if max(image.size) > SIDE_PIXELS_MAX:
                raise too_large
            return image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not a picture"
        raise BadInputError(f"cannot be read ({cause}); give a picture, such as a PNG file") from None
