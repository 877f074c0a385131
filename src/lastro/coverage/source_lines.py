"""Line coverage, from LCOV files. A user's own command writes them, or for a Python program a tracer does."""

import ast
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from lastro.core.file_tree import is_existing_file
from lastro.core.names import quote
from lastro.core.workspace import LCOV_WORD, Workspace
from lastro.coverage.model import SOURCE_COLUMNS_MAX, SOURCE_LINES_SHOWN, NoCoverageError, Tally, UnreachedLines
from lastro.lab.plain_programs.runner import Launch
from lastro.lab.provenance.engine_files import is_installed

_TRACER = Path(__file__).with_name("python_tracer.py.txt")


class LineCounter:
    """Adds up the LCOV files of many runs. Only the files of the workspace count."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._is_reached: dict[str, dict[int, bool]] = defaultdict(dict)

    def collect(self, scratch: Path, run_folder: Path) -> bool:
        """Adds the files that one run left in `scratch`. Returns whether they name any line of the workspace."""
        found = False
        for path in scratch.glob("*.lcov"):
            for name, number, count in self._read(path, run_folder):
                lines = self._is_reached[name]
                lines[number] = lines.get(number, False) or count > 0
                found = True
        return found

    def tally(self) -> Tally:
        files = dict(sorted(self._is_reached.items()))
        return Tally(
            unit="line",
            reached=sum(sum(lines.values()) for lines in files.values()),
            total=sum(map(len, files.values())),
            files=list(files),
            unreached=[each for name in files for each in self._unreached(name)],
        )

    def _read(self, path: Path, run_folder: Path) -> Iterator[tuple[str, int, float]]:
        name = None
        for line in os.fsdecode(path.read_bytes()).split("\n"):
            key, _, value = line.strip().partition(":")
            if key == "SF":
                name = self._name_in_workspace(value, run_folder)
            elif key == "DA" and name:
                try:
                    number, count = value.split(",")[:2]
                    yield name, int(number), float(count)
                except ValueError:
                    raise NoCoverageError(f"the LCOV file has {quote(line)}, which is not DA:LINE,COUNT") from None

    def _name_in_workspace(self, source: str, run_folder: Path) -> str | None:
        """None for a library, and for a file that the run generated."""
        root, path = self._workspace.root, Path(os.path.normpath(run_folder / source))
        for base in (run_folder, run_folder.resolve(), root):
            # The workspace's copy is in a folder of its own, with the outside files that the original uses.
            if path.is_relative_to(base if base is root else base.parent):
                name = Path(os.path.relpath(path, base)).as_posix()
                return name if is_existing_file(root / name) and not is_installed(name) else None
        return None

    def _unreached(self, name: str) -> Iterator[UnreachedLines]:
        lines = self._is_reached[name]
        text = dict(enumerate((self._workspace.root / name).read_bytes().splitlines(), 1))

        def shown(number: int) -> str:
            return text.get(number, b"").decode(errors="replace").rstrip()[:SOURCE_COLUMNS_MAX]

        previous = None
        for is_reached, group in groupby(sorted(lines), lines.get):
            numbers = list(group)
            if not is_reached:
                yield UnreachedLines(
                    file=name,
                    size=len(numbers),
                    first_line=numbers[0],
                    last_line=numbers[-1],
                    source=[shown(number) for number in numbers[:SOURCE_LINES_SHOWN]],
                    after=shown(previous).strip() if previous else None,
                )
            previous = numbers[-1]


class LcovCommand(LineCounter):
    """Runs the engine's `coverage` command in place of its `run`."""

    advice = f"its `coverage` command must write LCOV to {LCOV_WORD}, with paths of source files in the workspace"

    def __init__(self, workspace: Workspace, command: Sequence[str]) -> None:
        super().__init__(workspace)
        self._command = command

    def instrument(self, launch: Launch, scratch: Path) -> Launch:
        return launch._replace(command=[word.replace(LCOV_WORD, str(scratch / "run.lcov")) for word in self._command])


class PythonTracer(LineCounter):
    """Traces every Python process that a run starts, through a `sitecustomize` module.

    coverage.py is not used, because the original's own Python may lack it, or be too old to import it.
    """

    advice = "Python ran no file of the workspace, or was started with -I, -E or -S, which keep Lastro's tracer out"

    def __init__(self, workspace: Workspace, sources: Sequence[str]) -> None:
        """`sources` are the original's Python files. One that no scenario imports is wholly unreached."""
        super().__init__(workspace)
        self._sources = sources

    def instrument(self, launch: Launch, scratch: Path) -> Launch:
        shutil.copyfile(_TRACER, scratch / "sitecustomize.py")
        path = os.pathsep.join(filter(None, [str(scratch), launch.variables.get("PYTHONPATH")]))
        added = {"PYTHONPATH": path, "LASTRO_TRACED_FOLDER": str(launch.folder.parent)}
        return launch._replace(variables={**launch.variables, **added})

    def tally(self) -> Tally:
        for name in (name for name in self._sources if name not in self._is_reached):
            with suppress(SyntaxError, ValueError):
                nodes = ast.walk(ast.parse((self._workspace.root / name).read_bytes()))
                self._is_reached[name] = {node.lineno: False for node in nodes if isinstance(node, ast.stmt)}
        return super().tally()
