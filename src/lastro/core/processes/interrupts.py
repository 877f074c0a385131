"""Turns Ctrl-C and SIGTERM into one exception, so that both unwind and clean up."""

import signal
import sys
from types import FrameType

_received: list[int] = []


class Interrupted(KeyboardInterrupt):
    """SIGINT or SIGTERM was received."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.exit_status = 128 + signal_number


def raise_on(*signals: signal.Signals) -> None:
    """Raise `Interrupted` on these signals. Only a program's entry point calls this: a library leaves signals alone."""
    for each in signals:
        signal.signal(each, _interrupt)
    sys.unraisablehook = lambda lost: None if isinstance(lost.exc_value, Interrupted) else sys.__unraisablehook__(lost)


def raise_if_interrupted() -> None:
    """Call this after compiled code, which can swallow an interrupt or turn it into another error."""
    if _received:
        raise Interrupted(_received[0])


def _interrupt(signal_number: int, _frame: FrameType | None) -> None:
    _received.append(signal_number)
    raise Interrupted(signal_number)
