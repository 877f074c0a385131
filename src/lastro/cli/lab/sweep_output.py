"""Prints what `lastro lab sweep` found."""

from itertools import islice

from lastro.cli.common.console import make_console, table, text, verdict_text
from lastro.core.names import quote
from lastro.lab.confidence_intervals import CONFIDENCE
from lastro.lab.sweep.summary import Estimate, Sweep

FAILURES_SHOWN_MAX = 5


def print_sweep(found: Sweep) -> None:
    console, first = make_console(), found.cells[0]
    console.print(verdict_text(found.verdict), text(found.name, "bold"), text(f"({found.path})"), soft_wrap=True)
    resumed = f", {found.resumed:,} of them from an earlier sweep" if found.resumed else ""
    runs = f"{len(found.cells) * len(first.runs):,} runs{resumed}"
    console.print(text(f"  {found.identity['engine']}, tuning {found.identity['tuning']}, {runs}"), soft_wrap=True)
    rows = [
        [text(part) for part in (*(quote(value) * (index == 0) for value in cell.values.values()), *_figures(each))]
        for cell in found.cells
        for index, each in enumerate(cell.estimates)
    ]
    console.print(table([*first.values, "measure", "runs", "mean", f"{CONFIDENCE:.0%} interval"], rows))
    failures = found.failures()
    for each in islice(failures, FAILURES_SHOWN_MAX):
        where = "".join(f", {path}={quote(value)}" for path, value in each["values"].items())
        console.print(text(f"  - {each['verdict']} with seed {each['seed']}{where}: {each['why']}"), soft_wrap=True)
    if more := sum(1 for _ in failures):
        console.print(text(f"  - and {more:,} more that did not pass"))
    console.print(text(f"  summary.csv and runs.csv are in {found.out}", "dim"), soft_wrap=True)


def _figures(estimate: Estimate) -> list[str]:
    form = ".0%" if estimate.is_share else ".6g"
    mean = "none" if estimate.mean is None else format(estimate.mean, form)
    interval = "" if estimate.low is None else f"{estimate.low:{form}} to {estimate.high:{form}}"
    return [estimate.measure, f"{estimate.runs:,}", mean, interval]
