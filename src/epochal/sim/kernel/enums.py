"""The meanings of the small integers in the world record. Saves store the numbers, so add members only at the end."""

from enum import IntEnum


class EntityKind(IntEnum):
    """The broad class of an entity. `NOBODY` is that of a free slot."""

    NOBODY = 0
    UNIT = 1
    ANIMAL = 2
    BUILDING = 3
    SITE = 4
    CARCASS = 5


class EntityRole(IntEnum):
    """The special behaviour of a unit or building type: its `role` in the rules."""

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
    FISHER = 11
    DOCK = 12
    WONDER = 13


class TerrainKind(IntEnum):
    """What a tile is made of."""

    LAND = 0
    WATER = 1
    CLIFF = 2
    SHALLOWS = 3
    BLOCKED = 4
    """A setup's `blocked` ground, which only aircraft cross."""
    VOLCANO = 5
    """Land that is blocked while a volcano stands on it."""


class MovementClass(IntEnum):
    """Which terrain and obstacles a unit can cross: see `terrain.py`."""

    LAND = 0
    SEA = 1
    AIR = 2
    WOODLAND = 3
    ALL_TERRAIN = 4
    AMPHIBIOUS = 5


class Layer(IntEnum):
    """A collision layer. Only bodies in the same one push each other."""

    NONE = 0
    """It takes no part in collision: a building, a site, a carcass or a plane."""
    GROUND = 1
    WATER = 2
    UNDERWATER = 3
    AIR = 4
    OFF_MAP = 5
    """Nothing can see or touch it: a passenger, a unit in a time warp, or a foundation that no builder has begun."""


class Rank(IntEnum):
    """A unit's place in a formation."""

    MELEE = 0
    RANGED = 1
    SIEGE = 2
    """Also the unarmed."""


class StatusKind(IntEnum):
    """The kinds of timed effect, from auras and abilities."""

    HEALING = 0
    MORALE = 1
    NO_CALAMITIES = 2
    NO_CONVERSION = 3
    CLOAK = 4
    VULNERABLE = 5
    SHIELDED = 6


class ActionKind(IntEnum):
    """What a unit asks to have done to something other than itself: see `queues.py`."""

    RELEASE_CLAIM = 0
    FIND_SITE = 1
    FIND_DEPOT = 2
    WORK_SITE = 3
    DEPOSIT = 4
    BUILD = 5
    POPULATE = 6
    BOARD = 7
    HOLD_CARRIER = 8
    FIND_BASE = 9
    BEGIN_FOUNDATION = 10
    UNLOAD = 11
    CALL_CARRIER = 12
    CONVERT = 13
    HAND_OVER = 14
    CAST = 15
    FIND_FIRST_SITE = 16
    REVEAL = 17


class Queue(IntEnum):
    """The queues to which a unit may add: see `queues.py`. Each comment says what an entry's value is."""

    ACTIONS = 0  # An `ActionKind`.
    PATH_REQUESTS = 1
    SHOTS = 2  # The target's id.
    EVENTS = 3  # An `EventKind`.
    FREE_LINKS = 4  # A link of `World.queued`.
    WORKERS = 5
    PLANES = 6
    SIGHT_CHANGES = 7


class Task(IntEnum):
    """What an order asks for."""

    IDLE = 0
    MOVE = 1
    ATTACK = 2
    ATTACK_MOVE = 3
    PATROL = 4
    GATHER = 5
    BUILD = 6
    """Build a foundation, or repair a finished building."""
    POPULATE = 7
    BOARD = 8
    """Go into a carrier. For a plane, return to its base."""
    MEET = 9
    """Go to where passengers can board, and wait for them."""
    UNLOAD = 10
    CONVERT = 11
    CAST = 12
    EXPLORE = 13


class Job(IntEnum):
    """A way of gathering a resource."""

    NONE = 0
    HUNT = 1
    FORAGE = 2
    FARM = 3
    WOOD = 4
    STONE = 5
    GOLD = 6
    IRON = 7
    FISH = 8


class WeaponClass(IntEnum):
    """A weapon's class, which picks the armour and the counter bonus."""

    SHOCK = 0
    ARROW = 1
    PIERCE = 2
    GUN = 3
    LASER = 4
    MISSILE = 5


class Lobbing(IntEnum):
    """When a weapon shoots over walls."""

    NEVER = 0
    WHEN_BLOCKED = 1
    ALWAYS = 2


class Stance(IntEnum):
    """How a unit reacts to enemies when it has no order to attack them."""

    AGGRESSIVE = 0
    GUARD = 1
    STAND_GROUND = 2
    SCOUT = 3
    FIGHT_BACK = 4
    HOLD_FIRE = 5


class Formation(IntEnum):
    """The shape that a group takes at its destination."""

    NONE = 0
    LINE = 1
    WEDGE = 2
    CIRCLE = 3
    LOOSE = 4


class Route(IntEnum):
    """The state of a unit's pathfinding."""

    STILL = 0
    """It is going nowhere."""
    UNPLANNED = 1
    """It is waiting for a path."""
    NEEDS_FIELD = 2
    """It is waiting for its group's flow field."""
    DIRECT = 3
    """It walks in a straight line."""
    LEGS = 4
    """It follows the waypoints of an A* path."""
    FIELD = 5
    """It follows a flow field."""
    ENDED = 6
    """It has arrived, or has come as near as it can."""


class SearchEffort(IntEnum):
    """The stage of pathfinding for which a unit is waiting. Each is tried only if the one before has failed."""

    NONE = 0
    LINE_CHECK = 1
    SHORT_SEARCH = 2
    LONG_SEARCH = 3


class Posture(IntEnum):
    """How a body behaves in a collision: see `movement/collision.py`."""

    FIXED = 0
    """It cannot move: a building, a site or a carcass."""
    RESTING = 1
    """It is idle, and steps aside for friends."""
    ROOTED = 2
    """It works or stands its ground, and does not step aside."""
    FIGHTING = 3
    WALKING = 4
    SQUEEZING = 5
    """It is stuck, so it walks straight on through others."""
    CHASING = 6
    CLOSING = 7
    """It is almost in range of its foe, and cannot pass through those who fight."""
    FLYING = 8
    """A plane, which never stops and needs no path."""


class ResourceFlow(IntEnum):
    """How a resource enters or leaves the game."""

    PLANTED = 0
    """It is in a new site, farm or animal."""
    BONUS = 1
    SPENT = 2
    LOST = 3


class EventKind(IntEnum):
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
    BOARDED = 13
    UNLOADED = 14
    CONVERTED = 15
    CAST = 16
    VANISHED = 17
    RETURNED = 18
    BORN = 19
