"""The list of civilisations, which shows what each gives."""

from collections.abc import Callable
from functools import partial

from epochal.client.host.skirmish_settings import offered_rules
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, ListItems
from epochal.client.hud.input import ControlEvent
from epochal.client.preferences.own_civilisations import Bonuses, OwnCivilisations
from epochal.client.screens.civilisations.bonus_text import bonus_rows
from epochal.client.screens.civilisations.builder import BuilderDialog
from epochal.client.screens.dialogs import Dialog, Navigator, Question


class BrowserDialog(Dialog):
    """Lists the player's own civilisations and the ready-made ones, and leads to the builder."""

    def __init__(
        self, own: OwnCivilisations, navigator: Navigator, name: str = "", choose: Callable[[str], None] | None = None
    ) -> None:
        """It opens on the one called `name`. With `choose`, one can be chosen for a player."""
        super().__init__("civilisations")
        self._own, self._navigator, self._choose, self._rules = own, navigator, choose, offered_rules()
        self._show(name)
        self.actions = {
            "show_civilisation": lambda event: self._show(list(self._all)[event.index]),
            "scroll_bonuses": lambda event: setattr(self, "_bonus_row", event.index),
            "new_civilisation": lambda _: navigator.open(BuilderDialog(own, navigator, self._show)),
            "edit_civilisation": self._edit,
            "delete_civilisation": self._ask_to_delete,
            "use_civilisation": self._use,
        }

    @property
    def _all(self) -> dict[str, Bonuses]:
        ready_made = {name: tuple(each.bonuses) for name, each in self._rules.civilisations.items()}
        return dict(sorted(self._own.bonuses.items())) | ready_made

    def states(self) -> dict[str, ControlState]:
        rules, civilisations, is_own = self._rules, self._all, self._name in self._own.bonuses
        bonuses = civilisations[self._name]
        rows = tuple((name, "Yours" if name in self._own.bonuses else "") for name in civilisations)
        states = {
            "list": ControlState(content=ListItems(rows, list(civilisations).index(self._name))),
            "bonuses": ControlState("No bonuses", content=ListItems(bonus_rows(rules, bonuses), self._bonus_row)),
            "note": self._note(rules.points_of(bonuses), is_own),
            "edit": ControlState("Edit" if is_own else "Copy"),
            "delete": ControlState(enabled=is_own),
        }
        return states | ({"use": ControlState()} if self._choose else {})

    def _note(self, points: int, is_own: bool) -> ControlState:
        if is_own:
            most = self._rules.purchasing.civilisation_points
            return ControlState(f"It uses {points} of {most} points.", color=theme.WARNING if points > most else None)
        epochs, suited = list(self._rules.epochs), self._rules.civilisations[self._name]
        first, last = epochs[suited.first_epoch], epochs[min(suited.last_epoch, len(epochs) - 1)]
        return ControlState(f"Best from the {first} to the {last}. Worth {points} points.")

    def _show(self, name: str) -> None:
        self._name = name if name in self._all else next(iter(self._all))
        self._bonus_row: int | None = None

    def _edit(self, _: ControlEvent) -> None:
        is_own = self._name in self._own.bonuses
        name = self._name if is_own else f"My {self._name}"
        self._navigator.open(BuilderDialog(self._own, self._navigator, self._show, name, self._all[self._name], is_own))

    def _ask_to_delete(self, _: ControlEvent) -> None:
        text = f"“{self._name}” will be gone for good. Saved games that use it keep their bonuses."
        self._navigator.ask(Question("Delete this civilisation?", text, "Delete", partial(self._delete, self._name)))

    def _delete(self, name: str) -> None:
        self._own.delete(name)
        self._show("")

    def _use(self, _: ControlEvent) -> None:
        if self._choose:
            self._navigator.close()
            self._choose(self._name)
