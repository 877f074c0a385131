"""The .tai scripts: their syntax, includes and export."""

import json
import random
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from pipeline_tools import assert_damage_is_handled, exported, opened, put, report_of

from lastro.originals.empire_earth.archives import pk01
from lastro.originals.empire_earth.archives.ssa import Ssa
from lastro.originals.empire_earth.scripts.flattening import StateMachine
from lastro.originals.empire_earth.scripts.graph import as_dot
from lastro.originals.empire_earth.scripts.samples import samples
from lastro.pipelines import validate

BASE = b"Idle { CanISeeEnemy true(CheckRange)  AmIUnderAttack true(UnderAttack)\r\n UnitHasGoal true(ReacquireGoal) }"
DERIVED = (
    b'#include("Base.tai")\r\n'
    b"Idle { CanISeeEnemy true(RunFromAttacker)  AmIUnderAttack remove()\r\n allof(CanFlee,IsAnimal) true(FleeDanger) }"
)


def flattened(folder, text):
    transitions = StateMachine(opened(folder, "main.tai", text)).transitions
    return [(each.rule, "+".join(each.triggers), each.outcome, each.target) for each in transitions]


def test_a_script_replaces_removes_and_adds_rules_and_each_names_its_source(tmp_path):
    manifest, out = exported(tmp_path, {"AI/bASE.TAI": BASE, "AI/Deer.tai": DERIVED})
    assert [(each.identical, each.opaque_bytes, each.warnings) for each in manifest.files] == [(True, 0, [])] * 2
    assert manifest.counts == {"scripts": 2, "transitions": 6}
    document = json.loads((out / "ai/deer.tai.json").read_bytes())
    assert [list(each.values()) for each in document["transitions"]] == [
        ["Idle", 1, "single", ["CanISeeEnemy"], True, "RunFromAttacker", "AI/Deer.tai", 2],
        ["Idle", 2, "single", ["UnitHasGoal"], True, "ReacquireGoal", "AI/bASE.TAI", 2],
        ["Idle", 3, "allof", ["CanFlee", "IsAnimal"], True, "FleeDanger", "AI/Deer.tai", 3],
    ]
    assert document["states"] == ["Idle", "RunFromAttacker", "ReacquireGoal", "FleeDanger"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"S{A false(X) true(Y)}", [(1, "A", False, "X"), (1, "A", True, "Y")]),
        (b"S{A true(X) false(Y) B true(X)} S{A false(Z)}", [(1, "A", False, "Z"), (2, "B", True, "X")]),
        (b"S{A true(X) B true(X) A remove() A true(Y)}", [(1, "B", True, "X"), (2, "A", True, "Y")]),
        (b"S{anyof(A,B) true(X) anyof(A,B) true(Y) A remove()}", [(1, "A+B", True, "X"), (2, "A+B", True, "Y")]),
        (b"S{allof(A) true(X) A true(Y)}", [(1, "A", True, "X"), (2, "A", True, "Y")]),
        (b"S{AnyOf(A) True(X) A true(Y)}", [(1, "A", True, "Y")]),
        (b"S{A true(X)} T{A remove()}", [(1, "A", True, "X")]),
        (b"S{/ B true(Y) }\nA true(X)}//", [(1, "A", True, "X")]),
    ],
)
def test_flattening(tmp_path, text, expected):
    assert flattened(tmp_path, text) == expected


def test_an_include_is_expanded_where_it_stands_and_each_time(tmp_path):
    put(tmp_path, {"part.inc": b"S{A true(Theirs) allof(A,B) true(X)}"})
    assert flattened(tmp_path, b'#include("Part.inc") S{A true(Ours)} #include("part.inc")') == [
        (1, "A", True, "Theirs"),
        (2, "A+B", True, "X"),
        (3, "A+B", True, "X"),
    ]


def test_a_packed_script_includes_the_loose_file_that_overrides_a_member(tmp_path):
    members = {b"unit ai scripts\\deer.tai": pk01.pack(DERIVED), b"unit ai scripts\\base.tai": pk01.pack(BASE)}
    loose = "Data/Unit AI Scripts/Base.tai"
    _, out = exported(tmp_path, {"Data/data.ssa": Ssa().pack(members, None, {}), loose: b"Dead { CanFlee true(Idle) }"})
    transitions = json.loads((out / "data/unit ai scripts/deer.tai.json").read_bytes())["transitions"]
    assert [each["file"] for each in transitions] == ["Data/data.ssa/unit ai scripts/deer.tai"] * 2 + [loose]


def test_idle_exists_in_an_empty_script(tmp_path):
    assert StateMachine(opened(tmp_path, "empty.tai", b"")).states == ["Idle"]


@pytest.mark.parametrize("seed", range(20))
def test_any_spacing_is_written_back_and_changes_only_the_lines(tmp_path, seed):
    generator = random.Random(seed)
    newline = generator.choice([b"\r\n", b"\n", b"\r"])
    gaps = [b" ", b"\t", newline, b'// { "\xe9' + newline, b"/ x" + newline]
    words = b"S { anyof ( A , B ) true ( X ) false ( Y ) Last true ( Z ) }".split()
    text = generator.choice([b"", b"\xef\xbb\xbf"]) + b"".join(generator.choice(gaps) + word for word in words)
    text += generator.choice([b"", newline, b"// no newline", b"\x1a"])
    assert report_of(tmp_path, "main.tai", text).identical
    assert flattened(tmp_path, text) == [(1, "A+B", True, "X"), (1, "A+B", False, "Y"), (2, "Last", True, "Z")]
    last = StateMachine(opened(tmp_path, "main.tai", text)).transitions[-1]
    assert last.line == 1 + text.partition(b"Last")[0].count(newline)


def test_a_changed_token_alters_only_its_bytes(tmp_path):
    file = opened(tmp_path, "base.tai", BASE)
    assert file.parsed.fields.name_at(BASE.index(b"CheckRange")) == "items[0].rules[0].true.target"
    file.value.rules[0].targets["true"].text = b"Dead"
    assert file.pipeline.write(file.value) == BASE.replace(b"CheckRange", b"Dead")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"S {\r\n A true(X", "at offset 14 (line 2): expected `)`, but found the end of the file"),
        (b"S {\n\nA maybe(X) }", "at offset 7 (line 3): expected `true`, `false` or `remove`, but found `maybe`"),
        (b"S { allof(A,B) remove() }", "expected `true` or `false`, but found `remove`"),
        (b"S { allof(anyof(A)) true(X) }", "expected `,` or `)`, but found `(`"),
        (b"S { A true(X) true(Y) }", "expected one `true` in a rule"),
        (b'#include("a.tai)\n', "expected a file's name in double quotes"),
        (b"\x01", "expected a state's name or `#include`, but found `\\x01`"),
        ("S {}".encode("utf-16"), "expected text saved as ANSI or UTF-8, but found UTF-16"),
        (b" " * (2**20 + 1), "expected a script of at most 1,048,576 bytes"),
    ],
    ids=range(9),
)
def test_a_syntax_error_gives_its_position(tmp_path, text, message):
    assert message in report_of(tmp_path, "bad.tai", text).error


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (b'#include("A.tai")', "b.tai line 1 -> 'A.tai': the includes form a cycle"),
        (b"S {", "'b.tai': at offset 3 (line 1): expected a trigger's name"),
    ],
)
def test_a_fault_in_an_include_is_named_with_the_chain(tmp_path, second, message):
    report = validate(put(tmp_path, {"a.tai": b'\n#include("b.tai")', "b.tai": second})).files[0]
    assert report.error.startswith(f"a.tai line 2 -> {message}")


def test_a_semicolon_may_follow_an_include_and_a_missing_one_is_skipped_with_a_warning(tmp_path):
    priest = b'#include("Base.tai") ;\r\nDead { CanFlee true(Land) }\r\n#include("Gone.tai");'
    manifest, out = exported(
        tmp_path, {"apollo.tai": b'#include("priest.tai")', "base.tai": BASE, "priest.tai": priest}
    )
    warning = "priest.tai line 3 -> 'Gone.tai': the included file is missing, so it is skipped"
    assert [each.warnings for each in manifest.files] == [[f"apollo.tai line 1 -> {warning}"], [], [warning]]
    assert (manifest.verdict, manifest.counts["transitions"]) == ("pass", 4 + 3 + 4)
    assert json.loads((out / "priest.tai.json").read_bytes())["missing_includes"] == ["Gone.tai"]


@pytest.mark.parametrize(("depth", "copies", "message"), [(40, 1, "nest at most 32"), (25, 2, "expand to over")])
def test_includes_are_limited(tmp_path, depth, copies, message):
    files = {f"{index}.tai": f'#include("{index + 1}.tai")'.encode() * copies for index in range(depth)}
    put(tmp_path, files | {f"{depth}.tai": b"Idle {}" * 100})
    assert message in validate(tmp_path / "0.tai").files[0].error


def test_unknown_names_and_idle_removals_are_only_warned_of(tmp_path):
    text = b"Idle { InitalObstacleDetected true(Zzz)\nCanISeeEnemi true(Zzz) CanFlee remove() }"
    report = report_of(tmp_path, "a.tai", text)
    assert report.ok
    assert report.warnings == [
        "line 2: Idle has no rule for CanFlee to remove",
        "line 1: Zzz is not a known state",
        "line 2: CanISeeEnemi is not a known trigger; did you mean CanISeeEnemy?",
    ]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_text_as_text(tmp_path):
    title = 'a" ] \\N <b>&amp;\\'
    graph = as_dot(StateMachine(opened(tmp_path, "a.tai", b"node { anyof(A,B) false(graph) }")), title)
    picture = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, check=True).stdout
    texts = {each.text for each in ElementTree.fromstring(picture).findall(".//{*}text")}
    assert texts == {title, "Idle", "node", "graph", "1. not anyof(A, B)"}


def test_the_full_samples_are_valid(tmp_path):
    summary = validate(put(tmp_path, samples(np.random.default_rng(1), is_full=True)))
    assert (summary.verdict, summary.counts["scripts"]) == ("pass", 58)
    assert not any(each.warnings for each in summary.files)


def test_damage_is_handled(tmp_path):
    assert_damage_is_handled(tmp_path, "a.tai", BASE + b"// A comment.\r\nDead { anyof(A,B) true(C) false(D) }")
