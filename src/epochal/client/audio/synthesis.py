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
ENGINE_S = 2.4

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


def _glide(from_hertz: float, to_hertz: float, length_s: float) -> Wave:
    return np.sin(2 * np.pi * np.cumsum(np.geomspace(from_hertz, to_hertz, len(_times(length_s)))) / RATE_HZ)


def _noise(random: Random, hertz: float, length_s: float, octaves: float) -> Wave:
    """Steady noise, mostly within `octaves` of `hertz`."""
    count = len(_times(length_s))
    distance = np.log2(np.maximum(np.fft.rfftfreq(count, 1 / RATE_HZ), 1) / hertz) / octaves
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * np.exp(-(distance**2)), count)
    return np.asarray(noise / np.abs(noise).max())


def _noise_burst(random: Random, hertz: float, length_s: float, *, octaves: float = 1, rise_s: float = ONSET_S) -> Wave:
    return _decaying(_noise(random, hertz, length_s, octaves), rise_s)


def _bubbles(random: Random, count: int, over_s: float) -> Wave:
    starts_s, pitches = random.uniform(0, over_s, count), random.uniform(300, 900, count)
    return _mixed(
        *(
            (start_s, _decaying(_glide(hertz, 1.8 * hertz, 0.07)))
            for start_s, hertz in zip(starts_s, pitches, strict=True)
        )
    )


def _engine(wave: Wave) -> Wave:
    """Fades a wave in and out, so that one that starts half way through another carries it on."""
    return _faded(wave, ENGINE_S / 2, ENGINE_S / 2)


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


def wonder(_: Random) -> Wave:
    return _mixed((0, _struck_tone(STEEL, _hertz(C - OCTAVE), 3.2)), (0, _thump(65, 1.0)))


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


def naval_gun(random: Random) -> Wave:
    boom, crack = (
        _noise_burst(random, _jitter(random, 110), 1.6, octaves=1.5),
        _noise_burst(random, 900, 0.15, octaves=2),
    )
    return _mixed((0, boom), (0, crack), (0, _thump(_jitter(random, 42), 0.9) * 0.8), (0.35, boom / 4))


def torpedo(random: Random) -> Wave:
    air = _noise_burst(random, _jitter(random, 1800), 0.9, rise_s=0.08) / 2
    return _mixed((0, _thump(90, 0.25)), (0.03, air), (0.15, _bubbles(random, 14, 0.8) / 4))


def splash(random: Random) -> Wave:
    slap = _noise_burst(random, _jitter(random, 700), 0.25, octaves=1.5)
    spray = _noise_burst(random, _jitter(random, 3000), 1.1, octaves=1.3, rise_s=0.15)
    return _mixed((0, slap), (0, _thump(110, 0.15) / 2), (0.05, spray), (0.2, _bubbles(random, 6, 0.5) / 8))


def sinking(random: Random) -> Wave:
    groan = _faded(_glide(_jitter(random, 130), 70, 1.8) * (1 + _glide(19, 11, 1.8)), 0.4, 0.9) / 10
    flood = _faded(_noise(random, 500, 2.4, 1.5), 0.9, 1.3) / 3
    return _mixed((0, blast(random)), (0.4, groan), (0.5, flood), (1, _bubbles(random, 30, 1.7) / 8))


def propeller(random: Random) -> Wave:
    hertz = _jitter(random, 88)
    drone = np.sum([strength * _glide(hertz * each, hertz * each * 0.96, ENGINE_S) for each, strength in BRASS], axis=0)
    return _engine(drone * (1 + 0.3 * _glide(23, 22, ENGINE_S)) + _noise(random, 400, ENGINE_S, 1.5))


def jet(random: Random) -> Wave:
    whine = _glide(hertz := _jitter(random, 2600), hertz * 0.85, ENGINE_S) / 30
    return _engine(_noise(random, 220, ENGINE_S, 1.8) + _noise(random, 1500, ENGINE_S, 1) / 3 + whine)


def helicopter(random: Random) -> Wave:
    beats = ((1 + _glide(12.5, 12.5, ENGINE_S)) / 2) ** 4
    return _engine(_noise(random, 170, ENGINE_S, 1.6) * (0.15 + beats) + _glide(1400, 1400, ENGINE_S) / 90)


def falling_bomb(random: Random) -> Wave:
    hertz = _jitter(random, 1900)
    return _faded(_glide(hertz, hertz * 0.45, 1.2) + _noise(random, 1500, 1.2, 0.7) / 2, 0.5, 0.3)


def atomic_blast(random: Random) -> Wave:
    rumble = _faded(_noise(random, 70, 3.2, 1.5), 0.15, 2.8)
    return _mixed((0, _noise_burst(random, 500, 1.4, octaves=2.5)), (0, _thump(34, 2) / 2), (0, rumble))


def victory(_: Random) -> Wave:
    horns = _fanfare((C, E, G, OCTAVE, G), 0.18, (C, E, G, OCTAVE), held_s=1.8)
    return _mixed((0, horns), (0.9, _thump(65, 1.2)), (0.9, _chime(2 * OCTAVE, 1.8) / 3))


def defeat(_: Random) -> Wave:
    horns = _fanfare((E_FLAT, D, A_FLAT - OCTAVE), 0.42, (C - OCTAVE, G - OCTAVE, E_FLAT), held_s=1.8)
    return _mixed((0, horns), (1.26, _thump(50, 1.5)))
