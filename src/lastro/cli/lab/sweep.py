"""`lastro lab sweep`."""

from pathlib import Path
from typing import Any

import click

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


@click.command()
@click.argument("scenario", type=PATH)
@engine_option
@click.option("--seeds", metavar="SEEDS", default="20", help="20 (1 to 20, the default), 11-15, or 3,7.")
@click.option("--grid", metavar="PATH=A,B|FIRST:LAST:COUNT", multiple=True, help="Tuning values to try. Repeatable.")
@tuning_option
@set_option
@click.option(
    "--pass-percent", type=click.IntRange(1, 100), default=100, metavar="N", help="Of each point's runs. Default: 100."
)
@click.option("--out", type=FOLDER, metavar="DIR", help="Default: runs/<file stem>-sweep.")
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
    from lastro.cli.common.overwrite_guard import Guard
    from lastro.cli.common.progress import show_progress
    from lastro.core.workspace import find_workspace
    from lastro.lab.execution.jobs import Placement
    from lastro.lab.execution.suite import DEFAULT_OUT
    from lastro.lab.run.experiment import Options
    from lastro.lab.scenario.seeds import parse_seeds
    from lastro.lab.scenario.tunings import parse_settings
    from lastro.lab.sweep.grid import read_grid
    from lastro.lab.sweep.journal import JOURNAL_FILE
    from lastro.lab.sweep.runner import run_sweep
    from lastro.lab.sweep.summary import RUNS_FILE, SUMMARY_FILE

    options = Options(find_workspace(), given["engine"], None, given["tuning"], parse_settings(given["settings"]))
    out = given["out"] or DEFAULT_OUT / f"{scenario.stem}-sweep"
    plan = parse_seeds(given["seeds"]), read_grid(given["grid"]), out
    Guard(scenarios=[scenario]).check_set(out, (JOURNAL_FILE, SUMMARY_FILE, RUNS_FILE), marker=JOURNAL_FILE)
    placement = Placement(given["jobs"], given["cluster"])
    with show_progress() as report:
        found = run_sweep(
            scenario, options, *plan, share_min=given["pass_percent"] / 100, placement=placement, report=report
        )
    if as_json:
        print_json(found.to_json())
    else:
        from lastro.cli.lab.sweep_output import print_sweep

        print_sweep(found)
    return found.verdict.exit_status
