"""The second half of `lastro demo`: one lap on a bundled recording, from the comparison to the report."""

import shutil
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from lastro.compare.declared import compare_declared
from lastro.compare.diagnosis.formatting import show
from lastro.compare.fit.fitting import DEFAULT_NAME, fit_tuning
from lastro.compare.fit.outcome import FitResult
from lastro.compare.gaps.measures import MeasureGap
from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.compare.suite import FidelityReport
from lastro.core.atomic import atomic_write
from lastro.core.documents import Document
from lastro.core.errors import BadInputError
from lastro.core.workspace import Workspace, read_workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.engine import ReportProgress
from lastro.lab.run.experiment import RunOptions
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.file import TRACE_FILE
from lastro.loop.fix.measuring import FixResult, FixTarget, measure_fix
from lastro.loop.fix.record import summarise, write_record
from lastro.loop.fix.verdict import WantedChange
from lastro.loop.project_states import ProjectState
from lastro.loop.report.page import write_report
from lastro.memory.findings import FindingDraft, add_finding
from lastro.memory.index import with_index
from lastro.memory.query import describe
from lastro.memory.store import KnowledgeStore

CONFIG_FILE = Path("demo-fit", "fit.toml")
"""Relative to the folder of the demo's scenario. The recording is in the same folder as this file."""
TOPIC = "demo"
_MARK = "# Made by `lastro demo`, which replaces this folder when it runs again.\n"
_RECORDINGS, _FITTED = "recordings", Path(DEFAULT_NAME).stem


class DemoConfig(Document):
    """The demo's `fit.toml`: the scenario, the starting tuning, and the values that the fit may vary."""

    scenario: str
    tuning: str
    vary: list[str]


@dataclass(frozen=True)
class DemoLap:
    """The results of each step of the demo's lap."""

    workspace: Path
    before: FidelityReport
    fit: FitResult
    fix: FixResult
    fix_id: str
    after: FidelityReport
    findings: list[dict[str, Any]]
    """The finding that was superseded, and its successor."""
    report: Path

    def to_json(self) -> dict[str, Any]:
        return {
            "comparison": {name: getattr(self, name).to_json() for name in ("before", "fit", "after")},
            "fix": {"verdict": self.fix.verdict, "id": self.fix_id, **summarise(self.fix)},
            "findings": self.findings,
            "workspace": str(self.workspace),
            "report": str(self.report),
        }


def run_demo_lap(engine: str, beside: Path, out: Path, report: ReportProgress) -> DemoLap | None:
    """Runs the lap in a new workspace below `out`. Returns None if the engine has no bundled recording."""
    bundle, out = beside.parent.absolute() / CONFIG_FILE.parent, out.resolve()
    if not bundle.is_dir():
        return None
    recipe, root = DemoConfig.read(bundle / CONFIG_FILE.name), out / "lap"
    scenario = Path("scenarios", recipe.scenario)
    _create_workspace(bundle, recipe, root)
    with chdir(root):
        knowledge, options = KnowledgeStore(root), RunOptions(_write_settings(root, engine, None))
        before = compare_declared([scenario], None, options)
        if (gap := before.comparisons[0].worst) is None:
            raise InconclusiveError(f"the demo's comparison found no gap to close: {before.comparisons[0].diagnosis}")
        fit = fit_tuning([scenario], _RECORDINGS, None, options, recipe.vary, out / DEFAULT_NAME, report=report)
        shutil.copyfile(out / DEFAULT_NAME, root / "tunings" / DEFAULT_NAME)
        target = FixTarget(scenario, gap.what, WantedChange.read(str(gap.original)), before.comparisons[0].seeds)
        fix = measure_fix(knowledge, target, (ProjectState(), ProjectState(tuning=_FITTED)), (), report)
        fix_id, _ = write_record(knowledge, fix, "Use the fitted tuning", [TOPIC], "")
        workspace = _write_settings(root, engine, _FITTED)
        after = compare_declared([scenario], None, RunOptions(workspace))
        findings = _add_findings(knowledge, gap, scenario, fit.imitates or "")
        write_report(workspace, out / "report.html", report)
    return DemoLap(root, before, fit, fix, fix_id, after, findings, out / "report.html")


def _create_workspace(bundle: Path, recipe: DemoConfig, root: Path) -> None:
    if root.exists():
        if not ((root / WORKSPACE_FILE).is_file() and (root / WORKSPACE_FILE).read_bytes().startswith(_MARK.encode())):
            raise BadInputError("was not made by the demo, which would delete it; choose another --out", file=root)
        shutil.rmtree(root)
    destinations = {
        recipe.scenario: f"scenarios/{recipe.scenario}",
        recipe.tuning: f"tunings/{Scenario.read(bundle / recipe.scenario).tuning}.toml",
        TRACE_FILE: f"{_RECORDINGS}/{Path(recipe.scenario).stem}/{TRACE_FILE}",
    }
    for name, destination in destinations.items():
        with atomic_write(root / destination) as file:
            file.write((bundle / name).read_bytes())


def _write_settings(root: Path, engine: str, tuning: str | None) -> Workspace:
    comparison = {"scenarios": "scenarios", "recordings": _RECORDINGS, **({"tuning": tuning} if tuning else {})}
    goal = {"title": "The remake matches the recording", "scenarios": "scenarios", "topic": TOPIC}
    with atomic_write(root / WORKSPACE_FILE) as file:
        file.write((_MARK + tomli_w.dumps({"remake": engine, "comparisons": [comparison], "goals": [goal]})).encode())
    return read_workspace(root)


def _add_findings(knowledge: KnowledgeStore, gap: MeasureGap, scenario: Path, tuning: str) -> list[dict[str, Any]]:
    """Adds a finding with the remake's value, and supersedes it with one that has the recorded value."""
    claim = {"quantity": gap.what, "tolerance": "0.1%", "tuning": tuning, "scenario": scenario.as_posix()}
    claim |= {"measure": gap.what, "original": _RECORDINGS}
    readings = (
        (gap.remake, "static: the remake's own numbers, taken on trust"),
        (gap.original, "runtime: the recording"),
    )
    ids: list[str] = []
    for value, evidence in readings:
        title, claims = f"The original's {gap.what} is {show(value, 4)}", [{**claim, "value": show(value, 4)}]
        draft = FindingDraft(title, [TOPIC], [evidence], "", claims, list(ids), "the recording shows otherwise")
        ids.append(add_finding(knowledge, draft)[0])
    return with_index(knowledge, lambda index: [describe(index, id_) for id_ in ids])
