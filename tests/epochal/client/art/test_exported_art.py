"""From the made-up install, through the pipelines, to models."""

import io
import json
import random
import shutil
import struct

import numpy as np
import pytest
from PIL import Image

from epochal.client.art.exported import fitting
from epochal.client.art.exported import gltf as exported_gltf
from epochal.client.art.exported import mesh as exported_mesh
from epochal.client.art.exported.library import ExportedArt
from epochal.client.art.exported.texture_atlas import ATLAS_SIDE_MAX, AtlasImage, pack
from epochal.client.art.procedural import OwnArt
from epochal.client.world.scene import EntityAction
from epochal.data.errors import GameError
from epochal.data.load import load_rules
from lastro.originals.empire_earth.sample_install import write_install
from lastro.originals.empire_earth.textures.samples import GRAIN_LEVELS, SWATCHES
from lastro.pipelines import Options, run

RULES = load_rules()
OWN = OwnArt(RULES)
SWORDSMAN = "data/models/men_swordsman_00.cem.glb"
SHEEP = "data/models/amb_sheep_00.cem.glb"


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    made = tmp_path_factory.mktemp("exported")
    write_install(made / "game", is_full=False)
    run(made / "game", made / "exports", Options(jobs=1, pipelines=("cem", "sst", "art")))
    return made / "exports"


@pytest.fixture(scope="module")
def art(exports):
    return ExportedArt(exports, OWN, RULES)


@pytest.fixture
def folder(exports, tmp_path):
    return shutil.copytree(exports, tmp_path / "exports")


def art_with_clubman(folder, **looks):
    """A list of the user's own, in which the Clubman wears the swordsman unless `looks` says otherwise."""
    (folder / "art.json").write_text(json.dumps({"format": 1, "types": {"clubman": [{"model": SWORDSMAN} | looks]}}))
    return ExportedArt(folder, OWN, RULES)


def edit_gltf(file, change):
    data = file.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    document = json.loads(data[20:end])
    change(document)
    text = json.dumps(document).encode()
    rest = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
    file.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(rest)) + rest)


def texels(texture, positions):
    columns, rows = (positions * texture.shape[1::-1]).astype(int).T
    return texture[rows, columns]


def painted(mesh, swatch):
    """Which vertices have that swatch of the made-up textures."""
    found = texels(mesh.texture, mesh.uvs)[:, :3].astype(int)
    return np.abs(found - SWATCHES[swatch]).max(axis=1) <= GRAIN_LEVELS


def frames_of(mesh, action):
    return mesh.frames[mesh.clips[action].first :][: mesh.clips[action].count]


def volume(mesh):
    return np.linalg.det(mesh.frames[0][mesh.triangles]).sum() / 6


def png(pixels):
    data = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(data, "PNG")
    return data.getvalue()


def test_every_listed_type_is_exported_and_the_rest_are_procedural(art, caplog):
    exported = [name for name in RULES.types if art.model(name, 0) is not OWN.model(name, 0)]
    assert {"Citizen", "Clubman", "Spearman", "House", "Tree", "Goat"} <= set(exported) and "Barracks" not in exported
    assert art.summary.startswith(f"{len(exported)} of {len(RULES.types)} types have exported models")
    assert art.model("House", 0) is art.model("House", 3)
    assert caplog.messages == []


def test_a_type_changes_its_model_in_the_epoch_that_the_tables_say(art):
    assert art.model("Granary", 0) is art.model("Granary", 4)
    assert art.model("Granary", 5) is art.model("Granary", 13)
    has_door = [painted(art.model("Granary", epoch).levels[0], "wood").any() for epoch in (4, 5)]
    assert has_door == [True, False]


def test_a_swordsman_stands_on_the_ground_and_faces_along_x_with_the_sword_on_his_right(art):
    mesh = art.model("Clubman", 0).levels[0]
    ahead, right, _ = mesh.frames[0, painted(mesh, "steel")].mean(axis=0)
    assert ahead > 0.05 and right > 0.05
    assert mesh.frames[0, :, 2].min() == pytest.approx(0, abs=0.01)
    assert volume(mesh) > 0


def test_only_the_tunic_takes_the_players_colour(art):
    mesh = art.model("Clubman", 0).levels[0]
    assert (mesh.colors[:, :3] == 255).all()
    assert np.array_equal(mesh.colors[:, 3] == 255, painted(mesh, "white")) and mesh.colors[:, 3].any()


def test_a_building_fills_its_footprint_and_a_unit_is_about_as_tall_as_epochals_own(art):
    extent = np.ptp(art.model("House", 0).levels[0].frames[0, :, :2], axis=0).max()
    assert 0.9 < extent / RULES.buildings["House"].footprint_tiles <= 1
    assert art.model("Citizen", 0).height == pytest.approx(OWN.model("Citizen", 0).height, rel=0.3)


def test_clips_keep_their_time_and_move_the_right_parts(art):
    mesh = art.model("Clubman", 0).levels[0]
    assert (mesh.clips[EntityAction.WALK].count, mesh.clips[EntityAction.WALK].duration_s) == (8, pytest.approx(0.8))
    legs, sword = painted(mesh, "wood"), painted(mesh, "steel")
    walk, attack = (np.ptp(frames_of(mesh, action), axis=0) for action in (EntityAction.WALK, EntityAction.ATTACK))
    assert walk[legs].max() > 0.1 and attack[legs].max() == 0 and attack[sword].max() > 0.1


def test_a_part_that_spins_is_placed_by_its_matrix(art):
    mesh = art.model("Granary", 5).levels[0]
    sails = frames_of(mesh, EntityAction.IDLE)[:, painted(mesh, "white") & (mesh.colors[:, 3] == 0)]
    assert np.ptp(sails, axis=0).max() > 0.5
    assert np.ptp(sails.mean(axis=1), axis=0).max() < 0.001 and sails.mean(axis=(0, 1))[2] > 1


def test_a_model_with_no_death_falls_over(art):
    dying = frames_of(art.model("Clubman", 0).levels[0], EntityAction.DIE)
    assert dying[-1, :, 2].max() < 0.5 * dying[0, :, 2].max()


def test_a_long_clip_is_resampled(folder, monkeypatch):
    whole = art_with_clubman(folder, scale=1).model("Clubman", 0).levels[0]
    monkeypatch.setattr(exported_mesh, "CLIP_FRAMES_MAX", 4)
    short = art_with_clubman(folder, scale=1).model("Clubman", 0).levels[0]
    assert short.clips[EntityAction.WALK].duration_s == whole.clips[EntityAction.WALK].duration_s
    assert frames_of(short, EntityAction.WALK) == pytest.approx(frames_of(whole, EntityAction.WALK)[::2], abs=1e-4)


def test_plainer_levels_keep_to_epochals_budgets_and_to_the_shape(art):
    (near, middle, far), own = art.model("Citizen", 0).levels, OWN.model("Citizen", 0).levels
    assert 20 < len(middle.triangles) <= len(own[1].triangles) < len(near.triangles)
    assert middle.texture is near.texture and middle.colors[:, 3].any()
    assert np.ptp(middle.frames[0, :, 2]) == pytest.approx(np.ptp(near.frames[0, :, 2]), rel=0.2)
    assert far is own[2]


def test_a_model_that_would_lose_too_much_takes_epochals_middle_level(folder, monkeypatch):
    monkeypatch.setattr(fitting, "KEPT_SHARE_MIN", 0.99)
    assert art_with_clubman(folder).model("Clubman", 0).levels[1] is OWN.model("Clubman", 0).levels[1]


def test_a_list_may_set_the_scale_the_turn_and_a_texture_for_each_image(folder):
    for name, color in {"red": (200, 0, 0), "green": (0, 200, 0)}.items():
        (folder / f"{name}.png").write_bytes(png([[color]]))
    plain = art_with_clubman(folder, scale=1).model("Clubman", 0).levels[0]
    mesh = (
        art_with_clubman(folder, scale=2, turn_degrees=90, textures=["red.png", "green.png"])
        .model("Clubman", 0)
        .levels[0]
    )
    assert mesh.frames[0] == pytest.approx(plain.frames[0][:, [1, 0, 2]] * (-2, 2, 2), abs=1e-5)
    expected = np.where(mesh.colors[:, 3:] > 0, (0, 200, 0, 255), (200, 0, 0, 255))
    assert np.array_equal(texels(mesh.texture, mesh.uvs), expected)


def test_a_clip_from_another_file_shows_only_that_file(folder):
    mesh = art_with_clubman(folder, clips={"move": {"model": SHEEP}}).model("Clubman", 0).levels[0]
    standing, walking = (frames_of(mesh, action)[0].any(axis=1) for action in (EntityAction.IDLE, EntityAction.WALK))
    assert np.array_equal(standing, ~walking)
    assert painted(mesh, "steel")[standing].any() and not painted(mesh, "steel")[walking].any()


def test_a_mirrored_part_still_faces_outwards(folder):
    edit_gltf(folder / SWORDSMAN, lambda document: document["nodes"][0].update(scale=[-1, 1, 1]))
    assert volume(art_with_clubman(folder).model("Clubman", 0).levels[0]) > 0


def test_an_atlas_keeps_pictures_that_repeat_and_their_holes():
    generator = np.random.default_rng(0)
    pictures = [generator.integers(256, size=(side, 2 * side, 4)) for side in (4, 16, 32)]
    steps = [generator.integers(-2 * len(each), 3 * len(each), size=(50, 2)) for each in pictures]
    positions = [(at + 0.5) / each.shape[1::-1] for at, each in zip(steps, pictures, strict=True)]
    expected = [texels(each, at % 1) for at, each in zip(positions, pictures, strict=True)]
    assert np.array_equal(
        texels(*pack([AtlasImage(png(each), False) for each in pictures], positions)), np.vstack(expected)
    )


def test_an_atlas_has_a_largest_size():
    atlas, _ = pack([AtlasImage(png(np.zeros((2000, 3000, 3))), True)], [np.array([[0, 0], [700.0, 3]])])
    assert max(atlas.shape) <= ATLAS_SIDE_MAX


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "art.json: it is not JSON"),
        ("[]", "art.json: input should be a valid dictionary"),
        ('{"format": 2, "more": 1}', "it has format 2, and this Epochal reads 1"),
        ('{"format": 1, "types": {"Clubmen": []}}', "did you mean 'Clubman'"),
        ('{"format": 1, "types": {"Clubman": [{"model": "a", "size": 1}]}}', "art.json: types.Clubman.0.size: extra"),
        ('{"format": 1, "types": {"Clubman": [{"model": "../a.glb"}]}}', "'../a.glb', which is not inside"),
        ('{"format": 1, "types": {"Clubman": [{"model": "a", "textures": ["/a"]}]}}', "is not inside"),
    ],
)
def test_a_bad_list_is_refused_with_the_reason(tmp_path, text, message):
    (tmp_path / "art.json").write_text(text)
    with pytest.raises(GameError, match=message):
        ExportedArt(tmp_path, OWN, RULES)


def test_a_wrong_folder_is_refused_with_the_remedy(exports):
    for wrong in exports / "nowhere", exports.with_name("game"):
        with pytest.raises(GameError, match="lastro pipeline run"):
            ExportedArt(wrong, OWN, RULES)


FAULTS = {
    "there is no such file": lambda file: file.unlink(),
    "not a binary glTF": lambda file: file.write_bytes(b"SSMF"),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:-100]),
    "a picture is damaged": lambda file: file.write_bytes(file.read_bytes().replace(b"IHDR", b"XXXX")),
    "in the scene twice": lambda file: edit_gltf(file, lambda gltf: gltf["nodes"][0].update(children=[0])),
    "reaches outside": lambda file: edit_gltf(file, lambda gltf: gltf["accessors"][0].update(count=10**9)),
    "it is damaged": lambda file: edit_gltf(file, lambda gltf: gltf.pop("meshes")),
    "it has no area": lambda file: edit_gltf(file, lambda gltf: gltf["nodes"][0].update(scale=[0, 0, 0])),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_bad_model_warns_once_and_gives_way_to_epochals_own(folder, caplog, reason):
    FAULTS[reason](folder / SWORDSMAN)
    art = art_with_clubman(folder)
    assert all(art.model("Clubman", epoch) is OWN.model("Clubman", epoch) for epoch in (0, 0, 5))
    (message,) = caplog.messages
    assert reason in message and "men_swordsman_00" in message


def test_a_huge_model_is_refused(folder, caplog, monkeypatch):
    art_with_clubman(folder, scale=500).model("Clubman", 0)
    monkeypatch.setattr(exported_gltf, "TRIANGLES_MAX", 50)
    art_with_clubman(folder).model("Clubman", 0)
    assert [each.partition("over the limit of ")[2][:3] for each in caplog.messages] == ["20;", "50;"]


@pytest.mark.filterwarnings("error")
def test_no_damage_to_a_model_gets_as_far_as_the_game(folder, caplog):
    sound, generator = (folder / SWORDSMAN).read_bytes(), random.Random(1)

    def spoil(document):
        branch = document
        while True:
            key = generator.choice(list(branch) if isinstance(branch, dict) else range(len(branch)))
            if not (branch[key] and isinstance(branch[key], dict | list)) or generator.random() < 0.1:
                branch[key] = generator.choice([None, -1, 0, 3, 10**12, 1e308, float("nan"), "x", [], {}])
                return
            branch = branch[key]

    for _ in range(150):
        (folder / SWORDSMAN).write_bytes(sound)
        edit_gltf(folder / SWORDSMAN, spoil)
        for mesh in art_with_clubman(folder).model("Clubman", 0).levels:
            assert np.isfinite(mesh.frames).all() and mesh.triangles.max() < len(mesh.colors) == mesh.frames.shape[1]
    assert len(caplog.messages) > 30
