"""Stops a program's threads with Linux's ptrace, to patch its code or to set its debug registers."""

import ctypes
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lastro.core.errors import EngineError

PATCH_BYTES = 16
"""The most that Frida overwrites for a hook."""
PATIENCE_S = 10
RETRY_S = 0.001
_PTRACE_POKEUSER, _PTRACE_DETACH, _PTRACE_SEIZE, _PTRACE_INTERRUPT = 6, 17, 0x4206, 0x4207
_WAIT_FOR_THREADS = 0x40000000
_NO_SUCH_PROCESS = 3
_DEBUG_REGISTERS_OFFSET = 848
"""Of `u_debugreg` in x86-64's `struct user`."""


@contextmanager
def threads_stopped(threads: Sequence[int], patched: Sequence[int]) -> Iterator[None]:
    """Keeps the threads stopped, each outside the code that is to be overwritten at those addresses. Linux only."""
    if sys.platform != "linux":
        yield
        return
    with ExitStack() as stopped:
        for thread in threads:
            stopped.enter_context(_stopped_outside(thread, patched))
        yield


def set_debug_registers(thread: int, values: Mapping[int, int]) -> None:
    """Set these registers, by number and in order, unless the thread has ended."""
    with _stopped(thread) as position:
        for number, value in values.items() if position is not None else ():
            if error := _ptrace(_PTRACE_POKEUSER, thread, value, _DEBUG_REGISTERS_OFFSET + 8 * number):
                raise EngineError(f"no watchpoint can be set on this machine ({os.strerror(error)})")


@contextmanager
def _stopped_outside(thread: int, patched: Sequence[int]) -> Iterator[None]:
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        with _stopped(thread) as position:
            if position is None or not any(start < position < start + PATCH_BYTES for start in patched):
                yield
                return
        time.sleep(RETRY_S)
    raise EngineError(f"thread {thread} never leaves the first bytes of a hooked function; hook another one")


@contextmanager
def _stopped(thread: int) -> Iterator[int | None]:
    """Yields its instruction pointer, or None if it has ended."""
    if error := _ptrace(_PTRACE_SEIZE, thread):
        if error != _NO_SUCH_PROCESS:
            raise EngineError(f"thread {thread} cannot be stopped ({os.strerror(error)}); detach any debugger")
        yield None
        return
    signal = 0
    try:
        _ptrace(_PTRACE_INTERRUPT, thread)
        _, status = os.waitpid(thread, _WAIT_FOR_THREADS)
        # It may have stopped for a signal of its own instead, which it must still get.
        signal = os.WSTOPSIG(status) if os.WIFSTOPPED(status) and not status >> 16 else 0
        yield int(Path(f"/proc/{thread}/syscall").read_text().split()[-1], 16) if os.WIFSTOPPED(status) else None
    finally:
        _ptrace(_PTRACE_DETACH, thread, signal)


def _ptrace(request: int, thread: int, data: int = 0, address: int = 0) -> int:
    """Returns the error's number, or 0."""
    failed = ctypes.CDLL(None, use_errno=True).ptrace(request, thread, ctypes.c_void_p(address), ctypes.c_void_p(data))
    return ctypes.get_errno() if failed else 0
