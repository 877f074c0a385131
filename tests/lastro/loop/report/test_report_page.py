"""`lastro report`, run as a user runs it, and its page as Chromium shows it."""

import json
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from lastro.compare.comparison import Comparison
from lastro.compare.gaps.measures import MeasureGap
from lastro.compare.suite import compare_all
from lastro.core.workspace import read_workspace
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing
from lastro.live.profile.loader import find_profile
from lastro.live.proofs.dependencies import digests_of
from lastro.loop.checks.model import Check
from lastro.loop.report import limits
from lastro.loop.report.page import write_page, write_report
from lastro.loop.report.text import TextRenderer

ROOT = Path(__file__).parents[4]
PAGE = Path("runs/report.html")
MARKUP = "<script>document.title='ran'</script><img src=gone.png> & {{ 7 * 7 }}"
LONG_WORD = "w" * 300
SECTIONS = ["gaps", "fidelity", "regressions", "findings", "questions", "fixes", "rules", "pipelines", "commands"]
SETTINGS = f"""
format = 1
remake = "rewrite"

[engines.legacy]
run = "sh legacy.sh"
output = {{ record = "bill", key = ["account"], fields = {{ account = "text", total = "decimal", note = "text" }} }}

[engines.rewrite]
run = "sh rewrite.sh"
like = "legacy"

[pipelines.cards]
patterns = ["*.card"]
validate = "sh check.sh {{input}}"

[[comparisons]]
scenarios = "scenarios"
original = "legacy"
open = "scenarios/month.json"

[[goals]]
title = "Small bills match {MARKUP}"
scenarios = "scenarios/small.json"

[[goals]]
title = "A month matches"
priority = 2
scenarios = "scenarios/month.json"

[[goals]]
title = "{LONG_WORD}"
priority = 3
"""


def lastro(folder, *words):
    return subprocess.run([sys.executable, "-m", "lastro", *words], cwd=folder, capture_output=True, text=True)


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text), encoding="utf-8")
    return root


def note(id_, title, body="", **matter):
    folder = {"F": "findings", "Q": "questions", "X": "fixes"}[id_[0]]
    matter = {"id": id_, "title": title, "topics": ["tariffs"], "evidence": ["runtime: a run"], **matter}
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in matter.items())
    return {f"knowledge/{folder}/{id_}.md": f"---\n{lines}---\n\n{body}\n"}


def scenario(lines, **more):
    measure = {"billed": "total('bill.total')"}
    return json.dumps({"tuning": "production", "setup": {"input": lines}, "measure": measure, **more})


def write(root):
    return write_report(read_workspace(root), root / PAGE, report_nothing)


@pytest.fixture(scope="module")
def billing(tmp_path_factory):
    """The rewrite loses one bill of four, overcharges another, and spoils its note."""
    root = tmp_path_factory.mktemp("billing")
    month = ["A,100,ok", "B,200,ok", "C,300,ok", "D,400,ok"]
    means = {"measure": "billed", "want": 700, "before": {"mean": 620}, "after": {"mean": 720}}
    lap = {"before": {"gaps": {"record.bill": 4}}, "after": {"gaps": {"billed": 2}}}
    body = f"{MARKUP}\n\n![a picture](gone.png) [a link](gone.html) <gone:link> `kept` in {root}/legacy.sh, ~~F-0002~~"
    files = {
        "lastro.toml": SETTINGS,
        "legacy.sh": "cat",
        "rewrite.sh": "sed -e '/^C/d' -e 's/^D.*/D,450,<b>bold   text/'",
        "scenarios/small.json": scenario(month[:2], description=MARKUP, **{"assert": ["billed == 300"]}),
        "scenarios/month.json": scenario(month, name=f"month {MARKUP}", tolerance={"billed": "10%"}),
        "knowledge/rules/cents.toml": f'rule = "Keep cents {MARKUP}"\ncheck = "touch ran"\nexample = {{ a = "b" }}',
        **note("F-0001", "It truncates"),
        **note("F-0002", "It rounds up", supersedes=[{"id": "F-0001", "reason": "1.9 gave 2"}]),
        **note("F-0003", "It rounds to even", body, supersedes=[{"id": "F-0002", "reason": "2.5 gave 2"}]),
        **note("Q-0001", f"What of {LONG_WORD}?", f"| a | b |\n|-|-|\n| {LONG_WORD} | 2 |"),
        **note("Q-0002", "Is there a minimum?"),
        **note("F-0004", "There is no minimum", answers=["Q-0002"]),
        **note("X-0001", "Round to even", f"```diff\n-old\n+{MARKUP}{LONG_WORD}\n```", status="accepted", **means),
        **note("X-0002", "Drop the bill", status="rejected", reason="it breaks billed", date="2031-01-02", **lap),
    }
    put(root, files)
    for words in (["init", "-q"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", "a"]):
        subprocess.run(["git", *words], cwd=root, check=True)
    done = lastro(root / "scenarios", "report", "--json")
    assert done.returncode == 0, done.stderr
    return root, json.loads(done.stdout)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """Two recordings of a real original, held against each other, so that no simulation has to be compiled."""
    root = put(tmp_path_factory.mktemp("game"), {"lastro.toml": "format = 1"})
    name = "scenarios/spearman-walks-east.json"
    put(root, {name: (ROOT / "scenarios/zero-ad/fitted/spearman-walks-east.json").read_text()})
    shutil.copytree(ROOT / "recordings/zero-ad/spearman-walks-east", root / "recordings/spearman-walks-east")
    recordings, workspace = str(root / "recordings"), read_workspace(root)
    (comparison,) = compare_all([root / name], recordings, recordings, RunOptions(workspace)).comparisons
    state = {"commit": None, "has_uncommitted_changes": False, "date": "2031-01-02T03:04:05+00:00"}
    check = Check("comparison", name, comparison.verdict, "lastro compare")

    def write_to(page, copies=1):
        return write_page(workspace, [check] * copies, [comparison] * copies, state, page)

    write_to(root / PAGE)
    return root, write_to


def test_the_summary_says_what_was_measured_and_on_what(billing):
    root, summary = billing
    commit = subprocess.run(["git", "rev-parse", "HEAD"], cwd=root, capture_output=True, text=True).stdout.strip()
    assert (summary["page"], summary["verdict"], summary["left_out"]) == ("../runs/report.html", "pass", {})
    assert (summary["measured_on"]["commit"], summary["measured_on"]["has_uncommitted_changes"]) == (commit, False)
    assert [goal["status"] for goal in summary["goals"]] == ["met", "open", "unmeasured"]
    assert (summary["comparisons"], summary["regressions"]) == ({"pass": 1, "open": 1}, {"pass": 1})
    assert (summary["findings"], summary["questions"]) == ({"current": 2, "superseded": 2}, 1)
    assert (summary["fixes"], summary["rules"], summary["pipelines"]) == ({"accepted": 1, "rejected": 1}, 1, 1)
    assert not (root / "ran").exists()
    assert commit in (root / PAGE).read_text("utf-8")
    assert str(root.parent) not in (root / PAGE).read_text("utf-8")


def test_the_first_screen_says_where_we_stand(billing, browser):
    browser.open(billing[0] / PAGE)
    assert browser.each("h1") == ["1 of 3 goals is met"]
    assert browser.each(".lead") == [
        "pass 4 checks ran, and nothing stops the gate. 1 gap to the original is open work. The rules were not run."
    ]
    assert browser.each(".tile .figure") == ["1 of 2", "1 of 1", "2 of 4", "1 of 2"]
    assert browser.each(".next .remark")[0] == "2 of 4 records differ"
    assert max(browser.each(".tile", "each.getBoundingClientRect().bottom")) < 800
    assert browser.each("#measured th") == ["role", "engine", "scenarios"]
    assert browser.each("#measured td") == [
        *("original", "legacy", "2"),
        *("remake", "rewrite", "2"),
        *("regressions", "the remake", "1"),
    ]


def test_an_engine_with_a_choice_of_tunings_gets_a_column_for_them(game, browser):
    browser.open(game[0] / PAGE)
    assert browser.each("#measured th") == ["role", "engine", "tuning", "scenarios"]
    assert [bool(tuning) for tuning in browser.each("#measured td:nth-child(3)")] == [True, True]


def test_measures_and_records_are_drawn_to_scale(billing, browser):
    browser.open(billing[0] / PAGE)
    share = "each.getBoundingClientRect().width / each.parentNode.getBoundingClientRect().width"
    # 750 against 1,000, with 10% allowed, on an axis of 50% either way.
    assert browser.each("[open].entry .axis span") == ["\N{MINUS SIGN}50%", "original", "+50%"]
    assert browser.each("[open].entry .dot.gap", "each.style.left") == ["25%"]
    assert browser.each("[open].entry .band", share) == pytest.approx([0.2], abs=0.01)
    assert browser.each("[open].entry .records .key") == ["2 matching", "1 changed", "1 missing"]
    assert browser.each("[open].entry .records .stack i", share) == pytest.approx([0.5, 0.25, 0.25], abs=0.01)
    assert len(set(browser.each("[open].entry .stack i", "getComputedStyle(each).backgroundColor"))) == 3


@pytest.mark.parametrize("place", ["#fidelity .diagnosis li", "#fidelity td"])
def test_the_spaces_in_a_value_are_shown(billing, browser, place):
    browser.open(billing[0] / PAGE)
    assert any(browser.each(place, "each.innerText.includes('bold   text')"))


def test_a_chain_runs_from_the_first_mistake_to_what_holds(billing, browser):
    browser.open(billing[0] / PAGE)
    assert browser.each(".chain li") == [
        "It truncates F-0001 Superseded by F-0002: 1.9 gave 2",
        "It rounds up F-0002 Superseded by F-0003: 2.5 gave 2",
        "It rounds to even F-0003 current",
    ]
    assert browser.each(".chain li", "each.className") == ["dead", "dead", "living"]
    assert browser.each("#questions .inside", "each.id") == ["Q-0001"]


def test_fixes_show_before_and_after_the_newest_first(billing, browser):
    browser.open(billing[0] / PAGE)
    assert browser.each(".fix .badge") == ["rejected", "accepted"]
    assert browser.each(".fix figure") == [
        "the gap in record.bill before 4 after 0",
        "the gap in billed before 0 after 2",
        "how far billed is from 700 before 620 after 720",
    ]
    assert browser.each("#X-0001 .bar", "each.style.width") == ["100%", "25%"]


def test_a_link_unfolds_what_it_points_at(billing, browser):
    browser.open(billing[0] / PAGE)
    assert browser.each("#F-0003", "each.checkVisibility()") == [False]
    browser.click(".chain a[href='#F-0003']")
    assert browser.each("#F-0003", "each.checkVisibility()") == [True]
    assert all(browser.each("a", "each.getAttribute('href')[0] == '#' && !!document.querySelector(each.hash)"))
    ids = browser.each("[id]", "each.id")
    assert len(ids) == len(set(ids))


def test_users_text_stays_text(billing, browser):
    browser.open(billing[0] / PAGE)
    assert browser.each("script, img, b") == []
    for place in (".goal", "#gaps", "#fidelity", "#regressions", "#F-0003", "#X-0001", "#rules"):
        assert MARKUP in browser.each(place)[0], place
    assert "<b>bold text" in browser.each("#fidelity td")
    assert "![a picture](gone.png) [a link](gone.html) <gone:link> kept in legacy.sh" in browser.each("#F-0003")[0]


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (768, "screen"), (340, "screen"), (700, "print")])
@pytest.mark.parametrize("workspace", ["billing", "game"])
def test_it_loads_nothing_and_fits_the_width(request, browser, workspace, width, media):
    page = request.getfixturevalue(workspace)[0] / PAGE
    browser.open(page, width=width, media=media)
    browser.unfold()
    assert browser.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    decoded = browser.each("img", "each.decode().then(() => each.naturalWidth > 0 && each.alt != '')")
    assert decoded == [True] * (workspace == "game")
    asked = [each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")]
    assert [address for address in asked if not address.startswith("data:")] == [page.resolve().as_uri()]
    for trouble in ("Network.loadingFailed", "Log.entryAdded", "Runtime.exceptionThrown"):
        assert browser.heard(trouble) == []


def test_it_prints_without_its_navigation(billing, browser):
    browser.open(billing[0] / PAGE, media="print")
    assert browser.each("nav a", "each.checkVisibility()").count(True) == 1
    assert browser.print_to_pdf().startswith(b"%PDF")


def test_a_fresh_workspace_says_how_to_fill_each_section_and_loads_no_game(tmp_path, browser):
    assert lastro(tmp_path, "init").returncode == 0
    words = [sys.executable, "-v", "-m", "lastro", "report"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "regressions: 1 pass\nWrote runs/report.html\n")
    assert "import 'lastro.loop.report.tooling'" in done.stderr
    assert not [name for name in ("epochal", "lastro.originals", "matplotlib") if f"import '{name}" in done.stderr]
    browser.open(tmp_path / PAGE)
    assert browser.each("section:has(.empty)", "each.id") == [name for name in SECTIONS if name != "regressions"]
    assert "on files that are not committed" in browser.each(".stamp")[0]


def test_an_empty_workspace_proves_nothing(tmp_path):
    put(tmp_path, {"lastro.toml": "format = 1"})
    assert write(tmp_path)["verdict"] == "inconclusive"
    assert "Nothing is measured yet" in (tmp_path / PAGE).read_text("utf-8")


def test_broken_files_are_shown_and_the_rest_is_still_there(billing, tmp_path, browser):
    root = shutil.copytree(billing[0], tmp_path / "copy")
    broken = {
        "scenarios/cut.json": '{"tuning": ',
        "knowledge/findings/bare.md": "no front matter",
        "knowledge/rules/cut.toml": "rule =",
        "pipelines/raises.py": "raise ValueError(__file__)",
        "pipelines/odd.py": "from lastro.pipelines import Pipeline\nclass Odd(Pipeline): name, patterns = 'odd', 3",
        "knowledge/proofs/lost.json": "[",
        "profiles/cut.toml": "title = 3",
    }
    cycle = {**note("F-0008", "One", supersedes=["F-0009"]), **note("F-0009", "Other", supersedes=["F-0008"])}
    odd = note("X-0003", "By hand", status="no effect", before="much", after={"mean": ["x"], "gaps": 3})
    put(root, broken | cycle | odd)
    done = lastro(root, "report", "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["verdict"]) == (0, "bad_input")
    assert summary["measured_on"]["has_uncommitted_changes"]
    assert summary["comparisons"] == {"pass": 1, "open": 1, "bad_input": 1}
    browser.open(root / PAGE)
    listed = set(browser.each("#broken li code:first-child"))
    assert listed > set(broken)
    assert listed - set(broken) <= set(cycle)
    assert str(tmp_path) not in (root / PAGE).read_text("utf-8")


def test_a_goal_is_not_met_while_its_comparisons_cannot_run(billing, tmp_path):
    root = shutil.copytree(billing[0], tmp_path / "copy")
    put(root, {"lastro.toml": SETTINGS.replace('original = "legacy"', 'original = "legazy"')})
    summary = write(root)
    assert (summary["regressions"], summary["broken"]) == ({"pass": 1}, 1)
    assert "met" not in [goal["status"] for goal in summary["goals"]]


def test_what_is_installed_is_shown_once_the_workspace_names_it(tmp_path, browser):
    profile = find_profile("seven-kingdoms")
    digests = digests_of(profile, profile.provable)
    tried = {"control": "fresh", "date": "2031-01-02"}
    commands = {
        "move": {"verdict": "proved", "digest": digests["move"], **tried},
        "stop": {"verdict": "proved", "digest": "older", **tried},
        "attack": {"verdict": "failed", "reason": "nothing was hit", "digest": digests["attack"], **tried},
    }
    files = {
        "lastro.toml": '[[goals]]\ntitle = "Play as Empire Earth\'s citizens do"',
        "knowledge/proofs/seven-kingdoms.json": json.dumps({"builds": {"0": {"build": "2.15", "commands": commands}}}),
    }
    summary = write(put(tmp_path, files))
    browser.open(tmp_path / PAGE)
    assert (summary["commands"]["proved"], summary["broken"]) == (1, 0)
    assert browser.each("#pipelines summary .title") == ["empire-earth"]
    cells = browser.each("#commands [open] tr:has(td)", "[...each.cells].map(cell => cell.textContent)")
    standings = {row[0]: row[1] for row in cells}
    assert [standings[name] for name in (*commands, "build")] == ["proved", "unproved", "failed", "unproved"]
    assert browser.each("#commands .aside")[1].endswith("never tried")


def test_thousands_of_entries_make_a_small_page_that_keeps_the_worst(tmp_path, browser):
    files = {"lastro.toml": "format = 1", **note("F-9999", "Rests on the dead", depends_on=["F-1000"])}
    for number in range(1_000, 3_000):
        files |= note(f"F-{number}", "A fact", "word " * 10, supersedes=[f"F-{number - 1}"] * (1_000 < number < 1_500))
    put(tmp_path, files | note("Q-0001", "Why?", "word " * 100_000))
    verdicts = {f"scenarios/{number % 40}/{number}.json": Verdict.PASS for number in range(3_000)}
    verdicts["scenarios/z/last.json"] = Verdict.FAIL
    checks = [Check(sort, *each, "lastro") for sort in ("comparison", "regression") for each in verdicts.items()]
    checks.append(Check("question", "Q-0001", Verdict.FAIL, "lastro", is_open=True))
    measures = [MeasureGap(what=f"m{number}", within=True, original=1, remake=1) for number in range(30)]
    comparisons = [Comparison(name, Path(name), aspects=measures) for name in verdicts]
    state = {"commit": None, "has_uncommitted_changes": False, "date": "2031-01-02T03:04:05+00:00"}
    summary = write_page(read_workspace(tmp_path), checks, comparisons, state, tmp_path / PAGE)
    assert summary["left_out"] == {"comparisons": 2_901, "regressions": 2_701, "findings": 1_701}
    assert (tmp_path / PAGE).stat().st_size < 1_500_000
    browser.open(tmp_path / PAGE)
    assert browser.each("#fidelity .entry .title")[0] == browser.each("#regressions .entry .title")[0] == "last"
    assert browser.each("#findings .entry > summary")[0] == "unsoundRests on the deadF-9999"
    said = " ".join(browser.each(".left-out"))
    assert "See lastro findings query." in said
    for words in ("2,901 of 3,001", "1,701 of 2,001", "492 earlier findings", "18 more of the table's", "in the file"):
        assert words in said


@pytest.mark.parametrize(("limit", "most", "drawn"), [("PLOTS_MAX", 1, 1), ("PLOTS_BYTES_MAX", 1_000, 0)])
def test_plots_past_the_limit_are_left_out_by_name(game, tmp_path, monkeypatch, limit, most, drawn):
    monkeypatch.setattr(limits, limit, most)
    summary = game[1](tmp_path / PAGE, copies=3)
    page = (tmp_path / PAGE).read_text("utf-8")
    assert (page.count("<img"), page.count("The plot of timeline.path is left out")) == (drawn, 3 - drawn)
    assert summary["left_out"] == {"plots": 3 - drawn}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("cannot read /srv/bills/a/b.json", "cannot read a/b.json"),
        ("in '/srv/bills'", "in '.'"),
        ("/srv/bills-old/a, /srv/bills.bak and x/srv/bills/a", "/srv/bills-old/a, /srv/bills.bak and x/srv/bills/a"),
        ("a\x1b[0m\N{RIGHT-TO-LEFT OVERRIDE}\udcff\nb", "a\\x1b[0m\\u202e\\udcff\nb"),
        ("x" * 1_000, "x" * 600 + "…"),
    ],
)
def test_text_is_tidied(text, shown):
    assert TextRenderer(Path("/srv/bills"), ()).tidy(text) == shown


@pytest.mark.parametrize(
    ("files", "words", "message"),
    [
        ({}, [], "run `lastro init`"),
        ({"lastro.toml": ""}, ["--out", "lastro.toml"], "end it in .html"),
        ({"lastro.toml": ""}, ["--out", "lastro.toml/page.html"], "cannot be written"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, files, words, message):
    done = lastro(put(tmp_path, files), "report", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
