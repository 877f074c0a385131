"""A probe for an x86 executable on QEMU's user-mode emulator, which starts several times faster than Valgrind.

QEMU does not follow a program into others that it starts, so the executable must be the command itself.
"""

import re
import shutil
from pathlib import Path

from lastro.coverage.model import NoCoverageError
from lastro.explore.probes.interface import ProbedRun
from lastro.explore.probes.machine_code import MachineCode
from lastro.lab.plain_programs.runner import Launch, ProgramInput, ProgramRunner

_INSTRUCTION = re.compile(rb"^0x([0-9a-f]+): ", re.MULTILINE)
_CODE_RANGE = re.compile(rb"^(?:start|end)_code +0x([0-9a-f]+)", re.MULTILINE)


class QemuProbe:
    """Reads the instructions that QEMU translates, which it does just before each first runs."""

    def __init__(self, executable: Path) -> None:
        import lief  # It is slow to import, and only executables need it.

        lief.disable_leak_warning()
        elf = lief.ELF.parse(str(executable))
        is_wide = elf and elf.header.machine_type == lief.ELF.ARCH.X86_64
        if not (elf and (program := shutil.which("qemu-x86_64" if is_wide else "qemu-i386"))):
            raise NoCoverageError("QEMU is not installed")
        self._program, self._code = program, MachineCode.of(executable)
        self._start = min(each.virtual_address for each in elf.segments if each.has(lief.ELF.Segment.FLAGS.X))
        self._loaded: list[int] = []
        """Where the code was in the last run. Logging only that range saves disassembling the C library."""

    def run(self, runner: ProgramRunner, given: ProgramInput, scratch: Path) -> ProbedRun:
        def instrument(launch: Launch) -> Launch:
            word = launch.command[0]
            name = str(launch.folder / word) if "/" in word else word
            path = shutil.which(name, path=launch.variables.get("PATH")) or name
            only = ["-dfilter", "{:#x}..{:#x}".format(*self._loaded)] if self._loaded else []
            options = ["-cpu", "max", "-0", word, "-d", "in_asm,page", "-D", str(scratch / "log"), *only]
            return launch._replace(command=[self._program, *options, path, *launch.command[1:]])

        output = runner.run(given, instrument).output
        log = (scratch / "log").read_bytes() if (scratch / "log").is_file() else b""
        self._loaded = sorted(int(each, 16) for each in _CODE_RANGE.findall(log)[:2])
        if len(self._loaded) < 2:
            self._loaded = []
            return ProbedRun(output)
        start, end = self._loaded
        addresses = (int(each, 16) for each in _INSTRUCTION.findall(log))
        return self._code.describe_run(
            output, {each - start + self._start for each in addresses if start <= each < end}
        )
