"""Starting a Windows program under Wine, without Frida."""

import os
import shutil
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from executable_builder import build_pe
from live_workspace import wait_until
from windows_game_workspace import HERE, IMPORTS, build_windows_game
from wine_support import needs_wine

from lastro.core.errors import BadInputError, EngineError
from lastro.live.process.wine import find_wine_program, load_address, start_under_wine
from lastro.live.process.wine_prefix import wine_environment


@pytest.fixture
def start(tmp_path):
    environment = os.environ | needs_wine()
    return lambda program, *arguments: closing(start_under_wine(program, arguments, environment, tmp_path / "scratch"))


def read_u32(pid: int, address: int) -> int:
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        memory.seek(address)
        return int.from_bytes(memory.read(4), "little")


def test_a_program_waits_at_its_entry_and_then_runs_with_its_arguments(start):
    built = build_windows_game()
    before = built.data
    with start(built.path, "--modal=1") as program:
        time.sleep(0.1)
        assert read_u32(program.pid, built.address("ticks")) == 0
        assert load_address(program.pid, built.path) == 0x400000
        program.resume()
        wait_until(lambda: read_u32(program.pid, built.address("ticks")) > 3)
        assert read_u32(program.pid, built.address("modal")) == 1
    assert not psutil.pid_exists(program.pid)
    assert built.data == before


def test_a_program_at_another_address_is_found_and_let_go(start):
    built = build_windows_game(("/base:0x10000000",))
    with start(built.path) as program:
        assert load_address(program.pid, built.path) == 0x10000000
        program.resume()
        wait_until(lambda: read_u32(program.pid, built.address("ticks")) > 3)


def test_the_copy_has_the_neighbours_of_the_original(start, tmp_path):
    game = tmp_path / "Old Games" / "Harbour ü"
    game.mkdir(parents=True)
    (game / "beside.txt").write_text("beside")
    (game.parent / "above.txt").write_text("above")
    with start(Path(shutil.copy(build_windows_game().path, game / "The Harbour.exe"))) as program:
        copy = find_wine_program(program.pid)
        assert copy.name == "The Harbour.exe"
        assert Path(psutil.Process(program.pid).cwd()) == copy.parent != game
        assert (copy.parent / "beside.txt").read_text() == "beside"
        assert (copy.parent.parent / "above.txt").read_text() == "above"


def test_a_library_beside_the_program_is_loaded_and_a_missing_one_is_named(tmp_path):
    environment = os.environ | needs_wine()
    game = tmp_path / "game"
    game.mkdir()
    (game / "tide.cpp").write_text(
        'extern "C" { int start() { return 1; } __declspec(dllexport) const char *strstr() { return "always"; } }'
    )
    library = build_pe((game / "tide.cpp",), link_options=("/dll", "/fixed:no", "/base:0x10000000"))
    built = build_pe(
        (HERE / "windows_game.cpp",), imports=(IMPORTS[0], "tide.dll strstr", "msvcrt.dll _except_handler3")
    )
    program = Path(shutil.copy(built.path, game / "harbour.exe"))
    with pytest.raises(EngineError, match=r"(?s)Wine did not load harbour\.exe.*tide\.dll"):
        start_under_wine(program, [], environment, tmp_path / "first")
    with pytest.raises(BadInputError, match="is a library"):
        start_under_wine(library.path, [], environment, tmp_path / "second")
    shutil.copy(library.path, game / "TIDE.DLL")
    with closing(start_under_wine(program, [], environment, tmp_path / "third")) as started:
        started.resume()
        # This library finds "--modal=1" in any command line.
        wait_until(lambda: read_u32(started.pid, built.address("modal")) == 1)


@pytest.mark.parametrize(("size", "words"), [(0, "not a whole"), (100, "not a whole"), (1024, "cut short|not a whole")])
def test_a_file_that_is_cut_short_is_refused(tmp_path, size, words):
    (tmp_path / "short.exe").write_bytes(build_windows_game().data[:size])
    with pytest.raises(BadInputError, match=words):
        start_under_wine(tmp_path / "short.exe", [], os.environ, tmp_path)


def test_without_wine_the_message_says_how_to_install_it(tmp_path):
    with pytest.raises(BadInputError, match="apt-get install wine wine32"):
        start_under_wine(build_windows_game().path, [], {"PATH": str(tmp_path)}, tmp_path)


def test_the_users_prefix_and_overrides_are_kept():
    needs_wine()
    environment = wine_environment({**os.environ, "WINEPREFIX": "/games/prefix", "WINEDLLOVERRIDES": "ddraw=n"})
    assert environment["WINEPREFIX"] == "/games/prefix"
    assert {"winedbg.exe=d", "ddraw=n"} <= set(environment["WINEDLLOVERRIDES"].split(";"))


def test_another_process_is_not_taken_for_wines():
    assert find_wine_program(os.getpid()) is None
