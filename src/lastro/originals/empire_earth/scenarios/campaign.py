"""A campaign's list of scenarios: their names in order. The only source does not say whether a count comes first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

from lastro.originals.empire_earth.archives.ssa import Ssa
from lastro.originals.empire_earth.field_types import STRING, STRING_BYTES_MIN
from lastro.pipelines import Counted, File, FormatError, Output, Parsed, Pipeline, Repeated, layout, record

BARE = record(scenarios=Repeated(None, STRING))
COUNTED = record(scenarios=Counted(STRING, STRING_BYTES_MIN))


class CampaignPipeline(Pipeline):
    """The list of scenarios inside a campaign's archive, to JSON."""

    name = "campaign"
    patterns = ("campaigns/*.txt",)

    def is_named(self, file: File) -> bool:
        archive = file.entry.archive
        if archive is None or not re.fullmatch(r"(?i)/campaigns/[^/]*\.txt", file.path.removeprefix(archive.path)):
            return False
        return not Ssa().is_overlay(file.collection.open(archive))

    def recognises(self, file: File) -> bool:
        """The list starts with a small u32, which no text file does, even in UTF-16."""
        return self.is_named(file) and file.head[2:4] == b"\0\0"

    def parse(self, file: File) -> Parsed:
        with suppress(FormatError):
            value, fields = layout.read(COUNTED, file.data)
            return Parsed({"scenarios": value.scenarios, "is_counted": True}, fields)
        value, fields = layout.read(BARE, file.data)
        return Parsed({"scenarios": value.scenarios, "is_counted": False}, fields)

    def write(self, value: Any) -> bytes:
        return layout.write(COUNTED if value["is_counted"] else BARE, value)

    def validate(self, file: File) -> Iterator[str]:
        members = file.collection.members_of(file.entry.archive) if file.entry.archive else []
        present = {_stem(each.path) for each in members if each.name.endswith(".scn")}
        for name in map(file.text, file.value["scenarios"]):
            if _stem(name) not in present:
                yield f"the campaign has no scenario {name!r}"

    def export(self, file: File, out: Output) -> None:
        out.json(".json", {"format": 1, "scenarios": [file.text(name) for name in file.value["scenarios"]]})


def _stem(path: str) -> str:
    return PureWindowsPath(path).name.lower().removesuffix(".scn")
