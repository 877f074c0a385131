"""`lastro pipeline import`: a new file, from an original and edits to its exports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError, in_file
from lastro.pipelines.batch import Options
from lastro.pipelines.checking import differing_offsets, pipeline_guard
from lastro.pipelines.fields import Field
from lastro.pipelines.opening import open_path

CHANGES_MAX = 20


def import_edits(original: Path, edited: Sequence[Path], out: Path, options: Options) -> dict[str, Any]:
    """The new file is not compressed."""
    file = open_path(original, options.registry().steps, options.code_page).only_file(original)
    refuse_replacing(out, [file.entry.disk, *edited])
    with in_file(original), pipeline_guard():
        fields, pipeline = file.parsed.fields, file.pipeline
    assert pipeline
    for path in edited:
        with in_file(path), pipeline_guard():
            if not path.is_file():
                raise BadInputError("no such file; check the path")
            pipeline.take_edits(file, path)
    with in_file(edited[0]), pipeline_guard():
        written = pipeline.write(file.value)
    with atomic_write(out) as stream:
        stream.write(written)
    changed = _changed_fields(file.data, written, fields)
    return {
        "out": str(out),
        "identical": written == file.data,
        "size_change": len(written) - len(file.data),
        "changed": changed,
    }


def refuse_replacing(out: Path, inputs: Sequence[Path]) -> None:
    if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
        raise BadInputError("is an input, and inputs are never changed; choose another --out", file=out)


def _changed_fields(original: bytes, written: bytes, fields: Field) -> list[str]:
    """The first few. If the size has changed, only the first, as all that follows may have moved."""
    names: dict[str, None] = {}
    for count, offset in enumerate(differing_offsets(original, written)):
        names[fields.name_at(offset) or "the end"] = None
        if len(original) != len(written) or len(names) == CHANGES_MAX or count > CHANGES_MAX**2:
            break
    return list(names)
