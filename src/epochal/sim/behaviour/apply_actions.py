"""Carries out the queued actions, one by one. `kernel/queues.py` says why they are queued."""

from epochal.sim.abilities.conversion import complete_conversion
from epochal.sim.behaviour.planes import find_base
from epochal.sim.economy.construction import build, populate
from epochal.sim.economy.gathering import choose_depot, choose_first_site, choose_next_site, deposit, work_site
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind
from epochal.sim.kernel.fog import reveal
from epochal.sim.kernel.orders import release_claim
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.traits import is_in, set_of
from epochal.sim.kernel.world import World
from epochal.sim.transport.boarding import board, hold_carrier

PYTHON_ACTIONS = set_of(
    ActionKind.BEGIN_FOUNDATION, ActionKind.UNLOAD, ActionKind.CALL_CARRIER, ActionKind.HAND_OVER, ActionKind.CAST
)


@system
def apply_actions(world: World) -> None:
    index = 0
    # An action may queue another.
    while index < world.action_count:
        action = world.actions[index]
        unit = find_entity(world, action.unit)
        index += 1
        if is_in(action.kind, PYTHON_ACTIONS):
            world.python_actions[world.python_action_count] = action
            world.python_action_count += 1
        elif action.kind == ActionKind.CONVERT:
            world.converters[world.converter_count] = action.unit
            world.converter_count += 1
        elif unit.id != 0:
            _apply(world, unit, action.kind)
    world.action_count = 0


@system
def apply_conversions(world: World) -> None:
    """These come after the other actions, which a unit queued for the side that it was on."""
    for index in range(world.converter_count):
        complete_conversion(world, find_entity(world, world.converters[index]))
    world.converter_count = 0


def _apply(world: World, unit: Entity, kind: int) -> None:
    if kind == ActionKind.WORK_SITE:
        work_site(world, unit)
    elif kind == ActionKind.BUILD:
        build(world, unit)
    elif kind == ActionKind.RELEASE_CLAIM:
        release_claim(world, unit)
    elif kind == ActionKind.FIND_SITE:
        choose_next_site(world, unit)
    elif kind == ActionKind.FIND_DEPOT:
        choose_depot(world, unit)
    elif kind == ActionKind.DEPOSIT:
        deposit(world, unit)
    elif kind == ActionKind.POPULATE:
        populate(world, unit)
    else:
        _apply_rare(world, unit, kind)


def _apply_rare(world: World, unit: Entity, kind: int) -> None:
    if kind == ActionKind.BOARD:
        board(world, unit)
    elif kind == ActionKind.HOLD_CARRIER:
        hold_carrier(world, unit)
    elif kind == ActionKind.FIND_BASE:
        find_base(world, unit)
    elif kind == ActionKind.FIND_FIRST_SITE:
        choose_first_site(world, unit)
    elif kind == ActionKind.REVEAL:
        reveal(world, unit)
