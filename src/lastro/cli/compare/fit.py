"""`lastro fit`, and how a fit is printed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lastro.cli.common.console import make_console, text, verdict_text
from lastro.cli.common.options import FILE, PATH, seeds_option
from lastro.cli.common.output import json_option, print_json
from lastro.cli.common.progress import show_progress
from lastro.cli.compare.command import print_diagnosis, print_rows
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    ENGINE_OR_FOLDER,
    OVERRIDE,
    TUNING,
    Offer,
)

if TYPE_CHECKING:
    from lastro.compare.fit.outcome import FitResult


@Offer(catalogue.FIT)
@click.command()
@click.argument(
    "scenarios", metavar="SCENARIO...", nargs=-1, required=True, type=PATH, help="Scenario files, or folders of them."
)
@click.option(
    "--original",
    type=ENGINE_OR_FOLDER,
    metavar="ENGINE|DIR",
    help="The original: an engine's name, or a folder of recordings.",
)
@click.option(
    "--goal",
    "goals",
    metavar="MEASURE=NUMBER",
    multiple=True,
    help="Aim a measure's mean over the seeds at this number, in place of --original. Repeatable.",
)
@click.option("--remake", metavar="ENGINE", help="The engine to tune. Default: the workspace's remake.")
@click.option(
    "--vary",
    metavar="PATH[=LOW:HIGH]",
    multiple=True,
    required=True,
    help="A tuning value to fit, as PATH or PATH=LOW:HIGH. The default range is a tenth to ten times its "
    "value. Repeatable.",
)
@click.option(
    "--tuning",
    type=TUNING,
    metavar="TUNING",
    help="The tuning to start from, a name or a file, instead of the scenarios'.",
)
@click.option(
    "--set",
    "settings",
    type=OVERRIDE,
    metavar="PATH=VALUE",
    multiple=True,
    help="Override a tuning value that is not fitted. Repeatable.",
)
@seeds_option
@click.option(
    "--trials",
    type=click.IntRange(min=10),
    metavar="N",
    help="How many trials the optimiser may make for each value, in a round. Default: 100.",
)
@click.option(
    "--out",
    type=FILE,
    metavar="FILE",
    help="The tuning file to write. Default: fitted.toml among the workspace's tunings.",
)
@json_option
def fit(
    scenarios: tuple[Path, ...],
    original: str | None,
    goals: tuple[str, ...],
    remake: str | None,
    vary: tuple[str, ...],
    tuning: str | None,
    settings: tuple[str, ...],
    seeds: str | None,
    trials: int | None,
    out: Path | None,
    as_json: bool,
) -> int:
    """Find the tuning values that bring the remake's measures nearest to the original's, and write them as a tuning.

    The diagnosis says when no value closes a gap, which means that the remake's mechanism is wrong.

    \b
    Examples:
      lastro fit scenarios/ --original recordings/ --vary pump.rate --vary pump.delay_s=0:5
      lastro fit scenarios/queue.json --goal wait_s=30 --seeds 20 --vary pump.rate
    """
    from lastro.cli.common.overwrite_guard import OverwriteGuard, tuning_files
    from lastro.compare.fit.fitting import TRIALS_DEFAULT, default_out, fit_tuning
    from lastro.compare.fit.goals import read_goals
    from lastro.core.workspace import find_workspace
    from lastro.lab.run.experiment import RunOptions
    from lastro.lab.run.scenario_discovery import find_scenarios
    from lastro.lab.scenario.seeds import parse_seeds
    from lastro.lab.scenario.tunings import parse_settings

    if (original is None) != bool(goals):
        raise click.UsageError("give --original to fit to an original, or --goal to fit to numbers, but not both")
    options = RunOptions(find_workspace(), tuning=tuning, overrides=parse_settings(settings))
    chosen = [] if seeds is None else parse_seeds(seeds)
    out = out or default_out(options.workspace)
    files = find_scenarios(scenarios, options.workspace)
    OverwriteGuard(tuning_files(tuning, files, options.workspace), files).check_file(out)
    with show_progress() as report:
        found = fit_tuning(
            scenarios,
            read_goals(goals) if original is None else original,
            remake,
            options,
            vary,
            out,
            seeds=chosen,
            trials_max=trials or TRIALS_DEFAULT,
            report=report,
        )
    if as_json:
        print_json(found.to_json())
    else:
        print_fit(found)
    return found.verdict.exit_status


def print_fit(fit: FitResult) -> None:
    console = make_console()
    before, after = (
        sum(bool(getattr(each, when).within) for each in fit.measure_changes) for when in ("before", "after")
    )
    summary = (
        f"{after} of {len(fit.measure_changes)} measures are within tolerance, from {before} before ({fit.runs:,} runs)"
    )
    console.print(verdict_text(fit.verdict), text(summary, "bold"), soft_wrap=True)
    for rows in fit.tables():
        print_rows(console, rows)
    print_diagnosis(console, [*fit.diagnosis, *fit.remaining])
    imitates = f", which imitates the tuning {fit.imitates}" if fit.imitates else ""
    written = f"written to {fit.out}{imitates}" if fit.out else "nothing was written"
    console.print(text(f"  {written}", "dim"), soft_wrap=True)
