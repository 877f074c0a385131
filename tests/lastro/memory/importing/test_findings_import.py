"""Reports and decision records."""

import random
import re
from pathlib import Path

import pytest
from memory_commands import hits, problems, run, save

from lastro.memory.importing.markdown_report import SECTION_CHARACTERS_MAX, split_report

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
    rng, numbers = random.Random(seed), iter(range(10**6))

    def words(most):
        return " ".join(f"w{next(numbers)}w" for _ in range(rng.randint(1, most)))

    blocks = [
        lambda: f"{'#' * rng.randint(1, 4)} {words(rng.choice([3, 60]))}",
        lambda: words(1500),
        lambda: "```\n" + "\n".join(f"# {words(9)}" for _ in range(rng.randint(1, 200))) + "\n```",
        lambda: "\n".join(f"- {words(9)}" for _ in range(rng.randint(1, 200))),
        lambda: f"{words(3)}\n===",
    ]
    text = "\n\n".join(rng.choice(blocks)() for _ in range(25))
    parts = list(split_report(text, "r.md", "r"))
    assert set(re.findall(r"w\d+w", str(parts))) == set(re.findall(r"w\d+w", text))
    assert max(len(body) for _, body in parts) <= SECTION_CHARACTERS_MAX
    assert len({matter["id"] for matter, _ in parts}) == len(parts)


def write_adr(number, title, status):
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
        ("Accepted", "Accepted. Replaces 1 script", "current", True, ""),
        ("Accepted", "Accepted. Replaces the cron job of ADR-1", "current", True, ""),
        ("Accepted", "Accepted. Supersedes ADR-1 of the billing team", "current", True, ""),
        ("Accepted", "Accepted. Supersedes ADR-7 and follows [1. Old](0001-x.md)", "current", True, ""),
        ("Accepted", "Accepted. Supersedes ADR-7 (ADR-1 still holds)", "current", True, ""),
        ("Accepted", "Accepted. Supersedes ADR-1 once the move is done", "current", True, ""),
        ("Accepted", "Accepted. ADR-7 supersedes ADR-1", "current", True, ""),
        ("Accepted", "Accepted. Supersedes RFC 1", "current", True, ""),
        ("Accepted", "Accepted. Supersedes 1.2", "current", True, ""),
        ("Accepted", "Accepted. Replaces #1", "current", True, ""),
        ("Accepted", "Accepted. Replaces [a ticket](https://example.invalid/issues/1)", "current", True, ""),
        ("Accepted", "Accepted. Supersedes [theirs](../billing/0001-x.md)", "current", True, ""),
        ("Accepted", "Accepted. Supersedes section 2 of ADR-1", "current", True, "partly superseded by NEW"),
        ("Accepted", "Supersedes ADR-7 (Tabs) and ADR #1: Old", "superseded", False, "superseded by NEW"),
        ("Accepted", "Accepted. This supersedes the decision in ADR-1.", "superseded", False, "superseded by NEW"),
        ("Accepted", "Accepted. Supersedes decision 1", "superseded", False, "superseded by NEW"),
        ("Accepted", "Accepted. Supersedes [it](/adr/0001-x.md)", "superseded", False, "superseded by NEW"),
        ("Accepted", "Supersedes [it](https://example.invalid/adr/0001-x)", "superseded", False, "superseded by NEW"),
        ("Accepted", "Accepted. ADR-1 is superseded by this one", "superseded", False, "superseded by NEW"),
        ("Accepted", "Accepted, and superseded ADR-1", "superseded", False, "superseded by NEW"),
        ("Accepted in May 2020, then superseded by ADR-2", "Accepted", "superseded", False, "superseded by NEW"),
        ("This decision has been superseded by the later ADR-2", "Accepted", "superseded", False, "superseded by NEW"),
        ("Supersedes 2", "Supersedes 1", "current", True, ""),
        ("Accepted in favour of ADR-2", "Accepted", "current", True, ""),
        ("Accepted. The old queue was replaced by Postgres.", "Accepted", "current", True, ""),
        ("Accepted. Rejected options are listed below.", "Accepted", "current", True, ""),
        ("Accepted. Not implemented.", "Accepted", "current", True, ""),
        ("Accepted\n\nSuperseded by ADR-XXXX", "Accepted", "current", True, ""),
        ("Accepted. This approach is now considered superseded by 2", "Accepted", "superseded", False, "superseded by"),
        ("Accepted. ADR-7 is superseded by ADR-2", "Accepted", "disputed", True, "disputed"),
        ("Accepted. Superseded by ADR-2 if that is accepted", "Proposed", "disputed", True, "disputed"),
        ("Accepted\nRejected: Redis, Kafka\nSuperseded: no", "Accepted", "current", True, ""),
        ("Accepted", "Accepted. Supersedes ADR-7, and ADR-1 remains valid", "current", True, ""),
        ("Not accepted yet", "Accepted", "disputed", True, "disputed"),
        ("{proposed | rejected | accepted | superseded by ADR-2}", "Accepted", "disputed", True, "disputed"),
        ("On ice", "Accepted", "disputed", True, "disputed (its record says: On ice)"),
    ],
)
def test_a_records_status_and_links(old, new, status, cite, reason):
    write_adr(1, "Old", old)
    write_adr(2, "New", new)
    save("adr/README.md", "# Index")
    save("adr/0000-template.md", "# Title")
    assert [imported("adr"), imported("adr")] == [2, 0]
    found = by_title()
    assert (found["Old"]["status"], found["Old"]["cite"]) == (status, cite)
    assert found["New"]["cite"]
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
    write_adr(1, "Old", "Proposed")
    imported("adr")
    write_adr(1, "Renamed", "Accepted")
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
    write_adr(1, "Old", "Accepted")
    write_adr(2, "Doubtful", "Accepted")
    imported("adr")
    run("findings", "refute", by_title()["Doubtful"]["id"], "--reason", "measured")
    write_adr(3, "New", "Accepted\n\nSupersedes [1. Old](0001-x.md)")
    document = run("findings", "import", "adr")[1]
    assert (document["imported"], document["updated"], document["already_there"]) == (1, 1, 1)
    assert {title: each["status"] for title, each in by_title().items()} == {
        "Old": "superseded",
        "Doubtful": "refuted",
        "New": "current",
    }


def statuses():
    return {title: each["status"] for title, each in by_title().items()}


def test_a_number_of_two_records_supersedes_neither():
    save("adr/0014-redis.md", "---\nstatus: accepted\n---\n# Redis\n")
    save("adr/0014-utc.md", "---\nstatus: accepted\n---\n# UTC\n")
    new = save("adr/0015-postgres.md", "---\nstatus: accepted\nsupersedes: 0014\n---\n# Postgres\n")
    warnings = run("findings", "import", "adr")[1]["warnings"]
    assert ["0014, which names two records (0014-redis.md, 0014-utc.md)" in each for each in warnings] == [True]
    assert set(statuses().values()) == {"current"}
    new.write_text(new.read_text().replace("0014", "0014-redis.md"))
    imported("adr")
    assert statuses() == {"Redis": "superseded", "UTC": "current", "Postgres": "current"}


@pytest.mark.parametrize(
    ("asker", "mention", "files", "meant"),
    [
        ("a/0009-new.md", "[it](../b/0001-x.md)", ["a/0001-x.md", "b/0001-x.md"], "b/0001-x.md"),
        ("c/0009-new.md", "0001-x.md", ["a/0001-x.md", "b/0001-x.md"], None),
        ("a/0009-new.md", "1", ["a/0001-x.md", "b/0001-x.md"], "a/0001-x.md"),
        ("rfc-0009.md", "7", ["adr-0007.md", "rfc-0007.md"], "rfc-0007.md"),
        ("rfc-0009.md", "ADR-7", ["adr-0007.md", "rfc-0007.md"], "adr-0007.md"),
        ("rfc-0009.md", "7", ["adr-0007.md"], None),
        ("rfcs/0009-new.md", "RFC 7", ["rfcs/0007-old.md"], "rfcs/0007-old.md"),
        ("0009-new.md", "2", ["2fa-rollout.md", "http2.md"], None),
        ("0009-new.md", "HTTP2", ["http2.md"], None),
        ("0009-new.md", "2020", ["2020-01-02-old.md"], None),
        ("0009-new.md", "0001_old_way.md", ["0001_old_way.md", "0001_way.md"], "0001_old_way.md"),
    ],
)
def test_a_name_means_one_record_or_none(asker, mention, files, meant):
    for name in files:
        save(f"d/{name}", f"# About {name}\n\nStatus: Accepted\n")
    save(f"d/{asker}", f"# New\n\nStatus: Accepted\nSupersedes: {mention}\n")
    assert bool(run("findings", "import", "d")[1]["warnings"]) == (meant is None)
    assert [title for title, status in statuses().items() if status != "current"] == [f"About {meant}"] * bool(meant)


@pytest.mark.parametrize(
    "text",
    [
        "# Kept\n\nStatus: Accepted\n\n## Considered options\n\n### A\n\n#### Status\n\nRejected\n",
        "Kept\n====\n\nContext\n-------\n\nStatus: rejected is what the server answers.\n",
        "# Kept\n\n| Option | Status |\n|---|---|\n| A | Rejected |\n",
        "---\nstatus: accepted\nsuperseded_by: false\n---\n# Kept\n",
    ],
)
def test_the_status_of_something_else_is_not_the_records(text):
    save("d/0001-x.md", text)
    imported("d")
    assert statuses() == {"Kept": "current"}


def test_another_projects_record_of_the_same_path_ends_nothing(tmp_path_factory):
    for title, status in (("Ours", "Accepted"), ("Theirs", "Rejected")):
        file = save(tmp_path_factory.mktemp("project") / "adr/0001.md", f"# {title}\n\nStatus: {status}\n")
        warnings = run("findings", "import", file.parent)[1]["warnings"]
    assert (statuses(), len(warnings)) == ({"Ours": "current"}, 1)


BODY = "\n\nAbstract\n========\n\nA header looks so::\n\n    Status: Rejected\n\nMore\n~~~~\n\nText.\n"


@pytest.mark.parametrize(("suffix", "mark"), [("rst", ""), ("rst", ":"), ("md", "")])
def test_records_with_headers(suffix, mark):
    for number, headers in {
        7: ["Title: Indent with tabs", "Status: Superseded", "Superseded-By: 9"],
        8: ["Title: Indent as\n  you like", "Author: A,\n  B", "Status: Final"],
        9: ["Title: Indent with spaces", "Status: Final", "Requires: 10", "Replaces: 7,\n  8", "Superseded-By:"],
        10: ["Title: Wrap lines", "Status: Active"],
        11: ["Title: Never wrap", "Status: Draft", "Replaces: 10"],
    }.items():
        save(f"d/rfc-{number:04}.{suffix}", "\n".join(mark + each for each in [f"RFC: {number}", *headers]) + BODY)
    assert run("findings", "import", "d")[1]["warnings"] == []
    found = by_title()
    assert {title: (each["status"], each["holds_now"]) for title, each in found.items() if not each["cite"]} == {
        title: ("superseded", [found["Indent with spaces"]["id"]])
        for title in ("Indent with tabs", "Indent as you like")
    }
    assert (found["Wrap lines"]["status"], found["Never wrap"]["status"]) == ("current", "disputed")


def test_sections_and_links_in_restructured_text():
    save(
        "d/0001-a.rst", "#####\nUse A\n#####\n\nStatus\n******\n\nSuperseded by :doc:`B <0002-b>`\n\nWhy\n***\n\nNo.\n"
    )
    save("d/0002-b.rst", "Use B\n=====\n\n..\n  :Status: Rejected\n\n:Status: Accepted\n:Replaces: `C <0003-c.rst>`_\n")
    save("d/0003-c.rst", "Use C\n~~~~~\n\nStatus\n------\n\nAccepted\n")
    save("d/tabs.rst", "PEP: 4\nTitle: Tabs\nStatus: Final\n")
    save("d/spaces.rst", "PEP: 5\nTitle: Spaces\nStatus: Final\nReplaces: :pep:`4`\n")
    save("d/index.rst", "Decisions\n=========\n")
    imported("d")
    found = by_title()
    assert {title: each["holds_now"] for title, each in found.items() if not each["cite"]} == {
        old: [found[new]["id"]] for old, new in (("Use A", "Use B"), ("Use C", "Use B"), ("Tabs", "Spaces"))
    }
    assert len(found) == 5
