"""The opening: chosen by the seed, and changed by what is scouted."""

from epochal.ai.turn import Turn

EARLY_ARMY = 3
"""This many soldiers early in a game are more than a guard."""
FORTIFIED_TOWERS = 3


def update_opening(turn: Turn) -> None:
    notes, choices = turn.notes, turn.level.openings
    if notes.opening is None:
        notes.opening = choices[turn.view.random_below(len(choices))]
    if len(choices) == 1:
        return
    soldiers, catalogue = len(turn.enemy_soldiers), turn.catalogue
    if turn.seconds_since(0) >= turn.ai.openings.length_s:
        notes.opening = "balanced"
    elif soldiers >= EARLY_ARMY and soldiers > len(turn.soldiers):
        notes.opening = "defence"
    elif soldiers < EARLY_ARMY and catalogue.advances[turn.enemies["type"]].sum() > len(turn.enemy_capitals):
        notes.opening = "rush"
    elif soldiers < EARLY_ARMY and (
        len(turn.enemy_towers) >= FORTIFIED_TOWERS or catalogue.is_wall[turn.enemies["type"]].any()
    ):
        notes.opening = "boom"
