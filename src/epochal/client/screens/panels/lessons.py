"""The lessons of the guided first game. Each ends when the player has done what it asks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from epochal.client.audio.sounds import Sound
from epochal.client.common.formatting import platform_keys
from epochal.client.controls.click_orders import WORK_COLOR
from epochal.client.hud.control_state import ControlState
from epochal.client.session.game_session import GameSession
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

FIRST_CITIZENS = 5
SPEARMEN = 5


@dataclass(frozen=True)
class Lesson:
    """One step of the first game."""

    title: str
    text: str
    is_done: Callable[[GameSession], object]
    subject: str | None = None
    """The type to which "Show me" moves the camera."""
    button: str | None = None
    """The title of the command button to light."""
    is_lasting: bool = False
    """Whether the game itself shows that it was done, so that a save goes on after it."""


def _own(session: GameSession, type_name: str) -> Columns:
    entities = session.scene.entities
    return np.asarray(entities[session.is_own(entities) & (entities["type"] == session.type_names.index(type_name))])


def _gathers(session: GameSession, resource: str) -> bool:
    return len(session.hud_state.gatherers[RESOURCES.index(resource)]) > 0


def _trains_citizens(session: GameSession) -> bool:
    is_queued = any(each.name == "Citizen" for each in session.hud_state.production)
    return is_queued or len(_own(session, "Citizen")) > FIRST_CITIZENS


def _can_advance(session: GameSession) -> bool:
    qualifying = (_own(session, name) for name, kind in session.rules.buildings.items() if kind.qualifies)
    finished = sum(np.count_nonzero(each["progress"] >= 1) for each in qualifying)
    return bool(finished >= session.rules.advancing.buildings_required)


def _studies_an_enemy(session: GameSession) -> bool:
    profile = session.hud_state.profile
    return profile is not None and profile.player != session.player


def _has_beaten_the_guards(session: GameSession) -> bool:
    entities = session.scene.entities
    return not ((entities["kind"] == EntityKind.UNIT) & ~session.is_own(entities)).any()


LESSONS = (
    Lesson(
        "Select",
        "You are Blue. Hold the left button, and drag a box round your five citizens.\n"
        "The wheel zooms, and the window's edges scroll.",
        lambda session: session.are_citizens(session.selected_entities).any(),
        "Citizen",
    ),
    Lesson(
        "Gather food",
        "Right-click the berry bushes. The citizens gather food, and carry it to the Capitol.\n"
        "A right click always means: go there, and do what fits.",
        lambda session: _gathers(session, "food"),
        "Forage Patch",
    ),
    Lesson(
        "Train citizens",
        "Click the Capitol, and then the lit Citizen button a few times. The top left shows all that you are training.",
        _trains_citizens,
        "Capitol",
        "Citizen",
        is_lasting=True,
    ),
    Lesson(
        "Gather wood",
        "Select a citizen or two, and right-click a tree. Under each resource, the bar counts those who gather it. "
        "The Idle button finds those with no work.",
        lambda session: _gathers(session, "wood"),
        "Tree",
    ),
    Lesson(
        "Build",
        "Select two or three citizens. Click the lit Barracks button, and then open ground. More builders work faster.",
        lambda session: len(_own(session, "Barracks")),
        button="Barracks",
        is_lasting=True,
    ),
    Lesson(
        "Build again",
        "A new epoch needs two finished buildings of this kind. Once the first is finished, build a second Barracks.\n"
        "The + by the clock speeds the game up.",
        _can_advance,
        button="Barracks",
        is_lasting=True,
    ),
    Lesson(
        "Advance",
        "Click the Capitol, and then the star, to advance to the Stone Age. The top of the window shows the progress. "
        "Meanwhile, put your builders back to work.",
        lambda session: session.hud_state.epoch,
        "Capitol",
        "Stone Age",
        is_lasting=True,
    ),
    Lesson(
        "Know your enemy",
        "Red has a camp to the north. Click one of its Clubmen. The panel on the left shows what he is strong and "
        "weak against.",
        _studies_an_enemy,
        "Clubman",
    ),
    Lesson(
        "Train the counter",
        "Pierce weapons beat shock, shock beats arrows, and arrows beat pierce. So Spearmen beat Clubmen.\n"
        "Click a Barracks, and Shift+click the Spearman to train five.",
        lambda session: len(_own(session, "Spearman")) >= SPEARMEN,
        "Barracks",
        "Spearman",
        is_lasting=True,
    ),
    Lesson(
        "Attack",
        "Click Army, above the minimap, to select your soldiers. Ctrl+right-click the camp, and they fight whatever "
        "they meet on the way.",
        _has_beaten_the_guards,
        "Clubman",
        is_lasting=True,
    ),
    Lesson(
        "Win",
        "A player who has no unit or building left is defeated. Right-click Red's Settlement to destroy it.\n"
        "Then try a skirmish, from the main menu.",
        lambda session: session.ended,
        "Settlement",
    ),
)


class Lessons:
    """Follows the player through the lessons."""

    def __init__(self, session: GameSession) -> None:
        self._session = session
        self._index: int | None = None if session.opened.is_guided else len(LESSONS)
        """None until the host has described the game."""

    @property
    def current(self) -> Lesson | None:
        return LESSONS[self._index] if self._index is not None and self._index < len(LESSONS) else None

    def update(self) -> None:
        session = self._session
        if self._index is None and session.hud_state.stock:
            done = (number for number, each in enumerate(LESSONS, 1) if each.is_lasting and each.is_done(session))
            self._index = max(done, default=0)
        while self.current and self.current.is_done(session):
            session.play(Sound.RESEARCHED)
            self.skip()

    def states(self, lesson: Lesson) -> dict[str, ControlState]:
        return {
            "title": ControlState(lesson.title),
            "number": ControlState(f"{LESSONS.index(lesson) + 1} of {len(LESSONS)}"),
            "text": ControlState(platform_keys(lesson.text)),
        } | ({"show": ControlState()} if lesson.subject else {})

    def show_subject(self) -> None:
        """Moves the camera to the one that is nearest the town, and rings it."""
        session, (home_x, home_y) = self._session, self._session.opened.home
        known = np.concatenate([session.scene.entities, session.scene.sites])
        subject = self.current and self.current.subject
        if subject and len(found := known[known["type"] == session.type_names.index(subject)]):
            nearest = found[np.hypot(found["x"] - home_x, found["y"] - home_y).argmin()]
            session.camera.focus = position = float(nearest["x"]), float(nearest["y"])
            session.add_ring(position, WORK_COLOR)

    def skip(self) -> None:
        self._index = (self._index or 0) + 1

    def end(self) -> None:
        self._index = len(LESSONS)
