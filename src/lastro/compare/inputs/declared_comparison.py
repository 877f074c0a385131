"""One of the comparisons that lastro.toml declares."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lastro.compare.inputs.sources import Recordings
from lastro.core.errors import LastroError
from lastro.core.workspace import ComparisonEntry, Workspace
from lastro.lab.program_output import ProgramOutput


@dataclass(frozen=True)
class DeclaredComparison:
    """One scenario, and the `[[comparisons]]` entry that names its original."""

    scenario: str
    """The file's path from the workspace's root."""
    name: str
    """The name of its folder among the recordings."""
    entry: ComparisonEntry
    is_open: bool
    """Whether the entry lists it under `open`, as a known gap."""

    @property
    def recording(self) -> str | None:
        return self.entry.recordings and f"{Path(self.entry.recordings).as_posix()}/{self.name}"

    def recorded_output(self, workspace: Workspace) -> ProgramOutput | None:
        """What a plain original did, if it has a recording that can be read."""
        with suppress(LastroError):
            if self.recording:
                return Recordings(workspace.root / self.recording).open("", 0).output
        return None
