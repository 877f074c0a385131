"""What a scene tells of calamities, conversions, healing and powers, for the window to draw and to sound."""

from enum import IntEnum, IntFlag, auto

import numpy as np

from epochal.sim.state import Columns


class Condition(IntFlag):
    """Flags for what shows on an entity for as long as it lasts. Any number of entities may have them."""

    CLOAKED = auto()
    HEROIC = auto()
    HEALING = auto()
    PLAGUED = auto()
    BURNING = auto()
    INFECTED = auto()
    """With the nano virus."""
    SHIELDED = auto()
    VULNERABLE = auto()
    SHAKING = auto()


class EffectKind(IntEnum):
    """What happens at a place. Those before `INVOCATION` last, and the rest play once."""

    EARTHQUAKE = 0
    UPHEAVAL = auto()
    """A volcano that rises or sinks."""
    ERUPTION = auto()
    HURRICANE = auto()
    ANTI_MATTER_STORM = auto()
    MALARIA = auto()
    CHANT = auto()
    """This and the next three go from a caster to its target."""
    ASSIMILATION = auto()
    FIRST_AID = auto()
    REPAIR = auto()
    INVOCATION = auto()
    """The flash round whoever has just used a power."""
    CONVERSION = auto()
    FIRESTORM = auto()
    PLAGUE = auto()
    NANO_VIRUS = auto()
    BATTLE_CRY = auto()
    DIFFRACTION_SHIELD = auto()
    ION_PULSE = auto()
    RESONATOR = auto()
    SELF_DESTRUCT = auto()
    TIME_WARP = auto()
    TELEPORT = auto()
    CLOAKING = auto()


EFFECT = np.dtype(
    [
        ("id", np.int32),  # It seeds the particles, so it must stay the same from scene to scene.
        ("x", np.float32),
        ("y", np.float32),
        ("from_x", np.float32),  # Its position in the previous scene.
        ("from_y", np.float32),
        ("source_x", np.float32),  # Where its caster is.
        ("source_y", np.float32),
        ("source_altitude", np.float32),
        ("altitude", np.float32),
        ("radius", np.float32),
        ("progress", np.float32),  # The share of a volcano that stands above the ground.
        ("started_s", np.float32),
        ("player", np.uint8),
        ("kind", np.uint8),
    ],
    align=True,
)
CRATER_HEIGHT = 2.3
ONE_SHOT_S = 2.5
"""An effect that plays once is over in this time, and stays in the scenes until then."""


def effects_at(entities: Columns) -> Columns:
    """Returns a lasting effect of no particular kind on each scene entity."""
    effects = np.zeros(len(entities), EFFECT)
    for field in ("id", "x", "y", "from_x", "from_y", "altitude", "radius", "player"):
        effects[field] = entities[field]
    effects["started_s"] = -(entities["id"] % 97) / 7  # So that they do not all pulse together.
    set_sources(effects, entities)
    return effects


def set_sources(effects: Columns, casters: Columns) -> None:
    for field in ("x", "y", "altitude"):
        effects[f"source_{field}"] = casters[field]
