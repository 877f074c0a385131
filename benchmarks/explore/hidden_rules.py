"""Explores a stripped C program from one scenario, and counts the hidden rules that the new scenarios meet.

python benchmarks/explore/hidden_rules.py [SECONDS [SEED]]

The remake is the same program without the rules. Three of them change only a number, and one has no branch.
"""

import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

from workspaces import lastro, one_scenario

from lastro.lab.scenario.model import Scenario

RULES = {
    "the secret code": lambda account, code, amount: code == "QX7-STAFF" and amount >= 1,
    "the threshold": lambda account, code, amount: amount > 7_340_000,
    "the exact amount": lambda account, code, amount: amount == Decimal("4815.16") and code != "QX7-STAFF",
    "the length limit": lambda account, code, amount: len(account.encode()) > 23,
}
EDGES = {"the threshold": (Decimal("7340000.00"), Decimal("7340000.01")), "the length limit": (23, 24)}


def transfers(root, names):
    for name in names:
        lines = Scenario.read(root / name).setup.get("input", [])
        for words in map(str.split, lines.split("\n") if isinstance(lines, str) else lines):
            if len(words) == 3 and words[2].replace(".", "", 1).isdigit() and Decimal(words[2]) < 10**12:
                yield words[0], words[1], Decimal(words[2])


def main(seconds=120, seed=1):
    with tempfile.TemporaryDirectory() as scratch:
        root, source = Path(scratch), Path(__file__).with_suffix(".c")
        for name, flags in (("original", ["-DRULES"]), ("remake", [])):
            subprocess.run(["cc", "-O2", "-s", *flags, "-o", root / name, source], check=True)
        one_scenario(root, "./original", "./remake", {"input": ["ALICE STD 120.50", "BOB STD 75.00"]})
        found = lastro(root, "explore", "--time", seconds, "--seed", seed)
        failing = list(transfers(root, [each["scenario"] for each in found["differences"]]))
        values = {value for account, _, amount in transfers(root, found["added"]) for value in (len(account), amount)}
    met = [name for name, rule in RULES.items() if any(rule(*each) for each in failing)]
    print(f"{found['runs']:,} cases run, {len(found['added'])} scenarios added, {len(found['differences'])} differ")
    print(f"rules found: {len(met)} of {len(RULES)} ({', '.join(met)})")
    print("both sides kept of:", ", ".join(name for name, sides in EDGES.items() if values.issuperset(sides)))
    return int(len(met) < len(RULES))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
