"""Synthetic scripts with known names: three libraries, one that includes them, and others that override its rules."""

import numpy as np

from lastro.originals.empire_earth.scripts.names import known_names

LIBRARIES = ("Generic Attack", "Generic Movement", "Generic Death")
STATES_USED = 14
REMOVED = "AmIUnderAttack"


def samples(generator: np.random.Generator, *, is_full: bool) -> dict[str, bytes]:
    states = ["Idle", *generator.choice(sorted(known_names()["state"] - {"Idle"}), STATES_USED, replace=False)]
    scripts = {name: _blocks(generator, states, 4) for name in LIBRARIES}
    scripts["Land"] = [f'#include("{name}.tai")' for name in LIBRARIES] + [f"Idle {{ {REMOVED} true({states[1]}) }}"]
    for index in range((58 if is_full else 6) - len(scripts)):
        removal = [f"Idle {{ {REMOVED} remove() }}"] * (index % 2)
        scripts[f"Unit {index}"] = ['#include("LAND.tai")', *removal, *_blocks(generator, states, 2)]
    return {
        f"unit ai scripts/{name.lower()}.tai": "\r\n".join([f"// {name}, which is made up.", *lines, ""]).encode()
        for name, lines in scripts.items()
    }


def _blocks(generator: np.random.Generator, states: list[str], count: int) -> list[str]:
    triggers, lines = np.array(sorted(known_names()["trigger"])), []
    for state in generator.choice(states, count, replace=False):
        lines += ["", str(state), "{"]
        for _ in range(3):
            (first, second), (target, other) = generator.choice(triggers, 2), generator.choice(states, 2)
            test = generator.choice([first, first, f"allof({first},{second})", f"anyof({first}, {second})"])
            ending = generator.choice([f"true({target})", f"false({target})", f"true({target}) false({other})"])
            lines.append(f"\t{test} {ending}")
        lines.append("}")
    return lines
