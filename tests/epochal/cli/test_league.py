"""`epochal league`."""

import json

import pytest
from click.testing import CliRunner

from epochal.cli import epochal
from epochal.data.errors import GameError

TINY = "idle", "--minutes", "1", "--seeds", "2", "--epochs", "0", "--jobs", "1"
FOLDER = "runs/league/hard-idle-0-plains"


@pytest.fixture
def league(tmp_path, monkeypatch):
    """Runs the command in an empty folder, and returns its status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        done = CliRunner().invoke(epochal, ["league", *TINY, *words], catch_exceptions=False, standalone_mode=False)
        return done.return_value, done.stdout

    return run


def test_it_gives_win_rates_and_does_not_play_a_game_twice(league, tmp_path):
    status, printed = league("--json")
    document = json.loads(printed)
    rate = document["opponents"]["idle"]
    assert (status, document["verdict"], rate["games"], rate["undecided"], rate["low"]) == (1, "fail", 2, 2, 0)
    assert 0.5 < rate["high"] < 1
    journal = (tmp_path / FOLDER / "journal.jsonl").read_bytes()
    status, printed = league("--pass-percent", "0")
    assert (status, printed.splitlines()[1].split()[:5]) == (0, ["idle", "0", "0", "2", "0%"])
    assert (tmp_path / FOLDER / "journal.jsonl").read_bytes() == journal


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["trikle"], "did you mean 'trickle'"),
        (["--player", "hrad"], "did you mean 'hard'"),
        (["--player", "absent.py:Mine"], r"absent\.py cannot be read"),
        (["--epochs", "0,99"], "epoch.*99"),
        (["--maps", "planes"], "did you mean 'plains'"),
        (["--seeds", "many"], "seeds"),
        (["--out", "notes.txt/league"], "cannot be written"),
    ],
)
def test_bad_input_is_explained(words, message, league, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(GameError, match=message):
        league(*words)


@pytest.mark.parametrize("name", ["scenario.json", "runs.csv"])
def test_it_never_overwrites_a_file_of_the_user(name, league, tmp_path):
    (tmp_path / FOLDER).mkdir(parents=True)
    (tmp_path / FOLDER / name).write_text('{"name": "mine"}', encoding="utf-8")
    with pytest.raises(GameError, match="files that the league did not write"):
        league()
    assert (tmp_path / FOLDER / name).read_text(encoding="utf-8") == '{"name": "mine"}'
