"""Prints what became of a suite."""

from collections.abc import Sequence

from rich.console import Console

from lastro.cli.common.console import make_console, table, tally, text, verdict_text
from lastro.core.names import counted, quote, some
from lastro.lab.execution.suite import Suite
from lastro.lab.run.result import Assertion, Result
from lastro.lab.ui_driver.windowed_run import MISSED

OVERRIDES_SHOWN_MAX = 5


def print_tables(suite: Suite) -> None:
    console = make_console()
    for outcome in suite.outcomes:
        if isinstance(outcome.answer, Result):
            _print_result(console, outcome.answer)
            console.print(text(f"  written to {outcome.out}", "dim"), soft_wrap=True)
        elif not suite.is_single:
            console.print(verdict_text(outcome.verdict), text(str(outcome.path), "bold"), soft_wrap=True)
        if not suite.is_single:
            console.print()
    if not suite.is_single:
        console.print(tally([outcome.verdict for outcome in suite.outcomes]))


def _print_result(console: Console, result: Result) -> None:
    console.print(verdict_text(result.verdict), text(result.name, "bold"), text(f"({result.path})"), soft_wrap=True)
    console.print(text(f"  {_describe_run(result)}"), soft_wrap=True)
    if result.identity["overrides"] or not result.identity["tuning_is_only"]:
        console.print(text(f"  {_describe_tuning(result)}"), soft_wrap=True)
    crash = result.crash and f"the program crashed: {result.crash}"
    for line in str(result.problem or crash or result.end.gauges.get(MISSED) or "").splitlines():
        console.print(text(f"  {line}", "yellow"), soft_wrap=True)
    if result.measures:
        rows = [(text(name), text(quote(value))) for name, value in result.measures.items()]
        console.print(table(("measure", "value"), rows))
    print_assertions(console, result.assertions)


def print_assertions(console: Console, assertions: Sequence[Assertion]) -> None:
    if assertions:
        tested = [(text(each.expression), verdict_text(each.verdict), text(each.evidence)) for each in assertions]
        console.print(table(("assertion", "verdict", "values"), tested))


def _describe_run(result: Result) -> str:
    """Where no time has passed, as in a plain program, neither that nor a seed that nobody chose is worth a word."""
    engine, seed, end = result.identity["engine"], result.identity["seed"], result.end
    if not end.t:
        return f"{engine}, seed {seed}" if seed else engine
    return f"{engine}, seed {seed}, {end.t:g} s of its own time in {counted(end.tick, 'tick')}"


def _describe_tuning(result: Result) -> str:
    identity = result.identity
    changes = [f"{path}={quote(value)}" for path, value in identity["overrides"].items()]
    use = "used by the real program" if identity["tuning_is_real"] else "not used by the real program"
    return f"tuning {identity['tuning']}{' with ' if changes else ''}{some(changes, shown=OVERRIDES_SHOWN_MAX)} ({use})"
