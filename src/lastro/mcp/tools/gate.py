"""`next` and `check`."""

from typing import Literal

from lastro.mcp.arguments import Arguments, Count, Many, about
from lastro.mcp.tool import Action, Tool

Sort = Literal["citation", "comparison", "regression", "claim", "rule", "goalpost", "question"]


class Next(Arguments):
    budget: Count = about("Tokens for the answer, from 100. Default: 2,000.")
    again: bool = about("Measure even if a slow measurement of the same files is at hand.")


class Check(Arguments):
    since: str = about("A git revision. Also fail on goalposts moved since then, such as a loosened tolerance.")
    only: Many[Sort] = about("These sorts of check. With `since`, include goalpost.")


NEXT = Tool(
    "next",
    "Start here. Measures the workspace and ranks what to do: the person's goals against gaps to the original, failing "
    "regressions, contradictions and open questions. Each item has its canon, the fixes tried in vain, and the command "
    "that measures it.",
    Next,
    Action("next", options="budget? again?"),
)
CHECK = Tool(
    "check",
    "The gate, which must pass before you stop: citations, comparisons, regressions, claims and rules. Each check has "
    "its verdict, its gaps and the command that measures it again.",
    Check,
    Action("check", options="since? only?"),
)
