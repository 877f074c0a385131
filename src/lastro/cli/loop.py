"""`lastro loop`."""

import click

from lastro.cli.output import json_option, say, warn


@click.command()
@click.option(
    "--agent", metavar="COMMAND", required=True, help="Gets its task on stdin, as {prompt} or in {prompt_file}."
)
@click.option("--laps", type=click.IntRange(1, 1_000), default=1, metavar="N", help="At most so many. Default: 1.")
@click.option(
    "--timeout",
    "timeout_s",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=1_800,
    metavar="SECONDS",
    help="For the agent, in each lap. Default: 1,800.",
)
@json_option
def loop(agent: str, laps: int, timeout_s: float, as_json: bool) -> int:
    """Run your agent on the top item in a git worktree, and measure what it did. It never merges or pushes.

    The status is 0 if a change was accepted or nothing needs work, and 1 if every lap was in vain.

    \b
    Example:
      lastro loop --agent "./my-agent {prompt_file}" --laps 3 --timeout 900
    """
    from lastro.cli.progress import show_progress
    from lastro.core.workspace import need_workspace, read_command
    from lastro.loop.laps.agent import Agent
    from lastro.loop.laps.running import Loop
    from lastro.memory.fix.judging import ACCEPTED

    done = []
    with show_progress() as report:
        runner = Loop(need_workspace(), Agent(read_command(agent, "--agent"), timeout_s), report)
        warn(["laps start from the last commit, without your uncommitted changes"] * runner.has_uncommitted_work)
        for lap in runner.run(laps):
            done.append(lap)
            report(f"lap {len(done)}, {lap.verdict}", 1, 1)
    lines = []
    for lap in done:
        notes = f"adds {', '.join(lap.notes)}" if lap.notes else "adds no finding and no question"
        kept = f"on the branch {lap.branch}, which {notes}" if lap.branch else f"the agent's output is in {lap.log}"
        lines += [
            f"{lap.verdict.upper()} {lap.item.title}",
            f"  {lap.reason}",
            f"  {kept}",
            f"  recorded as {lap.record}",
        ]
    has_gained = not done or any(lap.verdict == ACCEPTED for lap in done)
    document = {"verdict": "pass" if has_gained else "fail", "laps": [lap.to_json() for lap in done]}
    say(document, [*lines, *["Nothing that Lastro can measure needs work."] * (len(done) < laps)], as_json=as_json)
    return 0 if has_gained else 1
