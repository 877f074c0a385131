"""Decides whether a check got worse or better between two states, and says how.

`check --since`, `fix`, laps and the stop hook all use it. An improvement never makes up for a regression: a change
that corrects two records and breaks a third has made something worse.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lastro.compare.plain_programs.comparer import CONDITIONS, CRASH, EXIT, SECOND_RUN, SECOND_RUN_FILES, is_about_files
from lastro.core.names import abridge, quote
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, Checks

NOT_ALIKE = ", not alike"
"""The suffix of a gap that has no size, such as a measure for which the remake has no value."""
ROUNDING = 1e-9
REASONS_SHOWN = 3
_LISTED_ONLY_IF_WRONG = ("citation", "question", "claim")
"""A superseded finding's claim is not run any more, and a corrected citation or an answered question is not listed."""


@dataclass(frozen=True)
class CheckChange:
    """How one check has changed between two states, as sentences for the user."""

    worse: list[str]
    better: list[str]


def find_worsened(before: Checks, after: Checks) -> dict[str, list[str]]:
    """For each earlier check that got worse, its id and the reasons."""
    changes = {id_: compare_checks(old, after.get(id_) or later_result(old, after)) for id_, old in before.items()}
    return {id_: change.worse for id_, change in changes.items() if change.worse}


def later_result(earlier: Check, after: Checks) -> Check:
    """The later result of an earlier check. If it was not run again, it is inconclusive, and not a pass."""
    if earlier.id in after:
        return after[earlier.id]
    if whole_sort := after.get(f"{earlier.sort}:(all)"):
        return whole_sort
    is_settled = earlier.sort in _LISTED_ONLY_IF_WRONG or earlier.subject == "(all)"
    verdict = Verdict.PASS if is_settled else Verdict.INCONCLUSIVE
    return replace(earlier, verdict=verdict, gaps={}, details=[])


def compare_checks(before: Check, after: Check) -> CheckChange:
    """A check that cannot be measured is worse than any gap, or else breaking a program would close its gaps."""
    if not after.is_measured:
        cause = f" ({after.details[0].splitlines()[0]})" if after.details else ""
        return CheckChange([f"it can no longer be measured{cause}"] * before.is_measured, [])
    if not before.is_measured:
        return CheckChange([], ["it can be measured now"])
    if CRASH in after.gaps and CRASH not in before.gaps:
        return CheckChange(after.details[:1], [])
    if CRASH in before.gaps and CRASH not in after.gaps:
        # What a crashed run got right still counts, but the sizes of its gaps mean nothing.
        lost, gained = _newly_wrong(before, after), _newly_wrong(after, before)
        gained = [what for what in gained if what not in (CRASH, EXIT)]
        better = ["the remake no longer crashes"] * bool(gained or not after.is_wrong)
        return CheckChange([f"{abridge(lost)} {'is' if len(lost) == 1 else 'are'} newly wrong"] * bool(lost), better)
    # A second run is compared only in what the first gets right, so such a gap may have been there all along.
    hidden = {
        (SECOND_RUN_FILES if is_about_files(what) else SECOND_RUN) + NOT_ALIKE
        for what in before.gaps
        if SECOND_RUN not in what
    }
    # Other conditions are compared only once the first run is right.
    conditions = {name + NOT_ALIKE for name in CONDITIONS}
    hidden |= conditions if before.gaps.keys() - conditions else set()
    after = replace(
        after, gaps={what: size for what, size in after.gaps.items() if what not in hidden - before.gaps.keys()}
    )
    worse = [*_grown(before, after), *_changed_unpinned(before, after)]
    if after.is_wrong and not (before.is_wrong or worse):
        worse.append("it passed before, and now fails")
    return CheckChange(worse, list(_grown(after, before, is_reversed=True)))


def _newly_wrong(old: Check, new: Check) -> list[str]:
    """What is wrong in `new` and was right in `old`."""
    first, second = old.particulars.mismatches, new.particulars.mismatches
    if first is None or second is None:
        return [what for what in new.gaps if what not in old.gaps]
    return [what for what in second if what not in first and not _is_field_of(what, first)]


def _grown(old: Check, new: Check, *, is_reversed: bool = False) -> Iterator[str]:
    """Describes what is larger in `new`. With `is_reversed`, `new` is the earlier check, so it has shrunk."""
    first, second = old.particulars.mismatches, new.particulars.mismatches
    summed = {*old.particulars.summed, *new.particulars.summed} if first is not None and second is not None else set()
    grown = [
        what
        for what, size in new.gaps.items()
        if size > old.gaps.get(what, 0) * (1 + ROUNDING) and what + NOT_ALIKE not in old.gaps
    ]
    newly_wrong, further = [], []
    if first is not None and second is not None:
        newly_wrong = _newly_wrong(old, new)
        further = [what for what, size in second.items() if size > first.get(what, size) * (1 + ROUNDING)]
    if newly_wrong:
        verb = "matches" if len(newly_wrong) == 1 else "match"
        yield f"{abridge(newly_wrong)} {'now' if is_reversed else 'no longer'} {verb}"
    if further:
        direction = "closer to the original" if is_reversed else "further off"
        yield f"{abridge(further)} {'is' if len(further) == 1 else 'are'} {direction} than before"
    before, after = (new, old) if is_reversed else (old, new)
    yield from (_describe_change(what, before, after) for what in grown if what not in summed)


def _describe_change(what: str, before: Check, after: Check) -> str:
    """A sentence on a gap whose size differs between the two checks."""
    old, new = before.gaps.get(what), after.gaps.get(what)
    if after.sort == "goalpost":
        return what if new else f"this is undone: {what}"
    if after.sort in ("rule", "question"):
        return f"the {after.sort} is {'now' if new else 'no longer'} {what}"
    if after.sort == "regression":
        if old and new:
            sizes = _distinct_sizes(old, new, is_relative=False)
            return f"`{what}` missed its bound by {sizes[0]}, and now misses it by {sizes[1]}"
        return f"`{what}` {'no longer' if new else 'now'} holds"
    counts = {**before.particulars.counts, **after.particulars.counts}
    if counted := what if after.sort == "citation" else counts.get(what):
        return f"the number of {counted} went from {old or 0:,} to {new or 0:,}"
    return _describe_distance(what.removesuffix(NOT_ALIKE), before, after)


def _describe_distance(name: str, before: Check, after: Check) -> str:
    """A sentence on how far a measure, a timeline or a claim was off, and how far it is off now."""
    old, new = before.gaps.get(name), after.gaps.get(name)
    if not (old or new):
        return f"{name} {'no longer' if name + NOT_ALIKE in after.gaps else 'now'} matches"
    is_relative = name in (*before.particulars.relative, *after.particulars.relative)
    sizes = _distinct_sizes(old or 0, new or 0, is_relative=is_relative)

    def state(check: Check, size: str) -> str:
        if name in check.gaps:
            return f"off by {size}"
        return "not comparable with the original" if name + NOT_ALIKE in check.gaps else "within tolerance"

    return f"{name} was {state(before, sizes[0])}, and is now {state(after, sizes[1])}"


def _distinct_sizes(old: float, new: float, *, is_relative: bool) -> list[str]:
    """Both sizes, with the fewest digits that tell them apart."""
    for digits in range(2 if is_relative else 4, 18):
        texts = [_show_size(size, digits, is_relative=is_relative) for size in (old, new)]
        if texts[0] != texts[1]:
            break
    return texts


def _show_size(size: float, digits: int, *, is_relative: bool) -> str:
    """So many significant digits, but never fewer than the whole part has."""
    value = float(size) * (100 if is_relative else 1)
    return f"{value:,.{max(digits, len(str(round(value))))}g}" + "%" * is_relative


def describe_gaps(check: Check) -> list[str]:
    """Each gap of a comparison as a phrase, such as `total is off by 1.2%`."""
    phrases = []
    for what, size in check.gaps.items():
        if counted := check.particulars.counts.get(what):
            phrases.append(f"{counted}: {size:,}")
        elif what == CRASH or what.endswith(NOT_ALIKE):
            phrases.append("the remake crashed" if what == CRASH else f"{what.removesuffix(NOT_ALIKE)} does not match")
        else:
            is_relative = what in check.particulars.relative
            phrases.append(f"{what} is off by {_show_size(size, 2 if is_relative else 4, is_relative=is_relative)}")
    return phrases


def join_reasons(reasons: Sequence[str]) -> str:
    """The first few as one line. They contain commas, so semicolons separate them."""
    more = len(reasons) - REASONS_SHOWN
    return "; ".join([*reasons[:REASONS_SHOWN], *[f"and {more:,} more"] * (more > 0)])


def _is_field_of(what: str, others: Mapping[str, float]) -> bool:
    """Whether it is a field of one of the others. If a whole record was missing, its fields were wrong already."""
    return any(what[: found.start()] in others for found in re.finditer(r"[.\[]", what))


def _changed_unpinned(before: Check, after: Check) -> Iterator[str]:
    for what, text in after.particulars.unpinned.items():
        if (earlier := before.particulars.unpinned.get(what, text)) != text:
            yield f"{what} was accepted as {quote(earlier)}, and is now {quote(text)}"
