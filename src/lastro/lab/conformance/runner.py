"""Runs the conformance checks. It uses the protocol even for a Python engine, so one test serves every language."""

import dataclasses
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.engine_settings import TIMEOUT_S_DEFAULT
from lastro.core.errors import EngineError
from lastro.core.workspace import Workspace
from lastro.lab import protocol_server
from lastro.lab.builds import BuildError
from lastro.lab.conformance.checks import ConformanceChecks, UntestableError
from lastro.lab.engine import ReportProgress
from lastro.lab.protocol.client import ProgramEngine
from lastro.lab.protocol.connection import LaunchSettings
from lastro.lab.registry import LoadedEngine, load_engine
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing

CHECKS: dict[Callable[[ConformanceChecks], str], Sequence[str]] = {
    ConformanceChecks.description: (),
    ConformanceChecks.plans: ("description",),
    ConformanceChecks.runs: ("plans",),
    ConformanceChecks.events: ("runs",),
    ConformanceChecks.gauges: ("runs",),
    ConformanceChecks.determinism: ("events", "gauges"),
    ConformanceChecks.kinds: ("determinism",),
    ConformanceChecks.keys: ("events",),
    ConformanceChecks.values: ("plans",),
    ConformanceChecks.refusals: ("plans",),
    ConformanceChecks.unknown_asks: ("description",),
    ConformanceChecks.exit: ("description",),
}
"""The checks in order, each with the names of its prerequisites."""


@dataclass(frozen=True)
class ConformanceCheckResult:
    """The result of one conformance check."""

    name: str
    verdict: Verdict
    detail: str
    """What was seen, or else what to fix."""


@dataclass(frozen=True)
class ConformanceReport:
    """The results of all the checks of one engine."""

    engine: str
    scenarios: Sequence[Path]
    checks: Sequence[ConformanceCheckResult]

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst(check.verdict for check in self.checks)

    def to_json(self) -> dict[str, Any]:
        checks, scenarios = list(map(dataclasses.asdict, self.checks)), list(map(str, self.scenarios))
        return {"verdict": self.verdict, "engine": self.engine, "scenarios": scenarios, "checks": checks}


def check_engine(
    name: str, paths: Sequence[Path], workspace: Workspace | None, report: ReportProgress = report_nothing
) -> ConformanceReport:
    """Raises `BadInputError`, or `EngineError` if the engine cannot be built."""
    try:
        loaded = load_engine(name, workspace, source="NAME")
        engine = _as_program(loaded)
    except BuildError:
        raise
    except EngineError as error:
        return ConformanceReport(name, [], [ConformanceCheckResult("description", Verdict.FAIL, str(error))])
    checks: dict[str, ConformanceCheckResult] = {}
    with closing(engine):
        checker = ConformanceChecks(engine, loaded.description, paths, RunOptions(workspace, name))
        for check, needs in CHECKS.items():
            report("checking the engine", len(checks), len(CHECKS))
            checks[check.__name__] = _run_check(check, checker, [checks[need] for need in needs])
    report("checking the engine", len(checks), len(CHECKS))
    scenarios = [sample.experiment.path for sample in checker.samples]
    return ConformanceReport(loaded.description.name, scenarios, list(checks.values()))


def _as_program(loaded: LoadedEngine) -> ProgramEngine:
    if isinstance(loaded.engine, ProgramEngine):
        return loaded.engine
    words = [sys.executable, "-P", "-m", protocol_server.__name__, loaded.description.name]
    return ProgramEngine(LaunchSettings(words, Path.cwd(), TIMEOUT_S_DEFAULT))


def _run_check(
    check: Callable[[ConformanceChecks], str], checker: ConformanceChecks, needs: Sequence[ConformanceCheckResult]
) -> ConformanceCheckResult:
    if failed := next((need for need in needs if need.verdict != Verdict.PASS), None):
        return ConformanceCheckResult(
            check.__name__, Verdict.INCONCLUSIVE, f"not tried, as {failed.name!r} did not pass"
        )
    try:
        return ConformanceCheckResult(check.__name__, Verdict.PASS, check(checker))
    except UntestableError as error:
        return ConformanceCheckResult(check.__name__, Verdict.INCONCLUSIVE, str(error))
    except EngineError as error:
        return ConformanceCheckResult(check.__name__, Verdict.FAIL, str(error))
