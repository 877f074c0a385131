"""The meanings of the small integers in the world record. Saves hold the numbers, so only add at the end."""

from enum import IntEnum


class Kind(IntEnum):
    NOBODY = 0
    UNIT = 1
    ANIMAL = 2
    BUILDING = 3
    SITE = 4
    CARCASS = 5


class Role(IntEnum):
    OTHER = 0
    SOLDIER = 1
    CITIZEN = 2
    HERO = 3
    TOWN = 4
    HOUSE = 5
    GRANARY = 6
    FARM = 7
    TOWER = 8
    WALL = 9
    GATE = 10


class Task(IntEnum):
    """What an order asks for."""

    IDLE = 0
    MOVE = 1
    ATTACK = 2
    ATTACK_MOVE = 3
    PATROL = 4
    GATHER = 5
    BUILD = 6
    """Raise a foundation, or repair what is finished."""
    POPULATE = 7


class Job(IntEnum):
    NONE = 0
    HUNT = 1
    FORAGE = 2
    FARM = 3
    WOOD = 4
    STONE = 5
    GOLD = 6
    IRON = 7


class Weapon(IntEnum):
    """The first three counter each other in a ring: each beats the next."""

    SHOCK = 0
    ARROW = 1
    PIERCE = 2
    GUN = 3
    LASER = 4
    MISSILE = 5


class Lobbing(IntEnum):
    NEVER = 0
    WHEN_BLOCKED = 1
    ALWAYS = 2


class Stance(IntEnum):
    AGGRESSIVE = 0
    GUARD = 1
    STAND_GROUND = 2
    SCOUT = 3
    FIGHT_BACK = 4


class Formation(IntEnum):
    NONE = 0
    LINE = 1
    WEDGE = 2
    CIRCLE = 3
    LOOSE = 4


class Route(IntEnum):
    """How far a unit's trip has got."""

    STILL = 0
    UNPLANNED = 1
    NEEDS_FIELD = 2
    DIRECT = 3
    LEGS = 4
    FIELD = 5
    ENDED = 6


class Effort(IntEnum):
    """The kind of path work that a unit waits for. Each is tried only if the one before has failed."""

    NONE = 0
    GLANCE = 1
    SHORT_SEARCH = 2
    LONG_SEARCH = 3


class Posture(IntEnum):
    """How a body answers when another touches it. Those from WALKING on are in motion."""

    FIXED = 0
    RESTING = 1
    ROOTED = 2
    FIGHTING = 3
    WALKING = 4
    SQUEEZING = 5
    CHASING = 6
    CLOSING = 7


class Flow(IntEnum):
    """How a resource enters the game, or from SPENT on, leaves it."""

    PLANTED = 0
    BONUS = 1
    SPENT = 2
    LOST = 3


class Happening(IntEnum):
    """The kinds of event that the compiled systems report."""

    SPAWNED = 0
    TRAINED = 1
    BUILT = 2
    DIED = 3
    MOVED = 4
    DAMAGE = 5
    GATHERED = 6
    DEPOSITED = 7
    ARRIVED = 8
    FIRED = 9
    DEPLETED = 10
    POPULATED = 11
    UPGRADED = 12
