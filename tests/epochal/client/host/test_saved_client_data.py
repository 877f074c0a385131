"""A save whose client arrays are damaged, or whose replay would differ, is refused with a message."""

import numpy as np
import pytest
from client_driver import ClientDriver

from epochal.client.host.messages import LoadGame, SaveGame
from epochal.client.host.saved_client_data import ClientSaveState
from epochal.client.world.gates import GateShape
from epochal.data.errors import GameError
from epochal.match import saves


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saves")
    client = ClientDriver.with_entities(folder, ("blue", "Gate - Copper", [0.5, 20.5]), ("blue", "Citizen", [3, 20]))
    client.connection.send(SaveGame(folder / "good.epochal"))
    return client, dict(client.match.client_arrays), folder


BAD_FIELDS = [
    *(("type", value) for value in (0, 1, 60_000)),
    *(("x", value) for value in (-1, 64, np.nan, np.inf)),
    *(("links", value) for value in (512, GateShape(2, 2, False).links)),
    *[("player", 3), ("epoch", 40), ("progress", np.nan), ("id", -5)],
]
BAD_ARRAYS = [
    *(("seat", np.array(value)) for value in ([3, 0], [-1, 0], [1], [1.5, 0], [[1, 0]], ["a", "b"])),
    *((name, np.zeros(3)) for name in ("history", "remembered", "remembered_sites", "group_1", "group_x")),
    ("remembered", np.array(1)),
    *((name, np.zeros(3)) for name in ("totals", "view", "civilisations")),
    ("view", np.full(6, np.nan)),
    ("history", None),
    ("seat", None),
]


def test_damaged_arrays_are_refused(played):
    client, good, _ = played
    cases = list(BAD_ARRAYS)
    for field, value in BAD_FIELDS:
        cases.append(("remembered", records := good["remembered"].copy()))
        records[field] = value
    for name, array in cases:
        client.match.client_arrays = {key: each for key, each in (good | {name: array}).items() if each is not None}
        with pytest.raises(GameError, match="is damaged"):
            ClientSaveState.from_match(client.match)
    client.match.client_arrays = good
    assert np.array_equal(ClientSaveState.from_match(client.match).remembered_buildings, good["remembered"])


def test_arrays_with_the_fields_of_an_older_save_still_open(played):
    client, good, _ = played
    floats = ("x", "y", "from_x", "from_y", "heading", "from_heading", "radius", "health", "progress")
    codes = ("type", "player", "kind", "epoch", "action", "links")
    shape = np.dtype([("id", "i4"), *((name, "f4") for name in floats), *((name, "u1") for name in codes)], align=True)
    older = good["remembered"][list(shape.names)].astype(shape)
    client.match.client_arrays = {"seat": good["seat"], "history": good["history"], "remembered": older}
    assert np.array_equal(ClientSaveState.from_match(client.match).remembered_buildings, good["remembered"])


@pytest.mark.parametrize(
    ("as_replay", "message"),
    [(False, "The file bad.epochal is damaged"), (True, "This game was begun in another version")],
)
def test_the_window_says_why(played, as_replay, message):
    client, good, folder = played
    client.match.client_arrays, client.match.simulation_version = good | {"seat": np.array([7, 0])}, 1
    saves.save(client.match, folder / "bad.epochal")
    client.app.menus.request_game(LoadGame(folder / "bad.epochal", as_replay))
    client.app.update(0)
    assert client.control("message").text.startswith(message) and not client.control("message").is_clipped
