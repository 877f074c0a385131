"""A mention of one address at another."""

from typing import NamedTuple

from lastro.binary.structure import Access, Form


class Reference(NamedTuple):
    target: int
    source: int
    """The instruction, or the pointer in data."""
    access: Access
    form: Form
    width_bytes: int = 0
    """How much is read or written at the target, or 0."""
    stride_bytes: int = 0
    """The size of record that the indexing shows, or 0."""
