"""`lastro lab fuzz`."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lastro.cli.output import cluster_option, engine_option, jobs_option, json_option, print_json

if TYPE_CHECKING:
    from rich.console import Console

    from lastro.lab.engine import ReportProgress
    from lastro.lab.fuzz.outcome import Campaign, Failure

Command = TypeVar("Command", bound=Callable[..., int])
SEEDS_SHOWN_MAX = 8
SECONDS_MAX = 86_400


def _refuse_nan(_context: click.Context, _option: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and math.isnan(seconds):
        raise click.BadParameter("give a number of seconds")
    return seconds


def _seconds_option(name: str, least: float, default: float | None, summary: str) -> Callable[[Command], Command]:
    seconds = click.FloatRange(least, SECONDS_MAX)
    return click.option(name, type=seconds, default=default, callback=_refuse_nan, metavar="SECONDS", help=summary)


@click.command()
@click.argument("scenarios", metavar="[SCENARIO]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@engine_option
@click.option("--seed", type=int, default=1, metavar="N", help="Of the first stream; the rest count on. Default: 1.")
@click.option("--runs", type=int, default=100, metavar="N", help="Streams to run. Default: 100.")
@click.option("--original", metavar="ENGINE", help="Run each stream on this engine too, and look for differences.")
@click.option("--assert", "assertions", metavar="CONDITION", multiple=True, help="Must hold at the end. Repeatable.")
@_seconds_option("--calm", 0, None, "The game time that work has to finish in. Default: as the engine advises.")
@_seconds_option("--timeout", 0.1, 20, "The time for 100 ticks, after which the engine has hung. Default: 20.")
@click.option("--tuning", metavar="TUNING", help="Use this tuning instead of the starting point's.")
@click.option("--set", "settings", metavar="PATH=VALUE", multiple=True, help="Override a tuning value. Repeatable.")
@click.option("--out", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="Default: runs/fuzz.")
@jobs_option
@cluster_option
@json_option
def fuzz(scenarios: tuple[Path, ...], as_json: bool, **given: Any) -> int:
    """Run random streams of commands, and shrink each failure to a small scenario.

    Streams start from the scenarios, or else from what the engine invents, or else from the workspace's scenarios.

    \b
    Examples:
      lastro lab fuzz --seed 1 --runs 20
      lastro lab fuzz round.json --assert "count('invoice') == count('delivered')"
      lastro lab fuzz --original legacy
    """
    from lastro.cli.progress import show_progress

    if given["original"] and given["assertions"]:
        raise click.UsageError("A comparison takes no assertions; give --original or --assert, not both.")
    with show_progress() as report:
        found = _run(scenarios, given, report)
    if as_json:
        print_json(found.to_json())
    else:
        _print_campaign(found)
    return found.verdict.exit_status


def _run(scenarios: tuple[Path, ...], given: Mapping[str, Any], report: ReportProgress) -> Campaign:
    from lastro.core.workspace import find_workspace
    from lastro.lab.executors import Placement, Site
    from lastro.lab.experiment import Options
    from lastro.lab.fuzz.campaign import Effort, run_campaign
    from lastro.lab.fuzz.invariants import Invariants
    from lastro.lab.fuzz.oracles import Oracle
    from lastro.lab.fuzz.starts import choose_starts
    from lastro.lab.registry import load_engine
    from lastro.lab.suite import DEFAULT_OUT
    from lastro.lab.tunings import parse_settings

    seeds, out = range(given["seed"], given["seed"] + given["runs"]), given["out"] or DEFAULT_OUT / "fuzz"
    effort = Effort(seeds, out, given["timeout"], Placement(given["jobs"], given["cluster"]))
    workspace = find_workspace()
    options = Options(workspace, None, None, given["tuning"], parse_settings(given["settings"]))
    engines = [load_engine(given["engine"], workspace)]
    oracle: Oracle = Invariants(calm_s=given["calm"], assertions=given["assertions"])
    if given["original"] is not None:
        from lastro.compare.differential import Differences

        engines.append(load_engine(given["original"], workspace, source="--original"))
        oracle = Differences(calm_s=given["calm"], options=options, original=Site.of(engines[1], workspace))
    starts = choose_starts(scenarios, engines[0], options, folded=len(engines) == 1)
    return run_campaign(oracle, engines, workspace, starts, effort, report)


def _print_campaign(found: Campaign) -> None:
    from lastro.cli.console import make_console, table, text, verdict_text

    console, coverage, seeds = make_console(), found.coverage, found.seeds
    streams = (
        f"{len(seeds):,} streams, seeds {seeds[0]} to {seeds[-1]}" if seeds[1:] else f"the stream of seed {seeds[0]}"
    )
    heading = f"{' against '.join(found.engines)}: {streams}, {coverage.totals['ticks']:,} ticks"
    console.print(verdict_text(found.verdict), text(heading, "bold"), soft_wrap=True)
    _print_line(console, "checked", ", ".join([*found.checked, "breakdowns", "hangs"]))
    rows = [[text(verb), *(text(f"{n:,}") for n in counts.values())] for verb, counts in coverage.commands.items()]
    if rows:
        console.print(table(["command", "accepted", "rejected", "refused"], rows))
    for label, counts in (("events", coverage.events), ("streams that reached", coverage.states)):
        _print_line(console, label, ", ".join(f"{name} {count:,}" for name, count in counts.items() if count))
    for group, names in coverage.unreached.items():
        _print_line(
            console, f"{group} never {'accepted' if group == 'commands' else 'reached'}", ", ".join(names), "yellow"
        )
    _print_line(console, "proves nothing", found.doubt or "", "yellow")
    for failure in found.failures:
        _print_failure(console, failure)


def _print_line(console: Console, label: str, words: str, style: str = "") -> None:
    from lastro.cli.console import text

    if words:
        console.print(text(f"  {label}:", style or "dim"), text(words, style), soft_wrap=True)


def _print_failure(console: Console, failure: Failure) -> None:
    from lastro.cli.console import text

    seeds = ", ".join(map(str, failure.seeds[:SEEDS_SHOWN_MAX]))
    more = f" and {len(failure.seeds) - SEEDS_SHOWN_MAX:,} more" if failure.seeds[SEEDS_SHOWN_MAX:] else ""
    console.print()
    console.print(text(failure.fault, "bold red"), text(f"with seed {seeds}{more}"), soft_wrap=True)
    for line in failure.detail.splitlines():
        console.print(text(f"  {line}"), soft_wrap=True)
    size = f"{len(failure.stream.commands):,} of {failure.commands_drawn:,} commands"
    _print_line(console, "shrunk to" if failure.is_shrunk else "not shrunk", f"{size}, in {failure.path}")
    _print_line(console, "repeat it", failure.repeat)
