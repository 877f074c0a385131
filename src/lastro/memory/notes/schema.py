"""The schema of the front matter of findings, questions and fixes. It is typed by hand, so it is read leniently."""

import re
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lastro.core.documents import FORMAT, check_format
from lastro.core.errors import BadInputError
from lastro.core.names import nearest, quote
from lastro.core.validation import validated
from lastro.memory.notes import front_matter
from lastro.memory.notes.claims import absolute_tolerance
from lastro.memory.notes.identifiers import FINDING, FIX, ID, QUESTION, make_id, slug

UNSTATED = "unstated"
_ALIASES = {"topic": "topics", "tags": "topics", "claim": "claims", "file": "files"}
_KIND_FIRST = re.compile(r"(static|runtime|published)(?:[ _-]source)?\s*:\s*(.*)", re.IGNORECASE | re.DOTALL)
_NOTHING = ("", "~", "null", "none")


def _as_list(value: Any) -> Any:
    if isinstance(value, str) and value.strip().lower() in _NOTHING:
        return []
    return value if isinstance(value, list) else [value]


def _comma_list(value: Any) -> Any:
    return [part for each in _as_list(value) for part in (each.split(",") if isinstance(each, str) else [each])]


def _read_id(text: str) -> str:
    if not ID.fullmatch(id_ := text.strip().upper()):
        raise ValueError(f"{quote(text)} is not an id; write one such as F-0212")
    return id_


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("this is empty; write something")
    return " ".join(text.split())


def _lower(value: Any) -> Any:
    return " ".join(value.casefold().split()) if isinstance(value, str) else value


def _named_keys(value: Any) -> Any:
    return {front_matter.key_name(key): inner for key, inner in value.items()} if isinstance(value, dict) else value


Id = Annotated[str, AfterValidator(_read_id)]
Ids = Annotated[list[Id], BeforeValidator(_comma_list)]
Line = Annotated[str, AfterValidator(_one_line)]
Topics = Annotated[
    list[str],
    BeforeValidator(_comma_list),
    AfterValidator(lambda topics: list(dict.fromkeys(filter(None, map(slug, topics))))),
]


class NotePart(pydantic.BaseModel, extra="forbid"):
    """The base of the models nested in a note. Their keys may be in any letter case."""

    _fold_keys = model_validator(mode="before")(staticmethod(_named_keys))


class Evidence(NotePart):
    """How a finding is known: from static analysis, from a run, or from a published source."""

    kind: Annotated[Literal["static", "runtime", "published", "unstated"], BeforeValidator(_lower)] = "unstated"
    detail: Line

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.detail.casefold() in (*_NOTHING, "n/a", "-", "?", "tbd"):
            raise ValueError(f"{quote(self.detail)} is not evidence; say how it is known")
        return self


def _read_evidence(value: Any) -> Any:
    """`runtime: text`, as text or as a key, or text alone, or `kind` with the rest as the detail."""
    if isinstance(value, dict) and all(isinstance(each, str) for each in value.values()):
        parts = _named_keys(value)
        if kind := parts.pop("kind", None):
            return {"kind": re.sub(r"(?i)[ _-]source$", "", kind), "detail": "; ".join(parts.values())}
        value = "; ".join(f"{key}: {text}" for key, text in value.items())
    if not isinstance(value, str):
        return value
    found = _KIND_FIRST.fullmatch(value.strip())
    return {"kind": found[1], "detail": found[2]} if found else {"detail": value}


class Supersession(NotePart):
    """A link to a finding that this one replaces."""

    id: Id
    reason: str = ""


class Claim(NotePart):
    """A measurable value that a finding states. With a scenario and a measure, it can be rerun."""

    quantity: Line
    value: Line
    tolerance: str = "0"
    tuning: Line
    scenario: str | None = None
    measure: str | None = None
    original: str | None = Field(None, description="An engine or a recording. Without one, it runs on the remake.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.scenario) != bool(self.measure):
            raise ValueError("a claim that can be run again needs both 'scenario' and 'measure'; give the other")
        absolute_tolerance(self.value, self.tolerance)
        return self


class Note(pydantic.BaseModel, extra="ignore"):
    """The keys that findings, questions and fixes share. A project may add keys of its own."""

    prefix: ClassVar[str]
    format: int = FORMAT
    id: Id
    title: Line
    topics: Topics = []

    @classmethod
    def of(cls, matter: dict[str, Any]) -> Self:
        content = {_ALIASES.get(key, key): value for key, value in matter.items()}
        if str(content.get("format")).isdecimal():
            check_format({"format": int(str(content["format"])[:9])})
        note = validated(cls, content)
        if note.id[0] != cls.prefix:
            raise BadInputError(f"{note.id} does not start with {cls.prefix}-, as the ids in this folder do", ("id",))
        return note

    @classmethod
    def parse(cls, text: str, path: PurePath) -> tuple[Self, str]:
        """The note and its body. The id may come from the file's name, and the title from the first heading."""
        front_matter.check_merged(text)
        matter, body = front_matter.split(text)
        if matter is None:
            raise BadInputError("it has no front matter; start it with `title:` and more between two lines of ---")
        _check_spelling(matter, cls)
        heading = re.match(r"\s*#+ +(.+)", body)
        implied = {"id": id_in_name(path, cls.prefix) or make_id(cls.prefix, path.stem)}
        return cls.of({**implied, **({"title": heading[1]} if heading else {}), **matter}), body.strip()


class Finding(Note):
    """A fact about the original, with its evidence, status and links."""

    prefix = FINDING
    status: Annotated[Literal["current", "disputed", "superseded", "refuted", "reverted"], BeforeValidator(_lower)] = (
        "current"
    )
    reason: str = ""
    earlier: Annotated[list[str], BeforeValidator(_as_list)] = []
    """The statuses that it has had, with their reasons."""
    evidence: Annotated[list[Annotated[Evidence, BeforeValidator(_read_evidence)]], BeforeValidator(_as_list)] = []
    claims: Annotated[list[Claim], BeforeValidator(_as_list)] = []
    supersedes: Annotated[
        list[Annotated[Supersession, BeforeValidator(lambda each: {"id": each} if isinstance(each, str) else each)]],
        BeforeValidator(_comma_list),
    ] = []
    superseded_by: Ids = []
    partly_superseded_by: Ids = []
    disputed_by: Ids = []
    depends_on: Ids = []
    answers: Ids = []


class Question(Note):
    """An open question about the original."""

    prefix = QUESTION


class FixNote(Note):
    """The record of a measured change."""

    prefix = FIX
    status: Annotated[Literal["accepted", "no effect", "rejected"], BeforeValidator(_lower)]
    reason: str = ""
    scenario: str = ""
    files: Annotated[list[str], BeforeValidator(_as_list)] = []


NOTE_MODELS: dict[str, type[Note]] = {model.prefix: model for model in (Finding, Question, FixNote)}


def id_in_name(path: PurePath, prefix: str) -> str | None:
    found = re.match(rf"{prefix}-[0-9][0-9a-z]{{0,19}}(?![0-9a-z])", path.stem, re.IGNORECASE)
    return found and found[0].upper()


def _check_spelling(matter: dict[str, Any], model: type[Note]) -> None:
    """Refuses a misspelt key, so that `staus: refuted` does not leave a finding current."""
    for key in matter.keys() - model.model_fields.keys() - _ALIASES.keys() - {"date", "source"}:
        absent = [name for name in model.model_fields if name not in matter and abs(len(name) - len(key)) < 2]
        if (meant := nearest(key, absent)) and len(set(key) ^ set(meant)) <= 2 and key[0] == meant[0]:
            raise BadInputError(f"unknown key {quote(key)}; did you mean {meant!r}?")
