"""Starts a program suspended before its first instruction, natively or under Wine."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from lastro.core.errors import EngineError
from lastro.core.processes.child import TAIL_BYTES, SupervisedProcessTree
from lastro.live.process.agent_link import ATTACHING_S_MAX, call_with_timeout, import_frida
from lastro.live.profile.builds import ProgramBuild


class StartedProgram(Protocol):
    """A program that is suspended until `resume`."""

    pid: int

    def resume(self) -> None: ...

    def tail(self) -> str:
        """The end of what it has printed."""

    def close(self) -> None:
        """End it, and all that it started."""


def needs_wine(build: ProgramBuild) -> bool:
    return build.image.format == "pe" and sys.platform != "win32"


def start_suspended(
    build: ProgramBuild, arguments: Sequence[str], environment: Mapping[str, str], scratch: Path
) -> StartedProgram:
    if needs_wine(build):
        from lastro.live.process.wine import start_under_wine

        return start_under_wine(build.program, arguments, environment, scratch)
    return _NativeProgram(build.program, arguments, environment)


class _NativeProgram:
    def __init__(self, program: Path, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self._device = import_frida().get_local_device()
        self._tail = b""
        options = {"envp": dict(environment), "cwd": str(program.parent), "stdio": "pipe"}
        try:
            self.pid: int = call_with_timeout(
                ATTACHING_S_MAX, lambda: self._device.spawn([str(program), *arguments], **options)
            )
        except Exception as error:
            raise EngineError(f"{program} cannot be started ({error}); run `lastro live doctor`") from None
        self._tree = SupervisedProcessTree(self.pid)
        self._device.on("output", self._on_output)

    def resume(self) -> None:
        self._device.resume(self.pid)

    def tail(self) -> str:
        return self._tail.decode(errors="replace").strip()

    def close(self) -> None:
        self._device.off("output", self._on_output)
        # One that was never resumed is still being traced, and would not notice SIGTERM.
        self._tree.living_members()
        with suppress(Exception):
            self._device.kill(self.pid)
        self._tree.end()

    def _on_output(self, pid: int, _stream: int, data: bytes) -> None:
        if pid == self.pid:
            self._tail = (self._tail + data)[-TAIL_BYTES:]
