"""`epochal bench`."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from epochal.cli.options import json_option
from epochal.cli.output import STATUSES, load_simulation, print_result

if TYPE_CHECKING:
    from epochal.bench.targets import Figure


@click.command()
@click.argument("cases", metavar="[CASE...]", nargs=-1)
@click.option(
    "--floor",
    type=click.Path(path_type=Path),
    default="benchmarks/floor.c",
    metavar="FILE",
    help="The C source of the bare loop that the battle case is compared with. Default: benchmarks/floor.c.",
)
@json_option
def bench(cases: tuple[str, ...], floor: Path, as_json: bool) -> int:
    """Run the benchmarks and check their targets.

    A CASE is battle, combined, casters, huge, epic, scaling, march, economy, ai, small, compile or client. With no
    CASE, all of them run, which takes about twenty minutes. They need two idle cores.

    \b
    Example:
      epochal bench battle
    """
    from epochal.bench.targets import CASES, BenchContext
    from epochal.data.names import NameLookup

    chosen = [NameLookup("case", CASES).normalise(case) for case in cases or CASES]
    load_simulation()
    figures = {}
    with TemporaryDirectory(prefix="epochal-bench-") as folder:
        for case in chosen:
            click.echo(f"Measuring {case}", err=True)
            figures[case] = list(CASES[case](BenchContext(Path(folder), floor)))
    outcomes = {figure.holds for case in figures.values() for figure in case}
    verdict = "fail" if False in outcomes else "inconclusive" if None in outcomes else "pass"
    document = {case: [asdict(each) | {"holds": each.holds} for each in found] for case, found in figures.items()}
    lines = [_line(case if not index else "", each) for case in figures for index, each in enumerate(figures[case])]
    if "battle" in figures and figures["battle"][1].value is None:
        lines.append(f"The bare loop needs a C compiler (cc) and {floor}; give its path with --floor.")
    print_result({"verdict": verdict, "cases": document}, "\n".join([*lines, verdict.upper()]), as_json=as_json)
    return STATUSES[verdict]


def _line(case: str, figure: "Figure") -> str:
    value = "-" if figure.value is None else f"{figure.value:,.{0 if figure.value >= 1000 else 2}f}"
    outcome = {True: "holds", False: "FAILS", None: "not measured"}[figure.holds]
    target = f"{figure.comparison:>2} {figure.bound:<7,} {outcome}" if figure.comparison else ""
    return f"{case:8} {figure.name:50} {value:>9}  {target}".rstrip()
