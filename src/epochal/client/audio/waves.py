"""The tones, noises and envelopes that sounds are synthesised from.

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
SUSTAINED_S = 2.4

WOOD: Partials = ((1, 1), (2.6, 0.4), (4.1, 0.15))
STEEL: Partials = ((1, 1), (1.48, 0.8), (2.09, 0.6), (2.76, 0.5), (3.91, 0.3))
CHIME: Partials = ((1, 1), (2, 0.35), (3, 0.12), (4.2, 0.06))
BRASS: Partials = ((1, 1), (2, 0.7), (3, 0.45), (4, 0.25), (5, 0.14), (6, 0.07))

C, D, E_FLAT, E, G, A_FLAT, OCTAVE = 0, 2, 3, 4, 7, 8, 12


def times(length_s: float) -> Wave:
    return np.arange(round(length_s * RATE_HZ), dtype=np.float64) / RATE_HZ


def hertz_of(pitch: float) -> float:
    return float(MIDDLE_C_HZ * 2 ** (pitch / OCTAVE))


def faded(wave: Wave, rise_s: float, fall_s: float) -> Wave:
    time = np.arange(len(wave)) / RATE_HZ
    ramps = np.minimum(time / rise_s, 1) * np.minimum(time[::-1] / fall_s, 1)
    return np.asarray(wave * np.sin(ramps * np.pi / 2) ** 2)


def decaying(wave: Wave, rise_s: float = ONSET_S) -> Wave:
    decay = np.exp(-np.linspace(0, DECAY_EXPONENT, len(wave)))
    return faded(wave * decay, rise_s, fall_s=len(wave) / RATE_HZ / 5)


def mixed(*entries: tuple[float, Wave]) -> Wave:
    """Mixes waves, each given with its start time in seconds."""
    placed = [(round(start_s * RATE_HZ), wave) for start_s, wave in entries]
    total = np.zeros(max(start + len(wave) for start, wave in placed))
    for start, wave in placed:
        total[start : start + len(wave)] += wave
    return total


def struck_tone(partials: Partials, hertz: float, length_s: float) -> Wave:
    """Returns the tone of a struck object, whose higher overtones decay first."""
    return mixed(
        *(
            (0, strength * decaying(np.sin(2 * np.pi * hertz * multiple * times(length_s / multiple**0.5))))
            for multiple, strength in partials
        )
    )


def chime(pitch: float, length_s: float) -> Wave:
    return struck_tone(CHIME, hertz_of(pitch), length_s)


def horn(pitch: float, length_s: float) -> Wave:
    """A blown note, which brightens as the breath swells."""
    vibrato_hz, vibrato_radians = 5.5, 0.2
    time = times(length_s)
    breath = faded(np.exp(-time / length_s), rise_s=0.04, fall_s=length_s / 2)
    phase = 2 * np.pi * hertz_of(pitch) * time + vibrato_radians * np.sin(2 * np.pi * vibrato_hz * time)
    overtones = [strength * breath ** (multiple**0.5) * np.sin(multiple * phase) for multiple, strength in BRASS]
    return np.asarray(np.sum(overtones, axis=0))


def fanfare(lead_in: Sequence[float], step_s: float, chord: Sequence[float], held_s: float) -> Wave:
    notes = [(step * step_s, horn(pitch, step_s * 1.3)) for step, pitch in enumerate(lead_in)]
    held = [(len(lead_in) * step_s, horn(pitch, held_s) / len(chord) ** 0.5) for pitch in chord]
    return mixed(*notes, *held)


def thump(hertz: float, length_s: float) -> Wave:
    """A drum, whose pitch falls an octave to `hertz`."""
    sweep = hertz * (1 + np.exp(-DECAY_EXPONENT * times(length_s) / length_s))
    return decaying(np.sin(2 * np.pi * np.cumsum(sweep) / RATE_HZ))


def glide(from_hertz: float, to_hertz: float, length_s: float) -> Wave:
    return np.sin(2 * np.pi * np.cumsum(np.geomspace(from_hertz, to_hertz, len(times(length_s)))) / RATE_HZ)


def noise(random: Random, hertz: float, length_s: float, octaves: float) -> Wave:
    """Steady noise, mostly within `octaves` of `hertz`."""
    count = len(times(length_s))
    distance = np.log2(np.maximum(np.fft.rfftfreq(count, 1 / RATE_HZ), 1) / hertz) / octaves
    samples = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * np.exp(-(distance**2)), count)
    return np.asarray(samples / np.abs(samples).max())


def noise_burst(random: Random, hertz: float, length_s: float, *, octaves: float = 1, rise_s: float = ONSET_S) -> Wave:
    return decaying(noise(random, hertz, length_s, octaves), rise_s)


def bubbles(random: Random, count: int, over_s: float) -> Wave:
    starts_s, pitches = random.uniform(0, over_s, count), random.uniform(300, 900, count)
    return mixed(
        *(
            (start_s, decaying(glide(hertz, 1.8 * hertz, 0.07)))
            for start_s, hertz in zip(starts_s, pitches, strict=True)
        )
    )


def sustained(wave: Wave) -> Wave:
    """Fades a wave in and out, so that one that starts half way through another carries it on."""
    return faded(wave, SUSTAINED_S / 2, SUSTAINED_S / 2)


def jitter(random: Random, value: float) -> float:
    return value * random.uniform(0.85, 1.15)
