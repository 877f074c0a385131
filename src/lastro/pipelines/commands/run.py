"""`lastro pipeline run`: validates and exports what has changed since the manifest was written."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.pipelines.batch.manifest import MANIFEST, PAGE, Manifest
from lastro.pipelines.batch.page import write_page
from lastro.pipelines.batch.parallel import Options, run_batch
from lastro.pipelines.batch.reports import FileReport, Lookup, ValidationSummary
from lastro.pipelines.batch.round_trip import begin_report, check_round_trip, identify, recording_errors
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.copybooks import CopybookPipeline
from lastro.pipelines.export_folder import Output, remove_exports
from lastro.pipelines.pipeline import File, Pipeline, Product
from lastro.pipelines.registry import PipelineRegistry, own_files
from lastro.pipelines.scripts import ScriptPipeline


def run(path: Path, out: Path, options: Options | None = None, *, force: bool = False) -> Manifest:
    """Validate and export the files under `path` into `out`. Unchanged files are skipped, unless `force` is set."""
    options = options or Options()
    registry, folder = options.registry(), out.resolve()
    earlier = _earlier_manifest(path, out)
    selection = open_path(path, registry.steps, options.code_page, without=out)
    code = _fingerprint(registry, options, selection.collection.code_page)
    before = {each.path: each for each in [*earlier.files, *earlier.unrecognised]} if earlier else {}
    if earlier and (force or earlier.code != code):
        before = {name: each.model_copy(update={"sha256": None}) for name, each in before.items()}
    exporter = _Exporter(
        folder, frozenset(each.disk.resolve() for each in selection.entries if not each.archive), before
    )
    reports: dict[str, FileReport] = {}
    if not earlier and _lies_in(out, path):
        # Mark the folder as an output now, so that a killed run does not leave it looking like an input.
        Manifest.of_reports([], path, code).write(folder)
    try:
        reports |= ((each.path, each) for each in run_batch(selection, exporter, options, "exporting"))
        ValidationSummary.of(list(reports.values())).require_files(path)
    finally:
        # Write the manifest after an interruption too, so that the next run can resume.
        present = {entry.path for entry in selection.entries}
        kept = {name: each.model_copy(update={"skipped": True}) for name, each in before.items() if name in present}
        manifest = Manifest.of_reports((kept | reports).values(), path, code)
        if any(each.exports or each.format or each.error for each in reports.values()):
            manifest.write(folder)
            _remove_stale(folder, before, kept | reports)
    write_page(manifest, registry, folder / PAGE)
    return manifest


def _earlier_manifest(path: Path, out: Path) -> Manifest | None:
    if (out / MANIFEST).is_file():
        earlier = Manifest.read(out / MANIFEST)
        if earlier.source != str(path.resolve()) and Path(earlier.source).exists():
            raise BadInputError(f"contains the exports of {earlier.source}; choose another folder", file=out)
        return earlier
    if (_lies_in(out, path) and out.is_dir() and any(out.iterdir())) or out.is_file() or (out / PAGE).exists():
        raise BadInputError("contains files that are not exports; name a new or empty folder", file=out)
    return None


def _lies_in(out: Path, path: Path) -> bool:
    return path.is_dir() and out.resolve().is_relative_to(path.resolve())


def _fingerprint(registry: PipelineRegistry, options: Options, code_page: str) -> str:
    """A digest of all that affects the exports besides the inputs: the code page, and the pipelines' code and data."""
    digest = hashlib.sha256(code_page.encode())
    files, packages = set(own_files(options.workspace) if options.workspace else ()), {"lastro"}
    for step in registry.steps:
        if isinstance(step, ScriptPipeline | CopybookPipeline):
            digest.update(step.entry.model_dump_json().encode())
            files.update(step.own_files())
        elif step.suite in registry.suites:
            packages.add(type(step).__module__.partition(".")[0])
    for module in (Path(sys.modules[name].__file__ or "") for name in packages):
        files.update(module.parent.rglob("*.*") if module.stem == "__init__" else [module])
    for file in sorted(each for each in files if each.is_file() and "__pycache__" not in each.parts):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _remove_stale(folder: Path, before: Mapping[str, FileReport], now: Mapping[str, FileReport]) -> None:
    current = {name for report in now.values() for name in report.exports}
    for report in before.values():
        remove_exports(folder, {name: digest for name, digest in report.exports.items() if name not in current})


@dataclass(frozen=True)
class _Exporter:
    folder: Path
    inputs: frozenset[Path]
    before: Mapping[str, FileReport]
    """The previous run's reports, by path."""

    def __call__(self, file: File, registry: PipelineRegistry) -> FileReport | None:
        report = begin_report(file)
        with recording_errors(report):
            if self._is_unchanged(file, report):
                return self.before[file.path].model_copy(update={"skipped": True})
        file.collection.lookups = {}
        pipeline = identify(file, report)
        products = [each for each in registry.steps if isinstance(each, Product) and each.is_named(file)]
        due: list[Pipeline | Product] = [pipeline, *products] if pipeline else [*products]
        steps = [each for each in due if each.name in registry.chosen]
        if not steps and (pipeline or not registry.has_all):
            return None
        if pipeline:
            check_round_trip(file, pipeline, report)
        if report.ok and not report.overridden_by:
            self._export(file, steps, report)
        if steps == due and (pipeline or report.exports):
            with recording_errors(report):
                report.sha256 = file.sha256
        elif steps != due and file.path in self.before:
            # Without a hash, the next run exports it again. Until then, keep the other pipelines' exports.
            report.exports = self.before[file.path].exports | report.exports
        report.uses = [Lookup(question=question, answer=answer) for question, answer in file.collection.lookups.items()]
        return report

    def _is_unchanged(self, file: File, report: FileReport) -> bool:
        """Whether the file, the results of its lookups and its exports' presence are as before. Edits do not count."""
        earlier = self.before.get(file.path)
        if not (earlier and earlier.ok and earlier.sha256 and earlier.sha256 == file.sha256):
            return False
        for use in earlier.uses:
            file.collection.look_up(use.question)
        return (
            earlier.overridden_by == report.overridden_by
            and all(file.collection.lookups[use.question] == use.answer for use in earlier.uses)
            and all((self.folder / name).is_file() for name in earlier.exports)
        )

    def _export(self, file: File, steps: list[Pipeline | Product], report: FileReport) -> None:
        out = Output(self.folder, file.name, self.inputs, self._earlier_exports)
        with recording_errors(report):
            if not steps and file.collection.is_packed(file.name):
                out.write("", file.data)
            for step in steps:
                out.stem = f"{file.entry.folder}/{step.name}" if isinstance(step, Product) else file.name
                step.export(file, out)
        report.exports = out.written
        report.warnings = list(dict.fromkeys([*report.warnings, *out.warnings]))

    @cached_property
    def _earlier_exports(self) -> dict[str, str]:
        return {name: digest for report in self.before.values() for name, digest in report.exports.items()}
