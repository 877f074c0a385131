"""`lastro fit`."""

from pathlib import Path

import click

from lastro.cli.common.options import FILE, PATH, seeds_option
from lastro.cli.common.output import json_option, print_json


@click.command()
@click.argument("scenarios", metavar="SCENARIO...", nargs=-1, required=True, type=PATH)
@click.option("--original", metavar="ENGINE|DIR", required=True, help="An engine's name, or a folder of recordings.")
@click.option("--remake", metavar="ENGINE", help="The engine to tune. Default: the workspace's remake.")
@click.option(
    "--vary",
    metavar="PATH[=LOW:HIGH]",
    multiple=True,
    required=True,
    help="A tuning value that may move. Default: from a tenth to ten times what it is. Repeatable.",
)
@click.option("--tuning", metavar="TUNING", help="The tuning to start from, instead of the scenarios'.")
@click.option("--set", "settings", metavar="PATH=VALUE", multiple=True, help="A value to hold fixed. Repeatable.")
@seeds_option
@click.option(
    "--trials", type=click.IntRange(min=10), metavar="N", help="The optimiser's budget for each value. Default: 100."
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
    original: str,
    remake: str | None,
    vary: tuple[str, ...],
    tuning: str | None,
    settings: tuple[str, ...],
    seeds: str | None,
    trials: int | None,
    out: Path | None,
    as_json: bool,
) -> int:
    """Find the tuning values that bring the remake's measures nearest to the original's.

    \b
    Example:
      lastro fit scenarios/ --original recordings/ --vary pump.rate --vary pump.delay_s=0:5
    """
    from lastro.cli.common.overwrite_guard import Guard, tuning_files
    from lastro.cli.common.progress import show_progress
    from lastro.compare.fit.fitting import TRIALS_DEFAULT, default_out, fit_tuning
    from lastro.core.workspace import find_workspace
    from lastro.lab.run.experiment import Options
    from lastro.lab.run.scenario_discovery import find_scenarios
    from lastro.lab.scenario.seeds import parse_seeds
    from lastro.lab.scenario.tunings import parse_settings

    options = Options(find_workspace(), tuning=tuning, overrides=parse_settings(settings))
    chosen = [] if seeds is None else parse_seeds(seeds)
    out = out or default_out(options.workspace)
    files = find_scenarios(scenarios, options.workspace)
    Guard(tuning_files(tuning, files, options.workspace), files).check_file(out)
    with show_progress() as report:
        found = fit_tuning(
            scenarios,
            original,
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
        from lastro.cli.compare.output import print_fit

        print_fit(found)
    return found.verdict.exit_status
