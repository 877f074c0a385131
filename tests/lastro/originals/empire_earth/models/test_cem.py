"""CEM models, laid out here byte by byte, since a reader and a writer can share one mistake."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
from pipeline_tools import assert_damage_is_handled, exported, opened, report_of

SAMPLES = Path(os.environ.get("LASTRO_SAMPLES") or Path(__file__).parents[6] / "shared/empire-earth/samples")
SIGNALLING_NAN = bytes.fromhex("0100a07f")
MATRIX = 1, 0, 0, 5, 0, 1, 0, 6, 0, 0, 1, 7, 0, 0, 0, 1
POINTS = (0, 0, 0), (1, 0, 0), (0, 1, 0)


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def floats(*numbers):
    return struct.pack(f"<{len(numbers)}f", *numbers)


def text(name):
    return words(len(name) + 1) + name + b"\0"


def new_model(*children, name=b"Scene Root", triangle_count=1, last_index=2, tags=(b"attack",)):
    head = b"SSMF\2\0\0\0" + words(triangle_count, 3, len(tags), 1, 1, len(children), 2) + text(name) + floats(1, 2, 3)
    lods = words(1, 0, 1, last_index) + words(0)
    material = text(b"player color") + words(4, 0, 1, 0, 0, 0, 3) + text(b"art.tga")
    vertices = b"".join(floats(*point) + SIGNALLING_NAN + floats(0, 1, 0.25, 0.75) for point in POINTS)
    frame = floats(9) + vertices + floats(7, 8, 9) * len(tags) + floats(*MATRIX, -1, -2, -3, 4, 5, 6)
    return head + lods + material + b"".join(map(text, tags)) + frame + b"".join(children)


def old_model(*children):
    head = b"SSMF\1\0\3\0" + words(1, 2, 3, 1, 1, 4, 1, len(children)) + text(b"") + floats(1, 2, 3)
    corners = b"".join(words(vertex) + floats(vertex, 0.5, 0.1, 0.2, 0.3, 1, 2, 3, 4) for vertex in (1, 2, 3))
    group = text(b"player color") + words(1, 0)
    materials = words(1, 0) + b"\1" + text(b"skin") + words(2) + words(0) + b"\2"
    vertices = b"".join(words(point) + SIGNALLING_NAN for point in (0, 0, 1, 2))
    frame = floats(9, *np.ravel(POINTS)) + struct.pack("<4H", 1, 2, 3, 10085) + floats(7, 8, 9, *MATRIX, *range(6))
    body = b"\x2a" + words(11, 12, 13) + corners + group + materials + vertices + text(b"attack") + frame
    return head + body + b"".join(children)


def random_model(generator, depth=0):
    """Its counts agree with its lists, and all else is noise."""
    noise = generator.bytes
    vertices, tags, materials, frames, lists, points, triangles = generator.integers(4, size=7).tolist()
    children = [random_model(generator, depth + 1) for _ in range(generator.integers(3 - depth))]
    if generator.random() < 0.5:
        parts = [b"SSMF\2\0\0\0", noise(4), words(vertices, tags, materials, frames, len(children), lists)]
        parts += [text(noise(3)), noise(12), *(words(count) + noise(12 * count) for count in range(lists))]
        parts += [text(noise(2)) + noise(12 + 8 * lists) + text(b"") for _ in range(materials)]
        frame_bytes = 92 + 32 * vertices + 12 * tags
    else:
        parts = [b"SSMF\1\0\3\0", words(frames, materials, points, triangles, lists, vertices, tags, len(children))]
        parts += [text(noise(3)), noise(13 + 4 * points + 120 * triangles)]
        parts += [text(noise(2)) + words(count) + noise(4 * count) for count in range(lists)]
        parts += [words(1) + noise(4) + bytes([n]) + (text(b"a") + noise(4)) * (n == 1) for n in range(materials)]
        parts.append(noise(8 * vertices))
        frame_bytes = 92 + 12 * points + 2 * vertices + 12 * tags
    return b"".join([*parts, text(noise(2)) * tags, noise(frames * frame_bytes), *children])


def test_every_field_of_a_new_model_is_decoded(tmp_path):
    file = opened(tmp_path, "a.cem", new_model() + bytes(12))
    model = file.value.model
    (material,), (frame,) = model.materials, model.frames
    assert (model.name, model.centre.tolist(), model.tag_names) == (b"Scene Root", [1, 2, 3], [b"attack"])
    assert [lod.triangles.tolist() for lod in model.lods] == [[[0, 1, 2]], []]
    assert (material.name, material.image, material.texture_name) == (b"player color", 4, b"art.tga")
    assert (material.triangle_ranges.tolist(), material.first_vertex, material.vertex_count) == ([(0, 1), (0, 0)], 0, 3)
    assert (frame.vertices["position"][1].tolist(), frame.vertices["uv"][1].tolist()) == ([1, 0, 0], [0.25, 0.75])
    assert (frame.radius, frame.tags.tolist(), frame.matrix[:3, 3].tolist()) == (9, [[7, 8, 9]], [5, 6, 7])
    assert (frame.box_minimum.tolist(), frame.box_maximum.tolist()) == ([-1, -2, -3], [4, 5, 6])
    assert file.parsed.fields.opaque_bytes() == 12


def test_every_field_of_an_old_model_is_decoded(tmp_path):
    file = opened(tmp_path, "a.cem", old_model())
    model = file.value.model
    assert (model.triangles["vertex"].tolist(), model.triangles["uv"][0, 2].tolist()) == ([[1, 2, 3]], [3, 0.5])
    assert (model.groups[0].name, model.vertices["point"].tolist()) == (b"player color", [0, 0, 1, 2])
    assert (model.materials[0].texture.name, model.materials[1].texture) == (b"skin", None)
    assert (model.frames[0].normal_codes[3], model.frames[0].tags.tolist()) == (10085, [[7, 8, 9]])
    assert file.parsed.fields.opaque_bytes() == 1 + 3 * 4 + 3 * 16 + 4 + 4 * 4


@pytest.mark.parametrize(
    "data", [new_model(old_model(), new_model(name=b"")), old_model(new_model()) + b"tail", new_model(triangle_count=0)]
)
def test_quirks_are_written_back(tmp_path, data):
    report = report_of(tmp_path, "A.CEM", data)
    assert (report.identical, report.warnings, report.counts) == (True, [], {"models": 1})


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_random_models_are_written_back_and_exported(tmp_path):
    files = {f"{seed}.cem": random_model(np.random.default_rng(seed)) + bytes(seed % 3) for seed in range(60)}
    manifest, _ = exported(tmp_path, files, jobs=1)
    assert {each.name: (each.identical, each.error) for each in manifest.files} == dict.fromkeys(files, (True, None))


def test_changing_a_field_changes_only_its_bytes(tmp_path):
    file = opened(tmp_path, "a.cem", new_model(old_model()))
    file.value.model.frames[0].vertices["position"][1, 0] = 50
    at = file.data.index(floats(1, 0, 0) + SIGNALLING_NAN)
    assert file.pipeline.write(file.value) == file.data[:at] + floats(50) + file.data[at + 4 :]


def test_counts_follow_their_lists(tmp_path):
    file = opened(tmp_path, "a.cem", new_model(old_model()))
    model = file.value.model
    model.name, model.children, model.tag_names, model.frames[0].tags = b"x", [], [], []
    assert file.pipeline.write(file.value) == new_model(name=b"x", tags=())
    model.lods[0].triangles, model.frames[0].vertices = np.zeros((5, 3)), model.frames[0].vertices[:2]
    assert file.pipeline.write(file.value)[8:16] == words(5, 2)


def test_a_later_version_is_refused_by_name(tmp_path):
    error = report_of(tmp_path, "a.cem", b"SSMF\5\0\0\0" + bytes(99)).error
    assert "offset 4 (model): expected version 2.0 or 1.3, but found version 5.0" in error


@pytest.mark.parametrize(
    ("data", "offset"),
    [*((new_model(), at) for at in range(12, 40, 4)), *((old_model(), at) for at in range(8, 44, 4))],
    ids=lambda each: len(each) if isinstance(each, bytes) else each,
)
def test_a_lying_count_is_refused(tmp_path, data, offset):
    error = report_of(tmp_path, "a.cem", data[:offset] + b"\xff" * 4 + data[offset + 4 :]).error
    assert "bytes before the end" in error


def test_endless_nesting_is_refused(tmp_path):
    assert "nested 64 deep" in report_of(tmp_path, "a.cem", new_model(b"") * 500).error


def test_an_index_out_of_range_is_a_warning(tmp_path):
    report = report_of(tmp_path, "a.cem", new_model(new_model(last_index=3)))
    assert report.identical
    assert report.warnings == ["model.children[0]: materials[0] has 1 of 1 triangles out of range, which are left out"]


def test_the_rock_of_hex_digits_is_no_model_and_no_failure(tmp_path):
    manifest, _ = exported(tmp_path, {"amb_rock.cem": b"0123456789ABCDEF01234567", "a.cem": new_model()}, jobs=1)
    assert [(each.name, each.ok) for each in manifest.files] == [("a.cem", True)]


@pytest.mark.parametrize("data", [new_model(old_model()), old_model(new_model())], ids=["new", "old"])
def test_damage_is_handled(tmp_path, data):
    assert_damage_is_handled(tmp_path, "a.cem", data, count=150)


@pytest.mark.excused
@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the modders' samples are absent; name them in LASTRO_SAMPLES")
@pytest.mark.parametrize(
    ("name", "triangles"), [("flat_model_decompressed", 2), ("test_1", 2), ("triangle2", 1), ("triangle3", 1)]
)
def test_the_modders_samples_are_wholly_understood(tmp_path, name, triangles):
    data = (SAMPLES / f"{name}.cem").read_bytes()
    (report,) = exported(tmp_path, {"a.cem": data}, jobs=1)[0].files
    assert (report.identical, report.opaque_bytes, report.warnings, len(report.exports)) == (True, 0, [], 2)
    model = opened(tmp_path, "a.cem", data).value.model
    frame = model.frames[0]
    assert (model.name, len(model.lods[0].triangles)) == (b"Scene Root", triangles)
    assert np.array_equal(frame.matrix, np.eye(4))
    assert np.array_equal(frame.vertices["position"].max(axis=0), frame.box_maximum)
