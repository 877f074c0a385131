"""`lastro lab fuzz`, and how its failures and coverage are printed."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.console import make_console, table, text, verdict_text
from lastro.cli.common.options import (
    FOLDER,
    NumberRange,
    cluster_option,
    engine_option,
    jobs_option,
    scenarios_argument,
    set_option,
    tuning_option,
)
from lastro.cli.common.output import json_option, print_json
from lastro.cli.common.progress import show_progress
from lastro.core.names import abridge
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    Offer,
)

if TYPE_CHECKING:
    from rich.console import Console

    from lastro.lab.engine import ReportProgress
    from lastro.lab.fuzz.outcome import CampaignResult, FuzzFailure

SEEDS_SHOWN_MAX = 8
SECONDS_MAX = 86_400


@Offer(catalogue.FUZZ)
@click.command()
@scenarios_argument
@engine_option
@click.option(
    "--seed",
    type=int,
    default=1,
    metavar="N",
    help="The seed of the first stream. Each later stream adds 1. Default: 1.",
)
@click.option("--runs", type=int, default=100, metavar="N", help="How many streams to run. Default: 100.")
@click.option("--original", metavar="ENGINE", help="Run each stream on this engine too, and look for differences.")
@click.option(
    "--assert",
    "assertions",
    metavar="CONDITION",
    multiple=True,
    help="A condition that must hold at the end of each stream. Not with --original. Repeatable.",
)
@click.option(
    "--calm",
    type=NumberRange(0, SECONDS_MAX),
    metavar="SECONDS",
    help="Seconds of engine time after the stream, in which all work must finish. Default: as the engine advises.",
)
@click.option(
    "--timeout",
    type=NumberRange(0.1, SECONDS_MAX),
    default=20,
    metavar="SECONDS",
    help="Seconds that 100 ticks may take before the engine counts as hung. Default: 20.",
)
@tuning_option
@set_option
@click.option("--out", type=FOLDER, metavar="DIR", help="The folder for the shrunk scenarios. Default: runs/fuzz.")
@jobs_option
@cluster_option
@json_option
def fuzz(scenarios: tuple[Path, ...], as_json: bool, **given: Any) -> int:
    """Run random streams of commands, and shrink each failure to a small scenario.

    A failure is a crash, a hang, a broken invariant or, with --original, a difference between two engines. Streams
    start from the scenarios that are named. With none, they start from setups that the engine generates, or else from
    the workspace's scenarios.

    \b
    Examples:
      lastro lab fuzz --seed 1 --runs 20
      lastro lab fuzz round.json --assert "count('invoice') == count('delivered')"
      lastro lab fuzz --original legacy
    """
    if given["original"] and given["assertions"]:
        raise click.UsageError("fuzzing against an original takes no assertions; give --original or --assert, not both")
    with show_progress() as report:
        found = _run(scenarios, given, report)
    if as_json:
        print_json(found.to_json())
    else:
        _print_campaign(found)
    return found.verdict.exit_status


def _run(scenarios: tuple[Path, ...], given: Mapping[str, Any], report: ReportProgress) -> CampaignResult:
    from lastro.cli.common.overwrite_guard import OverwriteGuard
    from lastro.core.workspace import find_workspace
    from lastro.lab.execution.jobs import EngineLocation, ExecutionTarget
    from lastro.lab.execution.suite import DEFAULT_OUT
    from lastro.lab.fuzz.campaign import CampaignSettings, run_campaign
    from lastro.lab.fuzz.invariants import InvariantOracle
    from lastro.lab.fuzz.oracles import Oracle
    from lastro.lab.fuzz.starting_points import choose_starts
    from lastro.lab.registry import load_engine
    from lastro.lab.run.experiment import RunOptions
    from lastro.lab.run.scenario_discovery import find_scenarios
    from lastro.lab.scenario.tunings import parse_settings

    seeds, out = range(given["seed"], given["seed"] + given["runs"]), given["out"] or DEFAULT_OUT / "fuzz"
    effort = CampaignSettings(seeds, out, given["timeout"], ExecutionTarget(given["jobs"], given["cluster"]))
    workspace = find_workspace()
    OverwriteGuard(scenarios=find_scenarios(scenarios, workspace)).check_failures(out, seeds)
    options = RunOptions(workspace, None, None, given["tuning"], parse_settings(given["settings"]))
    engines = [load_engine(given["engine"], workspace)]
    oracle: Oracle = InvariantOracle(calm_s=given["calm"], assertions=given["assertions"])
    if given["original"] is not None:
        from lastro.compare.differential_fuzzing import DifferentialOracle

        engines.append(load_engine(given["original"], workspace, source="--original"))
        oracle = DifferentialOracle(
            calm_s=given["calm"], options=options, original=EngineLocation.of(engines[1], workspace)
        )
    starts = choose_starts(scenarios, engines[0], options, folded=len(engines) == 1)
    return run_campaign(oracle, engines, workspace, starts, effort, report)


def _print_campaign(found: CampaignResult) -> None:
    console, coverage, seeds = make_console(), found.coverage, found.seeds
    streams = (
        f"{len(seeds):,} streams, seeds {seeds[0]} to {seeds[-1]}" if seeds[1:] else f"the stream of seed {seeds[0]}"
    )
    ticks = f", {coverage.totals['ticks']:,} ticks" if found.has_ticks else ""
    heading = f"{' against '.join(found.engines)}: {streams}{ticks}"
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
    if words:
        console.print(text(f"  {label}:", style or "dim"), text(words, style), soft_wrap=True)


def _print_failure(console: Console, failure: FuzzFailure) -> None:
    seeds = abridge(failure.seeds, shown=SEEDS_SHOWN_MAX)
    console.print()
    console.print(text(failure.fault, "bold red"), text(f"with seed {seeds}"), soft_wrap=True)
    for line in failure.detail.splitlines():
        console.print(text(f"  {line}"), soft_wrap=True)
    size = f"{len(failure.stream.commands):,} of {failure.commands_drawn:,} commands"
    size += "" if failure.stream.commands else ", as the scenario's own input is enough"
    _print_line(console, "shrunk to" if failure.is_shrunk else "not shrunk", f"{size}, in {failure.path}")
    _print_line(console, "repeat it", failure.repeat)
