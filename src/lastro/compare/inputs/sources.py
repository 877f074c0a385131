"""Where a side of a comparison comes from: an engine, or a folder of recordings."""

import re
from dataclasses import dataclass
from pathlib import Path

from lastro.compare.inputs.recorded_trace import InconclusiveError, RecordedTrace
from lastro.core.errors import BadInputError
from lastro.core.names import quote, suggest
from lastro.core.workspace import Workspace
from lastro.lab.registry import LoadedEngine, find_engine_name, load_engine, suggested_engine_names
from lastro.lab.trace.file import TRACE_FILE

SEED_FOLDER = re.compile(r"seed-([0-9]+)")


@dataclass(frozen=True)
class Recordings:
    """A trace, a run's folder, or a folder with one of those per scenario. Each of several seeds is in `seed-N/`."""

    root: Path

    def seeds(self, name: str) -> list[int]:
        """The seeds recorded for this scenario. Empty if it has a single recording without a seed folder."""
        folder = self._folder(name)
        if (folder / TRACE_FILE).is_file():
            return []
        matches = (SEED_FOLDER.fullmatch(trace.parent.name) for trace in folder.glob(f"seed-*/{TRACE_FILE}"))
        return sorted(int(match[1]) for match in matches if match)

    def open(self, name: str, seed: int) -> RecordedTrace:
        folder = self._folder(name)
        for path in (folder / seed_folder(seed) / TRACE_FILE, folder / TRACE_FILE, self.root):
            if path.is_file():
                return RecordedTrace.open(path)
        which = f"{name} with seed {seed}" if seed or self.seeds(name) else name
        raise InconclusiveError(f"{self.root} has no recording of {which}; record one with `lastro lab record`")

    def _folder(self, name: str) -> Path:
        return self.root / name if (self.root / name).is_dir() else self.root


Source = LoadedEngine | Recordings


def seed_folder(seed: int) -> str:
    return f"seed-{seed}"


def find_source(given: str | None, option: str, workspace: Workspace | None) -> Source:
    """The engine with this name, or else the recordings at this path. None means the default engine."""
    if given is None or find_engine_name(given, workspace):
        return load_engine(given, workspace)
    if not given or not Path(given).exists():
        remedy = suggest(given, suggested_engine_names(workspace))
        raise BadInputError(f"{quote(given)} is neither an engine nor a folder; {remedy}", file=option)
    if Path(given).is_dir() and not any(Path(given).rglob(TRACE_FILE)):
        raise BadInputError(f"{given} contains no {TRACE_FILE}; name a folder that `lastro lab run` wrote", file=option)
    return Recordings(Path(given))
