"""`lastro findings verify`: reruns the scenario of each claim, and compares the result with the claimed value."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from lastro.compare.diagnosis.formatting import show
from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.compare.inputs.sources import Recordings, find_source
from lastro.compare.inputs.trace_reader import read_trace
from lastro.compare.pairing import SourcePair
from lastro.compare.suite import read_case, run_folders
from lastro.core.errors import LastroError
from lastro.core.names import counted, match_name
from lastro.core.workspace import find_workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.expressions.evaluator import UNKNOWN
from lastro.lab.registry import engine_names
from lastro.lab.run.experiment import RunOptions, bind_scenario
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import run_experiment
from lastro.memory.findings import find_id
from lastro.memory.index import NoteIndex, with_index
from lastro.memory.notes import claims
from lastro.memory.notes.identifiers import FINDING, normalise_text, slug
from lastro.memory.store import FileProblem, KnowledgeStore


@dataclass(frozen=True)
class ClaimRerun:
    """One claim, and the value that was measured for it."""

    id: str
    claim: claims.ClaimFields
    opponents: Sequence[str]
    measured: Any = None
    error: LastroError | None = None
    counts: bool = True

    def excused_by(self, passed: Collection[str]) -> "ClaimRerun":
        """A failed claim does not count if the remake agrees with the other side of its dispute."""
        follows_the_other = not self.claim.get("original") and any(each in passed for each in self.opponents)
        return replace(self, counts=False) if self.verdict == Verdict.FAIL and follows_the_other else self

    @property
    def verdict(self) -> Verdict:
        if self.error:
            return Verdict.of_error(self.error)
        return Verdict.PASS if claims.holds(self.claim, self.measured) else Verdict.FAIL

    def to_json(self) -> dict[str, Any]:
        found = {"verdict": self.verdict, "measured": self.measured, "problem": self.error and str(self.error)}
        return {"id": self.id, **self.claim, **found, "counts": self.counts, "shows": claims.describe_rerun(self.claim)}


@dataclass(frozen=True)
class ClaimVerification:
    """The result of rerunning a set of claims, with any contradictions among them."""

    reruns: Sequence[ClaimRerun]
    contradictions: Sequence[claims.Contradiction]
    problems: Sequence[FileProblem]

    @property
    def verdict(self) -> Verdict:
        verdicts = [each.verdict for each in self.reruns if each.counts] or [Verdict.INCONCLUSIVE]
        return Verdict.worst([*verdicts, *([Verdict.FAIL] if self.contradictions or self.problems else [])])

    def lines(self) -> Iterator[str]:
        for each in self.reruns:
            label = each.verdict.label if each.counts else "OTHER SIDE OF A DISPUTE"
            found = each.error or f"measured {show(each.measured)}"
            yield f"{label} {each.id} {claims.describe(each.claim)}: {found}"
        yield from map(str, (*self.contradictions, *self.problems))
        yield f"{self.verdict.label} {counted(len(self.reruns), 'claim')} run again"
        yield from (
            f"  {number:,}: {text}"
            for text, number in Counter(claims.describe_rerun(each.claim) for each in self.reruns).items()
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "claims": [each.to_json() for each in self.reruns],
            "contradictions": [{"ids": each.ids, "message": str(each)} for each in self.contradictions],
            "problems": [each._asdict() for each in self.problems],
        }


def verify(
    knowledge: KnowledgeStore, ids: Sequence[str], topics: Sequence[str], report: ReportProgress
) -> ClaimVerification:
    selected = with_index(knowledge, lambda index: _choose(index, ids, topics))
    measure = cache(lambda *where: _measure(knowledge.root, report, *where))
    reruns: list[ClaimRerun] = []
    for each in selected.reruns:
        try:
            measures = measure(each.claim["scenario"], each.claim["tuning"], each.claim.get("original"))
            measured = measures[match_name("measure", each.claim["measure"], measures)]
            if measured in (None, UNKNOWN):
                raise InconclusiveError(f"{each.claim['measure']} has no value in this run")
            reruns.append(replace(each, measured=measured))
        except LastroError as error:
            reruns.append(replace(each, error=error))
        report("running claims again", len(reruns), len(selected.reruns))
    passed = {each.id for each in reruns if each.verdict == Verdict.PASS}
    return replace(selected, reruns=[each.excused_by(passed) for each in reruns])


def _choose(index: NoteIndex, ids: Sequence[str], topics: Sequence[str]) -> ClaimVerification:
    """The claims to rerun. Choosing one side of a dispute includes the other."""
    graph = index.graph
    chosen = {find_id(index, each, FINDING) for each in ids} or set(graph.written)
    chosen &= index.of_topics([slug(topic) for topic in topics]) if topics else chosen
    opponents = {id_: graph.opponents(id_) for id_, status in graph.written.items() if status == "disputed"}
    chosen.update(*(opponents.get(id_, ()) for id_ in list(chosen)))
    selected = [
        ClaimRerun(id_, claim, opponents.get(id_, ()))
        for id_, claim in graph.claims()
        if id_ in chosen and "scenario" in claim
    ]
    selected.sort(key=lambda each: normalise_text(each.claim["quantity"]))
    return ClaimVerification(
        selected, [each for each in graph.contradictions if chosen.intersection(each.ids)], index.problems
    )


def _measure(root: Path, report: ReportProgress, scenario: str, tuning: str, original: str | None) -> Mapping[str, Any]:
    """Runs the scenario and returns its measures. A claim's paths are relative to the project's root."""
    workspace, case = find_workspace(), read_case(root / scenario, Path(scenario).stem)
    is_folder = original and original.casefold() not in map(str.casefold, engine_names(workspace))
    source = find_source(str(root / original) if original and is_folder else original, "original", workspace)
    options = RunOptions(workspace, tuning=str(root / tuning) if (root / tuning).is_file() else tuning)
    with run_folders(None, case.name, None) as folders:
        if isinstance(source, Recordings):
            matchup = SourcePair(source, source, options, report)
            pair = matchup.pair(case, (matchup.recorded_seeds(case) or [case.scenario.seed])[0], folders)
            reading = read_trace(pair.original, pair.terms)[0]
            if reading.problem:
                raise InconclusiveError(f"{pair.original.path} {reading.problem}")
            return reading.measures
        experiment = bind_scenario(case.scenario, case.path, source, options)
        source.prepare(report)
        result = run_experiment(experiment, folders[0])
    if result.problem:
        raise InconclusiveError(result.problem)
    return result.measures
