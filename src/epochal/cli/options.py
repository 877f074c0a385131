"""The options that several commands share."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

TIME_MAX_S = 86_400
SIGNATURE_BYTES = 64
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
GAME_TIME = click.FloatRange(0, TIME_MAX_S)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed_option = click.option("--seed", type=int, metavar="N", help="Use this seed instead of the scenario's.")
tuning_option = click.option(
    "--tuning", metavar="TUNING", help="The tuning: scenario, tournament, standard, epic, or a tuning file."
)
set_option = click.option(
    "--set", "settings", metavar="PATH=VALUE", multiple=True, help="Override a tuning value. Repeatable."
)


class FileOrSave(click.ParamType[Path]):
    """A file, or else the name of one of the window's own saves."""

    name = "file"

    def convert(self, value: str, parameter: click.Parameter | None, context: click.Context | None) -> Path:
        from epochal.client.host.saving.saves_folder import SUFFIX, save_path, saves_folder

        saved = save_path(saves_folder(), value.removesuffix(SUFFIX))
        is_saved = not os.path.lexists(value) and os.path.lexists(saved)
        return Path(os.fsdecode(INPUT_FILE.convert(saved if is_saved else value, parameter, context)))


def check_output_path(out: Path, inputs: Iterable[Path | None], suffix: str, signature: bytes) -> None:
    """Rejects an `--out` that would overwrite an input, or a file with neither this suffix nor this signature.

    If an input is a folder, every file in it counts as an input.
    """
    real = Path(os.path.realpath(out))
    if not os.path.exists(real):  # noqa: PTH110 (Path's own raises for a name that is too long)
        return
    if any(each.samefile(path) for each in filter(None, inputs) for path in (real, *real.parents)):
        raise click.BadParameter(f"{out} is an input of this command; choose another name", param_hint="--out")
    if real.is_file():
        with real.open("rb") as file:
            head = file.read(SIGNATURE_BYTES)
        if not head or real.suffix.lower() == suffix or signature in head:
            return
    raise click.BadParameter(f"{out} exists and is not a {suffix} file; choose another name", param_hint="--out")
