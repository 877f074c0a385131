"""Runs a Windows program under Wine on Linux, stopped before its first instruction.

Frida cannot follow Wine's loader from its start, but it can attach to the process afterwards. So what runs is a copy
of the executable whose entry point jumps to itself. Once the hooks are set, the true bytes are put back in memory. The
copy lies among links to everything around the original, so it finds its libraries and data as the original would.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pefile
import psutil

from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.child import Child, describe_exit, describe_tail
from lastro.live.process.wine_prefix import INSTALL_WINE, start_server, wine_environment

JUMP_TO_ITSELF = b"\xeb\xfe"
HEADERS_BYTES = 4096
LOADING_S_MAX = 120
POLL_S = 0.01
_MAPPED_FILE = re.compile(r"^([0-9a-f]+)-\S+ \S+ 0+ \S+ \d+ +(/.*?)(?: \(deleted\))?$", re.MULTILINE)
_NO_32_BITS = re.compile(r"wine32 is missing|syswow64.*ntdll\.dll")


@dataclass(frozen=True)
class _EntryPoint:
    relative_address: int
    code: bytes
    """What the jump replaces."""
    is_32_bit: bool


class WineProgram:
    """A program that waits at its entry point until `resume`."""

    def __init__(self, child: Child, copy: Path, entry: _EntryPoint) -> None:
        self.pid = child.pid
        self._child = child
        self._copy = copy
        self._entry = entry

    def resume(self) -> None:
        try:
            # Stopped, it cannot run an instruction that is half written.
            with _stopped(self.pid), Path(f"/proc/{self.pid}/mem").open("r+b", buffering=0) as memory:
                address = memory.seek(self._entry_address())
                if memory.read(len(JUMP_TO_ITSELF)) != JUMP_TO_ITSELF:
                    raise BadInputError("under Wine the entry point cannot be hooked; hook a function that it calls")
                memory.seek(address)
                memory.write(self._entry.code)
        except (OSError, psutil.Error) as error:
            raise EngineError(
                f"{self._copy.name} cannot be resumed ({error}){describe_tail(self._child, 'output')}"
            ) from None

    def tail(self) -> str:
        return self._child.tail()

    def close(self) -> None:
        self._child.close()

    def wait_for_entry(self) -> None:
        """Wait until it is at its entry point. Its libraries are then loaded, or a missing one has been reported."""
        deadline_s = time.monotonic() + LOADING_S_MAX
        while not self._is_at_entry():
            if (status := self._child.wait(POLL_S)) is not None:
                raise self._loading_error(f"ended with {describe_exit(status)}")
            if time.monotonic() > deadline_s:
                raise self._loading_error(f"took over {LOADING_S_MAX} s")
        if self._entry.is_32_bit and _is_64_bit_process(self.pid):
            problem = "this Wine runs 32-bit programs in a 64-bit process (WoW64), where they cannot be hooked"
            raise BadInputError(f"{problem}; {INSTALL_WINE}")

    def _entry_address(self) -> int:
        return load_address(self.pid, self._copy) + self._entry.relative_address

    def _is_at_entry(self) -> bool:
        with suppress(EngineError, OSError, psutil.Error):
            address = self._entry_address()
            with _stopped(self.pid):
                # The last word is the instruction pointer.
                return Path(f"/proc/{self.pid}/syscall").read_text().split()[-1] == hex(address)
        return False

    def _loading_error(self, how: str) -> Exception:
        if self._entry.is_32_bit and _NO_32_BITS.search(self.tail()):
            return BadInputError(f"{self._copy.name} has 32 bits, and this Wine cannot run it; {INSTALL_WINE}")
        return EngineError(f"Wine did not load {self._copy.name}: it {how}.{describe_tail(self._child, 'output')}")


def start_under_wine(
    program: Path, arguments: Sequence[str], environment: Mapping[str, str], scratch: Path
) -> WineProgram:
    """`environment` is the whole environment. `scratch` is a folder that lasts as long as the program."""
    program = program.resolve()
    patched, entry = _patch_entry_point(program)
    environment = wine_environment(environment)
    copy = _mirror(program, scratch.absolute() / "wine")
    copy.write_bytes(patched)
    start_server(environment)
    started = WineProgram(Child(["wine", copy, *arguments], cwd=copy.parent, env=environment), copy, entry)
    try:
        started.wait_for_entry()
    except BaseException:
        started.close()
        raise
    return started


def find_wine_program(pid: int) -> Path | None:
    """The Windows executable that a process runs, or None if it is not Wine's."""
    with suppress(OSError, psutil.Error):
        process = psutil.Process(pid)
        if Path(process.exe()).name.startswith("wine"):
            # Wine makes the executable's Windows path the first argument. It may map other executables for their icons.
            name = re.split(r"[\\/]", next(iter(process.cmdline()), ""))[-1].casefold()
            executables = [path for _, path in _mapped_files(pid) if _is_executable(path)]
            return min(executables, key=lambda path: path.name.casefold() != name, default=None)
    return None


def load_address(pid: int, program: Path) -> int:
    """Where the executable, or a copy of the same name, begins in the process."""
    name = program.resolve().name
    with suppress(OSError):
        for address, path in _mapped_files(pid):
            if path.name == name:
                return address
    raise EngineError(f"process {pid} has not loaded {name}")


def _patch_entry_point(program: Path) -> tuple[bytes, _EntryPoint]:
    try:
        data = program.read_bytes()
        headers = pefile.PE(data=data, fast_load=True)
        relative_address = headers.OPTIONAL_HEADER.AddressOfEntryPoint
        start = headers.get_offset_from_rva(relative_address)
    except OSError as error:
        raise BadInputError(f"cannot be read ({error.strerror}); give the program's file", file=program) from None
    except pefile.PEFormatError as error:
        raise BadInputError(f"is not a whole Windows program ({error.value}); give its .exe", file=program) from None
    end = start + len(JUMP_TO_ITSELF)
    if headers.FILE_HEADER.IMAGE_FILE_DLL or not relative_address or end > len(data):
        raise BadInputError("has no entry point, as it is a library or cut short; give the .exe", file=program)
    entry = _EntryPoint(relative_address, data[start:end], headers.PE_TYPE == pefile.OPTIONAL_HEADER_MAGIC_PE)
    return data[:start] + JUMP_TO_ITSELF + data[end:], entry


def _mirror(program: Path, outer: Path) -> Path:
    """Link the program's neighbours, and return the copy's path. The parent folder is linked too, for `../data`."""
    inner = outer / (program.parent.name or "program")
    inner.mkdir(parents=True)
    for original, mirror in ((program, inner), (program.parent, outer)):
        with suppress(PermissionError):
            for neighbour in set(original.parent.iterdir()) - {original}:
                with suppress(FileExistsError):
                    (mirror / neighbour.name).symlink_to(neighbour)
    return inner / program.name


def _mapped_files(pid: int) -> list[tuple[int, Path]]:
    """Each with the address of its first byte."""
    maps = Path(f"/proc/{pid}/maps").read_text(errors="surrogateescape")
    return [(int(address, 16), Path(path)) for address, path in _MAPPED_FILE.findall(maps)]


def _is_executable(path: Path) -> bool:
    with suppress(OSError, pefile.PEFormatError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(HEADERS_BYTES)
            # pefile collects garbage whenever it refuses a file, which takes seconds for all of a process's files.
            return start.startswith(b"MZ") and not pefile.PE(data=start, fast_load=True).FILE_HEADER.IMAGE_FILE_DLL
    return False


def _is_64_bit_process(pid: int) -> bool:
    with Path(f"/proc/{pid}/exe").open("rb") as loader:
        return loader.read(5) == b"\x7fELF\x02"


@contextmanager
def _stopped(pid: int) -> Iterator[None]:
    process = psutil.Process(pid)
    process.suspend()
    try:
        deadline_s = time.monotonic() + LOADING_S_MAX
        halted = psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP, psutil.STATUS_ZOMBIE
        while process.status() not in halted and time.monotonic() < deadline_s:
            time.sleep(POLL_S / 10)
        yield
    finally:
        process.resume()
