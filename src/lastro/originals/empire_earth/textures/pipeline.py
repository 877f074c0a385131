"""The pipelines for SST and TGA textures. Pillow is imported only when a picture is needed."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lastro.originals.empire_earth.textures import sst, tga
from lastro.pipelines import BadInputError, File, Output, Parsed, Pipeline
from lastro.pipelines.export_folder import THUMBNAIL_SUFFIX

SHORTCUT_SIGNATURE = b"L\0\0\0\1\x14\2\0"
_PNG_NAME = re.compile(r"(?:\.(\d{1,9}))?(?:\.mip(\d{1,3}))?(?:\.edited-\d+)?\.png$")


def png_suffix(number: int, image_count: int, level: int = 0) -> str:
    return f".{number}" * (image_count > 1) + f".mip{level}" * (level > 0) + ".png"


class Texture(Pipeline):
    """What the pipelines of both texture formats share: validation, PNG export and import of edits."""

    def pictures(self, value: Any) -> list[list[Any]]:
        """The texture's pictures, by image and mip level."""
        raise NotImplementedError

    def validate(self, file: File) -> Iterator[str]:
        pictures = [picture for levels in self.pictures(file.value) for picture in levels]
        if not pictures:
            yield "contains no picture"
        if not all(map(tga.is_plain, pictures)):
            yield "contains a picture that is not an uncompressed true-colour TGA, so its bytes are kept as they are"

    def count(self, file: File) -> Mapping[str, int]:
        return {"textures": 1}

    def export(self, file: File, out: Output) -> None:
        from lastro.originals.empire_earth.textures.image_conversion import as_image

        images = self.pictures(file.value)
        for number, level, picture in ((n, *each) for n, levels in enumerate(images) for each in enumerate(levels)):
            try:
                image = as_image(picture)
            except BadInputError as error:
                out.warn(f"image {number}, level {level} is not exported: it {error}")
                continue
            out.png(png_suffix(number, len(images), level), image)
            if number == level == 0:
                out.thumbnail(image)

    def take_edits(self, file: File, edited: Path) -> None:
        from lastro.originals.empire_earth.textures.image_conversion import apply_png

        originals = self.pictures(self.parse(file).value)
        number, level = _image_and_level(edited.name.lower(), originals)
        apply_png(edited.read_bytes(), originals[number][level], self.pictures(file.value)[number][level:])


class Sst(Texture):
    """SST textures, to a PNG for each image and mip level, and back."""

    name = "sst"
    patterns = ("*.sst",)

    def recognises(self, file: File) -> bool:
        return self.is_named(file) and not _is_shortcut(file)

    def parse(self, file: File) -> Parsed:
        return sst.read_sst(file.data)

    def write(self, value: Any) -> bytes:
        return sst.write_sst(value)

    def pictures(self, value: Any) -> list[list[Any]]:
        return sst.pictures_of(value)


class Tga(Texture):
    """TGA textures, to PNG and back."""

    name = "tga"
    patterns = ("*.tga",)

    def parse(self, file: File) -> Parsed:
        return tga.read_tga(file.data)

    def write(self, value: Any) -> bytes:
        return tga.write_tga(value)

    def pictures(self, value: Any) -> list[list[Any]]:
        return [[value]]


def _is_shortcut(file: File) -> bool:
    """Whether this is a Windows shortcut. A retail `shortcut to ...` file counts as one unless it parses."""
    if not file.basename.startswith("shortcut to "):
        return not file.wrapper and file.head.startswith(SHORTCUT_SIGNATURE)
    with suppress(BadInputError):
        sst.read_sst(file.data)
        return False
    return True


def _image_and_level(name: str, images: list[list[Any]]) -> tuple[int, int]:
    """The image and mip level that an exported PNG's name refers to."""
    match = _PNG_NAME.search(name)
    if not match or name.endswith(THUMBNAIL_SUFFIX):
        raise BadInputError("is not one of the texture's pictures; name an exported .png other than the thumbnail")
    if match[1] is None and len(images) > 1:
        raise BadInputError(f"does not say which of {len(images)} images it is; end its name as exported, as in .0.png")
    number, level = int(match[1] or 0), int(match[2] or 0)
    if number >= len(images) or level >= len(images[number]):
        raise BadInputError(f"names image {number}, level {level}, which the texture lacks; keep the export's name")
    return number, level
