"""The diagnosis of a plain program that fails before it prints anything."""

import json
import sys
from pathlib import Path

from fault_injection import compare

ORIGINAL = [sys.executable, "-c", "print('A,1')"]
REMAKE = [sys.executable, "-c", "raise SystemExit(1)"]
WORKSPACE = f"""
[engines.old]
run = {json.dumps(ORIGINAL)}
output = {{ record = "row", fields = {{ name = "text", amount = "decimal" }} }}

[engines.new]
run = {json.dumps(REMAKE)}
like = "old"
"""


def test_the_exit_status_comes_first_and_the_silence_is_named():
    Path("lastro.toml").write_text(WORKSPACE)
    Path("case.json").write_text(json.dumps({"measure": {"largest": "max('row.amount')"}}))
    diagnosis = compare("case.json", "old", "new").to_json()["diagnosis"]
    assert diagnosis[0].startswith("the original ended with exit status 0, and the remake with exit status 1")
    assert "largest has no value in the remake, and is 1 in the original" in diagnosis
    assert "the remake printed nothing on stdout" in diagnosis
