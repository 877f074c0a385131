"""What the run of a plain program offers beyond `Run`. This is apart from `engine` so that it is cheap to import."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from lastro.lab.program_output import ProgramOutput
    from lastro.lab.provenance.dependencies import Dependencies


@runtime_checkable
class PlainRun(Protocol):
    """The run of a plain program, whose output is known once it has finished."""

    def require_events(self, kinds: Collection[str]) -> None:
        """Says which events the expressions need. Those of a large output are otherwise left to its bytes."""

    def output(self) -> ProgramOutput | None: ...

    def dependencies(self) -> Dependencies: ...
