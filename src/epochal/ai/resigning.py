"""Resigning a game that is lost."""

from epochal.ai.production import producers_of
from epochal.ai.turn import Turn, joined
from epochal.sim.commands.schema import ResignCommand


def resign_if_lost(turn: Turn) -> None:
    """It plays on for as long as an ally does."""
    notes, view = turn.notes, turn.view
    has_ally = bool((view.allies & view.allied_by & view.undefeated) - {view.player})
    if has_ally or not (view.has_enemies and notes.provoked and _is_lost(turn)):
        notes.losing_tick = None
    elif notes.losing_tick is None:
        notes.losing_tick = turn.tick
    elif turn.seconds_since(notes.losing_tick) >= turn.ai.fighting.resign_s:
        turn.send(ResignCommand(do="resign", player=view.names[view.player]))


def _is_lost(turn: Turn) -> bool:
    """Whether its economy is broken, and the enemy's army that it knows of is far stronger than its own."""
    percent, catalogue, citizens = turn.ai.fighting.resign_percent, turn.catalogue, len(turn.citizens)
    can_train = any(len(producers_of(turn, each)) for each in catalogue.citizens)
    if not turn.notes.most_citizens or (can_train and citizens * 100 > 2 * turn.notes.most_citizens * percent):
        return False
    # While nobody attacks it, a town that can still train citizens recovers.
    if can_train and (citizens or turn.queues) and not turn.was_raided_within(turn.ai.fighting.danger_s):
        return False
    forces = joined(turn.soldiers, turn.passengers, turn.own_towers)
    is_helpless = not (citizens or len(turn.soldiers) or len(turn.passengers) or turn.queues)
    return is_helpless or (
        len(turn.enemy_soldiers) > citizens // 8 and turn.odds_percent(forces, turn.enemy_soldiers) <= percent
    )
