"""A program that is held between ticks, and all that can be asked of it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import match_name, quote
from lastro.live.errors import EndedError, GapError, UnreadableError
from lastro.live.process.agent_link import Link, Listener, Visit
from lastro.live.process.calls import Callee
from lastro.live.process.memory import Memory
from lastro.live.profile.arguments import bind
from lastro.live.profile.builds import Build
from lastro.live.profile.model import Key, Profile
from lastro.live.session.messages import Postbox
from lastro.live.session.scope import Scope

if TYPE_CHECKING:
    from lastro.live.screenshots.capture import Camera, Shot

TICKS_MAX = 10_000_000


class Session:
    """Made by `launch` or `attach`. Closing it ends a program that was launched, and lets an attached one run on."""

    def __init__(
        self, profile: Profile, build: Build, pid: int, link: Link, base: int, settings: Mapping[str, Any]
    ) -> None:
        self.profile = profile
        self.build = build
        self.pid = pid
        self.link = link
        self.base = base
        self.settings = dict(settings)
        self.memory = Memory(link, profile.pointer_bytes)
        self.scope = Scope(self, settings, base)
        self.resources = ExitStack()
        self.environment: Mapping[str, str] | None = None
        """The program's, or None if it was started without a display."""
        self.output: Callable[[], str] = str
        """The end of what it has printed."""
        self._postbox = profile.messages and Postbox(self, profile.messages)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        explained = self.explain(error) if isinstance(error, EndedError) else None
        self.close()
        if explained:
            raise explained from None

    def close(self) -> None:
        self.resources.close()

    def explain(self, error: EngineError) -> EndedError:
        output = self.output()
        return EndedError(f"{error}\nThe end of its output:\n{output}" if output else str(error))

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
        self.memory.step(ticks)

    def inject(self, command: str, /, *arguments: Any) -> Any:
        name = match_name("command", command, self.profile.commands)
        entry = self.profile.commands[name]
        names = bind(name, entry.parameters, arguments)
        self.refuse_if_online()
        if entry.send and self._postbox:
            self._postbox.send(entry.send, names)
        return self.scope.run(entry.do, names)

    def call(self, function: str, /, *arguments: Any) -> Any:
        name = match_name("function", function, self.profile.functions)
        entry = self.profile.functions[name]
        keys = {each: Key(type="number" if kind[0] == "f" else "int") for each, kind in entry.parameters.items()}
        values = bind(name, keys, [0 if each is None else each for each in arguments]).values()
        gives_record = entry.returns in self.profile.structures
        convention = entry.convention or self.profile.usual_convention
        returns = "ptr" if gives_record else entry.returns
        with in_file(None, (name,)):
            callee = self.function(self.address(entry.address), convention, returns, *entry.parameters.values())
            value = callee(*values)
        return self.scope.record(entry.returns, value) if gives_record else value

    def function(self, address: int, convention: str, returns: str = "void", *types: str) -> Callee:
        return Callee(self.link, self.memory, address, convention, returns, types)

    def listen(self, address: str, convention: str | None, listener: Listener, *, returns: bool = False) -> None:
        """Whenever the program gets to that address, it waits there while the listener reads and calls."""

        def visit_afresh(visit: Visit) -> Mapping[str, int]:
            self.memory.forget()
            try:
                return listener(visit)
            finally:
                self.memory.forget()

        convention = convention or self.profile.usual_convention
        self.link.listen(self.address(address), convention, visit_afresh, returns=returns)

    def screenshot(self) -> Shot:
        camera, time_s = self._camera, self.time_s
        return camera.take(time_s)

    def guard(self, name: str) -> bool | None:
        """None if the profile cannot tell."""
        with suppress(GapError):
            if (code := getattr(self.profile.guards, name)) is not None:
                return bool(self.scope.known(name, code))
        return None

    def refuse_if_online(self) -> None:
        if self.guard("online"):
            raise BadInputError("the program is in a networked session; Lastro drives only your own copy, offline")

    @property
    def ticks(self) -> int:
        return int(self._read_clock("ticks"))

    @property
    def time_s(self) -> float:
        return round(float(self._read_clock("time_s")), 9)

    @property
    def tuning(self) -> str | None:
        """The first of the profile's that the program is running."""
        for name, condition in self.profile.tunings.items():
            with suppress(GapError, UnreadableError):
                if self.evaluate(condition):
                    return name
        return None

    def identity(self) -> dict[str, Any]:
        """What every answer states."""
        build = {"build": self.build.name, "sha256": self.build.sha256}
        return {"profile": self.profile.name, **build, "tuning": self.tuning}

    def _read_clock(self, key: str) -> float:
        try:
            value = self.evaluate(getattr(self.profile.clock, key))
        except UnreadableError as error:
            raise UnreadableError(f"clock.{key}: {error}") from None
        if not isinstance(value, int | float):
            raise BadInputError(f"must give a number, but gives {quote(value)}", ("clock", key))
        return value

    @cached_property
    def _camera(self) -> Camera:
        from lastro.live.screenshots.capture import Camera

        if self.environment is None:
            raise EngineError("the program runs without a display; start it with --display virtual, or desktop")
        window = self.profile.launch.window
        size = (window.size[0], window.size[1]) if window and window.size else None
        return Camera(self.pid, self.environment, size, window.ignore if window else [])
