"""The options that several commands share."""

from pathlib import Path

import click

TIME_MAX_S = 86_400
SOURCE = click.Path(exists=True, dir_okay=False, path_type=Path)
TARGET = click.Path(dir_okay=False, path_type=Path)
GAME_TIME = click.FloatRange(0, TIME_MAX_S)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed_option = click.option("--seed", type=int, metavar="N", help="Use this seed instead of the scenario's.")
tuning_option = click.option("--tuning", metavar="TUNING", help="scenario, tournament, standard, or a tuning file.")
set_option = click.option(
    "--set", "settings", metavar="PATH=VALUE", multiple=True, help="Override a tuning value. Repeatable."
)
