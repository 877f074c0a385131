"""The result of a fuzzing campaign, as a scenario file for each failure and as a JSON summary."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.atomic import atomic_write
from lastro.core.documents import FORMAT
from lastro.lab.fuzz.coverage import Coverage
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.run.result import Verdict

LINE_COLUMNS = 120
STEM_CHARACTERS_MAX = 40


@dataclass(frozen=True)
class FuzzFailure:
    """One fault, and the first stream that had it."""

    fault: str
    detail: str
    seeds: Sequence[int]
    """The seeds of all the streams that had the fault."""
    stream: CommandStream
    commands_drawn: int
    is_shrunk: bool
    """False if the fault could not be reproduced, or there were too many faults to shrink."""
    path: Path
    repeat: str
    """The command that runs the scenario."""

    def write(self) -> None:
        about = {"format": FORMAT, "name": f"{self.fault}, seed {self.stream.seed}", "description": self.detail}
        with atomic_write(self.path) as file:
            file.write(f"{_format_json(about | self.stream.document())}\n".encode())

    def to_json(self) -> dict[str, Any]:
        sizes = {"commands": len(self.stream.commands), "commands_drawn": self.commands_drawn, "shrunk": self.is_shrunk}
        found = {"fault": self.fault, "detail": self.detail, "seed": self.seeds[0], "seeds": list(self.seeds)}
        return {**found, **sizes, "scenario": str(self.path), "repeat": self.repeat}


@dataclass(frozen=True)
class CampaignResult:
    """The result of a campaign."""

    engines: Sequence[str]
    seeds: range
    """The seeds that ran."""
    checked: Sequence[str]
    coverage: Coverage
    failures: Sequence[FuzzFailure]
    doubt: str | None
    """Why the campaign is inconclusive, if it is."""
    has_ticks: bool = True

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAIL if self.failures else Verdict.INCONCLUSIVE if self.doubt else Verdict.PASS

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            "engines": list(self.engines),
            "seed": self.seeds.start,
            "runs": len(self.seeds),
            "failures": [each.to_json() for each in self.failures],
            "problem": self.doubt,
            "checked": list(self.checked),
            "coverage": self.coverage.to_json(),
        }


def failure_path(out: Path, fault: str, seed: int) -> Path:
    stem = re.sub("[^a-z0-9]+", "-", fault.lower())[:STEM_CHARACTERS_MAX].strip("-")
    return out / f"{stem or 'fault'}-{seed}.json"


def _format_json(value: Any, indent: str = "", key: str = "") -> str:
    """Formats JSON as people write scenarios: what fits goes on one line, and so does each object in a list."""
    flat, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if isinstance(value, list) and any(isinstance(each, Mapping) for each in value):
        return "[\n" + ",\n".join(inner + json.dumps(each, ensure_ascii=False) for each in value) + f"\n{indent}]"
    if not isinstance(value, Mapping) or (indent and len(indent + key + flat) < LINE_COLUMNS):
        return flat
    labels = {name: f"{json.dumps(name, ensure_ascii=False)}: " for name in value}
    lines = (inner + labels[name] + _format_json(each, inner, labels[name]) for name, each in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
