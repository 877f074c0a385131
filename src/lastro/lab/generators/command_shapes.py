"""Finds the alternatives and the command types in the JSON Schema of an engine's commands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lastro.core.errors import EngineError

Schema = Mapping[str, Any]
NESTING_MAX = 8
"""The limit on recursion, since a schema may refer to itself."""
ANY_VERB = "(any)"
_COMPOUNDS = ("$ref", "allOf", "anyOf", "oneOf")


class SchemaAlternatives:
    """The alternatives that a schema allows, with references followed and each `allOf` merged."""

    def __init__(self, root: Schema) -> None:
        self._root = root
        self.top = self.of(root)

    def of(self, schema: Schema | bool, depth: int = 0) -> list[Schema]:
        if isinstance(schema, bool):
            return [{}] if schema else []
        if depth > NESTING_MAX or schema.get("not") in ({}, True):
            return []
        forms: list[Schema] = [{key: value for key, value in schema.items() if key not in _COMPOUNDS}]
        for choices in self._choice_groups(schema):
            branches = [form for choice in choices for form in self.of(choice, depth + 1)]
            forms = [_merged(form, branch) for form in forms for branch in branches]
        return forms

    def _choice_groups(self, schema: Schema) -> list[Sequence[Schema]]:
        """The lists of subschemas. A value must match one subschema of each list."""
        groups = [schema[key] for key in ("anyOf", "oneOf") if key in schema]
        groups += [[part] for part in schema.get("allOf", ())]
        if "$ref" not in schema:
            return groups
        # Imported late, since it is slow to import and most schemas have no reference.
        from referencing import Registry
        from referencing.exceptions import Unresolvable
        from referencing.jsonschema import DRAFT202012

        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(self._root))
        try:
            return [*groups, [resolver.lookup(schema["$ref"]).contents]]
        except Unresolvable:
            problem = f"the engine's command schema refers to {schema['$ref']!r}, which it does not contain"
            raise EngineError(f"{problem}; put what it needs in its $defs") from None


@dataclass(frozen=True)
class CommandTypes:
    """The types of command. They are the values of the first key for which every alternative lists its values."""

    key: str | None
    names: Sequence[str]
    default: str | None = None
    """The type of a command that leaves the key out."""

    @classmethod
    def of(cls, forms: SchemaAlternatives) -> "CommandTypes":
        for key in forms.top[0].get("properties", ()) if forms.top else ():
            listed = [_listed(forms.of(form.get("properties", {}).get(key, {}))) for form in forms.top]
            if all(listed):
                default = forms.of(forms.top[0]["properties"][key])[0].get("default")
                return cls(key, list(dict.fromkeys(name for names in listed for name in names)), default)
        return cls(None, [ANY_VERB])

    def name(self, command: Mapping[str, Any]) -> str | None:
        """The command's type, or None if that is not a known one."""
        verb = str(command.get(self.key, self.default)).casefold() if self.key else ANY_VERB
        return next((name for name in self.names if name.casefold() == verb), None)


def _listed(forms: Sequence[Schema]) -> list[str]:
    values = (value for form in forms for value in form.get("enum", [form.get("const")]))
    return [value for value in values if isinstance(value, str)]


def _merged(outer: Schema, inner: Schema) -> Schema:
    merged = {**outer, **inner}
    if "properties" in outer and "properties" in inner:
        both = {
            key: {"allOf": [outer["properties"][key], each]}
            for key, each in inner["properties"].items()
            if key in outer["properties"]
        }
        merged["properties"] = {**outer["properties"], **inner["properties"], **both}
    if "required" in outer and "required" in inner:
        merged["required"] = [*outer["required"], *inner["required"]]
    return merged
