"""`lastro lab record`."""

from pathlib import Path

import click

from lastro.cli.common.options import scenarios_argument
from lastro.cli.common.output import json_option, say


@click.command()
@scenarios_argument
@click.option("--again", is_flag=True, help="Also replace the recordings that still fit.")
@json_option
def record(scenarios: tuple[Path, ...], again: bool, as_json: bool) -> int:
    """Run the original for the workspace's comparisons, where a recording is missing or stale.

    \b
    Example:
      lastro lab record scenarios/leap-day.json
    """
    from lastro.cli.common.progress import show_progress
    from lastro.compare.declared import choose_declared
    from lastro.compare.record_original import record_declared
    from lastro.core.workspace import need_workspace
    from lastro.lab.run.result import Verdict

    workspace = need_workspace()
    with show_progress() as report:
        made = list(record_declared(workspace, choose_declared(workspace, scenarios), report, again=again))
    verdict = Verdict.worst(each.verdict for each in made)
    lines = [
        ": ".join(filter(None, (f"{each.status.upper()} {each.scenario}", each.problem or each.reason)))
        for each in made
    ]
    say({"verdict": verdict, "recordings": list(map(vars, made))}, lines, as_json=as_json)
    return verdict.exit_status
