"""Measures the workspace, and writes the page."""

from pathlib import Path
from typing import Any

from lastro.core.pages import write_html
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.loop.checks import gate_verdict
from lastro.loop.goals import progress
from lastro.loop.standing import RANKED
from lastro.loop.surveying import Surveyor


def write_report(workspace: Workspace, path: Path, report: ReportProgress) -> dict[str, Any]:
    """Returns the page's summary."""
    checks = list(Surveyor(workspace, report).survey(RANKED))
    goals = progress(workspace, checks)
    write_html(path, __package__ or "", checks=checks, goals=goals)
    return {"page": str(path), "verdict": gate_verdict(checks), "goals": [each.to_json() for each in goals]}
