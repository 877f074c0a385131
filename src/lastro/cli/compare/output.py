"""Prints comparisons and fits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console

from lastro.cli.common.console import make_console, table, tally, text, verdict_text
from lastro.compare.comparison import Comparison
from lastro.compare.record_differences import RecordsGap
from lastro.compare.report.tables import GAP, WITHIN, Rows, aspect_tables, caveats, fidelity_table, remarks
from lastro.compare.suite import Fidelity
from lastro.lab.run.result import Verdict

if TYPE_CHECKING:
    from lastro.compare.fit.outcome import Fit

DIFFS_MAX = 5
_DIFF_STYLES = {"-": "red", "+": "green"}
_STYLES = {GAP: "red", WITHIN: "green"}


def print_fidelity(fidelity: Fidelity) -> None:
    """Of several comparisons, those that pass get only their row in the table, which comes last to stay in sight."""
    console = make_console()
    for comparison in fidelity.comparisons:
        if not comparison.error and (fidelity.is_single or comparison.verdict != Verdict.PASS):
            _print_comparison(console, comparison)
            if not fidelity.is_single:
                console.print()
    if not fidelity.is_single:
        summary = fidelity_table(fidelity.comparisons)
        verdicts = [each.verdict for each in fidelity.comparisons]
        rows = [[verdict_text(verdict), *map(text, row)] for verdict, row in zip(verdicts, summary.rows, strict=True)]
        console.print(table(["", *summary.headings], rows))
        passed = [each for each in fidelity.comparisons if each.verdict == Verdict.PASS]
        for remark in dict.fromkeys(remark for each in passed for remark in caveats(each)):
            console.print(text(f"  {remark}", "dim"), soft_wrap=True)
        console.print(tally(verdicts))


def print_fit(fit: Fit) -> None:
    console = make_console()
    before, after = (sum(bool(getattr(each, when).within) for each in fit.shifts) for when in ("before", "after"))
    summary = f"{after} of {len(fit.shifts)} measures are within tolerance, from {before} before ({fit.runs:,} runs)"
    console.print(verdict_text(fit.verdict), text(summary, "bold"), soft_wrap=True)
    for rows in fit.tables():
        _print_rows(console, rows)
    _print_diagnosis(console, fit.diagnosis)
    written = f"written to {fit.out}, imitating {fit.imitates}" if fit.out else "nothing was written"
    console.print(text(f"  {written}", "dim"), soft_wrap=True)


def _print_diagnosis(console: Console, sentences: Sequence[str]) -> None:
    for sentence in sentences:
        first, *more = sentence.splitlines()
        for line in (f"  - {first}", *(f"    {line}" for line in more)):
            console.print(text(line), soft_wrap=True)


def _print_rows(console: Console, rows: Rows) -> None:
    styled = [[*map(text, row[:-1]), text(row[-1], _STYLES.get(row[-1], "yellow"))] for row in rows.rows]
    console.print(table(rows.headings, styled))


def _print_comparison(console: Console, comparison: Comparison) -> None:
    title = (verdict_text(comparison.verdict), text(comparison.name, "bold"), text(f"({comparison.path})"))
    console.print(*title, soft_wrap=True)
    if comparison.original and comparison.remake:
        first, *more = [0] if comparison.is_of_programs else comparison.seeds
        seeds = f", {len(comparison.seeds)} seeds" if more else f", seed {first}" if first else ""
        console.print(text(f"  original: {comparison.original}{seeds}"), soft_wrap=True)
        console.print(text(f"  remake:   {comparison.remake}"), soft_wrap=True)
    for rows in aspect_tables(comparison):
        _print_rows(console, rows)
    _print_diagnosis(console, comparison.diagnosis)
    for records in [each for each in comparison.of(RecordsGap) if each.is_gap and each.diff][:DIFFS_MAX]:
        console.print(text(f"  {records.what}: - original, + remake", "dim"), soft_wrap=True)
        for line in records.diff:
            console.print(text(f"    {line}", _DIFF_STYLES.get(line[0], "dim")), soft_wrap=True)
    for remark in remarks(comparison):
        console.print(text(f"  {remark}", "dim"), soft_wrap=True)
