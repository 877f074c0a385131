"""Reads the reference tables that say what an interface should show: an engine's own, or an original's export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from lastro.core.documents import StrictModel, check_format, read_document
from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import quote, unknown
from lastro.core.validation import validated
from lastro.lab.ui_driver.hit_testing import normalise_control_name, number_duplicates
from lastro.lab.ui_model import Rectangle
from lastro.ui.rectangles import MODES, resolve

REFERENCE_FILE = "interface.json"
UNKNOWN = "unknown"
"""An export's word for a mode or a kind that it cannot identify. Whatever depends on it is not checked."""


def _check_mode(mode: str) -> str:
    if mode not in (*MODES, UNKNOWN):
        raise ValueError(unknown("mode", mode, MODES))
    return mode


class _Row(StrictModel, extra="ignore"):
    """Unknown keys are ignored, since an export contains much more than is checked."""


class _Edge(_Row):
    mode: Annotated[str, pydantic.AfterValidator(_check_mode)]
    value: float | None


class PositionedRow(_Row):
    """A form or a control in the tables, with its label and edges."""

    label: str
    id: Any = None
    """In an export, its row's position. A mapping names it by this."""
    edges: Annotated[dict[Literal["left", "top", "right", "bottom"], _Edge], pydantic.Field(min_length=4)] | None = None

    def rectangle(self, parent: Rectangle, scale: float) -> Rectangle | None:
        return resolve({name: dict(edge) for name, edge in self.edges.items()}, parent, scale) if self.edges else None


class ControlRow(PositionedRow):
    """A control in the tables. An attribute that is None is not checked."""

    kind: str = UNKNOWN
    text: str | None = None
    hotkey: str | None = None
    visible: bool = True
    """False for one that its form shows only sometimes."""


class FormRow(PositionedRow):
    """A form in the tables."""

    controls: list[ControlRow] = []
    backgrounds: list[PositionedRow] = []


class _Tables(_Row):
    forms: list[FormRow] = pydantic.Field(min_length=1)


@dataclass(frozen=True)
class ReferenceTables:
    """The tables, indexed by normalised label. Labels are unique within their parent."""

    source: str
    forms: Mapping[str, FormRow]

    def controls(self, form: str) -> dict[str, ControlRow]:
        return {normalise_control_name(each.label): each for each in self.forms[normalise_control_name(form)].controls}


def read_reference(path: Path, renames: Sequence[str] = ()) -> ReferenceTables:
    """`path` is a file, or a folder with one at any depth."""
    file = _only_file(path) if path.is_dir() else path
    document = read_document(file)
    with in_file(file):
        forms = _read_forms(document)
    return _indexed(str(file), forms, renames)


def own_reference(tables: Mapping[str, Any], engine: str, renames: Sequence[str] = ()) -> ReferenceTables:
    try:
        forms = _read_forms(dict(tables))
    except BadInputError as error:
        raise EngineError(f"the tables of {engine} are malformed: {error}") from None
    return _indexed(f"the tables of {engine}", forms, renames)


def _only_file(folder: Path) -> Path:
    files = sorted(folder.rglob(REFERENCE_FILE))
    if not files:
        raise BadInputError(
            f"contains no {REFERENCE_FILE}; name the folder that `lastro pipeline run` wrote", file=folder
        )
    if len(files) > 1:
        raise BadInputError(f"contains both {files[0]} and {files[1]}; name one of them", file=folder)
    return files[0]


def _read_forms(document: dict[str, Any]) -> list[FormRow]:
    check_format(document)
    return validated(_Tables, document).forms


def _indexed(source: str, forms: Sequence[FormRow], renames: Sequence[str]) -> ReferenceTables:
    new_labels = dict(map(_split_rename, renames))
    paths = []

    def relabelled(row: Any, label: str, path: str, **changes: Any) -> Any:
        paths.append(path)
        return row.model_copy(update={"label": new_labels.get(normalise_control_name(path), label), **changes})

    indexed = {}
    for form, label in zip(forms, number_duplicates(each.label for each in forms), strict=True):
        names = number_duplicates(each.label for each in form.controls)
        controls = [relabelled(row, name, f"{label}/{name}") for row, name in zip(form.controls, names, strict=True)]
        renamed = relabelled(form, label, label, controls=controls)
        indexed[normalise_control_name(renamed.label)] = renamed
    for old in (each.rpartition("=")[0] for each in renames):
        if normalise_control_name(old) not in map(normalise_control_name, paths):
            raise BadInputError(unknown("form or control", old, paths), file="--rename")
    return ReferenceTables(source, indexed)


def _split_rename(rename: str) -> tuple[str, str]:
    old, _, new = rename.rpartition("=")
    if not old or not new:
        raise BadInputError(f"{quote(rename)} is not a renaming; write FORM=NAME or FORM/CONTROL=NAME", file="--rename")
    return normalise_control_name(old), new
