"""The lab's side of the protocol: a program as an `Engine`. One process serves any number of plans and runs in turn."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from lastro.core.documents import check_format
from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import find_name
from lastro.lab.engine import Advice, Batch, Description, GaugeValue, ReportProgress, Request, Schemas
from lastro.lab.protocol.connection import EXIT_GRACE_S, Connection, LaunchSettings, Parsed
from lastro.lab.protocol.declaration_checks import check_description, check_plan
from lastro.lab.protocol.event_values import EventReader, GaugeReader
from lastro.lab.protocol.lines import ProtocolLine, read_empty_answer
from lastro.lab.protocol.messages import (
    PROTOCOL_FORMAT,
    AdviseAnswer,
    DescribeAnswer,
    HashAnswer,
    InventAnswer,
    PlanAnswer,
    StepAnswer,
)
from lastro.lab.protocol.request_validation import RequestValidator
from lastro.lab.protocol.ui import ProgramWindow, read_interface
from lastro.lab.ui_model import Interface, Size

RUN_BYTES_MAX = 4 * 2**30


class ProgramEngine:
    """An engine that is a separate program.

    Creating it starts the program and asks for its description. Its processes end on `close`, or when this one exits.
    """

    def __init__(self, program: LaunchSettings) -> None:
        self.program = program
        connection = Connection(program)
        self.described, self._inputs = connection.ask("describe", {"format": PROTOCOL_FORMAT}, _read_description)
        self._idle = [connection]

    def describe(self) -> Description:
        answer = self.described
        ends_by_itself = answer.frame.tick_s is None if answer.ends_by_itself is None else answer.ends_by_itself
        offered = (answer.subjects, answer.timelines, answer.records, answer.build_hash)
        return Description(
            answer.name, answer.version, answer.frame, answer.tunings, answer.events, ends_by_itself, *offered
        )

    def schemas(self) -> Schemas:
        return Schemas(self.described.schemas.setup, self.described.schemas.command)

    def plan(self, request: Request) -> "ProgramPlan":
        checked = request if self.described.checks_input else self._inputs.check(request)
        planned = self.ask_plan(checked, read=())
        return (ProgramPlan if planned.values is None else TunablePlan)(self, checked, planned)

    def prepare(self, report: ReportProgress) -> None:
        with self.connected() as connection:
            connection.ask("prepare", {}, read_empty_answer, report=report)

    def invent(self, seed: int) -> Request | None:
        with self.connected() as connection:
            answer = connection.ask("invent", {"seed": seed}, lambda line: line.read_as(InventAnswer))
        return (
            None
            if answer.setup is None
            else Request(seed, answer.tuning, answer.setup, answer.commands, answer.overrides)
        )

    def interface(self) -> Interface | None:
        with self.connected() as connection:
            return connection.ask("interface", {}, read_interface)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close(EXIT_GRACE_S)

    def clone(self) -> "ProgramEngine":
        """The same engine, with processes of its own."""
        clone = copy(self)
        clone._idle = []
        return clone

    def ask_plan(self, request: Request, read: Sequence[str]) -> PlanAnswer:
        with self.connected() as connection:
            return connection.ask("plan", {**vars(request), "read": read}, self._read_plan)

    def acquire(self) -> Connection:
        """Takes an idle connection from the pool. A process is started only if all have failed or are in use."""
        if self._idle:
            return self._idle.pop()
        connection = Connection(self.program)
        connection.ask("describe", {"format": PROTOCOL_FORMAT}, self._require_same_description)
        return connection

    def release(self, connection: Connection) -> None:
        if connection.is_open:
            self._idle.append(connection)

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        connection = self.acquire()
        try:
            yield connection
        finally:
            self.release(connection)

    def _require_same_description(self, line: ProtocolLine) -> None:
        if line.read_as(DescribeAnswer) != self.described:
            raise line.error("this differs from what its first process said; give the same description every time")

    def _read_plan(self, line: ProtocolLine) -> PlanAnswer:
        """Parses a plan, and adds the names that the description declares for all scenarios."""
        planned = line.read_as(PlanAnswer)
        gauges = {**self.described.gauges, **planned.gauges}
        vocabularies = {**self.described.vocabularies, **planned.vocabularies}
        with _as_protocol_error(line):
            check_plan(self.described, gauges, vocabularies)
        return planned.model_copy(update={"gauges": gauges, "vocabularies": vocabularies})


class ProgramPlan:
    """A request that the program has accepted."""

    def __init__(self, engine: ProgramEngine, request: Request, planned: PlanAnswer) -> None:
        self.engine, self.request = engine, request
        self.gauges, self.vocabularies = planned.gauges, planned.vocabularies
        self.canonical = replace(request, **{key: value for key, value in planned.canonical if value is not None})

    def start(self, kinds: Collection[str]) -> "ProgramRun":
        return ProgramRun(self, kinds)

    def advise(self) -> Advice:
        with self.engine.connected() as connection:
            return Advice(**dict(connection.ask("advise", vars(self.request), lambda line: line.read_as(AdviseAnswer))))


class TunablePlan(ProgramPlan):
    """The plan of a program that reports its tuning's values."""

    def read_tuning(self, paths: Sequence[str]) -> Sequence[float | None]:
        values = self.engine.ask_plan(self.request, read=paths).values or {}
        return [values.get(find_name(path, values) or path) for path in paths]


class ProgramRun:
    """A run in the program. If the program fails in a step, the events so far are kept and the next call raises."""

    def __init__(self, plan: ProgramPlan, kinds: Collection[str]) -> None:
        self.finished = False
        self._engine, self._commands = plan.engine, plan.request.commands
        self._events = EventReader(plan.engine.described.events, plan.vocabularies)
        self._gauges = GaugeReader(plan.gauges, plan.vocabularies)
        self._failure: EngineError | None = None
        self._connection = plan.engine.acquire()
        self._is_closed = False
        self._bytes_max = self._connection.pipes.bytes_read + RUN_BYTES_MAX
        try:
            self._advance("start", {**vars(plan.request), "kinds": list(kinds)}, read_empty_answer)
        except BadInputError:
            plan.engine.release(self._connection)
            raise

    def step(self, commands: Sequence[int]) -> None:
        due = {"commands": [self._commands[index] for index in commands], "indices": commands}
        self._advance("step", due, self._read_step)

    def take_events(self) -> Sequence[Batch]:
        return self._events.take()

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        return self._ask("gauges", {"names": names}, partial(self._gauges.read, names)) if names else []

    def state_hash(self) -> str | None:
        return self._ask("hash", {}, lambda line: line.read_as(HashAnswer).state_hash)

    def open_window(self, size: Size) -> ProgramWindow:
        return ProgramWindow(self._ask, size)

    def close(self) -> None:
        was_closed, self._is_closed = self._is_closed, True
        if not was_closed and (self._connection.is_open or self._failure):
            self._ask("end", {}, read_empty_answer)
            self._engine.release(self._connection)

    def _ask(self, ask: str, details: Mapping[str, Any], read: Callable[[ProtocolLine], Parsed]) -> Parsed:
        self._raise_failure()
        return self._connection.ask(ask, details, read)

    def _advance(self, ask: str, details: Mapping[str, Any], read: Callable[[ProtocolLine], None]) -> None:
        self._raise_failure()
        try:
            self._connection.ask(ask, details, read, events=self._events)
        except EngineError as error:
            self._failure = error

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _read_step(self, line: ProtocolLine) -> None:
        if self._connection.pipes.bytes_read > self._bytes_max:
            raise line.error(f"the run has printed more than {RUN_BYTES_MAX // 2**30} GiB; record fewer kinds of event")
        finished = line.read_as(StepAnswer).finished
        self.finished = self._engine.described.frame.tick_s is None if finished is None else finished


def _read_description(line: ProtocolLine) -> tuple[DescribeAnswer, RequestValidator]:
    with _as_protocol_error(line):
        check_format(line.content, PROTOCOL_FORMAT)
        described = line.read_as(DescribeAnswer)
        check_description(described)
        return described, RequestValidator(described.schemas)


@contextmanager
def _as_protocol_error(line: ProtocolLine) -> Iterator[None]:
    """Reports an invalid declaration as the engine's error, not as the user's bad input."""
    try:
        yield
    except BadInputError as error:
        raise line.error(error) from None
