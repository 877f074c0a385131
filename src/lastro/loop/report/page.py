"""Measures the workspace, and writes the report page."""

import datetime
import importlib.metadata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lastro.compare import report as comparison_report
from lastro.compare.comparison import Comparison
from lastro.compare.report.page import FOR_MACROS
from lastro.core.html_pages import write_html
from lastro.core.names import counted
from lastro.core.workspace import Workspace
from lastro.coverage.store import known_coverage
from lastro.lab.engine import ReportProgress
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, gate_verdict
from lastro.loop.checks.run_checks import CheckRunner
from lastro.loop.ranking import rank_work
from lastro.loop.report import limits
from lastro.loop.report.limits import PlotBudget, TruncatedList, truncate
from lastro.loop.report.notes import read_notes, tally_statuses
from lastro.loop.report.scenarios import (
    SCENARIO_SORTS,
    WHOLE_SORT,
    list_gaps,
    list_goals,
    list_rows,
    list_sides,
    read_rows,
)
from lastro.loop.report.text import TextRenderer
from lastro.loop.report.tooling import read_tooling
from lastro.memory.index import with_index
from lastro.memory.project_copies import git, head_commit
from lastro.memory.rules import read_rules
from lastro.memory.store import FileProblem, KnowledgeStore

DEFAULT_PAGE = Path("runs/report.html")
"""Relative to the workspace's root."""


def write_report(workspace: Workspace, path: Path, report: ReportProgress) -> dict[str, Any]:
    """Runs every check except the rules, and writes the page. Returns the page's summary."""
    state = _state(workspace.root)
    runner = CheckRunner(workspace, report, wants=lambda sort, _files: sort != "rule")
    checks = list(runner.run())
    runner.update_coverage()
    report("writing the page", 0, 1)
    summary = write_page(workspace, checks, runner.comparisons, state, path, runner.fresh_summaries)
    report("writing the page", 1, 1)
    return summary


def write_page(
    workspace: Workspace,
    checks: Sequence[Check],
    comparisons: Sequence[Comparison],
    state: dict[str, Any],
    path: Path,
    fresh: Sequence[dict[str, Any]] = (),
) -> dict[str, Any]:
    knowledge, items = KnowledgeStore(workspace.root), rank_work(workspace, checks)
    questions = [item.check.subject for item in items if item.check and item.kind == "question"]
    notes = with_index(knowledge, lambda index: read_notes(index, checks, questions))
    rows, tooling = read_rows(workspace, checks, comparisons), read_tooling(workspace, notes.topics)
    rules, broken_rules = read_rules(knowledge)
    goals, gate = list_goals(workspace, checks, rows), [each for each in checks if each.sort != "question"]
    fidelity = list_rows("comparison", rows, checks, limits.COMPARISONS_MAX)
    regressions = list_rows("regression", rows, checks, limits.REGRESSIONS_MAX)
    broken = list(dict.fromkeys([*_broken(checks), *notes.problems, *broken_rules, *tooling.problems]))
    lists: dict[str, TruncatedList[Any]] = {
        "goals": truncate(goals, limits.GOALS_MAX),
        "gaps": list_gaps(items, rows),
        "comparisons": fidelity.rows,
        "regressions": regressions.rows,
        **{name: getattr(notes, name) for name in ("findings", "chains", "questions", "fixes")},
        "rules": truncate(list(rules.items()), limits.LISTED_MAX),
        "pipelines": truncate(tooling.pipelines, limits.LISTED_MAX),
        "builds": truncate(tooling.builds, limits.LINES_MAX),
        "broken": truncate(broken, limits.LISTED_MAX),
    }
    summary = {
        "page": str(path),
        "verdict": gate_verdict(gate),
        "measured_on": state,
        "goals": [each.progress.to_json() for each in goals],
        "coverage": [each.to_json() for each in known_coverage(workspace)],
        "fresh": list(fresh),
        "comparisons": fidelity.tally,
        "regressions": regressions.tally,
        "findings": notes.statuses,
        "fixes": notes.verdicts,
        **{name: lists[name].total for name in ("gaps", "questions", "rules", "pipelines", "broken")},
        "commands": {
            "proved": sum(build.proved for build in tooling.builds),
            "unproved": sum(len(build.commands) - build.proved for build in tooling.builds),
        },
    }
    prose, gallery = TextRenderer(workspace.root, notes.anchors), PlotBudget()
    write_html(
        path,
        __package__ or "",
        shares=[comparison_report.__name__],
        tidy=prose.tidy,
        name=workspace.root.resolve().name,
        version=importlib.metadata.version("lastro"),
        summary=summary,
        gate=gate,
        lists=lists,
        fidelity=fidelity,
        regressions=regressions,
        anchors={row.check.id: f"scenario-{number}" for number, row in enumerate([*fidelity.rows, *regressions.rows])},
        sides=list_sides(workspace, rows),
        prose=prose,
        picture=gallery.picture,
        counted=counted,
        tally_statuses=tally_statuses,
        LINES_MAX=limits.LINES_MAX,
        LISTED_MAX=limits.LISTED_MAX,
        **FOR_MACROS,
    )
    left_out = {name: each.left_out for name, each in lists.items()} | {"plots": gallery.left_out}
    return summary | {"left_out": {name: count for name, count in left_out.items() if count}}


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    tallies = {name: summary[name] for name in ("comparisons", "regressions", "findings", "fixes")}
    for name, tally in {"goals": Counter(goal["status"] for goal in summary["goals"]), **tallies}.items():
        if tally:
            yield f"{name}: {', '.join(f'{count:,} {word}' for word, count in tally.items())}".replace("_", " ")
    yield from (each["summary"] for each in (*summary["coverage"], *summary["fresh"]))
    if summary["broken"]:
        yield f"broken: {summary['broken']:,}, which the page lists"
    yield f"Wrote {summary['page']}"


def _state(root: Path) -> dict[str, Any]:
    """The commit and the date. They are taken before anything runs, as a build may leave files behind."""
    commit = head_commit(root)
    return {
        "commit": commit,
        "has_uncommitted_changes": bool(commit and git(root, "status", "--porcelain", "--", ".")),
        "date": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
    }


def _broken(checks: Sequence[Check]) -> list[FileProblem]:
    """The scenarios that cannot be read, and whatever kept a whole sort from being measured."""
    return [
        FileProblem(
            f"the {each.sort}s" if each.subject == WHOLE_SORT else each.subject, line.removeprefix(f"{each.subject}: ")
        )
        for each in checks
        if each.subject == WHOLE_SORT or (each.verdict == Verdict.BAD_INPUT and each.sort in SCENARIO_SORTS)
        for line in each.details[:1]
    ]
