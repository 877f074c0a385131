"""Finds the stream's class when its writers are virtual and take numbers, since only their code shows the widths."""

from collections.abc import Sequence

from lastro.binary.image import Image
from lastro.binary.structure import Class
from lastro.binary.wire.emulation.interpreter import Interpreter, Method
from lastro.binary.wire.inference.experiments import infer_layout
from lastro.binary.wire.inference.field_builder import build_fields
from lastro.binary.wire.layouts import Field

CANDIDATES_MAX = 3000
_SURVIVORS_MAX = 16


def find_stream(
    image: Image, candidates: Sequence[Class], serialisers: Sequence[Method], steps_max: int
) -> Class | None:
    """The class that explains the most serialisers as their stream. None if another ties with different layouts."""
    interpreter = Interpreter(image)
    interpreter.steps_left = steps_max

    def layout(stream: Class, serialiser: Method) -> list[Field]:
        interpreter.stream_vtable = stream.vtables[0].address
        hypothesis, pointers = infer_layout(interpreter, serialiser)
        fields = build_fields(hypothesis, interpreter.space, pointers)
        return [] if any(field.type == "unknown" for field in fields) else fields

    usable = [each for each in candidates if each.vtables and not each.vtables[0].offset][:CANDIDATES_MAX]
    plausible = [each for each in usable if any(layout(each, serialiser) for serialiser in serialisers[:2])]
    results = [(each, [layout(each, serialiser) for serialiser in serialisers]) for each in plausible[:_SURVIVORS_MAX]]
    score = max((sum(map(bool, layouts)) for _, layouts in results), default=0)
    best = [(each, layouts) for each, layouts in results if sum(map(bool, layouts)) == score]
    is_clear = (
        interpreter.steps_left > 0
        and len(plausible) <= _SURVIVORS_MAX
        and all(layouts == best[0][1] for _, layouts in best)
    )
    return best[0][0] if is_clear and 2 * score > len(serialisers) else None
