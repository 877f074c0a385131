#!/bin/sh
# Starts Lastro for a coding agent's hooks and MCP entry, whose PATH may lack it. `lastro init` writes this file.
root=$(dirname "$0")/..
for program in "$root/.venv/bin/lastro" "$root/.venv/Scripts/lastro.exe"; do
    [ -x "$program" ] && exec "$program" "$@"
done
command -v lastro >/dev/null && exec lastro "$@"
# `lastro init` notes its Python in a folder that git ignores. A worktree uses the note of the first checkout.
first=$(git -C "$root" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)/../$(git -C "$root" rev-parse --show-prefix 2>/dev/null)
for folder in "$root" "$first"; do
    python=$(cat "$folder/.lastro/python" 2>/dev/null)
    [ -x "$python" ] && exec "$python" -P -m lastro "$@"
done
message="Lastro was not found, so nothing is checked. Install it, and run lastro init in the workspace."
case "$*" in
"hook log") exit 0 ;;
"hook start") echo "$message"; exit 0 ;;
"hook stop") grep -q '"stop_hook_active" *: *true' && { echo "{\"systemMessage\": \"$message\"}"; exit 0; } ;;
esac
echo "$message" >&2
exit 2
