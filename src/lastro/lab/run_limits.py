"""The limits of one run of a plain program or a service."""

from typing import NamedTuple

from lastro.core.errors import EngineError


class RunLimits(NamedTuple):
    """How long a run or one answer may take, and how much it may print on each stream or send."""

    timeout_s: float
    printed_bytes: int


class LimitError(EngineError):
    """A program ran too long, or printed too much."""
