"""Detects the processes that a plain program leaves running when it exits."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

import psutil

from lastro.core.processes.child import Child
from lastro.core.processes.tree import GRACE_S, is_alive

BACKGROUND_S = 2
"""How long the processes that a program has started may go on after it has ended."""
POLL_S = 0.05
RUN_VARIABLE = "LASTRO_RUN_FOLDER"
"""Every process of a run inherits it, so it also identifies a daemon, which has left the session and its parent."""


class BackgroundMonitor:
    """Watches for a run's background processes. Create it before the program starts, with the run's environment."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._folder = variables[RUN_VARIABLE]
        self._older = set(psutil.pids())
        self.has_wine_server = False

    def wait(self, child: Child) -> bool:
        """Returns whether any is still running after `BACKGROUND_S`."""
        deadline_s = time.monotonic() + BACKGROUND_S
        while (is_running := child.has_living_members() or self._has_daemons()) and time.monotonic() < deadline_s:
            time.sleep(POLL_S)
        return is_running

    def end_daemons(self) -> None:
        """Returns once they have ended. A signal takes effect later, and a daemon may start another until then."""
        deadline_s, killed = time.monotonic() + GRACE_S, set[psutil.Process]()
        while time.monotonic() < deadline_s:
            # A process that is ending has no environment, and so is not found again.
            killed = {*filter(is_alive, killed)}
            killed |= {process for process, program in self._programs() if not _is_wine_service(program)}
            if not killed:
                return
            for process in killed:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(POLL_S / 10)

    def _has_daemons(self) -> bool:
        """Wine's server and services stay for the next program, and are no part of this one's work."""
        programs = [program for _, program in self._programs()]
        others = [each for each in programs if not _is_wine_service(each)]
        self.has_wine_server |= len(others) < len(programs)
        return bool(others)

    def _programs(self) -> Iterator[tuple[psutil.Process, str]]:
        for process_id in set(psutil.pids()) - self._older:
            with suppress(psutil.Error, OSError):
                process = psutil.Process(process_id)
                if is_alive(process) and process.environ().get(RUN_VARIABLE) == self._folder:
                    yield process, next(iter(process.cmdline()), "")


def _is_wine_service(program: str) -> bool:
    return program.rpartition("/")[2].startswith("wineserver") or program.lower().startswith("c:\\windows\\")
