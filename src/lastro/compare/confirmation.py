"""Runs the original again on a recorded scenario, since a recording cannot list all that it depends on."""

import re
from dataclasses import replace
from pathlib import Path

from lastro.compare.generated_cases import PlainPair
from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.compare.inputs.staleness import StaleError, read_dependencies
from lastro.core.errors import LastroError
from lastro.core.names import find_name
from lastro.core.workspace import Workspace
from lastro.lab.builds import finished_builds
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.missing_files import run_watching_lookups
from lastro.lab.plain_programs.reruns import run_program
from lastro.lab.plain_programs.runner import ProgramRunner
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.dependencies import is_absent
from lastro.lab.run.experiment import make_request
from lastro.lab.run.measures import RECORD
from lastro.lab.run.result import Verdict
from lastro.lab.scenario.model import Scenario

_LACKS_SOMETHING = re.compile(
    rb"No such file|ENOENT|FileNotFound|can't open file|command not found|\d: \S+: not found|Connection refused"
    rb"|No module named|Can't locate|Cannot find (module|package)|module '\S+' not found|cannot open shared object"
    rb"|ClassNotFoundException|NoClassDefFoundError|LoadError"
)
"""The words in which a system or an interpreter, and not a program's own rules, says that something is missing."""


def confirm_recording(recorded: RecordedTrace, scenario: Scenario, path: Path, workspace: Workspace) -> list[str]:
    """Raise `StaleError` if the original now repeatably gives other output. Return a note if it cannot run here."""
    name, expected = find_name(recorded.header.engine, workspace.settings.engines), recorded.output
    is_waived = any(each.startswith(RECORD) for each in scenario.tolerance)
    if is_waived or not (name and expected and _can_be_run(recorded, expected, workspace, name)):
        return []
    original = PlainProgramEngine(name, workspace)
    remake = workspace.remake if workspace.remake and workspace.plain_program(workspace.remake) else name
    known_doubts = {*(expected.doubts or ()), *original.entry.ignore, *workspace.settings.engines[remake].ignore}
    pair, expected = PlainPair(original, PlainProgramEngine(remake, workspace)), _outcome(expected)

    def is_as_recorded(output: ProgramOutput) -> bool:
        is_same = pair.agrees_with_itself(expected, output)
        return is_same or pair.compare(expected, output, workspace.name_of(path.absolute())).verdict == Verdict.PASS

    try:
        given = original.plan(make_request(scenario, 0, "", {})).program_input
        with ProgramRunner(workspace, name) as runner:
            output = run_watching_lookups(runner, given).output
        first = _outcome(output)
        if is_as_recorded(first):
            if not known_doubts.issuperset(output.doubts or ()):
                raise StaleError(recorded.path, ["the files that it looks for outside its private folder"])
            return []
        # On a machine that lacks a library or a file of the original's, the recording is the better evidence.
        if _lacks_something(first) and not _lacks_something(expected):
            return [f"{name} gives a new error here, as something is missing, so its recordings are taken as they are"]
        # A recording also lists the files that only further runs show it to change.
        second = _outcome(run_program(workspace, name, given).output)
    except StaleError:
        raise
    except LastroError:
        return [f"{name} cannot run here, so its recordings are taken as they are"]
    shared = replace(second, files={key: each for key, each in second.files.items() if key in first.files})
    if not is_as_recorded(second) and pair.agrees_with_itself(first, shared):
        raise StaleError(recorded.path, ["its output for this scenario"])
    return []


def _can_be_run(recorded: RecordedTrace, output: ProgramOutput, workspace: Workspace, name: str) -> bool:
    """Whether it is here and built, and is not known to write outside its folder."""
    entry, dependencies = workspace.plain_program(name), read_dependencies(recorded)
    if not (entry and entry.run and dependencies) or is_absent(dependencies, workspace):
        return False
    is_built = not entry.build or (workspace.root, name) in finished_builds
    return is_built and not (output.written_outside or output.left_running)


def _lacks_something(output: ProgramOutput) -> bool:
    printed = output.stderr + output.stdout * bool(output.status)
    return output.status in (126, 127) or bool(_LACKS_SOMETHING.search(printed))


def _outcome(output: ProgramOutput) -> ProgramOutput:
    return replace(output.without_details(), database=output.database)
