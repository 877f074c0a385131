"""The schema of a file of names."""

from typing import Annotated

from pydantic import Field

from lastro.core.documents import Document


class LabelsFile(Document):
    file: str = Field("", description="What the binary was called, for readers.")
    names: dict[Annotated[str, Field(pattern=r"^0[xX][0-9a-fA-F]{1,15}$")], str] = {}
