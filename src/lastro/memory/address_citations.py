"""Finds the findings that cite an address in an executable."""

import re
from typing import Any

from lastro.memory.index import NoteIndex
from lastro.memory.notes.identifiers import FINDING

_ADDRESS = re.compile(r"(?:(?<![0-9a-z])0x|\bfunction_)([0-9a-f]{1,16})\b", re.IGNORECASE)
_HASH = re.compile(r"--sha256[ =]([0-9a-f]{8,64})", re.IGNORECASE)


def findings_citing(index: NoteIndex, addresses: range, name: str | None, sha256: str) -> list[dict[str, Any]]:
    """Those with one of the addresses, or the user's `name` for it in backticks, unless they cite only other builds."""
    found = []
    for id_ in sorted(each for each in index.notes if each[0] == FINDING):
        details = index.details(id_)
        text = "\n".join([details["title"], details["body"], *details["evidence"]])
        builds = _HASH.findall(text)
        is_cited = any(int(each, 16) in addresses for each in _ADDRESS.findall(text)) or (name and f"`{name}`" in text)
        if is_cited and (not builds or any(sha256.startswith(each.lower()) for each in builds)):
            note, successors = index.notes[id_], list(index.graph.successors.get(id_, ()))
            entry = {"id": id_, "title": details["title"], "status": note.status, "path": note.path}
            found.append(entry | {"superseded_by": successors})
    return found
