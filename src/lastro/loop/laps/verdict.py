"""Whether a lap's change is accepted."""

from collections.abc import Sequence

from lastro.core.names import some
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, Checks
from lastro.loop.checks.worsening import outcome, worsened
from lastro.loop.fix.verdict import REJECTED, judge_gap


def judge(target: Check, before: Checks, after: Checks, goalposts: Sequence[Check]) -> tuple[str, str]:
    """The verdict and its reason."""
    if moved := [f"{each.subject}: {what}" for each in goalposts if each.is_wrong for what in each.details]:
        return REJECTED, f"it moves goalposts: {some(moved)}"
    verdict, reason = judge_gap(target, outcome(target, after))
    broken = [id_ for id_ in worsened(before, after) if id_ != target.id]
    broken += [id_ for id_, new in after.items() if id_ not in before and _is_unsound(new)]
    return (REJECTED, f"it breaks {some(broken)}; {reason}") if broken and verdict != REJECTED else (verdict, reason)


def _is_unsound(added: Check) -> bool:
    """A scenario that the agent adds may well fail, as it has found more work, but it must be readable."""
    return added.is_wrong if added.sort in ("citation", "claim", "rule") else added.verdict == Verdict.BAD_INPUT
