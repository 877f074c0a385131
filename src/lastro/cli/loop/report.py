"""`lastro report`, which writes the page for a reviewer."""

import os
from pathlib import Path

import click

from lastro.cli.common.options import HtmlFile
from lastro.cli.common.output import json_option, print_answer
from lastro.cli.common.progress import show_progress


@click.command()
@click.option(
    "--out", type=HtmlFile(), metavar="FILE", help="The HTML file to write. Default: runs/report.html in the workspace."
)
@json_option
def report(out: Path | None, as_json: bool) -> None:
    """Write one HTML page for a reviewer: goals, gaps, fidelity, findings, fixes, rules and proofs.

    It runs the checks of `lastro check`, except the rules. The exit status is 0 once the page is written, whatever it
    shows.

    \b
    Example:
      lastro report --out review.html
    """
    from lastro.cli.common.overwrite_guard import PAGE, OverwriteGuard
    from lastro.core.workspace import require_workspace
    from lastro.loop.report.page import DEFAULT_PAGE, summary_lines, write_report

    workspace = require_workspace()
    if out:
        OverwriteGuard().check_file(out, kind=PAGE)
    with show_progress() as progress:
        summary = write_report(workspace, out or Path(os.path.relpath(workspace.root / DEFAULT_PAGE)), progress)
    print_answer(summary, summary_lines(summary), as_json=as_json)
