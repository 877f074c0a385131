"""An import changes no meaning, and is compared with a plain program as it is."""

import json

import pytest
from program_pair import FIRST

LAYOUT = 'output = { key = ["id"], fields = { id = "text", v = "decimal" } }'
TEXT = LAYOUT.replace("decimal", "text")
JSON = TEXT.replace("key", 'format = "json", key')


def imported(pair, export, printed, layout, *options, name="row.csv", more="", **scenario):
    pair.write("lastro.toml", f'[engines.new]\nrun = "sh new.sh"\n{layout}')
    pair.write(FIRST, json.dumps(scenario))
    pair.write(name, export)
    pair.write("new.out", printed)
    pair.write("new.sh", f"cat new.out; {more}")
    return pair.json("lab", "import", FIRST, name, "--out", "recordings/a", *options)["records"]["row"]


def compare(pair, verdict):
    return pair.diagnosis(verdict, "--original", "recordings")


@pytest.mark.parametrize("printed", ["A,1.0\nB,2\n", "id,v\nB,2\r\nA,1", "\ufeffID,V\nA,1\nB,2\n"])
def test_it_passes_with_no_tolerance(pair, printed):
    imported(pair, "id,v\nA,1\nB,2\n", printed, LAYOUT)
    assert compare(pair, "pass") == ""


@pytest.mark.parametrize(
    "more, words", [("echo B,oops,3", "B,oops,3"), ("exit 9", "exit status 9"), ("echo id,v", "id,v")]
)
@pytest.mark.parametrize("tolerance", [{}, {"record.line": "any", "record.failure": "any"}])
def test_a_stray_line_or_a_failure_does_not(pair, more, words, tolerance):
    imported(pair, "id,v\nA,1\n", "A,1\n", LAYOUT, more=more, tolerance=tolerance)
    assert words in compare(pair, "fail")


def test_a_status_that_the_scenario_asserts_does(pair):
    imported(pair, "id,v\nA,1\n", "A,1\n", LAYOUT, more="exit 4", **{"assert": ["exit_status == 4"]})
    compare(pair, "pass")


def test_a_layout_without_a_key_goes_by_position(pair):
    imported(pair, "id,v\nA,1\nB,2\n", "A,1\nB,2\n", LAYOUT.replace('key = ["id"], ', ""))
    compare(pair, "pass")
    pair.write("new.out", "B,2\nA,1\n")
    compare(pair, "fail")


def test_a_written_file_with_named_records_is_compared_too(pair):
    layout = LAYOUT.replace("output = {", 'files.out = { record = "row",')
    imported(pair, "id,v\nA,1\n", "", layout, more="echo A,2 > out")
    assert "out:row[A].v is '1'" in compare(pair, "fail")


@pytest.mark.parametrize(
    "layout, cells, same, other",
    [
        (TEXT, ["10.100.200.250", "192.168.100.101"], "10.100.200.250", "10100200250"),
        (LAYOUT, ["$10.00", "€10.00"], "$10", "€10.00"),
        (LAYOUT, ["$10.00", "$5.00"], "$10", "€10.00"),
        (TEXT, ["(123)", "(456)"], "(123)", "-123"),
        (TEXT, ["007", "008"], "007", "7"),
        (TEXT, ["31.01.2024", "29.02.2024"], "31.01.2024", "2024-01-31"),
    ],
)
def test_a_cell_keeps_its_meaning(pair, layout, cells, same, other):
    imported(pair, f"id,v\nA,{cells[0]}\nB,{cells[1]}\n", f"A,{same}\nB,{cells[1]}\n", layout)
    compare(pair, "pass")
    pair.write("new.out", f"A,{other}\nB,{cells[1]}\n")
    compare(pair, "fail")


def test_each_conversion_is_told(pair):
    assert imported(pair, "id,v\nA,$10.00\n", "", LAYOUT)["converted"] == {"v": {"written": "$10.00", "read": "10.00"}}
    assert "'$10.00' as 10.00" in pair.call("lab", "import", FIRST, "row.csv", "--out", "other")[1]


@pytest.mark.parametrize("cell", ["1.234.567", "555 123 456", "12E3"])
def test_what_may_be_a_code_is_asked_about(pair, cell):
    imported(pair, f"id,v\nA,{cell}\n", "", TEXT, "--text", "v")
    assert "could be a code" in pair.json("lab", "import", FIRST, "row.csv", "--out", "other", status=2)


@pytest.mark.parametrize(
    "value, other",
    [
        ("[1, 2]", '["1", "2"]'),
        ("1", '"1"'),
        ("true", '"true"'),
        ("null", '""'),
        ('" x"', '"x"'),
        ('{"a": 1}', '{"a": "1"}'),
    ],
)
def test_json_keeps_its_types(pair, value, other):
    imported(pair, f'{{"id": "A", "v": {value}}}\n', f'{{"v":{value},"id":"A"}}\n', JSON, name="row.jsonl")
    compare(pair, "pass")
    pair.write("new.out", f'{{"id": "A", "v": {other}}}\n')
    assert "row[A].v" in compare(pair, "fail")


def test_it_is_stale_once_the_scenarios_file_changes(pair):
    pair.write("in", "1")
    imported(pair, "id,v\nA,1\n", "A,1\n", LAYOUT, setup={"input_file": "in"})
    compare(pair, "pass")
    pair.write("in", "2")
    assert "in has changed since it was imported" in compare(pair, "inconclusive")
