"""A `.civ` file: a custom civilization.

u32 length and the name, with no NUL
u32 count, then a u32 for each bonus: its number in the low 6 bits, and its row of `dbcivilization` above them
"""

from collections.abc import Iterator

from construct import BitsInteger, BitStruct, ByteSwapped

from lastro.pipelines import Counted, File, Opaque, Output, Pipeline, Text, record
from lastro.pipelines.json_values import to_json_value, to_nul

BONUS = ByteSwapped(BitStruct(row=BitsInteger(26), number=BitsInteger(6)))


class CivilizationPipeline(Pipeline):
    """Civilizations: the name and the chosen bonuses, to JSON."""

    name = "civ"
    patterns = ("*.civ",)
    layout = record(name=Text(), bonuses=Counted(BONUS, 4), trailing=Opaque())

    def validate(self, file: File) -> Iterator[str]:
        if file.value.trailing:
            yield f"{len(file.value.trailing):,} bytes follow its bonuses"

    def export(self, file: File, out: Output) -> None:
        name, bonuses = file.text(to_nul(file.value.name)), to_json_value(file.value.bonuses, file.text)
        out.json(".json", {"format": 1, "name": name, "bonuses": bonuses})
