"""Events and gauges as plain Python values: the one form that is written, read back and measured."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from lastro.lab.engine import Batch, GaugeValue


@dataclass(frozen=True, slots=True)
class Events:
    """Events of one kind at one moment, as columns."""

    kind: str
    tick: int
    t: float
    count: int
    columns: Mapping[str, list[Any]]

    @classmethod
    def from_batch(cls, batch: Batch, fields: Iterable[str], tick: int, t: float) -> "Events":
        columns = {}
        for name in fields:
            array = batch.columns[name]
            values = array.tolist()
            has_gaps = array.dtype.kind == "f" and not math.isfinite(sum(values))
            columns[name] = [to_trace_value(value) for value in values] if has_gaps else values
        return cls(batch.kind, tick, t, max(map(len, columns.values()), default=1), columns)

    def column(self, name: str) -> list[Any]:
        """A field's values. An event that lacks the field has null there."""
        if name in self.columns:
            return self.columns[name]
        return [{"t": self.t, "tick": self.tick}.get(name)] * self.count


def to_trace_value(value: Any) -> GaugeValue:
    """An engine's value as a trace stores it. JSON has no NumPy scalars, NaN or infinity."""
    native: GaugeValue = value.item() if hasattr(value, "item") else value
    return None if isinstance(native, float) and not math.isfinite(native) else native


def nest(gauges: Mapping[str, GaugeValue]) -> dict[str, Any]:
    """`{"a.b": 1}` becomes `{"a": {"b": 1}}`."""
    root: dict[str, Any] = {}
    for name, value in gauges.items():
        *parents, leaf = name.split(".")
        branch = root
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[leaf] = value
    return root


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The inverse of `nest`."""
    flat = {}
    for key, value in nested.items():
        if isinstance(value, Mapping) and value:
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat
