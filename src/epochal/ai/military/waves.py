"""Which units of the army are in which wave."""

from epochal.ai.geometry import Records
from epochal.ai.memory import AttackWave
from epochal.ai.turn import Turn, is_in


def members(turn: Turn, wave: AttackWave) -> Records:
    return turn.army.compress(is_in(turn.army["id"], wave.units))


def reserve_of(turn: Turn) -> Records:
    """The units of the army that are in no wave."""
    away = [unit for wave in turn.notes.waves for unit in wave.units]
    return turn.army.compress(~is_in(turn.army["id"], away))
