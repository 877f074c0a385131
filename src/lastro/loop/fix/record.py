"""Writes the record of a fix into `knowledge/fixes`. It has the diff, as a rejected change may be kept nowhere else."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lastro.core.long_decimals import LongDecimal
from lastro.core.names import counted
from lastro.loop.fix.measuring import DIFF_LINES_MAX, FixResult
from lastro.memory.findings import create_note
from lastro.memory.notes.identifiers import FIX, make_id, slug
from lastro.memory.store import KnowledgeStore

FILES_MAX = 200
LISTED_MAX = 20
LINE_CHARACTERS_MAX = 300


def summarise(found: FixResult) -> dict[str, Any]:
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
    knowledge: KnowledgeStore, found: FixResult, title: str | None, topics: Sequence[str], note: str
) -> tuple[str, Path]:
    """Returns the record's id and file. Without a topic, the scenario's folder is used as one."""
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
    parts = [note.strip(), *("\n".join(part) for part in (side_effect_lines(found), fenced_diff(found.diff)))]
    return id_, create_note(knowledge, matter, "\n\n".join(filter(None, parts)))


def _storable(value: Any) -> Any:
    """The value with long decimals as text, since YAML would round them to floats."""
    if isinstance(value, list):
        return list(map(_storable, value))
    return repr(value) if isinstance(value, LongDecimal) else value


def side_effect_lines(found: FixResult) -> Iterator[str]:
    effects = found.side_effects
    compared = f" and {counted(effects.comparisons, 'comparison')}" if effects.comparisons else ""
    yield f"{counted(effects.scenarios, 'regression scenario')}{compared} ran on both states."
    yield from (f"{each['summary'][0].upper()}{each['summary'][1:]}." for each in found.fresh)
    for heading, lines in (
        ("Broken", [f"{name}: {why}" for name, why in effects.broken.items()]),
        ("Broken, but allowed by --allow", [f"{name}: {why}" for name, why in effects.allowed.items()]),
        ("Fixed", effects.mended),
        ("Measures that changed", effects.moved),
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
