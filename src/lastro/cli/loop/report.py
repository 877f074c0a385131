"""`lastro report`."""

import os
from pathlib import Path

import click

from lastro.cli.common.options import Page
from lastro.cli.common.output import json_option, say


@click.command()
@click.option("--out", type=Page(), metavar="FILE", help="Default: runs/report.html in the workspace.")
@json_option
def report(out: Path | None, as_json: bool) -> None:
    """Write one page for the person who reviews: goals, gaps, fidelity, findings, fixes, rules and proofs.

    It measures all that `lastro check` does but the rules. The status is 0 once the page is written, whatever it shows.

    \b
    Example:
      lastro report --out review.html
    """
    from lastro.cli.common.overwrite_guard import PAGE, Guard
    from lastro.cli.common.progress import show_progress
    from lastro.core.workspace import need_workspace
    from lastro.loop.report.page import DEFAULT_PAGE, summary_lines, write_report

    workspace = need_workspace()
    if out:
        Guard().check_file(out, kind=PAGE)
    with show_progress() as progress:
        summary = write_report(workspace, out or Path(os.path.relpath(workspace.root / DEFAULT_PAGE)), progress)
    say(summary, summary_lines(summary), as_json=as_json)
