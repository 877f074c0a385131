"""The buttons of the commands that produce nothing."""

from dataclasses import dataclass

from epochal.client.common.formatting import display_name


@dataclass(frozen=True)
class CommandButton:
    """A button for a command that produces nothing, such as stop, patrol or a stance."""

    verb: str
    glyph: str
    text: str
    type: str | None = None
    needs_target: bool = False
    name: str | None = None
    """If None, it is named after its verb."""

    @property
    def title(self) -> str:
        name = self.name or display_name(self.verb)
        return f"{name}: {self.type.replace('_', ' ')}" if self.type and not self.needs_target else name

    @property
    def key_action(self) -> str:
        """Its name among the key bindings."""
        return "delete_all" if self.verb == "delete" else self.title.lower().replace(":", "").replace(" ", "_")


ATTACK_MOVE = CommandButton(
    "attack_move", "⚔", "Click a destination. They attack any enemy on the way.", needs_target=True
)
PATROL = CommandButton(
    "patrol", "⇄", "Click a destination. They walk back and forth, attacking any enemy.", needs_target=True
)
EXPLORE = CommandButton("explore", "?", "They go wherever your side has not been, and ignore enemies.")
STOP = CommandButton("stop", "■", "Cancel all orders.")
POPULATE = CommandButton(
    "populate",
    "⌂",
    "Click a town or a granary. The citizens move in permanently, and raise its yield.",
    None,
    True,
)
RALLY = CommandButton(
    "rally",
    "⚑",
    "Click where new units should go. Click a resource to have new workers gather it.",
    needs_target=True,
)
RALLY_KIND = CommandButton(
    "shared_rally",
    "⚐",
    "Click where all your buildings of this kind should send new units. Those that you build later do the same.",
    "kind",
    True,
    "Rally all of this kind",
)
RALLY_MILITARY = CommandButton(
    "shared_rally",
    "⚔",
    "Click where all your military buildings on land should send new units. Those that you build later do the same.",
    "military",
    True,
    "Rally all military",
)
REPEAT = CommandButton(
    "repeat", "↻", "Train the queued units again and again, in all the selected buildings, whenever you can pay."
)
BOARD = CommandButton(
    "board", "⇲", "Click a transport or a fortress to go inside, or an air base to land.", needs_target=True
)
UNLOAD = CommandButton("unload", "⇱", "Click where the passengers should get out.", needs_target=True)
LAUNCH = CommandButton(
    "launch", "✈", "Click a place or an enemy. All the parked planes take off to attack.", needs_target=True
)
PLANE_RALLIES = {
    family: CommandButton(
        "rally", glyph, f"Click where {planes} should fly once they are ready.", None, True, f"Rally {planes}"
    )
    for family, glyph, planes in (
        ("aircraft", "➤", "fighters"),
        ("bomber", "✹", "bombers"),
        ("atomic_bomber", "☢", "atomic bombers"),
    )
}
ALL_FARMS = CommandButton(
    "all_farms", "▦", "Lay a farm on every free plot. Idle citizens nearby build them, or else the nearest citizen."
)
LOCK = CommandButton("lock", "⊠", "Close the gate to your own and allied units too.")
UNLOCK = CommandButton("unlock", "⊡", "Let your own and allied units through the gate.")
DELETE = CommandButton("delete", "☠", "Destroy the selection. An unfinished building refunds most of its cost.")
STANCES = (
    CommandButton("stance", "‼", "Chase any enemy in sight.", "aggressive"),
    CommandButton("stance", "♜", "Fight nearby enemies, then return.", "guard"),
    CommandButton("stance", "⚓", "Fight without moving.", "stand_ground"),
    CommandButton("stance", "◉", "Never attack first, and flee when attacked.", "scout"),
)
FORMATIONS = (
    CommandButton("formation", "∴", "Each unit moves at its own speed.", "none"),
    CommandButton("formation", "☰", "March side by side, in ranks.", "line"),
    CommandButton("formation", "▲", "March in a V shape.", "wedge"),
    CommandButton("formation", "◎", "March in rings.", "circle"),
    CommandButton("formation", "∷", "Spread out, to take less damage from siege weapons.", "loose"),
)
