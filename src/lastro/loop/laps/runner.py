"""Runs the laps. Each starts from the last accepted one, so their branches are stacked."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import abridge
from lastro.core.processes.child import describe_exit
from lastro.core.workspace import Workspace, read_workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.engine import ReportProgress
from lastro.lab.provenance.engine_files import commands_of, files_named_in_command
from lastro.loop.checks.model import Check, Checks
from lastro.loop.checks.process import CheckRequest, measure_copy
from lastro.loop.checks.run_checks import ALL_SORTS
from lastro.loop.checks.worsening import later_result
from lastro.loop.fix.measuring import DIFF_LINES_MAX, check_engines_are_relative
from lastro.loop.fix.record import FILES_MAX, fenced_diff
from lastro.loop.fix.verdict import ACCEPTED, NO_EFFECT, REJECTED
from lastro.loop.fresh.cases import seed_from_tree
from lastro.loop.fresh.held_out import check_folder
from lastro.loop.fresh_judgement import judge_on_fresh_cases
from lastro.loop.goalposts.detection import compare_goalposts
from lastro.loop.laps.agent import CodingAgent
from lastro.loop.laps.verdict import depends_on_original, judge_fresh_target, judge_lap
from lastro.loop.laps.worktree import Worktree
from lastro.loop.project_states import Checkout, ProjectState, changed_files, check_copies_have_the_remake, difference
from lastro.loop.protected_files import copy_protected_files, still_accepted
from lastro.loop.ranking import WorkItem, build_brief, rank_work
from lastro.loop.setup.instructions import rule_lines
from lastro.memory import project_copies
from lastro.memory.findings import create_note
from lastro.memory.index import with_index
from lastro.memory.notes import front_matter
from lastro.memory.notes.identifiers import FIX, QUESTION, make_id, slug
from lastro.memory.store import KnowledgeStore, read_text

TASK_TOKENS = 4_000


@dataclass
class Lap:
    """One attempt by the agent at one work item, and its result."""

    id: str
    item: WorkItem
    base: str
    verdict: str = NO_EFFECT
    reason: str = "the agent changed nothing"
    after: Check | None = None
    files: Sequence[str] = ()
    diff: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    """The ids of the findings and questions that the agent added."""
    branch: str | None = None
    record: str = ""
    log: str = ""
    fresh: Sequence[Mapping[str, Any]] = ()
    """The counts of the fresh cases after the change."""

    def to_json(self) -> dict[str, Any]:
        gaps = {"before": self.item.check and self.item.check.gaps, "after": self.after and self.after.gaps}
        own = {name: value for name, value in vars(self).items() if name not in ("item", "after", "diff")}
        return {**own, "item": self.item.id, "title": self.item.title, **gaps}

    def lines(self) -> list[str]:
        notes = f"adds {', '.join(self.notes)}" if self.notes else "adds no finding and no question"
        kept = f"on the branch {self.branch}, which {notes}" if self.branch else f"the agent's output is in {self.log}"
        fresh = [each["summary"] for each in self.fresh]
        record = f"recorded {'on that branch ' * (self.verdict == ACCEPTED)}as {self.record}"
        return [
            f"{self.verdict.upper()} {self.item.title}",
            *(f"  {each}" for each in (self.reason, *fresh, kept, record)),
        ]


class LapRunner:
    """Runs laps one after another, and remembers which items have been tried."""

    def __init__(self, workspace: Workspace, agent: CodingAgent, held_out: Path | None = None) -> None:
        self._held_out = held_out and check_folder(workspace, held_out)
        self._root, self._agent = workspace.root, agent
        repository = project_copies.repository_of(workspace.root)
        if not (
            repository and project_copies.git(workspace.root, "cat-file", "-e", f"HEAD:./{WORKSPACE_FILE}") is not None
        ):
            raise BadInputError(
                "is not committed, and a lap starts from the last commit; commit it", file=workspace.file
            )
        check_engines_are_relative(workspace.root)
        _check_copies_can_run(workspace)
        self._repository, self._base = repository, project_copies.find_commit(repository, "HEAD")
        self._tries = Counter[str]()
        self._set_aside: set[str] = set()
        """The items to skip, because the agent changed nothing or asked a question, and would do so again."""

    def warnings(self) -> Iterator[str]:
        if project_copies.git(self._root, "status", "--porcelain", "--", ".", ":!knowledge/fixes"):
            yield "laps start from the last commit, without your uncommitted changes"
        words = "for-each-ref", "--no-merged=HEAD", "--format=%(refname:short)", "refs/heads/lastro/"
        if waiting := (project_copies.git(self._root, *words) or "").split():
            branches = abridge(waiting)
            yield f"laps start without the work on {branches}, and may repeat it; merge or delete those branches"

    @property
    def why_it_ended(self) -> str:
        if self._set_aside:
            items = abridge(sorted(self._set_aside))
            return f"The agent changed nothing, or asked a question, on every remaining item: {items}."
        return "Nothing that Lastro can measure needs work."

    def run_lap(self, report: ReportProgress) -> Lap | None:
        """None if there is no item left."""
        with tempfile.TemporaryDirectory(prefix="lastro-lap-", ignore_cleanup_errors=True) as scratch:
            return self._lap(Path(scratch).resolve(), report)

    def _lap(self, scratch: Path, report: ReportProgress) -> Lap | None:
        # Measuring builds and runs things, so a second copy is kept untouched for reference.
        pristine, measured = (
            Checkout(self._root, ProjectState(self._base), scratch / name) for name in ("kept", "before")
        )
        report("measuring before", 0, 0)
        before = measure_copy(measured, CheckRequest(ALL_SORTS, fresh_seed=seed_from_tree(pristine.root)))
        ranked = rank_work(read_workspace(pristine.root), list(before.values()))
        items = [item for item in ranked if item.check and item.id not in self._set_aside]
        if not items:
            return None
        # Items with fewer failed attempts come first.
        lap = Lap(make_id(FIX), min(items, key=lambda item: self._tries[item.id]), self._base)
        self._write_task(lap.item, scratch)
        with Worktree(self._root, scratch / "worktree", self._base) as worktree:
            report(f"the agent is working on: {lap.item.title}", 0, 1)
            status = self._run_agent(lap, worktree, scratch / "task.md")
            report("the agent has finished", 1, 1)
            commit = worktree.commit_all(lap.item.title)
            changed = Checkout(self._root, ProjectState(commit), scratch / "after") if commit else None
            if changed:
                _record_changes(lap, pristine, changed)
            if status != 0:
                lap.verdict, lap.reason = REJECTED, self._failure(status)
            elif changed:
                report("measuring after", 0, 0)
                _measure_and_judge(lap, pristine, (measured, changed), before, self._held_out)
            self._save(lap, commit, worktree)
        return lap

    def _failure(self, status: int | None) -> str:
        if status is None:
            return f"the agent timed out after {self._agent.timeout_s:g} s"
        return f"the agent ended with {describe_exit(status)}"

    def _write_task(self, item: WorkItem, scratch: Path) -> None:
        """The task includes rejected fixes that are not committed yet, such as those of earlier laps."""
        with_records = Checkout(self._root, ProjectState(self._base), scratch / "with_records")
        for record in (self._root / "knowledge" / "fixes").glob("*.md"):
            with_records.put(KnowledgeStore(self._root).relative(record), record)
        knowledge, answer = (
            KnowledgeStore(with_records.root),
            build_brief(read_workspace(with_records.root), [], [item], TASK_TOKENS),
        )
        ids = [fix["id"] for fix in answer["items"][0]["rejected_fixes"]]
        tried = with_index(knowledge, lambda index: {id_: index.notes[id_].path for id_ in ids})
        records = {id_: front_matter.split(read_text(with_records.root / path))[1] for id_, path in tried.items()}
        self._agent.write_task(scratch / "task.md", answer, records, rule_lines(knowledge))

    def _run_agent(self, lap: Lap, worktree: Worktree, task: Path) -> int | None:
        log = KnowledgeStore(self._root).cache() / "laps" / f"{lap.id}.log"
        log.parent.mkdir(exist_ok=True)
        lap.log = KnowledgeStore(self._root).relative(log)
        return self._agent.run(worktree.root, worktree.environment(), task, log)

    def _save(self, lap: Lap, commit: str | None, worktree: Worktree) -> None:
        """An accepted lap's record goes into its commit, and any other into the user's tree, for the next agent."""
        knowledge = KnowledgeStore(worktree.root if lap.verdict == ACCEPTED else self._root)
        lap.record = knowledge.relative(create_note(knowledge, _front_matter(lap), "\n".join(fenced_diff(lap.diff))))
        if lap.verdict == ACCEPTED:
            commit = worktree.commit_all(f"{lap.item.title}\n\n{lap.id}: {lap.reason}")
            self._base = commit or self._base
        else:
            self._tries[lap.item.id] += 1
        if not commit or (lap.verdict == NO_EFFECT and any(id_[0] == QUESTION for id_ in lap.notes)):
            self._set_aside.add(lap.item.id)
        # A lap that only added a finding or a question gets a branch too, so that it can be merged.
        if commit and (lap.verdict == ACCEPTED or (lap.verdict == NO_EFFECT and lap.notes)):
            lap.branch = f"lastro/{slug(Path(lap.item.id.partition(':')[2]).stem).rstrip('+#')}-{lap.id}".lower()
            project_copies.git_or_raise(self._repository, "branch", lap.branch, commit)
        elif commit:
            project_copies.git_or_raise(self._repository, "update-ref", f"refs/lastro/{lap.id}", commit)


def _check_copies_can_run(workspace: Workspace) -> None:
    """Refuses a workspace whose programs are missing from a copy, where the agent would chase a false failure."""
    check_copies_have_the_remake(workspace)
    recorded = workspace.originals - {each.original for each in workspace.settings.comparisons if not each.recordings}
    for name, entry in workspace.settings.engines.items():
        programs = (
            []
            if entry.build or name in (*recorded, workspace.remake)
            else files_named_in_command(workspace, commands_of(entry)[0])[:1]
        )
        if programs and project_copies.git(workspace.root, "check-ignore", "--quiet", "--", *programs) is not None:
            remedy = "give the engine a `build` that makes it, or name a program on PATH"
            problem = f"git ignores {programs[0]}, so a lap's copy would lack it; {remedy}"
            raise BadInputError(problem, ("engines", name), workspace.file)


def _record_changes(lap: Lap, pristine: Checkout, changed: Checkout) -> None:
    lap.files = changed_files(pristine, changed)
    lap.diff = list(islice(difference(pristine, changed, lap.files), DIFF_LINES_MAX + 1))
    old, new = (with_index(KnowledgeStore(side.root), lambda index: set(index.notes)) for side in (pristine, changed))
    lap.notes = sorted(id_ for id_ in new - old if id_[0] != FIX)


def _measure_and_judge(
    lap: Lap, pristine: Checkout, sides: tuple[Checkout, Checkout], before: Checks, held_out: Path | None
) -> None:
    assert lap.item.check
    changed, target, seed = sides[1], lap.item.check, seed_from_tree(sides[1].root)
    try:
        goalposts = compare_goalposts(pristine.root, read_workspace(changed.root), lap.base)
        workspace = read_workspace(pristine.root)
        copy_protected_files(workspace, changed, accept=still_accepted(workspace, changed))
        # Each state would draw other fresh cases, so those are judged apart, on the same ones.
        after = measure_copy(changed, CheckRequest([sort for sort in ALL_SORTS if sort != "fresh"]))
        before = {id_: each for id_, each in before.items() if each.sort != "fresh"}
        if target.sort == "fresh":
            lap.after = judge_fresh_target(target, workspace, sides, seed_from_tree(pristine.root), before)
        else:
            lap.after = later_result(target, after)
        lap.verdict, lap.reason = judge_lap(target, lap.after, before, after, goalposts)
        if lap.verdict == ACCEPTED and (held_out or workspace.settings.comparisons):
            fresh = judge_on_fresh_cases(sides, seed, (before, after), held_out=held_out)
            lap.fresh = fresh.summaries
            lap.verdict, lap.reason = (REJECTED, fresh.objection) if fresh.objection else (lap.verdict, lap.reason)
        if lap.verdict == ACCEPTED and depends_on_original(workspace, sides, target, lap.after):
            lap.verdict = REJECTED
            lap.reason = "the improvement disappears without the original's program or its recording"
    except LastroError as error:
        problem = str(error).replace(f"{changed.root}/", "")
        lap.verdict, lap.reason = REJECTED, f"its change cannot be measured: {problem}"


def _front_matter(lap: Lap) -> dict[str, Any]:
    assert lap.item.check
    return {
        "id": lap.id,
        "title": lap.item.title,
        "topics": list(lap.item.topics[:1]) or [lap.item.kind],
        "status": lap.verdict,
        "reason": " ".join(lap.reason.split()),
        "scenario": lap.item.check.subject,
        "before": {"commit": lap.base, "gaps": dict(lap.item.check.gaps)},
        **({"after": {"gaps": dict(lap.after.gaps)}} if lap.after else {}),
        "files": list(lap.files[:FILES_MAX]),
    }
