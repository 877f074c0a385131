"""Reports and decision records."""

import random
import re
from pathlib import Path

import pytest
from project import hits, problems, run, save

from lastro.memory.importing.report import SECTION_CHARACTERS_MAX, split_report

REPORT = """Opening words.

# Notes
## Combat
On fighting.
### Arrows
They fly.
```sh
# not a heading
```
    # nor this
> # nor this

~~~
## nor this
~~~
### Empty
Économie
--------
### Wood
Slow.
### Wood
Slow.
"""


def imported(path):
    return run("findings", "import", path)[1]["imported"]


def by_title():
    return {each["title"]: each for each in hits().values()}


def test_a_report_is_split_at_its_headings():
    assert imported(save("report.md", REPORT)) == 6
    found = by_title()
    assert {title: each["topics"] for title, each in found.items()} == {
        "report": ["report"],
        "Combat": ["notes", "combat"],
        "Arrows": ["notes", "combat"],
        "Empty": ["notes", "combat"],
        "Wood": ["notes", "economie"],
    }
    assert Path(found["Arrows"]["path"]).read_text().count("nor this") == 3
    assert imported(save("moved/copy.md", "\ufeff" + REPORT.replace("\n", "\r\n"))) == 0
    assert imported(save("report.md", f"{REPORT}## New\nMore.\n")) == 1
    assert problems("findings", "check") == []


def test_a_heading_that_calls_itself_dead_brings_a_warning():
    imported(save("report.md", "# Walls (superseded)\nA\n# 2.1 Why guesses are refuted\nB\n"))
    assert sorted((each["status"], each["topics"]) for each in hits().values()) == [
        ("current", ["why-guesses-are-refuted"]),
        ("disputed", ["walls-superseded"]),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_no_text_is_lost_and_no_part_is_too_long(seed):
    draw, numbers = random.Random(seed), iter(range(10**6))

    def words(most):
        return " ".join(f"w{next(numbers)}w" for _ in range(draw.randint(1, most)))

    blocks = [
        lambda: f"{'#' * draw.randint(1, 4)} {words(draw.choice([3, 60]))}",
        lambda: words(1500),
        lambda: "```\n" + "\n".join(f"# {words(9)}" for _ in range(draw.randint(1, 200))) + "\n```",
        lambda: "\n".join(f"- {words(9)}" for _ in range(draw.randint(1, 200))),
        lambda: f"{words(3)}\n===",
    ]
    text = "\n\n".join(draw.choice(blocks)() for _ in range(25))
    parts = list(split_report(text, "r.md", "r"))
    assert set(re.findall(r"w\d+w", str(parts))) == set(re.findall(r"w\d+w", text))
    assert max(len(body) for _, body in parts) <= SECTION_CHARACTERS_MAX
    assert len({matter["id"] for matter, _ in parts}) == len(parts)


def nygard(number, title, status):
    save(
        f"adr/{number:04}-x.md",
        f"# {number}. {title}\n\nDate: 2020-01-02\n\n## Status\n\n{status}\n\n## Context\n\nWe rejected much.\n",
    )


@pytest.mark.parametrize(
    ("old", "new", "status", "cite", "reason"),
    [
        ("Accepted", "Accepted", "current", True, ""),
        ("Superceded by [2. Use only part of it](0002-x.md)", "Accepted", "superseded", False, "superseded by NEW"),
        ("Accepted", "Accepted\n\nSupersedes [1. Old](./0001-x.md#status)", "superseded", False, "superseded by NEW"),
        ("Accepted", "Proposed\n\nSupersedes ADR-0001", "current", True, ""),
        ("~~Accepted~~ **Superseded** by ADR 2 on 2021-03-04", "Accepted", "superseded", False, "superseded by NEW"),
        (
            "Accepted\n\nAmended by [2. New](0002-x.md)",
            "Amends [1. Old](0001-x.md)",
            "current",
            True,
            "partly superseded by NEW",
        ),
        ("Partially superseded by [2](0002-x.md)", "Supersedes 1", "current", True, "partly superseded by NEW"),
        ("Accepted, superseded in part by 0002", "Accepted", "current", True, "partly superseded by NEW"),
        ("Superseded by ADR-2 (for the cache only)", "Accepted", "current", True, "partly superseded by NEW"),
        ("Accepted, and not superseded by 2", "Accepted", "current", True, ""),
        ("Rejected", "Accepted", "refuted", False, "refuted (its record says: Rejected)"),
        ("Deprecated", "Accepted", "superseded", False, "superseded (its record says: Deprecated)"),
        ("Proposed", "Accepted", "disputed", True, "disputed (its record says: Proposed)"),
        ("Superseded by ADR-2, kept only for history", "Accepted", "superseded", False, "superseded by NEW"),
        ("Superseded by 2 because it only ran here", "Accepted", "superseded", False, "superseded by NEW"),
        ("Deprecated in favour of [it](0002-x.html)", "Accepted", "superseded", False, "superseded by NEW"),
        ("No longer valid", "Accepted", "superseded", False, "superseded"),
        ("Not accepted", "Accepted", "refuted", False, "refuted"),
        ("Accepted\n\nSuperseded by: none", "Accepted", "current", True, ""),
        ("<!-- Proposed | Deprecated | Superseded -->\nAccepted", "Accepted", "current", True, ""),
        ("- [x] Accepted\n- [ ] Rejected", "Accepted", "current", True, ""),
        ("- 2020-01-01 Rejected\n- 2021-01-01 Accepted", "Accepted", "current", True, ""),
        ("Accepted, after we had\nrejected the rest", "Accepted", "current", True, ""),
        ("Accepted. This replaced a script. It may be superseded later.", "Accepted", "current", True, ""),
        ("Accepted", "Accepted. Replaces the 1 script", "current", True, ""),
        ("On ice", "Accepted", "disputed", True, "disputed (its record says: On ice)"),
    ],
)
def test_a_records_status_and_links(old, new, status, cite, reason):
    nygard(1, "Old", old)
    nygard(2, "New", new)
    save("adr/README.md", "# Index")
    save("adr/0000-template.md", "# Title")
    assert [imported("adr"), imported("adr")] == [2, 0]
    found = by_title()
    assert (found["Old"]["status"], found["Old"]["cite"]) == (status, cite)
    assert found["Old"]["reason"].replace(found["New"]["id"], "NEW").startswith(reason)
    assert problems("findings", "check") == []


@pytest.mark.parametrize(
    "layout",
    [
        "**Date:** 2020-01-01 | **Status:** Rejected",
        "## Status: Rejected",
        "| Date | Status |\n|---|---|\n| 2020-01-01 | Rejected |",
        "| Key | Value |\n|---|---|\n| Status | Rejected |",
        "> **Status:** Rejected",
        "## 1. Status\n\nRejected",
        "## Metadata\n\n- Status: Rejected",
        "## **Status**\nRejected",
    ],
)
def test_a_status_is_found_however_it_is_laid_out(layout):
    save("adr/0030-index.md", f"# Index the orders\n\n{layout}\n\n## Context\n\nStatus: accepted is in prose.\n")
    imported("adr")
    assert by_title()["Index the orders"]["status"] == "refuted"


def test_a_record_that_is_accepted_and_renamed_stays_one_finding():
    nygard(1, "Old", "Proposed")
    imported("adr")
    nygard(1, "Renamed", "Accepted")
    assert (imported("adr"), [each["status"] for each in hits().values()]) == (0, ["current"])


def test_both_styles_of_madr():
    save("d/0001-a.md", "# Use A\n\n* Status: superseded by [ADR-0002](0002-b.md)\n* Deciders: all\n\n## Context\n")
    save("d/0002-b.md", '---\nstatus: "superseded by ADR-0003"\ndecision-makers: all\ntags: [Storage]\n---\n# Use B\n')
    save("d/0003-c.md", "---\nparent: Decisions\n---\n# Use C\n\n## Example\n\n```\nStatus: rejected\n```\n")
    imported("d")
    found = by_title()
    assert (found["Use A"]["holds_now"], found["Use B"]["topics"]) == ([found["Use C"]["id"]], ["storage"])
    assert "decision_makers: all" in Path(found["Use B"]["path"]).read_text()


def test_findings_keep_their_ids_topics_and_statuses():
    save(
        "old/F-0212.md",
        "---\nTitle: Six references\nTopics: AI, Tables\nStatus: superseded\nsuperseded-by: F-0300\n---\n",
    )
    save("old/F-0300-scan.md", "# F-0300: Over 200\n\n**Status:** confirmed\n**Topics:** ai\n\nUnlike F-0212.\n")
    save("old/x.md", "---\nid: F-0301\ntitle: Wrong\nstatus: REFUTED\nevidence: 'static: a guess'\n---\n")
    save("old/F-0302.md", "---\ntitle: [unclosed\n---\n")
    status, document = run("findings", "import", "old")
    assert (status, document["imported"], "F-0302.md" in document["problems"][0]) == (2, 3, True)
    assert {id_: (each["title"], each["status"], each["topics"], each["cite"]) for id_, each in hits().items()} == {
        "F-0212": ("Six references", "superseded", ["ai", "tables"], False),
        "F-0300": ("Over 200", "current", ["ai"], True),
        "F-0301": ("Wrong", "refuted", ["decisions"], False),
    }
    save("other/F-0300.md", "# Another fact\n")
    assert "F-0300 is already 'Over 200'" in run("findings", "import", "other")[1]["problems"][0]


def test_a_later_import_brings_news_but_undoes_nothing():
    nygard(1, "Old", "Accepted")
    nygard(2, "Doubtful", "Accepted")
    imported("adr")
    run("findings", "refute", by_title()["Doubtful"]["id"], "--reason", "measured")
    nygard(3, "New", "Accepted\n\nSupersedes [1. Old](0001-x.md)")
    document = run("findings", "import", "adr")[1]
    assert (document["imported"], document["updated"], document["already_there"]) == (1, 1, 1)
    assert {title: each["status"] for title, each in by_title().items()} == {
        "Old": "superseded",
        "Doubtful": "refuted",
        "New": "current",
    }
