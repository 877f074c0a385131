"""`lastro demo`."""

from pathlib import Path

import click

from lastro.cli.lab import print_suite
from lastro.cli.output import json_option, print_json

NEXT_STEPS = """
Next, copy the scenario, change it, and run it:
  lastro lab run "{scenario}" --seed 7
  lastro lab schema      everything that a scenario can say
  lastro lab run --help  tunings, folders and JUnit XML
  lastro compare --help  your remake against your original"""


@click.command()
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="Default: a temporary folder."
)
@json_option
def demo(out: Path | None, as_json: bool) -> int:
    """Run the bundled scenario. Then compare another with a recording, before and after a fit.

    \b
    Example:
      lastro demo --out first-run
    """
    import tempfile

    from lastro.cli.comparisons import print_fit_demo
    from lastro.cli.progress import show_progress
    from lastro.compare.fit.demo import run_fit_demo
    from lastro.lab.experiment import Options
    from lastro.lab.registry import find_demo
    from lastro.lab.result import Verdict
    from lastro.lab.suite import run_suite

    engine, scenario = find_demo()
    with show_progress() as report:
        folder = out or Path(tempfile.mkdtemp(prefix="lastro-demo-"))
        suite = run_suite([scenario], Options(workspace=None, engine=engine), out=folder, report=report)
        fitted = run_fit_demo(engine, scenario, folder, report) if suite.verdict == Verdict.PASS else None
    if fitted and as_json:
        print_json({**suite.to_json(), "verdict": fitted.after.verdict, "comparison": fitted.to_json()})
    else:
        print_suite(suite, as_json=as_json)
    if not as_json:
        if fitted:
            print_fit_demo(fitted)
        click.echo(NEXT_STEPS.format(scenario=scenario))
    return (fitted.after if fitted else suite).verdict.exit_status
