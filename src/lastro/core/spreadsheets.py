"""CSV that a spreadsheet opens without running anything."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

_GUARDED = ("=", "+", "-", "@", "'")
"""What starts a formula, and the guard itself, so that the guard can be taken off again."""


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def guarded(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_GUARDED) else text


def unguarded(cell: str) -> str:
    """Some spreadsheets save the apostrophe and some do not."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(_GUARDED) else cell
