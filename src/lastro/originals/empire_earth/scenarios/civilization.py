"""A `.civ` file: a civilization.

    u32 length and the name, with no NUL
    u32 count, then a u32 code for each bonus

A code has the bonus's number in its low 6 bits. Those above count the live rows of `dbcivilization` from 0, so they
are not the row's position. In the one public copy of the game's files, four have lost the length of their name.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

from construct import Bytes, Container, ExprAdapter, Int32ul, this

from lastro.originals.empire_earth.tables.table import related_table
from lastro.pipelines import (
    BadInputError,
    Counted,
    File,
    FormatError,
    Opaque,
    Output,
    Parsed,
    Pipeline,
    Text,
    layout,
    record,
)
from lastro.pipelines.json_values import to_json_value, to_nul

NUMBERS = 64
FILLER_ROWS = 0, 13
_PRINTABLE = re.compile(rb"[\x20-\x7e\xa0-\xff]+")


def _bonus_of(code: int) -> Container:
    row, number = divmod(code, NUMBERS)
    for filler in FILLER_ROWS:
        row += row >= filler
    return Container(row=row, number=number)


def _code_of(bonus: Any) -> int:
    row, number = int(bonus["row"]), int(bonus["number"])
    if row in FILLER_ROWS or row < 0 or not 0 <= number < NUMBERS:
        raise BadInputError(f"cannot be written: no code stands for bonus {number} of row {row}")
    return (row - sum(filler < row for filler in FILLER_ROWS)) * NUMBERS + number


_BONUSES = Counted(ExprAdapter(Int32ul, lambda code, _: _bonus_of(code), lambda bonus, _: _code_of(bonus)), 4)
WHOLE = record(name=Text(), bonuses=_BONUSES, trailing=Opaque())
WITHOUT_LENGTH = record(name=Bytes(this._params.name_bytes), bonuses=_BONUSES)


class CivilizationPipeline(Pipeline):
    """Civilizations: the name and the chosen bonuses, to JSON."""

    name = "civ"
    patterns = ("*.civ",)

    def parse(self, file: File) -> Parsed:
        try:
            return Parsed(*layout.read(WHOLE, file.data))
        except FormatError:
            name = _PRINTABLE.match(file.data)
            # The first byte of a count from 32 up is printable too.
            for name_bytes in (name.end(), name.end() - 1) if name and name.end() > 1 else ():
                with suppress(FormatError):
                    value, fields = layout.read(WITHOUT_LENGTH, file.data, name_bytes=name_bytes)
                    return Parsed(Container(value, lacks_length=True), fields)
            raise

    def write(self, value: Any) -> bytes:
        if value.get("lacks_length"):
            return layout.write(WITHOUT_LENGTH, value, name_bytes=len(value["name"]))
        return layout.write(WHOLE, value)

    def validate(self, file: File) -> Iterator[str]:
        if file.value.get("lacks_length"):
            yield "it starts with its name and not the name's length, so the game may not read it"
        elif file.value.trailing:
            yield f"{len(file.value.trailing):,} bytes follow its bonuses"
        if (listed := _listed_checksum(file)) not in (None, own := _checksum(file.value)):
            yield f"its checksum is {own}, and dbpremadecivs has {listed} for it"

    def export(self, file: File, out: Output) -> None:
        name, bonuses = file.text(to_nul(file.value.name)), to_json_value(file.value.bonuses, file.text)
        out.json(".json", {"format": 1, "name": name, "bonuses": bonuses})


def _checksum(civilization: Any) -> int:
    return (sum(civilization.name) + len(civilization.bonuses) + sum(map(_code_of, civilization.bonuses))) % 2**32


def _listed_checksum(file: File) -> int | None:
    """The checksum that `dbpremadecivs` has for a ready-made civilization. None for any other."""
    table = related_table(file, "dbpremadecivs")
    for row in table.rows[table.live()] if table else ():
        name = PureWindowsPath(file.text(to_nul(row["civ_file"]))).name.lower()
        if file.basename in (name, f"{name}.civ"):
            return int(row["checksum"]) % 2**32
    return None
