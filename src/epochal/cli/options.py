"""The options that several commands share."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

TIME_MAX_S = 86_400
SIGNATURE_BYTES = 64
SOURCE = click.Path(exists=True, dir_okay=False, path_type=Path)
TARGET = click.Path(dir_okay=False, path_type=Path)
GAME_TIME = click.FloatRange(0, TIME_MAX_S)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed_option = click.option("--seed", type=int, metavar="N", help="Use this seed instead of the scenario's.")
tuning_option = click.option("--tuning", metavar="TUNING", help="scenario, tournament, standard, or a tuning file.")
set_option = click.option(
    "--set", "settings", metavar="PATH=VALUE", multiple=True, help="Override a tuning value. Repeatable."
)


def check_target(out: Path, inputs: Iterable[Path | None], suffix: str, signature: bytes) -> None:
    """Refuses an `--out` that would replace an input, or a file with neither this suffix nor this signature.

    An input that is a folder stands for the files in it.
    """
    real = Path(os.path.realpath(out))
    if not os.path.exists(real):  # noqa: PTH110 (Path's own raises for a name that is too long)
        return
    if any(each.samefile(place) for each in filter(None, inputs) for place in (real, *real.parents)):
        raise click.BadParameter(f"{out} is an input of this command; choose another name", param_hint="--out")
    if real.is_file():
        with real.open("rb") as file:
            head = file.read(SIGNATURE_BYTES)
        if not head or real.suffix.lower() == suffix or signature in head:
            return
    raise click.BadParameter(f"{out} is no {suffix} file, and would be lost; choose another name", param_hint="--out")
