"""The schema of a labels file. It is apart from `labels`, so that most queries need not import pydantic."""

import re

from pydantic import Field, field_validator

from lastro.core.documents import Document
from lastro.core.names import quote


class LabelsFile(Document):
    """The user's names for the addresses of one executable."""

    file: str = Field("", description="What the binary was called, for readers.")
    names: dict[str, str] = {}

    @field_validator("names")
    @classmethod
    def _check_addresses(cls, names: dict[str, str]) -> dict[str, str]:
        seen: set[int] = set()
        for address in names:
            if not re.fullmatch(r"(0[xX]|0)[0-9a-fA-F]{1,15}", address):
                raise ValueError(f"{quote(address)} is not an address; write it as 0x401000")
            if int(address, 16) in seen:
                raise ValueError(f"{quote(address)} is named twice; keep one")
            seen.add(int(address, 16))
        return names
