"""Runs the laps. Each starts from the last accepted one, so their branches lie on top of each other."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.places import WORKSPACE_FILE
from lastro.core.processes import describe_exit
from lastro.core.workspace import Workspace, read_workspace
from lastro.lab.engine import ReportProgress
from lastro.loop.checks import Check
from lastro.loop.goalposts import compare_goalposts
from lastro.loop.laps.agent import Agent
from lastro.loop.laps.judging import Checks, judge, outcome
from lastro.loop.laps.worktree import commit_all, must, worktree
from lastro.loop.ranking import Item, brief, rank
from lastro.loop.setup.instructions import rule_lines
from lastro.loop.surveying import SORTS
from lastro.loop.yardsticks import yardsticks
from lastro.memory import trees
from lastro.memory.findings import create
from lastro.memory.fix.judging import ACCEPTED, NO_EFFECT, REJECTED
from lastro.memory.fix.measuring import DIFF_LINES_MAX, check_engines_are_relative
from lastro.memory.fix.record import FILES_MAX, fenced_diff
from lastro.memory.fix.states import Checkout, State, changed_files, difference
from lastro.memory.index import with_index
from lastro.memory.store import Knowledge
from lastro.memory.words import FIX, make_id, slug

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


class Loop:
    def __init__(self, workspace: Workspace, agent: Agent, report: ReportProgress) -> None:
        self._root, self._agent, self._report = workspace.root, agent, report
        repository = trees.repository_of(workspace.root)
        if not (repository and trees.git(workspace.root, "cat-file", "-e", f"HEAD:./{WORKSPACE_FILE}") is not None):
            raise BadInputError(
                "a lap starts from the last commit, and this is in none; commit it", file=workspace.file
            )
        check_engines_are_relative(workspace.root)
        self._repository, self._base = repository, trees.find_commit(repository, "HEAD")
        self._tries = Counter[str]()

    @property
    def has_uncommitted_work(self) -> bool:
        return bool(trees.git(self._root, "status", "--porcelain", "--", ".", ":!knowledge/fixes"))

    def run(self, laps_max: int) -> Iterator[Lap]:
        for _ in range(laps_max):
            with tempfile.TemporaryDirectory(prefix="lastro-lap-", ignore_cleanup_errors=True) as scratch:
                lap = self._lap(Path(scratch).resolve())
            if lap is None:
                return
            yield lap

    def _lap(self, scratch: Path) -> Lap | None:
        # Measuring builds and runs things, so the copy that is kept for reference is another.
        pristine = Checkout(self._root, State(self._base), scratch / "pristine")
        self._report("measuring before", 0, 0)
        before = _measure(Checkout(self._root, State(self._base), scratch / "before"))
        workspace = read_workspace(pristine.root)
        items = [item for item in rank(workspace, list(before.values())) if item.check]
        if not items:
            return None
        # What has been tried in vain goes to the back.
        lap = Lap(make_id(FIX), min(items, key=lambda item: self._tries[item.id]), self._base)
        self._agent.write_task(
            scratch / "task.md", self._brief(lap.item, scratch), rule_lines(Knowledge(pristine.root))
        )
        folder = scratch / self._repository.name / "work"
        with worktree(self._repository, self._base, folder) as git_folder:
            root = folder / pristine.root.relative_to(pristine.folder)
            status = self._run_agent(lap, folder, root, scratch / "task.md")
            commit = commit_all(git_folder, folder, self._base, lap.item.title)
            if commit:
                self._weigh(lap, pristine, before, commit, is_finished=status == 0)
            if status != 0:
                ending = (
                    f"had not ended after {self._agent.timeout_s:g} s"
                    if status is None
                    else f"ended with {describe_exit(status)}"
                )
                lap.verdict, lap.reason = REJECTED, f"the agent {ending}"
            self._keep(lap, commit, root, git_folder, folder)
        return lap

    def _brief(self, item: Item, scratch: Path) -> dict[str, Any]:
        """With the rejections that are in the user's tree and in no commit yet, such as this loop's own."""
        informed = Checkout(self._root, State(self._base), scratch / "informed")
        for record in (self._root / "knowledge" / "fixes").glob("*.md"):
            informed.put(Knowledge(self._root).relative(record), record)
        return brief(read_workspace(informed.root), [], [item], TASK_TOKENS)

    def _run_agent(self, lap: Lap, folder: Path, root: Path, task: Path) -> int | None:
        log = Knowledge(self._root).cache() / "laps" / f"{lap.id}.log"
        log.parent.mkdir(exist_ok=True)
        lap.log = Knowledge(self._root).relative(log)
        self._report(f"the agent has its task: {lap.item.title}", 0, 1)
        status = self._agent.run(root, trees.environment_in(folder, self._repository, root), task, log)
        self._report("the agent has ended", 1, 1)
        return status

    def _weigh(self, lap: Lap, pristine: Checkout, before: Checks, commit: str, *, is_finished: bool) -> None:
        assert lap.item.check
        changed = Checkout(self._root, State(commit), pristine.folder.with_name("after"))
        lap.files = changed_files(pristine, changed)
        lap.diff = list(islice(difference(pristine, changed, lap.files), DIFF_LINES_MAX + 1))
        old, new = (with_index(Knowledge(side.root), lambda index: set(index.notes)) for side in (pristine, changed))
        lap.notes = sorted(id_ for id_ in new - old if id_[0] != FIX)
        if not is_finished:
            return
        try:
            goalposts = compare_goalposts(pristine.root, read_workspace(changed.root), self._base)
            for name in yardsticks(read_workspace(pristine.root)):
                changed.put(name, pristine.root / name)
            after = _measure(changed)
        except LastroError as error:
            lap.verdict, lap.reason = (
                REJECTED,
                f"its change cannot be measured: {str(error).replace(f'{changed.root}/', '')}",
            )
            return
        lap.after = outcome(lap.item.check, after)
        lap.verdict, lap.reason = judge(lap.item.check, before, after, goalposts)

    def _keep(self, lap: Lap, commit: str | None, root: Path, git_folder: Path, folder: Path) -> None:
        """An accepted change takes its record along. Any other's record goes where the next agent will find it."""
        knowledge = Knowledge(root if lap.verdict == ACCEPTED else self._root)
        lap.record = knowledge.relative(create(knowledge, _matter(lap), "\n".join(fenced_diff(lap.diff))))
        if lap.verdict == ACCEPTED:
            commit = commit_all(git_folder, folder, self._base, f"{lap.item.title}\n\n{lap.id}: {lap.reason}")
            self._base = commit or self._base
        else:
            self._tries[lap.item.id] += 1
        # A lap that stopped at an open question, or only learnt something, has that to show.
        if commit and (lap.verdict == ACCEPTED or (lap.verdict == NO_EFFECT and lap.notes)):
            lap.branch = f"lastro/{slug(Path(lap.item.id.partition(':')[2]).stem).rstrip('+#')}-{lap.id}".lower()
            must(self._repository, "branch", lap.branch, commit)
        elif commit:
            must(self._repository, "update-ref", f"refs/lastro/{lap.id}", commit)


def _measure(side: Checkout) -> Checks:
    document = side.ask("check", "--json", *(f"--only={sort}" for sort in SORTS))
    if "checks" not in document:
        raise (BadInputError if document["verdict"] == "bad_input" else EngineError)(document["error"]["message"])
    return {each["id"]: Check.from_json(each) for each in document["checks"]}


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
