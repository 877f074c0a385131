"""Whether a lap's change is accepted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lastro.compare.wording import show
from lastro.core.names import some
from lastro.lab.result import Verdict
from lastro.loop.checks import Check, change
from lastro.memory.fix.judging import ACCEPTED, NO_EFFECT, REJECTED

Checks = Mapping[str, Check]
_LISTED_ONLY_IF_WRONG = ("citation", "question", "claim")
"""A superseded finding's claim is not run any more, and a mended citation or an answered question is not listed."""


def judge(target: Check, before: Checks, after: Checks, goalposts: Sequence[Check]) -> tuple[str, str]:
    """The verdict and its reason."""
    if moved := [f"{each.subject}: {what}" for each in goalposts if each.is_wrong for what in each.details]:
        return REJECTED, f"it moves goalposts: {some(moved)}"
    now = outcome(target, after)
    gain, movement = -change(target, now), _movement(target, now)
    if gain < 0:
        return REJECTED, f"it makes the item worse: {movement}"
    if broken := [each for each in _worsened(before, after) if each != target.id]:
        return REJECTED, f"it breaks {some(broken)}; {movement}"
    if grown := [id_ for id_, old in before.items() if change(old, outcome(old, after)) > 0]:
        movement += f"; open gaps grew in {some(grown)}"
    return ACCEPTED if gain > 0 else NO_EFFECT, movement


def outcome(earlier: Check, after: Checks) -> Check:
    if earlier.id in after:
        return after[earlier.id]
    if whole_sort := after.get(f"{earlier.sort}:(all)"):
        return whole_sort
    is_settled = earlier.sort in _LISTED_ONLY_IF_WRONG or earlier.subject == "(all)"
    return replace(earlier, verdict=Verdict.PASS if is_settled else Verdict.INCONCLUSIVE, gaps={}, details=[])


def _worsened(before: Checks, after: Checks) -> list[str]:
    """A gap that the workspace leaves open may grow or shrink, but what held must go on holding."""
    worse = [
        id_
        for id_, old in before.items()
        if change(old, new := outcome(old, after)) > 0 and (new.stops_the_gate or not old.is_wrong)
    ]
    return worse + [id_ for id_, new in after.items() if id_ not in before and _is_unsound(new)]


def _is_unsound(added: Check) -> bool:
    """A scenario that the agent adds may well fail, as it has found more work, but it must be readable."""
    return added.is_wrong if added.sort in ("citation", "claim", "rule") else added.verdict == Verdict.BAD_INPUT


def _movement(old: Check, new: Check) -> str:
    if not (old.is_measured and new.is_measured):
        told = f"it went from {old.verdict} to {new.verdict}".replace("_", " ")
        return f"{told} ({new.details[0].splitlines()[0]})" if new.details else told
    sizes = {what: (old.gaps.get(what, 0), new.gaps.get(what, 0)) for what in {**old.gaps, **new.gaps}}
    moves = [
        f"{what} from {show(first, 4)} to {show(second, 4)}"
        for what, (first, second) in sizes.items()
        if first != second
    ]
    return f"the gap went: {some(moves)}" if moves else "the gap stayed as it was"
