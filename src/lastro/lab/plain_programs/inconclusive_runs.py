"""Finds the reasons why a run in a private folder may not show what the workspace's program does for its users."""

import os
import re
import shutil
import site
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from lastro.core.file_tree import digest_of_file, stamp_of
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.plain_programs.first_run import FirstRun
from lastro.lab.program_output import HIDDEN_FILES, OWN_CODE
from lastro.lab.provenance.engine_files import (
    TRANSPILED_SUFFIXES,
    files_named_by_engine,
    files_withheld_from,
    is_code,
    is_compiled,
    is_installed,
    matches_any,
    read_start,
)

_NAMES_GIT = re.compile(rb"git(?<![\w.-]git)[\s\"'\0]")
_NEEDS_NO_REPOSITORY = re.compile(rb" start .* (init|clone|--no-index|--version|version)\b")
_GIT_TRACE = "~/git-trace"
_IMPORTED = re.compile(rb"(?:import|from|-m) +(\w{1,80})")
_MADE_BY_INSTALLING = "_version.py"


class InconclusiveChecks:
    """The checks that may keep one run's output from counting as a pass."""

    def __init__(self, first: FirstRun) -> None:
        self._runner, self._given, self._first, self._code = first.runner, first.given, first.result, first.code
        self._run, self._workspace, self._root = first.run_again, first.runner.workspace, first.runner.workspace.root

    def find(self, written_outside: Sequence[str]) -> dict[str, str]:
        """What the program does, by subject: a value of `ignore`, a written file's full path, or `OWN_CODE`."""
        found = dict(self._repeated_writes([name for name in written_outside if name.startswith("/")]))
        if self._uses_the_repository():
            found[HIDDEN_FILES] = (
                "runs git, and its copy of the workspace has no repository; let the command make one, or add "
                f'`ignore = ["{HIDDEN_FILES}"]`'
            )
        if self._runner.engine not in self._workspace.originals:
            checks = self._full_paths_to_the_original, self._outdated_installed_copies, self._ignored_code
            if doubt := next((each for check in checks for each in check()), None):
                found[OWN_CODE] = doubt
        return found

    def _repeated_writes(self, names: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Another process may have changed a file during one run, but hardly during each of two."""
        before = list(map(_stamp, names))
        if names and self._run(self._given):
            for name in (name for name, stamp in zip(names, before, strict=True) if _stamp(name) != stamp):
                remedy = f'give it a relative path, or add `ignore_files = ["{name}"]`'
                yield name, f"writes {name}, which is outside its copy and cannot be compared; {remedy}"

    def _uses_the_repository(self) -> bool:
        if not (_NAMES_GIT.search(self._code) and self._is_in_repository()):
            return False
        result = self._run(replace(self._given, variables={"GIT_TRACE2": _GIT_TRACE}))
        trace = result.output.files.get(_GIT_TRACE) if result else None
        return bool(trace and not _NEEDS_NO_REPOSITORY.search(trace.content))

    def _is_in_repository(self) -> bool:
        return any((folder / ".git").exists() for folder in (self._root, *self._root.parents))

    def _full_paths_to_the_original(self) -> Iterator[str]:
        """A full path in the command or a variable is redirected to the copy, but one in the code cannot be."""
        root, entry = os.fsencode(self._root), self._runner.entry
        if root not in self._code:
            return
        redirected = os.fsencode(" ".join([*entry.program, *entry.env.values()]))
        code = re.sub(rb"(?m)^[ \t]*(#|//).*", b"", self._code.removeprefix(redirected))
        for name in files_withheld_from(self._workspace, self._runner.engine):
            if re.search(re.escape(root + b"/" + os.fsencode(name)) + rb"(?![\w.-])", code):
                yield f"names the original's {name} by its full path; remove that, or list the file in `uses`"

    def _outdated_installed_copies(self) -> Iterator[str]:
        """A Python package of the workspace that the run imports, but from a copy that has other code."""
        entry, read = self._runner.entry, self._first.read
        program = Path(shutil.which(entry.program[0]) or self._root / entry.program[0])
        launcher = b"" if is_compiled(program) else read_start(program)
        modules = sorted({each.decode() for each in _IMPORTED.findall(self._code + launcher)})
        libraries = self._library_folders(program) if modules else []
        for module in modules:
            having = [each for each in libraries if (each / module).is_dir() or (each / f"{module}.py").is_file()]
            for folder, base in product(having, (self._root, self._root / "src")):
                files = [each for each in (base / f"{module}.py", *(base / module).rglob("*.py")) if each.is_file()]
                if read is None or any(self._workspace.name_of(each) in read for each in files):
                    continue
                for file, copy in ((each, folder / each.relative_to(base)) for each in files):
                    if copy.is_file() and digest_of_file(copy) != digest_of_file(file):
                        remedy = f'install it again, or add `env.PYTHONPATH = "{self._workspace.name_of(base)}"`'
                        yield f"runs {copy}, which differs from {self._workspace.name_of(file)}; {remedy}"

    def _library_folders(self, program: Path) -> list[Path]:
        listed = self._runner.entry.env.get("PYTHONPATH", os.environ.get("PYTHONPATH", "")).split(os.pathsep)
        prefixes = program.parent.parent, Path(site.getuserbase())
        patterns = "lib/python*/site-packages", "Lib/site-packages"
        installed = (each for prefix in prefixes for pattern in patterns for each in prefix.glob(pattern))
        return [*(self._root / each for each in listed if each), *installed]

    def _ignored_code(self) -> Iterator[str]:
        """Source that a committed remake loads, and that no other checkout would have."""
        entry, root = self._runner.entry, self._root
        named = files_named_by_engine(self._workspace, entry)
        loaded = [
            name
            for name in self._first.read or ()
            if not (name in named or name.startswith("../") or is_installed(name) or matches_any(name, entry.uses))
            and not name.endswith((*TRANSPILED_SUFFIXES, _MADE_BY_INSTALLING))
            and is_code(root / name)
            and not (is_compiled(root / name) or (root / name.partition("/")[0] / "pyvenv.cfg").is_file())
        ]
        if entry.build or not (loaded and self._is_in_repository()):
            return
        ignored = _ignored_by_git(root, [WORKSPACE_FILE, *named[:1], *loaded])
        if ignored and ignored[0] in loaded:
            remedy = "commit it, give the engine a `build` that makes it, or list it in `uses`"
            yield f"needs {ignored[0]}, which git ignores, so no other checkout has it; {remedy}"


def _stamp(path: str) -> tuple[int, ...] | None:
    with suppress(OSError):
        return stamp_of(Path(path).stat())
    return None


def _ignored_by_git(root: Path, names: Sequence[str]) -> list[str]:
    """In the order given."""
    with suppress(OSError):
        listed = b"\0".join(map(os.fsencode, names))
        command = ["git", "check-ignore", "-z", "--stdin"]
        done = subprocess.run(command, cwd=root, input=listed, capture_output=True, check=False)
        return [os.fsdecode(each) for each in done.stdout.split(b"\0") if each]
    return []
