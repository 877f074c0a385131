"""The pathfinding budget: how much searching one tick may do. It is counted in tiles, never in time.

A long search or a flow field that needs more than one tick's budget is paused, and goes on in the next ticks. Its work
also puts its player in debt, and a player may not start another while the debt is a whole tick's budget or more. The
players in debt share each tick's budget equally, so none can keep another waiting.
"""

from epochal.sim.kernel.constants import OWNERS
from epochal.sim.kernel.world import World

LINE_CHECK_TILES_PER_TICK = 20_000
SHORT_TILES_PER_TICK = 20_000
LONG_TILES_PER_TICK = 40_000


def may_start_long_search(world: World, player: int) -> bool:
    return max(world.long_path_work, world.players[player].path_debt) < LONG_TILES_PER_TICK


def charge_long_search(world: World, player: int) -> None:
    world.long_path_work += world.path_work
    world.players[player].path_debt += world.path_work


def end_pause(world: World) -> None:
    """The others have waited for the paused search, so its player now waits for their turn."""
    task = world.long_search.task
    task.unit = task.group = 0
    world.players[task.player].path_debt += 2 * LONG_TILES_PER_TICK


def pay_path_debts(world: World) -> None:
    world.long_path_work = 0
    debtors = 0
    for number in range(OWNERS):
        debtors += world.players[number].path_debt > 0
    for number in range(OWNERS if debtors > 0 else 0):
        player = world.players[number]
        player.path_debt = max(player.path_debt - LONG_TILES_PER_TICK // debtors, 0)
