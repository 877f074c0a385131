"""Builds mock_game.cpp as the base game or the expansion, with the published marks of GOG's build.

published.csv holds the addresses of Grille/Empire-Earth-Age-of-AI, and is the only place that the program takes them
from. So the profile reads it rightly only if both agree.
"""

import csv
import json
import re
import subprocess
import sys
import textwrap
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pefile
import pytest
import tomli_w
from executable_builder import BuiltExecutable, build_pe
from live_workspace import run_live_command
from wine_support import needs_wine

HERE = Path(__file__).parent
MANUAL = HERE.parents[4] / "docs/case-studies/empire-earth-live.md"
INVENTED_FIRST_UNIT = "0x44C"
IMPORTS = "kernel32.dll Sleep@4 GetCommandLineA@0 CreateThread@24", "msvcrt.dll calloc free strstr"


@dataclass(frozen=True)
class BuildMarks:
    size_bytes: int
    image_size: int
    link_time: int
    first_byte: int


MARKS = {
    "base_game": BuildMarks(6_321_664, 0x682000, 0x594D0000, 0xE8),
    "expansion": BuildMarks(6_262_784, 0x67B000, 1, 0x55),
}


def read_published() -> list[dict[str, str]]:
    return list(csv.DictReader((HERE / "published.csv").read_text().splitlines()))


@cache
def build_mock_game(edition: str) -> BuiltExecutable:
    marks = MARKS[edition]
    flags = [f"-D{row['name']}={row[edition] or INVENTED_FIRST_UNIT}" for row in read_published()]
    built = build_pe(
        (HERE / "mock_game.cpp",), 32, "-O1", (*flags, f"-DFIRST_BYTE={marks.first_byte}"), imports=IMPORTS
    )
    # The last section, which is the data, is stretched over the published addresses of the globals.
    image = pefile.PE(data=built.data)
    data = image.sections[-1]
    data.Misc_VirtualSize = marks.image_size - data.VirtualAddress
    image.OPTIONAL_HEADER.SizeOfImage = marks.image_size
    image.FILE_HEADER.TimeDateStamp = marks.link_time
    path = built.path.with_name("Empire Earth.exe")
    path.write_bytes(bytes(image.write()).ljust(marks.size_bytes, b"\0"))
    return BuiltExecutable(path, built.symbols)


class GameWorkspace:
    """A workspace with a copy of the mock game, in which Lastro runs as it would for an owner of the real one."""

    def __init__(self, root: Path, edition: str) -> None:
        self.root = root
        self.game = build_mock_game(edition)
        (root / "lastro.toml").write_text("format = 1\n")
        (root / "profiles").mkdir()

    def write_profile(self, **tables: dict) -> Path:
        path = self.root / "profiles/empire-earth.toml"
        launch = {"program": str(self.game.path)}
        path.write_text(tomli_w.dumps({"format": 1, "extends": "empire-earth", "launch": launch, **tables}))
        return path

    def fill_gaps(self, **tables: dict) -> Path:
        """As the manual does, but for the allocator, whose address depends on the compiler."""
        example = tomllib.loads(textwrap.dedent(re.search(r"```toml\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]))
        example["constants"]["allocator"] = self.game.address("??2@YAPAXI@Z")
        del example["launch"]
        return self.write_profile(**example | tables)

    def run(self, *arguments: object, status: int = 0) -> dict:
        if arguments[0] == "live":
            return run_live_command(arguments[1:], self.root, {}, status)
        command = [sys.executable, "-c", "from lastro.cli import main; main()", *map(str, arguments), "--json"]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)


@pytest.fixture(scope="session")
def published():
    return read_published()


@pytest.fixture(scope="module")
def new_workspace(tmp_path_factory):
    pytest.importorskip("frida")
    with pytest.MonkeyPatch.context() as patch:
        folders = {"LASTRO_LIVE": tmp_path_factory.mktemp("live"), "LASTRO_CACHE": tmp_path_factory.mktemp("cache")}
        for name, value in (needs_wine() | folders).items():
            patch.setenv(name, str(value))
        yield lambda edition="base_game": GameWorkspace(tmp_path_factory.mktemp("workspace"), edition)
