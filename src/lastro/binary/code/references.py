"""The record of a cross-reference (xref)."""

from typing import NamedTuple

from lastro.binary.structure import Access, Form


class CrossReference(NamedTuple):
    """A use of the address `target` by the instruction or pointer at `source`."""

    target: int
    source: int
    """The instruction, or the pointer in data."""
    access: Access
    form: Form
    width_bytes: int = 0
    """How much is read or written at the target, or 0."""
    stride_bytes: int = 0
    """The record size that the indexing implies, or 0."""
