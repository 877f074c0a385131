"""`lastro demo`, which shows one lap on bundled data."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lastro.cli.common.options import FOLDER
from lastro.cli.common.output import json_option, print_json
from lastro.cli.common.progress import show_progress
from lastro.cli.compare.command import print_fidelity
from lastro.cli.compare.fit import print_fit
from lastro.cli.lab.commands import print_suite
from lastro.cli.memory.common import note_lines

if TYPE_CHECKING:
    from lastro.loop.demo import DemoLap

NEXT_STEPS = """
Next:
  lastro lab run "{scenario}" --seed 7
  lastro init --original COMMAND --remake COMMAND   in your own repository"""


@click.command()
@click.option("--out", type=FOLDER, metavar="DIR", help="The folder to write to. Default: a temporary folder.")
@json_option
def demo(out: Path | None, as_json: bool) -> int:
    """Show one whole lap on bundled data: run, compare, fit, fix, supersede a finding, and report.

    \b
    Example:
      lastro demo --out first-run
    """
    import tempfile

    from lastro.cli.common.overwrite_guard import OverwriteGuard
    from lastro.compare.fit.fitting import DEFAULT_NAME
    from lastro.lab.execution.suite import run_suite
    from lastro.lab.registry import find_demo
    from lastro.lab.run.experiment import RunOptions
    from lastro.lab.run.result import Verdict
    from lastro.loop.demo import run_demo_lap

    engine, scenario = find_demo()
    if out:
        guard = OverwriteGuard(scenarios=[scenario])
        guard.check_run(out, engine)
        guard.check_fixed_names(out, (DEFAULT_NAME, "report.html"), marker="lap")
    with show_progress() as report:
        folder = out or Path(tempfile.mkdtemp(prefix="lastro-demo-"))
        suite = run_suite([scenario], RunOptions(workspace=None, engine=engine), out=folder, report=report)
        lap = run_demo_lap(engine, scenario, folder, report) if suite.verdict == Verdict.PASS else None
    if lap and as_json:
        print_json({**suite.to_json(), "verdict": lap.after.verdict, **lap.to_json()})
    elif as_json:
        print_suite(suite, as_json=True)
    else:
        _heading("1. Run a scenario on the remake")
        print_suite(suite, as_json=False)
        if lap:
            _print_lap(lap)
        click.echo(NEXT_STEPS.format(scenario=scenario))
    return (lap.after if lap else suite).verdict.exit_status


def _print_lap(lap: DemoLap) -> None:
    _heading("\n2. Compare the remake with a recording of a real original")
    print_fidelity(lap.before)
    _heading("\n3. Fit the remake's tuning to that recording")
    print_fit(lap.fit)
    _heading("\n4. Measure the fix, before and after, and compare again")
    click.echo(f"{lap.fix.verdict.upper()} {lap.fix.reason} ({lap.fix_id})")
    print_fidelity(lap.after)
    _heading("\n5. Supersede the finding that turned out wrong")
    for finding in lap.findings:
        click.echo("\n".join(note_lines({**finding, "claims": ()})))
    _heading("\n6. Report")
    click.echo(f"{lap.report}\nThe demo's workspace is {lap.workspace}.")
    click.echo("With Lastro's environment activated, try `lastro check` there.")


def _heading(text: str) -> None:
    click.secho(text, bold=True)
