"""Plants small faults in the billing rewrite, and counts those that the scenarios catch before and after exploring.

python benchmarks/explore/planted_faults.py [SECONDS [SEED]]

A fault counts if it changes the output for one of 40,000 cards that are drawn here, or for a scenario.
"""

import ast
import copy
import io
import sys
import tempfile
from contextlib import redirect_stdout
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from unittest.mock import patch

from workspaces import lastro, patched_billing

from lastro.compare.declared import find_declared
from lastro.compare.generated_cases import PlainPair
from lastro.compare.inputs.sources import Recordings
from lastro.core.workspace import read_workspace
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.program_output import ProgramOutput
from lastro.lab.scenario.model import Scenario

CARDS, TARGET_SHARE, SCENARIOS_MAX = 40_000, 0.98, 60
OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.FloorDiv],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.LtE: [ast.Lt, ast.NotEq],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotIn: [ast.In],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
ROUNDINGS = ["ROUND_DOWN", "ROUND_UP", "ROUND_HALF_UP", "ROUND_HALF_EVEN", "ROUND_HALF_DOWN"]


def faults_of(node):
    """Each fault is a field of the node and its new value."""
    match node:
        case ast.Constant(int(value)):
            yield from (("value", value + step) for step in (-1, 1))
        case ast.Call(ast.Name("Decimal"), [ast.Constant(str(text))]):
            unit = Decimal(1).scaleb(Decimal(text).as_tuple().exponent)
            yield from (("args", [ast.Constant(str(Decimal(text) + step * unit))]) for step in (-1, 1))
        case ast.Name("min"):
            yield "id", "max"
        case ast.Name(name) if name in ROUNDINGS:
            yield from (("id", repr(other)) for other in ROUNDINGS if other != name)
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from (("op", other()) for other in OPERATORS.get(type(node.op), ()))
        case ast.Compare(_, operators):
            for at, operator in enumerate(operators):
                for other in OPERATORS.get(type(operator), ()):
                    yield "ops", [*operators[:at], other(), *operators[at + 1 :]]


def plant(source):
    """Yields each fault's description and its program."""
    tree = ast.parse(source)
    for index, node in enumerate(ast.walk(tree)):
        for field, value in faults_of(node):
            changed = copy.deepcopy(tree)
            setattr(own := list(ast.walk(changed))[index], field, value)
            yield f"line {node.lineno}: {ast.unparse(node)} as {ast.unparse(own)}", ast.unparse(changed)


def run(source, stdin):
    """The program's output, or None if it crashes."""
    printed, status = io.StringIO(), 0
    try:
        with patch("sys.stdin", io.StringIO(stdin)), redirect_stdout(printed):
            exec(source, {"__name__": "__main__"})
    except SystemExit as ending:
        status = ending.code
    except Exception:
        return None
    return ProgramOutput(status, printed.getvalue().encode())


def draw_cards():
    random, cards = Random(1), []
    for _ in range(CARDS):
        start = date(random.randint(1948, 2051), random.choice([1, 3, 3, random.randint(1, 12)]), 1)
        start += timedelta(random.choice([-2, -1, random.randrange(31)]))
        end = start + timedelta(
            random.choice([random.randint(-2, 3), random.randint(1, 120), random.randint(725, 735)])
        )
        previous = random.choice([0, 99_999, random.randrange(100_000)])
        present = (previous + random.randrange(10 ** random.randint(0, 5))) % 100_000
        cards.append(f"N{len(cards):05}{random.choice('DDDTTX')}{start:%y%m%d}{end:%y%m%d}{previous:05}{present:05}\n")
    return ["".join(cards[:200]), "".join(cards[200:])]


def caught_by_scenarios(root, faults):
    workspace = read_workspace(root)
    pair = PlainPair(*(PlainProgramEngine(name, workspace) for name in ("legacy", "rewrite")))
    caught, declared = set(), find_declared(workspace)
    for name, each in declared.items():
        case = pair.converter.from_scenario(Scenario.read(root / name))
        stdin = pair.converter.to_input(case, pair.remake).stdin.decode()
        expected = Recordings(root / each.recording).open("", 0).output
        for number in set(range(len(faults))) - caught:
            output = run(faults[number][1], stdin)
            if output is None or pair.compare(expected, output, name).verdict == "fail":
                caught.add(number)
    return caught, len(declared)


def main(seconds=120, seed=1):
    with tempfile.TemporaryDirectory() as scratch:
        root = patched_billing(scratch)
        source = (root / "rewrite/billing.py").read_text()
        faults = list(plant(source))
        before, _ = caught_by_scenarios(root, faults)
        found = lastro(root, "explore", "--time", seconds, "--seed", seed)
        after, scenarios = caught_by_scenarios(root, faults)
    batches = [(cards, run(source, cards)) for cards in draw_cards()]
    others = set(range(len(faults))) - after
    missed = [number for number in others if any(run(faults[number][1], cards) != output for cards, output in batches)]
    total = len(after) + len(missed)
    print(f"{found['runs']:,} cases run, {len(found['differences'])} differences, {scenarios} scenarios")
    print(f"of {total} faults that change behaviour, {len(before)} were caught before, and {len(after)} after")
    print(*(f"  missed {faults[number][0]}" for number in missed), sep="\n")
    return int(len(after) < TARGET_SHARE * total or scenarios > SCENARIOS_MAX or bool(found["differences"]))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
