"""`lastro explore` finds the cases that nobody wrote, and files them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from program_pair import FIRST

from lastro.core.workspace import read_workspace
from lastro.explore.features import Feature
from lastro.explore.probes.python_source import PythonProbe
from lastro.explore.shrinking import isolate
from lastro.lab.cases.case import ARGUMENTS, STDIN, Case
from lastro.lab.generators.fields import Field, Record, Style
from lastro.lab.plain_programs.runner import ProgramInput, ProgramRunner

OLD, NEW = "awk -f old.awk", "awk -f new.awk"
FEE = '$2 ~ /^[0-9]+$/ && length($2) < 10 {{ print $1, ($2 {} 73000 ? "small" : "large") }}\n'
HIDDEN_RULES = Path(__file__).parents[3] / "benchmarks/explore/hidden_rules.c"


def awk(pair, old, new, **options):
    pair.write("old.awk", old)
    pair.write("new.awk", f"{new} # The remake.")
    return pair.programs(OLD, NEW, **options)


def differences(found):
    return [each["scenario"] for each in found["differences"]]


def test_a_wrong_operator_is_found_shrunk_filed_and_compared_from_then_on(pair):
    found = awk(pair, FEE.format("<="), FEE.format("<")).explore(250, status=1)
    assert pair.lines(differences(found)[:1]) in (["A 73000"], ["B 73000"])
    assert " small' in the original" in " ".join(found["differences"][0]["diagnosis"])
    assert any("cannot see the code of old" in note for note in found["notes"])
    assert len(pair.json("compare", status=1)["results"]) == len(found["added"]) + 1
    assert differences(found)[0] in differences(pair.explore(1, status=1))
    pair.write("new.awk", FEE.format("<="))
    pair.json("check")


def test_both_sides_of_an_edge_that_no_constant_names_are_kept(pair):
    program = '$2 ~ /^[0-9]+$/ && length($2) < 10 { print ($2 * 7 + 3 > 311 * 4099 ? "large" : "small") }'
    found = awk(pair, program, program, lines=["A 100"]).explore(500)
    assert {"182112", "182113"} <= {line.split()[-1] for line in pair.lines(found["added"]) if line.split()}


def test_a_jump_in_a_number_is_an_edge(pair):
    program = '$2 ~ /^[0-9]+$/ && length($2) < 10 { printf "%d\\n", $2 * ($2 > 5000 ? 2 : 3) }'
    found = awk(pair, program, program, lines=["A 100"]).explore(200)
    assert {"A 5000", "A 5001"} <= {*pair.lines(found["added"])}


def test_the_same_seed_files_the_same_scenarios(pair):
    awk(pair, FEE.format("<"), FEE.format("<"))
    added = []
    for seed in (7, 7, 8):
        added.append(pair.explore(80, "--seed", seed, "--jobs", 2, "--limit", 3)["added"])
        for folder in ("scenarios/explored", "recordings", ".lastro"):
            shutil.rmtree(pair.root / folder, ignore_errors=True)
    assert added[0] == added[1] != added[2] and 0 < len(added[0]) <= 3


def test_every_input_file_and_the_arguments_are_varied(pair):
    old = (
        """awk -F, -v n="$1" 'NR > 1 { print ($2 == "VIP7" ? "free" : "paid"), (n == 4242 ? "all" : "one") }' in.csv"""
    )
    pair.set_up(
        old,
        old.replace("VIP7", "VIP8x").replace("4242", "4243"),
        setup={"arguments": ["3"], "files": {"in.csv": "a.csv"}},
    )
    pair.write("a.csv", "id,code\n1,STD\n")
    setups = pair.setups(differences(pair.explore(300, status=1)))
    assert {"4242", "4243"} & {word for each in setups for word in each.get("arguments", ())}
    assert "id,code\n1,VIP7\n" in [(pair.root / each["files"]["in.csv"]).read_text() for each in setups]


def test_a_declared_input_bounds_every_case(pair, tmp_path):
    schema = """input.line = "{id}{units:03d}"
input.fields.id = { type = "string", pattern = "^[A-C]{2}$" }
input.fields.units = { type = "integer", minimum = 5, maximum = 700 }"""
    pair.set_up(f"tee -a '{tmp_path}/seen'; echo 9999", "cat; echo 9999", schema, setup={"input": ["AB120"]})
    pair.explore(100)
    seen = set((tmp_path / "seen").read_text().splitlines())
    assert len(seen) > 50 and all(re.fullmatch(r"[A-C]{2}\d{3}", line) and 5 <= int(line[2:]) <= 700 for line in seen)


def test_options_are_tried_only_on_request(pair, tmp_path):
    script = 'for a; do case $a in --help) echo "  --purge  removes all";; --purge) {};; esac; done; echo done'
    pair.set_up(
        script.format(f"touch '{tmp_path}/purged'; echo purged"), script.format(":"), setup={"arguments": ["a"]}
    )
    pair.explore(150)
    assert not (tmp_path / "purged").exists()
    assert ["--purge"] in [
        each["arguments"] for each in pair.setups(differences(pair.explore(100, "--options", status=1)))
    ]


def test_cases_on_which_the_original_crashes_or_varies_are_left_out(pair):
    old = "read a b; case $b in 7777) kill -SEGV $$;; 8888) echo random $$;; *) echo fine;; esac"
    found = pair.set_up(old, "echo fine", setup={"input": ["A 1"]}).explore(150)
    assert {"crashed", "repeat"} <= {*" ".join(found["notes"]).split()}
    pair.json("compare")


def test_a_program_that_makes_new_words_gets_few_scenarios(pair):
    program = "tr a-z n-za-m"
    found = pair.programs(f"sh -c '{program}'", f"env {program}", ["some words"]).explore(300)
    assert 0 < len(found["added"]) < 10


def test_an_error_of_the_shell_is_no_difference(pair):
    pair.set_up("read a b; echo $((b * 2))", "read a b; echo $((2 * b))", setup={"input": ["A 1"]}).explore(100)


def test_a_comparison_of_single_files_gets_a_table_for_the_new_ones(pair):
    awk(pair, FEE.format("<"), FEE.format("<")).replace("lastro.toml", '"scenarios"', f'"{FIRST}"')
    found = pair.explore(60)
    assert len(pair.json("compare")["results"]) == len(found["added"]) + 1 > 1


def test_without_a_working_remake_the_original_is_explored_and_nothing_is_claimed(pair):
    pair.write("old.awk", FEE.format("<"))
    found = pair.programs(OLD, "./not-built-yet").explore(60, status=3)
    assert found["added"] and "only the original was explored" in found["problems"][0]


@pytest.mark.parametrize(
    "old, words", [("./gone", "cannot run here"), ("sh gone.sh", "cannot run here, as it crashed")]
)
def test_an_original_that_cannot_run_is_named(pair, old, words):
    assert words in pair.programs(old, "cat").call("explore", "--runs", 1)[2]


@pytest.mark.parametrize("probe", ["qemu-x86_64", "valgrind"])
def test_the_hidden_rules_of_a_stripped_program_are_found(pair, need, monkeypatch, tmp_path, probe):
    for name, flags in (("old", ["-DRULES"]), ("new", [])):
        subprocess.run([need("cc"), "-O2", "-s", *flags, "-o", name, HIDDEN_RULES], check=True)
    need(probe)
    if probe == "valgrind":  # As on a machine without QEMU.
        (tmp_path / "qemu-x86_64").symlink_to(need("false"))
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    found = pair.programs("./old", "./new", ["ALICE STD 120.50"]).explore(900 if probe != "valgrind" else 30, status=1)
    assert not any("cannot see" in note for note in found["notes"])
    if probe != "valgrind":
        lines = " ".join(pair.lines(found["added"]))
        assert all(each in lines for each in ("QX7-STAFF", "4815.16", "7340000.00", "7340000.01"))


def test_a_unit_and_a_date_format_that_a_stripped_program_accepts_are_found(pair, need):
    need("qemu-x86_64")
    pair.write(
        "old.c",
        """#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(int count, char **words) {
    char *end;
    struct tm day;
    if (count != 2) return 1;
    long size = strtol(words[1], &end, 10);
    if (strptime(words[1], "%d/%b", &day)) puts("a day");
    else if (size && *end == 'Q') puts("quarters");
    else puts("plain");
}
""",
    )
    subprocess.run([need("cc"), "-O1", "-s", "-o", "old", "old.c"], check=True)
    found = pair.programs("./old", "echo plain", [], arguments=["12"]).explore(250, status=1)
    words = [word for each in pair.setups(found["added"]) for word in each.get("arguments", ())]
    assert "29/Feb" in words and any(re.fullmatch(r"\d+Q", each) for each in words)


def test_each_option_is_tried_in_place_of_the_arguments(pair):
    script = 'case "$*" in --help) echo "[-d yyyy-mm]";; -d????-??) echo {};; *) echo other;; esac'
    pair.set_up(script.format("month"), script.format("year"), setup={"arguments": ["a", "b", "c"]})
    found = pair.explore(200, "--options", status=1)
    assert ["-d2024-02"] in [each["arguments"] for each in pair.setups(differences(found))]


def test_an_unusual_value_in_python_is_found_from_what_it_is_compared_with(pair):
    program = "import sys\nfor line in sys.stdin:\n    print(line.strip() {} 'ko'[::-1] + 'ay')\n"
    pair.write("old.py", program.format("=="))
    pair.write("new.py", program.format("is"))
    python = f"{Path(sys.executable).as_posix()} -IS"
    found = pair.programs(f"{python} old.py", f"{python} new.py", ["abc"]).explore(60, status=1)
    assert pair.lines(differences(found)[:1]) == ["okay"]


def test_a_rewritten_python_program_does_what_it_did(pair, tmp_path):
    pair.write(
        "old.py",
        '''#!/usr/bin/env python3
"""Doc."""
from __future__ import annotations
from decimal import Decimal
class Box:
    size = 3 if 1 < 2 else 4
    def loud(self, n):
        """Says it."""
        print("saw", n)
        return n
box = Box()
print(box.loud(5) < box.loud(1) < box.loud(9), __doc__, Box.loud.__doc__, 0 or "é%s" % box.size, f"{min(1, 2) <= 2}")
print(Decimal("2.345").quantize(Decimal("0.01")), round(2.5), [n // 2 for n in range(4) if n and n % 2])
match box.size:
    case 3 if box.size > 2: print("three")
''',
    )
    (pair.root / "old.py").chmod(0o755)
    workspace = read_workspace(pair.programs("./old.py", "cat").root)
    with ProgramRunner(workspace, "old") as runner:
        probed = PythonProbe(pair.root, ["old.py"]).run(runner, ProgramInput(), tmp_path)
        assert probed.output == runner.run(ProgramInput()).output and probed.output.status == 0
    assert {"half after 4", "half after 2", "above"} <= {each.detail for each in probed.features}
    assert sum(each.kind == "code" for each in probed.features) == 5


def test_shrinking_ends_where_a_field_can_go_back_to_the_scenarios_value():
    usual, features, runs = "long text " * 6, frozenset([Feature("difference", "fields")]), iter(range(10_000))

    def observe(case, **_):
        next(runs)
        return SimpleNamespace(case=case, features=features, is_slow=False)

    observer = SimpleNamespace(known=set(), observe=observe, subject=SimpleNamespace(columns={"a": [usual]}))
    case = Case({ARGUMENTS: (), STDIN: (Record((Field("a", usual, usual, Style("text")),)),)})
    assert len(list(isolate(observer, observe(case)))) == 1


def test_what_an_option_does_to_a_tab_is_compared(pair):
    script = 'case $1 in --help) echo "-s strip";; -s) tr -d "{}";; *) cat;; esac'
    pair.set_up(script.format(" \\t"), script.format(" "), setup={"input": ["some words"]})
    found = pair.json("explore", "--options", "--runs", 1, status=1)
    assert any("/options-" in name for name in differences(found))


def test_a_failing_scenario_is_shown_with_its_arguments(pair):
    pair.set_up('echo "$1"', 'echo "$2"', setup={"arguments": ["-w", "two words"]})
    assert "arguments: -w 'two words'" in pair.call("compare")[1]
    assert "arguments: " in pair.call("explore", "--runs", "5", "--jobs", "1")[1]
