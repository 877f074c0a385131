"""The schema of abilities: conversions, calamities, and the powers of heroes and cybers."""

from typing import Literal, get_args

from pydantic import Field

from epochal.data.fields import Count, Factor, HitPoints, Percent, Seconds, Share, Speed, StrictModel, Tiles, Weapon

ABILITIES_MAX = 62

AbilityKind = Literal[
    "conversion", "status", "area", "volcano", "infection", "time_warp", "teleport", "healing", "self_destruct", "aura"
]


class Ability(StrictModel):
    """Something that a unit casts. Its `kind` decides which of the other fields count."""

    kind: AbilityKind = Field(description=f"One of {', '.join(get_args(AbilityKind))}")
    summary: str = Field("", description="What it does, for a tooltip")
    hotkey: str | None = Field(None, description="Its keyboard shortcut in the original")
    power: Count = Field(0, description="Power that it uses")
    range_tiles: Tiles | None = Field(None, description="Replaces the caster's `cast_range_tiles`")
    busy_s: Seconds = Field(1.5, description="Time until the caster can cast again")
    applies_to: list[str] = Field([], description="The types and groups that it affects")
    sides: Literal["enemies", "friends", "all"] = Field("enemies", description="enemies (and nature), friends or all")
    is_calamity: bool = Field(False, description="Whether a Temple protects from it")
    ground: Literal["any", "land", "water"] = Field("any", description="Where it can be: any, land or water")
    one_landmass: bool = Field(False, description="Whether it stays on the caster's landmass")
    radius_tiles: Tiles = Field(0, description="How far it reaches, spreads, throws, or scatters one who returns")
    grows: bool = Field(False, description="Whether the radius grows from 0 over the duration")
    speed_tiles_per_s: Speed = Field(0, description="Speed of a storm, or of a volcano's rocks")
    delay_s: Seconds = Field(0, description="Time until the first hit or attempt, if longer than `every_s`")
    every_s: Seconds = Field(1, ge=0.05, description="Time between hits or attempts")
    duration_s: Seconds = Field(0, description="How long it lasts")
    damage_hp: HitPoints = Field(0, description="Damage of each hit")
    damage_factor: Factor = Field(1, description="Multiplies that")
    weapon: Weapon | None = Field(None, description="With `attack_type`, makes a hit follow the damage formula")
    attack_type: str | None = Field(None, description="Its row in the damage matrix")
    own_attack_percent: Percent = Field(0, description="Further damage of each hit, from the victim's own attack")
    first_damage_percent: Share = Field(0, description="Hit points lost on being infected, or on teleporting")
    can_kill: bool = Field(True, description="Whether it takes the last hit point")
    status: Literal["vulnerable", "shielded"] | None = Field(None, description="vulnerable or shielded")
    status_percent: Share = Field(0, description="How much more, or less, damage its bearer takes")
    spread_percent: Share = Field(0, description="Chance that an infection passes to each neighbour")
    spread_every_s: Seconds = Field(1, ge=0.05, description="Time between those chances")
    chance_percent: Share = Field(0, description="Chance of each attempt to convert, before resistance")
    footprint_tiles: int = Field(0, ge=0, le=16, description="Side of the square that a volcano blocks")
    min_radius_tiles: Tiles = Field(0, description="Least distance that a volcano throws")
    splash_tiles: Tiles = Field(0, description="Radius round each of its rocks in which everything is hit")

    @property
    def aim(self) -> Literal["target", "position", "none"]:
        """What it is cast at."""
        if self.kind in ("self_destruct", "aura"):
            return "none"
        has_area = self.kind in ("area", "volcano", "teleport") or (self.kind == "status" and self.radius_tiles > 0)
        return "position" if has_area else "target"
