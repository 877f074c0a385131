"""Tries 1,000 fresh cases on each example that has an original and a correct remake, and counts the false alarms.

python benchmarks/explore/false_alarms.py [CASES]
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from workspaces import BILLING, lastro, one_scenario, patched_billing


def tutorial(root):
    """The tutorial's programs, with the remake as it ends."""
    root.mkdir()
    page = (BILLING.parents[1] / "docs/lastro/tutorial.md").read_text()
    for name, source in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (root / name).write_text(source)
    return one_scenario(root, "python3 old.py", "python3 new.py", {"input": ["A1 1000", "A2 250"]})


def corrected(scratch, name, file, wrong, right):
    """An example with the change that its README makes."""
    root = shutil.copytree(BILLING.with_name(name), Path(scratch, name))
    (root / file).write_text((root / file).read_text().replace(wrong, right))
    return root


def main(cases=1_000):
    has_failed = False
    with tempfile.TemporaryDirectory() as scratch:
        ledger = corrected(scratch, "ledger", "rewrite/post.py", "HALF_EVEN", "HALF_UP")
        shop = corrected(scratch, "shop", "rewrite/app.py", "stock + 1 ", "stock + :quantity ")
        for root in (patched_billing(scratch), tutorial(Path(scratch, "tutorial")), ledger, shop):
            settings = root / "lastro.toml"
            settings.write_text(settings.read_text().replace("[[comparisons]]", f"[[comparisons]]\nfresh = {cases}"))
            tried = agreed = 0
            # One check may run out of time, or of cases that the original accepts. Another file gives another seed.
            while tried < cases:
                (root / "round.txt").write_text(str(tried))
                (fresh,) = lastro(root, "check", "--only", "fresh")["fresh"]
                assert fresh["tried"], fresh["summary"]
                tried, agreed = tried + fresh["tried"], agreed + fresh["agreed"]
                settings.write_text(re.sub(r"fresh = \d+", f"fresh = {max(cases - tried, 50)}", settings.read_text()))
            print(f"{root.name}: {tried - agreed} false alarms in {tried:,} fresh cases", flush=True)
            has_failed |= agreed < tried
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
