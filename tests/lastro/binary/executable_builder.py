"""Builds test executables from C++: a PE with the MSVC ABI by clang and lld-link, or an ELF library.

Each is built once a session. `sample()` is the test executable: fixtures/messages.cpp and fixtures/program.cpp.
"""

import atexit
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"
_TARGETS = {32: ("i686-pc-windows-msvc", "i386"), 64: ("x86_64-pc-windows-msvc", "i386:x86-64")}
_MAP_LINE = re.compile(r"^ [0-9a-f]{4}:[0-9a-f]{8} +(\S+) +([0-9a-f]{16}) ", re.MULTILINE)
_LIBRARIES = {
    "kernel32.dll": {
        32: "OutputDebugStringA@4 OutputDebugStringW@4 ExitProcess@4",
        64: "OutputDebugStringA OutputDebugStringW ExitProcess",
    },
    "msvcrt.dll": {
        32: "memcpy memset strlen _purecall ??2@YAPAXI@Z ??3@YAXPAX@Z",
        64: "memcpy memset strlen _purecall ??2@YAPEAX_K@Z ??3@YAXPEAX@Z",
    },
    "engine.dll": {32: "?write@Stream@@QAEXPBXI@Z", 64: "?write@Stream@@QEAAXPEBXI@Z"},
}


@dataclass(frozen=True)
class BuiltExecutable:
    path: Path
    symbols: dict[str, int]
    """By mangled name, from the linker's map. Folded functions share an address."""

    @property
    def data(self) -> bytes:
        return self.path.read_bytes()

    def address(self, name: str) -> int:
        """Of a mangled name, or of a C name, which has an underscore before it in 32 bits."""
        return self.symbols[name if name in self.symbols else f"_{name}"]


def sample_executable(
    bits: int = 32, optimisation: str = "-O2", style: str = "direct", flags: tuple[str, ...] = ()
) -> BuiltExecutable:
    sources = FIXTURES / "messages.cpp", FIXTURES / "program.cpp"
    return build_pe(sources, bits, optimisation, (f"-DSTYLE_{style}", *flags))


@cache
def build_pe(
    sources: tuple[Path, ...],
    bits: int = 32,
    optimisation: str = "-O2",
    flags: tuple[str, ...] = (),
    *,
    imports: tuple[str, ...] = (),
    link_options: tuple[str, ...] = (),
) -> BuiltExecutable:
    """At the fixed base 0x400000, with no relocations. The sources define `extern "C" void start()`.

    Each of `imports` is a library and more of its names, as in "kernel32.dll Sleep@4 GetTickCount@0".
    `link_options` come after the usual ones, and so replace them.
    """
    _need("clang", "lld-link", "llvm-dlltool")
    folder = new_folder()
    compiler = "clang", f"--target={_TARGETS[bits][0]}", optimisation, "-fno-exceptions", "-ffunction-sections", "-w"
    _run(folder, *compiler, *flags, "-c", *sources)
    options = "/nodefaultlib /entry:start /subsystem:console /fixed /base:0x400000 /safeseh:no /Brepro /opt:noref,icf"
    objects = [f"{source.stem}.o" for source in sources]
    for library, *names in map(str.split, imports):
        objects.append(_import_library(folder, bits, library, names))
    outputs = "/map:built.map", "/out:built.exe"
    _run(folder, "lld-link", *options.split(), *link_options, *outputs, *objects, *_runtime(bits))
    lines = _MAP_LINE.findall((folder / "built.map").read_text())
    return BuiltExecutable(folder / "built.exe", {name: int(address, 16) for name, address in lines})


@cache
def build_elf(
    sources: tuple[Path, ...], optimisation: str = "-O2", flags: tuple[str, ...] = (), compiler: str = "g++"
) -> BuiltExecutable:
    """A shared library for x86-64, which a test may load and call."""
    _need(compiler, "nm")
    folder = new_folder()
    _run(folder, compiler, optimisation, "-shared", "-fPIC", "-w", *flags, *sources, "-o", "built.so")
    lines = [line.split() for line in _run(folder, "nm", "--defined-only", "built.so").splitlines()]
    return BuiltExecutable(folder / "built.so", {name: int(address, 16) for address, _, name in lines})


@cache
def _runtime(bits: int) -> list[Path]:
    """Import libraries, and the two symbols that the compiler expects of a C runtime."""
    folder = new_folder()
    for library, names in _LIBRARIES.items():
        _import_library(folder, bits, library, names[bits].split())
    (folder / "runtime.c").write_text('void *const table_ __asm__("??_7type_info@@6B@") = 0; int _fltused = 1;')
    _run(folder, "clang", f"--target={_TARGETS[bits][0]}", "-c", "runtime.c", "-o", "runtime.obj")
    return [folder / "runtime.obj", *sorted(folder.glob("*.lib"))]


def _import_library(folder: Path, bits: int, library: str, names: list[str]) -> str:
    (folder / "names.def").write_text("\n".join([f"LIBRARY {library}", "EXPORTS", *names]))
    _run(folder, "llvm-dlltool", "-m", _TARGETS[bits][1], "-k", "-d", "names.def", "-l", f"{library}.lib")
    return f"{library}.lib"


def _need(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {' and '.join(missing)} to build a test executable")


def new_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="lastro-built-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _run(folder: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
