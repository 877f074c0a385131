"""The pydantic type of a tool's argument, derived from the click parameter that it stands for.

Validating a value confines its paths to the workspace, and takes a `PathGuard` as its context. Serialising a value
gives the words for the command line, and takes a scratch folder as its context.
"""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Any, Literal, TypeVar

import click
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
    WithJsonSchema,
)

from lastro.core.documents import StrictModel, WholeNumber
from lastro.core.names import find_name, quote
from lastro.lab.scenario.tunings import SUFFIXES
from lastro.live.profile.discovery import FOLDER as PROFILES
from lastro.mcp import declarations
from lastro.mcp.workspace_paths import PathGuard

WAIT_S_DEFAULT = 300
WAIT_S_MAX = 3_600
Item = TypeVar("Item")


class ToolArguments(StrictModel):
    """What every tool takes. The server reads `workspace` first, since the other arguments' paths start from it."""

    workspace: str = Field("", description="Your folder, if you work in another git worktree than the one served.")


class CommandArguments(ToolArguments):
    """What every tool that runs a command takes."""

    wait_s: float = Field(WAIT_S_DEFAULT, gt=0, le=WAIT_S_MAX, description="Seconds until the call is given up.")


def argument_type(parameter: click.Parameter) -> Any:
    """Raises `TypeError` for a parameter that a tool cannot express."""
    if parameter.type in _COLLECTIONS:
        return _COLLECTIONS[parameter.type]
    if parameter.nargs > 1 or parameter.secondary_opts:
        raise TypeError(f"a tool cannot express {parameter.opts[0]}; list it in the offer's `withheld`")
    if isinstance(parameter, click.Option) and parameter.is_flag:
        return bool
    item = _value_type(parameter)
    return _OneOrMany[item] if parameter.multiple or parameter.nargs == -1 else item  # type: ignore[valid-type]


def argument_note(parameter: click.Parameter) -> str:
    """What an agent is told after the help, where the argument has another form than on the command line."""
    return _NOTES.get(parameter.type, "")


def _whole_number(minimum: int) -> Any:
    return Annotated[WholeNumber, Field(ge=minimum), WithJsonSchema({"type": "integer", "minimum": minimum})]


def _value_type(parameter: click.Parameter) -> Any:
    match kind := parameter.type:
        case _ if kind in _VALUES:
            return _VALUES[kind]
        case click.Path():
            return _Tree if kind.dir_okay else _File
        case click.Choice():
            return Literal[tuple(kind.choices)]
        case click.IntRange(min=int(minimum)):
            return _whole_number(minimum + kind.min_open)
        case click.types.IntParamType():
            return WholeNumber
        case click.types.FloatParamType():
            return float
    raise TypeError(f"a tool has no type for {parameter.opts[0]}; add one here, or list it in the offer's `withheld`")


def _guarded(validate_path: Callable[[PathGuard, Any], Any]) -> AfterValidator:
    def validate(given: Any, info: ValidationInfo) -> Any:
        assert isinstance(info.context, PathGuard)
        return validate_path(info.context, given)

    return AfterValidator(validate)


def _validate_engine_or_folder(guard: PathGuard, given: str) -> str:
    """An engine's name wins over a folder's, so `./NAME` must not become `NAME`."""
    if find_name(given, guard.workspace.settings.engines):
        return given
    path = guard.validate_tree(given)
    return path if path == given or Path(path).is_absolute() else f"./{path}"


def _validate_tuning(guard: PathGuard, given: str) -> str:
    name = guard.validate_path(given) if given.lower().endswith(SUFFIXES) else given
    return guard.validate_name(name, guard.workspace.tunings)


def _validate_profile(guard: PathGuard, given: str) -> str:
    """`live start` takes a program's path too."""
    if given.lower().endswith((".toml", ".exe")) or "/" in given or "\\" in given:
        return guard.validate_path(given)
    return guard.validate_name(given, guard.root / PROFILES)


def _validate_program(guard: PathGuard, given: str) -> str:
    """Returns an absolute path, since a bare name would be looked for on PATH."""
    return str(guard.root / guard.validate_path(given))


def _validate_setting(guard: PathGuard, given: str) -> str:
    """A profile may pass a setting to the program as a path."""
    guard.validate_path(given)
    return given


def _validate_key(key: str) -> str:
    if not key or "=" in key:
        raise ValueError(f"{quote(key)} cannot be a key; give a name without '='")
    return key


def _number_as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, int | float) else value


def _write_scratch_file(text: str, info: SerializationInfo) -> str:
    assert isinstance(info.context, Path)
    with NamedTemporaryFile(dir=info.context, delete=False) as file:
        file.write(text.encode())
    return file.name


def _body_word(text: str, info: SerializationInfo) -> str:
    """A body always goes through a file, so that text which starts with `@` names no file, and long text fits."""
    return f"@{_write_scratch_file(text, info)}"


def _example_words(texts: dict[str, str], info: SerializationInfo) -> list[str]:
    return [f"{path}={_write_scratch_file(text, info)}" for path, text in texts.items()]


def _override_words(values: dict[str, Any]) -> list[str]:
    return [f"{path}={json.dumps(value)}" for path, value in values.items()]


def _setting_words(values: dict[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in values.items()]


_OneOrMany = Annotated[list[Item], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
_NumberOrText = Annotated[str, BeforeValidator(_number_as_text), WithJsonSchema({"type": ["string", "number"]})]
_NotEmpty = Annotated[str, Field(min_length=1)]
_File = Annotated[_NotEmpty, _guarded(PathGuard.validate_path)]
_Tree = Annotated[_NotEmpty, _guarded(PathGuard.validate_tree)]
_Key = Annotated[str, AfterValidator(_validate_key)]
_Setting = Annotated[_NumberOrText, _guarded(_validate_setting)]

_VALUES: dict[object, Any] = {
    click.STRING: str,
    declarations.NUMBER_OR_TEXT: _NumberOrText,
    declarations.BODY: Annotated[str, PlainSerializer(_body_word)],
    declarations.UNOPENED_PATH: _File,
    declarations.ENGINE_OR_FOLDER: Annotated[_NotEmpty, _guarded(_validate_engine_or_folder)],
    declarations.TUNING: Annotated[_NotEmpty, _guarded(_validate_tuning)],
    declarations.PROFILE: Annotated[_NotEmpty, _guarded(_validate_profile)],
    declarations.PROGRAM: Annotated[_NotEmpty, _guarded(_validate_program)],
}
"""The type of one value, by click's type. A parameter that may be repeated takes a list of them."""
_COLLECTIONS: dict[object, Any] = {
    declarations.SENTENCE: str,
    declarations.OVERRIDE: Annotated[dict[_Key, Any], PlainSerializer(_override_words)],
    declarations.PROFILE_SETTING: Annotated[dict[_Key, _Setting], PlainSerializer(_setting_words)],
    declarations.EXAMPLE_FILE: Annotated[dict[_Key, str], PlainSerializer(_example_words)],
}
"""The types that stand for all the values of a repeated parameter."""
_NOTES: dict[object, str] = {
    declarations.OVERRIDE: 'An object, by path: {"pump.rate": 2}.',
    declarations.PROFILE_SETTING: 'An object, by name: {"seed": 7}.',
}
