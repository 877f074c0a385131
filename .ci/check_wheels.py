"""Checks with pip that nobody needs a compiler on macOS, Windows or Linux: every dependency has a wheel.

    python .ci/check_wheels.py [REQUIREMENT...]

Versions are those of constraints.txt, or pip would pass by going back to any old release that had a wheel. pip reads
markers for the machine that it runs on, whatever --platform says, so the dependencies are followed here.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYTHONS = "3.11", "3.12", "3.13", "3.14", "3.15"
PLATFORMS = {
    # pip takes wheels for older releases of macOS too.
    "macosx_12_0_arm64": {
        "os_name": "posix",
        "sys_platform": "darwin",
        "platform_system": "Darwin",
        "platform_machine": "arm64",
    },
    # Debian 12's C library. pip needs to be told each older tag too.
    " ".join(["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(36, 4, -1))]): {
        "os_name": "posix",
        "sys_platform": "linux",
        "platform_system": "Linux",
        "platform_machine": "x86_64",
    },
    "win_amd64": {"os_name": "nt", "sys_platform": "win32", "platform_system": "Windows", "platform_machine": "AMD64"},
}
PIP_TIMEOUT_S = 600
LACKING = re.compile(r"(?:No matching distribution found for|Cannot install) (\S+)")
"""pip says the second of a pinned version."""


class Target(NamedTuple):
    platform: str
    python: str

    def needs(self, requirement: Requirement, extras: Iterable[str] = ()) -> bool:
        machine = PLATFORMS[self.platform] | {"python_version": self.python, "python_full_version": f"{self.python}.0"}
        marker = requirement.marker
        return not marker or any(marker.evaluate(machine | {"extra": extra}) for extra in ("", *extras))

    def pins(self) -> list[str]:
        lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
        pins = [Requirement(line) for line in lines if not line.startswith("#")]
        return [f"{pin.name}{pin.specifier}" for pin in pins if self.needs(pin)]


class Wheel(NamedTuple):
    requires: list[str]
    pythons: SpecifierSet
    is_pure: bool


class NoWheelError(Exception):
    pass


def closure(target: Target, roots: list[str], requires: Callable[[str], list[str]]) -> set[str]:
    """The names of all that the target needs, as far as `requires` knows."""
    seen = set()
    waiting = [each for each in map(Requirement, roots) if target.needs(each)]
    for requirement in waiting:
        key = canonicalize_name(requirement.name), frozenset(requirement.extras)
        if key not in seen:
            seen.add(key)
            waiting += [each for each in map(Requirement, requires(key[0])) if target.needs(each, requirement.extras)]
    return {name for name, _ in seen}


def installed_requires(name: str) -> list[str]:
    try:
        return metadata.requires(name) or []
    except metadata.PackageNotFoundError:
        return []


def ask_pip(target: Target, names: set[str]) -> dict[str, Wheel]:
    with tempfile.TemporaryDirectory() as scratch:
        pins = Path(scratch, "constraints.txt")
        pins.write_text("\n".join(target.pins()), encoding="utf-8")
        command = [
            *(sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
            *("--dry-run", "--report", "-", "--ignore-installed", "--no-deps", "--target", scratch),
            # pip would test Requires-Python against the running Python, so `check` tests it instead.
            *("--only-binary", ":all:", "--python-version", target.python, "--ignore-requires-python"),
            *(f"--platform={tag}" for tag in target.platform.split()),
            *("--constraint", str(pins), *sorted(names)),
        ]
        ran = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PIP_TIMEOUT_S)
    if ran.returncode:
        lacking = LACKING.search(ran.stderr)
        raise NoWheelError(f"pip finds no wheel of {lacking[1]}" if lacking else ran.stderr.strip()[-2000:])
    return {
        canonicalize_name(each["metadata"]["name"]): Wheel(
            each["metadata"].get("requires_dist", []),
            SpecifierSet(each["metadata"].get("requires_python", "")),
            each["download_info"]["url"].endswith("py3-none-any.whl"),
        )
        for each in json.loads(ran.stdout)["install"]
    }


def check(target: Target, roots: list[str], pure: dict[str, Wheel]) -> tuple[bool, str]:
    """`pure` holds the wheels found so far that suit any machine, and is added to."""
    found = {name: wheel for name, wheel in pure.copy().items() if target.python in wheel.pythons}
    # What is installed here is a good first guess, which saves asking pip once for each level.
    names = closure(target, roots, installed_requires)
    try:
        while True:
            if unknown := names - found.keys():
                found.update(ask_pip(target, unknown))
            names = closure(target, roots, lambda name: found[name].requires if name in found else [])
            if names <= found.keys():
                break
    except NoWheelError as error:
        return False, str(error)
    if unsupported := sorted(name for name in names if target.python not in found[name].pythons):
        return False, f"the pinned version does not support this Python: {', '.join(unsupported)}"
    pure.update({name: wheel for name, wheel in found.items() if wheel.is_pure})
    return True, f"{len(names)} wheels"


def main() -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [each for group in project["optional-dependencies"].values() for each in group]
    roots = sys.argv[1:] or [*project["dependencies"], *(each for each in extras if not each.startswith("lastro["))]
    targets = [Target(platform, python) for platform in PLATFORMS for python in PYTHONS]
    pure: dict[str, Wheel] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda target: check(target, roots, pure), targets))
    for target, (holds, detail) in zip(targets, results, strict=True):
        print(f"{'ok' if holds else 'FAILED'}: {target.platform.split()[0]}, Python {target.python}: {detail}")
    return 0 if all(holds for holds, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
