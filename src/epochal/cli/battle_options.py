"""The options with which `epochal play` starts the huge battle."""

from typing import TYPE_CHECKING

import click

from epochal.cli.skirmish_options import Command
from epochal.data.errors import GameError, inside

if TYPE_CHECKING:
    from epochal.client.host.battle_settings import HugeBattle

BATTLE_OPTIONS = {
    "huge_battle": click.option("--huge-battle", is_flag=True, help="Start the huge battle."),
    "soldiers": click.option(
        "--soldiers", type=int, metavar="N", help="Both armies together, from 100 to 100000. Default: 50000."
    ),
    "epoch": click.option("--epoch", type=int, metavar="N", help="The battle's epoch, from 0 to 13. Default: 5."),
    "mix": click.option(
        "--mix", metavar="TYPE[=SHARE],...", help="Up to 8 types of that epoch, each with a share from 1 to 10."
    ),
}
"""By the name of the parameter of `chosen_battle`."""


def battle_options(command: Command) -> Command:
    for option in reversed(BATTLE_OPTIONS.values()):
        command = option(command)
    return command


def chosen_battle(
    *, huge_battle: bool, soldiers: int | None, epoch: int | None, mix: str | None
) -> "HugeBattle | None":
    """Returns the battle that the options describe, or None if none was given."""
    from pydantic import ValidationError

    from epochal.client.host.battle_settings import HugeBattle
    from epochal.client.preferences.user_file import problem_of

    with inside("--mix"):
        options = {"soldiers": soldiers, "epoch": epoch, "mix": None if mix is None else _shares(mix)}
    given = {field: value for field, value in options.items() if value is not None}
    try:
        return HugeBattle.model_validate(given) if given or huge_battle else None
    except ValidationError as error:
        raise GameError(problem_of(error), (f"--{error.errors()[0]['loc'][0]}",)) from None


def _shares(text: str) -> list[tuple[str, str]]:
    from epochal.client.host.skirmish_settings import offered_rules

    pairs = (each.partition("=") for each in text.split(","))
    return [(offered_rules().type_names.normalise(name.strip()), share.strip() or "1") for name, _, share in pairs]
