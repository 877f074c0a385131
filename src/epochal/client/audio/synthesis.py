"""Synthesises the sounds of the interface, of work and of battle."""

import numpy as np

from epochal.client.audio.waves import (
    A_FLAT,
    BRASS,
    CHIME,
    E_FLAT,
    OCTAVE,
    STEEL,
    SUSTAINED_S,
    WOOD,
    C,
    D,
    E,
    G,
    Random,
    Wave,
    bubbles,
    chime,
    faded,
    fanfare,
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
)


def click(_: Random) -> Wave:
    return struck_tone(WOOD, 1100, 0.05)


def select(_: Random) -> Wave:
    return chime(OCTAVE + E, 0.16)


def order(_: Random) -> Wave:
    return mixed((0, struck_tone(WOOD, hertz_of(G), 0.1)), (0.06, struck_tone(WOOD, hertz_of(OCTAVE + C), 0.16)))


def refused(_: Random) -> Wave:
    return mixed((0, horn(G - OCTAVE, 0.11)), (0.12, horn(E_FLAT - OCTAVE, 0.2)))


def built(_: Random) -> Wave:
    knock = struck_tone(WOOD, 330, 0.12)
    return mixed((0, knock), (0.13, knock), (0.28, chime(OCTAVE + C, 0.8)), (0.28, chime(OCTAVE + G, 0.8) / 2))


def trained(_: Random) -> Wave:
    return mixed((0, chime(G, 0.35)), (0.1, chime(OCTAVE + D, 0.55)))


def researched(_: Random) -> Wave:
    return mixed(*((step * 0.08, chime(OCTAVE + pitch, 0.8)) for step, pitch in enumerate((C, E, G, OCTAVE))))


def epoch(_: Random) -> Wave:
    horns = fanfare((G - OCTAVE, C, D), 0.2, (C - OCTAVE, C, G), held_s=1.3)
    return mixed((0, horns), (0.6, thump(65, 1.0)), (0.6, chime(OCTAVE + G, 1.6) / 2))


def wonder(_: Random) -> Wave:
    return mixed((0, struck_tone(STEEL, hertz_of(C - OCTAVE), 3.2)), (0, thump(65, 1.0)))


def alert(_: Random) -> Wave:
    return mixed((0, horn(D, 0.2)), (0.2, horn(G, 0.3)), (0.52, horn(D, 0.16)), (0.68, horn(G, 0.45)))


def chop(random: Random) -> Wave:
    return mixed((0, struck_tone(WOOD, jitter(random, 300), 0.15)), (0, noise_burst(random, 1500, 0.06)))


def clash(random: Random) -> Wave:
    blade = struck_tone(STEEL, jitter(random, 1300), 0.32) / 3
    return mixed((0, blade), (0, noise_burst(random, 3000, 0.08)), (0, thump(150, 0.1) / 2))


def arrow(random: Random) -> Wave:
    string = struck_tone(CHIME, jitter(random, 190), 0.12) / 4
    return mixed((0, string), (0.01, noise_burst(random, jitter(random, 2400), 0.4, octaves=0.6, rise_s=0.06)))


def gunshot(random: Random) -> Wave:
    crack, echo = noise_burst(random, jitter(random, 1200), 0.12, octaves=2), noise_burst(random, 400, 0.45) / 3
    return mixed((0, crack), (0, thump(jitter(random, 100), 0.15) / 2), (0.02, echo))


def blast(random: Random) -> Wave:
    roar = noise_burst(random, jitter(random, 160), 1.3, octaves=2)
    return mixed((0, roar), (0, thump(jitter(random, 48), 0.8) / 2), (0, noise_burst(random, 1000, 0.2) / 2))


def collapse(random: Random) -> Wave:
    rumble = noise_burst(random, 110, 1.9, octaves=1.6, rise_s=0.12)
    stones = [
        (start_s, noise_burst(random, random.uniform(300, 1400), 0.14) * (1.1 - start_s) / 3)
        for start_s in random.uniform(0, 1, size=18)
    ]
    return mixed((0, rumble), *stones)


def naval_gun(random: Random) -> Wave:
    boom, crack = (
        noise_burst(random, jitter(random, 110), 1.6, octaves=1.5),
        noise_burst(random, 900, 0.15, octaves=2),
    )
    return mixed((0, boom), (0, crack), (0, thump(jitter(random, 42), 0.9) * 0.8), (0.35, boom / 4))


def torpedo(random: Random) -> Wave:
    air = noise_burst(random, jitter(random, 1800), 0.9, rise_s=0.08) / 2
    return mixed((0, thump(90, 0.25)), (0.03, air), (0.15, bubbles(random, 14, 0.8) / 4))


def splash(random: Random) -> Wave:
    slap = noise_burst(random, jitter(random, 700), 0.25, octaves=1.5)
    spray = noise_burst(random, jitter(random, 3000), 1.1, octaves=1.3, rise_s=0.15)
    return mixed((0, slap), (0, thump(110, 0.15) / 2), (0.05, spray), (0.2, bubbles(random, 6, 0.5) / 8))


def sinking(random: Random) -> Wave:
    groan = faded(glide(jitter(random, 130), 70, 1.8) * (1 + glide(19, 11, 1.8)), 0.4, 0.9) / 10
    flood = faded(noise(random, 500, 2.4, 1.5), 0.9, 1.3) / 3
    return mixed((0, blast(random)), (0.4, groan), (0.5, flood), (1, bubbles(random, 30, 1.7) / 8))


def propeller(random: Random) -> Wave:
    hertz = jitter(random, 88)
    drone = np.sum(
        [strength * glide(hertz * each, hertz * each * 0.96, SUSTAINED_S) for each, strength in BRASS], axis=0
    )
    return sustained(drone * (1 + 0.3 * glide(23, 22, SUSTAINED_S)) + noise(random, 400, SUSTAINED_S, 1.5))


def jet(random: Random) -> Wave:
    whine = glide(hertz := jitter(random, 2600), hertz * 0.85, SUSTAINED_S) / 30
    return sustained(noise(random, 220, SUSTAINED_S, 1.8) + noise(random, 1500, SUSTAINED_S, 1) / 3 + whine)


def helicopter(random: Random) -> Wave:
    beats = ((1 + glide(12.5, 12.5, SUSTAINED_S)) / 2) ** 4
    return sustained(noise(random, 170, SUSTAINED_S, 1.6) * (0.15 + beats) + glide(1400, 1400, SUSTAINED_S) / 90)


def falling_bomb(random: Random) -> Wave:
    hertz = jitter(random, 1900)
    return faded(glide(hertz, hertz * 0.45, 1.2) + noise(random, 1500, 1.2, 0.7) / 2, 0.5, 0.3)


def atomic_blast(random: Random) -> Wave:
    rumble = faded(noise(random, 70, 3.2, 1.5), 0.15, 2.8)
    return mixed((0, noise_burst(random, 500, 1.4, octaves=2.5)), (0, thump(34, 2) / 2), (0, rumble))


def victory(_: Random) -> Wave:
    horns = fanfare((C, E, G, OCTAVE, G), 0.18, (C, E, G, OCTAVE), held_s=1.8)
    return mixed((0, horns), (0.9, thump(65, 1.2)), (0.9, chime(2 * OCTAVE, 1.8) / 3))


def defeat(_: Random) -> Wave:
    horns = fanfare((E_FLAT, D, A_FLAT - OCTAVE), 0.42, (C - OCTAVE, G - OCTAVE, E_FLAT), held_s=1.8)
    return mixed((0, horns), (1.26, thump(50, 1.5)))
