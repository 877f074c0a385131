"""What the run of a plain program offers beyond `Run`. This is apart from `engine` so that it is cheap to import."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from lastro.lab.program_output import ProgramOutput
    from lastro.lab.provenance.dependencies import Dependencies


@runtime_checkable
class PlainRun(Protocol):
    """The run of a plain program, once it has finished."""

    def output(self) -> ProgramOutput | None: ...

    def dependencies(self) -> Dependencies: ...
