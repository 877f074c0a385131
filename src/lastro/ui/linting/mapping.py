"""An engine's mapping: which of its controls stands for which of an original's, and which differences are deliberate.

A remake rarely has the original's labels or layout, so the mapping names the original's rows by their ids. Every
loosening in it has a reason, which the result repeats.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import pydantic

from lastro.core.documents import StrictModel
from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import unknown
from lastro.core.validation import validated
from lastro.ui.linting.reference import FormRow, PositionedRow, ReferenceTables

MAPPING_KEY = "mapping"
Difference = Literal["missing", "kind", "text", "misplaced"]


class MappingEntry(StrictModel):
    """What one form, background or control of the original has become."""

    ours: str | None = None
    """FORM or FORM/CONTROL, where a text or a title may stand for the name. None if the engine has nothing for it."""
    accept: dict[Difference, str] = {}
    """For each deliberate difference, a key of `reasons`."""


class ControlMapping(StrictModel):
    """The whole mapping. `forms`, `backgrounds` and `controls` are by the original's id."""

    size: list[pydantic.PositiveInt] = pydantic.Field(min_length=2, max_length=2)
    """The window's size at which places are compared."""
    within_percent: float = pydantic.Field(0, ge=0, le=100)
    """How far apart two centres may be, as a share of the window's width and height. At 0, the edges are compared."""
    kinds: dict[str, list[str]] = {}
    """For a kind of the original, the engine's kinds that count as the same."""
    accept: dict[Difference, str] = {}
    """Differences that are deliberate everywhere."""
    reasons: dict[str, str] = {}
    forms: dict[str, MappingEntry] = {}
    backgrounds: dict[str, MappingEntry] = {}
    controls: dict[str, MappingEntry] = pydantic.Field(min_length=1)

    @pydantic.model_validator(mode="after")
    def _check_reasons(self) -> Self:
        for accept in (self.accept, *(entry.accept for _, entry in self.entries())):
            for key in accept.values():
                if key not in self.reasons:
                    raise ValueError(unknown("reason", key, self.reasons))
        return self

    def entries(self) -> Iterator[tuple[str, MappingEntry]]:
        """Each entry, with the name of the original's row, such as "control 250"."""
        for noun, entries in (("form", self.forms), ("background", self.backgrounds), ("control", self.controls)):
            yield from ((f"{noun} {number}", entry) for number, entry in entries.items())

    def fits(self, reference: ReferenceTables) -> bool:
        """Whether the reference is of the original that it was written for: it has most of the ids."""
        rows = rows_by_id(reference)
        found = [name in rows for name, _ in self.entries()]
        return 2 * sum(found) > len(found)


@dataclass(frozen=True)
class OriginalRow:
    """A row of the reference, with its form unless it is one."""

    row: PositionedRow
    form: FormRow | None


def rows_by_id(reference: ReferenceTables) -> dict[str, OriginalRow]:
    rows = {}
    for form in reference.forms.values():
        rows[f"form {form.id}"] = OriginalRow(form, None)
        rows |= {f"background {each.id}": OriginalRow(each, form) for each in form.backgrounds}
        rows |= {f"control {each.id}": OriginalRow(each, form) for each in form.controls}
    return rows


def read_mapping(tables: Mapping[str, Any], engine: str) -> ControlMapping | None:
    try:
        return validated(ControlMapping, tables[MAPPING_KEY]) if MAPPING_KEY in tables else None
    except BadInputError as error:
        raise EngineError(f"the mapping of {engine} is malformed: {error}") from None
