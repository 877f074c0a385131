"""The game's sounds, and the device that plays them."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

from epochal.client.audio import synthesis

STANDARD_ERROR = 2
BUFFER_SAMPLES = 1024
SIGNAL_CHANNELS = 6
WORLD_CHANNELS = 16
WORLD_TAKES = 4
"""Each sound of the world is made this many ways, so that a fight does not sound like a machine."""


class Sound(Enum):
    CLICK = auto()
    SELECT = auto()
    ORDER = auto()
    REFUSED = auto()
    BUILT = auto()
    TRAINED = auto()
    RESEARCHED = auto()
    EPOCH = auto()
    ALERT = auto()
    CHOP = auto()
    CLASH = auto()
    ARROW = auto()
    GUNSHOT = auto()
    BLAST = auto()
    COLLAPSE = auto()
    VICTORY = auto()
    DEFEAT = auto()


@dataclass(frozen=True)
class Recipe:
    make: Callable[[synthesis.Random], synthesis.Wave]
    peak: float
    """As a share of full scale. They are low enough to be added together in a battle."""
    rest_s: float
    """The least time from one start to the next."""
    is_world: bool = False
    """Sounds of the world have channels of their own, so that no battle drowns a signal to the player."""


RECIPES = {
    Sound.CLICK: Recipe(synthesis.click, peak=0.14, rest_s=0.04),
    Sound.SELECT: Recipe(synthesis.select, peak=0.14, rest_s=0.08),
    Sound.ORDER: Recipe(synthesis.order, peak=0.18, rest_s=0.1),
    Sound.REFUSED: Recipe(synthesis.refused, peak=0.18, rest_s=0.35),
    Sound.BUILT: Recipe(synthesis.built, peak=0.25, rest_s=1.5),
    Sound.TRAINED: Recipe(synthesis.trained, peak=0.2, rest_s=1.5),
    Sound.RESEARCHED: Recipe(synthesis.researched, peak=0.25, rest_s=1.5),
    Sound.EPOCH: Recipe(synthesis.epoch, peak=0.35, rest_s=2.5),
    Sound.ALERT: Recipe(synthesis.alert, peak=0.25, rest_s=4),
    Sound.CHOP: Recipe(synthesis.chop, peak=0.12, rest_s=0.45, is_world=True),
    Sound.CLASH: Recipe(synthesis.clash, peak=0.16, rest_s=0.17, is_world=True),
    Sound.ARROW: Recipe(synthesis.arrow, peak=0.12, rest_s=0.23, is_world=True),
    Sound.GUNSHOT: Recipe(synthesis.gunshot, peak=0.2, rest_s=0.13, is_world=True),
    Sound.BLAST: Recipe(synthesis.blast, peak=0.3, rest_s=0.6, is_world=True),
    Sound.COLLAPSE: Recipe(synthesis.collapse, peak=0.3, rest_s=1.2, is_world=True),
    Sound.VICTORY: Recipe(synthesis.victory, peak=0.4, rest_s=4),
    Sound.DEFEAT: Recipe(synthesis.defeat, peak=0.35, rest_s=4),
}


def samples(sound: Sound, take: int = 0) -> NDArray[np.int16]:
    """One take of a sound, by sample and ear."""
    recipe = RECIPES[sound]
    wave = recipe.make(np.random.default_rng([sound.value, take]))
    scaled = wave * (recipe.peak * np.iinfo(np.int16).max / np.abs(wave).max())
    return np.column_stack([scaled, scaled]).round().astype(np.int16)


class Silence:
    """Plays nothing, and opens no device."""

    def play(self, sound: Sound, volume: float = 1.0, pan: float = 0.0) -> None:
        """`volume` is from 0 to 1, and `pan` from -1 at the left to 1 at the right."""

    def close(self) -> None:
        """Gives the device back. Nothing is played afterwards."""


class Speaker(Silence):
    """Plays through the machine's audio device, and is silent where there is none."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.is_open = _open_device()
        self._clock = clock
        self._rests_until_s = dict.fromkeys(Sound, -math.inf)
        self._takes: dict[tuple[Sound, int], pygame.mixer.Sound] = {}
        self._random = np.random.default_rng()

    def play(self, sound: Sound, volume: float = 1.0, pan: float = 0.0) -> None:
        now_s = self._clock()
        if not self.is_open or volume <= 0 or now_s < self._rests_until_s[sound]:
            return
        recipe = RECIPES[sound]
        channel = _free_channel(recipe.is_world)
        if channel is None:
            return
        self._rests_until_s[sound] = now_s + recipe.rest_s
        key = sound, int(self._random.integers(WORLD_TAKES)) if recipe.is_world else 0
        if key not in self._takes:
            self._takes[key] = pygame.mixer.Sound(buffer=samples(*key).tobytes())
        channel.play(self._takes[key])
        # Playing resets a channel's volume, so this must come second.
        channel.set_volume(*(min(volume, 1) * min(max(1 + side * pan, 0), 1) for side in (-1, 1)))

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._takes.clear()
            pygame.mixer.quit()


def _free_channel(is_world: bool) -> "pygame.mixer.Channel | None":
    """Cutting a sound short would click, so when every channel is busy the new sound is dropped."""
    numbers = range(SIGNAL_CHANNELS, SIGNAL_CHANNELS + WORLD_CHANNELS) if is_world else range(SIGNAL_CHANNELS)
    return next((channel for channel in map(pygame.mixer.Channel, numbers) if not channel.get_busy()), None)


def _open_device() -> bool:
    try:
        with _standard_error_discarded():
            pygame.mixer.quit()  # `pygame.init` may have opened it in another format.
            pygame.mixer.init(synthesis.RATE_HZ, size=-16, channels=2, buffer=BUFFER_SAMPLES, allowedchanges=0)
    except (pygame.error, NotImplementedError):
        return False
    pygame.mixer.set_num_channels(SIGNAL_CHANNELS + WORLD_CHANNELS)
    return True


@contextmanager
def _standard_error_discarded() -> Iterator[None]:
    """ALSA complains of a missing sound card from C, where `sys.stderr` does not reach."""
    with ExitStack() as undo:
        with suppress(OSError):  # A program started without a console has none to quieten.
            kept = os.dup(STANDARD_ERROR)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, STANDARD_ERROR)
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), STANDARD_ERROR)
        yield
