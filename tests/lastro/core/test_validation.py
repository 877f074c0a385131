"""One message with the place, the value and the remedy, for every shape of model."""

from typing import Annotated, Literal

import pydantic
import pytest

from lastro.core.validation import explain


class Closed(pydantic.BaseModel, extra="forbid"):
    pass


class Selector(Closed):
    owner: str
    colour: Literal["amber", "green"] = "green"


class Open(Closed):
    do: Literal["open", "unlock"]
    valves: str | Selector | list[int]
    at: tuple[float, float] | None = None


class Close(Closed):
    do: Literal["close"]
    turns: int = pydantic.Field(ge=1, alias="by")

    @pydantic.field_validator("turns")
    @classmethod
    def even(cls, turns):
        if turns % 2:
            raise ValueError(f"{turns} is odd; use an even number")
        return turns


Order = Annotated[Open | Close, pydantic.Field(discriminator="do")]


class Plant(Closed):
    selectors: dict[str, Selector] = {}
    orders: list[Order] = []
    stock: dict[Literal["oil", "water"], int] = {}


def message(model, value, place=()):
    with pytest.raises(pydantic.ValidationError) as caught:
        pydantic.TypeAdapter(model).validate_python(value)
    return str(explain(caught.value, model, place))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"Orders": []}, "Orders: unknown key 'Orders'; did you mean 'orders'?"),
        ({"zzz": 1}, "zzz: unknown key 'zzz'; choose from 'selectors', 'orders', 'stock'"),
        ({"selectors": {"a": {"ownr": "x"}}}, "selectors.a.ownr: unknown key 'ownr'; did you mean 'owner'?"),
        ({"selectors": {"a": {}}}, "selectors.a: the key 'owner' is missing; add it"),
        ({"selectors": {"a": 3}}, "selectors.a: expected an object, but found 3"),
        ({"orders": [{"do": "close", "bye": 2}]}, "orders[0].bye: unknown key 'bye'; did you mean 'by'?"),
        ({"stock": {"oill": 1}}, "stock.oill: unknown value 'oill'; did you mean 'oil'?"),
    ],
)
def test_nested_models(value, expected):
    assert message(Plant, value) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"do": "opn"}, ".do: unknown value 'opn'; did you mean 'open'?"),
        ({"Do": "open"}, ".Do: unknown key 'Do'; did you mean 'do'?"),
        ({}, ": the key 'do' is missing; add it, and choose from 'open', 'unlock', 'close'"),
        (7, ": expected an object, but found 7"),
        ({"do": "close", "by": 3}, ".by: 3 is odd; use an even number"),
        ({"do": "close", "by": 0}, ".by: 0 is not allowed: it should be greater than or equal to 1"),
        ({"do": "open", "valves": 1.5}, ".valves: expected text or an object or a list, but found 1.5"),
        ({"do": "open", "valves": {"ownr": "x"}}, ".valves.ownr: unknown key 'ownr'; did you mean 'owner'?"),
        ({"do": "open", "valves": [1, None]}, ".valves[1]: expected a whole number, but found null"),
        ({"do": "open", "valves": "a", "at": [1]}, ".at: [1] has too few items; add the rest"),
        (
            {"do": "unlock", "valves": {"owner": "x", "colour": "ambre"}},
            ".valves.colour: unknown value 'ambre'; did you mean 'amber'?",
        ),
    ],
)
def test_unions_leave_no_labels_in_the_place(value, expected):
    assert message(Order, value, ("commands", 2)) == f"commands[2]{expected}"
