"""All that two plain programs leave is compared exactly, but for what a line of the workspace file leaves out."""

import json
import os
import re
import shutil

import pytest
from program_pair import FIRST, JSON, RECORDED, TABLE

from lastro.lab.plain_programs import first_run

ORDERED = 'output = { key = ["k"], ordered = true, heading = true, fields = { k = "text", v = "text" } }'
COLUMNS = """output = { key = ["k"], pattern = '(?P<k>.{3}).(?P<v>.{5})', fields = { k = "text", v = "decimal" } }"""
DOCUMENT = 'output.format = "json"'
ROTATE = "for n in {}; do test -e log$n && mv log$n log$((n + 1)); done; echo a > log1"


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("echo 100 > out.dat; echo done", "echo 999 > out.dat; echo done", "out.dat:line[1].text is '100'"),
        ("echo 100 > out.dat", "true", "missing from the remake: file[out.dat]"),
        ("echo a", "echo a; : > extra", "extra in the remake: file[extra]"),
        ("echo a; rm data", "echo a", "missing from the remake: file[data]"),
        ("echo a >> data", "rm data", "file[data].kind is 'file' in the original and 'removed'"),
        ("echo a; mkdir empty", "echo a", "file[empty]"),
        ("echo a > f; chmod +x f", "echo a > f", "file[f].permissions is '755'"),
        ("ln -s data link", "ln -s other link", "file[link].target"),
        ("echo a > ../up", "echo b > ../up", "../up:line[1].text"),
        ("echo a > ~/ledger", "echo b > ~/ledger", "~/ledger:line[1].text"),
        ("echo a > ${XDG_CACHE_HOME:?}/c", "true", "file[~/.cache/c]"),
        ("echo a > $TMPDIR/t; echo a", "echo a", "file[$TMPDIR/t]"),
        ("echo a >> o", "echo a > o", "in a second run, on the files that the first left: o: 1 line missing"),
        ("echo a > ~/o", "echo a >> ~/o", "second run"),
        ("echo a >> blank", "echo a > blank", "second run"),
        ("test -e o || echo h > o; echo a >> o", "echo h >> o; echo a >> o", "second run"),
        ("echo a >> o; wc -l < o", "echo a >> o; echo 1", "second run"),
        ("test -e o && cp o o.bak; echo a > o", "test -e o && cp o o.old; echo a > o", "file[o.bak]"),
        ("ln -sf data latest", "ln -s data latest", "left: the original ended with exit status 0"),
        ("mkdir -p o", "mkdir o", "second run"),
        ("test -e o && echo again >&2; echo a > o", "echo a > o", "first left: stderr: 1 line missing"),
        ("echo a >> o", "{ tail -n 1 o; echo a; } > t 2> /dev/null; mv t o", "in run 3 in a row"),
        (ROTATE.format("3 2 1"), ROTATE.format("2 1"), "in run 4 in a row"),
        ("echo a > o", 'test "$(cat o 2>&1 | wc -c)" = 2 || echo a > o', "same size is 'overwritten'"),
        ("mkdir -p d; echo a > d/o", "rm -rf d; mkdir d; echo a > d/o", "beside it is 'kept'"),
        ("echo a > o.csv", "rm -f *.csv; echo a > o.csv", "beside it is 'kept'"),
        ("echo a > shared; chmod 644 shared", "echo a > shared", "file[shared].permissions is '644'"),
        ("echo a; touch o", "echo a; : > o", "'kept' in the original and 'overwritten'"),
        ("test -e o || echo a > o", "echo a > o", "file[o].longer content from before is 'kept'"),
        ("echo a > o", "echo a 1<> o", "'overwritten' in the original and 'kept'"),
        ("echo a", "echo a; for f in *.sh; do test $f = new.sh || : > $f; done", "file[old.sh]"),
        ("cat; echo end", "cat; echo end > /dev/stdout", "loses output"),
        ("cat", "python3 -c 'import sys; sys.stdin.seek(0); print(sys.stdin.read(), end=\"\")'", "stdin is a pipe"),
        ("cat >> o", "{ cat; cat o 2> /dev/null; } > t; mv t o", "'kept, but after the new' in the remake"),
        ("echo a >&2", "echo a > /dev/stderr", "loses output"),
        ("cat", "python3 -c 'import os; os.write(1, os.read(0, os.fstat(0).st_size))'", "stdin is a pipe"),
        ("test -e o && exit 2; echo a > o", "test -e o && exit 1; echo a > o", "second run"),
        ("touch data; echo a", "echo a", "missing from the remake: file[data]"),
        ("test -e o && cp o b; echo a > o", "test -e o && e=1; echo a > o; test $e && cp o b; :", "'backed up'"),
        ("cp private o", "cat private > o", "file[o].permissions is '600'"),
        ("cp -p data o", "cp data o", "file[o].time of modification is 'that of an earlier file'"),
        ("echo a > o; touch -t 200102030000 o", "echo a > o; touch -t 200202030000 o", "is '2001-02-0"),
        ("echo a > o; ln o p", "echo a > o; cp o p", "file[o].hard links is '2'"),
        ("echo a", "echo a; rm -f old*", "extra in the remake: file[old.sh]"),
        ("echo a", "echo a; rm -rf .git", "extra in the remake: file[.git/HEAD]"),
        ("echo a", "echo a; if test -e old.sh; then echo b > old.sh; fi", "extra in the remake: file[old.sh]"),
        ("pwd", "echo /lastro/workspace", "line[1].text"),
        ("echo a > .hidden", "echo b > .hidden", ".hidden:line[1].text"),
        ("echo 'no such account' >&2; exit 1", "echo 'no such Account' >&2; exit 1", "stderr[1].text"),
        ("echo a", "echo a >&2", "stdout: 1 line missing"),
        ("echo a; exit 4", "echo a; exit 8", "exit status 4, and the remake with exit status 8"),
        ("echo a; (sleep 0.2; echo late) &", "echo a", "line[2] ('late')"),
        (r"printf 'a\r\nb'", r"printf 'a\nb\n'", r"line[1].line end is '\r\n' in the original and '\n'"),
        (r"printf '\001\015\012'", r"printf '\001\012'", "offset 1: 0D 0A in the original, 0A in the remake"),
        (r"printf '\377'", r"printf '\\xff'", "offset 0: FF in the original"),
        (r"printf '\357\273\277a'", "printf a", r"\ufeff"),
        ("echo а", "echo a", "U+0430 against U+0061"),  # noqa: RUF001
        ("seq 200", "echo header; seq 200", "stdout: 1 line extra in the remake, at line 1"),
    ],
)
def test_a_difference_in_anything_observable_fails(pair, old, new, words):
    for name, text in {"data": "kept\n", "blank": "", "private": "secret\n", "shared": ""}.items():
        pair.write(name, text)
    (pair.root / "private").chmod(0o600)
    (pair.root / "shared").chmod(0o666)
    pair.write("scenarios/b.json", "{}")  # An error is no evidence in the only scenario.
    assert words in pair.set_up(old, new).diagnosis("fail")
    pair.set_up(old, old).compare("pass")


@pytest.mark.parametrize(
    "old, new, ignored", [("echo a >> o", "echo a > o", "existing_files"), ("cp -p in o", "cp in o", "times")]
)
def test_an_attribute_of_written_files_can_be_left_out(pair, old, new, ignored):
    pair.write("in", "a\n")
    assert pair.set_up(old, new, f'ignore = ["{ignored}"]').compare("pass")["loosenings"]


def test_the_originals_complaint_in_a_second_run_is_no_false_alarm(pair):
    pair.set_up("mkdir o; echo a", "mkdir -p o; echo a").compare("pass")


def test_a_remake_that_ignores_its_input_file_fails(pair):
    pair.set_up('cat "$1"', "cat").replace("lastro.toml", '.sh"', '.sh {input}"')
    assert "the remake read stdin" in pair.diagnosis("fail")


def test_the_input_file_keeps_its_name_and_its_folder(pair):
    pair.write("data/in.txt", "a\n")
    pair.set_up('cat "$1" > "${1%.txt}.out"', 'cat "$1" > "$1.out"', setup={"input_file": "data/in.txt"})
    pair.replace("lastro.toml", '.sh"', '.sh {input}"')
    assert "missing from the remake: file[data/in.out]" in pair.diagnosis("fail")


@pytest.mark.parametrize("new", ["cat > out/r; chmod +x out/r", "mkdir -p out; cat > out/r"])
def test_a_remake_may_not_rely_on_the_folder_or_the_mode_of_a_leftover(pair, new):
    pair.write("out/r", "1\n")
    (pair.root / "out/r").chmod(0o755)
    old = "mkdir -p out; cat > out/r; chmod +x out/r"
    assert "what a run without it writes" in pair.set_up(old, new).diagnosis("fail")
    pair.set_up(old, old).compare("pass")


def test_writing_into_an_outside_folder_that_an_argument_names_is_inconclusive(pair, tmp_path):
    (tmp_path / "outside").mkdir()
    pair.set_up('echo a | tee "$1/o"', 'echo a; echo b > "$1/o"', setup={"arguments": [str(tmp_path / "outside")]})
    assert "outside its own folder" in pair.diagnosis("inconclusive")


@pytest.mark.parametrize("built, source", [("dist/main.js", "src/main.ts"), ("bin/fee", "rewrite/m.c")])
def test_a_build_that_is_older_than_a_source_elsewhere_proves_nothing(pair, need, built, source):
    pair.set_up("echo", f"echo # {built}").write(built, "")
    shutil.copy(need("echo"), pair.root / built)
    os.utime(pair.root / built, (0, 0))
    pair.write("rewrite/test_m.c", "")
    pair.compare("pass")
    pair.write(source, "")
    assert f"{source} is newer" in pair.diagnosis("inconclusive")


def test_an_installed_library_among_the_sources_does_not_make_a_new_recording_stale(pair):
    pair.write("node_modules/a/index.js", "")
    pair.set_up("echo a", "echo a #", 'sources = ["node_modules"]', comparison=RECORDED).record()
    pair.compare("pass")


def test_an_input_file_that_is_a_link_stays_one(pair):
    pair.write("real", "b\na\n")
    (pair.root / "in").symlink_to("real")
    pair.set_up('sort -o "$1" "$1"', 'sort "$1" > t; mv t "$1"', setup={"input_file": "in"})
    pair.replace("lastro.toml", '.sh"', '.sh {input}"')
    assert "file[real]" in pair.diagnosis("fail")


def test_init_warns_of_a_file_outside_that_the_original_would_read(pair):
    pair.write("../rates", "7")
    pair.write("old.sh", "cat ../rates 2> /dev/null || echo 19")
    warnings = pair.json("init", "--original", "sh old.sh", "--remake", "echo 19", "--arguments", "*.txt")["warnings"]
    assert "names ../rates" in str(warnings) and "get *.txt as it is" in str(warnings)


def test_an_argument_too_long_for_a_file_name_is_only_an_argument(pair):
    pair.set_up('echo "$2"', 'echo "$2" # New', setup={"arguments": ["-m", "x" * 300, "y" * 5_000]}).compare("pass")


def test_a_program_sees_its_name_as_the_command_has_it(pair):
    pair.set_up("#!/bin/sh\necho $0", "echo ./old.sh").replace("lastro.toml", "sh old.sh", "./old.sh")
    (pair.root / "old.sh").chmod(0o755)
    pair.compare("pass")


@pytest.mark.parametrize("command", ["./fee", "sh new.sh"])
def test_a_remake_that_is_older_than_its_source_proves_nothing(pair, need, command):
    pair.set_up("echo", "exec ./fee").replace("lastro.toml", "sh new.sh", command)
    shutil.copy(need("echo"), pair.root / "fee")
    pair.compare("pass")
    pair.write("src/main.c", "")
    os.utime(pair.root / "fee", (0, 0))
    assert "src/main.c is newer" in pair.diagnosis("inconclusive")


def test_a_remake_that_removes_the_recordings_fails(pair):
    pair.set_up("echo a", "echo a; rm -rf rec*", comparison=RECORDED).record()
    assert "file[recordings/events.jsonl]" in pair.diagnosis("fail")


def test_a_scenarios_private_file_stays_private(pair):
    pair.write("source", "secret\n")
    (pair.root / "source").chmod(0o600)
    pair.set_up("cp d o", "cat d > o", setup={"files": {"d": "source"}})
    assert "file[o].permissions is '600'" in pair.diagnosis("fail")


def test_files_named_by_the_time_are_no_false_alarm(pair):
    pair.set_up("echo a > log-$(date +%N)", "echo a > log-1", "mask = ['(?<=log-)[0-9]+']").compare("pass")


@pytest.mark.parametrize("start", ["", "test -e flag || exit; "])
def test_appending_is_told_from_overwriting_in_a_large_workspace(pair, monkeypatch, start):
    monkeypatch.setattr(first_run, "QUICK_ENTRIES_MAX", 0)
    pair.write("flag", "")
    assert "second run" in pair.set_up(f"{start}echo a >> o", "echo a > o").diagnosis("fail")


def test_a_file_that_an_earlier_run_left_is_not_the_remakes_work(pair):
    pair.write("out.dat", "100\n")
    pair.set_up("echo 100 > out.dat; cat out.dat", "cat out.dat")
    assert "missing from the remake: file[out.dat]" in pair.diagnosis("fail")


def test_litter_and_the_folders_own_name_make_no_difference(pair):
    pair.set_up("pwd; echo ~; pwd > here", "pwd; echo ~; pwd > here; mkdir __pycache__; date > __pycache__/a.pyc")
    pair.compare("pass")


@pytest.mark.parametrize(
    "layout, old, new, words",
    [
        (ORDERED, "k,v\nA,$10.00\n", "k,v\nA,€10.00\n", "row[A].v is '$10.00'"),
        (ORDERED, "k,v\nA,02134\n", "k,v\nA,2134\n", "row[A].v is '02134'"),
        (ORDERED, "k,v\nA,x\n", 'k,v\nA,"x"\n', """is 'x' in the original and '"x"'"""),
        (ORDERED, "k,v\nA,x\n", "k,v\nA, x\n", "is 'x' in the original and ' x'"),
        (ORDERED, "k,v\nA,x\n", "k,v\nA ,x\n", "row[A].k is 'A'"),
        (ORDERED, "k,v\nA,x\nB,y\nC,z\n", "k,v\nB,y\nC,z\nA,x\n", "row[A].position is 1 in the original and 3"),
        (ORDERED, "k,v\nA,x\nA,x\n", "k,v\nA,x\n", "1 missing from the remake: row[A]"),
        (TABLE, "a,1,x\nTOTAL\n", "TOTAL\na,1,x\n", "line[1].records above is 1 in the original and 0"),
        (TABLE, "a,$10.00,x\n", "a,€10.00,x\n", "row[a].v is '$10.00' in the original and '€10.00'"),
        (TABLE, "a,9007199254740993,x\n", "a,9007199254740992,x\n", "row[a].v"),
        (TABLE, "a,1,x\nb,2,y", "b,2,y\na,1,x\n", "line[last].line end"),
        (TABLE, "a,1,x\r\n", "a,1,x\n", "row[a].line end"),
        (COLUMNS, "abc 12.50\n", "abc|12.50\n", "row[abc].other text"),
        (COLUMNS, "abc 12.50  \n", "abc 12.50\n", "row[abc].other text"),
        (JSON, '{"k":"a","v":{"id":1}}\n', '{"k":"a","v":{"id":"1"}}\n', 'row[a].v.id is 1 in the original and "1"'),
        (JSON, '{"k":"a","v":null}\n', '{"k":"a","v":""}\n', 'is null in the original and ""'),
        (JSON, '{"k":"a","v":null}\n', '{"k":"a"}\n', "is null in the original and absent"),
        (JSON, '{"k":"a","v":true}\n', '{"k":"a","v":"true"}\n', 'is true in the original and "true"'),
        (JSON, '{"k":"a","v":" x "}\n', '{"k":"a","v":"x"}\n', "is ' x ' in the original"),
        (JSON, '{"k":"a","v":1}\n', '{"k":"a","v":1,"w":2}\n', "row[a].w is absent in the original"),
        (JSON, '{"k":1,"v":1}\n', '{"k":"1","v":1}\n', 'row[1].k is 1 in the original and "1"'),
        (JSON, '{"k":"a","v":2}\n', '{"k":"a","v":1,"v":2}\n', "row[a].v is 2"),
        (DOCUMENT, '{"a": [{"b": 1}, {"b": 2}]}', '{"a": [{"b": 1}, {"b": 3}]}', "line[1].a[1].b is 2"),
        (DOCUMENT, "[1, 2]", "[2, 1]", "line[1][0] is 1"),
        (DOCUMENT, "[1.0]", "[1]", "line[1][0] is 1.0"),
        (DOCUMENT, '{"a": []}', '{"a": {}}', "line[1].a is [] in the original and {}"),
        (DOCUMENT, '{"a": NaN}', '{"a": "NaN"}', "line[1].a is NaN"),
        (DOCUMENT, "{}\n{}\n", "{}{}\n", "line[1].text"),
        (DOCUMENT, "[" * 500 + "1" + "]" * 500, "[" * 500 + "2" + "]" * 500, "first differing at character 501"),
        ("", '{"a": 1}', '{"a":1}', '`output.format = "json"` compares its values'),
        ("mask = 'took \\d+'", "took 12 s\n", "s\n", "line[1].text is '<masked> s'"),
        ('ignore = "line_ends"', b"\1\r\n", b"\1\n", "offset 1"),
        ('ignore = "line_ends"', "a\rb\n", "a\nb\n", "line[1].line end"),
        ("mask = ['\\d+:\\d+', '\\d+/\\d+']", "at 12:30\n", "at 12/30\n", "line[1].text"),
        (DOCUMENT, b'["\xe9"]', b'["\\udce9"]', "line[1].text"),
        ('encoding = "utf-16"', "a".encode("utf-16"), "a".encode("utf-16-le"), "offset 0"),
    ],
)
def test_a_layout_explains_a_difference_and_hides_none(pair, layout, old, new, words):
    assert words in pair.printing(old, new, layout).diagnosis("fail")


@pytest.mark.parametrize(
    "line, old, new, loosening",
    [
        (TABLE, 'a,"1,234.5",x\n', "a, 1234.50,x\n", "v is compared by value"),
        (TABLE, "a,$5,x\n", "a,$5.00,x\n", "v is compared by value"),
        (TABLE, 'a,1,"1 High St\nLeeds"\nb,2,y', 'b,2,y\na,1,"1 High St\nLeeds"', "records may come in any order"),
        (TABLE.replace("key", 'ignore = ["note"], key'), "a,1,12:00\n", "a,1,12:01\n", "the field note is not"),
        (TABLE.replace("key", "trim = true, key"), "a,1,x\n", ' a,1,"x "\n', "spaces and quotes"),
        ("output.ordered = false", "a\nb\n", "b\na\n", "lines may come in any order"),
        (JSON, '{"k":"a","v":{"x":true,"y":false}}\n', '{"v": {"y": false, "x": true}, "k": "a"}\n', "JSON is"),
        (DOCUMENT, '{"a":["é"]}\n', '{\n  "a": [\n    "\\u00e9"\n  ]\n}\n', "JSON is compared as values"),
        (f'{DOCUMENT}\noutput.ignore = ["a.at"]', '{"a":[{"at":1,"b":2}]}', '{"a":[{"at":3,"b":2}]}', "a.at is not"),
        (f"{DOCUMENT}\nmask = '(?<=\"at\":) ?\\d+'", '{"at":1,"b":2}', '{"b": 2, "at": 33}', "text that matches"),
        (f"{COLUMNS}\nmask = '^\\w+'", "abc 12.50\n", "xyz 12.5 \n", "text that matches"),
        ("mask = 'took \\d+'", "took 9 s\n", "took 12 s\n", "text that matches 'took \\d+'"),
        ("mask = '^DEBUG.*\\n'", "a\nDEBUG 1\nb\n", "a\nb\n", "text that matches"),
        ('ignore = "line_ends"', "\ufeffa\r\nb", "a\nb\n", "line ends and a byte-order mark"),
    ],
)
def test_one_line_loosens_one_thing_and_is_reported(pair, line, old, new, loosening):
    pair.printing(old, new).compare("fail")
    assert loosening in "\n".join(pair.printing(old, new, line).compare("pass")["loosenings"])
    pair.printing(old, f"{new}\nmore\n", line).compare("fail")


@pytest.mark.parametrize(
    "line, new",
    [
        ('ignore = "stderr"', "echo a > f; echo hm >&2"),
        ('ignore = "permissions"', "echo a > f; chmod 600 f"),
        ('ignore_files = "*.log"', "echo a > f; date > run.log"),
        ('ignore_files = "logs"', "echo a > f; mkdir -p logs; date > logs/run"),
        ('files.f = { trim = true, fields.x = "text" }', "echo ' a' > f"),
    ],
)
def test_one_line_loosens_stderr_or_files_too(pair, line, new):
    pair.set_up("echo a > f", new).compare("fail")
    assert len(pair.set_up("echo a > f", new, line).compare("pass")["loosenings"]) == 1


def test_loosenings_are_shown_wherever_a_pass_is(pair):
    pair.set_up("echo a", "echo a", 'ignore = "stderr"')
    for words in (["compare"], ["compare", "scenarios"], ["check"]):
        assert "loosened: stderr is not compared" in pair.call(*words)[1]
    pair.json("report", "--out", "page.html")
    assert "loosened: stderr is not compared" in (pair.root / "page.html").read_text()


def test_a_written_file_has_a_layout_and_can_be_measured(pair):
    layout = '[engines.old.files."*.DAT"]\nrecord = "account"\nencoding = "cp037"\nkey = ["id"]\n'
    layout += 'fields = { id = "text", sum = "decimal" }'
    for name, text in (("old", "A,1.50\nB,2\n"), ("new", "B,2.0\nA,1.51\n")):
        (pair.root / name).write_bytes(text.encode("cp037"))
    pair.set_up("cp old OUT.DAT", "cp new OUT.DAT", layout, measure={"sum": "total('account.sum')"})
    found = pair.compare("fail")
    assert (found["measures"]["sum"]["original"], found["measures"]["sum"]["remake"]) == (3.5, 3.51)
    assert [each["what"] for each in found["records"]["OUT.DAT:account"]["changed"]] == ["OUT.DAT:account[A].sum"]


def test_each_side_may_have_a_layout_or_an_encoding_of_its_own(pair):
    own = 'output = { format = "json", key = ["k"], fields = { k = "text", v = "decimal" } }'
    assert "its own layout" in str(
        pair.printing("abc 12.50\n", '{"k": "abc", "v": 12.5}\n', COLUMNS, remake=own).compare("pass")
    )
    pair.printing("abc 12.50\n", '{"k": "abc", "v": 12.6}\n', COLUMNS, remake=own).compare("fail")
    pair.printing("é".encode("cp1252"), "é", 'encoding = "cp1252"').compare("fail")
    pair.printing("é".encode("cp1252"), "é", 'encoding = "cp1252"', remake='encoding = "utf-8"').compare("pass")


def test_the_diff_is_aligned_and_shows_what_is_invisible(pair):
    pair.printing("a\nb \nc\td\ne\nf\n", "a\nb\nc d\nnew\ne\nf")
    assert pair.compare("fail")["records"]["line"]["diff"] == [
        "  1 | a",
        "- 2 | b·",
        "+ 2 | b",
        "- 3 | c\\td",
        "+ 3 | c d",
        "+ 4 | new",
        "  4 | e",
        "- 5 | f\\n",
        "+ 6 | f (no line end)",
    ]


def test_a_programs_text_stays_text_on_the_page(pair):
    pair.printing("<script>alert(1)</script>\n", "b\n").compare("fail", "--html", "page.html")
    assert "<script>" not in (pair.root / "page.html").read_text()


def test_a_recording_keeps_its_bytes_through_gits_conversion_and_a_new_layout(pair):
    pair.printing(b"a,1.0,\xff\r\n", b"a,1.0,\xff\r\n", comparison=RECORDED).record()
    trace = pair.root / "recordings/a/events.jsonl"
    trace.write_bytes(trace.read_bytes().replace(b"\n", b"\r\n"))
    pair.compare("pass")
    (pair.root / "new.out").write_bytes(b"a,1,\xff\r\n")
    pair.compare("fail")
    pair.replace("lastro.toml", 'run = "sh old.sh"', f'run = "sh old.sh"\n{TABLE}')
    pair.edit(FIRST, measure={"v": "total('row.v')"})
    assert pair.compare("pass")["measures"]["v"]["original"] == 1
    assert pair.record()["status"] == "kept"


def test_nothing_speaks_of_tuning_seed_or_time(pair):
    pair.set_up("echo a", "echo b", comparison=RECORDED, measure={"n": "count('line')"})
    said = [pair.call("compare")[1], pair.call("lab", "run")[1]]
    pair.record()
    said += [pair.call(*words)[1] for words in (["compare", "--html", "page.html"], ["check"], ["next"])]
    text = ("".join(said) + (pair.root / "page.html").read_text()).replace(str(pair.root), "")
    assert not re.search(r"(?i)tuning|seed|production|\btime|tick", text)


def test_totals_stay_exact_past_2_to_the_53(pair):
    rows = "a,9007199254740992.{},x\nb,1.01,y\n"
    total = "9007199254740993.03"
    checks = {"measure": {"v": "total('row.v')"}, "assert": [f"v == {total}", "v > 9007199254740993.02"]}
    pair.printing(rows.format("01"), rows.format("02"), TABLE, **checks)
    status, printed, _ = pair.call("lab", "run", FIRST, "--json")
    assert status == 0 and json.loads(printed, parse_float=str)["measures"] == {"v": total}
    assert total in (pair.root / "runs/a/result.json").read_text()
    assert "v is 0.01 higher in the remake (9007199254740993.03 against 9007199254740993.02" in pair.diagnosis("fail")


def with_python_remake(pair, original, remake, **scenario):
    pair.set_up(original, "", **scenario).write("new.py", remake)
    pair.replace("lastro.toml", "sh new.sh", "python3 new.py")
    return pair


def test_an_order_that_is_right_only_by_chance_fails(pair, monkeypatch):
    """The remake imitates a set whose order is right in the first run, by a counter that outlives its folder."""
    monkeypatch.setenv("COUNTER", str(counter := pair.root.parent / "counter"))
    order = "import os\nnames = sorted(set('ab'), reverse=os.path.exists(os.environ['COUNTER']))\n"
    with_python_remake(pair, "echo a b", f"{order}open(os.environ['COUNTER'], 'w').close()\nprint(*names)")
    assert "whose output varies" in pair.diagnosis("fail")
    counter.unlink()
    with_python_remake(pair, "echo a b", "print(*sorted(set('ab')))").compare("pass")


@pytest.mark.parametrize("size", ["len(os.read(0, 10**6))", "os.fstat(0).st_size"])
def test_a_remake_that_gets_all_of_its_input_only_from_a_file_fails(pair, size):
    with_python_remake(pair, "echo $(wc -c)", f"import os\nprint({size})", setup={"input": ["x" * 99] * 3000})
    assert "stdin is a pipe" in pair.diagnosis("fail")


def test_a_variable_for_a_home_folder_is_not_set_unless_the_user_has_set_it(pair, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    programs = "echo a > ~/.config/app", "echo a > ${XDG_CONFIG_HOME:-$HOME}/app"
    assert "file[~/.config/app]" in pair.set_up(*programs).diagnosis("fail")
