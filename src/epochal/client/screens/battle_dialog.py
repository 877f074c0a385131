"""The set-up screen for the huge battle."""

from collections.abc import Callable

from epochal.client.host.battle_settings import SHARE_MAX, TYPES_MAX, HugeBattle, offered_types
from epochal.client.host.skirmish_settings import offered_rules
from epochal.client.hud.control_state import ControlState
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.dialogs import Dialog, choice_state

SIZES = {count: f"{count:,}" for count in (1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)}


class BattleDialog(Dialog):
    """Lets the player choose a `HugeBattle`. A change of epoch brings that epoch's usual mix."""

    def __init__(self, start: Callable[[HugeBattle], None]) -> None:
        super().__init__("battle")
        self.battle = HugeBattle()
        self.actions = {
            "choose_soldiers": lambda event: self._change(soldiers=list(SIZES)[event.index]),
            "choose_epoch": lambda event: self._change(epoch=event.index, mix=()),
            "choose_type": self._choose_type,
            "choose_share": self._choose_share,
            "start_battle": lambda _: start(self.battle),
        }

    def states(self) -> dict[str, ControlState]:
        battle = self.battle
        states = {
            "soldiers": choice_state(SIZES, battle.soldiers),
            "epoch": choice_state(dict(enumerate(offered_rules().epochs)), battle.epoch),
        }
        for row, ((name, share), count) in enumerate(zip(battle.mix, battle.counts(), strict=True)):
            states[f"type_{row + 1}"] = choice_state(self._types(row), name)
            states[f"share_{row + 1}"] = choice_state(self._shares(), share)
            states[f"count_{row + 1}"] = ControlState(f"{count:,}")
        if (row := len(battle.mix)) < TYPES_MAX and len(self._types(row)) > 1:
            states[f"type_{row + 1}"] = choice_state(self._types(row), None)
        return states

    def _types(self, row: int) -> dict[str | None, str]:
        """Returns what a row offers: the types that no other row has, after a prompt if the row is empty."""
        others = {name for index, (name, _) in enumerate(self.battle.mix) if index != row}
        names: dict[str | None, str] = {None: "Add a type"} if row == len(self.battle.mix) else {}
        return names | {name: name for name in offered_types(self.battle.epoch) if name not in others}

    def _shares(self) -> dict[int, str]:
        """A share of 0 removes a row, so the only row does not offer it."""
        return {share: str(share) for share in range(0 if len(self.battle.mix) > 1 else 1, SHARE_MAX + 1)}

    def _choose_type(self, event: ControlEvent) -> None:
        row, mix = _row_of(event), list(self.battle.mix)
        name, share = list(self._types(row))[event.index], mix[row][1] if row < len(mix) else 1
        mix[row : row + 1] = [(name, share)] if name else []
        self._change(mix=mix)

    def _choose_share(self, event: ControlEvent) -> None:
        row, mix = _row_of(event), list(self.battle.mix)
        share = list(self._shares())[event.index]
        mix[row : row + 1] = [(mix[row][0], share)] if share else []
        self._change(mix=mix)

    def _change(self, **fields: object) -> None:
        self.battle = HugeBattle.model_validate(self.battle.model_dump() | fields)


def _row_of(event: ControlEvent) -> int:
    return int(event.control.name.rpartition("_")[2]) - 1
