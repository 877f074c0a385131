"""The round-trip check of one file: parse it, write it back from its fields, and compare the bytes."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice

import numpy as np

from lastro.core.errors import BadInputError
from lastro.core.names import counted
from lastro.core.plugins import catch_plugin_errors
from lastro.pipelines.batch.reports import ByteDifference, FileReport
from lastro.pipelines.collection_loader import ARCHIVE_NESTING_MAX
from lastro.pipelines.entries import FileEntry
from lastro.pipelines.fields import Field, FormatError
from lastro.pipelines.pipeline import Archive, File, Pipeline, Wrapper

WARNINGS_MAX = 20
COMPARED_BYTES = 2**20


def pipeline_guard() -> AbstractContextManager[None]:
    return catch_plugin_errors("pipeline", BadInputError)


@contextmanager
def recording_errors(report: FileReport) -> Iterator[None]:
    """Store an error in the report instead of raising it, and shorten a long list of warnings."""
    try:
        with pipeline_guard():
            yield
    except BadInputError as error:
        report.ok, report.error = False, str(error)
        report.error_offset = error.offset if isinstance(error, FormatError) else None
    if (more := len(report.warnings) - WARNINGS_MAX) > 1:
        report.warnings[WARNINGS_MAX:] = [f"and {more:,} more"]


def begin_report(file: File) -> FileReport:
    overriding = file.collection.by_name.get(file.name, file.entry)
    is_overridden = (
        overriding is not file.entry and not file.entry.problem and not _is_of_another_format(overriding, file)
    )
    return FileReport(path=file.path, name=file.name, overridden_by=overriding.path if is_overridden else None)


def _is_of_another_format(overriding: FileEntry, file: File) -> bool:
    """Whether the file that overrides a member is not of the member's format. The member is then still exported."""
    with suppress(BadInputError), pipeline_guard():
        return file.collection.open(overriding).pipeline is None and file.pipeline not in (None, file.wrapper)
    return False


def identify(file: File, report: FileReport) -> Pipeline | None:
    """The file's pipeline, which is also noted in the report."""
    with recording_errors(report):
        if file.entry.problem:
            raise BadInputError(file.entry.problem)
        if file.wrapper:
            report.format = report.wrapper = file.wrapper.name
        if pipeline := file.pipeline:
            report.format, report.identical = pipeline.name, False if pipeline.writes_back else None
        return pipeline
    report.identical = False
    return None


def check_round_trip(file: File, pipeline: Pipeline, report: FileReport) -> None:
    with recording_errors(report):
        original = file.stored if isinstance(pipeline, Wrapper) else file.data
        value, fields = file.parsed
        report.size = len(original) - _member_bytes(file, pipeline)
        # Pointers may share a target, which is then counted twice.
        report.opaque_bytes = min(fields.opaque_bytes(), report.size)
        report.warnings = []
        if pipeline.writes_back:
            report.difference = first_difference(original, written := pipeline.write(value), fields)
            report.identical = report.difference is None
            report.warnings += islice(_lost_gaps(original, written, fields), 1) if report.difference else ()
        report.warnings += pipeline.validate(file)
        report.counts = dict(pipeline.count(file))


def _lost_gaps(original: bytes, written: bytes, fields: Field) -> Iterator[str]:
    for path, field in fields.descendants():
        for gap in field.gaps:
            span = slice(gap.offset, gap.offset + gap.size)
            if gap.is_decoded or original[span] != written[span]:
                place = f"offset {gap.offset}{' once decoded' * gap.is_decoded}{f' ({path})' if path else ''}"
                yield f"the layout skips {counted(gap.size, 'byte')} at {place}; keep them with `Opaque`"


def _member_bytes(file: File, pipeline: Pipeline) -> int:
    if not isinstance(pipeline, Archive):
        return 0
    if file.entry.depth >= ARCHIVE_NESTING_MAX:
        raise BadInputError(f"is nested {file.entry.depth} archives deep, so it is not opened; extract it first")
    return sum(member.size for member in pipeline.members(io.BytesIO(file.data), len(file.data)))


def first_difference(original: bytes, written: bytes, fields: Field) -> ByteDifference | None:
    if original == written:
        return None
    offset = next(differing_offsets(original, written))
    ours, theirs = (each[offset] if offset < len(each) else None for each in (original, written))
    return ByteDifference(offset=offset, field=fields.name_at(offset) or "the end", original=ours, written=theirs)


def differing_offsets(original: bytes, written: bytes) -> Iterator[int]:
    shared = min(len(original), len(written))
    for start in range(0, shared, COMPARED_BYTES):
        first, second = (
            np.frombuffer(each, np.uint8, min(COMPARED_BYTES, shared - start), start) for each in (original, written)
        )
        yield from (start + np.flatnonzero(first != second)).tolist()
    if len(original) != len(written):
        yield shared
