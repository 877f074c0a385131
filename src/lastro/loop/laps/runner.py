"""Runs the laps. Each starts from the last accepted one, so their branches lie on top of each other."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import some
from lastro.core.processes.child import describe_exit
from lastro.core.workspace import Workspace, read_workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.engine import ReportProgress
from lastro.loop.checks.model import Check, Checks
from lastro.loop.checks.process import Order, measure_copy
from lastro.loop.checks.run_checks import SORTS
from lastro.loop.checks.worsening import outcome
from lastro.loop.fix.measuring import DIFF_LINES_MAX, check_engines_are_relative
from lastro.loop.fix.record import FILES_MAX, fenced_diff
from lastro.loop.fix.verdict import ACCEPTED, NO_EFFECT, REJECTED
from lastro.loop.goalposts.comparison import compare_goalposts
from lastro.loop.laps.agent import Agent
from lastro.loop.laps.measuring import check_copies_can_run, leans_on_the_original
from lastro.loop.laps.verdict import judge
from lastro.loop.laps.worktree import commit_all, must, worktree
from lastro.loop.project_states import Checkout, State, changed_files, difference
from lastro.loop.protected_files import impose_yardsticks, still_accepted
from lastro.loop.ranking import Item, brief, rank
from lastro.loop.setup.instructions import rule_lines
from lastro.memory import front_matter, project_copies
from lastro.memory.findings import create
from lastro.memory.identifiers import FIX, QUESTION, make_id, slug
from lastro.memory.index import with_index
from lastro.memory.store import Knowledge, read_text

TASK_TOKENS = 4_000


@dataclass
class Lap:
    id: str
    item: Item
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

    def to_json(self) -> dict[str, Any]:
        gaps = {"before": self.item.check and self.item.check.gaps, "after": self.after and self.after.gaps}
        own = {name: value for name, value in vars(self).items() if name not in ("item", "after", "diff")}
        return {**own, "item": self.item.id, "title": self.item.title, **gaps}

    def lines(self) -> list[str]:
        notes = f"adds {', '.join(self.notes)}" if self.notes else "adds no finding and no question"
        kept = f"on the branch {self.branch}, which {notes}" if self.branch else f"the agent's output is in {self.log}"
        record = f"recorded {'there ' * (self.verdict == ACCEPTED)}as {self.record}"
        return [f"{self.verdict.upper()} {self.item.title}", *(f"  {each}" for each in (self.reason, kept, record))]


class Loop:
    def __init__(self, workspace: Workspace, agent: Agent) -> None:
        self._root, self._agent = workspace.root, agent
        repository = project_copies.repository_of(workspace.root)
        if not (
            repository and project_copies.git(workspace.root, "cat-file", "-e", f"HEAD:./{WORKSPACE_FILE}") is not None
        ):
            raise BadInputError(
                "a lap starts from the last commit, and this is in none; commit it", file=workspace.file
            )
        check_engines_are_relative(workspace.root)
        check_copies_can_run(workspace)
        self._repository, self._base = repository, project_copies.find_commit(repository, "HEAD")
        self._tries = Counter[str]()
        self._set_aside: set[str] = set()
        """The items on which another lap would only end as the last one did."""

    def warnings(self) -> Iterator[str]:
        if project_copies.git(self._root, "status", "--porcelain", "--", ".", ":!knowledge/fixes"):
            yield "laps start from the last commit, without your uncommitted changes"
        words = "for-each-ref", "--no-merged=HEAD", "--format=%(refname:short)", "refs/heads/lastro/"
        if waiting := (project_copies.git(self._root, *words) or "").split():
            yield f"laps start without the work on {some(waiting)}, and may repeat it; merge or delete those branches"

    @property
    def why_it_ended(self) -> str:
        if self._set_aside:
            return (
                f"The agent changed nothing, or asked a question, on all that is left: {some(sorted(self._set_aside))}."
            )
        return "Nothing that Lastro can measure needs work."

    def run_lap(self, report: ReportProgress) -> Lap | None:
        """None if there is no item left."""
        with tempfile.TemporaryDirectory(prefix="lastro-lap-", ignore_cleanup_errors=True) as scratch:
            return self._lap(Path(scratch).resolve(), report)

    def _lap(self, scratch: Path, report: ReportProgress) -> Lap | None:
        # Measuring builds and runs things, so the copy that is kept for reference is another.
        pristine, measured = (Checkout(self._root, State(self._base), scratch / name) for name in ("kept", "before"))
        report("measuring before", 0, 0)
        before = measure_copy(measured, Order(SORTS))
        ranked = rank(read_workspace(pristine.root), list(before.values()))
        items = [item for item in ranked if item.check and item.id not in self._set_aside]
        if not items:
            return None
        # What has been tried in vain goes to the back.
        lap = Lap(make_id(FIX), min(items, key=lambda item: self._tries[item.id]), self._base)
        self._write_task(lap.item, scratch)
        folder = scratch / "worktree" / self._repository.name
        with worktree(self._repository, self._base, folder) as git_folder:
            root = folder / pristine.root.relative_to(pristine.folder)
            report(f"the agent has its task: {lap.item.title}", 0, 1)
            status = self._run_agent(lap, folder, root, scratch / "task.md")
            report("the agent has ended", 1, 1)
            commit = commit_all(git_folder, folder, self._base, lap.item.title)
            changed = Checkout(self._root, State(commit), scratch / "after") if commit else None
            if changed:
                _note_changes(lap, pristine, changed)
            if status != 0:
                lap.verdict, lap.reason = REJECTED, self._failure(status)
            elif changed:
                report("measuring after", 0, 0)
                _weigh(lap, pristine, (measured, changed), before)
            self._keep(lap, commit, root, git_folder, folder)
        return lap

    def _failure(self, status: int | None) -> str:
        if status is None:
            return f"the agent had not ended after {self._agent.timeout_s:g} s"
        return f"the agent ended with {describe_exit(status)}"

    def _write_task(self, item: Item, scratch: Path) -> None:
        """With the rejections that are in the user's tree and in no commit yet, such as this loop's own."""
        informed = Checkout(self._root, State(self._base), scratch / "informed")
        for record in (self._root / "knowledge" / "fixes").glob("*.md"):
            informed.put(Knowledge(self._root).relative(record), record)
        knowledge, answer = Knowledge(informed.root), brief(read_workspace(informed.root), [], [item], TASK_TOKENS)
        ids = [fix["id"] for fix in answer["items"][0]["rejected_fixes"]]
        tried = with_index(knowledge, lambda index: {id_: index.notes[id_].path for id_ in ids})
        records = {id_: front_matter.split(read_text(informed.root / path))[1] for id_, path in tried.items()}
        self._agent.write_task(scratch / "task.md", answer, records, rule_lines(knowledge))

    def _run_agent(self, lap: Lap, folder: Path, root: Path, task: Path) -> int | None:
        log = Knowledge(self._root).cache() / "laps" / f"{lap.id}.log"
        log.parent.mkdir(exist_ok=True)
        lap.log = Knowledge(self._root).relative(log)
        return self._agent.run(root, project_copies.environment_in(folder, self._repository, root), task, log)

    def _keep(self, lap: Lap, commit: str | None, root: Path, git_folder: Path, folder: Path) -> None:
        """An accepted change takes its record along. Any other's record goes where the next agent will find it."""
        knowledge = Knowledge(root if lap.verdict == ACCEPTED else self._root)
        lap.record = knowledge.relative(create(knowledge, _matter(lap), "\n".join(fenced_diff(lap.diff))))
        if lap.verdict == ACCEPTED:
            commit = commit_all(git_folder, folder, self._base, f"{lap.item.title}\n\n{lap.id}: {lap.reason}")
            self._base = commit or self._base
        else:
            self._tries[lap.item.id] += 1
        if not commit or (lap.verdict == NO_EFFECT and any(id_[0] == QUESTION for id_ in lap.notes)):
            self._set_aside.add(lap.item.id)
        # A lap that stopped at an open question, or only learnt something, has that to show.
        if commit and (lap.verdict == ACCEPTED or (lap.verdict == NO_EFFECT and lap.notes)):
            lap.branch = f"lastro/{slug(Path(lap.item.id.partition(':')[2]).stem).rstrip('+#')}-{lap.id}".lower()
            must(self._repository, "branch", lap.branch, commit)
        elif commit:
            must(self._repository, "update-ref", f"refs/lastro/{lap.id}", commit)


def _note_changes(lap: Lap, pristine: Checkout, changed: Checkout) -> None:
    lap.files = changed_files(pristine, changed)
    lap.diff = list(islice(difference(pristine, changed, lap.files), DIFF_LINES_MAX + 1))
    old, new = (with_index(Knowledge(side.root), lambda index: set(index.notes)) for side in (pristine, changed))
    lap.notes = sorted(id_ for id_ in new - old if id_[0] != FIX)


def _weigh(lap: Lap, pristine: Checkout, sides: tuple[Checkout, Checkout], before: Checks) -> None:
    assert lap.item.check
    changed = sides[1]
    try:
        goalposts = compare_goalposts(pristine.root, read_workspace(changed.root), lap.base)
        workspace = read_workspace(pristine.root)
        impose_yardsticks(workspace, changed, accept=still_accepted(workspace, changed))
        after = measure_copy(changed, Order(SORTS))
        lap.after = outcome(lap.item.check, after)
        lap.verdict, lap.reason = judge(lap.item.check, before, after, goalposts)
        if lap.verdict == ACCEPTED and leans_on_the_original(workspace, sides, lap.item.check, lap.after):
            lap.verdict, lap.reason = REJECTED, "its gain is gone without the original's program or its recording"
    except LastroError as error:
        problem = str(error).replace(f"{changed.root}/", "")
        lap.verdict, lap.reason = REJECTED, f"its change cannot be measured: {problem}"


def _matter(lap: Lap) -> dict[str, Any]:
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
