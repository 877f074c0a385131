"""Runs the workspace's checks: citations, comparisons, fresh cases, regressions, claims, rules and open questions."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lastro.compare.comparison import Comparison
from lastro.compare.declared import DeclaredComparison, compare_each, find_declared
from lastro.compare.diagnosis.formatting import show
from lastro.core.errors import BadInputError, LastroError
from lastro.core.workspace import Workspace
from lastro.coverage.model import Coverage
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.suite import run_suite
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios
from lastro.lab.scenario.model import Scenario
from lastro.loop.checks import conversion, fresh_checks
from lastro.loop.checks.model import Check, CheckSort, lastro_command
from lastro.loop.fresh.cases import may_have_fresh_cases, seed_from_tree, try_fresh_cases
from lastro.loop.fresh.held_out import compare_held_out, summarise_held_out
from lastro.loop.fresh.results import FreshRun
from lastro.memory.canon import check_canon, open_questions
from lastro.memory.citation_checks import check_findings
from lastro.memory.claim_checks import ClaimRerun, verify
from lastro.memory.index import NoteIndex, with_index
from lastro.memory.notes import claims
from lastro.memory.rule_checks import check_rules
from lastro.memory.rules import read_rules
from lastro.memory.store import FileProblem, KnowledgeStore

ALL_SORTS: tuple[CheckSort, ...] = ("citation", "question", "comparison", "fresh", "regression", "claim", "rule")
"""Every sort of check, in the order in which they run, the quickest first."""
GATE_SORTS: tuple[CheckSort, ...] = tuple(sort for sort in ALL_SORTS if sort != "question")


@dataclass
class CheckRunner:
    """Runs the checks of a workspace in this process, and yields a `Check` for each."""

    workspace: Workspace
    report: ReportProgress = report_nothing
    wants: Callable[[CheckSort, Sequence[str]], bool] = lambda _sort, _files: True
    """A filter: whether to run a check of this sort that depends on these files."""
    is_quick: bool = False
    """If true, the original is never run, and each check is yielded as soon as it is done."""
    keeps_unasserted: bool = False
    """Whether to yield a run that has no assertion too, for the sake of its measures."""
    choices: Mapping[str, Any] = field(default_factory=dict)
    """The remake's `engine`, `tuning` and `overrides`, where they differ from the workspace's."""
    comparisons: list[Comparison] = field(default_factory=list)
    """The comparisons that have run so far, for the report page."""
    held_out: Path | None = None
    fresh_seed: str | None = None
    """By default, one from the workspace's files."""
    fresh_runs: list[FreshRun] = field(default_factory=list)
    known_fresh_gaps: list[Check] = field(default_factory=list)
    """The differences in fresh cases that may be open gaps. They are no checks, unless `--since` finds them new."""
    fresh_summaries: list[dict[str, Any]] = field(default_factory=list)
    """The counts of the fresh cases and the held-out scenarios, once those have run."""
    _compared: list[Check] | None = None

    def run(self, sorts: Collection[str] = ALL_SORTS) -> Iterator[Check]:
        with chdir(self.workspace.root):
            for sort in (sort for sort in ALL_SORTS if sort in sorts):
                try:
                    yield from getattr(self, f"_{sort}_checks")()
                except LastroError as error:
                    again = lastro_command("check", "--only", sort)
                    yield Check(sort, "(all)", Verdict.of_error(error), again, details=[str(error)])

    def update_coverage(self) -> list[Coverage]:
        """The coverage of each original. It is measured where fresh cases have shown that the original runs here."""
        from lastro.coverage.measure import current_coverage  # It loads the disassembler.

        return current_coverage(self.workspace, [run.original for run in self.fresh_runs if run.results], self.report)

    @property
    def _knowledge(self) -> KnowledgeStore:
        return KnowledgeStore(self.workspace.root)

    def _citation_checks(self) -> list[Check]:
        return with_index(self._knowledge, lambda index: list(_citation_checks(index)))

    def _comparison_checks(self) -> Iterator[Check]:
        chosen = [
            each
            for each in find_declared(self.workspace).values()
            if self.wants("comparison", [each.scenario, each.recording or ""]) and (each.recording or not self.is_quick)
        ]
        self._compared = []
        if chosen:
            options = replace(RunOptions(self.workspace, **self.choices), engine=None)
            self._build_originals(chosen)
            remake, confirmed = self.choices.get("engine"), () if self.is_quick else (Verdict.PASS, Verdict.FAIL)
            comparisons = compare_each(chosen, remake, options, report=self.report, confirmed=confirmed)
            for comparison, declared in zip(comparisons, chosen, strict=True):
                self.comparisons.append(comparison)
                self._compared.append(conversion.check_from_comparison(declared, comparison))
                yield self._compared[-1]

    def _build_originals(self, chosen: Sequence[DeclaredComparison]) -> None:
        """Fresh cases need them anyway, and once built they also confirm their recordings."""
        for name in () if self.is_quick else {each.entry.original or "" for each in chosen if each.entry.fresh}:
            if (entry := self.workspace.plain_program(name)) and entry.run and entry.build:
                with suppress(LastroError):  # Its recordings are then taken as they are.
                    load_engine(name, self.workspace, source="original")

    def _fresh_checks(self) -> Iterator[Check]:
        workspace = self.workspace
        if self.is_quick:
            return
        if declared := find_declared(workspace):
            self.report("trying fresh cases", 0, 0)
            compared = list(self._comparison_checks()) if self._compared is None else self._compared
            left_out = fresh_checks.scenarios_without_fresh_cases(compared, declared)
            seed = self.fresh_seed or (seed_from_tree(workspace.root) if may_have_fresh_cases(workspace) else "")
            self.fresh_runs = try_fresh_cases(workspace, seed, left_out=left_out)
            for run in self.fresh_runs:
                checks = list(fresh_checks.checks_from_fresh_run(workspace, run, compared))
                self.known_fresh_gaps += [each for each in checks if each.is_open]
                self.fresh_summaries.append(run.summary(is_known=all(each.is_open for each in checks)))
                yield from (each for each in checks if not each.is_open)
        if self.held_out:
            verdicts = compare_held_out(workspace, self.held_out)
            self.fresh_summaries.append(summarise_held_out(verdicts))
            yield fresh_checks.check_from_held_out(verdicts)

    def _regression_checks(self) -> Iterator[Check]:
        """A scenario without assertions is reported only if it fails to run, since it cannot pass.

        If it is also compared, it is left to the comparison.
        """
        workspace = self.workspace
        unasserted, compared = unasserted_scenarios(workspace), find_declared(workspace)
        names = [name for name in regression_scenarios(workspace) if not (name in unasserted and name in compared)]
        files = [Path(name) for name in names if self.wants("regression", [name])]
        for batch in ([file] for file in files) if self.is_quick else [files] * bool(files):
            with tempfile.TemporaryDirectory(prefix="lastro-check-") as scratch:
                suite = run_suite(batch, RunOptions(workspace, **self.choices), out=Path(scratch), report=self.report)
            checks = (conversion.check_from_run(outcome.path.as_posix(), outcome) for outcome in suite.outcomes)
            yield from (
                each for each in checks if each.is_wrong or each.subject not in unasserted or self.keeps_unasserted
            )

    def _claim_checks(self) -> Iterator[Check]:
        ids = with_index(self._knowledge, self._findings_with_claims)
        for batch in ([id_] for id_ in ids) if self.is_quick else [ids] * bool(ids):
            by_finding = defaultdict(list)
            for rerun in verify(self._knowledge, batch, (), self.report).reruns:
                by_finding[rerun.id].append(rerun)
            yield from (_claim_check(id_, by_finding[id_], self._knowledge) for id_ in batch)

    def _findings_with_claims(self, index: NoteIndex) -> list[str]:
        ids = []
        for id_, claim in index.graph.claims():
            files = [index.notes[id_].path, claim.get("scenario", ""), claim.get("original", "")]
            runs_the_original = claim.get("original") and not Path(claim["original"]).is_dir()
            if "scenario" in claim and self.wants("claim", files) and not (runs_the_original and self.is_quick):
                ids.append(id_)
        return list(dict.fromkeys(ids))

    def _rule_checks(self) -> Iterator[Check]:
        rules, problems = read_rules(self._knowledge)
        for each in problems:
            yield Check(
                "rule", Path(each.path).stem, Verdict.BAD_INPUT, lastro_command("rules", "list"), details=[str(each)]
            )
        for name, rule in rules.items():
            if self.wants("rule", [f"knowledge/rules/{name}.toml"]):
                (result,) = check_rules(self._knowledge, {name: rule}, report_nothing)
                details = [result.rule, result.reason, *result.output.splitlines()[-6:]] if result.reason else []
                gaps = {result.status: 1} if result.verdict == Verdict.FAIL else {}
                yield Check("rule", name, result.verdict, lastro_command("rules", "check", name), gaps, details)

    def _question_checks(self) -> Iterator[Check]:
        for each in with_index(self._knowledge, open_questions):
            again = lastro_command("findings", "show", each["id"])
            yield Check("question", each["id"], Verdict.FAIL, again, {"open": 1}, [each["title"]], each["topics"], True)


def regression_scenarios(workspace: Workspace) -> list[str]:
    """The files in the scenarios' folder, and any others that a goal names."""
    paths = [workspace.scenarios] * workspace.scenarios.exists()
    paths += [workspace.root / path for goal in workspace.settings.goals for path in goal.scenarios]
    return [workspace.name_of(file) for file in find_scenarios(paths, workspace) if not file.is_dir()]


def unasserted_scenarios(workspace: Workspace) -> set[str]:
    """The regression scenarios that assert nothing."""
    scenarios = {name: read_scenario(workspace, name) for name in regression_scenarios(workspace)}
    return {name for name, each in scenarios.items() if each and not (each.assertions or each.steps)}


def uncounted_scenarios(workspace: Workspace, checks: Sequence[Check]) -> list[str]:
    """The scenarios that have no assertion, are in no comparison, and ran without an error."""
    with suppress(BadInputError):
        return sorted(unasserted_scenarios(workspace) - {*find_declared(workspace), *(each.subject for each in checks)})
    return []


def read_scenario(workspace: Workspace, name: str) -> Scenario | None:
    """None if the file cannot be read. The scenario's own check reports why."""
    with suppress(BadInputError):
        return Scenario.read(workspace.root / name)
    return None


def _citation_checks(index: NoteIndex) -> Iterator[Check]:
    """One failing check for each file that has a problem, or one passing check if none has."""
    by_file: dict[str, list[FileProblem]] = defaultdict(list)
    for problem in dict.fromkeys([*check_findings(index), *check_canon(index)]):
        by_file[problem.path].append(problem)
    ids = {file.path: id_ for id_, file in index.notes.items()}
    again = lastro_command("check", "--only", "citation")
    for path, problems in by_file.items():
        is_page = path.startswith(f"{index.knowledge.relative(index.knowledge.canon)}/")
        topics = index.details(ids[path])["topics"] if path in ids else [Path(path).stem] * is_page
        yield Check(
            "citation", path, Verdict.FAIL, again, {"problems": len(problems)}, list(map(str, problems)), topics
        )
    if index.notes and not by_file:
        yield Check("citation", index.knowledge.folder.name, Verdict.PASS, again)


def _claim_check(id_: str, reruns: Sequence[ClaimRerun], knowledge: KnowledgeStore) -> Check:
    missed = [each for each in reruns if each.counts and each.verdict != Verdict.PASS]
    details = [f"{claims.describe(each.claim)}: {each.error or f'measured {show(each.measured)}'}" for each in missed]
    gaps = {each.claim["quantity"]: claims.distance(each.claim, each.measured) for each in missed if not each.error}
    topics = with_index(knowledge, lambda index: index.details(id_)["topics"])
    verdict = Verdict.worst(each.verdict for each in missed)
    return Check("claim", id_, verdict, lastro_command("findings", "verify", id_), gaps, details, topics)
