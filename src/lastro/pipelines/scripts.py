"""Runs a user's existing export and validation scripts as a pipeline."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lastro.core.errors import BadInputError
from lastro.core.processes.child import describe_exit, describe_tail, start_child
from lastro.core.workspace import PipelineEntry
from lastro.pipelines.copybooks import CopybookPipeline
from lastro.pipelines.export_folder import Output
from lastro.pipelines.fields import Field
from lastro.pipelines.pipeline import File, Parsed, Pipeline


def declared_pipeline(name: str, entry: PipelineEntry, root: Path) -> "ScriptPipeline | CopybookPipeline":
    return (CopybookPipeline if entry.copybook else ScriptPipeline)(name, entry, root)


class ScriptPipeline(Pipeline):
    """The pipeline for one `[pipelines.NAME]` table of lastro.toml that has commands."""

    writes_back = False

    def __init__(self, name: str, entry: PipelineEntry, root: Path) -> None:
        self.name, self.patterns, self.suite = name, entry.patterns, entry.suite
        self.entry, self._root = entry, root

    @property
    def summary(self) -> str:
        return " ".join(self.entry.export or self.entry.validate_ or ())

    def own_files(self) -> list[Path]:
        words = [*(self.entry.export or ()), *(self.entry.validate_ or ())]
        return [self._root / word for word in words if os.path.isfile(self._root / word)]  # noqa: PTH113 - a word may be too long for a path

    def parse(self, file: File) -> Parsed:
        return Parsed(file.data, Field("", 0, len(file.data), file.data, is_opaque=True))

    def validate(self, file: File) -> Iterable[str]:
        if self.entry.validate_:
            with self._run(self.entry.validate_, "validate", file):
                pass
        return ()

    def export(self, file: File, out: Output) -> None:
        if self.entry.export:
            with self._run(self.entry.export, "export", file) as made:
                for path in sorted(each for each in made.rglob("*") if each.is_file()):
                    out.write(f".out/{path.relative_to(made).as_posix()}", path.read_bytes())

    @contextmanager
    def _run(self, words: Sequence[str], key: str, file: File) -> Iterator[Path]:
        """Run the command on a copy of the file, so that it cannot change the input. Yield its output folder."""
        with TemporaryDirectory() as scratch:
            copy, made = Path(scratch, "in", file.basename), Path(scratch, "out")
            for folder in (copy.parent, made):
                folder.mkdir()
            copy.write_bytes(file.data)
            words = words if any("{input}" in word for word in words) else [*words, "{input}"]
            words = [word.replace("{out}", str(made)).replace("{input}", str(copy)) for word in words]
            with start_child(words, key, cwd=self._root) as child:
                if (status := child.wait(self.entry.timeout_s)) != 0:
                    how = f"ran for over {self.entry.timeout_s:g} s" if status is None else describe_exit(status)
                    raise BadInputError(f"the command {key!r} failed: {how}{describe_tail(child, 'output')}")
            yield made
