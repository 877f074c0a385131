"""The manifest of `lastro pipeline run`: which exports were made, from which inputs, and by which code."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from lastro.core import fast_json
from lastro.core.atomic import atomic_write
from lastro.core.documents import check_format
from lastro.core.errors import BadInputError, in_file
from lastro.pipelines.batch.reports import FileReport, ValidationSummary

MANIFEST = "manifest.json"
PAGE = "index.html"


class Manifest(ValidationSummary):
    """The contents of manifest.json."""

    format: int = 1
    source: str
    code: str
    """A digest of the pipelines and the code page."""

    @classmethod
    def of_reports(cls, reports: Iterable[FileReport], source: Path, code: str) -> Self:
        return cls(**dict(ValidationSummary.of(reports)), source=str(source.resolve()), code=code)

    @classmethod
    def read(cls, path: Path) -> Self:
        with in_file(path):
            try:
                content = fast_json.loads(path.read_bytes())
                check_format(content if isinstance(content, dict) else {})
                return cls.model_validate(content)
            except (*fast_json.DECODE_ERRORS, ValidationError):
                raise BadInputError("is damaged, or is not a Lastro manifest; choose another --out") from None

    def write(self, folder: Path) -> None:
        with atomic_write(folder / MANIFEST) as file:
            file.write(self.model_dump_json(indent=1).encode())
