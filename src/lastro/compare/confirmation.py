"""Runs the original again on a recorded scenario, since a recording cannot list all that it depends on."""

from dataclasses import replace
from pathlib import Path

from lastro.compare.generated_cases import PlainPair, complaints, describe_failure
from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.compare.inputs.staleness import StaleError, read_dependencies
from lastro.core.errors import LastroError
from lastro.core.names import find_name
from lastro.core.workspace import Workspace
from lastro.lab.builds import finished_builds
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.reruns import UNUSUAL_RUN_S, run_program
from lastro.lab.plain_programs.runner import ProgramRunner
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.dependencies import is_absent
from lastro.lab.run.experiment import make_request
from lastro.lab.run.measures import RECORD
from lastro.lab.run.result import Verdict
from lastro.lab.scenario.model import Scenario


def confirm_recording(recorded: RecordedTrace, scenario: Scenario, path: Path, workspace: Workspace) -> list[str]:
    """Raise `StaleError` if the original now repeatably gives other output. Return a note if it cannot run here."""
    name, expected = find_name(recorded.header.engine, workspace.settings.engines), recorded.output
    is_waived = any(each.startswith(RECORD) for each in scenario.tolerance)
    if is_waived or not (name and expected and _is_cheap_to_run(recorded, expected, workspace, name)):
        return []
    original = PlainProgramEngine(name, workspace)
    remake = workspace.remake if workspace.remake and workspace.plain_program(workspace.remake) else name
    pair, expected = PlainPair(original, PlainProgramEngine(remake, workspace)), _outcome(expected)

    def is_as_recorded(output: ProgramOutput) -> bool:
        is_same = pair.agrees_with_itself(expected, output)
        return is_same or pair.compare(expected, output, workspace.name_of(path.absolute())).verdict == Verdict.PASS

    try:
        given = original.plan(make_request(scenario, 0, "", {})).program_input
        with ProgramRunner(workspace, name) as runner:
            runner.limits = runner.limits._replace(timeout_s=min(runner.limits.timeout_s, UNUSUAL_RUN_S))
            first = _outcome(runner.run(given).output)
        if is_as_recorded(first):
            return []
        # On a machine that lacks a library or a file of the original's, the recording is the better evidence.
        if describe_failure(first) or not complaints(first) <= complaints(expected):
            return [f"{name} gives a new error here, so its recordings are taken as they are"]
        # A recording also lists the files that only further runs show it to change.
        second = _outcome(run_program(workspace, name, given).output)
    except LastroError:
        return [f"{name} cannot run here, so its recordings are taken as they are"]
    shared = replace(second, files={key: each for key, each in second.files.items() if key in first.files})
    if not is_as_recorded(second) and pair.agrees_with_itself(first, shared):
        raise StaleError(recorded.path, ["its output for this scenario"])
    return []


def _is_cheap_to_run(recorded: RecordedTrace, output: ProgramOutput, workspace: Workspace, name: str) -> bool:
    """Whether it is here and built, is quick, and is not known to write outside its folder."""
    entry, dependencies = workspace.plain_program(name), read_dependencies(recorded)
    if not (entry and entry.run and dependencies) or is_absent(dependencies, workspace):
        return False
    is_built = not entry.build or (workspace.root, name) in finished_builds
    # Only a quick program is run under other conditions.
    return is_built and output.conditions is not None and not (output.written_outside or output.left_running)


def _outcome(output: ProgramOutput) -> ProgramOutput:
    return replace(output.without_details(), database=output.database)
