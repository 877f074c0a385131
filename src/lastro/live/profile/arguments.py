"""Binds arguments, typed by a user or computed by an expression, to a command's or a function's parameters."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import counted, quote
from lastro.live.profile.model import Parameter

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def whole_number(value: Any) -> int:
    if isinstance(value, str):
        return int(value, 16 if "x" in value.lower() else 10)
    return int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)


def number(value: Any) -> float:
    try:
        return whole_number(value)
    except (ValueError, TypeError):
        if not math.isfinite(float(value)):
            raise ValueError from None
        return float(value)


PARAMETER_TYPES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "int": ("a whole number", whole_number),
    "ints": ("whole numbers", lambda values: [whole_number(value) for value in values]),
    "number": ("a number", number),
    "bool": ("true or false", lambda value: _TRUTHS[value.lower()] if isinstance(value, str) else bool(value)),
    "text": ("text", str),
}


def usage(name: str, parameters: Mapping[str, Parameter]) -> str:
    words = [f"{each.upper()}{'...' * (key.type == 'ints')}" for each, key in parameters.items()]
    shown = [word if key.is_required else f"[{word}]" for word, key in zip(words, parameters.values(), strict=True)]
    return " ".join([name, *shown])


def bind(name: str, parameters: Mapping[str, Parameter], arguments: Sequence[Any]) -> dict[str, Any]:
    given = _gather_rest(parameters, arguments)
    required = [index for index, key in enumerate(parameters.values(), 1) if key.is_required]
    if not max(required, default=0) <= len(given) <= len(parameters):
        raise BadInputError(f"{name} got {counted(len(arguments), 'argument')}; write `{usage(name, parameters)}`")
    bound = {each: key.default for each, key in parameters.items()}
    for (each, key), value in zip(parameters.items(), given, strict=False):
        expected, convert = PARAMETER_TYPES[key.type]
        try:
            bound[each] = key.default if value is None and not key.is_required else convert(value)
        except (ValueError, TypeError, KeyError):
            raise BadInputError(f"{name}'s {each} must be {expected}, but is {quote(value)}") from None
    return bound


def _gather_rest(parameters: Mapping[str, Parameter], arguments: Sequence[Any]) -> list[Any]:
    """The last parameter may take all that is left, given one by one or as a list."""
    last = len(parameters) - 1
    if not parameters or list(parameters.values())[last].type != "ints" or len(arguments) <= last:
        return list(arguments)
    rest = [each for value in arguments[last:] for each in (value if isinstance(value, list | tuple) else [value])]
    return [*arguments[:last], rest]
