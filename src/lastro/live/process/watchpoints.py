"""Watches a few bytes for writes, with the processor's debug registers. The agent notes each write.

Source: Intel's Software Developer's Manual, volume 3, "Debug Registers".
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import psutil

from lastro.core.errors import BadInputError
from lastro.live.process.agent_link import AgentLink
from lastro.live.process.stopped_threads import set_debug_registers

_CONTROL_REGISTER = 7
_ON_WRITE = 0b01
_LENGTH_CODES = {1: 0b00, 2: 0b01, 4: 0b11}


def watch_writes(link: AgentLink, pid: int, watched: range, code: range, run: Callable[[], None]) -> dict[str, Any]:
    """The writes during `run`, by the address after the instruction. `code` is where the program's own lies."""
    if not link.handles_faults:
        raise BadInputError("under Wine, writes cannot be watched in a program that was attached to; use `start`")
    pieces = _aligned_pieces(watched)
    # On Linux, Frida's own way of setting the registers sometimes never returns.
    threads = [each.id for each in psutil.Process(pid).threads()] if sys.platform == "linux" else []
    link.agent_request(
        "begin_watching",
        address=hex(watched.start),
        size=len(watched),
        code=[hex(code.start), hex(code.stop)],
        pieces=[[hex(start), width] for start, width in pieces],
        sets_registers=not threads,
    )
    try:
        for thread in threads:
            set_debug_registers(thread, _register_values(pieces))
        run()
    finally:
        for thread in threads if not link.ended else ():
            set_debug_registers(thread, {_CONTROL_REGISTER: 0})
        writes: dict[str, Any] = link.agent_request("end_watching")
    return writes


def _aligned_pieces(watched: range) -> list[tuple[int, int]]:
    """A register watches 1, 2 or 4 aligned bytes. Any 8 bytes take at most the four that there are."""
    pieces, start = [], watched.start
    while start < watched.stop:
        width = max(each for each in _LENGTH_CODES if start % each == 0 and start + each <= watched.stop)
        pieces.append((start, width))
        start += width
    return pieces


def _register_values(pieces: Sequence[tuple[int, int]]) -> dict[int, int]:
    control = sum(
        1 << 2 * number | (_ON_WRITE | _LENGTH_CODES[width] << 2) << 16 + 4 * number
        for number, (_, width) in enumerate(pieces)
    )
    return {**{number: start for number, (start, _) in enumerate(pieces)}, _CONTROL_REGISTER: control}
