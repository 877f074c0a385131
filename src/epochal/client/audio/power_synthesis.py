"""Synthesises the sounds of calamities, conversions, healing and powers."""

import numpy as np

from epochal.client.audio.waves import (
    E_FLAT,
    OCTAVE,
    STEEL,
    SUSTAINED_S,
    C,
    D,
    E,
    G,
    Random,
    Wave,
    bubbles,
    chime,
    decaying,
    faded,
    glide,
    hertz_of,
    horn,
    jitter,
    mixed,
    noise,
    noise_burst,
    struck_tone,
    sustained,
    thump,
    times,
)

AH, OH, OO = (730, 1090), (500, 850), (320, 800)
"""The two lowest formants of a vowel, in hertz."""
FORMANT_WIDTH_HZ = 130
HARMONICS = 14


def _voice(hertz: float, vowel: tuple[int, int], length_s: float) -> Wave:
    """A sung vowel: the harmonics of a note, loudest near the formants."""
    phase = 2 * np.pi * hertz * times(length_s) + 0.35 * glide(5.2, 5.2, length_s)
    multiples = np.arange(1, HARMONICS + 1)
    strengths = 0.5 / multiples**2 + sum(
        np.exp(-(((hertz * multiples - each) / FORMANT_WIDTH_HZ) ** 2)) for each in vowel
    )
    return faded(strengths @ np.sin(multiples[:, None] * phase), 0.08, length_s / 3)


def _crackle(random: Random, count: int, hertz: float) -> Wave:
    return mixed(
        *((start_s, noise_burst(random, jitter(random, hertz), 0.03)) for start_s in random.uniform(0.1, 2, count))
    )


def _bleeps(pitches: Wave, step_s: float) -> Wave:
    notes = (np.tanh(4 * glide(hertz, hertz, step_s)) for hertz in map(hertz_of, pitches))
    return mixed(*((step * step_s, faded(note, 0.005, 0.02)) for step, note in enumerate(notes)))


def earthquake(random: Random) -> Wave:
    rumble = noise(random, 60, SUSTAINED_S, 1.3) * (1 + 0.5 * glide(9, 6, SUSTAINED_S))
    return mixed((0, sustained(rumble)), (0, _crackle(random, 14, 450) / 4))


def eruption(random: Random) -> Wave:
    roar = sustained(noise(random, 130, SUSTAINED_S, 2))
    return mixed((0, roar), (0.4, thump(jitter(random, 40), 1) / 2), (0, bubbles(random, 8, 2) / 12))


def fire(random: Random) -> Wave:
    return mixed((0, sustained(noise(random, 380, SUSTAINED_S, 1.6))), (0, _crackle(random, 34, 2600) / 2))


def wind(random: Random) -> Wave:
    gusts = 1 + 0.6 * glide(jitter(random, 0.9), 1.3, SUSTAINED_S)
    howl = noise(random, jitter(random, 620), SUSTAINED_S, 0.08)
    return sustained(noise(random, 350, SUSTAINED_S, 1.6) * gusts + howl * (2 - gusts) / 2)


def anti_matter_storm(random: Random) -> Wave:
    throb = glide(70, 70, SUSTAINED_S) + glide(76, 75, SUSTAINED_S) + glide(310, 290, SUSTAINED_S) / 3
    return mixed((0, sustained(throb / 4)), (0, wind(random) / 2), (0, _crackle(random, 16, 4000) / 3))


def mosquitoes(random: Random) -> Wave:
    whines = [np.tanh(3 * glide(jitter(random, 620), jitter(random, 620), SUSTAINED_S)) for _ in range(3)]
    return sustained(np.sum(whines, axis=0) * (1 + 0.4 * glide(3, 5, SUSTAINED_S)))


def coughing(random: Random) -> Wave:
    hertz = jitter(random, 560)
    coughs = (
        noise_burst(random, hertz, 0.3, rise_s=0.015) + decaying(_voice(hertz / 4, OH, 0.3)) / 6 for _ in range(3)
    )
    return mixed(*((0.27 * step, cough * (1 - step / 5)) for step, cough in enumerate(coughs)))


def chant(_: Random) -> Wave:
    notes = (0, D, OH, 0.5), (0.42, E_FLAT, AH, 0.5), (0.84, D, OO, 0.45), (1.2, C, OH, 0.95)
    melody = ((start_s, _voice(hertz_of(pitch - OCTAVE), vowel, length_s)) for start_s, pitch, vowel, length_s in notes)
    return mixed(*melody, (0, _voice(hertz_of(G - 2 * OCTAVE), OO, 2.15) / 2))


def conversion(_: Random) -> Wave:
    choir = ((0, _voice(hertz_of(pitch), AH, 1.3) / 4) for pitch in (C, E, G))
    return mixed(*choir, (0, chime(2 * OCTAVE, 1.4)), (0.12, chime(2 * OCTAVE + G, 1.2) / 2))


def invocation(random: Random) -> Wave:
    return mixed(
        (0, faded(noise(random, 900, 0.7, 1.5), 0.6, 0.08)), (0.6, thump(55, 1)), (0.6, noise_burst(random, 200, 1.4))
    )


def healing(_: Random) -> Wave:
    return mixed(*((0.11 * step, chime(OCTAVE + pitch, 0.7)) for step, pitch in enumerate((E, G, OCTAVE + D))))


def battle_cry(random: Random) -> Wave:
    shouts = ((random.uniform(0.25, 0.4), _voice(random.uniform(130, 220), AH, 0.9) / 3) for _ in range(7))
    return mixed(
        (0, horn(G - OCTAVE, 0.5)), (0.25, thump(70, 0.5)), (0.3, noise_burst(random, 900, 1.2, rise_s=0.1)), *shouts
    )


def shield(_: Random) -> Wave:
    return faded(glide(140, 420, 1) + glide(143, 426, 1) + glide(420, 1260, 1) / 3, 0.1, 0.6)


def ion_pulse(random: Random) -> Wave:
    zap = decaying(np.tanh(3 * glide(2400, 90, 0.8)))
    return mixed((0, zap), (0, noise_burst(random, 4000, 0.9) * (1 + glide(60, 40, 0.9)) / 2))


def repair(random: Random) -> Wave:
    ratchet = ((0.06 * step, struck_tone(STEEL, 900, 0.05)) for step in range(5))
    return mixed(*ratchet, (0.35, faded(noise(random, 4200, 0.6, 0.8) * (1.5 + glide(50, 50, 0.6)), 0.03, 0.2)))


def resonator(_: Random) -> Wave:
    return faded((glide(180, 720, 1.9) + glide(270, 1080, 1.9) / 2) * (1 + glide(7, 34, 1.9)), 0.1, 0.4)


def time_warp(_: Random) -> Wave:
    return faded((glide(1300, 90, 1.5) + glide(1950, 135, 1.5) / 2) * (1.4 + glide(26, 3, 1.5)), 0.05, 0.6)


def teleport(random: Random) -> Wave:
    return mixed(
        (0, faded(glide(200, 2600, 0.55), 0.2, 0.05)),
        (0.5, noise_burst(random, 3500, 0.5)),
        (0.5, chime(2 * OCTAVE + E, 0.6)),
    )


def nano_virus(random: Random) -> Wave:
    return _bleeps(random.uniform(OCTAVE, 3 * OCTAVE, 14), 0.045)


def assimilation(_: Random) -> Wave:
    return _bleeps(np.tile(np.array([C, E_FLAT, G, E_FLAT], float) - OCTAVE, 3), 0.13)


def cloak(random: Random) -> Wave:
    return faded(noise(random, 5200, 0.9, 0.5) * (1.3 + glide(18, 9, 0.9)) + glide(900, 450, 0.9) / 3, 0.25, 0.6)
