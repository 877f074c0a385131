"""The session: the Python interface to a program that is paused between ticks."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import match_name, quote, unknown
from lastro.core.plugins import catch_plugin_errors
from lastro.live.errors import MemoryAccessError, SessionEndedError, UnknownValueError
from lastro.live.input.devices import HELD_TICKS, InputDevices
from lastro.live.process.agent_link import AgentLink, HookCall, HookListener
from lastro.live.process.calls import NativeFunction
from lastro.live.process.imports import Imports
from lastro.live.process.memory import ProcessMemory
from lastro.live.profile.arguments import bind
from lastro.live.profile.builds import ProgramBuild
from lastro.live.profile.built_in_names import signed
from lastro.live.profile.model import Declarations, FunctionSpec, Parameter, Profile
from lastro.live.profile.scripts import script_functions
from lastro.live.session.message_injector import MessageInjector
from lastro.live.session.named_addresses import NamedFunction, untyped_error
from lastro.live.session.scope import ExpressionScope

if TYPE_CHECKING:
    from lastro.live.screenshots.capture import Screenshot, WindowCapture

TICKS_MAX = 10_000_000


class Session:
    """A paused program, from `launch` or `attach`. Closing it ends a launched program, and resumes an attached one."""

    def __init__(
        self, profile: Profile, build: ProgramBuild, pid: int, link: AgentLink, base: int, settings: Mapping[str, Any]
    ) -> None:
        self.build = build
        self.pid = pid
        self.link = link
        self.base = base
        self.settings = dict(settings)
        self.memory = ProcessMemory(link, profile.pointer_bytes)
        self.imports = Imports(link, build.image, base)
        self.resources = ExitStack()
        self.environment: Mapping[str, str] | None = None
        """The program's, or None if it was started without a display."""
        self.output: Callable[[], str] = str
        """The end of what it has printed."""
        self._devices: InputDevices | None = None
        self._kept: dict[str, Any] = {}
        self.use_profile(profile)

    def use_profile(self, profile: Profile) -> None:
        """Take the names and commands of this profile. Hooks that are set stay as they are."""
        self.profile = profile
        self.declared = profile.declared.get(self.build.name, Declarations())
        self.settings = {name: self.settings.get(name, value) for name, value in profile.settings.items()}
        names = self._expression_names(), self._replaceable_names()
        self.scope = ExpressionScope(profile, self.build.name, self.memory, *names)
        messages = profile.messages
        self._injector = messages and MessageInjector(messages, self.scope, self.memory, self.build, self.base)

    def keep(self, names: Mapping[str, Any]) -> None:
        """Let every later expression see these values."""
        self._kept |= names
        self.scope.add(names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        explained = self.explain(error) if isinstance(error, SessionEndedError) else None
        self.close()
        if explained:
            raise explained from None

    def close(self) -> None:
        with self.resources:
            if self._devices:
                self._devices.close()

    def explain(self, error: EngineError) -> SessionEndedError:
        """The error, with the end of the program's output added."""
        output = self.output()
        return SessionEndedError(f"{error}\nThe end of its output:\n{output}" if output else str(error))

    def evaluate(self, expression: str, /, **names: Any) -> Any:
        return self.scope.evaluate(expression, names)

    def address(self, expression: str) -> int:
        value = self.evaluate(expression)
        try:
            return operator.index(value)
        except TypeError:
            raise BadInputError(f"{quote(expression)} must give an address, but gives {quote(value)}") from None

    def step(self, ticks: int = 1) -> None:
        if self.link.is_at_hook:
            raise BadInputError("a hook's steps cannot let the program run; move step() elsewhere")
        if not (isinstance(ticks, int) and 0 <= ticks <= TICKS_MAX):
            raise BadInputError(f"cannot step {ticks} ticks; give a whole number up to {TICKS_MAX:,}")
        while self._devices and (held := self._devices.ticks_until_release) and ticks:
            self._step_with_input(self._devices, min(held, ticks))
            if not (ticks := ticks - min(held, ticks)):
                return
        self.memory.step(ticks)

    def key(self, keys: object, ticks: int = HELD_TICKS) -> None:
        """Press a key, or a combination such as `ctrl+s`. It comes up when the program has been stepped for `ticks`."""
        self._input().key(keys, ticks)

    def click(self, x: float, y: float, button: str = "left", ticks: int = HELD_TICKS) -> None:
        """The same for a mouse button, at a pixel of the window."""
        self._input().click(x, y, button, ticks)

    def move_mouse(self, x: float, y: float) -> None:
        self._input().move_mouse(x, y)

    def inject(self, command: str, /, *arguments: Any) -> Any:
        name = match_name("command", command, self.profile.commands)
        entry = self.profile.commands[name]
        names = bind(name, entry.parameters, arguments)
        self.refuse_if_online()
        if entry.send and self._injector:
            self._injector.send(entry.send, names)
        return self.scope.run(entry.do, names)

    def call(self, function: str, /, *arguments: Any) -> Any:
        if function in self.declared.addresses and function not in self.functions:
            raise BadInputError(f"{function} has no signature; give it one with `lastro binary name`")
        name = match_name("function", function, self.functions)
        entry = self.functions[name]
        keys = {each: Parameter(type="number" if kind[0] == "f" else "int") for each, kind in entry.parameters.items()}
        values = bind(name, keys, [0 if each is None else each for each in arguments]).values()
        gives_record = entry.returns in self.profile.structures
        convention = entry.convention or self.profile.usual_convention
        returns = "ptr" if gives_record else entry.returns
        with in_file(None, (name,)):
            callee = self.function(self.address(entry.address), convention, returns, *entry.parameters.values())
            value = callee(*values)
        return self.scope.record(entry.returns, value) if gives_record else value

    def function(self, address: int, convention: str, returns: str = "void", *types: str) -> NativeFunction:
        return NativeFunction(self.link, self.memory, address, convention, returns, types)

    def listen(self, address: str, convention: str | None, listener: HookListener, *, returns: bool = False) -> None:
        """Set a hook. Whenever the program reaches the address, it waits while the listener reads and calls."""

        def listen_uncached(call: HookCall) -> Mapping[str, int]:
            self.memory.clear_cache()
            try:
                return listener(call)
            finally:
                self.memory.clear_cache()

        convention = convention or self.profile.usual_convention
        hooked, clock = self.address(address), self.clock_addresses.values()
        self.link.listen(
            hooked, convention, listen_uncached, returns=returns, is_clock=any(hooked in each for each in clock)
        )

    def screenshot(self) -> Screenshot:
        capture, time_s = self._capture, self.time_s
        return capture.take(time_s)

    def guard(self, name: str) -> bool | None:
        """The value of one of the profile's guards, or None if the profile cannot tell."""
        with suppress(UnknownValueError):
            if (code := getattr(self.profile.guards, name)) is not None:
                return bool(self.scope.known(name, code))
        return None

    def refuse_if_online(self) -> None:
        if self.guard("online"):
            raise BadInputError("the program is in a networked session; Lastro drives only your own copy, offline")

    @cached_property
    def clock_addresses(self) -> dict[str, list[int]]:
        with in_file(None, ("clock",)):
            return {kind: [*map(self.address, codes)] for kind, codes in self.profile.clock.addresses.items()}

    @property
    def functions(self) -> dict[str, FunctionSpec]:
        return self.declared.functions | self.profile.functions

    @property
    def ticks(self) -> int:
        return int(self._read_clock("ticks"))

    @property
    def time_s(self) -> float:
        clock = self.profile.clock
        return round(float(self._read_clock("time_s") if clock.time_s else self.ticks * clock.tick_s), 9)

    @property
    def tuning(self) -> str | None:
        """The first of the profile's tunings that the program is running."""
        for name, condition in self.profile.tunings.items():
            with suppress(UnknownValueError, MemoryAccessError):
                if self.evaluate(condition):
                    return name
        return None

    def identity(self) -> dict[str, Any]:
        """The profile, build and tuning, which every answer includes."""
        build = {"build": self.build.name, "sha256": self.build.sha256}
        return {"profile": self.profile.name, **build, "tuning": self.tuning}

    def _expression_names(self) -> dict[str, Any]:
        """The names in expressions that need the session itself."""
        profile = self.profile
        return {
            **{"function": self.function, "step": self.step, "base": self.base},
            **self.settings,
            **self._kept,
            **{name: partial(self.call, name) for name in profile.functions},
            **{name: partial(self.inject, name) for name in profile.commands},
            **{name: partial(self._run_script, function) for name, function in script_functions(profile).items()},
        }

    def _replaceable_names(self) -> dict[str, Any]:
        names = {name: getattr(self, name) for name in ("key", "click", "move_mouse")}
        names |= {"imported": self.imports.imported, "exported": self.imports.exported}
        names |= {"address": self._address_of, "ticks_run": lambda: self.link.ticks_run, "signed": signed}
        declared = {
            name: NamedFunction(self.base + address, partial(self.call, name))
            if self.build.image.is_code(address)
            else untyped_error(name)
            for name, address in self.declared.addresses.items()
        }
        return declared | names

    def _address_of(self, name: str) -> int:
        if name not in self.declared.addresses:
            raise BadInputError(unknown("name", str(name), self.declared.addresses))
        return self.base + self.declared.addresses[name]

    def _input(self) -> InputDevices:
        self.refuse_if_online()
        self._devices = self._devices or InputDevices(self.pid, self._display_environment())
        return self._devices

    def _step_with_input(self, devices: InputDevices, ticks: int) -> None:
        """A step that fails must not leave a key down."""
        try:
            self.memory.step(ticks)
        finally:
            devices.count_ticks(ticks)

    def _display_environment(self) -> Mapping[str, str]:
        if self.environment is None:
            raise EngineError("the program runs without a display; start it with --display virtual, or desktop")
        return self.environment

    def _run_script(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        with catch_plugin_errors("script", BadInputError):
            return function(self, *arguments, **named)

    def _read_clock(self, key: str) -> float:
        try:
            value = self.evaluate(getattr(self.profile.clock, key))
        except MemoryAccessError as error:
            raise MemoryAccessError(f"clock.{key}: {error}") from None
        if not isinstance(value, int | float):
            raise BadInputError(f"must give a number, but gives {quote(value)}", ("clock", key))
        return value

    @cached_property
    def _capture(self) -> WindowCapture:
        from lastro.live.screenshots.capture import WindowCapture

        window = self.profile.launch.window
        size = (window.size[0], window.size[1]) if window and window.size else None
        return WindowCapture(self.pid, self._display_environment(), size, window.ignore if window else [])
