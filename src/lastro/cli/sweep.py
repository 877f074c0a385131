"""`lastro lab sweep`."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.output import cluster_option, engine_option, jobs_option, json_option, print_json

if TYPE_CHECKING:
    from lastro.lab.sweep.summary import Estimate, Sweep

FAILURES_SHOWN_MAX = 5


@click.command()
@click.argument("scenario", type=click.Path(path_type=Path, readable=False))
@engine_option
@click.option("--seeds", metavar="SEEDS", default="20", help="20 (1 to 20, the default), 11-15, or 3,7.")
@click.option("--grid", metavar="PATH=A,B|FIRST:LAST:COUNT", multiple=True, help="Tuning values to try. Repeatable.")
@click.option("--tuning", metavar="TUNING", help="Use this tuning instead of the scenario's.")
@click.option("--set", "settings", metavar="PATH=VALUE", multiple=True, help="Override a tuning value. Repeatable.")
@click.option(
    "--pass-percent", type=click.IntRange(1, 100), default=100, metavar="N", help="Of each point's runs. Default: 100."
)
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="Default: runs/<file stem>-sweep."
)
@jobs_option
@cluster_option
@json_option
def sweep(scenario: Path, as_json: bool, **given: Any) -> int:
    """Run a scenario over seeds and tuning values, and give each measure with a confidence interval.

    Run the same command again to go on after an interruption.

    \b
    Example:
      lastro lab sweep duel.json --seeds 50 --grid pump.rate=1:2:5
    """
    from lastro.cli.progress import show_progress
    from lastro.core.workspace import find_workspace
    from lastro.lab.executors import Placement
    from lastro.lab.experiment import Options
    from lastro.lab.seeds import parse_seeds
    from lastro.lab.suite import DEFAULT_OUT
    from lastro.lab.sweep.grid import read_grid
    from lastro.lab.sweep.sweeping import run_sweep
    from lastro.lab.tunings import parse_settings

    options = Options(find_workspace(), given["engine"], None, given["tuning"], parse_settings(given["settings"]))
    plan = (
        parse_seeds(given["seeds"]),
        read_grid(given["grid"]),
        given["out"] or DEFAULT_OUT / f"{scenario.stem}-sweep",
    )
    placement = Placement(given["jobs"], given["cluster"])
    with show_progress() as report:
        found = run_sweep(
            scenario, options, *plan, share_min=given["pass_percent"] / 100, placement=placement, report=report
        )
    if as_json:
        print_json(found.to_json())
    else:
        _print_sweep(found)
    return found.verdict.exit_status


def _print_sweep(found: Sweep) -> None:
    from lastro.cli.console import make_console, table, text, verdict_text
    from lastro.core.names import quote
    from lastro.lab.intervals import CONFIDENCE

    console, first = make_console(), found.cells[0]
    console.print(verdict_text(found.verdict), text(found.name, "bold"), text(f"({found.path})"), soft_wrap=True)
    resumed = f", {found.resumed:,} of them from an earlier sweep" if found.resumed else ""
    runs = f"{len(found.cells) * len(first.runs):,} runs{resumed}"
    console.print(text(f"  {found.identity['engine']}, tuning {found.identity['tuning']}, {runs}"), soft_wrap=True)
    rows = [
        [text(part) for part in (*(quote(value) * (index == 0) for value in cell.values.values()), *_figures(each))]
        for cell in found.cells
        for index, each in enumerate(cell.estimates)
    ]
    console.print(table([*first.values, "measure", "runs", "mean", f"{CONFIDENCE:.0%} interval"], rows))
    failures = found.failures()
    for each in islice(failures, FAILURES_SHOWN_MAX):
        where = "".join(f", {path}={quote(value)}" for path, value in each["values"].items())
        console.print(text(f"  - {each['verdict']} with seed {each['seed']}{where}: {each['why']}"), soft_wrap=True)
    if more := sum(1 for _ in failures):
        console.print(text(f"  - and {more:,} more that did not pass"))
    console.print(text(f"  summary.csv and runs.csv are in {found.out}", "dim"), soft_wrap=True)


def _figures(estimate: Estimate) -> list[str]:
    form = ".0%" if estimate.is_share else ".6g"
    mean = "none" if estimate.mean is None else format(estimate.mean, form)
    interval = "" if estimate.low is None else f"{estimate.low:{form}} to {estimate.high:{form}}"
    return [estimate.measure, f"{estimate.runs:,}", mean, interval]
