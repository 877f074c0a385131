"""The screen on which a player buys bonuses for a civilisation of their own."""

from collections import Counter
from collections.abc import Callable

from epochal.client.host.skirmish_settings import offered_rules
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, ListItems
from epochal.client.hud.input import ControlEvent
from epochal.client.preferences.own_civilisations import Bonuses, OwnCivilisations
from epochal.client.screens.civilisations.bonus_text import bonus_rows, describe_bonus, in_order
from epochal.client.screens.dialogs import Dialog, Navigator, Question

NAME_LENGTH_MAX = 24


class BuilderDialog(Dialog):
    """Shows the categories, the bonuses on sale in one of them, and what has been bought."""

    def __init__(
        self,
        own: OwnCivilisations,
        navigator: Navigator,
        saved: Callable[[str], None],
        name: str = "My civilisation",
        bonuses: Bonuses = (),
        is_replacing: bool = False,
    ) -> None:
        """`saved` is called with the name that it was saved under."""
        super().__init__("builder")
        self._own, self._navigator, self._saved, self._rules = own, navigator, saved, offered_rules()
        self._old_name, self._old_bonuses = name if is_replacing else None, set(bonuses)
        self._name, self._name_is_selected = name, True
        self._bought = in_order(self._rules, bonuses)
        self._categories = list(self._rules.bonus_categories)
        self._category = self._categories[0]
        self._bought_row: int | None = None
        self.actions = {
            "type_name": self._type,
            "show_category": lambda event: setattr(self, "_category", self._categories[event.index]),
            "show_bonus": self._show_bonus,
            "toggle_bonus": self._toggle,
            "save_civilisation": self._save,
            "discard_civilisation": self._discard,
        }

    def states(self) -> dict[str, ControlState]:
        rules, most = self._rules, self._rules.purchasing.civilisation_points
        left = most - rules.points_of(self._bought)
        counts = Counter(rules.bonuses[name].category for name in self._bought)
        categories = tuple((name, str(counts[name] or "")) for name in self._categories)
        error = self._own.name_error(self._name, self._old_name)
        if left < 0:
            error = f"Give up bonuses to save it: the limit is {most} points"
        color = theme.WARNING if left < 0 else None
        return self._offers(left) | {
            "name": ControlState(self._name, checked=self._name_is_selected),
            "points": ControlState(
                f"{left} of {most} points left" if left >= 0 else f"{-left} over the limit", color=color
            ),
            "bar": ControlState(share=min(1 - left / most, 1), color=color),
            "categories": ControlState(content=ListItems(categories, self._categories.index(self._category))),
            "bought": ControlState(
                "Click a bonus above to buy it", content=ListItems(bonus_rows(rules, self._bought), self._bought_row)
            ),
            "note": ControlState(error, color=theme.WARNING) if error else ControlState(self._surcharge_text()),
            "save": ControlState(enabled=not error),
        }

    def _offers(self, points_left: int) -> dict[str, ControlState]:
        """Returns the bonuses of the category in view, each with what it would cost now."""
        rules, states = self._rules, {}
        offered = (name for name, bonus in rules.bonuses.items() if bonus.category == self._category)
        for index, name in enumerate(offered, 1):
            others, is_bought = [each for each in self._bought if each != name], name in self._bought
            price = rules.points_of([*others, name]) - rules.points_of(others)
            is_enabled = is_bought or price <= points_left
            states[f"bonus_{index}"] = ControlState(
                describe_bonus(rules, name), enabled=is_enabled, checked=is_bought, payload=name
            )
            states[f"price_{index}"] = ControlState(
                "Bought" if is_bought else f"{price} point{'s' * (price != 1)}",
                color=theme.GOLD if is_bought else None,
                enabled=is_enabled,
            )
        return states

    def _surcharge_text(self) -> str:
        if points := self._rules.bonus_categories[self._category].surcharge_points:
            return f"Each bonus bought in this category makes the others in it {points} points dearer"
        return "This category has no surcharge"

    def _type(self, event: ControlEvent) -> None:
        self._name, self._name_is_selected = event.text[:NAME_LENGTH_MAX], event.selects_all

    def _show_bonus(self, event: ControlEvent) -> None:
        self._bought_row, self._category = event.index, self._rules.bonuses[self._bought[event.index]].category

    def _toggle(self, event: ControlEvent) -> None:
        name = str(event.control.state.payload)
        self._bought = in_order(self._rules, {name}.symmetric_difference(self._bought))
        self._bought_row = self._bought.index(name) if name in self._bought else None

    def _save(self, _: ControlEvent) -> None:
        self._own.save(name := self._name.strip(), self._bought, self._old_name)
        self._navigator.close()
        self._saved(name)

    def _discard(self, _: ControlEvent) -> None:
        if set(self._bought) == self._old_bonuses:
            self._navigator.close()
        else:
            text = "The bonuses that you have chosen are not saved."
            self._navigator.ask(Question("Leave the builder?", text, "Leave", self._navigator.close))
