"""Whether anything got worse between two states. `check --since`, `fix`, laps and the stop hook all ask here.

No gain makes up for a loss: a change that corrects two records and breaks a third has made something worse.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from lastro.compare.formatting import show
from lastro.compare.plain_programs.comparer import CRASH, EXIT
from lastro.core.names import quote, some
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, Checks

NOT_ALIKE = ", not alike"
"""Ends the name of a gap that has no size, such as that of a measure which the remake has no value for."""
ROUNDING = 1e-9
_LISTED_ONLY_IF_WRONG = ("citation", "question", "claim")
"""A superseded finding's claim is not run any more, and a mended citation or an answered question is not listed."""


@dataclass(frozen=True)
class Movement:
    """How one check has changed, in sentences."""

    worse: list[str]
    better: list[str]


def worsened(before: Checks, after: Checks) -> dict[str, list[str]]:
    """By id, how each earlier check got worse."""
    movements = {id_: movement(old, after.get(id_) or outcome(old, after)) for id_, old in before.items()}
    return {id_: moved.worse for id_, moved in movements.items() if moved.worse}


def outcome(earlier: Check, after: Checks) -> Check:
    """What became of a check. One that is no longer measured has not passed."""
    if earlier.id in after:
        return after[earlier.id]
    if whole_sort := after.get(f"{earlier.sort}:(all)"):
        return whole_sort
    is_settled = earlier.sort in _LISTED_ONLY_IF_WRONG or earlier.subject == "(all)"
    verdict = Verdict.PASS if is_settled else Verdict.INCONCLUSIVE
    return replace(earlier, verdict=verdict, gaps={}, details=[])


def movement(before: Check, after: Check) -> Movement:
    """Losing the measurement is worse than any gap, or breaking a program would be a way to close its gaps."""
    if not after.is_measured:
        cause = f" ({after.details[0].splitlines()[0]})" if after.details else ""
        return Movement([f"it can no longer be measured{cause}"] * before.is_measured, [])
    if not before.is_measured:
        return Movement([], ["it can be measured now"])
    if CRASH in after.gaps and CRASH not in before.gaps:
        return Movement(after.details[:1], [])
    if CRASH in before.gaps and CRASH not in after.gaps:
        # What a crashed run got right still counts, but how far off the rest was says nothing.
        lost, gained = _no_longer_holding(before, after), _no_longer_holding(after, before)
        gained = [what for what in gained if what not in (CRASH, EXIT)]
        better = ["the remake no longer crashes"] * bool(gained or not after.is_wrong)
        return Movement([f"{some(lost)} held before"] * bool(lost), better)
    worse = [*_grown(before, after), *_changed_unpinned(before, after)]
    if after.is_wrong and not (before.is_wrong or worse):
        worse.append("it held before")
    return Movement(worse, list(_grown(after, before, is_reversed=True)))


def _no_longer_holding(old: Check, new: Check) -> list[str]:
    first, second = old.particulars.mismatches, new.particulars.mismatches
    if first is None or second is None:
        return [what for what in new.gaps if what not in old.gaps]
    return [what for what in second if what not in first and not _lies_in_one_of(what, first)]


def _grown(old: Check, new: Check, *, is_reversed: bool = False) -> Iterator[str]:
    """What is larger in `new`. With `is_reversed`, `new` is the earlier one, and the sentences say what shrank."""
    first, second = old.particulars.mismatches, new.particulars.mismatches
    summed = {*old.particulars.summed, *new.particulars.summed} if first is not None and second is not None else set()
    grown = [
        what
        for what, size in new.gaps.items()
        if size > old.gaps.get(what, 0) * (1 + ROUNDING) and what + NOT_ALIKE not in old.gaps
    ]
    fresh, further = [], []
    if first is not None and second is not None:
        fresh = _no_longer_holding(old, new)
        further = [what for what, size in second.items() if size > first.get(what, size) * (1 + ROUNDING)]
    if fresh:
        yield f"{some(fresh)} {'now' if is_reversed else 'no longer'} {'matches' if len(fresh) == 1 else 'match'}"
    if further:
        yield f"{some(further)} {'is' if len(further) == 1 else 'are'} {'nearer' if is_reversed else 'further off'}"
    for what in (what for what in grown if what not in summed):
        sizes = [show(check.gaps.get(what, 0), 4) for check in ((new, old) if is_reversed else (old, new))]
        if new.sort == "regression" and what not in old.gaps:
            yield f"`{what}` {'now' if is_reversed else 'no longer'} holds"
        else:
            yield f"the gap in {what} went from {sizes[0]} to {sizes[1]}"


def _lies_in_one_of(what: str, others: Mapping[str, float]) -> bool:
    """A field of a record that was missing altogether was wrong already."""
    return any(what[: found.start()] in others for found in re.finditer(r"[.\[]", what))


def _changed_unpinned(before: Check, after: Check) -> Iterator[str]:
    for what, text in after.particulars.unpinned.items():
        if (earlier := before.particulars.unpinned.get(what, text)) != text:
            yield f"{what} was accepted as {quote(earlier)}, and is now {quote(text)}"
