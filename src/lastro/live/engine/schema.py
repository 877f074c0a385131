"""The scenario's `setup` and commands, as models made from a profile's keys."""

import functools
import operator
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from lastro.core.documents import StrictModel, WholeNumber
from lastro.live.profile.model import EngineTable, Pair, Parameter, SetupSection

MEMBERS_MAX = 10_000
_TYPES: dict[str, Any] = {
    "int": WholeNumber,
    "number": float,
    "bool": bool,
    "any": Any,
    "place": Pair,
    "subjects": str | list[str] | dict[str, str],
}
_GROUP: dict[str, Any] = {
    "tag": (str | None, None),
    "count": (Annotated[WholeNumber, Field(ge=1, le=MEMBERS_MAX)], 1),
    "at": (Pair | None, None),
    "area": (Annotated[list[float], Field(min_length=4, max_length=4)] | None, None),
}


def setup_model(table: EngineTable) -> type[StrictModel]:
    return _model("Setup", {name: _section(name, section) for name, section in table.setup.items()})


def command_model(table: EngineTable) -> Any:
    forms = [
        _model(verb, {"do": (Literal[verb], ...), **_fields(entry.keys)}) for verb, entry in table.commands.items()
    ]
    if len(forms) < 2:
        return forms[0] if forms else _model("Command", {})
    return Annotated[functools.reduce(operator.or_, forms), Field(discriminator="do")]


def _section(name: str, section: SetupSection) -> tuple[Any, Any]:
    entry: Any = _model(name, _fields(section.keys) | (_GROUP if section.shape == "subjects" else {}))
    shapes: dict[str, tuple[Any, Any]] = {
        "one": (entry | None, None),
        "named": (dict[str, entry], {}),
        "subjects": (list[entry], []),
    }
    return shapes[section.shape]


def _fields(keys: Mapping[str, Parameter]) -> dict[str, Any]:
    types = {name: _TYPES.get(key.type, str) for name, key in keys.items()}
    return {
        name: (types[name], ...) if key.is_required else (types[name] | None, key.default) for name, key in keys.items()
    }


def _model(name: str, fields: dict[str, Any]) -> type[StrictModel]:
    return create_model(name, __base__=StrictModel, **fields)
