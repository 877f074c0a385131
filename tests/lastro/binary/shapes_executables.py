"""Builds fixtures/shapes.cpp for each ABI, with the symbols that the analysis is not shown."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest
from executable_builder import build_pe

SHAPES = Path(__file__).parent / "fixtures" / "shapes.cpp"
_LIBRARY = "-fPIC -shared -nostdlib -fuse-ld=lld"
COMMANDS = {
    "gcc pie": "g++ -O2",
    "gcc unoptimised": "g++ -O0",
    "gcc fixed": "g++ -O2 -fno-pie -no-pie",
    "gcc static": "g++ -O2 -static -Wl,-u,__cxa_pure_virtual",
    "gcc static without handler": "g++ -O2 -static",
    "gcc relr": "g++ -O2 -Wl,-z,pack-relative-relocs",
    "gcc library": "g++ -O2 -fPIC -shared",
    "gcc 32": "g++ -O2 -m32 -fPIC -shared -nostdlib",
    "clang": f"clang -O2 {_LIBRARY}",
    "clang 32": f"clang -O2 -m32 {_LIBRARY} -fvisibility=hidden",
}

Symbols = dict[str, int]


def _run(*command: str | Path) -> str:
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]} to build a test executable")
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


@cache
def shapes_elf(build: str, *flags: str) -> tuple[bytes, Symbols]:
    """The stripped file, and the symbols that it had."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shapes"
        _run(*COMMANDS[build].split(), *flags, "-w", SHAPES, "-o", path)
        lines = [line.split() for line in _run("nm", "--defined-only", path).splitlines()]
        _run("strip", path)
        return path.read_bytes(), {name: int(address, 16) for address, _, name in lines}


def shapes_pe(bits: int = 32, optimisation: str = "-O2", *flags: str) -> tuple[bytes, Symbols]:
    built = build_pe((SHAPES,), bits, optimisation, flags)
    return built.data, built.symbols


def without_section_headers(elf: bytes) -> bytes:
    """Of a 64-bit file."""
    return elf[:40] + bytes(8) + elf[48:60] + bytes(4) + elf[64:]
