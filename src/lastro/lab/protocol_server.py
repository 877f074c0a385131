"""Serves a Python `Engine` over the engine protocol, on this process's stdin and stdout."""

import base64
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Annotated, Any, BinaryIO

import pydantic

from lastro.core import fast_json
from lastro.core.errors import BadInputError, EngineError
from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.child import take_stdout
from lastro.core.validation import explain
from lastro.core.workspace import find_workspace
from lastro.lab.engine import Adviser, Description, Field, Inventor, Presenter, Request, Run, TuningReader, Windowed
from lastro.lab.protocol.event_values import as_lines
from lastro.lab.protocol.messages import PROTOCOL_FORMAT
from lastro.lab.registry import LoadedEngine, engine_guard, load_engine
from lastro.lab.trace.events import to_trace_value
from lastro.lab.ui_model import WINDOW_SIZE, Input, Size, Window

Message = Mapping[str, Any]
_DESCRIPTION = pydantic.TypeAdapter(Description)
_INPUTS = pydantic.TypeAdapter(list[Input])
_GAUGES = pydantic.TypeAdapter(dict[str, Field])


class AskMessage(pydantic.BaseModel, strict=True):
    """One message from the lab. It has the keys of all asks, and ignores any that a later version adds."""

    ask: str
    seed: int = 0
    tuning: str = ""
    setup: dict[str, Any] = {}
    commands: list[dict[str, Any]] = []
    overrides: dict[str, Any] = {}
    read: list[str] = []
    kinds: list[str] = []
    indices: list[int] = []
    names: list[str] = []
    size: Annotated[Size, pydantic.Strict(False)] = WINDOW_SIZE
    inputs: list[dict[str, Any]] = []
    places: list[list[float]] = []
    whole: bool = False

    @property
    def request(self) -> Request:
        return Request(self.seed, self.tuning, self.setup, self.commands, self.overrides)


class ProtocolServer:
    """Answers the protocol's asks by calling an engine."""

    def __init__(self, engine: LoadedEngine, output: BinaryIO) -> None:
        self._engine, self._description = engine.engine, engine.description
        self._output = output
        self._run: Run | None = None
        self._window: Window | None = None
        self._handlers: dict[str, Callable[[AskMessage], Message]] = {
            "describe": self._describe,
            "plan": self._plan,
            "prepare": self._prepare,
            "invent": self._invent,
            "advise": self._advise,
            "start": self._start,
            "step": self._step,
            "gauges": self._read_gauges,
            "hash": lambda _: {"state_hash": self._require_run().state_hash()},
            "end": lambda _: self.close(),
            "interface": self._interface,
            "window": self._size_window,
            "look": lambda _: vars(self._require_window().look()),
            "input": self._input,
            "locate": lambda ask: {"points": self._require_window().locate(ask.places)},
            "fingerprint": lambda _: {"fingerprint": self._require_window().fingerprint()},
            "screenshot": self._screenshot,
        }

    def answer_all(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            if line.strip():
                self._answer(line)
                self._output.flush()

    def close(self) -> Message:
        run, self._run, self._window = self._run, None, None
        if run:
            run.close()
        return {}

    def _answer(self, line: bytes) -> None:
        try:
            ask = _read_ask(line)
            with engine_guard():
                self._write(self._handlers[ask.ask](ask) if ask.ask in self._handlers else {})
        except BadInputError as error:
            self._write({"refused": error.problem, "place": error.place})
        except EngineError as error:
            self._write({"error": str(error)})

    def _write(self, message: Message) -> None:
        self._output.write(fast_json.dumps_line(message))

    def _describe(self, _: AskMessage) -> Message:
        described = {**_to_json(_DESCRIPTION, self._description), "ends_by_itself": self._description.ends_by_itself}
        return {"format": PROTOCOL_FORMAT, **described, "schemas": vars(self._engine.schemas()), "checks_input": True}

    def _plan(self, ask: AskMessage) -> Message:
        plan = self._engine.plan(ask.request)
        vocabularies = {key: list(names) for key, names in plan.vocabularies.items()}
        answer = {"gauges": _to_json(_GAUGES, dict(plan.gauges)), "vocabularies": vocabularies}
        if isinstance(plan, TuningReader):
            answer["values"] = dict(zip(ask.read, plan.read_tuning(ask.read) if ask.read else (), strict=True))
        return {**answer, "canonical": vars(plan.canonical)}

    def _prepare(self, _: AskMessage) -> Message:
        def report(what: str, done: int, total: int) -> None:
            self._write({"progress": what, "done": done, "total": total})
            self._output.flush()

        self._engine.prepare(report)
        return {}

    def _invent(self, ask: AskMessage) -> Message:
        request = self._engine.invent(ask.seed) if isinstance(self._engine, Inventor) else None
        return {key: value for key, value in vars(request).items() if key != "seed"} if request else {}

    def _advise(self, ask: AskMessage) -> Message:
        plan = self._engine.plan(ask.request)
        return vars(plan.advise()) if isinstance(plan, Adviser) else {}

    def _start(self, ask: AskMessage) -> Message:
        self.close()
        self._run = self._engine.plan(ask.request).start(ask.kinds)
        self._write_events()
        return {}

    def _step(self, ask: AskMessage) -> Message:
        self._require_run().step(ask.indices)
        self._write_events()
        return {"finished": bool(self._require_run().finished)}

    def _read_gauges(self, ask: AskMessage) -> Message:
        readings = map(to_trace_value, self._require_run().read_gauges(ask.names))
        return {"gauges": dict(zip(ask.names, readings, strict=True))}

    def _interface(self, _: AskMessage) -> Message:
        interface = self._engine.interface() if isinstance(self._engine, Presenter) else None
        return vars(interface) if interface else {}

    def _size_window(self, ask: AskMessage) -> Message:
        if self._window:
            self._window.resize(ask.size)
        elif isinstance(run := self._require_run(), Windowed):
            self._window = run.open_window(ask.size)
        return {}

    def _input(self, ask: AskMessage) -> Message:
        self._require_window().send(_INPUTS.validate_python(ask.inputs))
        return {}

    def _screenshot(self, ask: AskMessage) -> Message:
        picture = self._require_window().screenshot(whole=ask.whole)
        return {"png": picture and base64.b64encode(picture).decode()}

    def _require_window(self) -> Window:
        if self._window is None:
            raise EngineError("no window is open; ask 'window' first")
        return self._window

    def _write_events(self) -> None:
        for batch in self._require_run().take_events():
            for line in as_lines(batch, self._description.events.get(batch.kind, ())):
                self._write(line)

    def _require_run(self) -> Run:
        if self._run is None:
            raise EngineError("no run is under way; ask 'start' first")
        return self._run


def serve(name: str) -> None:
    """Serves the engine of this name until stdin closes."""
    output = take_stdout()
    with output, closing(ProtocolServer(load_engine(name, find_workspace(), source="NAME"), output)) as server:
        server.answer_all(sys.stdin.buffer)


def _read_ask(line: bytes) -> AskMessage:
    try:
        return AskMessage.model_validate(fast_json.loads(line))
    except pydantic.ValidationError as error:
        raise EngineError(f"the ask is malformed: {explain(error, AskMessage)}") from None
    except fast_json.DECODE_ERRORS as error:
        raise EngineError(f'the ask is not valid JSON ({error}); send a line like {{"ask": "describe"}}') from None


def _to_json(adapter: pydantic.TypeAdapter[Any], value: Any) -> Any:
    return adapter.dump_python(value, mode="json", exclude_defaults=True, warnings=False)


if __name__ == "__main__":
    collect_rarely()
    serve(sys.argv[1])
