"""Draws values from a JSON Schema.

Most values are valid, but none is guaranteed to be. The engine validates each command, and a refusal is a test too.
"""

import math
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from random import Random
from typing import Any

from lastro.lab.generators.command_shapes import NESTING_MAX, Schema, SchemaAlternatives
from lastro.lab.generators.dates import draw_date, read_date
from lastro.lab.generators.hints import Hints
from lastro.lab.generators.regex_sampling import CHARACTERS_MAX, draw_matching
from lastro.lab.generators.unusual import UnusualValues

OPTIONAL_SHARE = 0.25
SEEN_SHARE = 0.4
"""The probability of reusing an example, for a key that has examples."""
EDGE_SHARE = 0.1
VARIED_SHARE = 0.3
LIKELY_SHARE = 0.9
"""The probability that a key which seems to take a known name, or a new label, is given one."""
SPAN = 100
"""The width of the range for a number that has no examples, and whose bounds are far apart."""
SPAN_MAX = 2**53
EXTRA_ITEMS_MAX = 4
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


class Sampler:
    """Draws random values from a schema, guided by example values."""

    def __init__(self, forms: SchemaAlternatives, hints: Hints, random: Random) -> None:
        self._forms, self._hints, self._random = forms, hints, random
        self._unusual = UnusualValues(random)
        self._unusual_share: float = max((form.get("unusual_share", 0) for form in forms.top), default=0)
        self._last_date: date | None = None
        """The latest date drawn for the current command."""
        self._shaped = {
            key: each
            for form in forms.top
            for key, schema in form.get("properties", {}).items()
            for each in forms.of(schema)
            if "pattern" in each or each.get("format") == "date"
        }
        """By key, the schemas of text that would hardly come about by chance."""

    def draw(self, forms: Sequence[Schema], key: str = "", depth: int = 0) -> Any:
        """Draws a value from one of the alternatives. `key` is the key that the value is for."""
        if not forms or depth > NESTING_MAX:
            return None
        form = self._random.choices(forms, [each.get("weight", 1) for each in forms])[0]
        if "const" in form or form.get("enum"):
            return self._random.choice(form.get("enum") or [form["const"]])
        match self._type(form, key):
            case "object":
                return self._object(form, depth)
            case "array":
                return self._array(form, key, depth)
            case "string":
                return self._text(form, key)
            case "integer" | "number" as kind:
                return self._number(form, key, is_whole=kind == "integer")
            case "boolean":
                return self._chance(0.5)
        return None

    def vary(self, value: Any, key: str) -> Any:
        """Another value of the same shape, for which no schema is needed."""
        if isinstance(value, dict):
            changed = [inner for inner in value if self._hints.is_label(inner) or self._chance(VARIED_SHARE)]
            return value | {inner: self.vary(value[inner], inner) for inner in changed}
        if isinstance(value, list):
            return [self.vary(each, key) if isinstance(each, dict | list) else self._like(each, key) for each in value]
        seen = self._hints.values.get(key)
        is_reused = seen and not self._hints.is_label(key) and self._chance(SEEN_SHARE)
        return self._random.choice(seen) if seen and is_reused else self._like(value, key)

    def _like(self, value: Any, key: str) -> Any:
        if isinstance(value, str) and key in self._shaped:
            self._last_date = read_date(value)
            return self._text(self._shaped[key], key)
        return self.draw([{"type": _TYPES.get(type(value), "null")}], key)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _is_unusual(self) -> bool:
        return self._unusual_share > 0 and self._chance(self._unusual_share)

    def _type(self, form: Schema, key: str) -> str:
        if stated := form.get("type"):
            return stated if isinstance(stated, str) else self._random.choice(stated)
        if "properties" in form or "items" in form:
            return "object" if "properties" in form else "array"
        if "pattern" in form or "format" in form:
            return "string"
        return _TYPES.get(type(self._random.choice(self._hints.values.get(key) or ["", 0])), "null")

    def _object(self, form: Schema, depth: int) -> dict[str, Any]:
        properties, required = form.get("properties", {}), form.get("required", ())
        share = form.get("optional_share", OPTIONAL_SHARE)
        keys = [key for key in {**properties, **dict.fromkeys(required)} if key in required or self._chance(share)]
        self._last_date = self._last_date if depth else None
        return {key: self._member(self._forms.of(properties.get(key, {})), key, depth + 1) for key in keys}

    def _member(self, forms: Sequence[Schema], key: str, depth: int) -> Any:
        is_listed = any("const" in form or "enum" in form for form in forms)
        share = 1 - LIKELY_SHARE if self._hints.is_label(key) else SEEN_SHARE
        seen = None if is_listed else self._hints.values.get(key)
        value = self._random.choice(seen) if seen and self._chance(share) else self.draw(forms, key, depth)
        self._last_date = read_date(value) or self._last_date
        return value

    def _array(self, form: Schema, key: str, depth: int) -> list[Any]:
        rest, leading = form.get("items", {}), form.get("prefixItems", [])
        if isinstance(rest, list):  # How drafts before 2020 write a tuple.
            rest, leading = False, rest
        least = max(form.get("minItems", 0), len(leading))
        most = least if leading else min(form.get("maxItems", math.inf), least + EXTRA_ITEMS_MAX)
        schemas = [*leading, *[rest] * (self._random.randint(least, max(least, most)) - len(leading))]
        return [self.draw(self._forms.of(schema), key, depth + 1) for schema in schemas]

    def _text(self, form: Schema, key: str) -> str:
        pick, hints = self._random.choice, self._hints
        if form.get("examples"):
            return str(pick(form["examples"]))
        if form.get("format") == "date":
            return str(draw_date(self._random, self._last_date))
        if key in hints.names and self._chance(LIKELY_SHARE):
            return pick(hints.names[key])
        length_max = form.get("maxLength", CHARACTERS_MAX)
        if "pattern" in form and (matching := draw_matching(form["pattern"], self._random, length_max)) is not None:
            return matching
        if hints.vocabularies and not hints.is_label(key) and self._chance(0.5):
            return pick(pick(hints.vocabularies))
        if self._is_unusual():
            fresh = self._unusual.text(str(pick(hints.values.get(key) or [key])))
            return fresh.ljust(form.get("minLength", 0), "0")[: form.get("maxLength")]
        fresh = f"{key[:1] or 'x'}{self._random.randrange(1000)}"
        return fresh.ljust(form.get("minLength", 0), "0")[: form.get("maxLength")]

    def _number(self, form: Schema, key: str, *, is_whole: bool) -> float:
        step = form.get("multipleOf") or (1 if is_whole else self._random.choice([1, 0.5, 0.01]))
        least = form.get("minimum", form.get("exclusiveMinimum", -math.inf) + step)
        most = form.get("maximum", form.get("exclusiveMaximum", math.inf) - step)
        if self._is_unusual():
            number = float(self._unusual.number(Decimal(0), Decimal(repr(step))))
        elif self._chance(EDGE_SHARE):
            number = self._random.choice([each for each in (least, most, 0, 1, -1) if math.isfinite(each)])
        else:
            number = round(round(self._random.uniform(*self._span(key, least, most)) / step) * step, 9)
        number = max(least, min(number, most))
        return int(number) if number == int(number) and abs(number) < 2**63 else number

    def _span(self, key: str, least: float, most: float) -> tuple[float, float]:
        """Near the examples if there are any, since the bounds are often far beyond all that matters."""
        if seen := self._hints.numbers.get(key):
            low, high = min(0, *seen), max(1, *seen)
        elif most - least <= SPAN or (most - least <= SPAN_MAX and self._chance(0.5)):
            return least, most
        else:
            low = min(max(least, 0), most - SPAN)
            high = low + SPAN
        return max(low, least), min(high, most)
