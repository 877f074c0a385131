#!/usr/bin/env bash
# Puts the decompiler into the folder $1, on Python 3.13 or 3.14: pyenv's, or else conda-forge's, or else one from uv.
set -euo pipefail

if "$1/bin/python" -c 'import flatline' 2>/dev/null; then exit; fi
python=$(ls "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[34].*[0-9]/bin/python3 2>/dev/null | head -1) || true
if [ -n "$python" ]; then
  "$python" -m venv --without-pip "$1"
elif command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$1" --channel conda-forge python=3.13
else
  .venv/bin/uv venv --no-project --python 3.13 "$1"
fi
.venv/bin/python -m pip --python "$1/bin/python" install --quiet --constraint constraints.txt flatline
