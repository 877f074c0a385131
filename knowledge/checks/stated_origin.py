"""Fails if a committed recording or proof does not state the tuning and the build that it came from."""

import json
import sys
from pathlib import Path

unstated = []
for trace in sorted(Path().glob("**/recordings/**/events.jsonl")):
    with trace.open(encoding="utf-8") as file:
        header = json.loads(file.readline())
    # An import has no build, and names the files that it came from instead.
    origin = header.get("files") if header.get("imported") else header.get("build_hash") or header.get("engine_version")
    if not (header.get("tuning") and origin):
        unstated.append(str(trace))
for record in sorted(Path("knowledge/proofs").glob("*.json")):
    for build in json.loads(record.read_text("utf-8"))["builds"].values():
        unstated += [f"{record}: {name}" for name, outcome in build["commands"].items() if not outcome.get("tuning")]
sys.exit("\n".join(["These state no tuning, or no build:", *unstated]) if unstated else 0)
