"""Runs the comparison of each scenario file. An error in one scenario does not stop the others."""

import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lastro.compare.comparison import Comparison, SideSummary
from lastro.compare.diagnosis.formatting import show
from lastro.compare.events.comparer import EventComparer
from lastro.compare.gaps.acceptance import AcceptEntries, apply_entries, check_entries, entries_for
from lastro.compare.gaps.measures import compare_measures
from lastro.compare.gaps.record_differences import DifferenceCollector
from lastro.compare.gaps.record_matching import RecordMatcher
from lastro.compare.gaps.timelines import compare_timelines
from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.compare.inputs.sources import Recordings, find_source, seed_folder
from lastro.compare.inputs.trace_reader import TraceSummary
from lastro.compare.pairing import ScenarioCase, SourcePair, TracePair
from lastro.compare.plain_programs.command_checks import CommandChecks
from lastro.compare.plain_programs.comparer import CRASH, ProgramComparer
from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import abridge
from lastro.lab.engine import TIMING_KIND, ReportProgress
from lastro.lab.plain_programs.crashes import describe_refusal
from lastro.lab.plain_programs.environment import INPUT_WORD
from lastro.lab.plain_programs.output_layout import FAILURE, LINE
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.measures import EVENT, RECORD, TIMELINE
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios, no_scenario_error, output_folder_names
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.file import DamagedTraceError

SIDES = ("original", "remake")


@dataclass(frozen=True)
class FidelityReport:
    """The comparisons of one command, and their overall verdict."""

    comparisons: Sequence[Comparison]
    """Worst first."""
    is_single: bool
    """Whether the user asked for exactly one scenario, which is then shown without a summary."""

    @classmethod
    def of(cls, comparisons: Iterable[Comparison], *, is_single: bool = False) -> "FidelityReport":
        ordered = sorted(comparisons, key=lambda each: each.severity, reverse=True)
        # Some scenarios are meant to be refused, but if all are, the command is more likely wrong.
        if ordered and all(each.refusal for each in ordered):
            ordered[0].notes.append(
                f"the original {ordered[0].refusal}; it succeeds in no scenario that was compared now"
            )
        return cls(ordered, is_single)

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst(each.verdict for each in self.comparisons)

    def to_json(self) -> dict[str, Any]:
        documents = [each.to_json() for each in self.comparisons]
        return documents[0] if self.is_single else {"verdict": self.verdict, "results": documents}


def find_sources(original: str, remake: str | None, options: RunOptions, report: ReportProgress) -> SourcePair:
    sources = find_source(original, "--original", options.workspace), find_source(remake, "--remake", options.workspace)
    if options.overrides and isinstance(sources[1], Recordings):
        raise BadInputError("a recording cannot be tuned; remove --set, or name an engine as the remake")
    return SourcePair(*sources, options, report)


def compare_all(
    paths: Sequence[Path],
    original: str,
    remake: str | None,
    options: RunOptions,
    *,
    seeds: Sequence[int] = (),
    out: Path | None = None,
    report: ReportProgress = report_nothing,
) -> FidelityReport:
    """Compare the scenarios in these files and folders with the original that the user names."""
    check_entries(options.workspace)
    source_pair = find_sources(original, remake, options, report)
    files = find_scenarios(paths, options.workspace)
    comparisons: list[Comparison] = []
    for file, name in zip(files, output_folder_names(files), strict=True):
        comparisons.append(compare_file(file, name, source_pair, seeds, out))
        if len(files) > 1:
            report("comparing scenarios", len(comparisons), len(files))
    return FidelityReport.of(comparisons, is_single=len(paths) == 1 and files == list(paths))


def read_case(path: Path, name: str) -> ScenarioCase:
    if path.is_dir():
        raise no_scenario_error(path)
    return ScenarioCase(path, name, Scenario.read(path))


@contextmanager
def run_folders(out: Path | None, name: str, seed: int | None) -> Iterator[list[Path]]:
    """A folder for each side's live run. They are laid out like recordings, so that they can be used as such."""
    with tempfile.TemporaryDirectory(prefix="lastro-compare-") as scratch:
        below = Path(name) if seed is None else Path(name, seed_folder(seed))
        yield [(out or Path(scratch)) / side / below for side in SIDES]


def compare_file(path: Path, name: str, source_pair: SourcePair, seeds: Sequence[int], out: Path | None) -> Comparison:
    """Compare one scenario on each seed. Bad input and engine failures are stored in the result, not raised."""
    comparison = Comparison(name, path)
    try:
        case = read_case(path, name)
        comparison.name = case.scenario.name or name
        comparison.seeds = seeds or source_pair.recorded_seeds(case) or [case.scenario.seed]
        builder = _ComparisonBuilder(
            comparison, case.scenario, source_pair, entries_for(path, source_pair.options.workspace)
        )
        for seed in comparison.seeds:
            with run_folders(out, name, seed if len(comparison.seeds) > 1 else None) as folders:
                builder.add(replace(source_pair, keeps_runs=out is not None).pair(case, seed, folders))
        builder.judge()
    except (InconclusiveError, EngineError, DamagedTraceError) as error:
        comparison.problems.append(str(error))
    except BadInputError as error:
        comparison.error = error
    return comparison


class _ComparisonBuilder:
    """Fills in a comparison from the traces of each seed."""

    def __init__(
        self, comparison: Comparison, scenario: Scenario, source_pair: SourcePair, entries: AcceptEntries
    ) -> None:
        self._scenario, arguments = scenario, scenario.setup.get("arguments") or ()
        self._comparison, self._entries, self._workspace = comparison, entries, source_pair.options.workspace
        self._programs = ProgramComparer(
            entries.all,
            has_options=any(str(each).startswith("-") for each in arguments),
            names_input=any(each in arguments for each in (scenario.setup.get("input_file"), INPUT_WORD)),
        )
        self._notes: list[str] = []
        self._are_recorded = [isinstance(source, Recordings) for source in (source_pair.original, source_pair.remake)]
        self._summaries: tuple[list[TraceSummary], list[TraceSummary]] = ([], [])
        self._collectors: dict[str, DifferenceCollector] = {}
        self._terms: CommonTerms | None = None
        self._events: EventComparer | None = None

    def add(self, pair: TracePair) -> None:
        if self._terms and (self._terms.kinds, self._terms.gauges) != (pair.terms.kinds, pair.terms.gauges):
            raise InconclusiveError("the seeds' recordings contain different kinds of event; record them all again")
        self._terms, comparison = pair.terms, self._comparison
        with in_file(comparison.path):
            self._events = self._events or EventComparer(pair.terms)
        sides, indexes = [], []
        for index, recorded in enumerate((pair.original, pair.remake)):
            folder = recorded.path.parent
            folder = folder.parent if len(comparison.seeds) > 1 else folder
            sides.append(
                SideSummary(recorded.header, folder if self._are_recorded[index] else None, bool(pair.programs))
            )
            summary, by_kind = self._events.read(index, recorded, pair.terms, with_records=not pair.programs)
            if summary.problem:
                comparison.problems.append(f"the {SIDES[index]}'s trace {summary.problem}")
            self._summaries[index].append(summary)
            indexes.append(by_kind)
        comparison.original, comparison.remake = comparison.original or sides[0], comparison.remake or sides[1]
        self._notes += pair.notes
        if pair.programs:
            comparison.has_plain_program, comparison.refusal = True, describe_refusal(pair.original.output)
            comparison.arguments = [str(each) for each in self._scenario.setup.get("arguments") or ()]
            commands = CommandChecks(self._workspace, pair.original.header.engine, pair.remake.header.engine)
            comparison.problems += commands.unread_input(self._scenario, pair.original.output)
            comparison.problems += () if any(self._are_recorded) else commands.against_itself()
            comparison.problems += () if self._are_recorded[1] else commands.unbuilt_remake()
            comparison.problems += commands.unbuilt_original()
            comparison.problems += commands.linked_to_the_original()
            comparison.triviality = commands.describe_triviality(self._scenario, pair.original.output)
            self._notes += commands.same_code()
            self._programs.add(pair.programs, pair.terms.checks, commands.withheld())
        imported = pair.original.header.imported or pair.remake.header.imported
        for kind in indexes[0]:
            collector = self._collectors.setdefault(kind, DifferenceCollector(kind, self._entries.all))
            RecordMatcher(collector, indexes[0][kind], indexes[1][kind], empty_is_null=imported).match()

    def judge(self) -> None:
        comparison, terms, programs = self._comparison, self._terms, self._programs
        events = self._events
        assert terms
        assert events
        waived = terms.checks.tolerances
        of_programs = programs.aspects()
        # A crash or another exit status usually explains all the other gaps, so it is reported first.
        endings = (CRASH, RECORD + FAILURE)
        comparison.aspects = [
            *(each for each in of_programs if each.what in endings),
            *compare_measures(*self._summaries, terms),
            *compare_timelines(*self._summaries, terms),
            *events.gaps(comparison.seeds),
            *(collector.finish(is_judged=RECORD + kind not in waived) for kind, collector in self._collectors.items()),
            *(each for each in of_programs if each.what not in endings),
        ]
        collectors = [*self._collectors.values(), *programs.collectors.values()]
        comparison.stale = apply_entries(self._entries, comparison.aspects, collectors)
        comparison.problems[:0], comparison.doubts = programs.problems, list(dict.fromkeys(programs.doubts))
        comparison.problems += _unrecorded(terms, {LINE, FAILURE} if comparison.has_plain_program else ())
        if comparison.verdict == Verdict.PASS and not comparison.has_plain_program:
            comparison.doubts += _unrecorded_events(terms)
        comparison.has_original_crashed = programs.has_original_crashed
        comparison.loosenings = [*programs.loosenings, *events.loosenings]
        notes = [*self._notes, *programs.notes, *_notes(terms, self._summaries[0][0], self._summaries[1][0])]
        comparison.notes = list(dict.fromkeys([*notes, *events.notes]))


def _unrecorded(terms: CommonTerms, compared_anyway: Collection[str]) -> Iterator[str]:
    """A message for each kind of record or timeline that must be compared, but is not in both traces."""
    waived = {name for name, tolerance in terms.checks.tolerances.items() if tolerance.is_any}
    for kind in terms.declared.records:
        if kind not in (*terms.kinds, *compared_anyway) and RECORD + kind not in waived:
            yield (
                f"only one side recorded {kind}; record it on both under one name (`lastro lab record` renews a "
                f'recording), or, if it does not matter, give "{RECORD}{kind}" the tolerance "any"'
            )
    for name in terms.declared.timelines:
        if name not in terms.timelines and TIMELINE + name in terms.checks.tolerances.keys() - waived:
            yield f"the timeline {name} has a tolerance, but is not in both traces; record it again"


def _unrecorded_events(terms: CommonTerms) -> Iterator[str]:
    """A message for each kind of event that the scenario asks for, and that a recording lacks."""
    subjects = terms.declared.subjects
    # Without the events that introduce subjects the others are still compared, and a note says what is lost.
    spared = {*terms.kinds, *terms.declared.records, TIMING_KIND, *(subjects.introduced_by if subjects else ())}
    for kind in terms.checks.kinds:
        if kind not in spared and EVENT + kind not in terms.checks.tolerances:
            yield (
                f"the scenario records {kind}, and a trace does not; record it again, or, if it does not matter, "
                f'give "{EVENT}{kind}" the tolerance "any"'
            )


def _notes(terms: CommonTerms, summary: TraceSummary, remake: TraceSummary) -> Iterator[str]:
    measured = {gauge for each in terms.checks.measures.values() for gauge in each.needs.gauges.values()}
    for name, ours in summary.end.gauges.items():
        theirs = remake.end.gauges.get(name, ours)
        if terms.declared.gauges[name].kind == "text" and ours != theirs and name not in measured:
            ends = f"{show(ours)} in the original and {show(theirs)} in the remake"
            yield f"{name} ends as {ends}, but no measure compares it"
    subjects = terms.declared.subjects
    means = {key.group: None for tracks in summary.tracks.values() for key in tracks.keys if key.is_mean}
    if subjects and means:
        kinds = [kind for kind in subjects.introduced_by if kind not in terms.kinds]
        remedy = f"; record {abridge(kinds)} on both sides to compare them one by one" if kinds else ""
        names = abridge(list(means))
        yield f"no event identifies the subjects of {names}, so only each group's mean is compared{remedy}"
