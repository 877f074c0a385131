"""The results of checking files: a report for each, and totals by format. The fields are the manifest's keys."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from lastro.core.errors import BadInputError


class ByteDifference(BaseModel):
    """The first byte at which a file differs from its rewritten copy."""

    offset: int
    field: str
    original: int | None
    """The byte, or None past the end."""
    written: int | None

    def __str__(self) -> str:
        original, written = ("the end" if each is None else f"{each:#04x}" for each in (self.original, self.written))
        return f"first differs at offset {self.offset} ({self.field}): the file has {original}, and the copy {written}"


class Lookup(BaseModel):
    """A lookup of related files, and a digest of its result. If that changes, the file is exported again."""

    question: tuple[str, ...]
    answer: str


class FileReport(BaseModel):
    """The result of checking and exporting one file."""

    path: str
    name: str
    format: str | None = None
    ok: bool = True
    """Whether it was read without an error."""
    identical: bool | None = None
    """Whether writing it back gave the same bytes. None if its pipeline does not write."""
    error: str | None = None
    error_offset: int | None = None
    difference: ByteDifference | None = None
    warnings: list[str] = []
    wrapper: str | None = None
    """The name of its compression layer. If it has one, offsets refer to the unwrapped bytes."""
    overridden_by: str | None = None
    size: int = 0
    """In bytes, unwrapped, and not counting an archive's members."""
    opaque_bytes: int = 0
    counts: dict[str, int] = {}
    sha256: str | None = None
    exports: dict[str, str] = {}
    """The SHA-256 of each export, by its path."""
    uses: list[Lookup] = []
    skipped: bool = False

    @property
    def fault(self) -> str | None:
        return self.error or (str(self.difference) if self.difference else None)


class FormatTotal(BaseModel):
    """The totals of all the files of one format."""

    format: str
    files: int
    ok: int
    identical: int | None
    understood_percent: float | None
    """The share of the parsed bytes that are not opaque. It is rounded down, so that 100 means all."""

    @property
    def has_faults(self) -> bool:
        return self.ok < self.files or self.identical not in (None, self.files)

    @property
    def understood(self) -> str:
        return "" if self.understood_percent is None else f"{self.understood_percent:g}%"

    @property
    def headline(self) -> str:
        if self.identical is None:
            return f"{self.ok:,} of {self.files:,} valid"
        return f"{self.identical:,} of {self.files:,} identical"


def format_totals(reports: Iterable[FileReport]) -> list[FormatTotal]:
    by_format = defaultdict(list)
    for report in reports:
        by_format[report.format or "unreadable"].append(report)
    return [_total(name, each) for name, each in sorted(by_format.items())]


def _total(name: str, reports: Sequence[FileReport]) -> FormatTotal:
    is_written = any(each.identical is not None for each in reports)
    size, opaque = sum(each.size for each in reports), sum(each.opaque_bytes for each in reports)
    return FormatTotal(
        format=name,
        files=len(reports),
        ok=sum(each.ok for each in reports),
        identical=sum(each.ok and bool(each.identical) for each in reports) if is_written else None,
        understood_percent=(size - opaque) * 10_000 // size / 100 if size and is_written else None,
    )


class ValidationSummary(BaseModel):
    """The reports of all files, with totals and a verdict."""

    verdict: str
    formats: list[FormatTotal]
    counts: dict[str, int]
    files: list[FileReport]
    unrecognised: list[FileReport]
    """The files that no pipeline recognises. They do not affect the verdict."""

    @staticmethod
    def of(reports: Iterable[FileReport]) -> "ValidationSummary":
        ordered = sorted(reports, key=lambda report: report.path)
        judged = [each for each in ordered if each.format or each.error]
        counts: Counter[str] = Counter()
        for report in judged:
            counts.update({} if report.overridden_by else report.counts)
        return ValidationSummary(
            verdict="fail" if any(each.fault for each in judged) else "pass",
            formats=format_totals(judged),
            counts=dict(counts),
            files=judged,
            unrecognised=[each for each in ordered if not (each.format or each.error)],
        )

    def require_files(self, path: Path) -> Self:
        if not self.files:
            raise BadInputError(
                "no pipeline recognises a file here; `lastro pipeline survey` groups them by format, and "
                "`lastro pipeline list` shows the pipelines",
                file=path,
            )
        return self
