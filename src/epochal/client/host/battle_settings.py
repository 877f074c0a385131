"""What the menu and `epochal play` choose for the huge battle."""

from functools import cache
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from epochal.client.host.skirmish_settings import Epoch, offered_rules, upgrades_up_to

SOLDIERS_MIN, SOLDIERS_MAX = 100, 100_000
TYPES_MAX, SHARE_MAX = 8, 10
USUAL_SHARES = {
    "Spearman": 2,
    "Clubman": 2,
    "Slinger": 2,
    "Rock Thrower": 1,
    "Bronze Cavalry": 1,
    "Chariot Archer": 1,
    "Arquebus": 4,
    "Carabineer": 1,
    "Hand Cannoneer": 1,
    "Machine Gun": 1,
    "MkV Tank (HE)": 1,
    "Pandora": 1,
}
"""By the first type of a line of upgrades. An epoch's usual mix has the lines that it offers."""
Mix = tuple[tuple[str, Annotated[int, Field(ge=1, le=SHARE_MAX)]], ...]
"""Types, each with its share of an army."""


@cache
def offered_types(epoch: int) -> tuple[str, ...]:
    """Returns the soldiers that a player in this epoch can train, and that move and fight on land."""
    rules = offered_rules()
    replaced = {old for name in upgrades_up_to(rules, epoch) for old in rules.researches[name].upgrades}
    return tuple(
        name
        for name, unit in sorted(rules.units.items())
        if unit.role == "soldier"
        and unit.trained_at
        and unit.first_epoch <= epoch <= unit.last_epoch
        and name not in replaced
        and unit.domain not in ("sea", "underwater", "air")
        and unit.attack_hp
        and rules.attack_types[unit.attack_type or ""].damage_percent.get(unit.family, 100)
    )


def usual_mix(epoch: int) -> Mix:
    line_of = offered_rules().line_of
    current = {line_of[name]: name for name in offered_types(epoch)}
    return tuple((current[line_of[name]], share) for name, share in USUAL_SHARES.items() if line_of[name] in current)


class HugeBattle(BaseModel):
    """The size, epoch and mix of two equal armies."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    soldiers: int = Field(default=50_000, ge=SOLDIERS_MIN, le=SOLDIERS_MAX)
    """Both armies together."""
    epoch: Epoch = 5
    mix: Mix = Field(default=(), max_length=TYPES_MAX, validate_default=True)
    """If it is left out, the epoch's usual one."""

    @field_validator("mix")
    @classmethod
    def _check_mix(cls, mix: Mix, info: ValidationInfo) -> Mix:
        if (epoch := info.data.get("epoch")) is None:
            return mix
        for name, _ in mix:
            if name not in offered_types(epoch):
                raise ValueError(f"epoch {epoch} has no {name}; it has {', '.join(offered_types(epoch))}")
        return mix or usual_mix(epoch)

    def counts(self) -> list[int]:
        """Returns how many of each type of the mix one army has. The first type makes up for the rounding."""
        army, total = self.soldiers // 2, sum(share for _, share in self.mix)
        others = [army * share // total for _, share in self.mix[1:]]
        return [army - sum(others), *others]
