"""Line coverage, from LCOV files. A user's own command writes them, or for a Python program a tracer does."""

import ast
import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from lastro.core.engine_settings import LCOV_WORD
from lastro.core.file_tree import is_existing_file
from lastro.core.names import quote
from lastro.core.workspace import Workspace
from lastro.coverage.model import SOURCE_COLUMNS_MAX, SOURCE_LINES_SHOWN, NoCoverageError, Tally, UnreachedLines
from lastro.lab.plain_programs.runner import Launch
from lastro.lab.provenance.engine_files import is_installed, is_source_of_a_build, remake_files

CONDITION_LINES_MAX = 50
_TRACER = Path(__file__).with_name("python_tracer.py.txt")


class LineCounter:
    """Adds up the LCOV files of many runs. Only the files of the workspace count."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._is_reached: dict[str, dict[int, bool]] = defaultdict(dict)
        self._absent: set[str] = set()
        """Files that the LCOV names in the workspace, and that are not there."""

    def executed(self, scratch: Path, run_folder: Path) -> dict[str, set[int]]:
        found = defaultdict(set)
        for name, number, count in self._read_all(scratch, run_folder):
            if count > 0:
                found[name].add(number)
        return found

    def collect(self, scratch: Path, run_folder: Path) -> bool:
        """Adds the files that one run left in `scratch`. Returns whether they name any line of the workspace."""
        found = False
        for name, number, count in self._read_all(scratch, run_folder):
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

    def _read_all(self, scratch: Path, run_folder: Path) -> Iterator[tuple[str, int, float]]:
        return (each for path in filter(Path.is_file, scratch.glob("*.lcov")) for each in self._read(path, run_folder))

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
        """None for a library, and for a file that is absent, as one that the run generated is."""
        root, path = self._workspace.root, Path(os.path.normpath(run_folder / source))
        # The folder above the workspace's copy has the outside files that the original uses.
        copies = [(base, base.parent) for base in (run_folder, run_folder.resolve())]
        for base, top in (*copies, (root, root), (root.resolve(), root.resolve())):
            if path.is_relative_to(top):
                name = Path(os.path.relpath(path, base)).as_posix()
                if not is_existing_file(root / name):
                    self._absent.add(name)
                return None if name in self._absent or is_installed(name) else name
        return None

    def _unreached(self, name: str) -> Iterator[UnreachedLines]:
        lines = self._is_reached[name]
        text = dict(enumerate((self._workspace.root / name).read_bytes().splitlines(), 1))

        def shown(number: int) -> str:
            return text.get(number, b"").decode(errors="replace").rstrip()[:SOURCE_COLUMNS_MAX]

        def indent(number: int) -> int:
            return len(line := text.get(number, b"")) - len(line.lstrip())

        reached: list[int] = []
        for is_reached, group in groupby(sorted(lines), lines.get):
            numbers = list(group)
            if is_reached:
                reached += numbers
            else:
                above = reversed(reached[-CONDITION_LINES_MAX:])
                previous = next((each for each in above if indent(each) < indent(numbers[0])), None)
                yield UnreachedLines(
                    file=name,
                    size=len(numbers),
                    first_line=numbers[0],
                    last_line=numbers[-1],
                    source=[shown(number) for number in numbers[:SOURCE_LINES_SHOWN]],
                    after=shown(previous).strip() if previous else None,
                )


class LcovCommand(LineCounter):
    """Runs the engine's `coverage` command in place of its `run`."""

    advice = f"its `coverage` command must write LCOV to {LCOV_WORD}, with paths of source files in the workspace"

    def __init__(self, workspace: Workspace, command: Sequence[str]) -> None:
        super().__init__(workspace)
        self._command = command

    def instrument(self, launch: Launch, scratch: Path) -> Launch:
        return launch._replace(command=[word.replace(LCOV_WORD, str(scratch / "run.lcov")) for word in self._command])

    def uncounted(self, code: Collection[str]) -> list[str]:
        """The command says which language counts, so only files of the same kinds as the counted ones are missing."""
        suffixes = {Path(name).suffix for name in self._is_reached}
        return sorted(name for name in {*code, *self._absent} - {*self._is_reached} if Path(name).suffix in suffixes)


class PythonTracer(LineCounter):
    """Traces every Python process that a run starts, through a `sitecustomize` module.

    coverage.py is not used, because the original's own Python may lack it, or be too old to import it.
    """

    advice = (
        "no .py file was traced, as when Python is started with -I, -E or -S, or a script replaces PYTHONPATH; "
        "give the engine a `coverage` command that starts it otherwise and writes LCOV"
    )

    def __init__(self, workspace: Workspace, sources: Sequence[str]) -> None:
        """`sources` are the original's Python files. One that no scenario imports is wholly unreached."""
        super().__init__(workspace)
        self._sources = sources

    def instrument(self, launch: Launch, scratch: Path) -> Launch:
        shutil.copyfile(_TRACER, scratch / "sitecustomize.py")
        path = os.pathsep.join(filter(None, [str(scratch), launch.variables.get("PYTHONPATH")]))
        # A program can reach the workspace itself by an absolute path, as an editable install does.
        folders = os.pathsep.join([str(launch.folder.parent), str(self._workspace.root)])
        added = {"PYTHONPATH": path, "LASTRO_TRACED_FOLDERS": folders}
        return launch._replace(variables={**launch.variables, **added})

    def tally(self) -> Tally:
        for name in {*self._sources, *self._neighbours()} - {*self._is_reached}:
            self._is_reached[name] = dict.fromkeys(_lines_with_code((self._workspace.root / name).read_bytes()), False)
        return super().tally()

    def uncounted(self, code: Collection[str]) -> list[str]:
        return sorted(name for name in code if name not in self._is_reached and not is_source_of_a_build(name))

    def _neighbours(self) -> Iterator[str]:
        """The modules beside those that ran, such as plug-ins. A folder that the remake may share is left out."""
        root = self._workspace.root
        shared = {Path(), *(Path(name).parent for name in remake_files(self._workspace))}
        for folder in {Path(name).parent for name in self._is_reached} - shared:
            yield from ((folder / path.name).as_posix() for path in (root / folder).glob("*.py") if path.is_file())


def _lines_with_code(source: bytes) -> list[int]:
    """For a file that never ran. If it does not parse, as with Python 2, all but blanks and comments count."""
    try:
        return [node.lineno for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    except (SyntaxError, ValueError):
        return [number for number, line in enumerate(source.splitlines(), 1) if line.strip()[:1] not in b"#"]
