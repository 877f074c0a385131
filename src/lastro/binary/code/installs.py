"""Finds where a function stores a vtable pointer into an object, as constructors and destructors do."""

from collections.abc import Container
from typing import NamedTuple

from lastro.binary.code.objects import ObjectTracker, stored_pointer
from lastro.binary.code.tracking import IMAGE
from lastro.binary.code.walking import Run, Walker, clip
from lastro.binary.image import Image


class Install(NamedTuple):
    address: int
    """Of the instruction that stores."""
    vtable: int
    offset: int | None
    """From the function's own `this`. None for another object, as where a constructor was inlined."""


def installs(image: Image, start: int, end: int, vtable_addresses: Container[int]) -> list[Install]:
    tracker = ObjectTracker(image, start)
    found = []
    for piece in Walker(tracker).walk(*clip(image, start, end)):
        for address, after, instruction, _ in piece.steps if isinstance(piece, Run) else ():
            if store := stored_pointer(instruction, image.pointer_bytes):
                value = tracker.value_of(store[1], after)
                if value and value.origin == IMAGE and not value.stride and value.offset in vtable_addresses:
                    offset = tracker.offset_in_this(tracker.evaluate(store[0].place, after))
                    found.append(Install(address, value.offset, offset))
    return found
