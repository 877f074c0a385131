"""A program that reads input and prints records, as docs/lastro/reference/plain-programs.md describes it."""

import json
import re
import shutil
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from lastro.cli import lastro
from lastro.core.layout_settings import BatchInput, BatchOutput
from lastro.core.workspace import find_workspace
from lastro.lab import BadInputError, Trace, run_scenario
from lastro.lab.plain_programs import process, runner
from lastro.lab.plain_programs.scenario_input import ProgramSetup
from lastro.lab.registry import load_engine

PAGE = (Path(__file__).parents[4] / "docs" / "lastro/reference/plain-programs.md").read_text(encoding="utf-8")
TABLE = 'output = { key = ["id"], fields = { id = "text", sum = "decimal", due = "date" } }'
COPY = 'run = ["sh", "-c", "cat > given"]'
LINE = "line"

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="sh is not installed")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")


def declare(*keys, more=""):
    """By default the program is `cat`, so it prints what it is given."""
    lines = [*keys] if any(key.startswith("run") for key in keys) else ['run = "cat"', *keys]
    Path("lastro.toml").write_text("\n".join(['remake = "new"', "[engines.new]", *lines, more]), encoding="utf-8")


def write(**scenario):
    Path("case.json").write_text(json.dumps({"tuning": "production", **scenario}), encoding="utf-8")


def run(*keys, **scenario):
    declare(*keys)
    write(**scenario)
    return run_scenario(Path("case.json"), out="out")


def records(*keys, **setup):
    """Each as its kind and its values."""
    assert run(*keys, setup=setup).verdict == "pass"
    events = map(json.loads, Path("out/events.jsonl").read_bytes().splitlines())
    return [
        tuple(value for name, value in event.items() if name not in ("tick", "t"))
        for event in events
        if event["event"] not in ("header", "gauges", "end")
    ]


def given(*keys, **scenario):
    assert run(COPY, *keys, **scenario).verdict == "pass"
    return Trace("out").read_output().files["given"].content


def command(*words):
    done = CliRunner().invoke(lastro, words, standalone_mode=False, catch_exceptions=False)
    return done.return_value, done.stdout


def test_the_pages_example_runs_and_is_compared():
    engines, fields = re.findall("```toml\n(.*?)```", PAGE, re.DOTALL)[:2]
    Path("lastro.toml").write_text(engines + fields)
    Path("case.json").write_text(re.search("```json\n(.*?)```", PAGE, re.DOTALL)[1])
    program = "import sys\nfor account, units in map(str.split, sys.stdin): print(account, int(units) * {}, sep=',')"
    Path("legacy.py").write_text(program.format(0.25))
    Path("rewrite.py").write_text(program.format(0.5))
    result = run_scenario(Path("case.json"), out="out")
    assert (result.verdict, result.measures) == ("pass", {"billed": 60})
    status, printed = command("compare", "case.json", "--original", "legacy")
    assert status == 1
    assert "invoice[A17].total is '30.0' in the original and '60.0' in the remake" in printed


def test_the_page_has_every_key():
    for key in [*ProgramSetup.model_fields, *BatchOutput.model_fields]:
        assert f"`{key}`" in PAGE
    for key in BatchInput.model_fields:
        assert re.search(f"^{key}[ .]", PAGE, re.MULTILINE)


class TestEngine:
    def test_the_input_is_also_in_a_file_and_arguments_are_added(self):
        assert records('run = "cat {input}"', input="a\n", arguments=["-"]) == [(LINE, 1, "a"), (LINE, 2, "a")]

    def test_no_shell_reads_the_arguments(self):
        assert records('run = "echo"', arguments=["$HOME", "*", "a;b"]) == [(LINE, 1, "$HOME * a;b")]

    def test_it_is_built_first_and_what_was_built_is_hashed(self):
        result = run('build = ["sh", "-c", "echo 7 > made"]', 'built = ["made"]', 'run = "cat made"')
        assert result.identity["build_hash"].startswith("10159baf262b43a9")  # echo 7 | sha256sum

    def test_like_shares_input_output_and_tuning(self):
        shared = [TABLE, 'tuning = "live"', 'input = { line = "{n},1,", fields.n = { type = "integer" } }']
        declare('like = "old"', more="\n".join(["[engines.old]", 'run = "false"', *shared]))
        write(tuning="live", commands=[{"n": 3}], measure={"sum": "total('row.sum', id='3')"})
        assert run_scenario(Path("case.json"), out="out").measures == {"sum": 1}

    def test_a_run_is_told_without_time_or_seed(self):
        run()
        assert command("lab", "run", "case.json")[1].splitlines()[1] == "  new"

    def test_only_the_workspaces_own_engines_are_offered(self):
        declare()
        with pytest.raises(BadInputError, match=r"choose from 'new'$"):
            load_engine("x", find_workspace())
        with pytest.raises(BadInputError, match=r"choose from 'new'$"):
            command("compare", "case.json", "--original", "x")

    def test_it_can_be_offered_over_the_protocol(self):
        run(TABLE, setup={"input": ["a,1.5,2024-02-29"]})
        assert command("engine", "check", "new", "case.json")[0] == 0


class TestInput:
    def test_the_file_comes_first_then_the_input_then_the_commands(self):
        Path("first").write_bytes(b"\xef\xbb\xbfa\r\n\xff")
        setup = {"input_file": "first", "input": "b"}
        assert given(setup=setup, commands=[{"line": "c"}]) == b"\xef\xbb\xbfa\r\n\xff\nb\nc\n"

    @pytest.mark.parametrize(("text", "expected"), [("a\nb", b"a\nb"), (["a", ""], b"a\n\n"), ([], b"")])
    def test_text_is_given_as_it_is_and_a_list_as_lines(self, text, expected):
        assert given(setup={"input": text}) == expected

    @pytest.mark.parametrize(
        ("line", "schema", "value", "expected"),
        [
            ("{x:05d}", '{ type = "integer" }', {"x": 42.0}, "00042"),
            ("{x:.2f}", '{ type = "number" }', {"x": 2.675}, "2.68"),
            ("{x}", '{ type = "number" }', {"x": 1e-7}, "0.0000001"),
            ("{x:>3}|", '{ default = "a" }', {}, "  a|"),
            ("{x:3}|", "{}", {"x": None}, "   |"),
            ("{x} {x:%d%m%y}", '{ format = "date" }', {"x": "2024-02-29"}, "2024-02-29 290224"),
        ],
    )
    def test_a_command_is_written_by_the_format(self, line, schema, value, expected):
        assert (
            given(f'input = {{ line = "{line}", fields.x = {schema} }}', commands=[value]).decode() == f"{expected}\n"
        )

    def test_a_price_is_a_multiple_of_a_cent(self):
        price = 'input = { line = "{x}", fields.x = { multipleOf = 0.01, default = 0.07 } }'
        assert given(price, commands=[{"x": 19.99}, {}]) == b"19.99\n0.07\n"
        with pytest.raises(BadInputError, match=r"19\.995 is not a multiple of 0\.01"):
            given(price, commands=[{"x": 19.995}])

    def test_without_a_format_a_command_is_a_line_of_json(self):
        written = given("input.fields = { a = {}, b = { default = 1 } }", commands=[{"a": "é\n"}])
        assert written.decode() == '{"a": "é\\n", "b": 1}\n'

    @pytest.mark.parametrize("encoding", ["cp1252", "cp037", "utf-16", "utf-16-be", "utf-8-sig"])
    @pytest.mark.parametrize("opening", ["é", "é\n"])
    def test_both_ways_use_the_encoding(self, encoding, opening):
        Path("first").write_bytes(opening.encode(encoding))
        assert records(f'encoding = "{encoding}"', input_file="first", input="ñ") == [(LINE, 1, "é"), (LINE, 2, "ñ")]
        assert records(f'encoding = "{encoding}"', input="ñ") == [(LINE, 1, "ñ")]

    def test_an_edit_of_the_file_spoils_its_recording(self):
        Path("first").write_bytes(b"a\n")
        run(setup={"input_file": "first"})
        Path("first").write_bytes(b"b\n")
        assert command("compare", "case.json", "--original", "out")[0] == 3


class TestOutput:
    def test_a_table_keeps_decimals_exact_and_all_else_as_lines(self):
        lines = ["id,sum,due", ' a ,"1,234.50",2024-02-29', "b,12.50-,", "c,1,2023-02-29", "d,1", "", 'e,"1']
        assert records(TABLE, input=lines) == [
            ("row", "a", "1234.50", "2024-02-29"),
            ("row", "b", "-12.50", None),
            *((LINE, position, text) for position, text in enumerate([lines[0], *lines[3:]], 1)),
        ]

    def test_without_a_key_records_have_positions(self):
        output = 'output = { record = "pay", delimiter = ";", fields = { a = "text", b = "text" } }'
        assert records(output, input=["x;y,z", "p;q"]) == [("pay", 1, "x", "y,z"), ("pay", 2, "p", "q")]

    def test_json_keeps_its_digits_and_a_field_that_is_not_declared_makes_a_line(self):
        odd = ['{"id": "b", "more": 1}', "[1]", "{", '{"sum": NaN}', "[" * 5000]
        lines = ['{"sum": 0.10000000000000000001, "id": 7}', *odd]
        assert records(TABLE.replace("key", 'format = "json", key'), input=lines) == [
            ("row", "7", "0.10000000000000000001", None),
            *((LINE, position, text) for position, text in enumerate(odd, 1)),
        ]

    def test_a_pattern_reads_fixed_columns(self):
        output = TABLE.replace("key", "pattern = '(?P<id>.{3})(?P<sum>.{6})(?P<due>.{10})?', key")
        assert records(output, input=["a    1.50  ", "TOTAL"]) == [("row", "a", "1.50", None), (LINE, 1, "TOTAL")]

    @pytest.mark.parametrize("text", ["a,1,\r\nb,2,\r\n", "a,1,\rb,2,", "\ufeffa,1,\nb,2,\n"])
    def test_line_ends_and_a_byte_order_mark_make_no_difference(self, text):
        assert records(TABLE, input=text) == [("row", "a", "1", None), ("row", "b", "2", None)]

    def test_bytes_that_are_not_text_are_spelt_out_and_a_form_feed_ends_no_line(self):
        assert records("""run = ["printf", 'a\\377\\000\\014b']""") == [(LINE, 1, "a\\xff\0\fb")]

    def test_utf_16_needs_no_byte_order_mark(self):
        assert records("""run = ["printf", 'a\\000']""", 'encoding = "utf-16"') == [(LINE, 1, "a")]


class TestFailure:
    def test_a_status_is_a_record_and_a_gauge(self):
        failing = 'run = ["sh", "-c", "echo first >&2; echo no tape >&2; exit 8"]'
        assert records(failing) == [("failure", 8)]
        assert run(failing, measure={"status": "exit_status"}).measures == {"status": 8}

    def test_a_hang_is_inconclusive_and_leaves_no_process(self, tmp_path_factory):
        pid_file = tmp_path_factory.mktemp("outside") / "pid"
        result = run(
            'run = ["sh", "-c", "sleep 600 & echo $! > $PID; wait"]', "timeout_s = 1", f'env.PID = "{pid_file}"'
        )
        assert (result.verdict, "had not ended after 1 s" in result.problem) == ("inconclusive", True)
        pid = int(pid_file.read_text())
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE

    def test_a_program_that_is_killed_is_inconclusive(self):
        result = run('run = ["sh", "-c", "echo a; kill -9 $$"]')
        assert (result.verdict, "signal" in result.problem) == ("inconclusive", True)

    @pytest.mark.parametrize("status", [0xC0000005, 0xC00000FD, 0xE06D7363, 0x80000003])
    def test_a_windows_exception_is_a_crash_and_two_alike_are_no_match(self, monkeypatch, status):
        wait = process._wait
        monkeypatch.setattr(process, "_wait", lambda *arguments: wait(*arguments) + status)
        result = run('run = "echo a"')
        assert (result.verdict, result.crash) == ("inconclusive", f"the Windows exception 0x{status:X}")
        assert command("compare", "case.json", "--original", "out")[0] == 3

    def test_a_program_that_prints_too_much_is_inconclusive(self, monkeypatch):
        monkeypatch.setattr(runner, "PRINTED_BYTES_MAX", 2**20)
        result = run('run = ["sh", "-c", "head -c 2000000 /dev/zero; sleep 600"]')
        assert (result.verdict, "printed more than 1 MiB" in result.problem) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("key", "complaint"),
    [
        ('run = "./absent"', "engines.new.run: './absent' cannot be started"),
        ('run = "cat | sort"', "needs a shell"),
        ('like = "new"', "like: unknown plain program 'new'"),
        ('encoding = "klingon"', "encoding: 'klingon' is not an encoding"),
        ('encoding = "hex"', "encoding: 'hex' is not an encoding"),
        ('encoding = "idna"', "encoding: 'idna' is not an encoding"),
        ('output.fields.a = "float"', "output.fields.a"),
        ('mask = "("', "mask[0]: '(' is not a regular expression"),
        ('ignore = ["at"]', "unknown value 'at'"),
        ('env = { "A=B" = "1" }', "cannot be set in an environment"),
        ('output = { ignore = ["b"], fields.a = "text" }', "output.ignore: unknown field 'b'"),
        ('output = { key = ["a"], ignore = ["a"], fields.a = "text" }', "is part of the key"),
        ('output.delimiter = ";"', "has no effect without `fields`"),
        ('files.a = { encoding = "klingon" }', "files.a.encoding"),
        ('output.fields.t = "text"', "output.fields: 't' is reserved by the lab"),
        ('output = { record = "line", fields.a = "text" }', "output.record: 'line' is a name that the lab reserves"),
        ('output = { key = ["acount"], fields.account = "text" }', "did you mean 'account'?"),
        ('output = { delimiter = "ab", fields.a = "text" }', "output.delimiter"),
        ('output = { delimiter = "\\n", fields.a = "text" }', "output.delimiter"),
        ('output = { pattern = "(", fields.a = "text" }', "output.pattern: is not a regular expression"),
        ('output = { pattern = "(?P<b>.)", fields.a = "text" }', "'a' is not both a group and a field"),
        ('output = { pattern = "(?P<a>.)", format = "json", fields.a = "text" }', "output.format: has no effect"),
        ('output = { format = "json", delimiter = ";", fields.a = "text" }', "output.delimiter: has no effect"),
        ('input.fields.a = { type = "whole" }', "input.fields.a.type"),
        ('input.fields.a = { pattern = "(" }', "input.fields.a.pattern"),
        ('input.fields.a = { "$ref" = "#/nowhere" }', "input.fields.a"),
        ('input.fields.a = { type = "integer", default = "x" }', "input.fields.a.default"),
        ("input.fields.a = { default = 2024-02-29 }", "input.fields.a"),
        ("input.fields.t = {}", "input.fields: 't' is reserved by the lab"),
        ('input = { line = "{a", fields.a = {} }', "input.line"),
        ('input = { line = "{}", fields.a = {} }', "input.line: unknown field ''"),
        ('input = { line = "{a:{b}}", fields.a = {} }', "input.line: unknown field 'b'"),
    ],
)
def test_a_bad_entry_is_refused_with_its_place(key, complaint):
    with pytest.raises(BadInputError) as caught:
        run(key, commands=[{"a": "x"}] if key.startswith("input") else [])
    assert "lastro.toml" in str(caught.value)
    assert complaint in str(caught.value)


@pytest.mark.parametrize(
    ("scenario", "complaint"),
    [
        ({"setup": {"inputs": []}}, "did you mean 'input'?"),
        ({"setup": {"input": 3}}, "setup.input"),
        ({"setup": {"input": "€"}}, "'€' cannot be written in latin-1"),
        ({"setup": {"arguments": ["\0"]}}, "setup.arguments"),
        ({"setup": {"input_file": "absent"}}, "setup.input_file: 'absent' cannot be read"),
        ({"setup": {"input_file": "."}}, "cannot be read"),
        ({"setup": {"input_file": "../above"}}, "lies outside the workspace"),
        ({"commands": [{"n": 1}, {}]}, "commands[1]: 'n' is a required property"),
        ({"commands": [{"n": -1}]}, "commands[0].n"),
        ({"commands": [{"n": 1.5}]}, "commands[0]: does not fit"),
        ({"commands": [{"n": 2**40}]}, "commands[0]: does not fit"),
        ({"commands": [{"n": 10}]}, "contains a line break"),
        ({"commands": [{"n": 65, "on": "2023-02-29"}]}, "commands[0].on"),
        ({"commands": [{"n": 65, "one": 1}]}, "did you mean 'on'?"),
        ({"set": {"rate": 1}}, "nothing to tune"),
        ({"setup": {"files": {"a": "absent"}}}, "setup.files.a: 'absent' cannot be read"),
        ({"setup": {"files": {"../a": "case.json"}}}, "is not a name inside the run's folder"),
        ({"setup": {"files": {"/a": "case.json"}}}, "is not a name inside the run's folder"),
        ({"setup": {"files": {"a": "case.json", "a/b": "case.json"}}}, "lies inside another"),
    ],
)
def test_a_bad_scenario_is_refused_before_the_program_runs(scenario, complaint):
    fields = 'input.fields = { n = { minimum = 0 }, on = { format = "date", default = "2024-01-01" } }'
    with pytest.raises(BadInputError) as caught:
        run('run = "./absent"', 'encoding = "latin-1"', 'input.line = "{n:c}"', fields, **scenario)
    assert "case.json" in str(caught.value)
    assert complaint in str(caught.value)
