"""`lastro loop`, which runs an agent for some laps."""

from pathlib import Path

import click

from lastro.cli.common.options import NumberRange, held_out_option
from lastro.cli.common.output import json_option, print_answer, print_lines, warn
from lastro.cli.common.progress import show_progress


@click.command()
@click.option(
    "--agent",
    metavar="COMMAND",
    required=True,
    help="The command that runs the agent. It gets its task on stdin, as {prompt} or in {prompt_file}.",
)
@click.option("--laps", type=click.IntRange(1, 1_000), default=1, metavar="N", help="The most laps to run. Default: 1.")
@click.option(
    "--timeout",
    "timeout_s",
    type=NumberRange(0, 86_400, min_open=True),
    default=1_800,
    metavar="SECONDS",
    help="The agent's time limit in each lap. Default: 1,800.",
)
@held_out_option
@json_option
def loop(agent: str, laps: int, timeout_s: float, held_out: Path | None, as_json: bool) -> int:
    """Run your agent on the top item of `lastro next`, in a git worktree, and measure its change.

    It never merges or pushes. The exit status is 0 if a change was accepted or nothing needs work, and 1 if no lap's
    change was accepted.

    \b
    Example:
      lastro loop --agent "./my-agent {prompt_file}" --laps 3 --timeout 900
    """
    from lastro.core.engine_settings import read_command
    from lastro.core.workspace import require_workspace
    from lastro.loop.fix.verdict import ACCEPTED
    from lastro.loop.laps.agent import CodingAgent
    from lastro.loop.laps.runner import Lap, LapRunner

    runner = LapRunner(require_workspace(), CodingAgent(read_command(agent, "--agent"), timeout_s), held_out)
    done = list[Lap]()
    warn(runner.warnings())
    while len(done) < laps:
        with show_progress() as report:
            lap = runner.run_lap(report)
        if lap is None:
            break
        done.append(lap)
        # Printed at once, since the next lap may take an hour, or be interrupted.
        if not as_json:
            print_lines(lap.lines())
    has_gained = not done or any(lap.verdict == ACCEPTED for lap in done)
    document = {"verdict": "pass" if has_gained else "fail", "laps": [lap.to_json() for lap in done]}
    print_answer(document, [runner.why_it_ended] * (len(done) < laps), as_json=as_json)
    return 0 if has_gained else 1
