"""Synthesises sounds from sine waves and noise.

A wave is mono at `RATE_HZ`, and a pitch is in semitones above middle C.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Wave = NDArray[np.float64]
Random = np.random.Generator
Partials = Sequence[tuple[float, float]]
"""Each overtone's frequency, as a multiple of the lowest, and its strength."""

RATE_HZ = 44_100
MIDDLE_C_HZ = 261.63
ONSET_S = 0.002
"""A wave that starts more abruptly than this is heard to click."""
DECAY_EXPONENT = 6.0
"""A decaying sound falls to exp(-DECAY_EXPONENT) by its end."""

WOOD: Partials = ((1, 1), (2.6, 0.4), (4.1, 0.15))
STEEL: Partials = ((1, 1), (1.48, 0.8), (2.09, 0.6), (2.76, 0.5), (3.91, 0.3))
CHIME: Partials = ((1, 1), (2, 0.35), (3, 0.12), (4.2, 0.06))
BRASS: Partials = ((1, 1), (2, 0.7), (3, 0.45), (4, 0.25), (5, 0.14), (6, 0.07))

C, D, E_FLAT, E, G, A_FLAT, OCTAVE = 0, 2, 3, 4, 7, 8, 12


def _times(length_s: float) -> Wave:
    return np.arange(round(length_s * RATE_HZ), dtype=np.float64) / RATE_HZ


def _hertz(pitch: float) -> float:
    return float(MIDDLE_C_HZ * 2 ** (pitch / OCTAVE))


def _faded(wave: Wave, rise_s: float, fall_s: float) -> Wave:
    time = np.arange(len(wave)) / RATE_HZ
    ramps = np.minimum(time / rise_s, 1) * np.minimum(time[::-1] / fall_s, 1)
    return np.asarray(wave * np.sin(ramps * np.pi / 2) ** 2)


def _decaying(wave: Wave, rise_s: float = ONSET_S) -> Wave:
    decay = np.exp(-np.linspace(0, DECAY_EXPONENT, len(wave)))
    return _faded(wave * decay, rise_s, fall_s=len(wave) / RATE_HZ / 5)


def _mixed(*entries: tuple[float, Wave]) -> Wave:
    """Mixes waves, each given with its start time in seconds."""
    placed = [(round(start_s * RATE_HZ), wave) for start_s, wave in entries]
    total = np.zeros(max(start + len(wave) for start, wave in placed))
    for start, wave in placed:
        total[start : start + len(wave)] += wave
    return total


def _struck_tone(partials: Partials, hertz: float, length_s: float) -> Wave:
    """Returns the tone of a struck object, whose higher overtones decay first."""
    return _mixed(
        *(
            (0, strength * _decaying(np.sin(2 * np.pi * hertz * multiple * _times(length_s / multiple**0.5))))
            for multiple, strength in partials
        )
    )


def _chime(pitch: float, length_s: float) -> Wave:
    return _struck_tone(CHIME, _hertz(pitch), length_s)


def _horn(pitch: float, length_s: float) -> Wave:
    """A blown note, which brightens as the breath swells."""
    vibrato_hz, vibrato_radians = 5.5, 0.2
    time = _times(length_s)
    breath = _faded(np.exp(-time / length_s), rise_s=0.04, fall_s=length_s / 2)
    phase = 2 * np.pi * _hertz(pitch) * time + vibrato_radians * np.sin(2 * np.pi * vibrato_hz * time)
    overtones = [strength * breath ** (multiple**0.5) * np.sin(multiple * phase) for multiple, strength in BRASS]
    return np.asarray(np.sum(overtones, axis=0))


def _fanfare(lead_in: Sequence[float], step_s: float, chord: Sequence[float], held_s: float) -> Wave:
    notes = [(step * step_s, _horn(pitch, step_s * 1.3)) for step, pitch in enumerate(lead_in)]
    held = [(len(lead_in) * step_s, _horn(pitch, held_s) / len(chord) ** 0.5) for pitch in chord]
    return _mixed(*notes, *held)


def _thump(hertz: float, length_s: float) -> Wave:
    """A drum, whose pitch falls an octave to `hertz`."""
    sweep = hertz * (1 + np.exp(-DECAY_EXPONENT * _times(length_s) / length_s))
    return _decaying(np.sin(2 * np.pi * np.cumsum(sweep) / RATE_HZ))


def _noise_burst(random: Random, hertz: float, length_s: float, *, octaves: float = 1, rise_s: float = ONSET_S) -> Wave:
    """A burst of noise, mostly within `octaves` of `hertz`."""
    count = len(_times(length_s))
    distance = np.log2(np.maximum(np.fft.rfftfreq(count, 1 / RATE_HZ), 1) / hertz) / octaves
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * np.exp(-(distance**2)), count)
    return _decaying(noise / np.abs(noise).max(), rise_s)


def _jitter(random: Random, value: float) -> float:
    return value * random.uniform(0.85, 1.15)


def click(_: Random) -> Wave:
    return _struck_tone(WOOD, 1100, 0.05)


def select(_: Random) -> Wave:
    return _chime(OCTAVE + E, 0.16)


def order(_: Random) -> Wave:
    return _mixed((0, _struck_tone(WOOD, _hertz(G), 0.1)), (0.06, _struck_tone(WOOD, _hertz(OCTAVE + C), 0.16)))


def refused(_: Random) -> Wave:
    return _mixed((0, _horn(G - OCTAVE, 0.11)), (0.12, _horn(E_FLAT - OCTAVE, 0.2)))


def built(_: Random) -> Wave:
    knock = _struck_tone(WOOD, 330, 0.12)
    return _mixed((0, knock), (0.13, knock), (0.28, _chime(OCTAVE + C, 0.8)), (0.28, _chime(OCTAVE + G, 0.8) / 2))


def trained(_: Random) -> Wave:
    return _mixed((0, _chime(G, 0.35)), (0.1, _chime(OCTAVE + D, 0.55)))


def researched(_: Random) -> Wave:
    return _mixed(*((step * 0.08, _chime(OCTAVE + pitch, 0.8)) for step, pitch in enumerate((C, E, G, OCTAVE))))


def epoch(_: Random) -> Wave:
    horns = _fanfare((G - OCTAVE, C, D), 0.2, (C - OCTAVE, C, G), held_s=1.3)
    return _mixed((0, horns), (0.6, _thump(65, 1.0)), (0.6, _chime(OCTAVE + G, 1.6) / 2))


def alert(_: Random) -> Wave:
    return _mixed((0, _horn(D, 0.2)), (0.2, _horn(G, 0.3)), (0.52, _horn(D, 0.16)), (0.68, _horn(G, 0.45)))


def chop(random: Random) -> Wave:
    return _mixed((0, _struck_tone(WOOD, _jitter(random, 300), 0.15)), (0, _noise_burst(random, 1500, 0.06)))


def clash(random: Random) -> Wave:
    blade = _struck_tone(STEEL, _jitter(random, 1300), 0.32) / 3
    return _mixed((0, blade), (0, _noise_burst(random, 3000, 0.08)), (0, _thump(150, 0.1) / 2))


def arrow(random: Random) -> Wave:
    string = _struck_tone(CHIME, _jitter(random, 190), 0.12) / 4
    return _mixed((0, string), (0.01, _noise_burst(random, _jitter(random, 2400), 0.4, octaves=0.6, rise_s=0.06)))


def gunshot(random: Random) -> Wave:
    crack, echo = _noise_burst(random, _jitter(random, 1200), 0.12, octaves=2), _noise_burst(random, 400, 0.45) / 3
    return _mixed((0, crack), (0, _thump(_jitter(random, 100), 0.15) / 2), (0.02, echo))


def blast(random: Random) -> Wave:
    roar = _noise_burst(random, _jitter(random, 160), 1.3, octaves=2)
    return _mixed((0, roar), (0, _thump(_jitter(random, 48), 0.8) / 2), (0, _noise_burst(random, 1000, 0.2) / 2))


def collapse(random: Random) -> Wave:
    rumble = _noise_burst(random, 110, 1.9, octaves=1.6, rise_s=0.12)
    stones = [
        (start_s, _noise_burst(random, random.uniform(300, 1400), 0.14) * (1.1 - start_s) / 3)
        for start_s in random.uniform(0, 1, size=18)
    ]
    return _mixed((0, rumble), *stones)


def victory(_: Random) -> Wave:
    horns = _fanfare((C, E, G, OCTAVE, G), 0.18, (C, E, G, OCTAVE), held_s=1.8)
    return _mixed((0, horns), (0.9, _thump(65, 1.2)), (0.9, _chime(2 * OCTAVE, 1.8) / 3))


def defeat(_: Random) -> Wave:
    horns = _fanfare((E_FLAT, D, A_FLAT - OCTAVE), 0.42, (C - OCTAVE, G - OCTAVE, E_FLAT), held_s=1.8)
    return _mixed((0, horns), (1.26, _thump(50, 1.5)))
