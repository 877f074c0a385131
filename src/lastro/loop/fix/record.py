"""The record of a fix. A rejected one keeps its diff, since that may be the only trace of it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lastro.core.long_decimals import LongDecimal
from lastro.core.names import counted
from lastro.loop.fix.measuring import DIFF_LINES_MAX, Measurement
from lastro.memory.findings import create
from lastro.memory.identifiers import FIX, make_id, slug
from lastro.memory.store import Knowledge

FILES_MAX = 200
LISTED_MAX = 20
LINE_CHARACTERS_MAX = 300


def summarise(found: Measurement) -> dict[str, Any]:
    target, effects = found.target, found.side_effects
    return {
        "reason": found.reason,
        "scenario": target.scenario.as_posix(),
        "measure": target.measure,
        "want": target.want and str(target.want),
        "seeds": list(target.seeds),
        "before": found.before.to_json(),
        "after": found.after.to_json(),
        "regression_scenarios": effects.scenarios,
        "comparisons": effects.comparisons,
        "files": list(found.files[:FILES_MAX]),
    }


def write_record(
    knowledge: Knowledge, found: Measurement, title: str | None, topics: Sequence[str], note: str
) -> tuple[str, Path]:
    """Without a topic, the scenario's folder is one."""
    target, id_ = found.target, make_id(FIX)
    stem = target.scenario.stem
    default_title = (
        f"{target.measure} of {stem}: wanted {target.want}" if target.measure else f"Close the gap in {stem}"
    )
    matter = {
        "id": id_,
        "title": " ".join((title or "").split()) or default_title,
        "topics": [slug(topic) for topic in topics or [target.scenario.parent.name or target.scenario.stem]],
        "status": found.verdict,
        **summarise(found),
    }
    for side in ("before", "after"):
        matter[side] = {key: _storable(value) for key, value in matter[side].items() if value is not None}
    parts = [note.strip(), *("\n".join(part) for part in (side_effects(found), fenced_diff(found.diff)))]
    return id_, create(knowledge, matter, "\n\n".join(filter(None, parts)))


def _storable(value: Any) -> Any:
    """YAML would round a long decimal to a float."""
    if isinstance(value, list):
        return list(map(_storable, value))
    return repr(value) if isinstance(value, LongDecimal) else value


def side_effects(found: Measurement) -> Iterator[str]:
    effects = found.side_effects
    compared = f" and {counted(effects.comparisons, 'comparison')}" if effects.comparisons else ""
    yield f"{counted(effects.scenarios, 'regression scenario')}{compared} ran on both states."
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
