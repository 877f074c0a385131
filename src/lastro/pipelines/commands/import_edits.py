"""`lastro pipeline import`: builds a new file from an original and edits to its exports."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import describe_missing_path
from lastro.pipelines.batch.parallel import Options
from lastro.pipelines.batch.round_trip import differing_offsets, pipeline_guard
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.export_folder import write_with_backup
from lastro.pipelines.fields import Field, join_names

ELEMENTS_NAMED_BYTES_MAX = 1024
"""In a larger array, such as a picture, the changed elements are not listed one by one."""


def import_edits(original: Path, edited: Sequence[Path], out: Path, options: Options) -> dict[str, Any]:
    """Apply the edits and write the result, uncompressed, to `out`."""
    file = open_path(original, options.registry().steps, options.code_page).only_file(original)
    with in_file(original), pipeline_guard():
        fields, pipeline = file.parsed.fields, file.pipeline
    assert pipeline
    warnings: list[str] = []
    for path in edited:
        with in_file(path), pipeline_guard():
            if not path.is_file():
                raise BadInputError(describe_missing_path("file", path))
            warnings += (f"{path}: {each}" for each in pipeline.take_edits(file, path) or ())
    with in_file(edited[0]), pipeline_guard():
        copy = file.collection.open(file.entry)
        copy.data = pipeline.write(file.value)
        changed = list(_changes(memoryview(file.data), fields, memoryview(copy.data), pipeline.parse(copy).fields, ""))
    written = write_with_backup(out, copy.data, [file.entry.disk, *edited])
    return written | {"identical": not changed, "changed": changed, "warnings": warnings}


def _changes(old: memoryview, before: Field, new: memoryview, after: Field, path: str) -> Iterator[str]:
    """The paths of the changed fields. Fields are paired by name, since one that grows shifts all the later ones."""
    first, second = bytes(old[before.offset :][: before.size]), bytes(new[after.offset :][: after.size])
    if first == second:
        return
    earlier, later = ({part.name: part for part in each.parts()} for each in (before, after))
    for name in earlier | later:
        inner = join_names([path, name])
        if name in earlier and name in later:
            yield from _changes(old, earlier[name], new, later[name], inner)
        else:
            yield f"{inner} ({'added' if name in later else 'removed'})"
    if not (earlier or later):
        offsets = differing_offsets(first, second) if len(first) == len(second) <= ELEMENTS_NAMED_BYTES_MAX else ()
        elements = (before.name_at(before.offset + each).removeprefix(before.name) for each in offsets)
        yield from (path + element for element in dict.fromkeys(elements) or [""])
