"""Changes to the structure of a JSON record: the number of items in an array, and the keys of an object."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from lastro.lab.generators.fields import Record, may_reach_outside
from lastro.lab.generators.parsing import parse_text
from lastro.lab.generators.unusual import Constants
from lastro.lab.json_values import DECODER, JsonNumber, write_json_value

ITEMS_MAX = 120


def mutate_json(record: Record, random: Random, constants: Constants, compared: Constants) -> Record | None:
    """None if the record is not JSON. The constants suggest lengths, values, and keys that the sample lacks."""
    with suppress(ValueError, RecursionError, StopIteration):
        source = next(record.fields())[1].column.partition(" ")[0]
        document = DECODER.decode(record.text)
        if containers := list(_containers(document)):
            (chosen,) = random.choices(
                containers, [3 if each is document or isinstance(each, list) else 1 for each in containers]
            )
            keys = [each for each in constants.strings if each.isidentifier() and f'"{each}"' not in record.text]
            _change(
                chosen, random, keys or ["x"], random.choice([compared or constants, compared or constants, constants])
            )
            return parse_text(source, f"{write_json_value(document)}\n")[0]
    return None


def _containers(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _containers(inner)


def _change(container: Any, random: Random, keys: list[str], constants: Constants) -> None:
    if isinstance(container, list):
        near = [int(each) + step for each in constants.numbers if 1 < each < ITEMS_MAX for step in (-1, 0, 1)]
        container[:] = (container * ITEMS_MAX)[: random.choice(random.choice([near or [3], range(12)]))]
    elif container and random.random() < 0.3:
        key = random.choice(list(container))
        if random.random() < 0.5:
            del container[key]
        else:
            container[key] = random.choice([None, True, [], {}])
    else:
        text = random.choice([each for each in constants.strings if not may_reach_outside(each)] or ["x"])
        value = random.choice([text, text, text, JsonNumber("1"), True])
        container |= dict.fromkeys(random.sample(keys, min(len(keys), random.choice([1, 3]))), value)
