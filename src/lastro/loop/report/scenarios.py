"""The goals, the comparisons and the regressions, as the page shows them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from lastro.compare.comparison import Comparison
from lastro.compare.diagnosis.formatting import show
from lastro.compare.gaps.record_differences import EXTRA, RecordsGap
from lastro.compare.plain_programs.comparer import CRASH
from lastro.compare.report.tables import first_to_diverge, show_gap
from lastro.core.errors import BadInputError
from lastro.core.names import abridge, counted
from lastro.core.workspace import Workspace
from lastro.lab.scenario.model import Scenario
from lastro.loop.checks.model import Check
from lastro.loop.goals import GoalProgress, goal_progress
from lastro.loop.ranking import WorkItem
from lastro.loop.report import limits
from lastro.loop.report.limits import TruncatedList, describe_truncated, truncate

PASS, ACCEPTED = "pass", "accepted"
STATUSES = ("bad_input", "fail", "inconclusive", "open", ACCEPTED, PASS)
"""The worst first."""
SCENARIO_SORTS = ("comparison", "regression")
WHOLE_SORT = "(all)"


@dataclass(frozen=True, eq=False)
class ScenarioRow:
    """One comparison or regression scenario on the page."""

    check: Check
    status: str
    name: str
    description: str
    tuning: str | None
    assertions: Sequence[str]
    comparison: Comparison | None

    @property
    def remark(self) -> str:
        """A short summary, shown beside its name."""
        if self.comparison:
            return _main_difference(self.comparison)
        return counted(len(self.assertions), "assertion") if self.assertions else "no assertion"


@dataclass(frozen=True)
class FolderRows:
    """The rows of the scenarios in one folder, with the number that has each status."""

    name: str
    rows: TruncatedList[ScenarioRow]
    tally: dict[str, int]


@dataclass(frozen=True)
class ScenarioListing:
    """All the rows of one section: the comparisons, or the regressions."""

    folders: list[FolderRows]
    rows: TruncatedList[ScenarioRow]
    tally: dict[str, int]
    failure: Check | None
    """The error that kept all of them from being measured, if any."""


@dataclass(frozen=True)
class GoalRow:
    """One goal, with the number of its scenarios that has each status."""

    progress: GoalProgress
    tally: dict[str, int]


@dataclass(frozen=True)
class GapRow:
    """One work item in the section on gaps."""

    item: WorkItem
    status: str
    title: str
    remark: str = ""


def read_rows(workspace: Workspace, checks: Sequence[Check], comparisons: Sequence[Comparison]) -> list[ScenarioRow]:
    """One for each comparison and each regression. The `comparisons` are in the order of their checks."""
    own = [each for each in checks if each.sort in SCENARIO_SORTS and each.subject != WHOLE_SORT]
    scenarios = {name: _read_scenario(workspace, name) for name in {each.subject for each in own}}
    waiting = iter(comparisons)
    return [_row(each, scenarios[each.subject], next(waiting) if each.sort == "comparison" else None) for each in own]


def list_rows(sort: str, everything: Sequence[ScenarioRow], checks: Sequence[Check], most: int) -> ScenarioListing:
    """The rows of one sort by folder. The worst come first, so that only passing ones are likely to be left out."""
    rows = sorted((row for row in everything if row.check.sort == sort), key=_order)
    by_folder: dict[str, list[ScenarioRow]] = defaultdict(list)
    for row in rows:
        by_folder[_folder(row)].append(row)
    folders = [
        FolderRows(name, truncate(by_folder[name], shown), tally(row.status for row in by_folder[name]))
        for name, shown in Counter(map(_folder, rows[:most])).items()
    ]
    failure = next((each for each in checks if (each.sort, each.subject) == (sort, WHOLE_SORT)), None)
    return ScenarioListing(folders, truncate(rows, most), tally(row.status for row in rows), failure)


def list_goals(workspace: Workspace, checks: Sequence[Check], rows: Sequence[ScenarioRow]) -> list[GoalRow]:
    """A scenario that is both compared and run counts once, with the worse status."""
    statuses: dict[str, str] = {}
    for row in sorted(rows, key=_order):
        statuses.setdefault(row.check.subject, row.status)
    return [
        GoalRow(
            each,
            tally(statuses[name] for name in {check.subject for check in each.checks} if name in statuses),
        )
        for each in goal_progress(workspace, checks)
    ]


def list_gaps(items: Sequence[WorkItem], rows: Sequence[ScenarioRow]) -> TruncatedList[GapRow]:
    """Titles use a scenario's name instead of its path. Questions are left out, as they have their own section."""
    by_id = {row.check.id: row for row in rows}

    def describe(item: WorkItem) -> GapRow:
        if row := by_id.get(item.id):
            title = item.title.replace(row.check.subject, f"\u201c{row.name}\u201d")
            return GapRow(item, row.status, title, row.remark if row.comparison else "")
        return GapRow(item, _status(item.check) if item.check else "unmeasured" if item.goal else "idea", item.title)

    return describe_truncated([item for item in items if item.kind != "question"], limits.GAPS_MAX, describe)


def list_sides(workspace: Workspace, rows: Sequence[ScenarioRow]) -> TruncatedList[tuple[str, str, str, int]]:
    """What ran: each role, engine and tuning, with its number of scenarios. A plain program has no tuning to show."""
    is_plain = workspace.is_plain_program(None)
    uses: Counter[tuple[str, str, str]] = Counter()
    for row in rows:
        if not row.comparison and row.tuning is not None:
            uses["regressions", "the remake", "" if is_plain else row.tuning] += 1
        for role in ("original", "remake"):
            if side := row.comparison and getattr(row.comparison, role):
                engine = " ".join(filter(None, (side.header.engine, side.header.engine_version)))
                uses[
                    role, engine + ", recorded" * bool(side.recording), side.header.tuning if side.has_tuning else ""
                ] += 1
    ordered = sorted(uses.items(), key=lambda use: (use[0][0] == "regressions", use[0][0], -use[1]))
    return truncate([(*side, count) for side, count in ordered], limits.LISTED_MAX)


def tally(statuses: Iterable[str]) -> dict[str, int]:
    """The number with each status, the best status first."""
    counts = Counter(statuses)
    return {status: counts[status] for status in reversed(STATUSES) if counts[status]}


def _status(check: Check) -> str:
    return check.word.lower().replace(" ", "_")


def _read_scenario(workspace: Workspace, name: str) -> Scenario | None:
    try:
        return Scenario.read(workspace.root / name)
    except BadInputError:
        return None  # Its check says why.


def _row(check: Check, scenario: Scenario | None, comparison: Comparison | None) -> ScenarioRow:
    is_excused = comparison and not check.is_wrong and _accepted(comparison)
    status, stem = ACCEPTED if is_excused else _status(check), PurePosixPath(check.subject).stem
    if not scenario:
        return ScenarioRow(check, status, stem, "", None, (), comparison)
    name = scenario.name or stem
    return ScenarioRow(check, status, name, scenario.description, scenario.tuning, scenario.assertions, comparison)


def _folder(row: ScenarioRow) -> str:
    return str(PurePosixPath(row.check.subject).parent)


def _order(row: ScenarioRow) -> tuple[int, float, str]:
    size = row.comparison.severity[1] if row.comparison and row.check.is_wrong else 0
    return STATUSES.index(row.status), -size, row.check.subject


def _accepted(comparison: Comparison) -> list[str]:
    return [
        each.what for each in comparison.aspects if each.accepted or (isinstance(each, RecordsGap) and each.reasons)
    ]


def _main_difference(comparison: Comparison) -> str:
    if comparison.error or comparison.problems:
        return "not measured"
    if any(each.what == CRASH for each in comparison.aspects):
        return "the remake crashed"
    if records := [each for each in comparison.of(RecordsGap) if each.is_gap]:
        differing = sum(each.counts.total() for each in records)
        whole = sum(each.original + each.counts[EXTRA] for each in records)
        return f"{differing:,} of {counted(whole, 'record')} {'differs' if differing == 1 else 'differ'}"
    if comparison.worst and comparison.worst.is_gap:
        return f"{comparison.worst.what} {show_gap(comparison.worst)}"
    if (diverged := first_to_diverge(comparison)) and diverged.first:
        return f"{diverged.what} diverges at {show(diverged.first.t)} s"
    if comparison.stale:
        return "an accepted difference has changed"
    if differing_aspects := [each.what for each in comparison.aspects if each.is_gap] or _accepted(comparison):
        return f"differs in {abridge(differing_aspects, shown=2)}"
    if matching := sum(each.original for each in comparison.of(RecordsGap) if each.within):
        return f"{counted(matching, 'matching record')}"
    return f"{len(comparison.judged)} of {len(comparison.judged)} within tolerance" if comparison.judged else ""
