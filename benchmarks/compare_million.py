"""Times `lastro compare` on two traces of a million events each. Exits with 1 above 15 s or 1 GB. POSIX only."""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

EVENTS = 1_000_000
SECONDS_MAX, MEGABYTES_MAX = 15, 1000
LASTRO = [sys.executable, "-m", "lastro"]


def lastro(*arguments: object) -> None:
    subprocess.run([*LASTRO, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def record_marches(folder: Path) -> None:
    """Two runs of Epochal in which 10,000 units march, one of them 4% slower."""
    scenario = {
        "tuning": "scenario",
        "setup": {
            "map": {"size": [512, 256]},
            "players": {"red": {}},
            "units": [{"tag": "army", "player": "red", "type": "Spearman", "count": 10_000, "area": [4, 28, 100, 200]}],
        },
        "commands": [{"t": 0, "do": "move", "units": "army", "to": [440, 128]}],
        "record": ["spawned", "moved"],
        "stop_when": f"count('moved') >= {EVENTS}",
        "measure": {"mean_x": "mean('moved.x')", "front": "max('moved.x', tag='army')"},
    }
    (folder / "case.json").write_text(json.dumps(scenario))
    for side, speed in (("original", 0.6), ("remake", 0.576)):
        setting = f"units.Spearman.speed_tiles_per_s={speed}"
        lastro("lab", "run", folder / "case.json", "--engine", "epochal", "--set", setting, "--out", folder / side)


def record_invoices(folder: Path) -> None:
    """Two exports in opposite orders. Every total is formatted differently, and one in a thousand is wrong."""
    (folder / "case.json").write_text(json.dumps({"tuning": "live", "measure": {"sum": "total('invoice.total')"}}))
    for side, numbers in (("original", range(EVENTS)), ("remake", reversed(range(EVENTS)))):
        with (folder / "invoice.csv").open("w") as file:
            file.write("number,customer,total,due\n")
            for number in numbers:
                total = f"{number * 7}.50" if side == "original" else f"{number * 7}.{5 + (number % 1000 == 0)}"
                file.write(f"{number},Customer {number % 5000},{total},2024-03-{number % 28 + 1:02}\n")
        lastro("lab", "import", folder / "case.json", folder / "invoice.csv", "--key", "number", "--out", folder / side)


def record_shots(folder: Path) -> None:
    """Two traces of shots, with other ids and in another order within each tick. One in a thousand has another aim."""
    write_shots(folder, lambda number, shot: shot | {"aim": -1} if number % 1000 == 999 else shot)


def record_wrong_shots(folder: Path) -> None:
    """Every shot differs, and the scenario has an allowance in time."""
    write_shots(folder, lambda number, shot: shot | {"aim": -shot["aim"]}, {"event.shot.t": 0.1})


def write_shots(folder: Path, fault: Callable[[int, dict], dict], tolerance: dict | None = None) -> None:
    ships, scenario = 1_000, {"tuning": "arcade", "tolerance": tolerance or {}}
    (folder / "case.json").write_text(json.dumps(scenario))
    # An import gives the header that the scenario needs.
    (folder / "shot.csv").write_text("id\n1\n")
    lastro("lab", "import", folder / "case.json", folder / "shot.csv", "--out", folder / "original")
    number, text = {"kind": "number"}, {"kind": "text"}
    events = {"spawned": {"id": number, "tag": text, "index": number}}
    events["shot"] = {"id": number, "tag": text, "x": number, "y": number, "aim": number}
    subjects = {"id": "id", "key": ["tag", "index"], "introduced_by": ["spawned"]}
    header = json.loads((folder / "original/events.jsonl").read_text().partition("\n")[0])
    header |= {"kinds": list(events), "declares": {"events": events, "subjects": subjects}}
    for side, first_id in (("original", 0), ("remake", 5_000)):
        (folder / side).mkdir(exist_ok=True)
        with (folder / side / "events.jsonl").open("w") as file:
            print(json.dumps(header), file=file)
            for tick in range(EVENTS // ships + 1):
                for ship in random.sample(range(ships), ships):
                    event = {"event": "spawned", "tick": tick, "t": tick / 20, "id": first_id + ship, "tag": "ship"}
                    shot = {"event": "shot", "x": ship + tick / 7, "y": tick, "aim": 1 + ship * tick % 359}
                    shot = shot if side == "original" else fault(tick * ships + ship, shot)
                    print(json.dumps(event | (shot if tick else {"index": ship})), file=file)
            print(json.dumps({"event": "end", "tick": tick, "t": tick / 20, "reason": "finished"}), file=file)


def time_comparison(folder: Path) -> tuple[float, float, str]:
    """The seconds, the peak megabytes and the diagnosis of the whole process."""
    sides = ["--original", str(folder / "original"), "--remake", str(folder / "remake")]
    with (folder / "answer.json").open("w") as answer:
        started_s = time.perf_counter()
        process = subprocess.Popen([*LASTRO, "compare", str(folder / "case.json"), *sides, "--json"], stdout=answer)
        usage = os.wait4(process.pid, 0)[2]
        elapsed_s = time.perf_counter() - started_s
    document = json.loads((folder / "answer.json").read_text())
    if document["verdict"] != "fail":
        sys.exit(f"the comparison did not find the planted difference: {document}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return elapsed_s, peak_bytes / 1e6, "\n  ".join(document["diagnosis"][:4])


def main() -> int:
    holds = True
    cases = {"paths": record_marches, "records": record_invoices, "events": record_shots, "wrong": record_wrong_shots}
    for name, record in ((name, cases[name]) for name in sys.argv[1:] or cases):
        with TemporaryDirectory() as scratch:
            record(Path(scratch))
            elapsed_s, peak_mb, diagnosis = time_comparison(Path(scratch))
        print(
            f"{name}: {elapsed_s:.1f} s (under {SECONDS_MAX}), {peak_mb:.0f} MB (under {MEGABYTES_MAX})\n  {diagnosis}"
        )
        holds &= elapsed_s < SECONDS_MAX and peak_mb < MEGABYTES_MAX
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
