"""The exports are read here with `struct` and `json` alone, and by Khronos's validator."""

import io
import json
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pipeline_tools import damaged, exported

from lastro.originals.empire_earth.models import cem, parts
from lastro.originals.empire_earth.models.samples import samples as model_samples
from lastro.originals.empire_earth.tables.container import write_table
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.originals.empire_earth.textures.samples import samples as texture_samples
from lastro.pipelines import layout

VALIDATOR = Path(__file__).parents[5] / ".node/node_modules/gltf-validator"
VALIDATE = """
const [validator, ...paths] = process.argv.slice(1);
const check = async path => {
    const report = await require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(path)));
    return report.issues.messages.filter(each => each.severity <= 1).map(each => ({path, ...each}));
};
Promise.all(paths.map(check)).then(found => console.log(JSON.stringify(found)));
"""
SAMPLES = model_samples(np.random.default_rng(1), is_full=False)
FIGURE, OLD_FIGURE, TANK = "men_swordsman_00", "men_monk_00", "tnk_tank_00"
MATRICES = {
    "turned": [[0, -2, 0, 1], [2, 0, 0, 2], [0, 0, 3, 3]],
    "mirrored": [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 1, 1]],
    "sheared": [[1, 0.5, 0, 1], [0, 1, 0.2, 0], [0, 0, -2, 0]],
    "flat": [[0, 0, 0, 1]] * 3,
}


class Glb:
    def __init__(self, data):
        (size,) = struct.unpack_from("<I", data, 12)
        self.json, self._blob = json.loads(data[20 : 20 + size]), data[28 + size :]
        self.clips = {each["name"]: each for each in self.json.get("animations", [])}

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self._blob[view["byteOffset"] :][: view["byteLength"]]

    def array(self, index):
        accessor = self.json["accessors"][index]
        kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        width = 1 if accessor["type"] == "SCALAR" else int(accessor["type"][-1])
        data = self.view(accessor["bufferView"])
        return np.frombuffer(data, kind, accessor["count"] * width, accessor["byteOffset"]).reshape(-1, width)

    def image(self, material):
        texture = self.json["textures"][material["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
        return Image.open(io.BytesIO(self.view(self.json["images"][texture["source"]]["bufferView"])))

    def posed(self, clip, key):
        """The corners of all triangles, and the tags, in the scene at a key of a clip."""
        nodes = [dict(each) for each in self.json["nodes"]]
        for channel in self.clips[clip]["channels"]:
            sampler = self.clips[clip]["samplers"][channel["sampler"]]
            values = self.array(sampler["output"]).reshape(len(self.array(sampler["input"])), -1)
            nodes[channel["target"]["node"]][channel["target"]["path"]] = values[key]
        corners, tags = [], []
        for node, matrix in walk(nodes, self.json["scenes"][0]["nodes"][0], np.eye(4)):
            tags += [matrix[:3, 3]] * (node["extras"]["kind"] == "tag")
            for primitive in self.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
                points = self.array(primitive["attributes"]["POSITION"])
                for weight, target in zip(node.get("weights", ()), primitive.get("targets", ()), strict=True):
                    points = points + weight * self.array(target["POSITION"])
                corners.append(moved(points, matrix)[self.array(primitive["indices"]).ravel()])
        return np.concatenate(corners), np.array(tags)


def walk(nodes, index, parent):
    node, matrix = nodes[index], np.eye(4)
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    matrix[:3, 3] = node["translation"]
    yield node, parent @ matrix
    for child in node.get("children", ()):
        yield from walk(nodes, child, parent @ matrix)


def moved(points, matrix):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def as_stored(model, number):
    """As `Glb.posed`, but from a 2.0 model and with Z up."""
    frame = model.frames[min(number, len(model.frames) - 1)]
    corners, tags = [], [frame.tags]
    for material in model.materials:
        first, count = material.triangle_ranges[0]
        indices = model.lods[0].triangles[first : first + count].ravel()
        corners.append(frame.vertices["position"][material.first_vertex + indices])
    for child_corners, child_tags in (as_stored(child, number) for child in model.children):
        corners.append(child_corners)
        tags.append(child_tags)
    return moved(np.concatenate(corners), frame.matrix), moved(np.concatenate(tags), frame.matrix)


def y_up(points):
    return points[:, [0, 2, 1]] * (1, 1, -1)


def sample(name):
    return layout.read(cem.FILE, SAMPLES[f"models/{name}.cem"])[0].model


def as_bytes(model):
    return layout.write(cem.FILE, {"model": model, "trailing": b""})


def graphics(*rows):
    table = DataTable.blank("dbgraphics", len(rows))
    for number, row in enumerate(rows):
        table.texts[number].update({name: value for name, value in row.items() if isinstance(value, bytes)})
        for slot, values in row.get("clips", {}).items():
            for name, value in zip(("first_frame", "last_frame", "frame_ms"), values, strict=True):
                table.rows[f"anim_{slot}_{name}"][number] = value
    return {"Data/db/dbgraphics.dat": write_table(table)}


def pixel(red):
    return struct.pack("<2xB9xHHBB3B", 2, 1, 1, 24, 0, 0, 0, red)


def sst(*reds):
    return struct.pack("<BBIII", 0, 1, len(reds), 1, 1) + b"".join(b"\0" + pixel(each) for each in reds)


def export(tmp_path, model, others=None):
    manifest, out = exported(tmp_path, {"Data/Models/A.cem": as_bytes(model), **(others or {})}, jobs=1)
    (report,) = (each for each in manifest.files if each.name == "data/models/a.cem")
    assert report.ok, report.error
    return Glb((out / "data/models/a.cem.glb").read_bytes()), report.warnings


def tank_with(matrix):
    model = sample(TANK)
    model.children[0].frames[5].matrix[:3] = matrix
    return model


def odd_models():
    odd = {name: sample(FIGURE) for name in ("normals", "positions", "empty", "no frames", "ranges")}
    for frame in odd["normals"].frames:
        frame.vertices["normal"][::2], frame.vertices["normal"][1::4] = np.nan, 0
    odd["positions"].frames[0].vertices["position"][3] = np.nan, np.inf, 3e38
    odd["positions"].frames[1].matrix[:] = odd["positions"].frames[0].vertices["uv"][2] = np.nan
    odd["empty"].materials[0].triangle_ranges[0] = 0, 0
    odd["no frames"].frames = []
    odd["ranges"].materials[0].vertex_count, odd["ranges"].materials[1].vertex_count = 3, 10**9
    return odd | {name: tank_with(matrix) for name, matrix in MATRICES.items()}


@pytest.mark.parametrize("name", ["figure", "still child", *MATRICES])
def test_each_frame_stands_where_the_model_has_it(tmp_path, name):
    model = tank_with(MATRICES[name]) if name in MATRICES else sample(FIGURE if name == "figure" else TANK)
    if name == "still child":
        model.children[0].frames = model.children[0].frames[3:4]
        model.frames[5].tags += 1
    glb, warnings = export(tmp_path, model)
    assert (list(glb.clips), warnings) == (["all"], [])
    for frame in (0, 5, 10, 23):
        for found, stored in zip(glb.posed("all", frame), as_stored(model, frame), strict=True):
            assert found == pytest.approx(y_up(stored), abs=1e-5)


def test_an_old_model_has_its_triangles_and_its_player_colour(tmp_path):
    model = sample(OLD_FIGURE)
    glb, _ = export(tmp_path, model)
    stored = model.frames[10].points[model.vertices["point"][model.triangles["vertex"].ravel()]]
    assert glb.posed("all", 10)[0] == pytest.approx(y_up(stored), abs=1e-5)
    tinted = glb.json["meshes"][0]["primitives"][1]
    material = glb.json["materials"][tinted["material"]]
    assert (material["name"], material["extras"]) == ("player color", {"player_color": True, "image": 0})
    uvs = glb.array(tinted["attributes"]["TEXCOORD_0"])[glb.array(tinted["indices"]).ravel()]
    assert np.array_equal(uvs, model.triangles["uv"][model.groups[1].triangles].reshape(-1, 2))


def test_a_turret_is_marked_and_its_matrices_are_not_blended(tmp_path):
    glb, _ = export(tmp_path, sample(TANK))
    clip = glb.clips["all"]
    ways = {each["target"]["path"]: clip["samplers"][each["sampler"]]["interpolation"] for each in clip["channels"]}
    assert ways == {"rotation": "STEP", "weights": "LINEAR", "translation": "LINEAR"}
    assert [each["name"] for each in glb.json["nodes"] if each["extras"].get("motion") == "turret"] == ["turret_01"]


def test_bad_normals_are_computed(tmp_path):
    glb, _ = export(tmp_path, odd_models()["normals"])
    normals = glb.array(glb.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"])
    assert normals == pytest.approx(y_up(sample(FIGURE).frames[0].vertices["normal"][: len(normals)]), abs=1e-5)


def test_clips_are_named_timed_and_clamped(tmp_path):
    clips = {0: (20, 40, 50), 13: (8, 15, 80), 5: (30, 30, 10), 4: (-1, -1, 100), 3: (1, 2, 10)}
    first = {"model": b"MODELS\\a", "clips": clips, "slot_3_model": b"models\\other"}
    second = {"model": b"b", "slot_2_model": b"A.CEM", "clips": {2: (1, 3, 0), 7: (0, 5, 10)}}
    glb, _ = export(tmp_path, sample(FIGURE), graphics(first, second))
    seconds = {name: glb.array(clip["samplers"][0]["input"]).max() for name, clip in glb.clips.items()}
    assert seconds == pytest.approx({"move": 0.56, "attack": 0.15, "corpse": 0, "carry": 0.2})
    assert glb.posed("move", 2)[0] == pytest.approx(y_up(as_stored(sample(FIGURE), 10)[0]), abs=1e-5)


@pytest.mark.parametrize(
    ("row", "reds"),
    [
        ({"model": b"a", "texture": b"Textures\\Both"}, [1, 1]),
        ({"model": b"a", "texture": b"textures\\both.SST"}, [2, 3]),
        ({"model": b"a", "texture": b"one.tga"}, [4, 4]),
        ({"model": b"b", "texture": b"both", "slot_4_model": b"a", "slot_4_texture": b"one"}, [4, 4]),
        ({"model": b"b", "texture": b"one", "slot_4_model": b"a"}, [4, 4]),
        ({"model": b"b", "texture": b"both", "shadow_model": b"a", "shadow_texture": b"one"}, [4, 4]),
    ],
)
def test_the_texture_is_the_one_that_the_game_would_take(tmp_path, row, reds):
    textures = {"both.tga": pixel(1), "BOTH.sst": sst(2, 3), "one.sst": sst(4)}
    others = graphics(row) | {f"Data/Textures/{name}": data for name, data in textures.items()}
    glb, _ = export(tmp_path, sample(FIGURE), others)
    assert [glb.image(each).getpixel((0, 0))[0] for each in glb.json["materials"]] == reds


def test_a_missing_texture_is_a_warning(tmp_path):
    glb, warnings = export(tmp_path, sample(FIGURE), graphics({"model": b"a", "texture": b"gone"}))
    assert "images" not in glb.json
    assert warnings == ["its texture gone is missing or unreadable, so the model is exported without a texture"]


def test_an_export_has_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "FRAMES_MAX", 12)
    monkeypatch.setattr(parts, "ELEMENTS_MAX", 3100)
    glb, warnings = export(tmp_path, sample(FIGURE))
    assert [len(each["targets"]) for each in glb.json["meshes"][0]["primitives"]] == [11]
    assert ("first 12 of 24 frames" in warnings[0], "beyond 3,100" in warnings[1]) == (True, True)


def test_the_made_up_models_have_textures_clips_and_thumbnails(tmp_path):
    manifest, out = exported(tmp_path, SAMPLES | texture_samples(np.random.default_rng(1), is_full=False), jobs=1)
    assert all(each.identical and not each.warnings for each in manifest.files)
    glb = Glb((out / f"models/{FIGURE}.cem.glb").read_bytes())
    assert (list(glb.clips), len(glb.json["images"])) == (["idle", "move", "attack"], 1)
    with Image.open(out / f"models/{TANK}.cem.thumbnail.png") as thumbnail:
        assert 0.2 < np.mean(np.asarray(thumbnail)[..., 3] > 0) < 0.8


@pytest.mark.skipif(not (shutil.which("node") and VALIDATOR.is_dir()), reason="no gltf-validator; .ci/run installs it")
def test_khronos_finds_no_error_and_no_warning(tmp_path):
    files = SAMPLES | texture_samples(np.random.default_rng(1), is_full=False)
    files |= {f"{name}.cem": as_bytes(model) for name, model in odd_models().items()}
    for name in (OLD_FIGURE, TANK):
        files |= {f"{name}/{n}.cem": data for n, data in enumerate(damaged(SAMPLES[f"models/{name}.cem"], 1, 30))}
    paths = sorted(exported(tmp_path, files, jobs=1)[1].rglob("*.glb"))
    done = subprocess.run(["node", "-e", VALIDATE, VALIDATOR, *paths], capture_output=True, check=True, timeout=300)
    assert len(paths) > 30
    assert json.loads(done.stdout) == [[]] * len(paths)
