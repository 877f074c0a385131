"""The ways in which a live program leaves a question unanswered. Each is inconclusive."""

from lastro.core.errors import EngineError


class GapError(EngineError):
    """The profile says that it does not know this."""


class UnreadableError(EngineError):
    """Nothing lies at that address."""


class FrozenError(EngineError):
    """The program is alive, but its time stands still."""


class LateTickError(FrozenError):
    """The program does not even come to where it is held."""


class GivenUpError(EngineError):
    """Whoever asked has stopped waiting."""

    def __str__(self) -> str:
        return "interrupted"


class EndedError(EngineError):
    """The program has crashed, quit or hung, and the session is over."""
