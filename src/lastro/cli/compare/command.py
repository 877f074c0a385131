"""`lastro compare`, and how a comparison is printed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lastro.cli.common.console import make_console, table, tally, text, verdict_text
from lastro.cli.common.options import FOLDER, HtmlFile, scenarios_argument, seed_option, seeds_option
from lastro.cli.common.output import json_option, print_error, print_json
from lastro.cli.common.progress import show_progress
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    ENGINE_OR_FOLDER,
    OVERRIDE,
    TUNING,
    Offer,
)

if TYPE_CHECKING:
    from rich.console import Console

    from lastro.compare.comparison import Comparison
    from lastro.compare.report.tables import TextTable
    from lastro.compare.suite import FidelityReport
    from lastro.core.workspace import Workspace


DIFFS_MAX = 5
EXCERPTS_MAX = 2
_DIFF_STYLES = {"-": "red", "+": "green"}


@Offer(catalogue.COMPARE)
@click.command()
@scenarios_argument
@click.option(
    "--original",
    type=ENGINE_OR_FOLDER,
    metavar="ENGINE|DIR",
    help="The original: an engine's name, or a folder of recordings. Default: as lastro.toml says.",
)
@click.option(
    "--remake",
    type=ENGINE_OR_FOLDER,
    metavar="ENGINE|DIR",
    help="The remake: an engine's name, or a folder of recordings. Default: the workspace's remake.",
)
@seed_option
@seeds_option
@click.option(
    "--tuning",
    type=TUNING,
    metavar="TUNING",
    help="The remake's tuning, a name or a file. An original that is run gets the tuning that this one imitates.",
)
@click.option(
    "--set",
    "settings",
    type=OVERRIDE,
    metavar="PATH=VALUE",
    multiple=True,
    help="Override a value of the remake's tuning. Repeatable.",
)
@click.option(
    "--out", type=FOLDER, metavar="DIR", help="Keep the traces and results of the engines' runs in this folder."
)
@click.option(
    "--html", type=HtmlFile(), metavar="FILE", help="Also write the comparison to this HTML file, with plots."
)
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
    """Compare the remake with the original, and say where and why they differ.

    It gives each measure on both sides, whether the gap is within tolerance, and a diagnosis. With no arguments, it
    makes the comparisons that lastro.toml declares.

    \b
    Examples:
      lastro compare
      lastro compare duel.json --original runs/duel
      lastro compare scenarios/ --original legacy --seeds 5 --html fidelity.html
    """
    from lastro.compare.declared import compare_declared
    from lastro.compare.suite import compare_all
    from lastro.core.workspace import find_workspace, require_workspace
    from lastro.lab.run.experiment import RunOptions
    from lastro.lab.scenario.seeds import parse_seeds
    from lastro.lab.scenario.tunings import parse_settings

    if seed is not None and seeds is not None:
        raise click.UsageError("give --seed or --seeds, not both")
    options = RunOptions(find_workspace(), None, seed, tuning, parse_settings(settings))
    chosen = parse_seeds(seeds) if seeds is not None else [] if seed is None else [seed]
    if original is not None and not scenarios:
        scenarios = (require_workspace().scenarios,)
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
    from lastro.cli.common.overwrite_guard import PAGE, OverwriteGuard, engine_name
    from lastro.compare.declared import choose_declared
    from lastro.compare.suite import SIDES
    from lastro.lab.registry import find_engine_name
    from lastro.lab.run.scenario_discovery import find_scenarios, output_folder_names

    recorded = {side: Path(side) for side in (original, remake) if side and not find_engine_name(side, workspace)}
    if original is None:
        chosen = choose_declared(workspace, paths)
        assert workspace
        files, names = [workspace.root / each.scenario for each in chosen], [each.name for each in chosen]
        originals = [None if each.entry.recordings else each.entry.original for each in chosen]
    else:
        files = find_scenarios(paths, workspace)
        names, originals = output_folder_names(files), [None if original in recorded else original] * len(files)
    guard = OverwriteGuard(recorded.values(), files)
    if html:
        guard.check_file(html, "--html", PAGE)
    if out:
        live_remake = None if remake in recorded else engine_name(remake, workspace)
        for file, name, live_original in zip(files, names, originals, strict=True):
            for side, engine in zip(SIDES, (live_original, live_remake), strict=True):
                folder = out / side / name
                for each in (folder, *folder.glob("seed-*")) if engine else ():
                    guard.check_run(each, str(engine), file)


def print_fidelity(fidelity: FidelityReport) -> None:
    """With several comparisons, one that passes gets only a row in the summary, which comes last to stay on screen."""
    from lastro.compare.report.tables import caveats, fidelity_table
    from lastro.core.names import abridge
    from lastro.lab.run.result import Verdict

    console = make_console()
    for comparison in fidelity.comparisons:
        if not comparison.error and (fidelity.is_single or comparison.verdict != Verdict.PASS):
            _print_comparison(console, comparison)
            if not fidelity.is_single:
                console.print()
    if not fidelity.is_single:
        summary = fidelity_table(fidelity.comparisons)
        verdicts = [each.verdict for each in fidelity.comparisons]
        rows = [[verdict_text(verdict), *map(text, row)] for verdict, row in zip(verdicts, summary.rows, strict=True)]
        console.print(table(["", *summary.headings], rows))
        passed = [each for each in fidelity.comparisons if each.verdict == Verdict.PASS]
        remarks: dict[str, list[str]] = {}
        for each in passed:
            for remark in caveats(each):
                remarks.setdefault(remark, []).append(each.name)
        for remark, names in remarks.items():
            where = f" (in {abridge(names)})" if len(names) < len(passed) else ""
            console.print(text(f"  {remark}{where}", "dim"), soft_wrap=True)
        console.print(tally(verdicts))


def print_diagnosis(console: Console, sentences: Sequence[str]) -> None:
    for sentence in sentences:
        first, *more = sentence.splitlines()
        for line in (f"  - {first}", *(f"    {line}" for line in more)):
            console.print(text(line), soft_wrap=True)


def print_rows(console: Console, rows: TextTable) -> None:
    from lastro.compare.report.tables import GAP, WITHIN

    styles = {GAP: "red", WITHIN: "green"}
    styled = [[*map(text, row[:-1]), text(row[-1], styles.get(row[-1], "yellow"))] for row in rows.rows]
    console.print(table(rows.headings, styled))


def _print_comparison(console: Console, comparison: Comparison) -> None:
    from lastro.compare.events.gap import EventsGap
    from lastro.compare.gaps.record_differences import RecordsGap
    from lastro.compare.report.tables import aspect_tables, event_table, remarks

    title = (verdict_text(comparison.verdict), text(comparison.name, "bold"), text(f"({comparison.path})"))
    console.print(*title, soft_wrap=True)
    if comparison.original and comparison.remake:
        first, *more = [0] if comparison.has_plain_program else comparison.seeds
        seeds = f", {len(comparison.seeds)} seeds" if more else f", seed {first}" if first else ""
        console.print(text(f"  original: {comparison.original}{seeds}"), soft_wrap=True)
        console.print(text(f"  remake:   {comparison.remake}"), soft_wrap=True)
    for line in comparison.input_lines:
        console.print(text(f"  {line}"), soft_wrap=True)
    for rows in aspect_tables(comparison):
        print_rows(console, rows)
    print_diagnosis(console, comparison.diagnosis)
    for events in [each for each in comparison.of(EventsGap) if each.is_gap][:EXCERPTS_MAX]:
        assert events.first
        console.print(text(f"  {events.what}: the first that differs, and its neighbours", "dim"), soft_wrap=True)
        print_rows(console, event_table(events.first))
    for records in [each for each in comparison.of(RecordsGap) if each.is_gap and each.diff][:DIFFS_MAX]:
        console.print(text(f"  {records.what}: - original, + remake", "dim"), soft_wrap=True)
        for line in records.diff:
            console.print(text(f"    {line}", _DIFF_STYLES.get(line[0], "dim")), soft_wrap=True)
    for remark in remarks(comparison):
        console.print(text(f"  {remark}", "dim"), soft_wrap=True)
