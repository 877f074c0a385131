"""Chooses the cases to file: few enough to read, with as many of the new features as those can have."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from lastro.explore.features import Feature, Features
from lastro.explore.observer import Observer
from lastro.explore.search import Corpus
from lastro.explore.tasks import Finding
from lastro.lab.cases.case import Case
from lastro.lab.cases.variation import is_list_of_lines, main_source
from lastro.lab.generators.ordinary import OrdinaryValues

DIFFERENCES_MAX = 15
RECORDS_MAX = 20
"""Of the cases that are joined into one scenario."""
ORDINARY_RECORDS = 60
OTHER_WORD_CASES_MAX = 3
"""Of the cases that only print a word that the program does not contain, which is often just its input changed."""
DIFFERENCE, SIMILAR, PATHS, ORDINARY, OPTIONS = "difference", "similar", "paths", "ordinary", "options"
_WEIGHTS = {"code": 5, "edge": 4, "comparison": 3, "word": 3, "run": 2, "boundary": 2, "output": 1, "other word": 0.1}
_KEPT_IN_A_JOIN = ("code", "comparison", "word")


class Selected(NamedTuple):
    """One scenario to file."""

    sort: str
    case: Case
    features: Features = frozenset()
    """Those that no scenario before it has."""


def select_scenarios(corpus: Corpus, observer: Observer, limit: int, *, adds_ordinary: bool) -> list[Selected]:
    """First each difference alone, and then the other cases, joined where the programs treat each record by itself."""
    covered = {feature for finding in corpus.existing.values() for feature in finding.features}
    similar = find_similar(corpus)
    selected = list(_differences(corpus, similar, covered, min(DIFFERENCES_MAX, max(limit // 3, 1))))
    ordinary = list(_ordinary(corpus, observer)) if adds_ordinary and limit > len(selected) + 1 else []
    groups: dict[object, list[tuple[Finding, Features]]] = defaultdict(list)
    weak_count = count()
    for finding, new in _cover(corpus.findings, covered, _WEIGHTS, len(corpus.findings)):
        is_weak = all(each.kind == "other word" or each.kind not in _WEIGHTS for each in new)
        if not is_weak or next(weak_count) < OTHER_WORD_CASES_MAX:
            groups[_group_of(finding), finding.case.texts in similar].append((finding, new))
    batches = [group[at : at + RECORDS_MAX] for group in groups.values() for at in range(0, len(group), RECORDS_MAX)]
    batches.sort(key=_worth, reverse=True)
    sorts = [SIMILAR if batch[0][0].case.texts in similar else PATHS for batch in batches]
    joins = (each for sort, batch in zip(sorts, batches, strict=True) for each in _join(sort, batch, observer))
    for joined in joins:
        if len(selected) + len(ordinary) >= limit:
            break
        selected += [joined] * all(joined.case.texts != each.case.texts for each in selected)
    return selected + ordinary


def _worth(batch: Sequence[tuple[Finding, Features]]) -> tuple[bool, float]:
    """New code comes first, or a program with many edges would use up the limit on those."""
    kinds = [each.kind for _, new in batch for each in new]
    return "code" in kinds, sum(_WEIGHTS.get(kind, 0) for kind in kinds)


def find_similar(corpus: Corpus) -> set[object]:
    """The texts of the differing cases that seem to have the cause of a simpler case, or of a scenario.

    The suspected code of a case is that which no agreeing case runs. A case is similar if it runs all of another's
    suspected code, and shows no crash or message of its own.
    """
    agreed, similar = _agreed(corpus), set[object]()

    def suspected(finding: Finding) -> Features:
        return frozenset(each for each in finding.features - agreed if each.kind == "code")

    def signs(finding: Finding) -> Features:
        return frozenset(each for each in finding.features if each.kind == "difference" and each.place != "fields")

    causes = [(suspected(each), signs(each)) for each in corpus.existing.values() if each.differs]
    differing = [each for each in corpus.findings if each.differs and agreed]
    for finding in sorted(differing, key=lambda each: (len(suspected(each)), each.case.size)):
        known = [shown for code, shown in causes if code and code <= finding.features]
        if known and signs(finding) <= frozenset().union(*known):
            similar.add(finding.case.texts)
        else:
            causes.append((suspected(finding), signs(finding)))
    return similar


def _agreed(corpus: Corpus) -> set[Feature]:
    everything = [*corpus.existing.values(), *corpus.findings]
    return {feature for each in everything if not each.differs for feature in each.features}


def _differences(corpus: Corpus, similar: Collection[object], covered: set[Feature], most: int) -> Iterator[Selected]:
    """Two differences are distinct if they show in different ways, or if one needs code that the other does not."""
    differing = [each for each in corpus.findings if each.differs and each.case.texts not in similar]
    agreed = _agreed(corpus)
    # If nothing agrees, all code would seem to be a cause.
    weights = {"difference": 1, "code": 0.01 * bool(agreed)}
    for finding, _ in _cover(differing, covered | agreed, weights, most):
        yield Selected(DIFFERENCE, finding.case)
        covered |= finding.features


def estimate_scenarios(findings: Sequence[Finding]) -> float:
    """About how many scenarios these would make."""
    return sum(2 / RECORDS_MAX if _joinable_source(each.case) else 1 for each in findings)


def _cover(
    findings: Sequence[Finding], covered: set[Feature], weights: dict[str, float], most: int
) -> Iterator[tuple[Finding, Features]]:
    """Greedy set cover. Yields each chosen finding with what it adds, and adds that to `covered`."""

    def entry(index: int) -> tuple[float, bool, int, int]:
        finding = findings[index]
        gain = sum(weights.get(each.kind, 0) for each in finding.features - covered)
        return -round(gain, 3), finding.differs, finding.case.size, index

    # A gain only falls, so one that is still the best after it is updated needs no comparison with the rest.
    heapq.heapify(heap := list(map(entry, range(len(findings)))))
    while heap and most:
        current = entry(heapq.heappop(heap)[-1])
        if heap and current > heap[0]:
            heapq.heappush(heap, current)
        elif current[0] < 0:
            finding, most = findings[current[-1]], most - 1
            yield finding, finding.features - covered
            covered |= finding.features


def _joinable_source(case: Case) -> str | None:
    source = main_source(case)
    return source if source and is_list_of_lines(case, source) and len(case.body(source)) <= 3 else None


def _group_of(finding: Finding) -> object:
    """Equal for findings that differ only in their records. A difference stays apart from the cases that pass."""
    case = finding.case
    if not (source := _joinable_source(case)):
        return case.texts
    return source, case.with_body(source, []).texts, finding.differs, finding.is_refused


def _join(sort: str, batch: Sequence[tuple[Finding, Features]], observer: Observer) -> Iterator[Selected]:
    """One scenario if that still takes each case's path, or else the joins of each half."""
    case, new = batch[0][0].case, frozenset(each for _, features in batch for each in features)
    if len(batch) > 1 and (source := main_source(case)):
        case = case.with_body(source, [record for finding, _ in batch for record in finding.case.body(source)])
        if not _has_paths(observer, case, [finding.case for finding, _ in batch]):
            yield from _join(sort, batch[: len(batch) // 2], observer)
            yield from _join(sort, batch[len(batch) // 2 :], observer)
            return
    yield Selected(sort, case, new)


def _has_paths(observer: Observer, joined: Case, parts: Collection[Case]) -> bool:
    whole = observer.observe(joined)
    if not whole:
        return False
    # A program that stops at its first bad record writes no more for the whole than for that record.
    alone = [each for case in list(parts)[-1:] if (each := observer.observe(case))]
    given = joined.text.lower()
    wanted = {each for part in alone for each in part.features if each.kind in _KEPT_IN_A_JOIN}
    wanted = {each for each in wanted if not (each.kind == "word" and each.place in given)}
    first = observer.observe(next(iter(parts)))
    return wanted <= whole.features and not (
        first and first.text == whole.text and any(each.text != first.text for each in alone)
    )


def _ordinary(corpus: Corpus, observer: Observer) -> Iterator[Selected]:
    """A list of everyday records. A wrong rate or rounding needs varied values, and not a new path, to show."""
    subject, random = observer.subject, Random(corpus.runs)
    accepted = [each for each in (*corpus.existing.values(), *corpus.findings) if not (each.is_refused or each.differs)]
    lists = [
        (each.case, source)
        for each in accepted
        if (source := main_source(each.case)) and is_list_of_lines(each.case, source)
    ]
    if not lists:
        return
    case, source = lists[0]
    context = case.with_body(source, []).texts
    alike = [other for other, name in lists if name == source and other.with_body(source, []).texts == context]
    records = [
        OrdinaryValues(random, subject.columns, subject.vocabulary).vary_record(
            random.choice(random.choice(alike).body(source))
        )
        for _ in range(ORDINARY_RECORDS)
    ]
    observed = observer.observe(case.with_body(source, records))
    if observed and not observed.differs and len({each.text for each in records}) > 1:
        yield Selected(ORDINARY, observed.case)
