"""Entity ids, the layout of records, and integer arithmetic."""

import ast
import ctypes
import math
import random
import re
import sys
from enum import EnumType
from pathlib import Path

from games import ROOT, army_setup, start_match

from epochal.sim.kernel import enums
from epochal.sim.kernel.constants import SLOTS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.runtime.compiler import SYSTEMS, _callees


def test_an_id_is_not_used_again():
    setup = army_setup(1, "Barracks", at=[9, 9]) | {"players": {"red": {"stock": {"food": 60, "iron": 60}}}}
    train = {"do": "train", "units": "army", "type": "Clubman"}
    stale = {"t": 70, "do": "move", "units": 2, "to": [1, 1]}
    match = start_match(setup, [train | {"count": 2}, {"t": 33, "do": "delete", "units": 2}, stale])
    match.run_to(20 * 70 + 1)
    assert match.state.used["id"].tolist() == [0, 1, 2 + SLOTS]
    assert match.state.python_events == [{"event": "rejected", "do": "move", "reason": "none of the units exists"}]


def test_length_is_the_exact_integer_root():
    generator = random.Random(0)
    for _ in range(5000):
        dx = generator.randrange(512 * TILE)
        dy = generator.choice([0, 1, math.isqrt(2 * dx), generator.randrange(512 * TILE)])
        assert length(dx, dy) == math.isqrt(dx * dx + dy * dy)


def test_an_entity_is_three_cache_lines():
    assert ctypes.sizeof(Entity) == 192


def test_compiled_code_has_no_true_division_and_no_decimals():
    modules = {each.function.__module__ for each in SYSTEMS}
    modules |= {callee.__module__ for each in SYSTEMS for callee in _callees(each.function)}
    sources = [Path(sys.modules[name].__file__) for name in modules]
    assert len(sources) > 30
    for path in sources:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            assert not isinstance(node, ast.Div), path
            assert not isinstance(getattr(node, "value", None), float), path


def test_no_code_depends_on_the_order_of_an_enumeration():
    names = {name for name, each in vars(enums).items() if isinstance(each, EnumType)} | {"GroundKind", "Trait"}
    sources = list((ROOT / "src/epochal").rglob("*.py"))
    assert len(sources) > 100
    for path in sources:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                operands = {ast.unparse(each).partition(".")[0] for each in (node.left, *node.comparators)}
                assert not operands & names, f"{path}:{node.lineno}"


def test_every_task_has_a_handler():
    handlers = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src/epochal/sim/behaviour").glob("*.py"))
    assert [task for task in enums.Task if not re.search(rf"task == Task\.{task.name}\b", handlers)] == []
