"""The commands of docs/epochal/how-to/original-models.md run on a sample install."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from epochal.cli import epochal
from epochal.client.world import camera
from lastro.originals.empire_earth.textures.samples import SWATCHES

SCENARIO = {
    "name": "a citizen chops beside a house",
    "seed": 1,
    "tuning": "scenario",
    "setup": {
        "map": {"size": [32, 32]},
        "players": {"blue": {}},
        "units": [
            {"player": "blue", "type": "House", "at": [16.5, 14.5]},
            {"tag": "tree", "type": "Tree", "at": [14.5, 16.5]},
            {"tag": "citizen", "player": "blue", "type": "Citizen", "at": [15.5, 16.5]},
        ],
    },
    "commands": [{"t": 0, "do": "gather", "units": "citizen", "target": "tree"}],
    "stop_when": "t > 10",
}
MAGENTA = 255, 0, 255
MOMENTS_S = 4.0, 4.2, 4.4
"""Within one swing, long after the citizen has reached the tree."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("screenshots")
    for words in ("sample", "empire-earth", "--out", "game"), ("run", "game", "--out", "exports"):
        command = [Path(sys.executable).with_name("lastro"), "pipeline", *words]
        subprocess.run(command, cwd=made, check=True, capture_output=True)
    (made / "scenario.json").write_text(json.dumps(SCENARIO))
    return made


def screenshot(folder, assets, at_s=0):
    words = ["screenshot", folder / "scenario.json", "--t", at_s, "--out", folder / "shot.png", "--no-hud"]
    words += ["--size", "640x360", "--at", 15.5, 15.5, "--distance", 7, *(["--assets", assets] if assets else [])]
    result = CliRunner().invoke(epochal, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    with Image.open(folder / "shot.png") as picture:
        return np.asarray(picture.convert("RGB"), float)


def coloured(picture, color):
    """Which pixels have the colour, however brightly they are lit."""
    lengths = np.linalg.norm(picture, axis=2) * np.linalg.norm(color)
    return picture @ color > np.cos(np.radians(8)) * lengths


def test_the_colours_of_the_exported_textures_are_drawn(folder):
    own, exported = (coloured(screenshot(folder, each), SWATCHES["tile"]).sum() for each in (None, folder / "exports"))
    assert exported > 2000 > 4 * own


@pytest.fixture
def outlines(folder, tmp_path, monkeypatch):
    """Gives the outline of one thing in the middle of the view, for each eighth of a turn of the camera."""

    def run(name, *eighths, **owner):
        assets, yaw = shutil.copytree(folder / "exports", tmp_path / "exports"), camera.YAW_DEFAULT
        (look,) = json.loads((assets / "data/db/art.json").read_bytes())["types"][name]
        for texture in look["textures"]:
            Image.new("RGB", (4, 4), MAGENTA).save(assets / texture)
        setup = SCENARIO["setup"] | {"units": [{"type": name, "at": [15.5, 15.5], **owner}]}
        (tmp_path / "scenario.json").write_text(json.dumps(SCENARIO | {"setup": setup, "commands": []}))
        for each in eighths:
            monkeypatch.setattr(camera, "YAW_DEFAULT", yaw + each * np.pi / 4)
            red, green, blue = screenshot(tmp_path, assets).transpose(2, 0, 1)
            yield np.minimum(red, blue) > 3 * green + 20

    return run


def test_a_house_with_no_back_shows_its_two_walls_from_each_corner(outlines):
    for outline in outlines("House", 0, 2, 4, player="blue"):
        assert (outline & outline[:, ::-1]).sum() > 0.95 * outline.sum() > 3000


def test_a_tree_that_is_a_flat_card_is_as_wide_from_every_side(outlines):
    widths = [outline.any(axis=0).sum() for outline in outlines("Tree", 0, 1, 2, 5)]
    assert min(widths) > 0.9 * max(widths) > 50


def test_a_working_citizen_moves_by_its_exported_clips_and_wears_an_edited_texture(folder, tmp_path):
    assets = shutil.copytree(folder / "exports", tmp_path / "exports")
    (look,) = json.loads((assets / "data/db/art.json").read_bytes())["types"]["Citizen"]
    Image.new("RGB", (4, 4), MAGENTA).save(assets / look["textures"][0])

    def pixels_moved():
        outlines = np.array([coloured(screenshot(folder, assets, each), MAGENTA) for each in MOMENTS_S])
        assert outlines.sum(axis=(1, 2)).min() > 150
        return (outlines != outlines[0]).any(axis=0).sum()

    with_clips = pixels_moved()
    model = assets / look["model"]
    model.write_bytes(model.read_bytes().replace(b'"animations"', b'"unanimated"'))
    assert with_clips > 30 > 3 * pixels_moved()
