"""Puts a run or a comparison into the form of a check, with a size for each of its gaps."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from lastro.compare.aspects import Aspect
from lastro.compare.comparison import Comparison
from lastro.compare.declared import Declared
from lastro.compare.measures import MeasureGap, is_number
from lastro.compare.records import EXTRA, MISSING, RecordsGap
from lastro.compare.timelines import TimelineGap
from lastro.lab.result import Assertion, Result, Verdict
from lastro.lab.suite import Outcome
from lastro.loop.checks import Check, command


def of_run(scenario: str, outcome: Outcome) -> Check:
    result, gaps = outcome.answer, {}
    if isinstance(result, Result):
        missed = [each for each in result.assertions if each.verdict != Verdict.PASS]
        gaps = {each.expression: _miss(each) for each in missed}
        details = [result.problem] if result.problem else [f"{each.expression} ({each.evidence})" for each in missed]
    else:
        details = [str(result)]
    return Check("regression", scenario, outcome.verdict, command("lab", "run", scenario), gaps, details)


def of_comparison(declared: Declared, comparison: Comparison) -> Check:
    gaps = {what: size for aspect in comparison.aspects if aspect.is_gap for what, size in _sizes(aspect) if size}
    gaps |= {"accepted differences that no longer match": len(comparison.stale)} if comparison.stale else {}
    details = [str(comparison.error)] if comparison.error else comparison.diagnosis
    again = command("compare", declared.scenario)
    return Check("comparison", declared.scenario, comparison.verdict, again, gaps, details, is_open=declared.is_open)


def _sizes(aspect: Aspect) -> Iterator[tuple[str, float]]:
    if isinstance(aspect, RecordsGap):
        # A record that is absent is wrong in every field, so dropping a wrong one is no gain.
        absent = aspect.counts[MISSING] + aspect.counts[EXTRA]
        yield f"{aspect.what}, missing or extra", absent
        yield aspect.what, absent + sum(aspect.by_field.values())
    elif isinstance(aspect, MeasureGap) and aspect.difference is not None:
        yield aspect.what, abs(aspect.share or aspect.difference)
    elif isinstance(aspect, TimelineGap) and aspect.gap:
        yield aspect.what, aspect.gap
    else:
        yield f"{aspect.what}, not alike", 1


def _miss(assertion: Assertion) -> float:
    """How far one value is from one bound, or else 1."""
    with suppress(SyntaxError, ValueError):
        match ast.parse(assertion.expression, mode="eval").body, list(assertion.values.values()):
            case ast.Compare(ast.Name() | ast.Call() | ast.Attribute(), [_], [bound]), [value] if is_number(value):
                limit = ast.literal_eval(bound)
                if is_number(limit):
                    return max(abs(value - limit), 1e-12)
    return 1
