"""The options and arguments that several commands share, so that each has one name and one validation."""

import math
import os
from pathlib import Path
from typing import Any

import click

from lastro.mcp.declarations import NUMBER_OR_TEXT, OVERRIDE, TUNING, ShellOption


class _OutputPath(click.Path):
    """A path to write to.

    `new/../file` does not exist until `new` is made, which would hide `file` from any check. Such a path is resolved.
    """

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        steps_up = (each for each in (Path(value), *Path(value).parents) if each.name == "..")
        return super().convert(value if all(map(os.path.exists, steps_up)) else os.path.realpath(value), param, ctx)


PATH = click.Path(path_type=Path, readable=False)
"""A path to read. Click does not check it, since the code that reads it gives a better message."""
OUTPUT = _OutputPath(path_type=Path, readable=False)
FOLDER = _OutputPath(path_type=Path, file_okay=False)
FILE = _OutputPath(path_type=Path, dir_okay=False)


class NumberRange(click.FloatRange):
    """A range of floats that also refuses NaN, which no range excludes, and with which no check could fail."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a number")
        return number


class HtmlFile(_OutputPath):
    """An HTML file to write. Its name must say so, or a typing mistake could overwrite a scenario."""

    def __init__(self) -> None:
        super().__init__(path_type=Path, dir_okay=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() not in (".html", ".htm"):
            self.fail(f"{value} is not the name of an HTML file; end it in .html")
        return super().convert(value, param, ctx)


scenarios_argument = click.argument(
    "scenarios", metavar="[SCENARIO...]", nargs=-1, type=PATH, help="Scenario files, or folders of them."
)
engine_option = click.option("--engine", metavar="NAME", help="The engine to run. Default: the workspace's remake.")
seed_option = click.option("--seed", type=int, metavar="N", help="Use this seed instead of the scenario's.")
seeds_option = click.option(
    "--seeds",
    type=NUMBER_OR_TEXT,
    metavar="SEEDS",
    help="The seeds to run both sides on. 5 means 1 to 5; 11-15 and 3,7 work too.",
)
tuning_option = click.option(
    "--tuning", type=TUNING, metavar="TUNING", help="Use this tuning, a name or a file, instead of the scenario's."
)
set_option = click.option(
    "--set", "settings", type=OVERRIDE, metavar="PATH=VALUE", multiple=True, help="Override a tuning value. Repeatable."
)
held_out_option = click.option(
    "--held-out",
    cls=ShellOption,
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    metavar="DIR",
    help="Also compare with the scenarios and recordings in this folder outside the workspace, and print only counts.",
)
jobs_option = click.option(
    "--jobs",
    cls=ShellOption,
    type=click.IntRange(min=1),
    metavar="N",
    help="How many processes to run at a time. Default: LASTRO_JOBS, or one for each core.",
)
cluster_option = click.option(
    "--cluster",
    cls=ShellOption,
    metavar="ADDRESS",
    help="Run on the workers of this Dask scheduler, instead of this machine.",
)
