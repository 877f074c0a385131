"""`lastro explore`."""

import time
from typing import Any

import click

from lastro.cli.common.options import NumberRange, cluster_option, jobs_option
from lastro.cli.common.output import json_option, print_answer
from lastro.cli.common.progress import show_progress
from lastro.mcp import catalogue
from lastro.mcp.declarations import Offer, ShellOption

DIFFERENCES_SHOWN = 10
SENTENCES_SHOWN = 2


@Offer(catalogue.EXPLORE)
@click.command()
@click.option(
    "--time",
    "time_s",
    type=NumberRange(1, 86_400),
    default=60,
    metavar="SECONDS",
    help="How long to take, with the recording of what is found. Default: 60.",
)
@click.option("--seed", type=int, default=1, metavar="N", help="Decides which cases are tried. Default: 1.")
@click.option("--runs", type=click.IntRange(min=1), metavar="N", help="Stop after about N cases, if that is sooner.")
@click.option(
    "--limit", type=click.IntRange(1, 1_000), default=50, metavar="N", help="Add at most N scenarios. Default: 50."
)
@click.option("--original", metavar="NAME", help="Explore only this original. Default: each that is compared.")
@click.option(
    "--options",
    "tries_options",
    cls=ShellOption,
    is_flag=True,
    help="Also try the options that the original's --help lists. One of them may act outside the run's folder.",
)
@jobs_option
@cluster_option
@json_option
def explore(as_json: bool, **given: Any) -> int:
    """Find the cases that no scenario has, record the original on them, and add them to the comparison.

    It changes the scenarios' input, and keeps what reaches new code, a new boundary or a difference in either program.
    Both must be plain programs or services. The exit status is 1 if the remake differs.

    \b
    Example:
      lastro explore --time 120
    """
    deadline_s = time.monotonic() + given["time_s"]
    from lastro.core.names import counted
    from lastro.core.workspace import require_workspace
    from lastro.explore import campaign
    from lastro.explore.search import SearchLimits
    from lastro.lab.execution.jobs import ExecutionTarget

    limits = SearchLimits(given["seed"], deadline_s, given["runs"], ExecutionTarget(given["jobs"], given["cluster"]))
    request = campaign.ExploreRequest(limits, given["limit"], given["tries_options"], given["original"])
    with show_progress() as report:
        found = campaign.explore(require_workspace(), request, report)
    lines = []
    for scenario, comparison in list(found.differences.items())[:DIFFERENCES_SHOWN]:
        shown = [*comparison.input_lines, *comparison.diagnosis[:SENTENCES_SHOWN]]
        lines += [f"FAIL {scenario}", *(f"  {each}" for each in shown)]
    if (more := len(found.differences) - DIFFERENCES_SHOWN) > 0:
        lines.append(f"and {more:,} more, which `lastro compare` shows")
    lines += [*(f"note: {each}" for each in found.notes), *found.problems]
    folders = ", ".join(dict.fromkeys(each.rpartition("/")[0] for each in found.added))
    added = f"{counted(len(found.added), 'scenario')} added" + f" in {folders}" * bool(folders)
    differing = f"the remake differs in {len(found.differences):,}" if found.differences else "no difference found"
    lines.append(f"{found.verdict.label} {counted(found.runs, 'case')} run, {added}, {differing}")
    print_answer(found.to_json(), lines, as_json=as_json)
    return found.verdict.exit_status
