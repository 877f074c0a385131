"""The record of a fix. A rejected one keeps its diff, since that may be the only trace of it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lastro.core.names import counted
from lastro.memory.findings import create
from lastro.memory.fix.measuring import DIFF_LINES_MAX, Measurement
from lastro.memory.store import Knowledge
from lastro.memory.words import FIX, make_id, slug

FILES_MAX = 200
LISTED_MAX = 20
LINE_CHARACTERS_MAX = 300


def summarise(found: Measurement) -> dict[str, Any]:
    target, effects = found.target, found.side_effects
    return {
        "reason": found.reason,
        "scenario": target.scenario.as_posix(),
        "measure": target.measure,
        "want": str(target.want),
        "seeds": list(target.seeds),
        "before": found.before.to_json(),
        "after": found.after.to_json(),
        "regression_scenarios": effects.scenarios,
        "files": list(found.files[:FILES_MAX]),
    }


def write_record(
    knowledge: Knowledge, found: Measurement, title: str | None, topics: Sequence[str], note: str
) -> tuple[str, Path]:
    """Without a topic, the scenario's folder is one."""
    target, id_ = found.target, make_id(FIX)
    matter = {
        "id": id_,
        "title": " ".join((title or "").split()) or f"{target.measure} of {target.scenario.stem}: wanted {target.want}",
        "topics": [slug(topic) for topic in topics or [target.scenario.parent.name or target.scenario.stem]],
        "status": found.verdict,
        **summarise(found),
    }
    for side in ("before", "after"):
        matter[side] = {key: value for key, value in matter[side].items() if value is not None}
    parts = [note.strip(), *("\n".join(part) for part in (side_effects(found), fenced_diff(found.diff)))]
    return id_, create(knowledge, matter, "\n\n".join(filter(None, parts)))


def side_effects(found: Measurement) -> Iterator[str]:
    effects = found.side_effects
    yield f"{counted(effects.scenarios, 'regression scenario')} ran on both states."
    for heading, lines in (
        ("Broken", [f"{name}: {why}" for name, why in effects.broken.items()]),
        ("Broken, as was allowed", [f"{name}: {why}" for name, why in effects.allowed.items()]),
        ("Mended", effects.mended),
        ("Measures that moved", effects.moved),
    ):
        if lines:
            yield f"\n{heading}:\n"
            yield from (f"- {' '.join(line.split())[:LINE_CHARACTERS_MAX]}" for line in lines[:LISTED_MAX])
            yield from [f"- and {len(lines) - LISTED_MAX:,} more"] * (len(lines) > LISTED_MAX)


def fenced_diff(diff: Sequence[str]) -> list[str]:
    lines = [line[:LINE_CHARACTERS_MAX] for line in diff[:DIFF_LINES_MAX]]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", "\n".join(lines)))])
    cut = [f"\nThe diff is cut at {DIFF_LINES_MAX} lines."] * (len(diff) > DIFF_LINES_MAX)
    return [f"{fence}diff", *lines, fence, *cut] if diff else []
