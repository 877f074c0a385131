"""`lastro compare`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lastro.cli.common.options import FOLDER, Page, scenarios_argument, seed_option, seeds_option
from lastro.cli.common.output import json_option, print_error, print_json

if TYPE_CHECKING:
    from lastro.core.workspace import Workspace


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
    from lastro.cli.common.progress import show_progress
    from lastro.compare.declared import compare_declared
    from lastro.compare.suite import compare_all
    from lastro.core.workspace import find_workspace, need_workspace
    from lastro.lab.run.experiment import Options
    from lastro.lab.scenario.seeds import parse_seeds
    from lastro.lab.scenario.tunings import parse_settings

    if seed is not None and seeds is not None:
        raise click.UsageError("give --seed or --seeds, not both")
    options = Options(find_workspace(), None, seed, tuning, parse_settings(settings))
    chosen = parse_seeds(seeds) if seeds is not None else [] if seed is None else [seed]
    if original is not None and not scenarios:
        scenarios = (need_workspace().scenarios,)
    if out or html:
        _check_outputs(scenarios, original, remake, options.workspace, out, html)
    with show_progress() as report:
        if original is None:
            fidelity = compare_declared(scenarios, remake, options, seeds=chosen, out=out, report=report)
        else:
            fidelity = compare_all(scenarios, original, remake, options, seeds=chosen, out=out, report=report)
    if html:
        from lastro.compare.report.page import write_page

        write_page(fidelity, html)
    if as_json:
        print_json(fidelity.to_json())
    else:
        from lastro.cli.compare.output import print_fidelity

        print_fidelity(fidelity)
    for message in dict.fromkeys(str(each.error) for each in fidelity.comparisons if each.error):
        print_error(message)
    return fidelity.verdict.exit_status


def _check_outputs(
    paths: Sequence[Path],
    original: str | None,
    remake: str | None,
    workspace: Workspace | None,
    out: Path | None,
    html: Path | None,
) -> None:
    from lastro.cli.common.overwrite_guard import PAGE, Guard, engine_name
    from lastro.compare.declared import choose_declared
    from lastro.compare.suite import SIDES
    from lastro.lab.registry import find_engine_name
    from lastro.lab.run.scenario_discovery import find_scenarios, name_outputs

    recorded = {side: Path(side) for side in (original, remake) if side and not find_engine_name(side, workspace)}
    if original is None:
        chosen = choose_declared(workspace, paths)
        assert workspace
        files, names = [workspace.root / each.scenario for each in chosen], [each.name for each in chosen]
        originals = [None if each.entry.recordings else each.entry.original for each in chosen]
    else:
        files = find_scenarios(paths, workspace)
        names, originals = name_outputs(files), [None if original in recorded else original] * len(files)
    guard = Guard(recorded.values(), files)
    if html:
        guard.check_file(html, "--html", PAGE)
    if out:
        live_remake = None if remake in recorded else engine_name(remake, workspace)
        for file, name, live_original in zip(files, names, originals, strict=True):
            for side, engine in zip(SIDES, (live_original, live_remake), strict=True):
                folder = out / side / name
                for each in (folder, *folder.glob("seed-*")) if engine else ():
                    guard.check_run(each, str(engine), file)
