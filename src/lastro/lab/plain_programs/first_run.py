"""A plain program's first run on one input, from which the further runs are planned."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lastro.core.errors import EngineError, LastroError
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult, ProgramRunner
from lastro.lab.provenance.engine_files import code_files_of, is_code, is_installed, read_start

QUICK_ENTRIES_MAX = 2_000


@dataclass(frozen=True)
class FirstRun:
    """A run's input and result, and the runner that can repeat it."""

    runner: ProgramRunner
    given: ProgramInput
    result: ProgramResult

    @cached_property
    def code_files(self) -> list[Path]:
        """The files of its own code that it has read."""
        workspace, read = self.runner.workspace, self.result.read
        names = code_files_of(workspace, self.runner.entry) if read is None else read
        return [workspace.root / name for name in names if not is_installed(name) and is_code(workspace.root / name)]

    @cached_property
    def code(self) -> bytes:
        """The program's command, and the start of each file of its own code."""
        return b" ".join([self.runner.mentions, *map(read_start, self.code_files)])

    def run_with_used_files(self, given: ProgramInput) -> ProgramResult | None:
        """Runs it with only the files that the first run used, as a large folder is slow to scan.

        None if the folder is small, or the run fails.
        """
        first = self.result
        if first.contents and first.read is not None and len(first.contents.stamps) > QUICK_ENTRIES_MAX:
            used = first.contents.limited_to([*first.read, *first.output.files])
            with suppress(LastroError), ProgramRunner(self.runner.workspace, self.runner.engine, used) as runner:
                runner.limits = self.runner.limits
                return runner.run(given)
        return None

    def is_repeated_by(self, result: ProgramResult | None) -> bool:
        return result is not None and result.output.without_details() == self.result.output.without_details()

    def run_again(self, given: ProgramInput) -> ProgramResult | None:
        """None if the program exceeds a limit."""
        with suppress(EngineError):
            return self.runner.run(given)
        return None
