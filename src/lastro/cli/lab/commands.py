"""`lastro lab`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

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
from lastro.cli.common.output import json_option, print_error, print_json
from lastro.cli.lab.fuzz import fuzz
from lastro.cli.lab.importing import import_
from lastro.cli.lab.record import record
from lastro.cli.lab.sweep import sweep
from lastro.core.errors import BadInputError, LastroError

if TYPE_CHECKING:
    from lastro.lab.execution.suite import Suite


@click.group(commands=[fuzz, import_, record, sweep])
def lab() -> None:
    """Run scenarios on an engine, and measure what happens."""


@lab.command()
@scenarios_argument
@engine_option
@seed_option
@tuning_option
@set_option
@click.option("--out", type=FOLDER, metavar="DIR", help="Default: runs/<file stem>.")
@click.option("--junit", type=FILE, metavar="FILE", help="Also write JUnit XML.")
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
    """Run scenario files, or folders of them. With none, run the workspace's.

    \b
    Example:
      lastro lab run scenarios/ --seed 7 --junit report.xml
    """
    from lastro.cli.common.overwrite_guard import JUNIT, Guard, engine_name
    from lastro.cli.common.progress import show_progress
    from lastro.core.workspace import find_workspace
    from lastro.lab.execution.suite import assign_folders, run_suite
    from lastro.lab.run.experiment import Options
    from lastro.lab.scenario.tunings import parse_settings

    workspace = find_workspace()
    if not scenarios:
        if workspace is None:
            raise BadInputError("name a scenario file or a folder, or run this in a workspace")
        scenarios = (workspace.scenarios,)
    options = Options(workspace, engine, seed, tuning, parse_settings(settings))
    files, name = assign_folders(scenarios, workspace, out), engine_name(engine, workspace)
    guard = Guard(scenarios=list(files.values()))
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


@lab.command()
@engine_option
@json_option
def schema(engine: str | None, as_json: bool) -> None:
    """Print the JSON Schema of a scenario, for editors and agents.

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


def print_suite(suite: Suite, *, as_json: bool) -> int:
    """Print the outcomes, and return the exit status."""
    if as_json:
        print_json(suite.to_json())
    else:
        from lastro.cli.lab.output import print_tables

        print_tables(suite)
    # A bad option is every scenario's error, but is said once.
    messages = [
        str(outcome.answer) if isinstance(outcome.answer, BadInputError) else f"{outcome.path}: {outcome.answer}"
        for outcome in suite.outcomes
        if isinstance(outcome.answer, LastroError)
    ]
    for message in dict.fromkeys(messages):
        print_error(message)
    return suite.verdict.exit_status
