"""A plain program's first run on one input, from which the further runs are planned."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from lastro.core.errors import EngineError
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult, ProgramRunner
from lastro.lab.provenance.engine_files import code_files_of, is_code, is_installed, read_start


@dataclass(frozen=True)
class FirstRun:
    """A run's input and result, and the runner that can repeat it."""

    runner: ProgramRunner
    given: ProgramInput
    result: ProgramResult

    @cached_property
    def code(self) -> bytes:
        """The program's command, and the start of each file of its own code."""
        workspace, read = self.runner.workspace, self.result.read
        names = code_files_of(workspace, self.runner.entry) if read is None else read
        code = [workspace.root / name for name in names if not is_installed(name) and is_code(workspace.root / name)]
        return b" ".join([self.runner.mentions, *map(read_start, code)])

    def run_again(self, given: ProgramInput) -> ProgramResult | None:
        """None if the program exceeds a limit."""
        with suppress(EngineError):
            return self.runner.run(given)
        return None
