"""Validates an engine's declarations. Each check raises `BadInputError` with the path of the mistake in the answer."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from lastro.core.errors import BadInputError, KeyPath
from lastro.core.names import unknown
from lastro.lab.engine import LAB_FIELDS, LAB_KINDS, Field, Frame, Timeline
from lastro.lab.protocol.messages import DescribeAnswer

TICK_S_MIN = 1e-6


def check_description(described: DescribeAnswer) -> None:
    _check_frame(described.frame)
    _check_names([tuning.name for tuning in described.tunings], (), ("tunings",))
    _check_names(described.events, LAB_KINDS, ("events",))
    for kind, fields in described.events.items():
        _check_names(fields, LAB_FIELDS, ("events", kind))
    for place, field in _fields(described, described.gauges):
        _check_field(field, described.frame, place)
    if subjects := described.subjects:
        if not subjects.introduced_by or not subjects.key:
            raise BadInputError("'key' and 'introduced_by' need at least one name each; add them", ("subjects",))
        _require_fields(described, subjects.introduced_by, [subjects.id], ("subjects",))
        _require_fields(described, subjects.introduced_by[:1], subjects.key, ("subjects",))
    for name, timeline in described.timelines.items():
        _check_timeline(described, timeline, ("timelines", name))
    for kind, key in described.records.items():
        _require_fields(described, [kind], key, ("records", kind))


def check_plan(described: DescribeAnswer, gauges: Mapping[str, Field], vocabularies: Collection[str]) -> None:
    """`gauges` and `vocabularies` are the description's together with the plan's."""
    _check_names(gauges, ("t",), ("gauges",))
    groups = {name[:index]: name for name in gauges for index, character in enumerate(name) if character == "."}
    for name, field in gauges.items():
        if field.kind == "decimal":
            raise BadInputError("only events have decimals; make it a 'number', or print a record", ("gauges", name))
        if name in groups:
            raise BadInputError(f"{name!r} is also the start of {groups[name]!r}; rename one", ("gauges", name))
    for place, field in _fields(described, gauges):
        _check_field(field, described.frame, place)
        if field.vocabulary is not None and field.vocabulary not in vocabularies:
            raise BadInputError(f"the vocabulary {field.vocabulary!r} is missing; list it in 'vocabularies'", place)


def _fields(described: DescribeAnswer, gauges: Mapping[str, Field]) -> Iterator[tuple[KeyPath, Field]]:
    for kind, fields in described.events.items():
        yield from ((("events", kind, name), field) for name, field in fields.items())
    yield from ((("gauges", name), field) for name, field in gauges.items())


def _check_frame(frame: Frame) -> None:
    if frame.tick_s is not None and frame.tick_s < TICK_S_MIN:
        problem = f"{frame.tick_s:g} is too short; give a tick's length in seconds, or null for no ticks"
        raise BadInputError(problem, ("frame", "tick_s"))
    if len(frame.scale) != len(frame.origin):
        raise BadInputError("'scale' and 'origin' differ in length; give each one number for each axis", ("frame",))
    if 0 in frame.scale:
        raise BadInputError("a scale cannot be 0; give the engine's units in one of the scenario's", ("frame", "scale"))


def _check_names(names: Iterable[str], reserved: Collection[str], place: KeyPath) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not all(name.split(".")):
            raise BadInputError(f"{name!r} is empty, or has an empty part; rename it", place)
        if name.casefold() in reserved:
            raise BadInputError(f"{name!r} belongs to the lab; rename it", place)
        if duplicate := seen.get(name.casefold()):
            raise BadInputError(f"{name!r} repeats {duplicate!r}, as names match in any letter case; rename one", place)
        seen[name.casefold()] = name


def _check_field(field: Field, frame: Frame, place: KeyPath) -> None:
    if field.vocabulary is not None and field.kind != "text":
        raise BadInputError("only text has a vocabulary; remove it, or make the kind 'text'", place)
    if field.axis is not None and field.kind != "number":
        raise BadInputError("only a number has an axis; remove it, or make the kind 'number'", place)
    if field.axis is not None and not 0 <= field.axis < len(frame.scale):
        raise BadInputError(
            f"the frame has no axis {field.axis}; count from 0, or lengthen its scale and origin", place
        )


def _check_timeline(described: DescribeAnswer, timeline: Timeline, place: KeyPath) -> None:
    parts = (bool(timeline.events), bool(timeline.fields), timeline.gauges is not None)
    if parts not in ((True, True, False), (False, False, True)):
        raise BadInputError("a timeline follows one thing; give 'events' and 'fields', or else 'gauges'", place)
    if timeline.events:
        if described.subjects is None:
            raise BadInputError("a timeline of events follows each subject; declare 'subjects'", place)
        _require_fields(described, timeline.events, [described.subjects.id, *timeline.fields], place)


def _require_fields(described: DescribeAnswer, kinds: Iterable[str], names: Collection[str], place: KeyPath) -> None:
    for kind in kinds:
        if kind not in described.events:
            raise BadInputError(unknown("event", kind, described.events), place)
        for name in names:
            if name not in described.events[kind]:
                raise BadInputError(unknown(f"field of {kind!r},", name, described.events[kind]), place)
