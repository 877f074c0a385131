"""Creates a workspace: `lastro.toml`, its folders, a first scenario and the first recording."""

import json
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.compare.declared import find_declared
from lastro.compare.record_original import record_declared
from lastro.core.documents import parse
from lastro.core.engine_settings import read_command
from lastro.core.errors import BadInputError, LastroError, in_file
from lastro.core.names import abridge
from lastro.core.processes.command_line import split_command
from lastro.core.validation import validated
from lastro.core.workspace import Settings, Workspace, read_workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.plain_programs.engine import TUNING
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.plain_programs.reruns import run_program
from lastro.lab.run.runner import report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios
from lastro.lab.scenario.formatting import format_scenario
from lastro.lab.trace.file import Trace
from lastro.lab.traffic.scenarios import read_traffic
from lastro.loop.checks.run_checks import read_scenario
from lastro.loop.protected_files import input_files, recorded_files, scenario_files
from lastro.loop.setup import nondeterminism
from lastro.loop.setup.clients import preserve_line_ends, save_interpreter_path, set_up_clients
from lastro.loop.setup.edits import FileEdits
from lastro.loop.setup.engine_tables import comparison_tables, find_sources
from lastro.loop.setup.service_trials import FIRST_REQUESTS, engine_key, suggest_for_service
from lastro.loop.setup.trial_runs import SAMPLE_LINES, TrialRun, declare_layouts, run_service_trial, run_trial
from lastro.loop.setup.trial_warnings import find_warnings
from lastro.memory import project_copies
from lastro.memory.store import FOLDERS, KnowledgeStore

FIRST = "first.json"
_FORMAT = "format = 1\n"
_CAPTURED = "{} may hold credentials, although the scenarios do not, so it is added to .gitignore"
_FOLDERS = [f"knowledge/{name}" for name in (*FOLDERS.values(), "canon", "rules")]
_EXAMPLE_ENGINE = """\
# A stand-in, so that the first scenario runs. Name your two programs with
#     lastro init --original COMMAND --remake COMMAND
[engines.remake]
run = "sort"
"""
_EXAMPLE_SCENARIO = {
    "format": 1,
    "description": "The input goes to the program, and each line that it prints is an event.",
    "setup": {"input": SAMPLE_LINES},
    "measure": {"lines": "count('line')"},
    "assert": ["exit_status == 0", "lines == 3"],
}


@dataclass(frozen=True)
class ProgramCommands:
    """The commands that start the original and the remake, and an optional input file and arguments for both."""

    original: str
    remake: str
    input_file: Path | None = None
    arguments: str | None = None


@dataclass
class InitResult:
    """What `lastro init` did: the status of each file, and any warnings."""

    root: Path
    files: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    """Lines for the original's table that ignore what varies between its runs."""


def initialise(root: Path, programs: ProgramCommands | None) -> InitResult:
    root, done = root.resolve(), InitResult(root.resolve())
    has_file = (root / WORKSPACE_FILE).exists()
    workspace = read_workspace(root) if has_file else Workspace(root, Settings.model_validate({}))
    edits = FileEdits(root)
    edits.create(WORKSPACE_FILE, _FORMAT)
    sample = None
    if programs:
        sample = _add_comparison(edits, workspace, programs, done.warnings)
    elif not (workspace.settings.engines or workspace.settings.remake or (has_file and _scenarios(workspace))):
        edits.append(WORKSPACE_FILE, _EXAMPLE_ENGINE, unless=False)
        edits.create(f"{workspace.settings.scenarios}/{FIRST}", _as_json(_EXAMPLE_SCENARIO))
    with in_file(root / WORKSPACE_FILE):
        parse(edits.read(WORKSPACE_FILE), toml=True)
    for folder in (folder for folder in _FOLDERS if not (root / folder).is_dir()):
        edits.create(f"{folder}/.gitkeep", "")
    _update_gitignore(edits)
    done.warnings += set_up_clients(edits)
    done.files = edits.write()
    save_interpreter_path(root)
    if programs:
        _record_first(read_workspace(root), sample, done)
        done.warnings += _hidden_from_git(read_workspace(root))
    return done


def _scenarios(workspace: Workspace) -> list[Path]:
    return [path for path in find_scenarios([workspace.scenarios], workspace) if path.is_file()]


def _add_comparison(
    edits: FileEdits, workspace: Workspace, programs: ProgramCommands, warnings: list[str]
) -> TrialRun | None:
    """Adds the two programs to the workspace. They replace the example engine, unless that has been edited."""
    words = {side: read_command(getattr(programs, side), f"--{side}") for side in ("original", "remake")}
    text, settings = edits.read(WORKSPACE_FILE), workspace.settings
    taken = {
        name: entry.program or [str(entry.url)]
        for name, entry in settings.engines.items()
        if name != "remake" or _EXAMPLE_ENGINE not in text
    }
    if all(taken.get(side) == command for side, command in words.items()):
        return None
    if taken.keys() & words.keys() or settings.remake not in (None, "remake"):
        raise BadInputError(
            "already names other programs, and nothing is overwritten; change the engine's `run` there by hand",
            file=workspace.file,
        )
    if not workspace.root.is_dir():
        raise BadInputError("no such folder; create it, and put both programs in it", file=workspace.root)
    input_file = KnowledgeStore(workspace.root).inside(programs.input_file) if programs.input_file else None
    commands = {side: getattr(programs, side) for side in words}
    trial, arguments = _trial_workspace(workspace.root, commands), _split_arguments(programs.arguments or "")
    is_service = trial.settings.engines["original"].is_service
    traffic = read_traffic(workspace.root / input_file) if input_file and is_service else None
    requests = list(traffic.requests.values()) if traffic else [FIRST_REQUESTS]
    sample = run_service_trial(trial, requests[0], arguments) if is_service else run_trial(trial, input_file, arguments)
    if engine_key(programs.remake) != "url":
        _check_starts(workspace.root, words["remake"])
    read, read_by_remake = sample.finished.read or [], _read_by_remake(trial, sample)
    sources = find_sources(trial, read, read_by_remake)
    layouts = declare_layouts(sample.finished.output) | (
        {"openapi": input_file} if traffic and traffic.is_openapi else {}
    )
    tables = comparison_tables(commands, layouts, sources, settings.scenarios)
    edits.put(WORKSPACE_FILE, (text if settings.remake else _name_the_remake(text)).replace(_EXAMPLE_ENGINE, ""))
    edits.append(WORKSPACE_FILE, tables, unless=False)
    first = f"{settings.scenarios}/{FIRST}"
    if not edits.read(first) or _is_example_scenario(edits.read(first)):
        description = (
            traffic.description if traffic else "Both programs get this input, and all that they do is compared."
        )
        edits.put(first, format_scenario(description, sample.setup, requests[0] if is_service else ()).decode())
    if traffic:
        for name, content in list(traffic.contents().items())[1:]:
            edits.create(f"{settings.scenarios}/{name}.json", content.decode())
        edits.append(".gitignore", f"/{input_file}\n", unless=traffic.is_openapi)
        warnings += [*traffic.notes, *[_CAPTURED.format(input_file)] * (not traffic.is_openapi)]
    elif input_file:
        preserve_line_ends(edits, input_file)
    warnings += find_warnings(trial, sample, sources, read_by_remake)
    return sample


def _trial_workspace(root: Path, commands: Mapping[str, str]) -> Workspace:
    engines: dict[str, dict[str, str]] = {side: {engine_key(each): each} for side, each in commands.items()}
    if len({"run" in each for each in engines.values()}) > 1:
        raise BadInputError("only one of the two is a service; put {port} in both commands", file="--remake")
    engines["remake"]["like"] = "original"
    return Workspace(root, validated(Settings, {"remake": "remake", "engines": engines}))


def _split_arguments(text: str) -> list[str]:
    try:
        return split_command(text)
    except ValueError:
        raise BadInputError("a quote or a backslash is left open; close it", file="--arguments") from None


def _is_example_scenario(text: str) -> bool:
    """Whether it is the unedited example scenario, with or without the optional tuning."""
    with suppress(ValueError, TypeError):
        return bool({"tuning": TUNING} | json.loads(text) == {"tuning": TUNING} | _EXAMPLE_SCENARIO)
    return False


def _read_by_remake(workspace: Workspace, sample: TrialRun) -> Sequence[str]:
    """The files that the remake reads. A remake that does not work yet is not an error."""
    with suppress(LastroError):
        return run_program(workspace, "remake", sample.given).read or []
    return []


def _check_starts(root: Path, words: Sequence[str]) -> None:
    if not (shutil.which(words[0]) if "/" not in words[0] else shutil.which(root / words[0])):
        remedy = "name a program on PATH, or give an executable file's path from the workspace, such as './remake'"
        raise BadInputError(f"{words[0]!r} cannot be started; {remedy}", file="--remake")


def _name_the_remake(text: str) -> str:
    """Adds the `remake` key above all the tables, but below a first line that states the format."""
    opening = _FORMAT * text.startswith(_FORMAT)
    return f'{opening}remake = "remake"\n{text.removeprefix(opening)}'


def _update_gitignore(edits: FileEdits) -> None:
    """Has git ignore `.lastro` and every `runs`, or only the top one if the project has a folder of that name."""
    ignored = [line.strip().strip("/") for line in edits.read(".gitignore").splitlines()]
    missing = [f"{name}/" for name in ("runs", ".lastro") if name not in ignored]
    if (
        "runs/" in missing
        and edits.root.is_dir()
        and any("/runs/" in name for name in project_copies.project_files(edits.root))
    ):
        missing[0] = "/runs/"
    edits.append(".gitignore", "".join(f"{line}\n" for line in missing), unless=not missing)


def _hidden_from_git(workspace: Workspace) -> list[str]:
    """Warns if a broad pattern such as `*.jsonl` makes git ignore files that CI and the laps need."""
    names = [WORKSPACE_FILE, *scenario_files(workspace), *input_files(workspace), *recorded_files(workspace)]
    seen = set(project_copies.project_files(workspace.root))
    hidden = [name for name in names if name not in seen] if project_copies.repository_of(workspace.root) else []
    return [f"git ignores {abridge(hidden)}, which a comparison needs; add an exception to .gitignore"] * bool(hidden)


def _as_json(scenario: dict[str, Any]) -> str:
    return json.dumps(scenario, indent=2) + "\n"


def _record_first(workspace: Workspace, sample: TrialRun | None, done: InitResult) -> None:
    first = find_declared(workspace).get(workspace.name_of(workspace.scenarios / FIRST))
    if not (first and first.recording) or (workspace.root / first.recording).exists():
        return
    time.sleep(max(sample.taken_s + nondeterminism.RUN_INTERVAL_S - time.monotonic(), 0) if sample else 0)
    with chdir(workspace.root):
        (made,) = record_declared(workspace, [first], report_nothing)
    done.warnings += filter(None, [made.problem])
    if made.problem:
        return
    done.files[first.recording] = "created"
    entry, output = workspace.plain_program("original"), Trace(workspace.root / first.recording).read_output()
    is_same_input = sample and getattr(read_scenario(workspace, first.scenario), "setup", None) == sample.setup
    if sample and is_same_input and entry and output and output.digest() != sample.finished.output.digest():
        done.suggestions = nondeterminism.suggest_loosenings(
            sample.finished.output, output, OutputReader(entry, workspace.root)
        )
        done.suggestions += suggest_for_service(sample.finished.output, output)
        remedy = (
            "to leave that out, add the lines above" if done.suggestions else "find the cause, such as a random seed"
        )
        done.warnings.append(f"two runs of the original differ, so no remake can match it; {remedy}")
