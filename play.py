"""Installs Epochal into .venv, the first time, and starts it. Arguments go to `epochal`."""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
INSTALLED = ENVIRONMENT / "ready-to-play"
PINS = ROOT / "constraints.txt"
PYTHON_MIN = (3, 11)


def install() -> None:
    if sys.version_info < PYTHON_MIN:
        sys.exit(f"Epochal needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    print(f"Installing Epochal into {ENVIRONMENT}", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, symlinks=sys.platform != "win32", with_pip=True)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--constraint", str(PINS), "--editable", str(ROOT)]):
        sys.exit("Epochal could not be installed; pip has said why above")
    INSTALLED.touch()


if __name__ == "__main__":
    changed_s = max(file.stat().st_mtime for file in (PINS, ROOT / "pyproject.toml"))
    if not INSTALLED.exists() or INSTALLED.stat().st_mtime < changed_s:
        install()
    try:
        sys.exit(subprocess.call([str(PROGRAMS / "epochal"), *sys.argv[1:]]))
    except KeyboardInterrupt:
        sys.exit(130)
