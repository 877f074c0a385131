"""`lastro lab sweep`, and how its estimates are printed."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.console import make_console, table, text, verdict_text
from lastro.cli.common.options import (
    FOLDER,
    PATH,
    cluster_option,
    engine_option,
    jobs_option,
    set_option,
    tuning_option,
)
from lastro.cli.common.output import json_option, print_json
from lastro.cli.common.progress import show_progress
from lastro.core.names import quote

if TYPE_CHECKING:
    from lastro.lab.sweep.summary import Estimate, SweepResult


FAILURES_SHOWN_MAX = 5


@click.command()
@click.argument("scenario", type=PATH, help="The scenario's file.")
@engine_option
@click.option(
    "--seeds",
    metavar="SEEDS",
    default="20",
    help="The seeds to run. 20 means 1 to 20; 11-15 and 3,7 work too. Default: 20.",
)
@click.option(
    "--grid",
    metavar="PATH=A,B|FIRST:LAST:COUNT",
    multiple=True,
    help="Values to try for one tuning value: a list, or COUNT values from FIRST to LAST. Repeatable.",
)
@tuning_option
@set_option
@click.option(
    "--pass-percent",
    type=click.IntRange(1, 100),
    default=100,
    metavar="N",
    help="The percentage of the runs that must pass, at each point of the grid. Default: 100.",
)
@click.option(
    "--out",
    type=FOLDER,
    metavar="DIR",
    help="The folder for summary.csv and runs.csv. Default: runs/<file stem>-sweep.",
)
@jobs_option
@cluster_option
@json_option
def sweep(scenario: Path, as_json: bool, **given: Any) -> int:
    """Run a scenario over seeds and tuning values, and give each measure with a confidence interval.

    Run the same command again to resume after an interruption.

    \b
    Example:
      lastro lab sweep duel.json --seeds 50 --grid pump.rate=1:2:5
    """
    from lastro.cli.common.overwrite_guard import OverwriteGuard
    from lastro.core.workspace import find_workspace
    from lastro.lab.execution.jobs import ExecutionTarget
    from lastro.lab.execution.suite import DEFAULT_OUT
    from lastro.lab.run.experiment import RunOptions
    from lastro.lab.scenario.seeds import parse_seeds
    from lastro.lab.scenario.tunings import parse_settings
    from lastro.lab.sweep.grid import read_grid
    from lastro.lab.sweep.journal import JOURNAL_FILE
    from lastro.lab.sweep.runner import run_sweep
    from lastro.lab.sweep.summary import RUNS_FILE, SUMMARY_FILE

    options = RunOptions(find_workspace(), given["engine"], None, given["tuning"], parse_settings(given["settings"]))
    out = given["out"] or DEFAULT_OUT / f"{scenario.stem}-sweep"
    plan = parse_seeds(given["seeds"]), read_grid(given["grid"]), out
    OverwriteGuard(scenarios=[scenario]).check_fixed_names(
        out, (JOURNAL_FILE, SUMMARY_FILE, RUNS_FILE), marker=JOURNAL_FILE
    )
    placement = ExecutionTarget(given["jobs"], given["cluster"])
    with show_progress() as report:
        found = run_sweep(
            scenario, options, *plan, share_min=given["pass_percent"] / 100, placement=placement, report=report
        )
    if as_json:
        print_json(found.to_json())
    else:
        _print_sweep(found)
    return found.verdict.exit_status


def _print_sweep(found: SweepResult) -> None:
    from lastro.lab.confidence_intervals import CONFIDENCE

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
