"""The types of the tools' arguments. Validating one keeps its paths in bounds, and dumping it spells it for a command.

Validation takes `Bounds` as its context, and dumping takes a scratch folder.
"""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
    WithJsonSchema,
)

from lastro.core.documents import Model, WholeNumber
from lastro.core.names import find_name, quote
from lastro.lab.scenario.tunings import SUFFIXES
from lastro.live.profile.discovery import FOLDER as PROFILES
from lastro.mcp.workspace_paths import Bounds

WAIT_S_DEFAULT = 300
WAIT_S_MAX = 3_600
Item = TypeVar("Item")


class Located(Model):
    """What every tool takes. The server reads it before the rest, whose paths start from there."""

    workspace: str = Field("", description="Your folder, if you work in another git worktree than the one served.")


class Arguments(Located):
    """Each is named as the command's option or argument is."""

    wait_s: float = Field(WAIT_S_DEFAULT, gt=0, le=WAIT_S_MAX, description="Seconds until the call is given up.")


def about(description: str, **keys: Any) -> Any:
    """An argument. Whether it must be given depends on the action."""
    return Field(None, description=description, **keys)


def _bounded(admit: Callable[[Bounds, Any], Any]) -> AfterValidator:
    def validate(given: Any, info: ValidationInfo) -> Any:
        assert isinstance(info.context, Bounds)
        return admit(info.context, given)

    return AfterValidator(validate)


def _source(bounds: Bounds, given: str) -> str:
    """An engine's name wins over a folder's, so `./NAME` must not become `NAME`."""
    if find_name(given, bounds.workspace.settings.engines):
        return given
    path = bounds.admit_tree(given)
    return path if path == given or Path(path).is_absolute() else f"./{path}"


def _tuning(bounds: Bounds, given: str) -> str:
    name = bounds.admit(given) if given.lower().endswith(SUFFIXES) else given
    return bounds.admit_name(name, bounds.workspace.tunings)


def _profile(bounds: Bounds, given: str) -> str:
    return bounds.admit(given) if given.lower().endswith(".toml") else bounds.admit_name(given, bounds.root / PROFILES)


def _program(bounds: Bounds, given: str) -> str:
    """A whole path, since a bare name would be looked for on PATH."""
    return str(bounds.root / bounds.admit(given))


def _setting(bounds: Bounds, given: str) -> str:
    """A profile may hand its setting to the program as a path."""
    bounds.admit(given)
    return given


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, int | float) else value


def _check_key(key: str) -> str:
    if not key or "=" in key:
        raise ValueError(f"{quote(key)} cannot be a key; give a name without '='")
    return key


def _file_of(text: str, info: SerializationInfo) -> str:
    assert isinstance(info.context, Path)
    with NamedTemporaryFile(dir=info.context, delete=False) as file:
        file.write(text.encode())
    return file.name


def _spell_body(text: str, info: SerializationInfo) -> str:
    """Always through a file, so that text which starts with `@` names none, and long text fits."""
    return f"@{_file_of(text, info)}"


def _spell_files(texts: dict[str, str], info: SerializationInfo) -> list[str]:
    return [f"{path}={_file_of(text, info)}" for path, text in texts.items()]


def _spell_overrides(values: dict[str, Any]) -> list[str]:
    return [f"{path}={json.dumps(value)}" for path, value in values.items()]


def _spell_settings(values: dict[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in values.items()]


Many = Annotated[list[Item], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
Count = Annotated[WholeNumber, Field(ge=0), WithJsonSchema({"type": "integer", "minimum": 0})]
Word = Annotated[str, BeforeValidator(_as_text), WithJsonSchema({"type": ["string", "number"]})]
Body = Annotated[str, PlainSerializer(_spell_body)]

_Filled = Annotated[str, Field(min_length=1)]
Place = Annotated[_Filled, _bounded(Bounds.admit)]
"""A file, or a folder that is not opened."""
Tree = Annotated[_Filled, _bounded(Bounds.admit_tree)]
Source = Annotated[_Filled, _bounded(_source)]
Tuning = Annotated[_Filled, _bounded(_tuning)]
Profile = Annotated[_Filled, _bounded(_profile)]
Program = Annotated[_Filled, _bounded(_program)]

_Key = Annotated[str, AfterValidator(_check_key)]
Files = Annotated[dict[_Key, str], PlainSerializer(_spell_files)]
Overrides = Annotated[dict[_Key, Any], PlainSerializer(_spell_overrides)]
ProfileSettings = Annotated[dict[_Key, Annotated[Word, _bounded(_setting)]], PlainSerializer(_spell_settings)]
