"""What the list of saves shows, and deleting from it."""

import shutil
from pathlib import Path

import numpy as np
from client_driver import ClientDriver

from epochal.client.host.saving.save_summary import read_summary
from epochal.client.world.player_colors import PALETTES

OLD_SAVE = Path(__file__).parents[2] / "match" / "format-1-town.epochal"


def has_color(picture, name):
    return (np.abs(picture[..., :3] - np.array(PALETTES["standard"][name])).sum(axis=-1) < 30).any()


def test_a_save_shows_its_epoch_its_time_and_only_what_the_player_has_seen(tmp_path):
    client = ClientDriver.with_entities(tmp_path, ("blue", "Capitol", [20, 20]), ("blue", "House", [58, 40]), epoch=3)
    client.wait(2)
    client.key("F4", "F10", "L")
    assert client.control("list").state.content.details(0)[0] == "Bronze Age, 0:02"
    picture = read_summary(tmp_path / "Quick save.epochal").picture
    assert has_color(picture, "blue") and not has_color(picture, "red")


def test_an_old_save_is_listed_with_a_picture_and_opens(tmp_path):
    shutil.copy(OLD_SAVE, tmp_path)
    client = ClientDriver(tmp_path)
    client.key("L")
    text, picture = client.control("list").state.content.details(0)
    assert text == "Middle Ages, 1:50" and picture is not None
    client.key("Enter")
    assert client.match.tick // 20 == 110


def test_a_save_is_deleted_only_after_asking(tmp_path):
    (file := tmp_path / "Ruined.epochal").write_text("Not a game")
    client = ClientDriver(tmp_path)
    client.key("L")
    assert client.control("list").state.content.details(0) == ("This file is damaged", None)
    client.key("Delete")
    assert "Ruined" in client.control("message").text
    client.key("Escape")
    assert file.exists()
    client.key("Delete", "Enter")
    assert not file.exists() and not client.control("use").enabled and not client.control("delete").enabled
