"""The status of a workspace's checks: measured, within a time limit if need be, or read from a cache."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lastro.core.atomic import write_json
from lastro.core.errors import BadInputError
from lastro.core.file_tree import digest_of
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.project_stamps import project_stamps, runs_elsewhere
from lastro.lab.provenance.engine_files import is_compiled
from lastro.loop.checks.model import Check
from lastro.loop.checks.process import CheckRequest, run_checks
from lastro.loop.checks.run_checks import ALL_SORTS, CheckRunner
from lastro.memory import project_copies
from lastro.memory.store import KnowledgeStore

FILE = "standing-4.json"
SLOW_S = 10
"""A quicker measurement is simply repeated, as it may depend on something that is not a file."""
RANKED = tuple(sort for sort in ALL_SORTS if sort != "rule")
NOT_TRIED = {"tried": 0, "agreed": 0, "summary": "fresh cases: none was tried here; `lastro check` tries them"}

Stamps = Mapping[str, str]


@dataclass(frozen=True)
class ProjectStatus:
    """The results of the checks that `lastro next` ranks."""

    checks: Sequence[Check]
    note: str | None = None
    """Why this is not a complete, current measurement."""
    fresh: Sequence[Mapping[str, Any]] = ()
    """The counts of the fresh cases."""


def measure(workspace: Workspace, report: ReportProgress, *, again: bool = False) -> ProjectStatus:
    """Run all the checks, unless the cache is still valid."""
    if not again and (cached := _read_cache(workspace)):
        return cached
    stamps, started_s = file_stamps(workspace), time.monotonic()
    runner = CheckRunner(workspace, report)
    checks = list(runner.run(RANKED))
    runner.update_coverage()
    with suppress(OSError, BadInputError):
        cache_file = KnowledgeStore(workspace.root).cache() / FILE
        cache_file.unlink(missing_ok=True)
        if time.monotonic() - started_s > SLOW_S and (stamp := stamp_after_measuring(workspace, stamps)):
            documents = [each.to_json(with_particulars=True) for each in checks]
            write_json(cache_file, {"stamp": stamp, "checks": documents, "fresh": runner.fresh_summaries})
    return ProjectStatus(checks, fresh=runner.fresh_summaries)


def measure_within(workspace: Workspace, limit_s: float) -> ProjectStatus:
    """As `measure`, but with only the quick checks that finish within the limit."""
    if cached := _read_cache(workspace):
        return cached
    checks, is_whole = run_checks(workspace.root, CheckRequest(RANKED, is_quick=True), limit_s=limit_s)
    note = f"Only {len(checks):,} checks fitted into {limit_s:g} s; `lastro check` runs all."
    fresh = [NOT_TRIED] * any(each.sort == "comparison" for each in checks)
    return ProjectStatus(checks, None if is_whole else note, fresh)


def _read_cache(workspace: Workspace) -> ProjectStatus | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = json.loads((KnowledgeStore(workspace.root).cache() / FILE).read_bytes())
        if cached["stamp"] == stamp_of(file_stamps(workspace)):
            note = "As last measured: no file of the project has changed since. `lastro next --again` measures anew."
            return ProjectStatus([Check.from_json(each) for each in cached["checks"]], note, cached["fresh"])
    return None


def file_stamps(workspace: Workspace) -> dict[str, str]:
    """A stamp, which changes when the file is written, for each file that a check may depend on."""
    return {name: " ".join(map(str, stamp)) for name, stamp in project_stamps(workspace).items()}


def changed_between(old: Stamps, new: Stamps) -> list[str]:
    return sorted({name for name, _ in old.items() ^ new.items()})


def stamp_of(stamps: Stamps) -> str:
    return digest_of(json.dumps(stamps, sort_keys=True).encode())


def stamp_after_measuring(workspace: Workspace, before: Stamps) -> str | None:
    """The cache key of a measurement. None if there can be none, or if a file was edited while it ran.

    A build writes files too. Those are taken to be the ones that git ignores, or that are compiled.
    """
    after = file_stamps(workspace)
    changed = changed_between(before, after)
    has_build = any(entry.build for entry in workspace.settings.engines.values())
    ignored = project_copies.ignored_files(workspace.root) if changed and has_build else []
    built = [name for entry in workspace.settings.engines.values() for name in entry.built]
    is_only_built = all(
        has_build and (workspace.lies_in(name, [*ignored, *built]) or is_compiled(workspace.root / name))
        for name in changed
    )
    return stamp_of(after) if is_only_built and not runs_elsewhere(workspace) else None
