"""Temporary workspaces for the benchmarks of `lastro explore` and of fresh cases."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

BILLING = Path(__file__).parents[2] / "examples" / "billing"


def lastro(root, *words):
    done = subprocess.run([sys.executable, "-m", "lastro", *map(str, words), "--json"], cwd=root, capture_output=True)
    assert done.returncode in (0, 1), (done.stdout + done.stderr).decode()
    return json.loads(done.stdout)


def patched_billing(scratch):
    """The billing example with both of its bugs fixed."""
    root = shutil.copytree(BILLING, Path(scratch, "billing"))
    for patch in sorted(root.glob("patches/*.patch")):
        subprocess.run(["git", "apply", patch], cwd=root, check=True)
    return root


def one_scenario(root, original, remake, setup):
    (root / "scenarios").mkdir(parents=True)
    (root / "scenarios/first.json").write_text(json.dumps({"setup": setup}))
    (root / "lastro.toml").write_text(
        f'remake = "remake"\n[engines.original]\nrun = "{original}"\nenv = {{ LC_ALL = "C.UTF-8" }}\n'
        f'[engines.remake]\nrun = "{remake}"\nlike = "original"\n'
        '[[comparisons]]\nscenarios = "scenarios"\noriginal = "original"\nrecordings = "recordings"\n'
    )
    lastro(root, "lab", "record")
    return root
