"""An engine's declarations for one scenario. A trace includes them, so that it can be read without the engine."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lastro.lab.engine import Description, Field, Plan, Subjects, Timeline


@dataclass(frozen=True)
class Declarations:
    """The events, gauges, subjects, timelines, records and vocabularies of one scenario."""

    events: Mapping[str, Mapping[str, Field]] = field(default_factory=dict)
    gauges: Mapping[str, Field] = field(default_factory=dict)
    subjects: Subjects | None = None
    timelines: Mapping[str, Timeline] = field(default_factory=dict)
    records: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    vocabularies: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, description: Description, plan: Plan) -> "Declarations":
        offered = (description.subjects, description.timelines, description.records)
        return cls(description.events, plan.gauges, *offered, plan.vocabularies)

    def over(self, other: "Declarations") -> "Declarations":
        """Merges two sets of declarations. Where both declare a name, this one's declaration is used."""
        kinds = {**other.events, **self.events}
        return Declarations(
            {kind: _merge_fields(self.events.get(kind, {}), other.events.get(kind, {})) for kind in kinds},
            _merge_fields(self.gauges, other.gauges),
            self.subjects or other.subjects,
            {**other.timelines, **self.timelines},
            {kind: self.records.get(kind) or other.records.get(kind, ()) for kind in {**other.records, **self.records}},
            {**other.vocabularies, **self.vocabularies},
        )

    def to_json(self) -> dict[str, Any]:
        """Without the vocabularies, which can be longer than a small trace."""
        declared = {key: value for key, value in vars(self).items() if key != "vocabularies"}
        return {key: _to_json(value) for key, value in declared.items() if value}


def in_group(gauge: str, group: str | None) -> bool:
    """Whether a timeline's `gauges` includes this gauge."""
    return group is not None and f"{gauge}.".casefold().startswith(f"{group}.".casefold())


def _merge_fields(first: Mapping[str, Field], second: Mapping[str, Field]) -> dict[str, Field]:
    taken = {name.casefold() for name in first}
    return {**first, **{name: each for name, each in second.items() if name.casefold() not in taken}}


def _to_json(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {key: inner for key, inner in vars(value).items() if inner is not None}
    return {key: _to_json(inner) for key, inner in value.items()} if isinstance(value, Mapping) else value
