"""The result of a query, and the paging of long results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

Item = TypeVar("Item")
Document = dict[str, Any]


@dataclass(frozen=True)
class ResultPage:
    """The part of a long result to show: `limit` items, after skipping `skip`."""

    skip: int = 0
    limit: int | None = None

    def of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.skip : None if self.limit is None else self.skip + self.limit]

    @property
    def sql(self) -> str:
        return f"LIMIT {-1 if self.limit is None else self.limit} OFFSET {self.skip}"

    def counts(self, total: int) -> Document:
        return {"total": total, "omitted": total - len(self.of(range(total)))}

    def footer(self, total: int, nouns: str) -> list[str]:
        shown = self.of(range(total))
        if len(shown) == total:
            return []
        if not shown:
            return [f"(there are {total:,} {nouns}, all skipped)"]
        onward = f"; --skip {shown[-1] + 1} shows more" if shown[-1] + 1 < total else ""
        return [f"({nouns} {shown[0] + 1:,} to {shown[-1] + 1:,} of {total:,}{onward})"]


@dataclass(frozen=True)
class QueryResult:
    """The result of a query, as a JSON document and as text."""

    document: Document
    lines: Iterable[str]
    """May be lazy, so that `--json` does not pay for the text."""
    words: list[str] = field(default_factory=list)
    """The arguments after the file that repeat the query. They use addresses, not the user's own names."""


def option(name: str, value: object) -> list[str]:
    """The command-line words for an option, or none if it is not set."""
    if value is None or value is False:
        return []
    return [name] if value is True else [name, str(value)]
