"""Where a side of a comparison comes from: an engine, or a folder of recordings."""

import re
from dataclasses import dataclass
from pathlib import Path

from lastro.compare.inputs.recorded_trace import InconclusiveError, Recorded
from lastro.core.errors import BadInputError
from lastro.core.names import quote, suggest
from lastro.core.workspace import Workspace
from lastro.lab.registry import LoadedEngine, find_engine_name, load_engine, names_to_offer
from lastro.lab.trace.file import TRACE_FILE

SEED_FOLDER = re.compile(r"seed-([0-9]+)")


@dataclass(frozen=True)
class Recordings:
    """A trace, a run's folder, or a folder with one for each scenario. Several seeds lie in `seed-N` below."""

    root: Path

    def seeds(self, name: str) -> list[int]:
        """Those recorded for this scenario, or none if it has one plain recording."""
        folder = self._folder(name)
        if (folder / TRACE_FILE).is_file():
            return []
        matches = (SEED_FOLDER.fullmatch(trace.parent.name) for trace in folder.glob(f"seed-*/{TRACE_FILE}"))
        return sorted(int(match[1]) for match in matches if match)

    def open(self, name: str, seed: int) -> Recorded:
        folder = self._folder(name)
        for path in (folder / seed_folder(seed) / TRACE_FILE, folder / TRACE_FILE, self.root):
            if path.is_file():
                return Recorded.open(path)
        which = f"{name} with seed {seed}" if seed or self.seeds(name) else name
        raise InconclusiveError(f"{self.root} holds no recording of {which}; record one")

    def _folder(self, name: str) -> Path:
        return self.root / name if (self.root / name).is_dir() else self.root


Source = LoadedEngine | Recordings


def seed_folder(seed: int) -> str:
    return f"seed-{seed}"


def find_source(given: str | None, option: str, workspace: Workspace | None) -> Source:
    """An engine's name wins over a folder's. None is the default engine."""
    if given is None or find_engine_name(given, workspace):
        return load_engine(given, workspace)
    if not given or not Path(given).exists():
        remedy = suggest(given, names_to_offer(workspace))
        raise BadInputError(f"{quote(given)} is neither an engine nor a folder; {remedy}", file=option)
    if Path(given).is_dir() and not any(Path(given).rglob(TRACE_FILE)):
        raise BadInputError(f"{given} holds no {TRACE_FILE}; name a folder that `lastro lab run` wrote", file=option)
    return Recordings(Path(given))
