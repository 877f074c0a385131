"""Records every scenario in scenarios/zero-ad, and the demo's, on the installed game, and replaces their traces."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

RECORDINGS = Path(__file__).resolve().parent
SCENARIOS = RECORDINGS.parents[1] / "scenarios" / "zero-ad"
LAB_RUN = [sys.executable, "-m", "lastro", "lab", "run", "--engine", "zero-ad"]
DEMO = RECORDINGS.parents[1] / "src" / "epochal" / "lab" / "demo-fit" / "race.json"
RANDOM = ("five-bowmen-shoot-from-afar", "thirty-against-thirty")
"""Arrows scatter, so these are recorded with several seeds."""
SEEDS = range(1, 6)


def record(scenario: Path, folder: Path, *options: str) -> None:
    """Keeps only the trace, since a result names paths on this machine. A run that does not pass replaces nothing."""
    with TemporaryDirectory() as out:
        if status := subprocess.run([*LAB_RUN, scenario, "--out", out, *options]).returncode:
            sys.exit(status)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(out, "events.jsonl"), folder / "events.jsonl")


if __name__ == "__main__":
    record(DEMO, DEMO.parent)
    for scenario in sorted(SCENARIOS.rglob("*.json")):
        if scenario.stem in RANDOM:
            for seed in SEEDS:
                record(scenario, RECORDINGS / scenario.stem / f"seed-{seed}", "--seed", str(seed))
        else:
            record(scenario, RECORDINGS / scenario.stem)
