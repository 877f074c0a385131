"""Converts the result of a run or a comparison into a `Check`, with a size for each of its gaps."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lastro.compare.comparison import Comparison
from lastro.compare.declared import DeclaredComparison
from lastro.compare.events.gap import EventsGap
from lastro.compare.gaps.aspect import Aspect
from lastro.compare.gaps.measures import MeasureGap
from lastro.compare.gaps.record_differences import EXTRA, MISSING, MOVED, RecordsGap
from lastro.compare.gaps.timelines import TimelineGap
from lastro.compare.plain_programs.comparer import CRASH, BooleanAspect
from lastro.compare.report.tables import caveats
from lastro.lab.decimal_arithmetic import is_number
from lastro.lab.execution.suite import ScenarioOutcome
from lastro.lab.run.result import AssertionResult, Result, Verdict
from lastro.loop.checks.model import Check, Particulars, lastro_command
from lastro.loop.checks.worsening import NOT_ALIKE

_STALE = "accepted differences that no longer match"
_ABSENT_OR_MOVED = ", missing, extra or moved"


def check_from_run(scenario: str, outcome: ScenarioOutcome) -> Check:
    result, again = outcome.answer, lastro_command("lab", "run", scenario)
    if not isinstance(result, Result):
        return Check("regression", scenario, outcome.verdict, again, details=[str(result)])
    check = check_from_assertions(scenario, result.assertions)
    crash = [f"the program crashed: {result.crash}"] * bool(result.crash)
    return replace(
        check,
        verdict=outcome.verdict,
        gaps={**check.gaps, **({CRASH: 1} if crash else {})},
        details=[result.problem] if result.problem else crash + check.details,
        particulars=Particulars(measures=result.measures),
    )


def check_from_assertions(scenario: str, assertions: Sequence[AssertionResult]) -> Check:
    missed = [each for each in assertions if each.verdict != Verdict.PASS]
    gaps, details = (
        {each.expression: _distance_from_bound(each) for each in missed},
        [f"{each.expression} ({each.evidence})" for each in missed],
    )
    verdict = Verdict.worst(each.verdict for each in missed)
    return Check("regression", scenario, verdict, lastro_command("lab", "run", scenario), gaps, details)


def check_from_comparison(declared: DeclaredComparison, comparison: Comparison) -> Check:
    gaps = {what: size for aspect in comparison.aspects if aspect.is_gap for what, size in _gap_sizes(aspect) if size}
    gaps |= {_STALE: len(comparison.stale)} if comparison.stale else {}
    return Check(
        "comparison",
        declared.scenario,
        comparison.verdict,
        lastro_command("compare", declared.scenario),
        gaps,
        [str(comparison.error)] if comparison.error else comparison.diagnosis,
        is_open=declared.is_open,
        notes=caveats(comparison),
        particulars=_particulars(comparison),
    )


def _particulars(comparison: Comparison) -> Particulars:
    records, measures = (
        [each for each in comparison.of(RecordsGap) if each.within is not None],
        comparison.of(MeasureGap),
    )
    is_known = all(each.mismatches is not None for each in records)
    mismatches = {what: size for each in records for what, size in (each.mismatches or {}).items()}
    events = [each for each in comparison.of(EventsGap) if each.is_gap]
    mismatches |= {f"{each.what}.{name}": size for each in events for name, size in each.sizes.items()}
    # All of a plain program's measures come from its records.
    is_all_judged = comparison.has_plain_program and len(records) == len(comparison.of(RecordsGap))
    from_records = [what for each in measures if is_all_judged for what in (each.what, each.what + NOT_ALIKE)]
    counts = {_STALE: _STALE} | {each.what: f"differences in {each.what}" for each in events}
    for what in (each.what for each in comparison.of(RecordsGap)):
        counts |= {
            what: f"differences in {what}",
            what + _ABSENT_OR_MOVED: f"missing, extra or moved records in {what}",
        }
    return Particulars(
        mismatches if is_known else None,
        [*(each.what for each in (*records, *events)), *from_records],
        {what: text for each in records for what, text in each.unpinned.items()},
        {each.what: each.remake for each in measures},
        [each.what for each in measures if each.share],
        counts,
    )


def _gap_sizes(aspect: Aspect) -> Iterator[tuple[str, float]]:
    """The name and size of each gap in one aspect of a comparison."""
    if isinstance(aspect, RecordsGap):
        # An absent record counts as a difference too, so that dropping a wrong record is no improvement.
        absent = aspect.counts[MISSING] + aspect.counts[EXTRA]
        yield aspect.what + _ABSENT_OR_MOVED, absent + aspect.by_field[MOVED]
        yield aspect.what, absent + sum(aspect.by_field.values())
    elif isinstance(aspect, EventsGap):
        yield aspect.what, aspect.counts.total()
    elif isinstance(aspect, MeasureGap) and aspect.difference is not None:
        yield aspect.what, float(abs(aspect.share or aspect.difference))
    elif isinstance(aspect, TimelineGap) and aspect.gap:
        yield aspect.what, aspect.gap
    else:
        yield CRASH if isinstance(aspect, BooleanAspect) and aspect.what == CRASH else aspect.what + NOT_ALIKE, 1


def _distance_from_bound(assertion: AssertionResult) -> float:
    """How far the value is from the bound in an assertion such as `x < 5`. For any other assertion it is 1."""
    with suppress(SyntaxError, ValueError):
        match ast.parse(assertion.expression, mode="eval").body, list(assertion.values.values()):
            case ast.Compare(ast.Name() | ast.Call() | ast.Attribute(), [_], [bound]), [value] if is_number(value):
                limit = ast.literal_eval(bound)
                if is_number(limit):
                    return max(abs(value - limit), 1e-12)
    return 1
