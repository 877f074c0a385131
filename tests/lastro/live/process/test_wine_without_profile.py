"""A first profile, input, watchpoints and hooks inside calls, for a 32-bit Windows program."""

import shutil
from pathlib import Path

import pytest
from executable_builder import build_pe
from live_workspace import ExampleGameWorkspace
from wine_support import needs_wine

IMPORTS = (
    "kernel32.dll Sleep@4 GetTickCount@0",
    "user32.dll CreateDesktopA@24 SetThreadDesktop@4 RegisterClassA@4 CreateWindowExA@48 DefWindowProcA@16 "
    "PeekMessageA@20 DispatchMessageA@4",
)


def test_it_is_held_steered_and_watched(tmp_path):
    pytest.importorskip("frida")
    game = ExampleGameWorkspace(tmp_path)
    game.environment |= {**needs_wine(), "LASTRO_CACHE": str(tmp_path / "cache")}
    built = build_pe((Path(__file__).with_name("unknown_windows_game.cpp"),), imports=IMPORTS)
    shutil.copy(built.path, tmp_path / "gun.exe")
    x, clicked, fire, aim = (hex(built.address(name)) for name in ("x", "clicked", "fire", "_aim@4"))
    game.live("start", "gun.exe")
    try:
        game.live("step", 5)
        game.live("key", "right", "--ticks", 7)
        game.live("click", 12, 34)
        assert game.live("scan", f"[i32({x}), array('i16', {clicked}, 2)]")["value"] == [70, [12, 34]]
        (writer,) = game.live("writes", x, "--ticks", 3, "--key", "right")["writers"]
        assert (writer["count"], writer["value"]) == (3, 100)
        game.live("stop")

        hook = f'{{ address = {aim}, convention = "stdcall", set_arguments = {{ 0 = "argument[0] * 2" }} }}'
        (tmp_path / "profiles" / "hooked.toml").write_text(f'extends = "gun"\nlaunch.hooks = [{hook}]')
        game.live("start", "hooked")
        assert game.live("scan", f"function({fire}, 'cdecl', 'i32', 'i32')(20)")["value"] == 41
    finally:
        game.live("stop", status=None)
