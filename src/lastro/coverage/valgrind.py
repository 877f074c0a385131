"""Block coverage of x86 executables, from the instructions that Valgrind's callgrind tool saw executed."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from lastro.core.workspace import Workspace
from lastro.coverage.model import NoCoverageError, Tally
from lastro.lab.plain_programs.runner import Launch
from lastro.lab.provenance.engine_files import is_source_of_a_build

_OPTIONS = (
    "--tool=callgrind",
    "--trace-children=yes",
    "--vgdb=no",
    "--dump-instr=yes",
    "--dump-line=no",
    "--compress-pos=no",
    "--compress-strings=no",
    "--skip-plt=no",
    # A process that replaces itself would otherwise write nothing.
    "--dump-before=execve",
)


class Valgrind:
    """Counts the original's own executables and libraries, and no others."""

    advice = "Valgrind saw none of its code run; name a `coverage` command that writes LCOV instead"

    def __init__(self, workspace: Workspace, executables: Sequence[str]) -> None:
        """`executables` are paths from the workspace's root, or absolute."""
        if not (program := shutil.which("valgrind")):
            raise NoCoverageError("an executable is measured with Valgrind, which is not installed; install it")
        self._program, self._root = program, workspace.root
        self._executed: dict[str, set[int]] = {name: set() for name in executables}

    def instrument(self, launch: Launch, scratch: Path) -> Launch:
        # Valgrind expands % in these paths.
        folder = str(scratch).replace("%", "%%")
        outputs = f"--callgrind-out-file={folder}/%p.callgrind", f"--log-file={folder}/%p.log"
        return launch._replace(command=[self._program, *_OPTIONS, *outputs, *launch.command])

    def executed(self, scratch: Path, run_folder: Path) -> dict[str, set[int]]:
        # A link to an executable outside the workspace stays a link in the copy.
        names = {
            os.path.realpath(folder / name): name for name in self._executed for folder in (run_folder, self._root)
        }
        found: dict[str, set[int]] = defaultdict(set)
        for path in scratch.glob("*.callgrind*"):
            for executable, address in _executed_instructions(path, names):
                found[names[executable]].add(address)
        return found

    def collect(self, scratch: Path, run_folder: Path) -> bool:
        """Adds the files that one run left in `scratch`. Returns whether it executed any of the original's code."""
        found = self.executed(scratch, run_folder)
        for name, addresses in found.items():
            self._executed[name] |= addresses
        return bool(found)

    def tally(self) -> Tally:
        # Imported late, since the disassembler is slow to import and other kinds of original do not need it.
        from lastro.binary.analysis import with_binary
        from lastro.coverage.basic_blocks import count_blocks

        tallies = [
            with_binary(self._root / name, partial(count_blocks, name=name, executed=executed))
            for name, executed in self._executed.items()
        ]
        return Tally(
            unit="block",
            reached=sum(each.reached for each in tallies),
            total=sum(each.total for each in tallies),
            files=list(self._executed),
            unreached=[region for each in tallies for region in each.unreached],
        )

    def uncounted(self, code: Collection[str]) -> list[str]:
        return sorted(name for name in code if name not in self._executed and not is_source_of_a_build(name))


def _executed_instructions(path: Path, executables: Collection[str]) -> Iterator[tuple[str, int]]:
    """Each instruction of these files, with its address at that file's preferred base."""
    for section in path.read_bytes().split(b"\nob=")[1:]:
        if (executable := os.fsdecode(section.partition(b"\n")[0])) in executables:
            yield from ((executable, int(address, 16)) for address in re.findall(rb"\n(0x[0-9a-f]+)", section))
