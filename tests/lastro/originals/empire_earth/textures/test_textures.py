"""SST and TGA textures: reading, PNG export, and importing edited PNGs."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from pipeline_tools import assert_damage_is_handled, exported, opened, put, report_of

from lastro.originals.empire_earth.textures.samples import samples
from lastro.pipelines import BadInputError, Options
from lastro.pipelines.commands.import_edits import import_edits

FOOTER = bytes(8) + b"TRUEVISION-XFILE.\0"
SHORTCUT = bytes.fromhex("4c000000 01140200 00000000 c0000000 00000046") + bytes(60)


def noise(side, channels=4, seed=0):
    return np.random.default_rng(seed).integers(256, size=(side, side, channels), dtype=np.uint8)


def tga(colours, flags=0, identifier=b"", start=b"\0\2" + bytes(9)):
    height, width, channels = colours.shape
    stored = colours[:: 1 if flags & 0x20 else -1, :: -1 if flags & 0x10 else 1][..., [2, 1, 0, 3][:channels]]
    head = bytes([len(identifier)]) + start + struct.pack("<HHBB", width, height, 8 * channels, flags)
    return head + identifier + stored.tobytes()


def sst(*pictures, levels=1, side=4, kind=0, form=0):
    head = struct.pack("<BBIII", form, levels, len(pictures) // levels, side, side)
    return head + b"".join(bytes([kind]) + each for each in pictures)


def saved(image, form="PNG", **options):
    data = io.BytesIO()
    image.save(data, form, **options)
    return data.getvalue()


def read_pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def imported(folder, data, edits, name="a.sst"):
    put(folder, {name: data, **edits})
    import_edits(folder / name, [folder / each for each in edits], folder / "new", Options())
    return (folder / "new").read_bytes()


def changed_offsets(before, after):
    return [offset for offset, (old, new) in enumerate(zip(before, after, strict=True)) if old != new]


@pytest.mark.parametrize(
    ("sides", "channels", "levels", "size"),
    [([128], 4, 1, 65_569), ([256, 256], 4, 1, 524_340), ([64, 32, 16], 3, 3, 16_199)],
)
def test_the_published_sizes_are_read_to_the_last_byte(tmp_path, sides, channels, levels, size):
    data = sst(*(tga(noise(side, channels)) for side in sides), levels=levels, side=sides[0])
    report = report_of(tmp_path, "a.sst", data)
    assert (len(data), report.identical, report.opaque_bytes, report.counts) == (size, True, 0, {"textures": 1})


@pytest.mark.parametrize("seed", range(12))
def test_any_texture_comes_back_from_its_fields_and_from_its_pngs(tmp_path, seed):
    generator = np.random.default_rng(seed)
    count, levels = generator.integers(2, 4), int(generator.integers(1, 4))
    pictures = {
        f"a.sst.{number}{f'.mip{level}' * bool(level)}.png": noise(8 >> level, generator.integers(3, 5), seed + number)
        for number in range(count)
        for level in range(levels)
    }
    flags = [0, 0x08, 0x10, 0x20, 0x24, 0x30]
    odd = [tga(each, generator.choice(flags), generator.bytes(seed), generator.bytes(11)) for each in pictures.values()]
    data = sst(*odd, levels=levels, side=256) + [b"", b"\0", FOOTER][seed % 3]
    manifest, out = exported(tmp_path, {"A.SST": data}, jobs=1)
    assert manifest.files[0].identical
    assert set(manifest.files[0].exports) == {*pictures, "a.sst.thumbnail.png"}
    assert all(np.array_equal(read_pixels(out / name), colours) for name, colours in pictures.items())
    assert imported(tmp_path / "back", data, {name: (out / name).read_bytes() for name in pictures}) == data


@pytest.mark.parametrize("orientation", [1, -1])
def test_a_tga_from_pillow_is_read_as_pillow_meant_it(tmp_path, orientation):
    data = saved(Image.fromarray(noise(5)), "TGA", orientation=orientation)
    manifest, out = exported(tmp_path, {"a.tga": data}, jobs=1)
    assert (manifest.files[0].identical, manifest.files[0].opaque_bytes) == (True, len(FOOTER))
    assert np.array_equal(read_pixels(out / "a.tga.png"), noise(5))
    edited = imported(tmp_path / "back", data, {"a.tga.png": saved(Image.fromarray(noise(5, seed=1)))}, "a.tga")
    assert np.array_equal(read_pixels(io.BytesIO(edited)), noise(5, seed=1))


def test_changing_a_field_changes_only_its_bytes(tmp_path):
    data = sst(tga(noise(4)), tga(noise(4)))
    file = opened(tmp_path, "a.sst", data)
    file.value.height = 9
    assert changed_offsets(data, file.pipeline.write(file.value)) == [10]
    file.value.height = 4
    file.value.images.pop()
    file.value.images[0][0].picture.id = b"me"
    assert file.pipeline.write(file.value) == sst(tga(noise(4), identifier=b"me"))


def test_an_edited_pixel_changes_its_bytes_and_the_mips_beneath(tmp_path):
    grey = [np.full((side, side, 3), 100, np.uint8) for side in (4, 2, 1)]
    grey[1][1, 1] = 7
    data = sst(*(tga(each, 0x20) for each in grey), levels=3)
    edits = {"a.sst.mip1.png": saved(Image.fromarray(grey[1]))}
    for colours, red in zip(grey, (228, 132, 108), strict=True):
        colours[0, 0, 0] = red
    edits = {"a.sst.png": saved(Image.fromarray(grey[0])), **edits}
    written = imported(tmp_path, data, edits)
    assert written == sst(*(tga(each, 0x20) for each in grey), levels=3)
    assert len(changed_offsets(data, written)) == 3


def deep_colour_png(grey):
    """Pillow cannot write one."""
    rows = b"".join(b"\0" + np.repeat(row, 6).tobytes() for row in grey)
    chunks = b"IHDR" + struct.pack(">IIBB3x", *grey.shape, 16, 2), b"IDAT" + zlib.compress(rows), b"IEND"
    framed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    "save",
    [
        lambda grey: saved(Image.fromarray(grey)),
        lambda grey: saved(Image.fromarray(grey).convert("P")),
        lambda grey: saved(Image.fromarray(grey).convert("RGB")),
        lambda grey: saved(Image.fromarray(grey.astype(np.uint16) * 257)),
        deep_colour_png,
    ],
)
def test_a_png_without_alpha_gives_its_colours_and_leaves_the_alpha(tmp_path, save):
    grey = noise(4, seed=1)[..., 0]
    expected = np.dstack([grey, grey, grey, noise(4)[..., 3]])
    assert imported(tmp_path, sst(tga(noise(4))), {"a.png": save(grey)}) == sst(tga(expected))


def test_a_palette_brings_its_transparency(tmp_path):
    image = Image.new("P", (4, 4))
    image.putpalette([1, 2, 3])
    written = imported(tmp_path, sst(tga(noise(4))), {"a.png": saved(image, transparency=0)})
    assert written[-64:] == b"\3\2\1\0" * 16


@pytest.mark.parametrize(
    ("name", "png", "message"),
    [
        ("a.0.png", saved(Image.new("RGB", (8, 4))), "is 8 x 4, and the picture that it replaces is 4 x 4"),
        ("a.0.png", saved(Image.new("RGBA", (4, 4))), "has no alpha"),
        ("a.0.png", b"text", "not a readable PNG"),
        ("a.png", b"", "which of 2 images"),
        ("a.2.png", b"", "which the texture lacks"),
        ("a.sst.thumbnail.png", b"", "other than the thumbnail"),
    ],
)
def test_an_edit_that_cannot_be_taken_says_why(tmp_path, name, png, message):
    with pytest.raises(BadInputError, match=message):
        imported(tmp_path, sst(tga(noise(4, 3)), tga(noise(4, 3))), {name: png})


def other_forms():
    red = Image.new("RGB", (8, 8), (200, 0, 0))
    colour, alpha = saved(red, "JPEG"), saved(Image.new("L", (8, 8), 90), "JPEG")
    pair = struct.pack("<II", 23 + len(colour), 23 + len(colour + alpha)) + colour + alpha
    return {
        "bmp.sst": sst(saved(red, "BMP"), kind=1),
        "jpeg.sst": sst(colour, kind=2),
        "pair.sst": sst(pair, kind=3),
        "dds.sst": sst(saved(red, "DDS"), kind=7, form=1),
        "rle.tga": saved(red, "TGA", compression="tga_rle"),
        "palette.tga": saved(red.quantize(), "TGA"),
    }


@pytest.mark.parametrize("name", other_forms())
def test_other_forms_are_kept_and_shown_but_not_changed(tmp_path, name):
    data = other_forms()[name]
    manifest, out = exported(tmp_path, {name: data}, jobs=1)
    assert manifest.files[0].identical
    assert manifest.files[0].opaque_bytes >= len(data) - 23
    assert read_pixels(out / f"{name}.png")[0, 0] == pytest.approx([200, 0, 0] + [90] * (name == "pair.sst"), abs=2)
    assert imported(tmp_path, data, {"a.png": (out / f"{name}.png").read_bytes()}, name) == data
    with pytest.raises(BadInputError, match="only those can be changed"):
        imported(tmp_path, data, {"a.png": saved(Image.new("RGB", (8, 8)))}, name)


def test_a_shortcut_is_no_texture_and_no_failure(tmp_path):
    files = {"Shortcut to TGA source 4-bit.sst": b"anything", "b.sst": SHORTCUT, "shortcut to.sst": sst(tga(noise(4)))}
    manifest, _ = exported(tmp_path, files, jobs=1)
    assert [(each.name, each.ok) for each in manifest.files] == [("shortcut to.sst", True)]


@pytest.mark.parametrize(
    ("offset", "patch", "message"),
    [
        (2, b"\xff\xff\xff\xff", "offset 14 (images): expected 4,294,967,295 of"),
        (27, b"\xff\xff\xff\xff", "offset 33 (images[0][0].picture.pixels)"),
        (14, b"\x09", "expected kind 0 (TGA)"),
        (31, b"\x04", "a depth of 24 or 32, but found 4"),
    ],
)
def test_a_lie_is_refused_with_its_place(tmp_path, offset, patch, message):
    data = sst(tga(noise(4)))
    assert message in report_of(tmp_path, "a.sst", data[:offset] + patch + data[offset + len(patch) :]).error


@pytest.mark.parametrize("name", ["mips.sst", "plain.tga", "bmp.sst", "pair.sst", "dds.sst", "rle.tga"])
def test_damage_is_handled(tmp_path, name):
    files = {"mips.sst": sst(tga(noise(4)), tga(noise(2, 3)), levels=2), "plain.tga": tga(noise(4)), **other_forms()}
    assert_damage_is_handled(tmp_path, name, files[name])


def test_the_made_up_textures_are_sound(tmp_path):
    manifest, _ = exported(tmp_path, samples(np.random.default_rng(1), is_full=False), jobs=1)
    assert {(each.format, each.identical, *each.warnings) for each in manifest.files} == {("sst", True), ("tga", True)}
