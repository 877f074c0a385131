"""The game's sound effects, and their playback."""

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

from epochal.client.audio import power_synthesis, synthesis, waves

STANDARD_ERROR = 2
BUFFER_SAMPLES = 1024
UI_CHANNELS = 6
WORLD_CHANNELS = 16
WORLD_VARIANTS = 4
"""Each world sound has this many random variants, so that a fight does not sound repetitive."""


class Sound(Enum):
    """The sound effects."""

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
    NAVAL_GUN = auto()
    TORPEDO = auto()
    SPLASH = auto()
    SINKING = auto()
    PROPELLER = auto()
    JET = auto()
    HELICOPTER = auto()
    FALLING_BOMB = auto()
    ATOMIC_BLAST = auto()
    WONDER = auto()
    EARTHQUAKE = auto()
    ERUPTION = auto()
    FIRE = auto()
    WIND = auto()
    ANTI_MATTER_STORM = auto()
    MOSQUITOES = auto()
    COUGHING = auto()
    CHANT = auto()
    CONVERSION = auto()
    INVOCATION = auto()
    HEALING = auto()
    BATTLE_CRY = auto()
    SHIELD = auto()
    ION_PULSE = auto()
    REPAIR = auto()
    RESONATOR = auto()
    TIME_WARP = auto()
    TELEPORT = auto()
    NANO_VIRUS = auto()
    ASSIMILATION = auto()
    CLOAK = auto()


@dataclass(frozen=True)
class SoundSpec:
    """How a sound is synthesised, how loud it is and how often it may play."""

    make: Callable[[waves.Random], waves.Wave]
    peak: float
    """A share of full scale. The peaks are low enough to be mixed in a battle without clipping."""
    cooldown_s: float
    """The least time from one start to the next."""
    is_world: bool = False
    """World sounds have their own mixer channels, so that a battle cannot crowd out an alert."""


SOUND_SPECS = {
    Sound.CLICK: SoundSpec(synthesis.click, peak=0.14, cooldown_s=0.04),
    Sound.SELECT: SoundSpec(synthesis.select, peak=0.14, cooldown_s=0.08),
    Sound.ORDER: SoundSpec(synthesis.order, peak=0.18, cooldown_s=0.1),
    Sound.REFUSED: SoundSpec(synthesis.refused, peak=0.18, cooldown_s=0.35),
    Sound.BUILT: SoundSpec(synthesis.built, peak=0.25, cooldown_s=1.5),
    Sound.TRAINED: SoundSpec(synthesis.trained, peak=0.2, cooldown_s=1.5),
    Sound.RESEARCHED: SoundSpec(synthesis.researched, peak=0.25, cooldown_s=1.5),
    Sound.EPOCH: SoundSpec(synthesis.epoch, peak=0.35, cooldown_s=2.5),
    Sound.WONDER: SoundSpec(synthesis.wonder, peak=0.35, cooldown_s=3),
    Sound.ALERT: SoundSpec(synthesis.alert, peak=0.25, cooldown_s=4),
    Sound.CHOP: SoundSpec(synthesis.chop, peak=0.12, cooldown_s=0.45, is_world=True),
    Sound.CLASH: SoundSpec(synthesis.clash, peak=0.16, cooldown_s=0.17, is_world=True),
    Sound.ARROW: SoundSpec(synthesis.arrow, peak=0.12, cooldown_s=0.23, is_world=True),
    Sound.GUNSHOT: SoundSpec(synthesis.gunshot, peak=0.2, cooldown_s=0.13, is_world=True),
    Sound.BLAST: SoundSpec(synthesis.blast, peak=0.3, cooldown_s=0.6, is_world=True),
    Sound.COLLAPSE: SoundSpec(synthesis.collapse, peak=0.3, cooldown_s=1.2, is_world=True),
    Sound.NAVAL_GUN: SoundSpec(synthesis.naval_gun, peak=0.32, cooldown_s=0.5, is_world=True),
    Sound.TORPEDO: SoundSpec(synthesis.torpedo, peak=0.14, cooldown_s=0.8, is_world=True),
    Sound.SPLASH: SoundSpec(synthesis.splash, peak=0.15, cooldown_s=0.35, is_world=True),
    Sound.SINKING: SoundSpec(synthesis.sinking, peak=0.28, cooldown_s=1.5, is_world=True),
    Sound.PROPELLER: SoundSpec(synthesis.propeller, peak=0.11, cooldown_s=1.2, is_world=True),
    Sound.JET: SoundSpec(synthesis.jet, peak=0.12, cooldown_s=1.2, is_world=True),
    Sound.HELICOPTER: SoundSpec(synthesis.helicopter, peak=0.13, cooldown_s=1.2, is_world=True),
    Sound.FALLING_BOMB: SoundSpec(synthesis.falling_bomb, peak=0.11, cooldown_s=0.9, is_world=True),
    Sound.ATOMIC_BLAST: SoundSpec(synthesis.atomic_blast, peak=0.45, cooldown_s=1, is_world=True),
    Sound.EARTHQUAKE: SoundSpec(power_synthesis.earthquake, peak=0.35, cooldown_s=1.2, is_world=True),
    Sound.ERUPTION: SoundSpec(power_synthesis.eruption, peak=0.3, cooldown_s=1.2, is_world=True),
    Sound.FIRE: SoundSpec(power_synthesis.fire, peak=0.18, cooldown_s=1.2, is_world=True),
    Sound.WIND: SoundSpec(power_synthesis.wind, peak=0.24, cooldown_s=1.2, is_world=True),
    Sound.ANTI_MATTER_STORM: SoundSpec(power_synthesis.anti_matter_storm, peak=0.22, cooldown_s=1.2, is_world=True),
    Sound.MOSQUITOES: SoundSpec(power_synthesis.mosquitoes, peak=0.11, cooldown_s=1.2, is_world=True),
    Sound.COUGHING: SoundSpec(power_synthesis.coughing, peak=0.13, cooldown_s=1.8, is_world=True),
    Sound.CHANT: SoundSpec(power_synthesis.chant, peak=0.2, cooldown_s=2.3, is_world=True),
    Sound.CONVERSION: SoundSpec(power_synthesis.conversion, peak=0.25, cooldown_s=0.6, is_world=True),
    Sound.INVOCATION: SoundSpec(power_synthesis.invocation, peak=0.3, cooldown_s=1, is_world=True),
    Sound.HEALING: SoundSpec(power_synthesis.healing, peak=0.11, cooldown_s=3, is_world=True),
    Sound.BATTLE_CRY: SoundSpec(power_synthesis.battle_cry, peak=0.3, cooldown_s=1, is_world=True),
    Sound.SHIELD: SoundSpec(power_synthesis.shield, peak=0.16, cooldown_s=0.6, is_world=True),
    Sound.ION_PULSE: SoundSpec(power_synthesis.ion_pulse, peak=0.2, cooldown_s=0.6, is_world=True),
    Sound.REPAIR: SoundSpec(power_synthesis.repair, peak=0.11, cooldown_s=1.4, is_world=True),
    Sound.RESONATOR: SoundSpec(power_synthesis.resonator, peak=0.18, cooldown_s=1, is_world=True),
    Sound.TIME_WARP: SoundSpec(power_synthesis.time_warp, peak=0.2, cooldown_s=0.6, is_world=True),
    Sound.TELEPORT: SoundSpec(power_synthesis.teleport, peak=0.2, cooldown_s=0.6, is_world=True),
    Sound.NANO_VIRUS: SoundSpec(power_synthesis.nano_virus, peak=0.11, cooldown_s=1.8, is_world=True),
    Sound.ASSIMILATION: SoundSpec(power_synthesis.assimilation, peak=0.12, cooldown_s=1.7, is_world=True),
    Sound.CLOAK: SoundSpec(power_synthesis.cloak, peak=0.11, cooldown_s=4, is_world=True),
    Sound.VICTORY: SoundSpec(synthesis.victory, peak=0.4, cooldown_s=4),
    Sound.DEFEAT: SoundSpec(synthesis.defeat, peak=0.35, cooldown_s=4),
}


def samples(sound: Sound, variant: int = 0) -> NDArray[np.int16]:
    """Synthesises one variant of a sound, as 16-bit stereo samples."""
    spec = SOUND_SPECS[sound]
    wave = spec.make(np.random.default_rng([sound.value, variant]))
    scaled = wave * (spec.peak * np.iinfo(np.int16).max / np.abs(wave).max())
    return np.column_stack([scaled, scaled]).round().astype(np.int16)


class SilentAudio:
    """An audio output that plays nothing and opens no device."""

    volume = 1.0
    """The player's setting, from 0 to 1. It scales every sound that starts afterwards."""

    def play(self, sound: Sound, volume: float = 1.0, pan: float = 0.0) -> None:
        """`volume` is from 0 to 1, and `pan` from -1 at the left to 1 at the right."""

    def close(self) -> None:
        """Releases the device. Nothing is played afterwards."""


class AudioDevice(SilentAudio):
    """Plays through the machine's audio device, and is silent where there is none."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.is_open = _open_device()
        self._clock = clock
        self._cooldown_ends_s = dict.fromkeys(Sound, -math.inf)
        self._variants: dict[tuple[Sound, int], pygame.mixer.Sound] = {}
        self._random = np.random.default_rng()

    def play(self, sound: Sound, volume: float = 1.0, pan: float = 0.0) -> None:
        now_s, volume = self._clock(), min(volume, 1) * self.volume
        if not self.is_open or volume <= 0 or now_s < self._cooldown_ends_s[sound]:
            return
        spec = SOUND_SPECS[sound]
        channel = _free_channel(spec.is_world)
        if channel is None:
            return
        self._cooldown_ends_s[sound] = now_s + spec.cooldown_s
        key = sound, int(self._random.integers(WORLD_VARIANTS)) if spec.is_world else 0
        if key not in self._variants:
            self._variants[key] = pygame.mixer.Sound(buffer=samples(*key).tobytes())
        channel.play(self._variants[key])
        # Playing resets a channel's volume, so this must come second.
        channel.set_volume(*(volume * min(max(1 + side * pan, 0), 1) for side in (-1, 1)))

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._variants.clear()
            pygame.mixer.quit()


def _free_channel(is_world: bool) -> "pygame.mixer.Channel | None":
    """Cutting a sound short would click, so when every channel is busy the new sound is dropped."""
    numbers = range(UI_CHANNELS, UI_CHANNELS + WORLD_CHANNELS) if is_world else range(UI_CHANNELS)
    return next((channel for channel in map(pygame.mixer.Channel, numbers) if not channel.get_busy()), None)


def _open_device() -> bool:
    try:
        with _standard_error_discarded():
            pygame.mixer.quit()  # `pygame.init` may have opened it in another format.
            pygame.mixer.init(waves.RATE_HZ, size=-16, channels=2, buffer=BUFFER_SAMPLES, allowedchanges=0)
    except (pygame.error, NotImplementedError):
        return False
    pygame.mixer.set_num_channels(UI_CHANNELS + WORLD_CHANNELS)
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
