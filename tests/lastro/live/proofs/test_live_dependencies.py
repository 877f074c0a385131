"""What makes a proof or a recording stale. No program runs."""

import ast
import json
import shutil
from pathlib import Path

import pytest
from live_workspace import LAYOUTS

from lastro.live.engine.description import ProfileEngine
from lastro.live.profile.loader import find_profile, pack, unpack
from lastro.live.proofs.dependencies import digests_of
from lastro.live.proofs.source_digests import canonical
from lastro.live.proofs.store import proof_status

ROOT = Path(__file__).parents[4]
SYMBOLS = "fare is_modal is_online set_seed tick ticks time_ms boats boat_by_id launch_boat handle scale crash hang"
SCRIPT = '''"""Helpers."""
import json
from ferry_tools import text

__all__ = ["latin"]


def latin(session, words):
    """As bytes."""
    return text.encode(words, "letters.csv")  # Cut short.
'''
FILES = {
    "ferry_script.py": SCRIPT,
    "letters.csv": "a,1\n",
    "ferry_tools/__init__.py": "READY = 1\n",
    "ferry_tools/text.py": "from .limits import MOST\n\ndef encode(words, table):\n    return words[:MOST]\n",
    "ferry_tools/limits.py": "MOST = 15\n",
    "ferry-messages.json": json.dumps(LAYOUTS),
}
BOTH = ["sail", "tow"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    constants = "".join(f"AT_{name} = {at}\n" for at, name in enumerate([*SYMBOLS.split(), "title", "scrape"], 100))
    profile = (Path(__file__).parents[1] / "example_game.toml").read_text()
    profile += f'[constants]\n{constants}[builds.first]\nsha256 = "{"0" * 64}"\n'
    for name, text in {**FILES, "ferry.toml": profile}.items():
        (tmp_path / "a" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "a" / name).write_text(text)
    return tmp_path / "a"


def digests(folder):
    profile = find_profile(folder / "ferry.toml")
    return digests_of(profile, profile.provable) | ProfileEngine(profile).dependencies()


def changed_by(folder, name, old, new):
    before, text = digests(folder), (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1))
    return [key for key, digest in digests(folder).items() if digest != before[key]]


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("after > before", "after > before + 1", ["sail"]),
        ('boat = "int", x = "number"', 'x = "number", boat = "int"', ["sail", "profile ferry"]),
        ("f32(this + 12)", "f32(this + 20)", [*BOTH, "profile ferry"]),
        ("AT_boats = 1", "AT_boats = 2", [*BOTH, "profile ferry"]),
        ("AT_handle = 1", "AT_handle = 2", [*BOTH, "profile ferry"]),
        ("== 7", "== 8", [*BOTH, "profile ferry"]),
        ("seed = 5", "seed = 6", [*BOTH, "profile ferry"]),
        ("tick_s = 0.05", "tick_s = 0.1", [*BOTH, "profile ferry"]),
        ('program = "ferry"', 'program = "ferry"\narguments = ["#1"]', [*BOTH, "profile ferry"]),
        ("AT_crash = 1", "AT_crash = 2", ["profile ferry"]),
        ("every_s = 1", "every_s = 2", ["profile ferry"]),
        ('title = "Ferry"', 'title = "Boats" # Renamed.', []),
        ("[commands.sail]", '[commands.sail]\ndescription = "Sails, and does not crash"', []),
        ('"handle(message)"', '"""handle( message )  # Not crash.\n"""', []),
        ("nobody has looked", "somebody should", []),
        ('program = "ferry"', 'program = "/elsewhere/ferry"', []),
    ],
)
def test_an_edit_of_the_profile(folder, old, new, stale):
    assert changed_by(folder, "ferry.toml", old, new) == stale


@pytest.mark.parametrize(
    ("name", "old", "new", "stale"),
    [
        ("ferry_script.py", "(words,", "(words.upper(),", [*BOTH, "ferry_script.py"]),
        ("ferry_tools/limits.py", "15", "16", [*BOTH, "ferry_tools/limits.py"]),
        ("ferry_tools/__init__.py", "1", "2", [*BOTH, "ferry_tools/__init__.py"]),
        ("letters.csv", "1", "2", [*BOTH, "letters.csv"]),
        ("ferry-messages.json", "f32", "i32", [*BOTH, "message layouts"]),
        ("ferry-messages.json", '"fields"', '"notes": ["seen"], "confidence": "high", "fields"', []),
        ("ferry_script.py", "Cut short", "Shortened", []),
        ("ferry_script.py", '    """As bytes."""\n', "", []),
    ],
)
def test_an_edit_of_a_file_that_it_uses(folder, name, old, new, stale):
    assert changed_by(folder, name, old, new) == stale


def test_a_proof_depends_on_the_commands_that_set_its_scene_and_on_all_that_a_script_could_read(folder):
    assert changed_by(folder, "ferry.toml", "arguments = [1]", """given = "rename('a')", arguments = [1]""") == ["tow"]
    assert changed_by(folder, "ferry.toml", "AT_title + index", "AT_title + index + 1") == ["tow", "profile ferry"]
    assert changed_by(folder, "ferry.toml", "AT_crash = 1", "AT_crash = 2") == ["tow", "profile ferry"]


def test_a_file_that_a_sessions_setting_names_counts(folder):
    changed_by(folder, "ferry.toml", "seed = 5", 'seed = 5, table = ""')
    profile, given = find_profile(folder / "ferry.toml"), {"seed": 9, "table": str(folder.parent / "table.txt")}
    found = [digests_of(profile, BOTH), digests_of(profile, BOTH, given | {"table": ""})]
    for text in ("one", "two"):
        Path(given["table"]).write_text(text)
        found.append(digests_of(profile, BOTH, given))
    assert found[0] == found[1] != found[2] != found[3]


def test_line_ends_and_the_place_do_not_count(folder):
    copy = shutil.copytree(folder, folder.with_name("b"))
    for file in filter(Path.is_file, copy.rglob("*")):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert digests(copy) == digests(folder)


@pytest.mark.parametrize("name", ["seven-kingdoms", "empire-earth"])
def test_another_machine_works_out_the_same_digests(name, tmp_path):
    profile = find_profile(name)
    bundle = json.dumps(pack(profile)).replace(json.dumps(str(Path(profile.scripts[0]).parent))[1:-1], "/elsewhere")
    moved = unpack(json.loads(bundle), tmp_path)
    assert moved.scripts != profile.scripts
    assert digests_of(moved, moved.provable) == digests_of(profile, profile.provable)


def test_an_installed_profile_depends_on_its_own_modules_and_not_on_the_rest_of_lastro():
    assert list(ProfileEngine(find_profile("seven-kingdoms")).dependencies()) == [
        "profile seven-kingdoms",
        "message layouts",
        "script.py",
    ]
    names = ProfileEngine(find_profile("empire-earth")).dependencies()
    assert [name.removeprefix("lastro/originals/empire_earth/") for name in names][2:] == [
        "live/__init__.py",
        "live/messages.py",
        "rules/counterparts.csv",
        "rules/counterparts.py",
    ]


def test_the_committed_proofs_are_current(monkeypatch):
    monkeypatch.chdir(ROOT)
    profile = find_profile("seven-kingdoms")
    answer = {"profile": profile.name, "tuning": profile.name, "digests": digests_of(profile, profile.provable)}
    assert proof_status(answer | {"sha256": profile.builds["2.15.5+dfsg-1"].sha256})["unproved"] == []


def test_a_proof_of_an_earlier_lastro_or_another_tuning_says_so(folder):
    now = digests(folder)
    tried = {"verdict": "proved", "tuning": "retail", "control": "fresh", "date": "2026-12-29"}
    commands = {"sail": {**tried, "digest": "1ca251360bc01bbe"}, "tow": {**tried, "digest": now["tow"]}}
    Path("knowledge/proofs").mkdir(parents=True)
    record = {"format": 1, "builds": {"0": {"build": "first", "commands": commands}}}
    Path("knowledge/proofs/ferry.json").write_text(json.dumps(record))
    answer = {"profile": "ferry", "sha256": "0", "digests": {name: now[name] for name in BOTH}}
    retail, cheap = (proof_status(answer | {"tuning": tuning}) for tuning in ("retail", "cheap"))
    assert (retail["proved"], "earlier Lastro" in retail["stale"]["sail"]) == (["tow"], True)
    assert (cheap["proved"], "another tuning (retail)" in cheap["stale"]["tow"]) == ([], True)


def test_an_import_has_the_same_digest_on_every_python():
    before, after = ast.parse("import a"), ast.parse("import a")
    after.body[0]._fields = ("names", "is_lazy")
    before.body[0]._fields, after.body[0].is_lazy = ("names",), 0
    assert canonical(before) == canonical(after)
