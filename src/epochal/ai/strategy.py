"""The choices in which computer players may differ."""

from collections.abc import Iterator

from epochal.ai.budget import PurchaseRequest
from epochal.ai.geometry import Records
from epochal.ai.military.army.unit_choice import update_ranking
from epochal.ai.military.offence import attack, staging
from epochal.ai.purchases import purchase_requests
from epochal.ai.turn import Turn
from epochal.sim.kernel.enums import EntityRole


class Strategy:
    """What a computer player trains, buys and attacks with. The league's opponents replace parts of it."""

    attacks = True

    def choose_types(self, turn: Turn) -> None:
        """Set `notes.ranking` and `notes.favourites`."""
        update_ranking(turn)

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        """The purchase requests of this turn, most important first."""
        return purchase_requests(turn, is_outmatched=is_outmatched)

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        """Give orders to the waves, and to the reserve that the defence does not need."""
        if len(reserve) and turn.is_due(turn.ai.fighting.orders_s):
            gathered = staging.muster(turn, reserve) if len(turn.citizens) else reserve
            if self.attacks and turn.view.has_enemies and not is_outmatched:
                staging.launch_waves(turn, gathered)
        attack.update_waves(turn)


class Builder(Strategy):
    """Never attacks. It advances to the epoch of walls, and builds its wall, before all else."""

    attacks = False
    citizens_per_epoch = 11
    """It trains this many in each epoch before it saves for the next."""

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        citizens = self.citizens_per_epoch * (turn.view.epoch + 1)
        is_calm, has_walls = turn.view.has_enemies and not is_outmatched, turn.catalogue.building(EntityRole.WALL) > 0
        is_grown = (
            len(turn.citizens) >= citizens and turn.seconds_since(turn.notes.epoch_tick) >= turn.level.first_epoch_s
        )
        if is_calm and has_walls:
            return purchase_requests(turn, is_outmatched=False, first="wall")
        return purchase_requests(turn, is_outmatched=is_outmatched, first="advance" if is_calm and is_grown else None)
