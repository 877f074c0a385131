"""The probes that may suit a program, and the one that uses the instrumenter of `lastro coverage`."""

import sys
from collections.abc import Callable
from pathlib import Path

from lastro.core.engine_settings import EngineEntry
from lastro.core.workspace import Workspace
from lastro.coverage.instrumenters import choose_instrumenter, own_executables, python_files, started_executable
from lastro.coverage.model import NoCoverageError
from lastro.coverage.valgrind import Valgrind
from lastro.explore.features import Feature
from lastro.explore.probes.interface import Probe, ProbedRun
from lastro.explore.probes.machine_code import MachineCode
from lastro.explore.probes.python_source import PythonProbe
from lastro.lab.plain_programs.runner import Launch, ProgramInput, ProgramRunner
from lastro.lab.provenance.engine_files import files_withheld_from


class InstrumenterProbe:
    """Works for any program whose coverage can be measured, but may be slow."""

    def __init__(self, workspace: Workspace, _engine: str, entry: EngineEntry) -> None:
        self._instrumenter, self._root = choose_instrumenter(workspace, entry), workspace.root

    def run(self, runner: ProgramRunner, given: ProgramInput, scratch: Path) -> ProbedRun:
        folders = []

        def instrument(launch: Launch) -> Launch:
            folders.append(launch.folder)
            return self._instrumenter.instrument(launch, scratch)

        output = runner.run(given, instrument).output
        executed = self._instrumenter.executed(scratch, folders[0])
        if not isinstance(self._instrumenter, Valgrind):
            lines = (Feature("code", f"{name}:{line}") for name, lines in executed.items() for line in lines)
            return ProbedRun(output, frozenset(lines))
        runs = [MachineCode.of(self._root / name).describe_run(output, each) for name, each in executed.items()]
        features = frozenset(feature for run in runs for feature in run.features)
        return runs[0]._replace(features=features) if runs else ProbedRun(output)


def _python_probe(workspace: Workspace, engine: str, entry: EngineEntry) -> Probe:
    withheld = files_withheld_from(workspace, engine)
    names = [name for name in python_files(workspace, entry) if name not in withheld and not name.startswith("../")]
    return PythonProbe(workspace.root, [] if entry.coverage or started_executable(workspace, entry) else names)


def _qemu_probe(workspace: Workspace, _engine: str, entry: EngineEntry) -> Probe:
    started = started_executable(workspace, entry)
    if sys.platform != "linux" or entry.coverage or not started or own_executables(workspace, entry) != [started]:
        raise NoCoverageError("the command is not the program's only executable")
    from lastro.explore.probes.qemu import QemuProbe

    return QemuProbe(workspace.root / started)


PROBES: dict[str, Callable[[Workspace, str, EngineEntry], Probe]] = {
    "python": _python_probe,
    "qemu": _qemu_probe,
    "coverage": InstrumenterProbe,
}
"""In the order in which they are tried. Each raises `NoCoverageError` if it does not suit the program."""
