"""`lastro lab fuzz`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.options import (
    FOLDER,
    Amount,
    cluster_option,
    engine_option,
    jobs_option,
    scenarios_argument,
    set_option,
    tuning_option,
)
from lastro.cli.common.output import json_option, print_json

if TYPE_CHECKING:
    from lastro.lab.engine import ReportProgress
    from lastro.lab.fuzz.outcome import Campaign

SECONDS_MAX = 86_400


@click.command()
@scenarios_argument
@engine_option
@click.option("--seed", type=int, default=1, metavar="N", help="Of the first stream; the rest count on. Default: 1.")
@click.option("--runs", type=int, default=100, metavar="N", help="Streams to run. Default: 100.")
@click.option("--original", metavar="ENGINE", help="Run each stream on this engine too, and look for differences.")
@click.option("--assert", "assertions", metavar="CONDITION", multiple=True, help="Must hold at the end. Repeatable.")
@click.option(
    "--calm",
    type=Amount(0, SECONDS_MAX),
    metavar="SECONDS",
    help="The engine's time for work to finish in. Default: as the engine advises.",
)
@click.option(
    "--timeout",
    type=Amount(0.1, SECONDS_MAX),
    default=20,
    metavar="SECONDS",
    help="The time for 100 ticks, after which the engine has hung. Default: 20.",
)
@tuning_option
@set_option
@click.option("--out", type=FOLDER, metavar="DIR", help="Default: runs/fuzz.")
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
    from lastro.cli.common.progress import show_progress

    if given["original"] and given["assertions"]:
        raise click.UsageError("a comparison takes no assertions; give --original or --assert, not both")
    with show_progress() as report:
        found = _run(scenarios, given, report)
    if as_json:
        print_json(found.to_json())
    else:
        from lastro.cli.lab.fuzz_output import print_campaign

        print_campaign(found)
    return found.verdict.exit_status


def _run(scenarios: tuple[Path, ...], given: Mapping[str, Any], report: ReportProgress) -> Campaign:
    from lastro.cli.common.overwrite_guard import Guard
    from lastro.core.workspace import find_workspace
    from lastro.lab.execution.jobs import Placement, Site
    from lastro.lab.execution.suite import DEFAULT_OUT
    from lastro.lab.fuzz.campaign import Effort, run_campaign
    from lastro.lab.fuzz.invariants import Invariants
    from lastro.lab.fuzz.oracles import Oracle
    from lastro.lab.fuzz.starting_points import choose_starts
    from lastro.lab.registry import load_engine
    from lastro.lab.run.experiment import Options
    from lastro.lab.run.scenario_discovery import find_scenarios
    from lastro.lab.scenario.tunings import parse_settings

    seeds, out = range(given["seed"], given["seed"] + given["runs"]), given["out"] or DEFAULT_OUT / "fuzz"
    effort = Effort(seeds, out, given["timeout"], Placement(given["jobs"], given["cluster"]))
    workspace = find_workspace()
    Guard(scenarios=find_scenarios(scenarios, workspace)).check_failures(out, seeds)
    options = Options(workspace, None, None, given["tuning"], parse_settings(given["settings"]))
    engines = [load_engine(given["engine"], workspace)]
    oracle: Oracle = Invariants(calm_s=given["calm"], assertions=given["assertions"])
    if given["original"] is not None:
        from lastro.compare.differential_fuzzing import Differences

        engines.append(load_engine(given["original"], workspace, source="--original"))
        oracle = Differences(calm_s=given["calm"], options=options, original=Site.of(engines[1], workspace))
    starts = choose_starts(scenarios, engines[0], options, folded=len(engines) == 1)
    return run_campaign(oracle, engines, workspace, starts, effort, report)
