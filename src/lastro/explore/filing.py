"""Writes the chosen cases as scenarios of the workspace, records the original on them, and compares the remake."""

import json
import shutil
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import tomli_w

from lastro.compare.comparison import Comparison
from lastro.compare.declared import DeclaredComparison, compare_each, find_declared
from lastro.compare.record_original import record_declared
from lastro.core.atomic import atomic_write, write_json
from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import abridge, counted
from lastro.core.workspace import ComparisonEntry, Workspace, read_workspace
from lastro.explore.features import Feature
from lastro.explore.selection import DIFFERENCE, OPTIONS, ORDINARY, Selected
from lastro.explore.setup import EXPLORED_FOLDER, Subject
from lastro.lab.cases.case import INPUT_SUFFIX
from lastro.lab.engine import ReportProgress
from lastro.lab.plain_programs.crashes import describe_crash
from lastro.lab.plain_programs.runner import ProgramRunner
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.runner import report_nothing
from lastro.memory.store import KnowledgeStore

_EDGES_FILE = "explored-edges.json"


class Filer:
    """Files the scenarios of one original. Creating it raises `BadInputError` if there is no place for them."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._workspace = subject, subject.pair.workspace
        self.folder, self._settings = _find_folder(self._workspace, [each.entry for each in subject.declared])
        self.unsteady = 0
        """The number of cases that were left out because the original does not repeat its own output."""

    @property
    def has_ordinary(self) -> bool:
        return any(self.folder.glob(f"{ORDINARY}-*.json"))

    def known_edges(self) -> set[Feature]:
        """The edges of the scenarios that earlier searches filed. Without this cache, they are only found again."""
        return {Feature("edge", *each) for name, edges in self._read_edges().items() for each in edges}

    def file(
        self, selected: Sequence[Selected], edges: Collection[Feature], report: ReportProgress
    ) -> list[DeclaredComparison]:
        """Returns the new scenarios, each recorded. `edges` are all that are known."""
        paths: list[Path] = []
        kept: list[DeclaredComparison] = []
        known = {each.texts for each in self._subject.cases.values()}
        try:
            for each in self._steady(selected):
                if each.case.texts in known:
                    continue
                existed = {*self.folder.glob("*.json")}
                path = self._subject.pair.converter.write(each.case, self.folder, each.sort, _describe(each))
                paths += [path] * (path not in existed)
            if paths and self._settings:
                with atomic_write(self._workspace.file) as file:
                    file.write(self._settings)
            workspace = read_workspace(self._workspace.root)
            declared = find_declared(workspace) if paths else {}
            for done, new in enumerate(declared[workspace.name_of(path)] for path in paths):
                report("recording the original", done, len(paths))
                outcomes = record_declared(workspace, [new], report_nothing) if new.recording else ()
                kept += [new] * all(outcome.status != "failed" for outcome in outcomes)
            report("recording the original", len(paths), len(paths))
        finally:
            # A scenario without its recording would make every comparison inconclusive.
            for path in {*paths} - {self._workspace.root / each.scenario for each in kept}:
                self._remove(path)
        self._write_edges(kept, edges)
        return kept

    def compare(self, declared: Sequence[DeclaredComparison], report: ReportProgress) -> list[Comparison]:
        workspace = read_workspace(self._workspace.root)
        return list(compare_each(declared, None, RunOptions(workspace), report=report)) if declared else []

    def discard(self, declared: DeclaredComparison) -> None:
        self._remove(self._workspace.root / declared.scenario)
        if declared.recording:
            shutil.rmtree(self._workspace.root / declared.recording, ignore_errors=True)

    def _steady(self, selected: Sequence[Selected]) -> Iterator[Selected]:
        """A program that reads past a buffer, or prints the time, would fail every remake."""
        pair = self._subject.pair
        with ProgramRunner(self._workspace, pair.original.name) as runner:
            for each in selected:
                with suppress(EngineError):
                    given = pair.converter.to_input(each.case, pair.original)
                    outputs = [runner.run(given).output for _ in range(2)]
                    if not describe_crash(outputs[0]) and pair.agrees_with_itself(*outputs):
                        yield each
                        continue
                self.unsteady += 1

    def _remove(self, scenario: Path) -> None:
        for path in (scenario, *scenario.parent.glob(f"{scenario.stem}.*{INPUT_SUFFIX}")):
            path.unlink(missing_ok=True)

    def _read_edges(self) -> dict[str, list[list[str]]]:
        with suppress(OSError, ValueError, AttributeError):
            stored = json.loads((self._workspace.root / ".lastro" / _EDGES_FILE).read_bytes())
            return {name: edges for name, edges in stored.items() if (self._workspace.root / name).is_file()}
        return {}

    def _write_edges(self, kept: Sequence[DeclaredComparison], edges: Collection[Feature]) -> None:
        new = sorted([each.place, each.detail] for each in {*edges} - self.known_edges())
        with suppress(OSError, BadInputError):
            if kept and new:
                write_json(
                    KnowledgeStore(self._workspace.root).cache() / _EDGES_FILE,
                    self._read_edges() | {kept[-1].scenario: new},
                )


def _find_folder(workspace: Workspace, entries: Sequence[ComparisonEntry]) -> tuple[Path, bytes | None]:
    """A folder whose scenarios are compared with the original, and the new lastro.toml if it needs a table for that."""
    root, entry = workspace.root, entries[0]
    own = [root / name / EXPLORED_FOLDER for each in entries for name in each.scenarios if (root / name).is_dir()]
    own = [each.parent if each.parent.name == EXPLORED_FOLDER else each for each in own]
    for folder in (*own, workspace.scenarios / EXPLORED_FOLDER, root / f"{EXPLORED_FOLDER}-{entry.original}"):
        owner = next(
            (each for each in workspace.settings.comparisons if workspace.lies_in(folder, each.scenarios)), None
        )
        if owner in entries:
            return folder, None
        if owner is None:
            table = {
                "scenarios": workspace.name_of(folder),
                **entry.model_dump(include={"original", "recordings", "tuning"}, exclude_none=True),
            }
            settings = workspace.file.read_bytes() + f"\n[[comparisons]]\n{tomli_w.dumps(table)}".encode()
            with suppress(ValueError):
                tomllib.loads(settings.decode("utf-8-sig"))
                return folder, settings
    problem = f"new scenarios for {entry.original} would not be compared; add a folder to its comparison's `scenarios`"
    raise BadInputError(problem, file=workspace.file)


def _describe(selected: Selected) -> str:
    if selected.sort == ORDINARY:
        return "Found by lastro explore: everyday records with varied values"
    if selected.sort == OPTIONS:
        return "Found by lastro explore: a combination of arguments with an output of its own"
    if selected.sort == DIFFERENCE:
        return "Found by lastro explore: the smallest input with one of the remake's differences"
    features = sorted(selected.features)
    counts, words = Counter(each.kind for each in features), [each.place for each in features if each.kind == "word"]
    columns = list(dict.fromkeys(each.place.partition(",")[0] for each in features if each.kind == "edge"))
    parts = [
        f"{counted(counts['code'], 'piece')} of code that no other scenario reached" * bool(counts["code"]),
        f"edges in {abridge(columns, shown=6)}" * bool(columns),
        counted(counts["comparison"] + counts["boundary"], "boundary value")
        * bool(counts["comparison"] + counts["boundary"]),
        f"output with {abridge(list(map(repr, words)), shown=4)}" * bool(words),
    ]
    return f"Found by lastro explore: {'; '.join(filter(None, parts)) or 'output of a new form'}"
