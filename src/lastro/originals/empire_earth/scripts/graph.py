"""Writes a script's state machine in Graphviz's DOT language."""

import re

from lastro.originals.empire_earth.scripts.flattening import FIRST_STATE, StateMachine, Transition
from lastro.originals.empire_earth.scripts.syntax import SINGLE


def as_dot(machine: StateMachine, title: str) -> bytes:
    lines = [
        "digraph {",
        f'  graph [label={_quoted(title)}, labelloc=t, rankdir=LR, fontname="sans-serif"]',
        '  node [shape=box, style=rounded, fontname="sans-serif"]',
        '  edge [fontsize=10, fontname="sans-serif"]',
        *(f"  {_quoted(state)}{' [peripheries=2]' * (state == FIRST_STATE)}" for state in machine.states),
        *map(_edge, machine.transitions),
        "}\n",
    ]
    return "\n".join(lines).encode()


def _edge(transition: Transition) -> str:
    test = ", ".join(transition.triggers)
    test = test if transition.test == SINGLE else f"{transition.test}({test})"
    label = f"{transition.rule}. {'' if transition.outcome else 'not '}{test}"
    source = f"{transition.file}, line {transition.line}"
    attributes = f"label={_quoted(label)}, tooltip={_quoted(source)}{'' if transition.outcome else ', style=dashed'}"
    return f"  {_quoted(transition.state)} -> {_quoted(transition.target)} [{attributes}]"


def _quoted(text: str) -> str:
    """Graphviz reads both backslashes and HTML's entities in a label."""
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return '"' + re.sub(r"[\x00-\x1f]", " ", text) + '"'
