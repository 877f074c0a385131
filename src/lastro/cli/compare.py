"""`lastro compare`."""

from pathlib import Path

import click

from lastro.cli.options import FOLDER, Page, scenarios_argument, seed_option, seeds_option
from lastro.cli.output import json_option, print_error, print_json


@click.command()
@scenarios_argument
@click.option("--original", metavar="ENGINE|DIR", help="An engine, or recordings. Default: as lastro.toml says.")
@click.option("--remake", metavar="ENGINE|DIR", help="The same for the remake. Default: the workspace's.")
@seed_option
@seeds_option
@click.option("--tuning", metavar="TUNING", help="The remake's tuning. A live original runs the one that it imitates.")
@click.option("--set", "settings", metavar="PATH=VALUE", multiple=True, help="Change the remake's tuning. Repeatable.")
@click.option("--out", type=FOLDER, metavar="DIR", help="Keep the live runs here.")
@click.option("--html", type=Page(), metavar="FILE", help="Also write one page.")
@json_option
def compare(
    scenarios: tuple[Path, ...],
    original: str | None,
    remake: str | None,
    seed: int | None,
    seeds: str | None,
    tuning: str | None,
    settings: tuple[str, ...],
    out: Path | None,
    html: Path | None,
    as_json: bool,
) -> int:
    """Hold the remake against the original, and say where and why they differ.

    \b
    Examples:
      lastro compare
      lastro compare duel.json --original runs/duel
      lastro compare scenarios/ --original legacy --seeds 5 --html fidelity.html
    """
    from lastro.cli.progress import show_progress
    from lastro.compare.declared import compare_declared
    from lastro.compare.suite import compare_all
    from lastro.core.workspace import find_workspace, need_workspace
    from lastro.lab.experiment import Options
    from lastro.lab.seeds import parse_seeds
    from lastro.lab.tunings import parse_settings

    if seed is not None and seeds is not None:
        raise click.UsageError("give --seed or --seeds, not both")
    options = Options(find_workspace(), None, seed, tuning, parse_settings(settings))
    chosen = parse_seeds(seeds) if seeds is not None else [] if seed is None else [seed]
    with show_progress() as report:
        if original is None:
            fidelity = compare_declared(scenarios, remake, options, seeds=chosen, out=out, report=report)
        else:
            paths = scenarios or [need_workspace().scenarios]
            fidelity = compare_all(paths, original, remake, options, seeds=chosen, out=out, report=report)
    if html:
        from lastro.compare.page import write_page

        write_page(fidelity, html)
    if as_json:
        print_json(fidelity.to_json())
    else:
        from lastro.cli.compare_output import print_fidelity

        print_fidelity(fidelity)
    for message in dict.fromkeys(str(each.error) for each in fidelity.comparisons if each.error):
        print_error(message)
    return fidelity.verdict.exit_status
