"""`lastro next`: ranks the work to do, and adds what is known about each item within a budget of tokens."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from lastro.core.names import abridge
from lastro.core.workspace import Goal, Workspace
from lastro.coverage.store import known_coverage
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, lastro_command
from lastro.loop.command_log import find_repeated_commands
from lastro.loop.goals import goal_of, goal_progress
from lastro.memory.canon_pages import find_pages
from lastro.memory.index import NoteIndex, with_index
from lastro.memory.notes.identifiers import FIX, slug
from lastro.memory.query import FRAME_TOKENS, TokenBudget, describe, page_within_budget
from lastro.memory.store import KnowledgeStore

DETAILS_SHOWN = 4
DETAIL_CHARACTERS_MAX = 300
FIXES_SHOWN = 5
GOALS_SHARE, CANON_SHARE = 0.2, 0.35
_BROKEN, _GOALS, _OTHER_GAPS, _UNMEASURED_GOALS, _QUESTIONS, _PIPELINES = range(6)
_TITLES = {
    "regression": "Make {} pass",
    "comparison": "Close the gap to the original in {}",
    "fresh": "Match the original on other values than those of {}",
    "claim": "Make the claim of {} hold, or supersede it",
    "citation": "Fix the citations in {}",
    "contradiction": "Resolve the contradiction in {}",
    "rule": "Make the rule {} hold",
    "question": "Answer {}",
}


@dataclass(frozen=True)
class WorkItem:
    """One thing to do, such as closing a gap or answering a question."""

    id: str
    kind: str
    title: str
    command: str
    details: Sequence[str] = ()
    topics: Sequence[str] = ()
    goal: Goal | None = None
    check: Check | None = None
    """None if Lastro cannot measure it."""
    rank: tuple[float, ...] = field(default=(), repr=False)

    @property
    def scenario(self) -> str | None:
        return self.check.subject if self.check and self.check.sort in ("comparison", "regression") else None


def rank_work(workspace: Workspace, checks: Sequence[Check]) -> list[WorkItem]:
    """The work items, the most urgent first."""
    items = [_item_from_check(check, goal_of(workspace, check)) for check in checks if check.is_wrong]
    for goal in (each.goal for each in goal_progress(workspace, checks) if not (each.checks or each.is_partial)):
        title, topics = f"Write a scenario that measures the goal {goal.title!r}", [slug(goal.topic or "")]
        order = (_UNMEASURED_GOALS, goal.priority)
        items.append(
            WorkItem(f"goal:{goal.title}", "goal", title, lastro_command("next"), (), topics, goal, rank=order)
        )
    # One item is enough, as these are only suggestions, and would crowd out the rest.
    if repeated := find_repeated_commands(workspace.root):
        (shape, times), *others = repeated
        title, details = f"Make a pipeline of `{shape}`", [f"it has been run {times} times"]
        details += [f"also repeated: {abridge([f'`{other}`' for other, _ in others])}"] * bool(others)
        items.append(
            WorkItem(
                f"pipeline:{shape}", "pipeline", title, "lastro pipeline new NAME", details, rank=(_PIPELINES, -times)
            )
        )
    return sorted(items, key=lambda item: item.rank)


def _item_from_check(check: Check, goal: Goal | None) -> WorkItem:
    is_contradiction = check.sort == "citation" and any("contradiction: " in line for line in check.details)
    kind = "contradiction" if is_contradiction else check.sort
    # Broken checks come first, because they hide the true size of every other gap.
    if check.verdict == Verdict.BAD_INPUT or check.subject == "(all)" or (kind in ("regression", "rule") and not goal):
        tier = _BROKEN
    else:
        tier = _QUESTIONS if kind == "question" else _GOALS if goal else _OTHER_GAPS
    order = (tier, goal.priority if goal else math.inf, list(_TITLES).index(kind), -sum(check.gaps.values()))
    path = PurePosixPath(check.subject)
    own = (
        check.topics
        if check.sort not in ("comparison", "fresh", "regression")
        else [*reversed(path.parent.parts[1:]), path.stem]
    )
    topics = list(dict.fromkeys(filter(None, map(slug, [goal.topic or "" if goal else "", *own]))))
    title = _TITLES[kind].format(check.subject) if check.is_measured else f"Get the {check.sort} {check.subject} to run"
    return WorkItem(check.id, kind, title, check.command, check.details, topics, goal, check, order)


def build_brief(
    workspace: Workspace,
    checks: Sequence[Check],
    items: Sequence[WorkItem],
    tokens: int,
    fresh: Sequence[Mapping[str, Any]] = (),
) -> dict[str, Any]:
    """The goals and as many items as fit in `tokens`, each with its canon and rejected fixes."""
    return with_index(
        KnowledgeStore(workspace.root), lambda index: _brief(index, workspace, checks, items, tokens, fresh)
    )


def _brief(
    index: NoteIndex,
    workspace: Workspace,
    checks: Sequence[Check],
    items: Sequence[WorkItem],
    tokens: int,
    fresh: Sequence[Mapping[str, Any]],
) -> dict[str, Any]:
    budget, goal_results = TokenBudget(tokens - FRAME_TOKENS), goal_progress(workspace, checks)
    goals = budget.take((each.to_json() for each in goal_results), GOALS_SHARE)
    documents = (each.to_json() for each in (known_coverage(workspace) if checks else ()))
    summaries = ({key: each[key] for key in ("reached", "total", "summary")} for each in documents)
    coverage = budget.take(summaries, GOALS_SHARE)
    fresh = budget.take(({key: each[key] for key in ("tried", "agreed", "summary")} for each in fresh), GOALS_SHARE)
    shown, quoted = list[dict[str, Any]](), set[str]()
    for item in items:
        entry = _describe(index, item)
        bare = {**entry, "details": [], "rejected_fixes": [{"id": each["id"]} for each in entry["rejected_fixes"]]}
        if not budget.afford(entry) and not budget.afford(entry := bare):
            break
        # A page is quoted with the first item that needs it, and named with the rest.
        for position, page in enumerate(entry["canon"]):
            path = workspace.root / page["path"]
            if page["topic"] not in quoted and (
                text := page_within_budget(index, page["topic"], path, budget, CANON_SHARE)
            ):
                entry["canon"][position] = text
                quoted.add(page["topic"])
        shown.append(entry)
    return {
        "goals": goals,
        "coverage": coverage,
        "fresh": fresh,
        "items": shown,
        "omitted": len(items) - len(shown),
        "goals_omitted": len(goal_results) - len(goals),
    }


def _describe(index: NoteIndex, item: WorkItem) -> dict[str, Any]:
    pages = find_pages(index.knowledge)
    canon = [
        {"topic": topic, "path": index.knowledge.relative(pages[topic])} for topic in item.topics if topic in pages
    ]
    return {
        **{key: getattr(item, key) for key in ("id", "kind", "title", "command")},
        "goal": item.goal and item.goal.title,
        "details": [line[:DETAIL_CHARACTERS_MAX] for line in item.details[:DETAILS_SHOWN]],
        "canon": canon[:2],
        "rejected_fixes": _rejected_fixes(index, item),
    }


def _rejected_fixes(index: NoteIndex, item: WorkItem) -> list[dict[str, Any]]:
    """The rejected fixes of the item's scenario, and then those of its topics."""
    rejected = [id_ for id_, file in index.notes.items() if id_[0] == FIX and file.status != "accepted"]
    own = [id_ for id_ in rejected if item.check and index.details(id_)["scenario"] == item.check.subject]
    near = index.of_topics(item.topics)
    ids = dict.fromkeys([*own, *(id_ for id_ in rejected if id_ in near)])
    # A lap in which the agent changed nothing teaches little, and must not crowd out the others.
    most_useful = sorted(ids, key=lambda id_: not (index.details(id_)["files"] or index.details(id_)["body"].strip()))
    fixes = (describe(index, id_) for id_ in most_useful[:FIXES_SHOWN])
    return [{key: fix[key] for key in ("id", "title", "reason", "files")} for fix in fixes]


def brief_lines(answer: dict[str, Any]) -> Iterator[str]:
    for goal in answer["goals"]:
        held = f", {goal['scenarios'] - goal['unmet']} of {goal['scenarios']} hold"
        held *= goal["status"] != "unmeasured"
        yield f"goal {goal['priority']} [{goal['status']}{held}] {goal['title']}"
    yield from (each["summary"] for each in (*answer["coverage"], *answer["fresh"]))
    for number, item in enumerate(answer["items"], 1):
        yield f"{number}. {item['title']}" + (f" (goal: {item['goal']})" if item["goal"] else "")
        yield from (f"   {line}" for line in _item_lines(item))
    if answer["omitted"] or answer["goals_omitted"]:
        yield f"Left out: {answer['omitted']:,} of the items, {answer['goals_omitted']:,} of the goals. Raise --budget."
    elif not answer["items"]:
        yield "Nothing that is measured needs work. Add a goal or a scenario, or let `lastro explore` find some."


def _item_lines(item: dict[str, Any]) -> Iterator[str]:
    yield from (line for detail in item["details"] for line in detail.splitlines())
    yield f"{'start with' if item['kind'] == 'pipeline' else 'measure'}: {item['command']}"
    for fix in item["rejected_fixes"]:
        yield f"already tried: {fix['id']}" + (f" {fix['title']} ({fix['reason']})" if "title" in fix else "")
    for page in item["canon"]:
        yield f"canon: {page['path']}" + (f" ({page['lines_omitted']} more lines)" if page.get("lines_omitted") else "")
        yield from (f"  STALE: {complaint}" for complaint in page.get("stale", ()))
        yield from (f"  | {line}" for line in page.get("text", "").splitlines() if line)
