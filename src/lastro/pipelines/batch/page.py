"""Writes the index page of `lastro pipeline run`."""

from collections import defaultdict
from pathlib import Path

from lastro.core.html_pages import write_html
from lastro.pipelines.batch.manifest import Manifest
from lastro.pipelines.export_folder import THUMBNAIL_SUFFIX
from lastro.pipelines.registry import PipelineRegistry


def write_page(manifest: Manifest, registry: PipelineRegistry, path: Path) -> None:
    formats = {total.format for total in manifest.formats}
    suites = [suite for suite in registry.suites.values() if any(step.name in formats for step in suite.steps)]
    by_format = defaultdict(list)
    for report in sorted([*manifest.files, *manifest.unrecognised], key=lambda each: each.name):
        if report.exports:
            by_format[report.format or "copied as they are"].append(report)
    write_html(
        path,
        __package__ or "",
        manifest=manifest,
        title=Path(manifest.source).name,
        suites=suites,
        by_format=sorted(by_format.items()),
        THUMBNAIL_SUFFIX=THUMBNAIL_SUFFIX,
    )
