"""`lastro check` and `lastro next`."""

from contextlib import nullcontext
from pathlib import Path

import click

from lastro.cli.common.options import held_out_option
from lastro.cli.common.output import json_option, print_answer
from lastro.cli.common.progress import show_progress
from lastro.mcp import catalogue
from lastro.mcp.declarations import Offer

_SORTS = ["citation", "comparison", "fresh", "regression", "claim", "rule", "goalpost", "question"]


@Offer(catalogue.CHECK)
@click.command()
@click.option(
    "--since",
    metavar="REVISION",
    help="Also fail if, since this git revision, a goalpost has moved (such as a tolerance) or an open gap has grown.",
)
@click.option(
    "--only",
    type=click.Choice(_SORTS),
    multiple=True,
    help="Run only this sort of check. With --since, include goalpost. Repeatable.",
)
@held_out_option
@json_option
def check(since: str | None, only: tuple[str, ...], held_out: Path | None, as_json: bool) -> int:
    """Run the gate: check the citations, comparisons, fresh cases, regressions, claims and rules.

    Each check gives its verdict, its gaps and the command that measures it again. Engines and rules' checks are the
    workspace's own commands, trusted like a Makefile.

    \b
    Example:
      lastro check --since main
    """
    from lastro.core.workspace import require_workspace
    from lastro.loop.baseline import compare_with_baseline, earlier_copy, fork_point
    from lastro.loop.checks.model import gate_lines, gate_verdict
    from lastro.loop.checks.run_checks import GATE_SORTS, CheckRunner, uncounted_scenarios
    from lastro.loop.fresh.held_out import check_folder
    from lastro.loop.fresh_judgement import find_new_differences
    from lastro.loop.goalposts.detection import compare_goalposts

    if only and (since is not None) != ("goalpost" in only):
        raise click.UsageError("with --only, give both --since and --only goalpost, or neither")
    if held_out and only and "fresh" not in only:
        raise click.UsageError("held-out scenarios count as fresh cases; add --only fresh")
    workspace = require_workspace()
    held_out = held_out and check_folder(workspace, held_out)
    revision = None if since is None else fork_point(workspace, since)
    with show_progress() as report, nullcontext() if revision is None else earlier_copy(workspace, revision) as copy:
        checks = compare_goalposts(copy.root, workspace, str(revision)) if copy else []
        runner = CheckRunner(workspace, report, held_out=held_out)
        checks += runner.run(only or GATE_SORTS)
        coverage = runner.update_coverage() if "comparison" in (only or GATE_SORTS) else []
        if copy:
            checks = compare_with_baseline(workspace, copy, checks)
            checks += find_new_differences(workspace, copy, runner.fresh_runs, runner.known_fresh_gaps)
    verdict = gate_verdict(checks)
    uncounted = uncounted_scenarios(workspace, checks) if "regression" in (only or GATE_SORTS) else []
    document = {
        "verdict": verdict,
        "checks": [each.to_json() for each in checks],
        "uncounted": uncounted,
        "coverage": [each.to_json() for each in coverage],
        "fresh": runner.fresh_summaries,
    }
    *lines, verdict_line = gate_lines(checks, uncounted)
    lines += [*(each["summary"] for each in runner.fresh_summaries), *(each.sentence for each in coverage)]
    print_answer(document, [*lines, verdict_line], as_json=as_json)
    return verdict.exit_status


@Offer(catalogue.NEXT)
@click.command("next")
@click.option(
    "--budget",
    type=click.IntRange(min=100),
    default=2_000,
    metavar="TOKENS",
    help="The size of the answer, in tokens. Default: 2,000.",
)
@click.option("--again", is_flag=True, help="Measure again, even if a slow measurement of the same files is cached.")
@json_option
def next_(budget: int, again: bool, as_json: bool) -> None:
    """Measure the workspace, and rank what to do next by the goals.

    The items are gaps to the original, failing regressions, contradictions and open questions. Each comes with its
    canon, the fixes that were rejected, and the command that measures it.

    \b
    Example:
      lastro next --budget 800
    """
    from lastro.core.workspace import require_workspace
    from lastro.loop.checks.status_cache import measure
    from lastro.loop.ranking import brief_lines, build_brief, rank_work

    workspace = require_workspace()
    with show_progress() as report:
        standing = measure(workspace, report, again=again)
    answer = build_brief(workspace, standing.checks, rank_work(workspace, standing.checks), budget, standing.fresh)
    print_answer(
        {**answer, "note": standing.note}, [*brief_lines(answer), *filter(None, [standing.note])], as_json=as_json
    )
