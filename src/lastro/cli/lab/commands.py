"""The group `lastro lab`, and its commands `run`, `record` and `schema`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lastro.cli.common.console import make_console, print_assertions, table, tally, text, verdict_text
from lastro.cli.common.options import (
    FILE,
    FOLDER,
    engine_option,
    jobs_option,
    scenarios_argument,
    seed_option,
    set_option,
    tuning_option,
)
from lastro.cli.common.output import json_option, print_answer, print_error, print_json
from lastro.cli.common.progress import show_progress
from lastro.cli.lab.fuzz import fuzz
from lastro.cli.lab.importing import import_
from lastro.cli.lab.scenarios import scenarios_command
from lastro.cli.lab.sweep import sweep
from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import abridge, counted, quote
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    Offer,
)

if TYPE_CHECKING:
    from rich.console import Console

    from lastro.lab.execution.suite import SuiteResult
    from lastro.lab.run.result import Result


OVERRIDES_SHOWN_MAX = 5


@click.group(commands=[fuzz, import_, scenarios_command, sweep])
def lab() -> None:
    """Run scenarios on an engine, and measure what happens."""


@Offer(catalogue.LAB, "run", withheld=["junit"])
@lab.command()
@scenarios_argument
@engine_option
@seed_option
@tuning_option
@set_option
@click.option(
    "--out",
    type=FOLDER,
    metavar="DIR",
    help="The folder for result.json and the trace, events.jsonl. Default: runs/<file stem>.",
)
@click.option("--junit", type=FILE, metavar="FILE", help="Also write the results to this file, as JUnit XML.")
@jobs_option
@json_option
def run(
    scenarios: tuple[Path, ...],
    engine: str | None,
    seed: int | None,
    tuning: str | None,
    settings: tuple[str, ...],
    out: Path | None,
    junit: Path | None,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Run scenarios, and give each one's verdict, measures and assertions. With none named, run the workspace's.

    \b
    Example:
      lastro lab run scenarios/ --seed 7 --junit report.xml
    """
    from lastro.cli.common.overwrite_guard import JUNIT, OverwriteGuard, engine_name
    from lastro.core.workspace import find_workspace
    from lastro.lab.execution.suite import assign_folders, run_suite
    from lastro.lab.run.experiment import RunOptions
    from lastro.lab.scenario.tunings import parse_settings

    workspace = find_workspace()
    if not scenarios:
        if workspace is None:
            raise BadInputError("no scenario was given; name a scenario file or a folder, or run this in a workspace")
        scenarios = (workspace.scenarios,)
    options = RunOptions(workspace, engine, seed, tuning, parse_settings(settings))
    files, name = assign_folders(scenarios, workspace, out), engine_name(engine, workspace)
    guard = OverwriteGuard(scenarios=list(files.values()))
    for folder, file in files.items():
        guard.check_run(folder, name, file, is_default=out is None)
    if junit:
        guard.check_file(junit, "--junit", JUNIT)
    with show_progress() as report:
        suite = run_suite(scenarios, options, out=out, jobs=jobs, report=report)
    if junit:
        from lastro.lab.execution.junit import write_junit

        write_junit(suite, junit)
    return print_suite(suite, as_json=as_json)


@Offer(catalogue.LAB, "record")
@lab.command()
@scenarios_argument
@click.option(
    "--again",
    is_flag=True,
    help="Also replace the recordings that are up to date. That moves a goalpost if their outcome changes.",
)
@json_option
def record(scenarios: tuple[Path, ...], again: bool, as_json: bool) -> int:
    """Record the original for the workspace's comparisons, where a recording is missing or stale.

    \b
    Example:
      lastro lab record scenarios/leap-day.json
    """
    from lastro.compare.declared import choose_declared
    from lastro.compare.record_original import record_declared
    from lastro.core.workspace import require_workspace
    from lastro.lab.run.result import Verdict

    workspace = require_workspace()
    with show_progress() as report:
        made = list(record_declared(workspace, choose_declared(workspace, scenarios), report, again=again))
    verdict = Verdict.worst(each.verdict for each in made)
    lines = [
        ": ".join(filter(None, (f"{each.status.upper()} {each.scenario}", each.problem or each.reason, each.output)))
        for each in made
    ]
    print_answer({"verdict": verdict, "recordings": list(map(vars, made))}, lines, as_json=as_json)
    return verdict.exit_status


@Offer(catalogue.LAB, "schema", is_indivisible=True)
@lab.command()
@engine_option
@json_option
def schema(engine: str | None, as_json: bool) -> None:
    """Print the JSON Schema of a scenario, to write or validate one with.

    \b
    Example:
      lastro lab schema > scenario.schema.json
    """
    from lastro.core.workspace import find_workspace
    from lastro.lab.registry import load_engine
    from lastro.lab.run.scenario_schema import scenario_schema

    with redirect_stdout(sys.stderr):
        document = scenario_schema(load_engine(engine, find_workspace()))
    print_json(document)


def print_suite(suite: SuiteResult, *, as_json: bool) -> int:
    """Print the outcomes, and return the exit status."""
    if as_json:
        print_json(suite.to_json())
    else:
        _print_outcomes(suite)
    # A bad option is every scenario's error, but is printed once.
    messages = [
        str(outcome.answer) if isinstance(outcome.answer, BadInputError) else f"{outcome.path}: {outcome.answer}"
        for outcome in suite.outcomes
        if isinstance(outcome.answer, LastroError)
    ]
    for message in dict.fromkeys(messages):
        print_error(message)
    return suite.verdict.exit_status


def _print_outcomes(suite: SuiteResult) -> None:
    from lastro.lab.run.result import Result

    console = make_console()
    for outcome in suite.outcomes:
        if isinstance(outcome.answer, Result):
            _print_result(console, outcome.answer)
            console.print(text(f"  written to {outcome.out}", "dim"), soft_wrap=True)
        elif not suite.is_single:
            console.print(verdict_text(outcome.verdict), text(str(outcome.path), "bold"), soft_wrap=True)
        if not suite.is_single:
            console.print()
    if not suite.is_single:
        console.print(tally([outcome.verdict for outcome in suite.outcomes]))


def _print_result(console: Console, result: Result) -> None:
    from lastro.lab.plain_programs.crashes import EXIT_STATUS
    from lastro.lab.ui_driver.windowed_run import MISSED

    console.print(verdict_text(result.verdict), text(result.name, "bold"), text(f"({result.path})"), soft_wrap=True)
    console.print(text(f"  {_describe_run(result)}"), soft_wrap=True)
    if result.identity["overrides"] or not result.identity["tuning_is_only"]:
        console.print(text(f"  {_describe_tuning(result)}"), soft_wrap=True)
    crash = result.crash and f"the program crashed: {result.crash}"
    failure = result.end.gauges.get(EXIT_STATUS) and result.output_summary
    for line in str(result.problem or crash or failure or result.end.gauges.get(MISSED) or "").splitlines():
        console.print(text(f"  {line}", "yellow"), soft_wrap=True)
    if result.measures:
        rows = [(text(name), text(quote(value))) for name, value in result.measures.items()]
        console.print(table(("measure", "value"), rows))
    print_assertions(console, result.assertions)


def _describe_run(result: Result) -> str:
    """If no time passed, as in a plain program, the time is left out, and so is a seed that nobody chose."""
    engine, seed, end = result.identity["engine"], result.identity["seed"], result.end
    if not end.t:
        return f"{engine}, seed {seed}" if seed else engine
    return f"{engine}, seed {seed}, {end.t:g} s of engine time in {counted(end.tick, 'tick')}"


def _describe_tuning(result: Result) -> str:
    identity = result.identity
    changes = [f"{path}={quote(value)}" for path, value in identity["overrides"].items()]
    use = "used by the original" if identity["tuning_is_real"] else "not used by the original"
    return (
        f"tuning {identity['tuning']}{' with ' if changes else ''}{abridge(changes, shown=OVERRIDES_SHOWN_MAX)} ({use})"
    )
