"""A campaign's list of scenarios: their names in order, with no count.

The members have a prefix that the names lack. The list `campaigns/abc_scenariolist.txt` means `scenarios/abc_x.scn`
by `X.scn`.
"""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from lastro.originals.empire_earth.archives.ssa import Ssa
from lastro.originals.empire_earth.field_types import STRING
from lastro.pipelines import File, Output, Pipeline, Repeated, record
from lastro.pipelines.entries import portable_name

LIST_ENDING = "scenariolist.txt"


class CampaignPipeline(Pipeline):
    """The list of scenarios inside a campaign's archive, to JSON."""

    name = "campaign"
    patterns = ("campaigns/*.txt", f"*_{LIST_ENDING}")
    layout = record(scenarios=Repeated(None, STRING))

    def is_named(self, file: File) -> bool:
        """Outside a campaign's archive, as when one is unpacked, only the game's own form of the name counts."""
        if self.has_name(file.basename):
            return True
        archive = file.entry.archive
        if archive is None or not re.fullmatch(r"(?i)/campaigns/[^/]*\.txt", file.path.removeprefix(archive.path)):
            return False
        return not Ssa().is_overlay(file.collection.open(archive))

    def recognises(self, file: File) -> bool:
        """The list starts with a small u32, which no text file does, even in UTF-16."""
        return self.is_named(file) and file.head[2:4] == b"\0\0"

    def validate(self, file: File) -> Iterator[str]:
        archive = file.entry.archive
        entries = file.collection.members_of(archive) if archive else file.collection.entries
        present = {each.name.rpartition("/")[2] for each in entries if each.name.endswith(".scn")}
        # A loose list that was named alone comes without the scenarios' folder.
        for name in map(file.text, file.value["scenarios"] if archive or present else ()):
            if _member_name(file, name) not in present:
                yield f"the campaign has no scenario {name!r}"

    def export(self, file: File, out: Output) -> None:
        names = [file.text(name) for name in file.value["scenarios"]]
        members = [f"scenarios/{_member_name(file, name)}" for name in names]
        out.json(".json", {"format": 1, "scenarios": names, "members": members})


def _member_name(file: File, listed: str) -> str:
    prefix = file.basename.removesuffix(LIST_ENDING) if file.basename.endswith(LIST_ENDING) else ""
    return prefix + portable_name(PureWindowsPath(listed).name).removesuffix(".scn") + ".scn"
