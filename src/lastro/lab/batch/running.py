"""Runs a plain program once."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lastro.core.errors import EngineError
from lastro.core.processes import describe_exit, ending, start_child

INPUT_FILE = "{input}"
PRINTED_BYTES_MAX = 256 * 2**20
POLL_S = 0.05


@dataclass(frozen=True)
class Printed:
    status: int
    lines: list[str]
    complaint: str
    """The end of its stderr."""


def run_program(words: Sequence[str], root: Path, given: bytes, encoding: str, timeout_s: float) -> Printed:
    """The input is on stdin, and in the file that `{input}` names."""
    with tempfile.TemporaryDirectory(prefix="lastro-batch-") as scratch:
        input_file, output_file = Path(scratch, "input"), Path(scratch, "output")
        input_file.write_bytes(given)
        words = [word.replace(INPUT_FILE, str(input_file)) for word in words]
        with (
            input_file.open("rb") as source,
            output_file.open("wb") as sink,
            start_child(words, "run", cwd=root, source=source, sink=sink) as child,
        ):
            deadline_s, status = time.monotonic() + timeout_s, None
            while status is None:
                status = child.wait(POLL_S)
                if output_file.stat().st_size > PRINTED_BYTES_MAX:
                    raise EngineError(f"the program printed more than {PRINTED_BYTES_MAX // 2**20} MiB")
                if status is None and time.monotonic() > deadline_s:
                    raise EngineError(f"the program had not ended after {timeout_s:g} s; raise its timeout_s")
            if status < 0:
                raise EngineError(f"the program ended with {describe_exit(status)}{ending(child, 'stderr')}")
            complaint = child.tail()
        return Printed(status, _lines(output_file.read_bytes().decode(encoding, "backslashreplace")), complaint)


def _lines(text: str) -> list[str]:
    """Not `splitlines`, which would also part them at the form feeds of a printed report."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]
