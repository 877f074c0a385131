"""Lists the floats, clocks and outside randomness in the tick and the map generator, and fails if there are any."""

import ast
import sys
from pathlib import Path

SIM = Path("src/epochal/sim")
FOLDERS = (
    "kernel",
    "pathfinding",
    "movement",
    "combat",
    "abilities",
    "economy",
    "orders",
    "behaviour",
    "transport",
    "maps",
)
EXEMPT = (SIM / "kernel/runtime/compiler.py", SIM / "orders/formations.py")
"""The first joins paths with /. The second only divides and takes a root, which IEEE 754 rounds exactly."""
UNREPEATABLE_MODULES = {"time", "datetime", "random", "secrets"}
FORBIDDEN_NAMES = {"float", "float32", "float64", "sin", "cos", "atan2", "hypot", "random"}
"""Not sqrt: IEEE 754 rounds it exactly, so it is the same on every machine."""


def is_forbidden(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=float()) | ast.BinOp(op=ast.Div()) | ast.AugAssign(op=ast.Div()):
            return True
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name in FORBIDDEN_NAMES
        case ast.alias(name=name) | ast.ImportFrom(module=name):
            return name in UNREPEATABLE_MODULES
    return False


files = [path for folder in FOLDERS for path in sorted((SIM / folder).rglob("*.py")) if path not in EXEMPT]
files += SIM.glob("spawning.py")
faults = [
    f"{path}:{node.lineno}: {ast.unparse(node)}"
    for path in files
    for node in ast.walk(ast.parse(path.read_bytes()))
    if is_forbidden(node)
]
sys.exit("\n".join(faults) or None if files else f"{SIM} contains no code; run this from the project's root")
