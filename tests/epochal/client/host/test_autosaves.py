"""An autosave is written on another thread while the game goes on."""

from threading import Event

import pytest
from games import random_command_match

from epochal.client.host.game import HostedGame
from epochal.client.host.host import GameHost
from epochal.client.host.messages import LeaveGame, Notification
from epochal.match import saves
from epochal.match.snapshot_buffer import SnapshotBuffer


def open_host(folder):
    sent = []
    host = GameHost(sent.append, folder)
    host.open_game(HostedGame(random_command_match(1, seconds=20), "red"))
    host.step()
    return host, sent


def test_it_holds_the_tick_at_which_it_began_however_late_it_is_written(tmp_path, monkeypatch):
    host, _ = open_host(tmp_path)
    may_write, write, loaded = Event(), saves.write, []

    def late_write(contents, path):
        assert may_write.wait(60)
        write(contents, path)
        loaded.append(saves.load(path).state_hash())

    monkeypatch.setattr(saves, "write", late_write)
    match = host.game.match
    first_hash = match.state_hash()
    host.prepare_autosave()
    host._writer.submit(int).result()
    host.begin_autosave()
    for _ in range(100):
        host.step()
        host.prepare_autosave()
        host.begin_autosave()
    may_write.set()
    host.handle(LeaveGame())
    assert loaded == [first_hash, match.state_hash()]
    assert len(list(tmp_path.iterdir())) == 1


def test_a_failure_is_told_and_the_next_autosave_tries_again(tmp_path):
    (folder := tmp_path / "saves").touch()
    host, sent = open_host(folder)
    host.autosave()
    assert [each for each in sent if isinstance(each, Notification) and "autosave failed" in each.text]
    folder.unlink()
    host.autosave()
    assert saves.load(next(folder.iterdir())).tick == 1


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_a_snapshot_is_whole_however_little_memory_was_reserved(tmp_path, share):
    match, buffer = random_command_match(1, seconds=20), SnapshotBuffer()
    buffer.reserve(int(share * saves.snapshot_bytes(match)))
    contents, expected = saves.snapshot(match, buffer), match.state_hash()
    match.run_to(50)
    saves.write(contents, tmp_path / "game.epochal")
    assert saves.load(tmp_path / "game.epochal").state_hash() == expected
