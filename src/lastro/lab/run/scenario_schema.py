"""The JSON Schema of a scenario, with an engine's parts merged in."""

import functools
import operator
from collections.abc import Mapping
from typing import Any

from lastro.lab.registry import LoadedEngine
from lastro.lab.run.measures import ALL_GAUGES
from lastro.lab.scenario.model import Scenario, ScenarioCommand


def scenario_schema(engine: LoadedEngine) -> dict[str, Any]:
    description, parts = engine.description, engine.schemas
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Scenario.model_json_schema()}
    time = schema["$defs"].pop(ScenarioCommand.__name__)["properties"]["t"]
    schema["$defs"] |= {
        "setup": _rebased(parts.setup, "#/$defs/setup"),
        "command": _rebased(parts.command, "#/$defs/command"),
    }
    command = schema["$defs"]["command"]
    _allow_time(command, time, schema)
    if description.frame.tick_s is not None:
        del time["default"]
        command["required"] = [*command.get("required", ()), "t"]
    if not description.ends_by_itself:
        schema["anyOf"] = [{"required": [key]} for key in ("stop_when", "steps", "window")]
    if len(description.tunings) > 1:
        schema["required"] = ["tuning"]
    properties = schema["properties"]
    properties["setup"] = {"$ref": "#/$defs/setup"}
    properties["commands"]["items"] = {"$ref": "#/$defs/command"}
    # Examples and not an `enum`, because names match in any letter case and a tuning can be a file.
    properties["tuning"]["examples"] = [tuning.name for tuning in description.tunings]
    properties["record"]["items"]["examples"] = [*description.events, ALL_GAUGES]
    return schema


def _rebased(node: Any, root: str) -> Any:
    """A copy of a schema whose references are rewritten for its new location, `root`."""
    if isinstance(node, Mapping):
        return {key: _rebased(value, root) for key, value in node.items() if key not in ("$schema", "$id")}
    if isinstance(node, list | tuple):
        return [_rebased(value, root) for value in node]
    return root + node[1:] if isinstance(node, str) and node.startswith("#/") else node


def _allow_time(command: dict[str, Any], time: dict[str, Any], root: dict[str, Any]) -> None:
    """Each form of command may forbid unknown keys, so each must be told about `t`."""
    command.setdefault("properties", {})["t"] = time
    if "$ref" in command:
        _allow_time(functools.reduce(operator.getitem, command["$ref"].split("/")[1:], root), time, root)
    for keyword in ("oneOf", "anyOf", "allOf"):
        for form in command.get(keyword, ()):
            _allow_time(form, time, root)
