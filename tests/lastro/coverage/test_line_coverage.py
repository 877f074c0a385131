"""Coverage by source line, of Python and through LCOV, and where the result is shown."""

import shlex
import sys

import pytest

PYTHON = shlex.quote(sys.executable)
PROGRAM = """\
amount = int(input())
if amount > 5000:
    print("large")
elif amount < 0:
    amount = -amount
    print("refund")
    print(amount)
else:
    print("small")
"""


@pytest.fixture
def python(workspace):
    workspace.write("old.py", PROGRAM)
    workspace.set_up(f"{PYTHON} old.py", "7")
    return workspace


class TestPython:
    def test_the_largest_part_comes_first_with_its_condition(self, python):
        answer = python.json("coverage")
        assert (answer["reached"], answer["total"]) == (4, 8)
        first, second = answer["unreached"]
        assert (first["first_line"], first["last_line"], first["after"]) == (5, 7, "elif amount < 0:")
        assert second["source"] == ['    print("large")']

    def test_scenarios_add_up(self, python):
        python.add_scenario("-1")
        assert python.unreached_lines() == [("old.py", 3, 3)]
        python.add_scenario("5001")
        assert "100%, 8 of 8 lines, by 3 scenarios" in python.json("coverage")["originals"][0]["summary"]

    def test_children_threads_and_an_abrupt_exit_are_traced(self, workspace):
        workspace.write("old.py", "import os, threading, part\nos.chdir('/')\nt = threading.Thread(target=part.used)\n"
                        "t.start()\nt.join()\nos._exit(0)\nprint('never')\n")  # fmt: skip
        workspace.write("part.py", "def used():\n    print(1, flush=True)\ndef unused():\n    print(2)\n")
        workspace.write("start.sh", f"{PYTHON} old.py | sort\n")
        workspace.set_up("sh start.sh", "7")
        assert workspace.unreached_lines() == [("old.py", 7, 7), ("part.py", 4, 4)]

    def test_a_source_that_is_never_imported_is_unreached(self, python):
        python.write("legacy/yearly.py", "a = 1\nb = 2\nc = 3\nd = 4\n")
        python.set_up(f"{PYTHON} old.py", keys='sources = ["legacy"]')
        assert python.unreached_lines()[0] == ("legacy/yearly.py", 1, 4)

    def test_the_programs_own_sitecustomize_still_runs(self, workspace):
        workspace.write("site/sitecustomize.py", "import builtins\nbuiltins.RATE = 3\n")
        workspace.write("old.py", "print(RATE)\n")
        workspace.set_up(f"{PYTHON} old.py", "7", keys='env = { PYTHONPATH = "site" }')
        assert workspace.unreached_lines() == []

    def test_a_crash_does_not_count(self, python):
        python.add_scenario("seven")
        (original,) = python.json("coverage")["originals"]
        assert original["scenarios"] == 1
        assert "scenarios/1.json is not counted: the original crashed" in original["notes"][0]

    def test_a_python_that_keeps_the_tracer_out_gives_no_figure(self, python):
        python.set_up(f"{PYTHON} -I old.py")
        assert "started with -I" in python.problem()

    def test_an_else_is_shown_with_its_condition(self, python):
        python.write("scenarios/0.json", '{"setup": {"input": ["-1"]}}')
        assert python.json("coverage")["unreached"][1]["after"] == "elif amount < 0:"

    def test_a_plug_in_that_never_runs_counts_even_in_python_2(self, workspace):
        workspace.write("old.py", "import importlib\nimportlib.import_module('plugins.' + input())\n")
        workspace.write("plugins/a.py", "print(1)\n")
        workspace.write("plugins/b.py", "# Rare.\nprint 'b'\n\nprint 'c'\n")
        workspace.set_up(f"{PYTHON} old.py", "a")
        assert workspace.unreached_lines() == [("plugins/b.py", 2, 4)]
        workspace.write("plugins/b.py", "print 'b'\n")
        assert "out of date" in workspace.json("check", status=1)["coverage"][0]["summary"]

    def test_code_imported_by_an_absolute_path_counts(self, workspace):
        workspace.write("old.py", f"import sys\nsys.path.append({str(workspace.root / 'lib')!r})\nimport part\n")
        workspace.write("lib/part.py", "print(1)\nif not print:\n    print(2)\n")
        workspace.set_up(f"{PYTHON} old.py", "7")
        assert workspace.unreached_lines() == [("lib/part.py", 3, 3)]

    def test_a_second_language_is_named_beside_the_figure(self, workspace):
        workspace.write("old.py", "import subprocess\nsubprocess.call(['sh', 'tax.sh'])\n")
        workspace.write("tax.sh", "echo 19\n")
        workspace.set_up(f"{PYTHON} old.py", "7")
        assert workspace.json("coverage")["originals"][0]["summary"].endswith("; not counted: tax.sh")

    def test_a_run_that_the_tracer_changes_does_not_count(self, workspace):
        workspace.write("old.py", "import sys\nprint(sys.gettrace() is None)\n")
        workspace.set_up(f"{PYTHON} old.py", "7")
        assert "prints something else when instrumented" in workspace.problem()

    def test_output_that_always_varies_still_counts(self, workspace):
        workspace.write("old.py", "import os\nprint(os.urandom(8).hex())\n")
        workspace.set_up(f"{PYTHON} old.py", "7")
        assert workspace.unreached_lines() == []


class TestLcov:
    def set_up(self, workspace, lcov, ending=""):
        workspace.write("old.sh", "cat\necho a\necho b\n")
        workspace.write("data.lcov", lcov)
        workspace.write("cover.sh", f'sed "s|HERE|$PWD|" data.lcov > "$1"\nsh old.sh\n{ending}\n')
        workspace.set_up("sh old.sh", "7", keys='coverage = "sh cover.sh {lcov}"')

    def test_only_the_workspaces_files_count(self, workspace):
        others = "SF:/usr/include/stdio.h\nDA:1,0\nSF:generated.c\nDA:1,0\n"
        self.set_up(
            workspace, f"TN:\r\nSF:HERE/old.sh\r\nDA:1,4,sum\r\nDA:2,0\r\nSF:./old.sh\nDA:3,1\nDA:1,0\n{others}"
        )
        assert workspace.unreached_lines() == [("old.sh", 2, 2)]

    def test_a_source_that_is_not_there_is_named(self, workspace):
        self.set_up(workspace, "SF:old.sh\nDA:1,1\nSF:gone.sh\nDA:1,0\n")
        assert workspace.json("coverage")["originals"][0]["uncounted"] == ["gone.sh"]

    @pytest.mark.parametrize(
        ("lcov", "ending", "problem"),
        [
            ("", "", "must write LCOV to {lcov}"),
            ("", 'rm "$1"; mkdir "$1"', "must write LCOV to {lcov}"),
            ("SF:old.sh\nDA:one\n", "", "'DA:one', which is not DA:LINE,COUNT"),
            ("SF:old.sh\nDA:1,1\n", "echo no compiler >&2; exit 4", "but with 4 when instrumented (no compiler)"),
        ],
    )
    def test_a_faulty_command_gives_no_figure(self, workspace, lcov, ending, problem):
        self.set_up(workspace, lcov, ending)
        assert problem in workspace.problem()

    def test_a_command_with_nowhere_to_write_is_refused(self, workspace):
        workspace.set_up("cat", "7", keys='coverage = "sh cover.sh"')
        assert "put {lcov} in the command" in workspace.json("coverage", status=2)

    def test_another_language_is_told_how_to_plug_in_and_the_gate_still_works(self, workspace):
        workspace.write("old.sh", "cat\n")
        workspace.set_up("sh old.sh", "7")
        assert "give the engine a `coverage` command" in workspace.problem()
        assert "cannot be measured" in workspace.json("check")["coverage"][0]["summary"]


class TestStoredResult:
    def shown(self, workspace):
        return workspace.json("check", status=1)["coverage"][0]["summary"]

    def test_the_gate_next_and_the_report_show_it(self, python):
        assert "not measured; run `lastro coverage`" in self.shown(python)
        python.json("coverage")
        python.write("README.md", "Unrelated")
        expected = "of old: 50%, 4 of 8 lines, by 1 scenario"
        assert expected in self.shown(python)
        assert expected in python.json("next")["coverage"][0]["summary"]
        assert expected in python.json("report")["coverage"][0]["summary"]
        assert expected in (python.root / "runs/report.html").read_text(encoding="utf-8")

    @pytest.mark.parametrize("changed", ["old.py", "rates.py", "in.txt", "scenarios/1.json", "scenarios/new.json"])
    def test_it_is_out_of_date_after_a_change(self, python, changed):
        python.write("old.py", f"import rates\n{PROGRAM}")
        python.write("rates.py", "a = 1\n")
        python.write("in.txt", "9\n")
        python.add_scenario("8", input_file="in.txt")
        python.json("coverage")
        assert "2 scenarios" in self.shown(python)
        python.write(changed, '{"setup": {"input": ["3"]}}' if changed.endswith(".json") else "3\n")
        assert "out of date" in self.shown(python)

    def test_a_damaged_file_is_no_result(self, python):
        python.json("coverage")
        next(python.root.glob(".lastro/coverage-*")).write_text("{")
        assert "not measured" in self.shown(python)
