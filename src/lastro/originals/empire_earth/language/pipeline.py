"""Exports the strings of `Language.dll`, and looks them up for the pipelines whose files refer to them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping

from lastro.originals.empire_earth.language.library import StringLibrary, displayed, read_library, write_library
from lastro.pipelines import File, Output, Parsed, Pipeline

FILE_NAME = "language.dll"
COLUMNS = ("id", "language", "text")


class LanguagePipeline(Pipeline):
    """Language.dll: every string by id and language, to JSON and CSV."""

    name = "language"
    patterns = (FILE_NAME,)

    def parse(self, file: File) -> Parsed:
        return read_library(file.data)

    def write(self, value: StringLibrary) -> bytes:
        return write_library(value)

    def validate(self, file: File) -> Iterator[str]:
        if not file.value.blocks:
            yield "it has no string tables"

    def count(self, file: File) -> Mapping[str, int]:
        return {"strings": sum(1 for _ in file.value.strings())}

    def export(self, file: File, out: Output) -> None:
        rows = sorted(file.value.strings())
        document = {"format": 1, "strings": [dict(zip(COLUMNS, row, strict=True)) for row in rows]}
        # `out.json` refuses a lone surrogate. This writes it as an escape that JSON reads back.
        out.write(".json", f"{json.dumps(document, indent=2, ensure_ascii=False)}\n".encode(errors="backslashreplace"))
        out.csv(".csv", [COLUMNS, *rows])


def related_strings(file: File) -> Mapping[int, str]:
    """The strings by id, for display. Empty if `Language.dll` is missing or broken. The largest language wins."""
    found = file.related(FILE_NAME)
    if found is None or found.pipeline is None or not isinstance(found.value, StringLibrary):
        return {}
    rows = list(found.value.strings())
    counts = Counter(language for _, language, _ in rows)
    rows.sort(key=lambda row: (counts[row[1]], -row[1]))
    return {string_id: displayed(text) for string_id, _, text in rows}
