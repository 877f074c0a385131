"""The schema of a labels file. It is apart from `labels`, so that most queries need not import pydantic."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from lastro.core.documents import StrictModel, WholeNumber, check_format, read_document
from lastro.core.errors import in_file
from lastro.core.names import quote
from lastro.core.validation import validated


class LabelEntry(StrictModel):
    """What the user has said of one address. One that has only a name is written as that name."""

    name: str | None = None
    size: WholeNumber | None = Field(None, ge=1)
    type: str | None = None
    signature: str | None = None
    comment: str | None = None


class FieldEntry(StrictModel):
    """A field of a structure."""

    offset: WholeNumber = Field(ge=0)
    type: str


class StructureEntry(StrictModel):
    """A structure that the user has declared."""

    size: WholeNumber | None = Field(None, ge=1)
    fields: dict[str, FieldEntry] = {}


class LabelsFile(StrictModel):
    """The user's names and structures for one executable. Format 1 had only plain names."""

    format: WholeNumber = Field(1, ge=1)
    file: str = Field("", description="What the binary was called, for readers.")
    names: dict[str, str | LabelEntry] = {}
    structures: dict[str, StructureEntry] = {}

    @field_validator("names")
    @classmethod
    def _check_addresses(cls, names: dict[str, str | LabelEntry]) -> dict[str, str | LabelEntry]:
        seen: set[int] = set()
        for address in names:
            if not re.fullmatch(r"(0[xX]|0)[0-9a-fA-F]{1,15}", address):
                raise ValueError(f"{quote(address)} is not an address; write it as 0x401000")
            if int(address, 16) in seen:
                raise ValueError(f"{quote(address)} is named twice; keep one")
            seen.add(int(address, 16))
        return names


def read_checked(path: Path, newest_format: int) -> dict[str, Any]:
    content = read_document(path)
    with in_file(path):
        check_format(content, newest_format)
        return validated(LabelsFile, content).model_dump(exclude_none=True)
