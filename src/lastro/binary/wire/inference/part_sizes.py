"""Works out the sizes of the parts that imports write, where the serialiser's own code shows that they are fixed.

A part whose writer returns nothing reaches to the next byte that is written. One whose writer returns its size is what
remains of the message's size, as a header is.
"""

from lastro.binary.wire.emulation.imported_parts import SAMPLE_BYTES
from lastro.binary.wire.emulation.machine import COPY_BYTES_MAX
from lastro.binary.wire.emulation.memory import BLOCK
from lastro.binary.wire.emulation.tagged_values import ImportedPart
from lastro.binary.wire.inference.wire_bytes import WireTrace, is_whole_buffer_sent


def find_part_sizes(trace: WireTrace) -> dict[ImportedPart, int]:
    """`trace` is of a run in which every part had the sample size. It may have failed its own check of the size."""
    machine = trace.machine
    if not machine.parts:
        return {}
    sizes, remaining = {}, []
    block = next(iter(machine.parts.values())) // BLOCK
    written = sorted({location for location in machine.memory.written if location // BLOCK == block})
    for part, start in machine.parts.items():
        following = next((location for location in written if location > start), None)
        if part.owner in machine.measured:
            continue
        if following is None or part.returns_size:
            remaining.append(part)
        else:
            sizes[part] = following - start
    buffer = machine.buffer_at(written[0])
    has_ended = trace.aborted or machine.has_checked_size or not machine.frames
    if len(remaining) == 1 and buffer and has_ended and is_whole_buffer_sent(machine, buffer):
        sizes[remaining[0]] = SAMPLE_BYTES + buffer + machine.buffers[buffer] - (written[-1] + 1)
    return {part: size for part, size in sizes.items() if 0 < size <= COPY_BYTES_MAX}
