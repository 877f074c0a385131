"""States of the project, such as a commit or a tuning, and the copies in which a child process measures them."""

import difflib
import filecmp
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.core.file_tree import METADATA_FOLDERS, TOOL_CACHE_NAMES
from lastro.core.long_decimals import read_float
from lastro.core.processes.child import describe_exit, describe_tail
from lastro.core.processes.python_child import ChildDiedError, PythonChild
from lastro.core.workspace import Workspace, workspace_at
from lastro.lab.provenance.engine_files import code_files_of, commands_of, files_named_in_command
from lastro.memory import project_copies

WORKING_TREE = "."
DIFFED_BYTES_MAX = 2**20


@dataclass(frozen=True)
class ProjectState:
    """A revision, with an optional tuning and overrides."""

    revision: str = WORKING_TREE
    tuning: str | None = None
    """A name, or a file's path from the root."""
    settings: Sequence[str] = ()

    @property
    def parent(self) -> str:
        return "HEAD" if self.revision == WORKING_TREE else f"{self.revision}^"

    @property
    def options(self) -> list[str]:
        return [*([f"--tuning={self.tuning}"] if self.tuning else []), *(f"--set={each}" for each in self.settings)]


class Checkout(project_copies.ProjectCopy):
    """A temporary copy of the project in one state."""

    def __init__(self, root: Path, state: ProjectState, folder: Path) -> None:
        """`root` is the user's project, which is only read."""
        super().__init__(root, folder)
        self.state, self.commit = state, None
        if state.revision == WORKING_TREE:
            self.fill_from_working_tree()
        else:
            self.commit = self.fill_from_revision(state.revision)
        self.label = self.commit or "the working tree"
        self._runs = 0
        self._is_prepared = False

    def __str__(self) -> str:
        tuning = [f"tuning {self.state.tuning}"] if self.state.tuning else []
        return ", ".join([self.commit[:12] if self.commit else self.label, *tuning, *self.state.settings])

    def put(self, name: str, source: Path) -> None:
        copy = self.root / name
        if copy.is_symlink() or not copy.is_file() or not filecmp.cmp(source, copy, shallow=False):
            self.write_file(name, source.read_bytes())
            shutil.copymode(source, copy)

    @property
    def workspace(self) -> Workspace:
        return workspace_at(self.root)

    def prepare_environment(self) -> dict[str, str]:
        """The environment for a process that must take the project's code from this copy."""
        if not self._is_prepared:
            self._is_prepared = True
            self._put_this_lastro()
            with suppress(BadInputError):  # The process itself says what is wrong with the workspace file.
                self._link_ignored_files()
        return self.environment()

    def _put_this_lastro(self) -> None:
        """If the project contains Lastro itself, replace that with this one, so the same code measures every state."""
        package = Path(__file__).resolve().parents[1]
        if (
            package.is_relative_to(self.source_top)
            and (inner := self.folder / package.relative_to(self.source_top)).is_dir()
        ):
            shutil.rmtree(inner)
            shutil.copytree(package, inner)

    def _link_ignored_files(self) -> None:
        """Link a plain program's git-ignored libraries and data. Its runs copy them, and so cannot write to them.

        A build could write through a link. So nothing is linked if the remake has a build, and only installed libraries
        are if another engine has one.
        """
        workspace = self.workspace
        engines = workspace.settings.engines
        if workspace.remake not in engines or engines[workspace.remake].build:
            return
        if not all(each.is_plain for each in engines.values()):
            return
        has_build = any(each.build for each in engines.values())
        for name in project_copies.ignored_files(self.source):
            link, target = self.root / name, self.source / name
            is_wanted = project_copies.is_library_folder(target) or not (
                has_build or target.name in (*TOOL_CACHE_NAMES, *METADATA_FOLDERS, "runs")
            )
            if is_wanted and link.parent.is_dir() and not link.exists():
                with suppress(OSError):
                    link.symlink_to(target, target.is_dir())

    def run(self, scenarios: Sequence[str], options: Sequence[str]) -> list[dict[str, Any]]:
        """The JSON result of `lastro lab run` for each scenario, with paths relative to the root."""
        self._runs += 1
        out = self.folder.with_name(f"{self.folder.name}-run-{self._runs}")
        document = self._run_lastro("lab", "run", "--json", f"--out={out}", *options, "--", *scenarios)
        return list(document.get("results", [document]))

    def _run_lastro(self, *words: str) -> Any:
        """Run a `lastro` command with `--json` in this copy, and return its document."""
        with PythonChild(cwd=self.root, env=self.prepare_environment()) as child:
            child.submit("lastro.cli:run_for_parent", words)
            try:
                status, text = child.result()
                cause = describe_exit(status)
            except ChildDiedError as error:
                text, cause = None, error.cause
        if text is None:
            raise EngineError(
                f"Lastro ended without a result in {self} ({cause}){describe_tail(child.process, 'output')}"
            )
        return load_relative_to(self.root, text)


def load_relative_to(root: Path, text: str) -> Any:
    """Parse JSON, and make the paths in it relative to `root`, so that results from different copies are equal."""
    for separator in {"/", os.sep}:
        text = text.replace(json.dumps(f"{root}{separator}")[1:-1], "")
    return json.loads(text, parse_float=read_float)


def why_copies_lack_the_remake(workspace: Workspace) -> str | None:
    """The problem, if git ignores the remake's code: no commit has it, so each state would run the same, or none."""
    entry = workspace.settings.engines.get(workspace.remake or "")
    if not entry or entry.build:
        return None
    root, ignored = workspace.root, project_copies.ignored_files(workspace.root)
    if entry.is_plain:
        ignored = [name for name in ignored if not project_copies.is_library_folder(root / name)]
    used = [*files_named_in_command(workspace, commands_of(entry)[0])[:1], *code_files_of(workspace, entry)]
    for name in (name for name in used if workspace.lies_in(name, ignored)):
        return f"git ignores {name}, so a copy of another state would lack it; give the engine a `build` that makes it"
    return None


def check_copies_have_the_remake(workspace: Workspace) -> None:
    if problem := why_copies_lack_the_remake(workspace):
        raise BadInputError(problem, ("engines", workspace.remake or ""), workspace.file)


def changed_files(before: Checkout, after: Checkout) -> list[str]:
    """The files that differ, relative to the root. Call it before either is built. `knowledge/` is left out."""
    if before.label == after.label:
        return []
    sides = [
        {path.relative_to(side.folder) for path in side.folder.rglob("*") if path.is_file()} for side in (before, after)
    ]
    root = before.root.relative_to(before.folder)
    changed = (sides[0] ^ sides[1]) | {
        name
        for name in sides[0] & sides[1]
        if not filecmp.cmp(before.folder / name, after.folder / name, shallow=False)
    }
    up = "../" * len(root.parts)
    names = (
        name.relative_to(root).as_posix() if name.is_relative_to(root) else up + name.as_posix() for name in changed
    )
    return sorted(name for name in names if not name.startswith(("knowledge/", ".lastro/")))


def difference(before: Checkout, after: Checkout, names: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff."""
    for name in names:
        old, new = (_lines(side.root / name) for side in (before, after))
        if old is None or new is None:
            yield f"{name} differs, and is not short text"
        else:
            yield from difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm="")


def _lines(path: Path) -> list[str] | None:
    if not path.is_file():
        return []
    if path.stat().st_size > DIFFED_BYTES_MAX or b"\0" in (content := path.read_bytes()):
        return None
    return content.decode(errors="replace").splitlines()
