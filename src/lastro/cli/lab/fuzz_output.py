"""Prints what `lastro lab fuzz` found."""

from rich.console import Console

from lastro.cli.common.console import make_console, table, text, verdict_text
from lastro.core.names import some
from lastro.lab.fuzz.outcome import Campaign, Failure

SEEDS_SHOWN_MAX = 8


def print_campaign(found: Campaign) -> None:
    console, coverage, seeds = make_console(), found.coverage, found.seeds
    streams = (
        f"{len(seeds):,} streams, seeds {seeds[0]} to {seeds[-1]}" if seeds[1:] else f"the stream of seed {seeds[0]}"
    )
    ticks = f", {coverage.totals['ticks']:,} ticks" if found.has_ticks else ""
    heading = f"{' against '.join(found.engines)}: {streams}{ticks}"
    console.print(verdict_text(found.verdict), text(heading, "bold"), soft_wrap=True)
    _print_line(console, "checked", ", ".join([*found.checked, "breakdowns", "hangs"]))
    rows = [[text(verb), *(text(f"{n:,}") for n in counts.values())] for verb, counts in coverage.commands.items()]
    if rows:
        console.print(table(["command", "accepted", "rejected", "refused"], rows))
    for label, counts in (("events", coverage.events), ("streams that reached", coverage.states)):
        _print_line(console, label, ", ".join(f"{name} {count:,}" for name, count in counts.items() if count))
    for group, names in coverage.unreached.items():
        _print_line(
            console, f"{group} never {'accepted' if group == 'commands' else 'reached'}", ", ".join(names), "yellow"
        )
    _print_line(console, "proves nothing", found.doubt or "", "yellow")
    for failure in found.failures:
        _print_failure(console, failure)


def _print_line(console: Console, label: str, words: str, style: str = "") -> None:
    if words:
        console.print(text(f"  {label}:", style or "dim"), text(words, style), soft_wrap=True)


def _print_failure(console: Console, failure: Failure) -> None:
    seeds = some(failure.seeds, shown=SEEDS_SHOWN_MAX)
    console.print()
    console.print(text(failure.fault, "bold red"), text(f"with seed {seeds}"), soft_wrap=True)
    for line in failure.detail.splitlines():
        console.print(text(f"  {line}"), soft_wrap=True)
    size = f"{len(failure.stream.commands):,} of {failure.commands_drawn:,} commands"
    _print_line(console, "shrunk to" if failure.is_shrunk else "not shrunk", f"{size}, in {failure.path}")
    _print_line(console, "repeat it", failure.repeat)
