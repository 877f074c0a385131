"""Analyses the function in one slot of each message class, and finds which slot holds the serialisers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lastro.binary.image import Image
from lastro.binary.structure import Class
from lastro.binary.wire.classes.message_ids import SLOTS_MAX
from lastro.binary.wire.classes.subclasses import MessageClass, MessageFamily
from lastro.binary.wire.emulation.calls import UNKNOWN_STREAM_METHOD
from lastro.binary.wire.emulation.interpreter import Interpreter
from lastro.binary.wire.inference.experiments import infer_layout
from lastro.binary.wire.inference.field_builder import build_fields
from lastro.binary.wire.inference.layout_hypothesis import LayoutHypothesis
from lastro.binary.wire.inference.stream_class import find_stream
from lastro.binary.wire.layouts import Field
from lastro.core.errors import BadInputError
from lastro.core.names import quote

_SAMPLED_CLASSES = 12
_SAMPLE_STEPS_MAX = 25_000
_FRUITLESS_STEPS_MAX = 50_000
"""A slot is given up once it has taken so many steps, and no class has written anything."""
_STREAM_STEPS_MAX = 300_000
_RIVAL_SHARE = 0.75
_EXPLAINED_SLOTS = 4


class Analysis(NamedTuple):
    """What one class's function was found to write."""

    hypothesis: LayoutHypothesis
    fields: list[Field]

    @property
    def writes(self) -> bool:
        """Whether it writes something that is understood. An import's part is no evidence, as it may be read."""
        return any(field.type not in ("unknown", "imported") for field in self.fields)

    @property
    def score(self) -> int:
        """Doubled if it is understood to the end, and again if it writes members, which a name's getter does not."""
        is_complete = all(field.type != "unknown" for field in self.fields)
        has_members = any(field.member is not None for field in self.fields)
        return self.writes * (1 + is_complete) * (1 + has_members)


def analyse_slot(
    interpreter: Interpreter, classes: Sequence[Class], family: MessageFamily, slot: int
) -> dict[str, Analysis]:
    found = {message_class.name: _analyse(interpreter, message_class, slot) for message_class in family.classes}
    unresolved = [
        each
        for each in family.classes
        if (end := found[each.name].hypothesis.end) and UNKNOWN_STREAM_METHOD in end[1].reason
    ]
    others = [each for each in classes if each.name not in found]
    sample = [message_class.method(slot) for message_class in unresolved[:_SAMPLED_CLASSES]]
    if unresolved and (stream := find_stream(interpreter.image, others, sample, interpreter.steps_left)):
        interpreter.stream_vtable = stream.vtables[0].address
        assumption = f"calls virtual writers, which were assumed to be {stream.name}'s"
        for message_class in unresolved:
            found[message_class.name] = _analyse(interpreter, message_class, slot)
            found[message_class.name].hypothesis.assumptions[assumption] = "medium"
        interpreter.stream_vtable = None
    return found


def _analyse(interpreter: Interpreter, message_class: MessageClass, slot: int) -> Analysis:
    hypothesis, pointers = infer_layout(interpreter, message_class.method(slot))
    if message_class.lacks_vbtable:
        reason = "reaches a virtual base through a table, and no constructor was found that shows which"
        hypothesis.assumptions[reason] = "low"
        hypothesis.end = hypothesis.end and (hypothesis.end[0], hypothesis.end[1]._replace(reason=reason))
    return Analysis(hypothesis, build_fields(hypothesis, interpreter.space, pointers))


def where_it_stopped(analyses: Mapping[str, Analysis]) -> str:
    """The commonest reason for which these functions gave nothing, with the class and the address of an example."""
    stops: dict[str, tuple[int, str]] = {}
    silent = {name: each for name, each in analyses.items() if not each.writes}
    for name, analysis in (silent or analyses).items():
        part = next((field for field in analysis.fields if field.type == "unknown"), None)
        returns = analysis.hypothesis.empty.machine.site, "the code returns without having written a member"
        stops[name] = (part.address or 0, part.reason or "") if part else returns
    ((reason, _),) = Counter(reason for _, reason in stops.values()).most_common(1)
    name, address = next((name, address) for name, (address, each) in stops.items() if each == reason)
    return f"in {name} the analysis stopped at {address:#x}, where {reason}"


class SlotSurvey:
    """Every slot, analysed in a sample of the classes."""

    def __init__(
        self, image: Image, classes: Sequence[Class], family: MessageFamily, allocators: frozenset[int]
    ) -> None:
        self.family = family
        self.sample = family.classes[:: -(-len(family.classes) // _SAMPLED_CLASSES)]
        interpreter, slots = Interpreter(image, allocators), range(min(family.slot_count, SLOTS_MAX))
        self.analyses = {slot: self._survey(interpreter, slot) for slot in slots}
        if not any(map(self._do_most_write, slots)):  # Only now, since finding the class of a virtual stream is slow.
            sampled = MessageFamily(family.base, self.sample, [])
            others = [each for each in classes if all(base.name != family.base for base in each.bases)]
            for slot, found in self.analyses.items():
                if UNKNOWN_STREAM_METHOD in where_it_stopped(found):
                    interpreter.steps_left = _STREAM_STEPS_MAX
                    self.analyses[slot] = analyse_slot(interpreter, others, sampled, slot)

    def _survey(self, interpreter: Interpreter, slot: int) -> dict[str, Analysis]:
        found: dict[str, Analysis] = {}
        spent = 0
        for message_class in self.sample:
            interpreter.steps_left = _SAMPLE_STEPS_MAX
            found[message_class.name] = _analyse(interpreter, message_class, slot)
            spent += _SAMPLE_STEPS_MAX - interpreter.steps_left
            if spent > _FRUITLESS_STEPS_MAX and not any(each.writes for each in found.values()):
                break
        return found

    def _do_most_write(self, slot: int) -> bool:
        return 2 * sum(each.writes for each in self.analyses[slot].values()) >= len(self.sample)

    @property
    def scores(self) -> dict[int, int]:
        return {slot: sum(each.score for each in found.values()) for slot, found in self.analyses.items()}

    def likely(self, share: float = 0.5) -> list[int]:
        """The slots in which the classes write their members out, the likeliest first."""
        scores = self.scores
        likely = [slot for slot, score in scores.items() if score and score >= share * max(scores.values())]
        return sorted(likely, key=lambda slot: -scores[slot])

    def suggestion(self) -> str:
        if not (slots := self.likely()):
            return "no slot looks like a serialiser that is understood, so check the base class"
        return f"try slot {' or '.join(map(str, slots))}, where the classes write their members out"

    def choose(self) -> int:
        slots, base = list(filter(self._do_most_write, self.likely(_RIVAL_SHARE))), quote(self.family.base)
        if len(slots) > 1:
            problem = f"slots {' and '.join(map(str, slots))} of {base} each look like the serialiser"
            raise BadInputError(f"{problem}; read one class's with `lastro binary disasm`, and choose with --slot")
        if not slots:
            # A serialiser is among the slots that most classes override.
            ranked = sorted(self.analyses, key=lambda slot: -len({each.method(slot).address for each in self.sample}))
            stops = [f"\n  slot {slot}: {where_it_stopped(self.analyses[slot])}" for slot in ranked[:_EXPLAINED_SLOTS]]
            problem = f"no slot of {base} looks like a serialiser that is understood; check the base class"
            raise BadInputError(f"{problem}, or see another slot with --slot{''.join(stops)}")
        return slots[0]
