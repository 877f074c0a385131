"""The statistics and verdict of a sweep, and its CSV files."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lastro.core.atomic import atomic_write
from lastro.core.csv_files import as_csv
from lastro.lab.confidence_intervals import CONFIDENCE, margin_of_mean, proportion_interval
from lastro.lab.decimal_arithmetic import to_fraction, to_number
from lastro.lab.run.result import Verdict
from lastro.lab.sweep.grid import GridPoint
from lastro.lab.sweep.journal import RunSummary

SWEEP_FORMAT = 1
SUMMARY_FILE, RUNS_FILE = "summary.csv", "runs.csv"
PASSED = "(passed)"


@dataclass(frozen=True)
class Estimate:
    """A measure's mean, or a proportion, with its confidence interval."""

    measure: str
    runs: int
    """The number of runs in which the measure has a value."""
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    is_share: bool = False


@dataclass(frozen=True)
class PointResults:
    """The runs of one point of the grid."""

    values: GridPoint
    runs: Mapping[int, RunSummary]
    """By seed."""

    @cached_property
    def estimates(self) -> list[Estimate]:
        """A run that did not end properly counts as not passed, and its measures are left out."""
        runs = list(self.runs.values())
        names = dict.fromkeys(name for run in runs for name in run["measures"])
        completed = [run["measures"] for run in runs if not run["problem"]]
        passed = _share(PASSED, sum(run["verdict"] == Verdict.PASS for run in runs), len(runs))
        return [passed, *(each for name in names for each in _estimate(name, [run[name] for run in completed]))]

    def verdict(self, share_min: float) -> Verdict:
        """Whether at least this share of the runs passed. Inconclusive if the inconclusive runs could decide it."""
        counts, needed = Counter(run["verdict"] for run in self.runs.values()), to_fraction(share_min) * len(self.runs)
        if counts[Verdict.PASS] >= needed:
            return Verdict.PASS
        return Verdict.INCONCLUSIVE if len(self.runs) - counts[Verdict.FAIL] >= needed else Verdict.FAIL


@dataclass(frozen=True)
class SweepResult:
    """The results of a whole sweep."""

    name: str
    path: Path
    identity: Mapping[str, Any]
    cells: Sequence[PointResults]
    share_min: float
    resumed: int
    out: Path

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst(cell.verdict(self.share_min) for cell in self.cells)

    def failures(self) -> Iterator[dict[str, Any]]:
        for cell in self.cells:
            for seed, run in cell.runs.items():
                if run["verdict"] != Verdict.PASS:
                    yield {"values": cell.values, "seed": seed, "verdict": run["verdict"], "why": run["why"]}

    def to_json(self) -> dict[str, Any]:
        points = [
            {
                "values": cell.values,
                "verdict": cell.verdict(self.share_min),
                "measures": {
                    each.measure: {key: value for key, value in vars(each).items() if key != "measure"}
                    for each in cell.estimates
                },
            }
            for cell in self.cells
        ]
        counts = {"runs": sum(len(cell.runs) for cell in self.cells), "resumed": self.resumed}
        what = {"name": self.name, "scenario": str(self.path), **self.identity, "seeds": list(self.cells[0].runs)}
        found = {"confidence": CONFIDENCE, "points": points, "failures": list(self.failures()), "out": str(self.out)}
        return {"format": SWEEP_FORMAT, "verdict": self.verdict, **what, **counts, **found}

    def write(self) -> None:
        paths = list(self.cells[0].values)
        summary = (
            [*cell.values.values(), each.measure, each.runs, each.mean, each.low, each.high]
            for cell in self.cells
            for each in cell.estimates
        )
        _write_csv(self.out / SUMMARY_FILE, [*paths, "measure", "runs", "mean", "low", "high"], summary)
        names = list(
            dict.fromkeys(name for cell in self.cells for run in cell.runs.values() for name in run["measures"])
        )
        runs = (
            [*cell.values.values(), seed, run["verdict"], *map(run["measures"].get, names), run["why"]]
            for cell in self.cells
            for seed, run in cell.runs.items()
        )
        _write_csv(self.out / RUNS_FILE, [*paths, "seed", "verdict", *names, "why"], runs)


def _estimate(name: str, values: Sequence[Any]) -> Iterator[Estimate]:
    """A number has a mean, a condition a share, and text a share for each of its values."""
    known = [value for value in values if value is not None]
    if not known:
        yield Estimate(name, 0)
    elif isinstance(known[0], str):
        yield from (_share(f"{name} = {text}", hits, len(values)) for text, hits in sorted(Counter(known).items()))
    elif isinstance(known[0], bool):
        yield _share(name, sum(known), len(known))
    else:
        mean, margin = to_number(statistics.mean(map(to_fraction, known))), margin_of_mean(known)
        yield Estimate(name, len(known), mean, *((mean - margin, mean + margin) if len(known) > 1 else ()))


def _share(name: str, hits: int, trials: int) -> Estimate:
    return Estimate(name, trials, hits / trials, *proportion_interval(hits, trials), is_share=True)


def _write_csv(path: Path, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with atomic_write(path) as file:
        file.write(as_csv([headings, *rows]))
