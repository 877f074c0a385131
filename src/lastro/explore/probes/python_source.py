"""A probe for Python. It rewrites the source in the run's folder, to report branches, comparisons and roundings.

Line coverage cannot tell `<` from `<=`, or one way of rounding from another. The operands can.
"""

import ast
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from lastro.coverage.model import NoCoverageError
from lastro.explore.features import Feature
from lastro.explore.probes.interface import ProbedRun
from lastro.lab.generators.unusual import Constants
from lastro.lab.plain_programs.runner import Launch, ProgramInput, ProgramRunner

_RUNTIME = Path(__file__).with_name("python_runtime.py.txt")
_SIDES = ("below", "equal", "above")


class PythonProbe:
    """`names` are the program's Python files, from the workspace's root."""

    def __init__(self, root: Path, names: Sequence[str]) -> None:
        self._places: list[str] = []
        """The file, line and column of each site."""
        self._files: dict[str, bytes] = {}
        for name in names:
            with suppress(SyntaxError, ValueError, RecursionError):
                self._files[name] = _Rewriter(name, self._places).rewrite((root / name).read_bytes())
        if not self._files:
            raise NoCoverageError("it has no Python file that can be parsed")
        self._modes = {name: (root / name).stat().st_mode for name in self._files}

    def run(self, runner: ProgramRunner, given: ProgramInput, scratch: Path) -> ProbedRun:
        def instrument(launch: Launch) -> Launch:
            return launch._replace(variables={**launch.variables, "LASTRO_PROBE_FILE": str(log)})

        (log := scratch / "log").touch()
        given = replace(given, files={**self._files, **given.files}, modes={**self._modes, **given.modes})
        output = runner.run(given, instrument).output
        features, operands = set[Feature](), defaultdict[str, list[tuple[str, str]]](list)
        for site, kind, detail in _read_log(log):
            if kind in ("string", "number"):
                operands[self._places[site]].append((kind, detail))
            else:
                features.add(Feature(kind, self._places[site], detail))  # type: ignore[arg-type]

        def compared(known: Collection[Feature]) -> Constants:
            places = (
                each for each in operands if any(Feature("comparison", each, side) not in known for side in _SIDES)
            )
            found = sorted(each for place in places for each in operands[place])
            numbers = [Decimal(text) for kind, text in found if kind == "number"]
            return Constants([text for kind, text in found if kind == "string"], numbers)

        return ProbedRun(output, frozenset(features), compared)


def _read_log(path: Path) -> list[tuple[int, str, str]]:
    """A program that was killed may have left half a line."""
    facts = []
    for line in path.read_bytes().splitlines():
        with suppress(ValueError):
            facts.append(json.loads(line))
    return facts


class _Rewriter(ast.NodeTransformer):
    """Adds calls of the runtime's functions. Each returns its operand, so the program evaluates what it did before."""

    def __init__(self, name: str, places: list[str]) -> None:
        self._name, self._places = name, places

    def rewrite(self, source: bytes) -> bytes:
        module = self.visit(ast.parse(source))
        is_first = [isinstance(each, ast.ImportFrom) and each.module == "__future__" for each in module.body]
        at = max((index + 1 for index, each in enumerate(is_first) if each), default=_docstrings(module))
        module.body[at:at] = ast.parse(_RUNTIME.read_text(encoding="utf-8")).body
        interpreter = source.partition(b"\n")[0] if source.startswith(b"#!") else b""
        return b"\n".join(
            [interpreter, b"# coding: utf-8", ast.unparse(ast.fix_missing_locations(module)).encode(), b""]
        )

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.If):
            node.orelse.insert(0, ast.Expr(self._call("reach", node, suffix=" else")))
        if isinstance(node, ast.If | ast.For | ast.While | ast.ExceptHandler | ast.match_case | ast.FunctionDef):
            at = _docstrings(node) if isinstance(node, ast.FunctionDef) else 0
            node.body.insert(at, ast.Expr(self._call("reach", node.body[0])))
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = self._reached(node.body), self._reached(node.orelse)
        elif isinstance(node, ast.BoolOp):
            node.values[1:] = map(self._reached, node.values[1:])
        elif isinstance(node, ast.Compare):
            node.left, *node.comparators = self._operands([node.left, *node.comparators])
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod | ast.FloorDiv):
            node.left, node.right = self._operands([node.left, node.right], is_divisor=True)
        elif isinstance(node, ast.Call) and not any(isinstance(each, ast.Starred) for each in node.args):
            self._rewrite_call(node)
        return node

    def _rewrite_call(self, node: ast.Call) -> None:
        match node.func, node.args:
            case ast.Name("min" | "max" | "divmod" as name), [_, _]:
                node.args = self._operands(node.args, is_divisor=name == "divmod")
            case ast.Attribute(value, "quantize") as method, [quantum, *_]:
                method.value, node.args[0] = self._operands([value, quantum], is_divisor=True)
            case ast.Name("round"), [value, ast.Constant(int()) as places]:
                node.args[0] = self._call("rounded", value, value, places)
            case ast.Name("round" | "int") | ast.Attribute(_, "floor" | "ceil"), [value]:
                node.args[0] = self._call("rounded", value, value, ast.Constant(0))

    def _operands(self, operands: Sequence[ast.expr], *, is_divisor: bool = False) -> list[ast.expr]:
        """Each but the first is related to the one before it."""
        calls: list[ast.expr] = []
        for operand in operands:
            earlier = [ast.Constant(len(self._places) - 1), ast.Constant(is_divisor)] if calls else []
            calls.append(self._call("operand", operand, operand, *earlier))
        return calls

    def _reached(self, value: ast.expr) -> ast.expr:
        return ast.copy_location(ast.BoolOp(ast.Or(), [self._call("reach", value), value]), value)

    def _call(self, function: str, at: ast.stmt | ast.expr, *arguments: ast.expr, suffix: str = "") -> ast.expr:
        self._places.append(f"{self._name}:{at.lineno}:{at.col_offset + 1}-{at.end_col_offset}{suffix}")
        call = ast.Call(
            ast.Name(f"_lastro_{function}", ast.Load()), [ast.Constant(len(self._places) - 1), *arguments], []
        )
        return ast.copy_location(call, at)


def _docstrings(node: ast.Module | ast.FunctionDef) -> int:
    return int(ast.get_docstring(node) is not None)
