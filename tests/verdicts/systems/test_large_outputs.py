"""Setting aside the records that both sides have changes no verdict, and a large output survives its recording."""

import json
from pathlib import Path
from random import Random

import pytest
from program_pair import RECORDED

from lastro.compare.gaps.record_differences import DifferenceCollector
from lastro.compare.plain_programs import stream_comparer
from lastro.compare.plain_programs.sides import Loosenings
from lastro.core.engine_settings import EngineEntry
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.trace import file as trace_file

FIELDS = {"k": "text", "v": "decimal", "d": "date"}
LAYOUTS = {
    "csv": ({"fields": FIELDS, "heading": True}, "{},{},{}\n".format),
    "pattern": ({"fields": FIELDS, "pattern": "(?P<k>.{4})(?P<v>.{6})(?P<d>.*)"}, "{:4}{:>6}{}\n".format),
    "json": (
        {"fields": FIELDS, "format": "json"},
        lambda *cells: json.dumps(dict(zip(FIELDS, cells, strict=True))) + "\n",
    ),
    "copybook": ({"copybook": "a.cpy", "framing": "fixed"}, "{:4}{:>6}{:10}".format),
}
ODD_LINES = ["total\n", "\n", "q,1,2024-01-01\r", '"a\n', 'b",1,\n', "[\n", "]\n", "\ufeff", "z,1,2024-01-01"]


def draw_outputs(random, write):
    values, days = ["1.5", "1.50", "7", "x", ""], ["2024-02-29", "2023-02-29", "2024-01-31"]
    lines = [write(f"k{random.randrange(40)}", random.choice(values), random.choice(days)) for _ in range(30)]
    for _ in range(random.choice([0, 1, 4])):
        lines.insert(random.randrange(len(lines)), random.choice(ODD_LINES))
    other = list(lines)
    for _ in range(random.choice([1, 1, 3])):
        line = other.pop(random.randrange(len(other)))
        changed = random.choice([line, line, line, line.replace("1.5", "1.50"), line.replace("7", "8"), line * 2, ""])
        other.insert(random.randrange(len(other)), changed)
    return ["".join(each).encode() for each in (lines, other)]


def differences(entry, contents, folder):
    layout, collectors = OutputReader(entry, folder).stdout, [DifferenceCollector(each, ()) for each in ("row", "line")]
    stream_comparer.StreamComparer("stdout", [layout] * 2, ["utf-8"] * 2, Loosenings([entry] * 2)).compare(
        contents, *collectors
    )
    rows, lines = (each.finish() for each in collectors)
    # Which of two records has moved is arbitrary.
    changes = {name: count for name, count in rows.by_field.items() if name != "position"}
    counts = rows.original, rows.remake, rows.counts["missing"], rows.counts["extra"]
    return counts, changes, rows.within, lines.within


@pytest.mark.parametrize("is_ordered", [False, True])
@pytest.mark.parametrize("kind", LAYOUTS)
def test_the_same_differences_are_found_with_and_without_parsing_every_record(tmp_path, monkeypatch, kind, is_ordered):
    (tmp_path / "a.cpy").write_text("01 A. 05 K PIC X(4). 05 V PIC X(6). 05 D PIC X(10).")
    settings, write = LAYOUTS[kind]
    entry = EngineEntry.model_validate({"run": "a", "output": {**settings, "key": ["k"], "ordered": is_ordered}})
    for seed in range(100):
        contents = draw_outputs(Random(seed), write)
        monkeypatch.setattr(stream_comparer, "REDUCED_BYTES_MIN", 2**20)
        expected = differences(entry, contents, tmp_path)
        monkeypatch.setattr(stream_comparer, "REDUCED_BYTES_MIN", 0)
        assert differences(entry, contents, tmp_path) == expected, seed


def test_an_output_in_parts_is_read_back_whole_and_checked(pair, monkeypatch):
    monkeypatch.setattr(trace_file, "PART_BYTES", 16)
    content = "é".encode() * 20 + b"\xff\r\n" * 20
    pair.printing(content, content, comparison=RECORDED).record()
    pair.compare("pass")
    lines = Path("recordings/a/events.jsonl").read_text().splitlines(keepends=True)
    pair.write("recordings/a/events.jsonl", "".join(lines[:-3] + lines[-2:]))
    assert "edited or damaged" in pair.diagnosis("inconclusive")


def test_too_many_differing_lines_are_never_a_pass(pair, monkeypatch):
    monkeypatch.setattr(stream_comparer, "PARSED_LINES_MAX", 2)
    assert "first differs at offset 4" in pair.printing("a\nb\nc\n", "a\nb\nd\n").diagnosis("fail")
    pair.printing("a\nb\nc\n", "a\nb\nd\n", "mask = ['x']").compare("inconclusive")
