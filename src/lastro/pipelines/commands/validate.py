"""`lastro pipeline validate`: runs the round-trip check on each file, and writes nothing."""

from pathlib import Path

from lastro.pipelines.batch.parallel import Options, run_batch
from lastro.pipelines.batch.reports import FileReport, ValidationSummary
from lastro.pipelines.batch.round_trip import begin_report, check_round_trip, identify
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.pipeline import File
from lastro.pipelines.registry import PipelineRegistry


def validate(path: Path, options: Options | None = None) -> ValidationSummary:
    """Parse each file under the path, write it back, and compare."""
    options = options or Options()
    selection = open_path(path, options.registry().steps, options.code_page)
    return ValidationSummary.of(list(run_batch(selection, _validate_file, options, "validating"))).require_files(path)


def _validate_file(file: File, registry: PipelineRegistry) -> FileReport | None:
    report = begin_report(file)
    if pipeline := identify(file, report):
        if pipeline.name not in registry.chosen:
            return None
        check_round_trip(file, pipeline, report)
    return report
