"""Starts Epochal, after installing it into .venv if necessary. Arguments are passed to `epochal`."""

import subprocess
import sys

import bootstrap

if __name__ == "__main__":
    bootstrap.ensure_installed()
    try:
        sys.exit(subprocess.call([str(bootstrap.program("epochal")), *sys.argv[1:]]))
    except KeyboardInterrupt:
        sys.exit(130)
