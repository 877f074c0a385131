"""Records every scenario in scenarios/seven-kingdoms on the installed game, and replaces their traces."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from lastro.lab import run_scenario

RECORDINGS = Path(__file__).resolve().parent
SCENARIOS = RECORDINGS.parents[1] / "scenarios" / "seven-kingdoms"

if __name__ == "__main__":
    for scenario in sorted(SCENARIOS.rglob("*.json")):
        with TemporaryDirectory() as out:
            result = run_scenario(scenario, out=out, engine="seven-kingdoms")
            if result.verdict != "pass":
                sys.exit(f"{scenario.name}: {result.problem or result.verdict}")
            # Only the trace is kept, since a result names paths on this machine.
            (RECORDINGS / scenario.stem).mkdir(exist_ok=True)
            shutil.copyfile(Path(out, "events.jsonl"), RECORDINGS / scenario.stem / "events.jsonl")
