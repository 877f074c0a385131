"""`lastro pipeline validate`."""

from pathlib import Path

from lastro.pipelines.collection import File
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.parallel import Options, run_batch
from lastro.pipelines.registry import Registry
from lastro.pipelines.reports import FileReport, Summary
from lastro.pipelines.round_trip import begin_report, check, identify


def validate(path: Path, options: Options | None = None) -> Summary:
    """Parse each file under the path, write it back, and compare."""
    options = options or Options()
    selection = open_path(path, options.registry().steps, options.code_page)
    return Summary.of(list(run_batch(selection, _validate_file, options, "validating"))).unless_empty(path)


def _validate_file(file: File, registry: Registry) -> FileReport | None:
    report = begin_report(file)
    if pipeline := identify(file, report):
        if pipeline.name not in registry.chosen:
            return None
        check(file, pipeline, report)
    return report
