"""`lastro coverage`."""

import click

from lastro.cli.common.output import json_option, print_answer
from lastro.cli.common.progress import show_progress
from lastro.mcp import catalogue
from lastro.mcp.declarations import Offer

SHOWN = 10


@Offer(catalogue.COVERAGE)
@click.command()
@click.option("--original", metavar="NAME", help="Measure only this original. Default: each that is compared.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"List the N largest unreached parts. Default: {SHOWN}, or with --json all of them.",
)
@json_option
def coverage(original: str | None, limit: int | None, as_json: bool) -> int:
    """Say how much of the original's code the compared scenarios reach, and list what they miss, largest first.

    Python and x86 executables need no set-up. For another language, give the engine a `coverage` command that writes
    LCOV. The exit status is 3 if an original cannot be measured.

    \b
    Example:
      lastro coverage --limit 20
    """
    from lastro.core.names import abridge, counted
    from lastro.core.workspace import require_workspace
    from lastro.coverage.measure import measure_coverage
    from lastro.lab.run.result import Verdict

    with show_progress() as report:
        results = measure_coverage(require_workspace(), original, report)
    tallies = [each.tally for each in results if each.tally]
    unreached = sorted((region for each in tallies for region in each.unreached), key=lambda region: -region.size)
    shown = unreached[: SHOWN if limit is None and not as_json else limit]
    omitted = len(unreached) - len(shown)
    verdict = Verdict.PASS if len(tallies) == len(results) else Verdict.INCONCLUSIVE
    document = {
        "verdict": verdict,
        "reached": sum(each.reached for each in tallies) if tallies else None,
        "total": sum(each.total for each in tallies) if tallies else None,
        "originals": [each.to_json() for each in results],
        "unreached": [region.model_dump() for region in shown],
        "omitted": omitted,
    }
    lines = []
    for each in results:
        counted_files = [f"counted: {abridge(each.tally.files, shown=8)}"] if each.tally else []
        lines += [each.sentence, *(f"  {line}" for line in (*counted_files, *each.notes))]
    lines += ["Not reached, largest first:"] * bool(shown)
    lines += [f"  {line}" for region in shown for line in region.lines()]
    lines += [f"Left out: {counted(omitted, 'smaller part')}. Raise --limit."] * bool(omitted)
    print_answer(document, lines, as_json=as_json)
    return verdict.exit_status
