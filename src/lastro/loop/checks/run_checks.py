"""Measures the workspace: citations, comparisons, regressions, claims, rules and open questions."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lastro.compare.comparison import Comparison
from lastro.compare.declared import compare_each, find_declared
from lastro.compare.formatting import show
from lastro.core.errors import BadInputError, LastroError
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.suite import run_suite
from lastro.lab.run.experiment import Options
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios
from lastro.lab.scenario.model import Scenario
from lastro.loop.checks import conversion
from lastro.loop.checks.model import Check, Sort, command
from lastro.memory import claims
from lastro.memory.canon import check_canon, open_questions
from lastro.memory.citation_checks import check_findings
from lastro.memory.claim_checks import Rerun, verify
from lastro.memory.index import Index, with_index
from lastro.memory.rule_checks import check_rules
from lastro.memory.rules import read_rules
from lastro.memory.store import Knowledge, Problem

SORTS: tuple[Sort, ...] = ("citation", "question", "comparison", "regression", "claim", "rule")
"""In the order in which they are measured, the quickest first."""
GATE: tuple[Sort, ...] = tuple(sort for sort in SORTS if sort != "question")


@dataclass
class Surveyor:
    workspace: Workspace
    report: ReportProgress = report_nothing
    wants: Callable[[Sort, Sequence[str]], bool] = lambda _sort, _files: True
    """Whether to measure something of this sort that rests on these files."""
    is_quick: bool = False
    """Then no original runs, and each check is handed over as soon as it is done."""
    keeps_unasserted: bool = False
    """Whether a run that asserts nothing is handed over all the same, for its measures."""
    choices: Mapping[str, Any] = field(default_factory=dict)
    """The remake's `engine`, `tuning` and `overrides`, where they are not the workspace's."""
    comparisons: list[Comparison] = field(default_factory=list)
    """As they were measured, for a report."""

    def survey(self, sorts: Collection[str] = SORTS) -> Iterator[Check]:
        with chdir(self.workspace.root):
            for sort in (sort for sort in SORTS if sort in sorts):
                try:
                    yield from getattr(self, f"_{sort}s")()
                except LastroError as error:
                    again = command("check", "--only", sort)
                    yield Check(sort, "(all)", Verdict.of_error(error), again, details=[str(error)])

    @property
    def _knowledge(self) -> Knowledge:
        return Knowledge(self.workspace.root)

    def _citations(self) -> list[Check]:
        return with_index(self._knowledge, lambda index: list(_of_citations(index)))

    def _comparisons(self) -> Iterator[Check]:
        chosen = [
            each
            for each in find_declared(self.workspace).values()
            if self.wants("comparison", [each.scenario, each.recording or ""]) and (each.recording or not self.is_quick)
        ]
        if chosen:
            options = replace(Options(self.workspace, **self.choices), engine=None)
            comparisons = compare_each(chosen, self.choices.get("engine"), options, report=self.report)
            for comparison, declared in zip(comparisons, chosen, strict=True):
                self.comparisons.append(comparison)
                yield conversion.of_comparison(declared, comparison)

    def _regressions(self) -> Iterator[Check]:
        """A scenario that asserts nothing can fail to run, but cannot pass. If it is compared, that runs it."""
        workspace = self.workspace
        idle, compared = unasserted_scenarios(workspace), find_declared(workspace)
        names = [name for name in regression_scenarios(workspace) if not (name in idle and name in compared)]
        files = [Path(name) for name in names if self.wants("regression", [name])]
        for batch in ([file] for file in files) if self.is_quick else [files] * bool(files):
            with tempfile.TemporaryDirectory(prefix="lastro-check-") as scratch:
                suite = run_suite(batch, Options(workspace, **self.choices), out=Path(scratch), report=self.report)
            checks = (conversion.of_run(outcome.path.as_posix(), outcome) for outcome in suite.outcomes)
            yield from (each for each in checks if each.is_wrong or each.subject not in idle or self.keeps_unasserted)

    def _claims(self) -> Iterator[Check]:
        ids = with_index(self._knowledge, self._claimants)
        for batch in ([id_] for id_ in ids) if self.is_quick else [ids] * bool(ids):
            by_finding = defaultdict(list)
            for rerun in verify(self._knowledge, batch, (), self.report).reruns:
                by_finding[rerun.id].append(rerun)
            yield from (_of_claims(id_, by_finding[id_], self._knowledge) for id_ in batch)

    def _claimants(self, index: Index) -> list[str]:
        ids = []
        for id_, claim in index.graph.claims():
            files = [index.notes[id_].path, claim.get("scenario", ""), claim.get("original", "")]
            runs_the_original = claim.get("original") and not Path(claim["original"]).is_dir()
            if "scenario" in claim and self.wants("claim", files) and not (runs_the_original and self.is_quick):
                ids.append(id_)
        return list(dict.fromkeys(ids))

    def _rules(self) -> Iterator[Check]:
        rules, problems = read_rules(self._knowledge)
        for each in problems:
            yield Check("rule", Path(each.path).stem, Verdict.BAD_INPUT, command("rules", "list"), details=[str(each)])
        for name, rule in rules.items():
            if self.wants("rule", [f"knowledge/rules/{name}.toml"]):
                (trial,) = check_rules(self._knowledge, {name: rule}, report_nothing)
                details = [trial.rule, trial.reason, *trial.output.splitlines()[-6:]] if trial.reason else []
                gaps = {trial.status: 1} if trial.verdict == Verdict.FAIL else {}
                yield Check("rule", name, trial.verdict, command("rules", "check", name), gaps, details)

    def _questions(self) -> Iterator[Check]:
        for each in with_index(self._knowledge, open_questions):
            again = command("findings", "show", each["id"])
            yield Check("question", each["id"], Verdict.FAIL, again, {"open": 1}, [each["title"]], each["topics"], True)


def regression_scenarios(workspace: Workspace) -> list[str]:
    """Those of the scenarios' folder, and whatever a goal names besides."""
    places = [workspace.scenarios] * workspace.scenarios.exists()
    places += [workspace.root / path for goal in workspace.settings.goals for path in goal.scenarios]
    return [workspace.name_of(file) for file in find_scenarios(places, workspace) if not file.is_dir()]


def unasserted_scenarios(workspace: Workspace) -> set[str]:
    """The regression scenarios that assert nothing."""
    scenarios = {name: read_scenario(workspace, name) for name in regression_scenarios(workspace)}
    return {name for name, each in scenarios.items() if each and not (each.assertions or each.steps)}


def uncounted_scenarios(workspace: Workspace, checks: Sequence[Check]) -> list[str]:
    """Those that assert nothing, are compared with nothing, and ran without trouble."""
    with suppress(BadInputError):
        return sorted(unasserted_scenarios(workspace) - {*find_declared(workspace), *(each.subject for each in checks)})
    return []


def read_scenario(workspace: Workspace, name: str) -> Scenario | None:
    with suppress(BadInputError):
        return Scenario.read(workspace.root / name)
    return None


def _of_citations(index: Index) -> Iterator[Check]:
    """One for each file with something to mend."""
    by_file: dict[str, list[Problem]] = defaultdict(list)
    for problem in dict.fromkeys([*check_findings(index), *check_canon(index)]):
        by_file[problem.path].append(problem)
    ids = {file.path: id_ for id_, file in index.notes.items()}
    again = command("check", "--only", "citation")
    for path, problems in by_file.items():
        is_page = path.startswith(f"{index.knowledge.relative(index.knowledge.canon)}/")
        topics = index.details(ids[path])["topics"] if path in ids else [Path(path).stem] * is_page
        yield Check(
            "citation", path, Verdict.FAIL, again, {"problems": len(problems)}, list(map(str, problems)), topics
        )
    if index.notes and not by_file:
        yield Check("citation", index.knowledge.folder.name, Verdict.PASS, again)


def _of_claims(id_: str, reruns: Sequence[Rerun], knowledge: Knowledge) -> Check:
    missed = [each for each in reruns if each.counts and each.verdict != Verdict.PASS]
    details = [f"{claims.describe(each.claim)}: {each.error or f'measured {show(each.measured)}'}" for each in missed]
    gaps = {each.claim["quantity"]: claims.miss(each.claim, each.measured) for each in missed if not each.error}
    topics = with_index(knowledge, lambda index: index.details(id_)["topics"])
    verdict = Verdict.worst(each.verdict for each in missed)
    return Check("claim", id_, verdict, command("findings", "verify", id_), gaps, details, topics)
