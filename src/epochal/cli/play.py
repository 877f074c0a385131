"""`epochal play` and `epochal screenshot`."""

import re
from collections.abc import Callable
from functools import partial
from operator import ge
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from epochal.cli.battle_options import BATTLE_OPTIONS, battle_options, chosen_battle
from epochal.cli.match_loading import open_match, tick_at
from epochal.cli.options import (
    GAME_TIME,
    OUTPUT_FILE,
    FileOrSave,
    check_output_path,
    json_option,
    seed_option,
    set_option,
    tuning_option,
)
from epochal.cli.output import load_simulation, print_result
from epochal.cli.skirmish_options import chosen_skirmish, skirmish_options
from epochal.client import WINDOW_MIN

if TYPE_CHECKING:
    from epochal.client.art.model import ArtSource
    from epochal.data.schema import GameRules

SIDE_MAX_PIXELS = 8192


def _read_size(smallest: tuple[int, int], _: click.Context, __: click.Parameter, text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,5})\s*[xX×]\s*([0-9]{1,5})\s*", text)
    width, height = map(int, found.groups()) if found else (0, 0)
    if not (smallest[0] <= width <= SIDE_MAX_PIXELS and smallest[1] <= height <= SIDE_MAX_PIXELS):
        most = f"{SIDE_MAX_PIXELS}x{SIDE_MAX_PIXELS}"
        raise click.BadParameter(f"{text!r} is not a size from {smallest[0]}x{smallest[1]} to {most}, such as 1280x720")
    return width, height


size_option = partial(click.option, "--size", default="1280x720", metavar="WxH")
assets_option = click.option(
    "--assets",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Use the models and textures that `lastro pipeline run` exported to DIR from your copy of the original.",
)


@click.command()
@click.argument("save", type=FileOrSave(), required=False)
@click.option("--replay", "as_replay", is_flag=True, help="Watch SAVE as a replay from its start.")
@click.option("--first-game", is_flag=True, help="Start the guided first game.")
@click.option("--epic", is_flag=True, help="Start an epic game. The options of a skirmish change its settings.")
@skirmish_options
@battle_options
@size_option(callback=partial(_read_size, WINDOW_MIN), help="The window's initial size. Default: 1280x720.")
@assets_option
@json_option
def play(
    save: Path | None,
    as_replay: bool,
    first_game: bool,
    epic: bool,
    size: tuple[int, int],
    assets: Path | None,
    as_json: bool,
    **game_options: Any,
) -> int:
    """Open the game, at the main menu, in a save, or in a new skirmish or huge battle.

    SAVE is a file, or the name of a saved game. Any option from --epic to --player starts a skirmish at once, and any
    from --huge-battle to --mix starts the huge battle.

    \b
    Examples:
      epochal play --wonders 2 --player blue,team=1,civilisation=Babylon --player cyan,team=1 --player red,level=hard
      epochal play --epic --map highlands
      epochal play --soldiers 20000 --epoch 10 --mix "Marine=4,Sherman Tank (HE)=1"
    """
    from epochal.client import window
    from epochal.client.host.messages import LoadGame, StartGame
    from epochal.client.host.saving.saves_folder import saves_folder
    from epochal.client.preferences.preferences import Preferences, preferences_folder

    if as_replay and not save:
        raise click.UsageError("--replay needs a save: epochal play SAVE --replay")
    preferences = Preferences(preferences_folder())
    battle = chosen_battle(**{name: game_options.pop(name) for name in BATTLE_OPTIONS})
    skirmish = chosen_skirmish(game_options, preferences, is_epic=epic)
    games: list[LoadGame | StartGame] = [LoadGame(save, as_replay)] if save else []
    games += [StartGame(each) for each in (skirmish, battle) if each]
    games += [StartGame("first game")] if first_game else []
    if len(games) > 1:
        raise click.UsageError(
            "give only one of SAVE, --first-game, the options of a skirmish and those of the huge battle"
        )
    window.play(size, saves_folder(), preferences, _art_factory(assets), games[0] if games else None)
    if as_json:
        print_result({"saves": str(saves_folder())}, "", as_json=as_json)
    return 0


@click.command()
@click.argument("scenario", type=FileOrSave(), required=False)
@click.option("--t", "at_s", type=GAME_TIME, metavar="SECONDS", help="The game time. Default: the start.")
@click.option("--out", type=OUTPUT_FILE, required=True, help="The PNG to write.")
@size_option(callback=partial(_read_size, (64, 64)), help="The size in pixels. Default: 1280x720.")
@click.option("--at", "focus", type=(float, float), metavar="X Y", help="The position to look at, in tiles.")
@click.option(
    "--distance",
    type=click.FloatRange(0, min_open=True),
    metavar="TILES",
    help="The camera's distance: 3 is close, 25 is normal, and 2000 shows the whole map.",
)
@click.option("--player", metavar="NAME", help="Show this player's fog of war and HUD. Default: show everything.")
@click.option("--no-hud", is_flag=True, help="Leave out the HUD. It is always left out below 800x600.")
@seed_option
@assets_option
@tuning_option
@set_option
@json_option
def screenshot(
    scenario: Path | None,
    at_s: float | None,
    out: Path,
    size: tuple[int, int],
    focus: tuple[float, float] | None,
    distance: float | None,
    player: str | None,
    no_hud: bool,
    seed: int | None,
    assets: Path | None,
    tuning: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> int:
    """Draw a scenario or a save to a PNG file, without a display.

    With no SCENARIO, it draws the main menu.

    \b
    Examples:
      epochal screenshot scenarios/combat/splash.json --t 4 --out fight.png
      epochal screenshot benchmarks/ai/opening.json --t 900 --player red --out town.png
    """
    from epochal.client.screenshots import Framing, render_screenshot
    from epochal.match.atomic_write import write_atomically

    if out.suffix.lower() != ".png":
        raise click.BadParameter(f"{out} must end in .png", param_hint="--out")
    check_output_path(out, [scenario, assets], ".png", b"\x89PNG")
    art_for, match = _art_factory(assets), None
    if scenario:
        match = open_match(scenario, None if at_s is None else tick_at(at_s), seed, tuning, settings)
    elif at_s or player or tuning or settings or seed is not None:
        raise click.UsageError("--t, --player, --seed, --tuning and --set need a scenario or a save to draw")
    else:
        load_simulation()
    framing = Framing(size, focus, distance, player, with_hud=not no_hud and all(map(ge, size, WINDOW_MIN)))
    picture = render_screenshot(match, tick_at(at_s or 0), framing, art_for)
    with write_atomically(out) as file:
        picture.save(file, "PNG")
    print_result(
        {"out": str(out), "size": picture.size, "ticks": match and match.tick}, f"Wrote {out}", as_json=as_json
    )
    return 0


def _art_factory(assets: Path | None) -> Callable[["GameRules"], "ArtSource"]:
    from epochal.client.art.procedural import OwnArt

    if assets is None:
        return OwnArt
    from epochal.client.art.exported.library import ExportedArt
    from epochal.data.load import load_rules

    def exported(rules: "GameRules") -> ExportedArt:
        return ExportedArt(assets, OwnArt(rules), rules)

    # Loaded here, so that a wrong folder is rejected before a window opens.
    click.echo(exported(load_rules()).summary, err=True)
    return exported
