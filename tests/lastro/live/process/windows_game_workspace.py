"""windows_game.cpp, built for 32-bit Windows, and a workspace that has its profile."""

import hashlib
import shutil
from pathlib import Path
from string import Template

import pytest
from executable_builder import BuiltExecutable, build_pe
from live_workspace import ExampleGameWorkspace
from wine_support import needs_wine

HERE = Path(__file__).parent
IMPORTS = "kernel32.dll Sleep@4 GetCommandLineA@0", "msvcrt.dll strstr _except_handler3"
MANGLED = {
    "find": "?find@Harbour@@QAEPAUBoat@@H@Z",
    "post": "?post@Queue@@QAEXPAUMessage@@@Z",
    "toll": "_toll@8",
    "berth": "@berth@12",
    "crossing_s": "_crossing_s@12",
}


def build_windows_game(link_options: tuple[str, ...] = ()) -> BuiltExecutable:
    return build_pe((HERE / "windows_game.cpp",), imports=IMPORTS, link_options=link_options)


class WindowsGameWorkspace(ExampleGameWorkspace):
    """The workspace of a user who has recovered the layouts and written the profile."""

    def __init__(self, root: Path) -> None:
        pytest.importorskip("frida")
        super().__init__(root)
        self.environment |= {**needs_wine(), "LASTRO_CACHE": str(root / "cache")}
        self.built = build_windows_game()
        self.program = root / "game" / "harbour.exe"
        self.program.parent.mkdir()
        shutil.copy(self.built.path, self.program)
        (root / "lastro.toml").write_text("format = 1\n")
        (root / "profiles").mkdir()
        (root / "profiles" / "harbour.toml").write_text(self._profile())
        layouts = "--base", "Message", "--slot", 2, "--out", "profiles/harbour-messages.json"
        done = self.lastro("binary", "messages", self.program, *layouts)
        assert done.returncode == 0, done.stderr

    def extend(self, text: str, name: str = "variant") -> str:
        (self.root / "profiles" / f"{name}.toml").write_text(f'extends = "harbour"\n{text}')
        return name

    def _profile(self) -> str:
        template = Template((HERE / "windows_game.toml").read_text())
        symbols = set(template.get_identifiers()) - {"sha256"}
        addresses = {name: hex(self.built.address(MANGLED.get(name, name))) for name in symbols}
        return template.substitute(addresses, sha256=hashlib.sha256(self.built.data).hexdigest())
