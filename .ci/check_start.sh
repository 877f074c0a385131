#!/usr/bin/env bash
# Checks a first start on a Mac's Python 3.9, in a copy that has the useless .venv which that Python would make.
set -euo pipefail
cd "$(dirname "$0")/.."

old=$(ls "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.9*/bin/python3 2>/dev/null | head -1) || true
if [ -z "$old" ]; then
  .venv/bin/uv python install --no-bin 3.9
  old=$(.venv/bin/uv python find --no-project 3.9)
fi
supported=$(.venv/bin/python -c 'import sys; print(sys.base_prefix)')/bin

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 cp --parents -t "$copy"
cd "$copy"
"$old" -m venv --without-pip .venv
export PATH="$(dirname "$old"):$supported:/usr/bin:/bin"
python3 --version | grep -F 'Python 3.9.'
python3 play.py rules units.Spearman.hp
.venv/bin/python --version
echo "ok: the start from Python 3.9"
