"""A connection to one process of an engine. Any protocol error ends the process and all its descendants."""

import atexit
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from lastro.core import fast_json
from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.child import OUTPUT_DRAIN_S, describe_exit, describe_tail, start_child
from lastro.lab.engine import ReportProgress
from lastro.lab.protocol.event_values import EventReader
from lastro.lab.protocol.lines import ProtocolError, ProtocolLine, excerpt
from lastro.lab.protocol.messages import ErrorAnswer, ProgressLine, RefusalAnswer
from lastro.lab.protocol.pipes import LINE_BYTES_MAX, LineTooLongError, Pipes

FLOOD_LINES = 1_000
ANSWER_LINES_MAX = 2_000_000
ANSWER_BYTES_MAX = 256 * 2**20
PREPARE_S_MAX = 3_600
EXIT_GRACE_S = 2
REFUSABLE = ("plan", "start", "step", "input")
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class LaunchSettings:
    """How to start an engine's process."""

    words: Sequence[str]
    folder: Path
    timeout_s: float
    environment: Mapping[str, str] | None = None


class Connection:
    """One running process of an engine, which answers one ask at a time."""

    def __init__(self, program: LaunchSettings) -> None:
        self.is_open = True
        self.child = start_child(program.words, "command", cwd=program.folder, env=program.environment, pipes=True)
        self.pipes = Pipes(self.child)
        self._timeout_s = program.timeout_s
        self._lines_read = self._lines_before_ask = 0
        atexit.register(self.close, EXIT_GRACE_S)

    def ask(
        self,
        ask: str,
        details: Mapping[str, Any],
        read: Callable[[ProtocolLine], Parsed],
        *,
        events: EventReader | None = None,
        report: ReportProgress | None = None,
    ) -> Parsed:
        """Sends an ask, and returns its answer as parsed by `read`.

        Event lines may come before the answer if `events` is given, and progress lines if `report` is.
        """
        message = fast_json.dumps_line({"ask": ask, **details})
        try:
            self._require_no_unread_output()
            self.pipes.send(message)
            line = self._await_answer(events, report)
            if "refused" not in line.content or ask not in REFUSABLE:
                return read(line)
            refusal = line.read_as(RefusalAnswer)
        except ProtocolError as error:
            self.close()
            raise EngineError(f"the engine failed at {ask!r}: {error}{describe_tail(self.child, 'stderr')}") from None
        except BaseException:
            self.close()
            raise
        raise BadInputError(refusal.refused, refusal.place)

    def close(self, grace_s: float = 0) -> None:
        self.is_open = False
        self.child.close(grace_s)
        self.pipes.close()
        atexit.unregister(self.close)

    def _require_no_unread_output(self) -> None:
        if unread := self.pipes.unread:
            raise ProtocolError(
                f"it printed {excerpt(unread)} after line {self._lines_read:,} had answered the ask before; "
                "print the events first, then exactly one answer"
            )

    def _await_answer(self, events: EventReader | None, report: ReportProgress | None) -> ProtocolLine:
        began_s, bytes_max = time.monotonic(), self.pipes.bytes_read + ANSWER_BYTES_MAX
        deadline_s, self._lines_before_ask = began_s + self._timeout_s, self._lines_read
        for _ in range(ANSWER_LINES_MAX):
            text = self._receive(deadline_s)
            if self.pipes.bytes_read > bytes_max:
                break
            if not text or text.isspace():
                continue
            line = ProtocolLine.parse(self._lines_read, text.removeprefix(BOM_UTF8))
            if "event" in line.content:
                if events is None:
                    raise line.error("an event is out of place here; print events only after 'start' and 'step'")
                events.add(line)
            elif report and "progress" in line.content:
                progress = line.read_as(ProgressLine)
                report(progress.progress, progress.done, progress.total)
                deadline_s = min(time.monotonic(), began_s + PREPARE_S_MAX) + self._timeout_s
            elif "error" in line.content:
                raise ProtocolError(line.read_as(ErrorAnswer).error)
            else:
                return line
        raise ProtocolError(
            f"it printed more than {ANSWER_LINES_MAX:,} lines or {ANSWER_BYTES_MAX // 2**20} MiB without answering; "
            "look for an endless loop, or spread the events over more steps"
        )

    def _receive(self, deadline_s: float) -> bytes:
        self._lines_read += 1
        try:
            return self.pipes.receive(deadline_s)
        except LineTooLongError:
            problem = f"line {self._lines_read:,} of its output is longer than {LINE_BYTES_MAX // 2**20} MiB"
            raise ProtocolError(f"{problem}; end each object with a newline") from None
        except TimeoutError:
            problem = f"it gave no answer within {self._timeout_s:g} s"
            remedy = "answer every ask, if only with {}, and flush stdout; or raise timeout_s"
            if (printed := self._lines_read - self._lines_before_ask - 1) > FLOOD_LINES:
                problem, remedy = (
                    f"{problem}, but printed {printed:,} lines",
                    "look for an endless loop, or raise timeout_s",
                )
        except EOFError:
            status = self.child.wait(OUTPUT_DRAIN_S)
            problem = "it closed its stdout" if status is None else f"it ended ({describe_exit(status)})"
            remedy = "" if status else "keep answering until stdin closes"
        if unread := self.pipes.unread:
            problem += f", and left line {self._lines_read:,} without its newline: {excerpt(unread)}"
        raise ProtocolError(f"{problem}; {remedy}" if remedy else problem)
