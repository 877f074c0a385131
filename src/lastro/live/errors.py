"""The errors of a live session. Each makes the result inconclusive."""

from lastro.core.errors import EngineError


class UnknownValueError(EngineError):
    """The profile declares this value as `unknown`."""


class MemoryAccessError(EngineError):
    """The memory at an address cannot be read or written."""


class FrozenError(EngineError):
    """The program is alive, but its own clock does not advance."""


class TickTimeoutError(FrozenError):
    """The program did not reach its tick hook in time."""


class RequestCancelledError(EngineError):
    """The client has stopped waiting."""

    def __str__(self) -> str:
        return "interrupted"


class SessionEndedError(EngineError):
    """The program has crashed, quit or hung, and the session is over."""
