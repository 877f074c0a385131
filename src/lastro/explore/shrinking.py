"""Reduces a case that has new features to the smallest cases that have them."""

from collections.abc import Iterator

from lastro.explore.features import Features
from lastro.explore.observer import Observation, Observer
from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.cases.variation import main_source

REMOVALS_MAX = 8
"""Single records are removed only from a source that has no more than this."""
READABLE_CHARACTERS = 40


def isolate(observer: Observer, found: Observation) -> Iterator[Observation]:
    """Yields small cases that together have the new features, and adds those to what the observer knows."""
    source = main_source(found.case)
    body = found.case.body(source) if source else []
    for half in (body[: len(body) // 2], body[len(body) // 2 :]) if source and len(body) > 1 else ():
        if not found.features <= observer.known and (
            part := observer.observe(found.case.with_body(str(source), half), is_slow=found.is_slow)
        ):
            yield from isolate(observer, part)
    if wanted := found.features - observer.known:
        found = _reduce(observer, found, wanted)
        observer.known |= found.features
        yield found


def _reduce(observer: Observer, found: Observation, wanted: Features) -> Observation:
    is_difference = any(each.kind == "difference" for each in wanted)
    # A field may go back to a scenario's value and be halved again, without a new run to use up the budget.
    visited = set()
    while True:
        visited.add(found.case.texts)
        candidates = [
            *_without_one_record(found.case, is_difference),
            *_with_simpler_field(observer, found.case, is_difference),
        ]
        candidates = [case for case in candidates if case.texts not in visited]
        # A slow probe is not spent on a case that is easy to read already.
        if found.is_slow and not is_difference and found.case.size <= 2 * READABLE_CHARACTERS:
            return found
        observed = (
            each
            for case in candidates
            if (each := observer.observe(case, is_slow=found.is_slow)) and wanted <= each.features
        )
        if not (smaller := next(observed, None)):
            return found
        found = smaller


def _without_one_record(case: Case, is_difference: bool) -> Iterator[Case]:
    for name, records in case.sources.items():
        body = case.body(name)
        if len(body) > REMOVALS_MAX:
            yield from (case.with_body(name, half) for half in (body[: len(body) // 2], body[len(body) // 2 :]))
        elif len(body) > 1 or name == ARGUMENTS or (is_difference and case.sources[ARGUMENTS]):
            yield from (
                case.with_source(name, [*records[:index], *records[index + 1 :]])
                for index, record in enumerate(records)
                if not record.is_fixed
            )


def _with_simpler_field(observer: Observer, case: Case, is_difference: bool) -> Iterator[Case]:
    """With a long text halved. For a difference, also with a field back at a scenario's value, to show the cause."""
    for name, records in case.sources.items():
        for at, record in enumerate(records if len(records) <= REMOVALS_MAX else ()):
            for index, field in list(record.fields())[: 4 * REMOVALS_MAX]:
                usual, value = observer.subject.columns.get(field.column, ()), field.value
                values = list(usual[:1]) if is_difference and value not in usual else []
                if isinstance(value, str) and len(value) > (1 if values else READABLE_CHARACTERS):
                    values += [
                        value[: len(value) // 2],
                        value[len(value) // 2 :],
                        *[value[:-1]] * (is_difference and len(value) < 80),
                    ]
                changed = filter(None, map(field.with_value, values))
                yield from (case.with_record(name, at, record.with_part(index, each)) for each in changed)
