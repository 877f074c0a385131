"""A scenario that breaks an engine's JSON Schema gets one message with the place and the remedy."""

import urllib.request

import pytest

from lastro.lab import BadInputError, EngineError, Request
from lastro.lab.protocol.messages import InputSchemas
from lastro.lab.protocol.request_validation import RequestValidator


def form(do, **properties):
    properties = {"do": {"const": do}, **properties}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


COMMAND = {
    "oneOf": [
        form("stoke", logs={"type": "integer", "minimum": 1}),
        form("vent", side={"enum": ["north", "south"]}),
        form("load", pots={"anyOf": [{"type": "string"}, {"$ref": "#/$defs/pots"}]}),
        form("sell", day={"format": "date"}),
    ],
    "$defs": {"pots": {"type": "array", "items": {"type": "integer"}, "maxItems": 2}},
}


def refusal(schemas, **request):
    with pytest.raises(BadInputError) as caught:
        RequestValidator(InputSchemas(**schemas)).check(Request(0, "gas", **{"setup": {}, **request}))
    return str(caught.value)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ({"do": "stok", "logs": 1}, ".do: unknown value 'stok'; did you mean 'stoke'?"),
        ({"do": "x"}, ".do: unknown value 'x'; choose from 'stoke', 'vent', 'load', 'sell'"),
        ({"do": "stoke"}, ": the key 'logs' is missing; add it"),
        ({"logs": 1}, ": the key 'do' is missing; add it"),
        ({"do": "stoke", "log": 1}, ".log: unknown key 'log'; did you mean 'logs'?"),
        ({"do": "stoke", "logs": 0}, ".logs: 0 is not allowed: it should be at least 1"),
        ({"do": "stoke", "logs": "2"}, ".logs: expected a whole number, but found '2'"),
        ({"do": "vent", "side": "nort"}, ".side: unknown value 'nort'; did you mean 'north'?"),
        ({"do": "load", "pots": 3}, ".pots: expected text or a list, but found 3"),
        ({"do": "load", "pots": [1, "b"]}, ".pots[1]: expected a whole number, but found 'b'"),
        ({"do": "load", "pots": [1, 2, 3]}, ".pots: [1, 2, 3] is not allowed: it should have at most 2 items"),
        ({"do": "sell", "day": "2023-02-29"}, ".day: '2023-02-29' is not allowed: it should be a valid date"),
    ],
)
def test_commands(command, message):
    commands = [{"do": "stoke", "logs": 1}, command]
    assert refusal({"command": COMMAND}, commands=commands) == f"commands[1]{message}"


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"required": ["shelves"]}, "setup.shelfs: unknown key 'shelfs'; did you mean 'shelves'?"),
        ({"not": {}}, "setup: the engine takes nothing here; remove it"),
        ({"minProperties": 2}, 'setup: {"shelfs": 1} is not allowed by the rule {"minProperties": 2}; see'),
    ],
)
def test_setups(schema, message):
    assert refusal({"setup": schema}, setup={"shelfs": 1}).startswith(message)


@pytest.mark.parametrize("dialect", [{}, {"$schema": "http://json-schema.org/draft-07/schema#"}])
def test_multiples_are_checked_in_decimals(dialect):
    schema = {**dialect, "properties": {"price": {"multipleOf": 0.01}, "part": {"$ref": "#"}}}
    for price in (19.99, 0.07, -4.35, 20, "not a number"):
        request = Request(0, "gas", {"price": price, "part": {"price": price}})
        assert RequestValidator(InputSchemas(setup=schema)).check(request) == request
    message = "setup.price: 19.995 is not allowed: it should be a multiple of 0.01"
    assert refusal({"setup": schema}, setup={"price": 19.995}) == message


def test_an_override_is_refused_unless_the_engine_declares_some():
    assert refusal({}, overrides={"a.b": 1}) == "overrides.a.b: the engine declares no values to tune; remove this"


def test_an_override_is_blamed_on_the_option(mock_engine):
    done = mock_engine.bench.lastro("lab", "run", mock_engine.write(), "--set", "flame.celcius=3")
    assert done.returncode == 2
    assert "--set: flame.celcius: unknown key 'flame.celcius'; did you mean 'flame.celsius'?" in done.stderr


@pytest.mark.parametrize("reference", ["https://schemas.invalid/kiln.json", "#/$defs/absent", "#"])
def test_a_reference_is_never_fetched(reference, monkeypatch):
    fetched = []
    monkeypatch.setattr(urllib.request, "urlopen", fetched.append)
    with pytest.raises(EngineError, match="the engine's setup schema refers"):
        RequestValidator(InputSchemas(setup={"$ref": reference})).check(Request(0, "gas", {}))
    assert not fetched
