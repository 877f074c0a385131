"""`lastro compare` and `lastro demo`, as a user runs them."""

import base64
import json
import shutil
import subprocess
import sysconfig
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from fault_injection import (
    RECORDINGS,
    displaced,
    each_event,
    header,
    read_trace_lines,
    scenario_of,
    write_trace_lines,
)

WALK = "spearman-walks-east"
HOSTILE = '</svg><script>alert("$x$")</script>[bold]\x1b[2J'


def lastro(*arguments):
    command = shutil.which("lastro", path=sysconfig.get_path("scripts"))
    done = subprocess.run([command, *map(str, arguments)], capture_output=True, text=True, timeout=300)
    assert "Traceback" not in done.stderr
    return done


def test_live_runs_can_be_kept_and_serve_as_recordings():
    live = ["compare", scenario_of(WALK), "--tuning", "tournament", "--seeds", 2, "--json"]
    first = lastro(*live, "--original", "Epochal", "--set", "units.Spearman.speed_tiles_per_s=0.576", "--out", "kept")
    again = lastro(*live, "--original", "kept/original", "--remake", "kept/remake")
    assert (first.returncode, again.returncode) == (1, 1)
    assert json.loads(first.stdout)["diagnosis"] == json.loads(again.stdout)["diagnosis"]
    assert "4.0% slower throughout" in first.stdout


def test_a_folder_gives_a_table_worst_first_and_the_worst_status():
    Path("cases").mkdir()
    for name, factor in (("same", 1), ("slow", 0.9), ("slowest", 0.5), ("unrecorded", None)):
        Path(f"cases/{name}.json").write_text(json.dumps(json.loads(scenario_of(WALK).read_text()) | {"name": name}))
        write_trace_lines(f"old/{name}", read_trace_lines(RECORDINGS / WALK))
        if factor:
            write_trace_lines(
                f"new/{name}", displaced(lambda x, y, by=factor: (x * by, y))(read_trace_lines(RECORDINGS / WALK))
            )
    done = lastro("compare", "cases", "--original", "old", "--remake", "new")
    assert done.returncode == 1
    assert [line.split()[1] for line in done.stdout.splitlines()[-5:-1]] == ["slowest", "slow", "unrecorded", "same"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--original", "epochl"], "did you mean 'epochal'"),
        (["--original", "."], "contains no events.jsonl"),
        (["--original", RECORDINGS, "--remake", RECORDINGS, "--set", "a=1"], "a recording cannot be tuned"),
        (["--original", RECORDINGS, "--html", "case.json"], "end it in .html"),
        (["--original", RECORDINGS, "--seeds", "many"], "names no seeds"),
    ],
)
def test_bad_options_get_one_message(options, cause):
    done = lastro("compare", scenario_of(WALK), *options, "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (2, "bad_input")
    assert cause in done.stderr


def test_the_page_is_self_contained_and_a_traces_text_stays_text():
    lines = each_event(lambda line: {"tag": HOSTILE})(
        header(engine_version=HOSTILE)(read_trace_lines(RECORDINGS / WALK))
    )
    sides = [
        "--original",
        write_trace_lines("old", lines),
        "--remake",
        write_trace_lines("new", displaced(lambda x, y: (x, y + 2))(lines)),
    ]
    done = lastro("compare", scenario_of(WALK), *sides, "--html", "page.html")
    assert "\x1b" not in done.stdout
    assert "[bold]" in done.stdout
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        texts.append,
    )
    parser.feed(Path("page.html").read_text(encoding="utf-8"))
    assert not {"script", "link", "iframe", "svg"} & {tag for tag, _ in tags}
    assert f"path of {HOSTILE}: the remake is offset by (0, 2)" in texts
    (source,) = [attributes["src"] for _, attributes in tags if "src" in attributes]
    picture = ElementTree.fromstring(base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")))
    assert HOSTILE[:30] in "".join(picture.itertext())
    assert not [element for element in picture.iter() if element.tag.endswith("script")]
