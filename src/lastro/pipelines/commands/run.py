"""`lastro pipeline run`: validates and exports what has changed since the manifest was written."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.pipelines.collection import File
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.export_folder import Output, remove_exports
from lastro.pipelines.manifest import MANIFEST, PAGE, Manifest
from lastro.pipelines.page import write_page
from lastro.pipelines.parallel import Options, run_batch
from lastro.pipelines.pipeline import Pipeline, Product
from lastro.pipelines.registry import Registry, own_files
from lastro.pipelines.reports import FileReport, Summary, Use
from lastro.pipelines.round_trip import begin_report, check, identify, noting_faults
from lastro.pipelines.scripts import Script


def run(path: Path, out: Path, options: Options | None = None, *, force: bool = False) -> Manifest:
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
        # So that, after a kill, the folder is not taken for one of the inputs.
        Manifest.of_reports([], path, code).write(folder)
    try:
        reports |= ((each.path, each) for each in run_batch(selection, exporter, options, "exporting"))
        Summary.of(list(reports.values())).unless_empty(path)
    finally:
        # After an interruption too, so that the next run goes on from there.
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
            raise BadInputError(f"holds the exports of {earlier.source}; choose another folder", file=out)
        return earlier
    if (_lies_in(out, path) and out.is_dir() and any(out.iterdir())) or out.is_file() or (out / PAGE).exists():
        raise BadInputError("holds files that no run has written; name a new or empty folder", file=out)
    return None


def _lies_in(out: Path, path: Path) -> bool:
    return path.is_dir() and out.resolve().is_relative_to(path.resolve())


def _fingerprint(registry: Registry, options: Options, code_page: str) -> str:
    """Of all that decides the exports, besides the inputs: the code page, and the code and data of the pipelines."""
    digest = hashlib.sha256(code_page.encode())
    files, packages = set(own_files(options.workspace) if options.workspace else ()), {"lastro"}
    for step in registry.steps:
        if isinstance(step, Script):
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
    """By path."""

    def __call__(self, file: File, registry: Registry) -> FileReport | None:
        report = begin_report(file)
        with noting_faults(report):
            if self._is_unchanged(file, report):
                return self.before[file.path].model_copy(update={"skipped": True})
        file.collection.uses = {}
        pipeline = identify(file, report)
        products = [each for each in registry.steps if isinstance(each, Product) and each.is_named(file)]
        due: list[Pipeline | Product] = [pipeline, *products] if pipeline else [*products]
        steps = [each for each in due if each.name in registry.chosen]
        if not steps and (pipeline or not registry.has_all):
            return None
        if pipeline:
            check(file, pipeline, report)
        if report.ok and not report.overridden_by:
            self._export(file, steps, report)
        if steps == due and (pipeline or report.exports):
            with noting_faults(report):
                report.sha256 = file.sha256
        elif steps != due and file.path in self.before:
            # With no hash, it is due again. What the other pipelines made of it stays until then.
            report.exports = self.before[file.path].exports | report.exports
        report.uses = [Use(question=question, answer=answer) for question, answer in file.collection.uses.items()]
        return report

    def _is_unchanged(self, file: File, report: FileReport) -> bool:
        """An export that the user has edited since is left as it is."""
        earlier = self.before.get(file.path)
        if not (earlier and earlier.ok and earlier.sha256 and earlier.sha256 == file.sha256):
            return False
        for use in earlier.uses:
            file.collection.answer(use.question)
        return (
            earlier.overridden_by == report.overridden_by
            and all(file.collection.uses[use.question] == use.answer for use in earlier.uses)
            and all((self.folder / name).is_file() for name in earlier.exports)
        )

    def _export(self, file: File, steps: list[Pipeline | Product], report: FileReport) -> None:
        out = Output(self.folder, file.name, self.inputs, self._earlier_exports)
        with noting_faults(report):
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
