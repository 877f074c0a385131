"""SST textures. There is no signature.

    u8 form, u8 mip levels, u32 images, u32 width, u32 height
    for each image, for each level: u8 kind, a picture
    anything else

    kind 0    a TGA, the only kind in retail data
    kind 1    a BMP, taken to be as long as its own header says
    kind 2    a JPEG
    kind 3    u32 end of the colour JPEG, u32 end of the alpha JPEG, both from the start of the file; the two JPEGs

Form 1 contains DDS files. Where those or a JPEG of kind 2 end is not known, so the rest of the file is kept whole.
The header's size is not always its pictures', and is kept as it is.
The facts are from EE-modders/SST-tool, EE-modders/Empire-Earth-Studio-2 and Protryon/empire_earth_next.
"""

from typing import Any

from construct import Container, Int8ul, Int32ul, Rebuild, Switch, Tell, this

from lastro.originals.empire_earth.textures import tga
from lastro.pipelines import Checked, Constant, Opaque, Parsed, Repeated, count_of, layout, record

HEADER_BYTES = 14
TGA, BMP, JPEG, JPEG_PAIR = range(4)
DDS_FORM = 1
BMP_SIGNATURE = b"BM"
BMP_HEAD_BYTES = 6
JPEG_PAIR_HEAD_BYTES = 8

_BMP = record(
    signature=Constant(BMP_SIGNATURE),
    size=Rebuild(Int32ul, lambda bmp: BMP_HEAD_BYTES + len(bmp.rest)),
    rest=Opaque(this.size - BMP_HEAD_BYTES),
)
_JPEG_PAIR = record(
    start=Tell,
    colour_end=Rebuild(Int32ul, lambda pair: pair.start + JPEG_PAIR_HEAD_BYTES + len(pair.data)),
    alpha_end=Rebuild(Int32ul, lambda pair: pair.colour_end + len(pair.alpha)),
    data=Opaque(this.colour_end - this.start - JPEG_PAIR_HEAD_BYTES),
    alpha=Opaque(this.alpha_end - this.colour_end),
)
_FRAMED_KINDS = {TGA: tga.PICTURE, BMP: _BMP, JPEG_PAIR: _JPEG_PAIR}
_LEVEL = record(
    kind=Checked(Int8ul, lambda kind, _: kind in _FRAMED_KINDS, "kind 0 (TGA), 1 (BMP) or 3 (a pair of JPEGs)"),
    picture=Switch(this.kind, _FRAMED_KINDS),
)
_FORM = Checked(Int8ul, lambda form, _: form in (0, DDS_FORM), "form 0, or 1 for DDS")
_LEVEL_COUNT = Rebuild(Int8ul, lambda sst: len(sst.images[0]) if sst.images else sst.level_count)
FRAMED = record(
    form=_FORM,
    level_count=Checked(_LEVEL_COUNT, lambda count, _: count, "at least 1 mip level"),
    image_count=count_of("images"),
    width=Int32ul,
    height=Int32ul,
    images=Repeated(this.image_count, Repeated(this.level_count, _LEVEL)),
    trailing=Opaque(),
)
UNFRAMED = record(
    form=_FORM, level_count=Int8ul, image_count=Int32ul, width=Int32ul, height=Int32ul, kind=Int8ul, data=Opaque()
)


def read_sst(data: bytes) -> Parsed:
    has_picture = len(data) > HEADER_BYTES and any(data[2:6])
    is_unframed = has_picture and (data[0] == DDS_FORM or data[HEADER_BYTES] == JPEG)
    return Parsed(*layout.read(UNFRAMED if is_unframed else FRAMED, data))


def write_sst(value: Any) -> bytes:
    return layout.write(FRAMED if "images" in value else UNFRAMED, value)


def pictures_of(value: Any) -> list[list[Any]]:
    """The pictures by image and mip level. One that is not a TGA has a whole file as its `data`."""
    if "images" not in value:
        return [[value]]
    return [[_as_file(each.picture) if each.kind == BMP else each.picture for each in image] for image in value.images]


def _as_file(bmp: Any) -> Any:
    return Container(data=layout.write(_BMP, bmp))
