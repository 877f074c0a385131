"""Finds a Python that has the decompiler, and runs `worker` in it. A crash or a hang there cannot harm Lastro."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from lastro.core.errors import BadInputError, LastroError

PYTHON_VARIABLE = "LASTRO_DECOMPILER_PYTHON"
REQUIREMENT = "flatline==0.1.2"
PYTHONS = ((3, 13), (3, 14))
TIMEOUT_S = 60
Exchange = Callable[[dict[str, Any]], dict[str, Any]]


def environment_folder() -> Path:
    """The virtual environment that is used if Lastro's own has no decompiler."""
    return user_data_path("lastro", appauthor=False) / "decompiler"


def _environment_python() -> Path:
    return environment_folder() / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def find_python() -> str | None:
    if named := os.environ.get(PYTHON_VARIABLE):
        return named
    if find_spec("flatline"):
        return sys.executable
    return str(python) if (python := _environment_python()).is_file() else None


def _not_installed_error(cause: str) -> BadInputError:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    lines = [f"`decompile` needs the package flatline, which runs on Python 3.13 or 3.14, and {cause}"]
    if sys.version_info[:2] in PYTHONS and not os.environ.get(PYTHON_VARIABLE):
        lines += [
            "Install it, or Lastro's extra `decompile`:",
            "  " + join([sys.executable, "-m", "pip", "install", REQUIREMENT]),
        ]
    else:
        folder, python = str(environment_folder()), str(_environment_python())
        launcher = ["py", "-3.13"] if sys.platform == "win32" else ["python3.13"]
        lines += [
            "Lastro can stay on this Python. Give the decompiler an environment of its own:",
            "  " + join([*launcher, "-m", "venv", folder]),
            "  " + join([python, "-m", "pip", "install", REQUIREMENT]),
            "If you have no Python 3.13, `pip install uv`, and replace the first line with:",
            "  " + join(["uv", "venv", "--seed", "--python", "3.13", folder]),
            f"Or set {PYTHON_VARIABLE} to any Python that has flatline.",
        ]
    return BadInputError("\n".join(lines), file="")


@contextmanager
def start_decompiler() -> Iterator[Exchange]:
    """Yields a function that sends the one request and returns the answer. The process starts up meanwhile."""
    if (python := find_python()) is None:
        raise _not_installed_error("it is not installed")
    # Lastro's own Python may have flatline on PYTHONPATH, which would be wrong for any other.
    command = [python, "-P" if python == sys.executable else "-I", str(Path(__file__).with_name("worker.py"))]
    try:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        raise _not_installed_error(f"{python} cannot be run ({error.strerror})") from None

    def exchange(request: dict[str, Any]) -> dict[str, Any]:
        try:
            output, errors = process.communicate(json.dumps(request).encode(), TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise _failure(f"it took more than {TIMEOUT_S} s") from None
        last_error = errors.decode(errors="replace").strip().rpartition("\n")[2]
        if last_error.startswith(("ModuleNotFoundError", "ImportError")):
            raise _not_installed_error(f"{python} does not have it")
        try:
            answer = dict(json.loads(output))
        except (ValueError, TypeError):
            raise _failure(last_error or f"{python} ended with the status {process.returncode}") from None
        if "error" in answer:
            raise _failure(answer["error"])
        return answer

    with process:
        try:
            yield exchange
        finally:
            process.kill()


def _failure(cause: str) -> LastroError:
    return LastroError(f"the decompiler failed on this function: {cause}; `lastro binary disasm` can still show it")
