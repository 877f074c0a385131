"""Injects faults into copies of real recordings, and compares them with the originals."""

import json
from pathlib import Path

from lastro.compare.suite import compare_all
from lastro.core.workspace import find_workspace
from lastro.lab.run.experiment import RunOptions

ROOT = Path(__file__).parents[3]
RECORDINGS = ROOT / "recordings" / "zero-ad"


def scenario_of(name):
    return next((ROOT / "scenarios" / "zero-ad").rglob(f"{name}.json"))


def read_trace_lines(folder):
    return [json.loads(line) for line in Path(folder, "events.jsonl").read_text(encoding="utf-8").splitlines()]


def write_trace_lines(folder, lines):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "events.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return folder


def compare(scenario, original, remake=None, seeds=(), **options):
    remake = remake and str(remake)
    return compare_all([Path(scenario)], str(original), remake, RunOptions(find_workspace(), **options), seeds=seeds)


def against_itself(name, *faults, **changes):
    """Compare a recording with a copy that has these faults. `changes` replace keys of the scenario."""
    lines = read_trace_lines(RECORDINGS / name)
    for fault in faults:
        lines = fault(lines)
    Path("case.json").write_text(json.dumps(json.loads(scenario_of(name).read_text()) | changes))
    return compare("case.json", RECORDINGS / name, write_trace_lines("faulty", lines)).to_json()


def each_event(change):
    """`change` gives the fields to replace in an event."""
    return lambda lines: [lines[0], *(line | change(line) for line in lines[1:])]


def header(**changes):
    return lambda lines: [lines[0] | changes, *lines[1:]]


def without(*kinds):
    return lambda lines: [line for line in lines if line["event"] not in kinds]


def retimed(clock):
    return each_event(lambda line: {"t": clock(line["t"])} if line["t"] else {})


def displaced(move, kinds=("spawned", "moved", "died", "arrived", "fired")):
    """A fault that moves subjects. `move` maps a position in the scenario's coordinates to another."""

    def fault(lines):
        frame = lines[0]["frame"]
        (x0, y0), (x_scale, y_scale) = frame["origin"], frame["scale"]

        def change(line):
            if line["event"] not in kinds:
                return {}
            x, y = move((line["x"] - x0) / x_scale, (line["y"] - y0) / y_scale)
            return {"x": x * x_scale + x0, "y": y * y_scale + y0}

        return each_event(change)(lines)

    return fault
