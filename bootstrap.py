"""Installs the project into .venv, unless a working, up-to-date installation is there. `make` and play.py call this.

    python3 bootstrap.py          what the game and the demo need
    python3 bootstrap.py --dev    that, and all extras and development tools

This file and play.py must run on Python 3.9, which is the `python3` of macOS. If the running Python is not supported,
uv finds one that is, or downloads one.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PINS = ROOT / "constraints.txt"
STATE = VENV / "bootstrap.json"
"""What the last successful installation was made from, and what it contained."""
OLDEST, NEWEST = (3, 11), (3, 15)
PACKAGES = ("lastro", "epochal")
COMMANDS = ("lastro", "epochal")

_IS_SUPPORTED = f"""
import sys, sysconfig
is_standard = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
sys.exit(not (is_standard and sys.maxsize > 2**32 and {OLDEST} <= sys.version_info[:2] <= {NEWEST}))
"""
_DESCRIBE = f"""
import importlib.util, json, os, sysconfig
site = sysconfig.get_path("purelib")
is_importable = all(map(importlib.util.find_spec, {PACKAGES}))
print(json.dumps(dict(site=site, entries=os.listdir(site), is_importable=is_importable)))
"""


class BootstrapError(Exception):
    """A failure whose message tells the user what to do."""


def program(name: str, environment: Path = VENV) -> Path:
    return environment / (f"Scripts/{name}.exe" if sys.platform == "win32" else f"bin/{name}")


def ensure_installed(*, dev: bool = False) -> None:
    """Exits with a message if the installation fails."""
    try:
        with _one_at_a_time():
            state = _read_state()
            dev = dev or state.get("dev", False)
            if not (_is_intact(state) if state else _can_be_reused()):
                _replace(dev)
            elif (state.get("inputs"), state.get("dev")) != (_digest_of_inputs(), dev):
                _install(dev)
            _link_packages_if_hidden()
    except (BootstrapError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Keeps `make -j` or a second terminal from replacing an environment that is being installed."""
    with PINS.open("rb") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _read_state() -> dict[str, Any]:
    try:
        return dict(json.loads(STATE.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest_of_inputs() -> str:
    return hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def _run_script(python: Path | str, script: str) -> bytes | None:
    """The script's output, or None if it fails or that Python does not start."""
    try:
        return subprocess.run([str(python), "-I", "-c", script], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _describe_environment() -> dict[str, Any]:
    return dict(json.loads(_run_script(program("python"), _DESCRIBE) or "{}"))


def _contents() -> set[str]:
    """The top-level modules and packages in .venv. Names with a version are left out, so a user may upgrade one."""
    entries = _describe_environment().get("entries", ())
    return {name for name in entries if name.removesuffix(".py").isidentifier() and name != "__pycache__"}


def _is_intact(state: dict[str, Any]) -> bool:
    """False if the checkout has moved, its Python is gone, or a package is missing."""
    return (
        state.get("root") == str(ROOT)
        and all(program(name).is_file() for name in COMMANDS)
        and _contents() >= set(state["contents"])
    )


def _can_be_reused() -> bool:
    """Whether a .venv that this script did not finish installing has a supported Python, and has not been moved."""
    pip = program("pip")
    is_in_place = pip.is_file() and os.fsencode(VENV) in pip.read_bytes()
    return is_in_place and _run_script(program("python"), _IS_SUPPORTED) is not None


def _replace(dev: bool) -> None:
    """Builds a new environment. The old one is put back if that fails."""
    if VENV.exists() and not (VENV.is_dir() and _looks_like_an_environment()):
        raise BootstrapError(f"{VENV} is not a virtual environment; move it out of the way")
    # The running Python may be the one in .venv.
    python = getattr(sys, "_base_executable", sys.executable)
    with tempfile.TemporaryDirectory(prefix=".venv-", dir=ROOT) as scratch:
        old = Path(scratch, "old")
        if os.path.lexists(VENV):
            print(f"Replacing {VENV}, which is broken or was made for something else", file=sys.stderr)
            VENV.rename(old)
        try:
            _create(python, Path(scratch))
            _install(dev)
        except BaseException:
            shutil.rmtree(VENV, ignore_errors=True)
            if os.path.lexists(old):
                old.rename(VENV)
            raise


def _looks_like_an_environment() -> bool:
    names = {path.name.lower() for path in VENV.iterdir()}
    return "pyvenv.cfg" in names or STATE.name in names or names <= {"bin", "scripts", "include", "lib", "lib64"}


def _create(python: str, scratch: Path) -> None:
    no_venv = "this Python cannot make a virtual environment; on Debian or Ubuntu, install python3-venv"
    if _run_script(python, _IS_SUPPORTED) is not None:
        _call([python, "-m", "venv", VENV], no_venv)
        return
    oldest, newest = (".".join(map(str, version)) for version in (OLDEST, NEWEST))
    needed = f"a standard 64-bit Python from {oldest} to {newest}"
    print(f"This is Python {sys.version.split()[0]}. Using uv to find or download {needed}", file=sys.stderr)
    uv: Path | str | None = shutil.which("uv")
    if not uv:
        _call([python, "-m", "venv", scratch / "uv"], no_venv)
        _pip_install(scratch / "uv", "uv")
        uv = program("uv", scratch / "uv")
    versions = f"cpython>={oldest},<{NEWEST[0]}.{NEWEST[1] + 1}"
    failure = f"uv could not find or download {needed}; install one from python.org, and run this with it"
    _call([uv, "venv", "--quiet", "--no-project", "--python", versions, VENV], failure)
    _call([program("python"), "-m", "ensurepip", "--default-pip"], no_venv, stdout=subprocess.DEVNULL)


def _install(dev: bool) -> None:
    print(f"Installing into {VENV}, which takes a minute or two", file=sys.stderr)
    _pip_install(VENV, "--editable", ".[dev]" if dev else ".")
    state = {"root": str(ROOT), "inputs": _digest_of_inputs(), "dev": dev, "contents": sorted(_contents())}
    partial = STATE.with_suffix(".partial")
    partial.write_text(json.dumps(state), encoding="utf-8")
    partial.replace(STATE)


def _pip_install(environment: Path, *what: str) -> None:
    pip: list[Path | str] = [program("python", environment), "-I", "-m", "pip", "install", "--quiet"]
    # pip splits the path of a constraints file at spaces when it passes it to a build, so this one is relative.
    options = ["--disable-pip-version-check", "--prefer-binary", "--constraint", PINS.name]
    _call([*pip, *options, *what], "the installation failed; pip has printed the cause above")


def _call(command: list[Path | str], failure: str, stdout: int = 2) -> None:
    """Output goes to stderr by default, as stdout belongs to the command that the user asked for."""
    if subprocess.call([str(word) for word in command], cwd=ROOT, stdout=stdout):
        raise BootstrapError(failure)


def _link_packages_if_hidden() -> None:
    """iCloud marks the files in .venv as hidden, and Python ignores an editable install's hidden .pth file."""
    environment = _describe_environment()
    if not environment["is_importable"]:
        for name in PACKAGES:
            link = Path(environment["site"], name)
            link.unlink(missing_ok=True)
            link.symlink_to(ROOT / "src" / name, target_is_directory=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Install Lastro and Epochal into .venv.")
    parser.add_argument("--dev", action="store_true", help="also install the extras and the development tools")
    ensure_installed(dev=parser.parse_args().dev)
