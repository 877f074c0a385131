"""The proof for one file: parse it, write it back from its fields, and compare."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

import numpy as np

from lastro.core.errors import BadInputError
from lastro.core.plugins import guard
from lastro.pipelines.collection import File
from lastro.pipelines.collection_loader import ARCHIVE_NESTING_MAX
from lastro.pipelines.entries import Entry
from lastro.pipelines.fields import Field, FormatError
from lastro.pipelines.pipeline import Archive, Pipeline, Wrapper
from lastro.pipelines.reports import Difference, FileReport

WARNINGS_MAX = 20
COMPARED_BYTES = 2**20


def pipeline_guard() -> AbstractContextManager[None]:
    return guard("pipeline", BadInputError)


@contextmanager
def noting_faults(report: FileReport) -> Iterator[None]:
    try:
        with pipeline_guard():
            yield
    except BadInputError as error:
        report.ok, report.error = False, str(error)
        report.error_offset = error.offset if isinstance(error, FormatError) else None
    if (more := len(report.warnings) - WARNINGS_MAX) > 1:
        report.warnings[WARNINGS_MAX:] = [f"and {more:,} more"]


def begin_report(file: File) -> FileReport:
    holder = file.collection.by_name.get(file.name, file.entry)
    is_overridden = holder is not file.entry and not file.entry.problem and not _is_decoy(holder, file)
    return FileReport(path=file.path, name=file.name, overridden_by=holder.path if is_overridden else None)


def _is_decoy(holder: Entry, file: File) -> bool:
    """A loose file that is not even of a member's format does not keep the member from being exported."""
    with suppress(BadInputError), pipeline_guard():
        return file.collection.open(holder).pipeline is None and file.pipeline not in (None, file.wrapper)
    return False


def identify(file: File, report: FileReport) -> Pipeline | None:
    with noting_faults(report):
        if file.entry.problem:
            raise BadInputError(file.entry.problem)
        if file.wrapper:
            report.format = report.wrapper = file.wrapper.name
        if pipeline := file.pipeline:
            report.format, report.identical = pipeline.name, False if pipeline.writes_back else None
        return pipeline
    report.identical = False
    return None


def check(file: File, pipeline: Pipeline, report: FileReport) -> None:
    with noting_faults(report):
        original = file.stored if isinstance(pipeline, Wrapper) else file.data
        value, fields = file.parsed
        report.size, report.opaque_bytes = len(original) - _member_bytes(file, pipeline), fields.opaque_bytes()
        if pipeline.writes_back:
            report.difference = first_difference(original, pipeline.write(value), fields)
            report.identical = report.difference is None
        report.warnings = list(pipeline.validate(file))
        report.counts = dict(pipeline.count(file))


def _member_bytes(file: File, pipeline: Pipeline) -> int:
    if not isinstance(pipeline, Archive):
        return 0
    if file.entry.depth >= ARCHIVE_NESTING_MAX:
        raise BadInputError(f"lies {file.entry.depth} archives deep, so it is not opened; extract it first")
    return sum(member.size for member in pipeline.members(io.BytesIO(file.data), len(file.data)))


def first_difference(original: bytes, written: bytes, fields: Field) -> Difference | None:
    if original == written:
        return None
    offset = next(differing_offsets(original, written))
    ours, theirs = (each[offset] if offset < len(each) else None for each in (original, written))
    return Difference(offset=offset, field=fields.name_at(offset) or "the end", original=ours, written=theirs)


def differing_offsets(original: bytes, written: bytes) -> Iterator[int]:
    shared = min(len(original), len(written))
    for start in range(0, shared, COMPARED_BYTES):
        first, second = (
            np.frombuffer(each, np.uint8, min(COMPARED_BYTES, shared - start), start) for each in (original, written)
        )
        yield from (start + np.flatnonzero(first != second)).tolist()
    if len(original) != len(written):
        yield shared
