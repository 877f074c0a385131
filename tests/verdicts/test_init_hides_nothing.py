"""After `lastro init` alone, any change to what a program leaves fails the comparison."""

import json
import random
import re
import shutil
import sys
import tomllib

import pytest

from lastro.core.engine_settings import EngineEntry
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.program_output import ProgramOutput
from lastro.loop.setup import nondeterminism

CASES = 30
CELLS = [
    "",
    " ",
    "0",
    "007",
    "2.50",
    "-1",
    "1e3",
    "$10.00",
    "€10.00",
    "2024-02-29",
    "é",
    "a b",
    '"q"',
    '"x,y"',
    '"a\nb"',
]
SCALARS = [None, True, False, 0, 1, 1.0, 2.5, -1, "", "1", "null", "true", " x", "é", [], {}]


def text(rng):
    words = ["total", "1.50", "é", " ", "\t", "\f", ",", "007"]
    return [("".join(rng.choices(words, k=rng.randint(0, 5))) + rng.choice(["\n", "\r\n"])) for _ in range(4)]


def table(rng):
    end, keys = (
        rng.choice(["\n", "\r\n"]),
        rng.choice([["A", "B", "C", "D"], ["A", "A", "B", "B"], ["1", "01", "2", "3"]]),
    )
    rows = [",".join([key, *rng.choices(CELLS, k=2)]) for key in keys]
    return [row + end for row in ("id,price,note", *rows, *["TOTAL 4"] * rng.randint(0, 1))]


def value(rng, depth=2):
    if depth and rng.random() < 0.4:
        return rng.choice([[value(rng, depth - 1), value(rng, depth - 1)], {"x": value(rng, depth - 1), "y": 1}])
    return rng.choice(SCALARS)


def json_lines(rng):
    return [json.dumps({"id": key, "v": value(rng)}, separators=(",", ":")) + "\n" for key in "ABC"]


def document(rng):
    return json.dumps({"rows": [value(rng) for _ in range(3)], "n": 3}, indent=1).splitlines(keepends=True)


def binary(rng):
    return [bytes(rng.choices([0, 1, 10, 13, 32, 44, 65, 128, 255], k=4)) for _ in range(4)]


KINDS = {each.__name__: each for each in (text, table, json_lines, document, binary)}


def as_bytes(rows):
    return b"".join(row if isinstance(row, bytes) else row.encode() for row in rows)


def mutations(rng, rows):
    """One byte, one field, one row or the order."""
    whole, at = as_bytes(rows), rng.randrange(len(rows))
    place, byte = rng.randrange(len(whole)), bytes([rng.choice(b' 0.,"\r\n\0a\xff')])
    yield from (whole[:place] + middle + whole[place + skip :] for middle, skip in ((byte, 1), (byte, 0), (b"", 1)))
    yield whole[:-1]
    found = rng.choice(list(re.finditer(rb'"[^"]*"|[^,:\s\[\]{}]+', whole)) or [re.match(b"", whole)])
    field = rng.choice(
        [b"0" + found[0], found[0] + b"0", found[0] + b" ", b'"%s"' % found[0], found[0].strip(b'"'), b"null"]
    )
    yield whole[: found.start()] + field + whole[found.end() :]
    yield as_bytes(rows[:at] + rows[at + 1 :])
    yield as_bytes(rows[: at + 1] + rows[at:])
    yield as_bytes(rng.sample(rows, len(rows)))


def json_values(content):
    """What JSON's spaces and the order of its keys leave unchanged, as Python's own parser reads it."""

    def read(part):
        return json.loads(
            part,
            parse_float=lambda x: (x,),
            parse_int=lambda x: (x,),
            object_pairs_hook=lambda x: {"": sorted(x, key=lambda pair: pair[0])},
        )

    for parts in ([content], content.splitlines()):
        try:
            return [read(part.decode()) for part in parts]
        except ValueError:
            continue
    return content


@pytest.mark.parametrize("place", ["stdout", "file"])
@pytest.mark.parametrize("kind", KINDS)
def test_no_change_passes_and_no_change_at_all_does(pair, kind, place):
    target = {"stdout": "", "file": " > out.dat"}[place]
    for seed in range(CASES if place == "stdout" else CASES // 3):
        rng = random.Random(f"{kind} {place} {seed}")
        rows = KINDS[kind](rng)
        for path in pair.root.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name in ("old", "new"):
            (pair.root / name).write_bytes(as_bytes(rows))
        pair.json("init", "--original", f"sh -c 'cat old{target}'", "--remake", f"sh -c 'cat new{target}'")
        assert pair.call("compare")[0] == 0, seed
        for changed in {each for each in mutations(rng, rows) if each != as_bytes(rows)}:
            if kind in ("json_lines", "document") and json_values(changed) == json_values(as_bytes(rows)):
                continue
            (pair.root / "new").write_bytes(changed)
            assert pair.call("compare")[0] == 1, (seed, as_bytes(rows), changed)


def test_a_program_that_takes_only_arguments_gets_them_in_its_scenario(pair):
    pair.json("init", "--original", "echo", "--remake", "printf '%s\\n'", "--arguments", "'a b' | c")
    assert json.loads((pair.root / "scenarios/first.json").read_text())["setup"] == {"arguments": ["a b", "|", "c"]}
    pair.json("compare", status=1)


def test_a_time_that_the_original_sets_anew_in_each_run_gets_a_suggestion(pair):
    pair.write(
        "old.sh", f"echo >> '{pair.root.parent}/n'; echo a > o; touch -t 200$(wc -l < '{pair.root.parent}/n')01010000 o"
    )
    assert pair.json("init", "--original", "sh old.sh", "--remake", "true")["suggestions"] == ['ignore = ["times"]']


def test_the_layout_names_fields_and_guesses_no_loosening(pair):
    pair.write("old.sh", r"""printf 'id,sum,due\nA,1.50,2024-02-29\n'; echo '{"a": [1]}' > out.json""")
    pair.json("init", "--original", "sh old.sh", "--remake", "true")
    entry = tomllib.loads((pair.root / "lastro.toml").read_text())["engines"]["original"]
    fields = dict.fromkeys(["id", "sum", "due"], "text")
    assert entry["output"] == {"format": "csv", "heading": True, "key": ["id"], "ordered": True, "fields": fields}
    assert entry["files"]["out.json"]["format"] == "json"


@pytest.mark.parametrize(
    "program, line",
    [
        ("echo id,sum,at; echo A,5,$(date +%N)", 'output.ignore = ["at"]'),
        (
            'echo "{\\"a\\": [{\\"at\\": 1$(date +%N)}], \\"sum\\": 5}" | tr , "\\n" | sed "1s/$/,/"',
            'output.ignore = ["a.at"]',
        ),
        ("echo run at $(date +%T.%N), sum 5", r"mask = ['\d+:\d+:\d+\.\d+']"),
        ("echo 5 rows, took $(date +%N) ns", r"mask = ['(?<= rows, took )\d+(?= ns)']"),
        ("echo 5; echo pid $$ >&2", r"mask = ['(?<=pid )\d+(?=\r?$)']"),
        ("echo due 1:2:3:5; echo at $(date +%T:%N)", r"mask = ['(?<=at )\d+:\d+:\d+:\d+(?=\r?$)']"),
        ("echo id,v; echo A,5; echo B,7; echo AT,$(date +%N)", r"mask = ['(?<=AT,)\d+(?=\r?$)']"),
        ("echo 1,5; echo 2,$(date +%N)", r"mask = ['(?<=^2,)\d+(?=\r?$)']"),
        ("echo 5 > out-$$.csv", r"mask = ['(?<=out-)\d(?:[\d_.:T-]*\d)?(?=\.csv)']"),
        ("echo 5; mktemp out-XXXXXXXXXXXX.csv > /dev/null", r"mask = ['(?<=out-)[\w.:-]+(?=\.csv)']"),
        ("echo 5; seq 10 49 | shuf", "output.ordered = false"),
    ],
)
def test_where_the_original_varies_the_line_to_add_is_printed_and_works(pair, program, line):
    pair.write("old.sh", program)
    pair.write("new.sh", program)
    printed = pair.call("init", "--original", "sh old.sh", "--remake", "sh new.sh")[1]
    assert f"\n    {line}\n" in printed
    pair.json("compare", status=1)
    pair.replace("lastro.toml", 'run = "sh old.sh"', f'run = "sh old.sh"\n{line}')
    pair.json("compare")
    pair.replace("new.sh", "5", "6")
    pair.json("compare", status=1)


def test_no_mask_is_suggested_that_would_hide_an_amount(pair):
    pair.write("old.sh", "echo 12.5; date +%s.%N > started")
    done = pair.json("init", "--original", "sh old.sh", "--remake", "sh old.sh")
    assert done["suggestions"] == ["ignore_files = ['started']"]


def test_the_mask_for_a_uuid_does_not_count_on_a_group_of_digits():
    uuids = [f"{start}-1234-4abc-8def-0123456789ab" for start in ("0a1b2c3d", "9f8e7d6c")]
    first, second = (ProgramOutput(0, f"batch {each}\n".encode()) for each in uuids)
    (line,) = nondeterminism.suggest_loosenings(first, second, OutputReader(EngineEntry(run=["true"])))
    assert re.fullmatch(tomllib.loads(line)["mask"][0], "12345678-abcd-4000-a000-ffffffffffff")


def test_a_clock_in_seconds_is_seen(pair, monkeypatch):
    monkeypatch.setattr(nondeterminism, "RUN_INTERVAL_S", 1.05)
    assert pair.json("init", "--original", "date +%T", "--remake", "date +%T")["suggestions"] == [
        r"mask = ['\d+:\d+:\d+']"
    ]


def test_the_modules_that_only_the_original_runs_become_its_sources(pair):
    for name, text in {
        "old.py": "import core, common",
        "new.py": "import common",
        "core.py": "print(1)",
        "common.py": "",
    }.items():
        pair.write(name, text)
    warnings = pair.json("init", "--original", f"'{sys.executable}' old.py", "--remake", f"'{sys.executable}' new.py")[
        "warnings"
    ]
    assert any("both programs run common.py" in each for each in warnings)
    pair.write("new.py", "import core")
    assert "lacks core.py" in pair.json("compare", status=1)["notes"][-1]
