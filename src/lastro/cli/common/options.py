"""The options and arguments that several commands share, so that each is spelt and checked one way."""

import math
import os
from pathlib import Path
from typing import Any

import click


class _Output(click.Path):
    """A path to write to. `new/../file` does not exist until `new` is made, which would hide `file` from any check."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        steps_up = (each for each in (Path(value), *Path(value).parents) if each.name == "..")
        return super().convert(value if all(map(os.path.exists, steps_up)) else os.path.realpath(value), param, ctx)


PATH = click.Path(path_type=Path, readable=False)
"""Not checked here: whatever reads it says what is wrong, and what to do."""
OUTPUT = _Output(path_type=Path, readable=False)
FOLDER = _Output(path_type=Path, file_okay=False)
FILE = _Output(path_type=Path, dir_okay=False)


class Amount(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """No range excludes NaN, with which no check could fail."""
        amount = super().convert(value, param, ctx)
        if math.isnan(amount):
            self.fail(f"{value!r} is not a number")
        return amount


class Page(_Output):
    """An HTML file to write. Its name must say so, or a slip could overwrite a scenario."""

    def __init__(self) -> None:
        super().__init__(path_type=Path, dir_okay=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() not in (".html", ".htm"):
            self.fail(f"{value} is not a page's name; end it in .html")
        return super().convert(value, param, ctx)


scenarios_argument = click.argument("scenarios", metavar="[SCENARIO...]", nargs=-1, type=PATH)
engine_option = click.option("--engine", metavar="NAME", help="The engine. Default: the workspace's remake.")
seed_option = click.option("--seed", type=int, metavar="N", help="Use this seed instead of the scenario's.")
seeds_option = click.option("--seeds", metavar="SEEDS", help="Run both sides on each: 5 (1 to 5), 11-15, or 3,7.")
tuning_option = click.option(
    "--tuning", metavar="TUNING", help="Use this tuning, a name or a file, instead of the scenario's."
)
set_option = click.option(
    "--set", "settings", metavar="PATH=VALUE", multiple=True, help="Override a tuning value. Repeatable."
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes at a time. Default: LASTRO_JOBS, or one for each core.",
)
cluster_option = click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
