"""Searching, the budget, the index, and files as people leave them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from memory_commands import add, hits, printed, problems, query, run, save, write


def test_ranking_ignores_case_accents_and_endings():
    write("F-0001", title="Other", body="Something on the précision of a bow. " + "Filler. " * 30)
    write("F-0002", title="PRECISION of arrows")
    write("F-0003", title="Arrows fly")
    write("F-0004", title="Straße und Łódź")
    assert next(iter(hits("Précision", "arrow"))) == "F-0002"
    assert list(hits("precision")) == ["F-0002", "F-0001"]
    assert list(hits("STRASSE")) == list(hits("lodz")) == list(hits("f-0004")) == ["F-0004"]


@pytest.mark.parametrize("words", ['"', "a AND", "NEAR(x", "title:x*", "'; DROP TABLE files; --", "^", "\ud800"])
def test_words_are_never_syntax(words):
    write("F-0001", title="Plain")
    assert query(words)["findings"] == []


@pytest.mark.parametrize("budget", [60, 150, 400, 2000])
def test_the_answer_keeps_to_its_budget_and_counts_the_rest(budget):
    for number in range(100):
        write(f"F-{number:04}", title=f"Arrow fact {number}", body="Long prosé. " * 200)
    save("knowledge/canon/combat.md", "# Combat\n\n" + "- An arrow flies [F-0001].\n" * 500)
    words = ["arrow", "--topic", "COMBAT", "--budget", budget]
    answer = query(*words)
    assert max(len(json.dumps(answer, indent=2)), len(printed("findings", "query", *words))) <= 4 * budget
    assert len(answer["findings"]) + answer["omitted"] == 100
    assert (bool(answer["findings"]), bool(answer["canon"])) == (budget > 60, budget > 60)
    assert f"Left out: {answer['omitted']} of the findings" in printed("findings", "query", *words)


def test_a_misspelt_topic_gets_the_nearest():
    add("A fact")
    assert query("--topic", "combta")["notes"] == ["unknown topic 'combta'; did you mean 'combat'?"]


def test_an_empty_folder_stays_empty():
    assert (query("anything")["omitted"], list(Path().iterdir())) == (0, [])


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"rubbish" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")),
        lambda path: (path.unlink(), path.mkdir()),
    ],
)
def test_a_damaged_index_is_made_again(damage):
    add("Arrows miss")
    before = query("arrows")
    damage(next(Path(".lastro").glob("*.sqlite")))
    assert query("arrows") == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ntitle: a: b\n---\n", "not YAML at line 2"),
        ("Just prose", "no front matter"),
        ("---\ntitle: a\n<<<<<<< HEAD\nstatus: current\n=======\n>>>>>>> other\n---\n", "line 3 is a merge marker"),
        ("---\ntitle: a\nstatus: refutd\n---\n", "did you mean 'refuted'"),
        ("---\ntitle: a\nstaus: refuted\n---\n", "did you mean 'status'"),
        ("---\ntitle: a\nstatus: current\nStatus: refuted\n---\n", "more than once"),
        ("---\ntitle: a\nformat: 2\n---\n", "upgrade Lastro"),
        ("---\ntitle: a\nid: F-0001\n---\n", "has the id F-0001 too"),
        ("---\ntitle: " + "[" * 30_000 + "]" * 30_000 + "\n---\n", "nest"),
        ("---\na: &a [x]\ntitle: *a\n---\n", "alias"),
        ("---\ntitle: a\nevidence: x\nsupersedes: F-0002\n---\n", "cycle (F-0002 -> F-0002)"),
    ],
    ids=range(11),
)
def test_a_broken_file_is_named_and_hides_nothing(text, cause):
    write("F-0001")
    save("knowledge/findings/F-0002.md", text)
    answer = query()
    assert answer["findings"][0]["id"] == "F-0001"
    assert answer["problems"][0]["path"] == "knowledge/findings/F-0002.md"
    assert cause in answer["problems"][0]["message"]
    assert problems("findings", "check")


def test_a_cycle_of_supersessions_leaves_nothing_to_cite():
    write("F-0001", "superseded_by: F-0002")
    write("F-0002", "superseded_by: F-0001")
    assert [each["cite"] for each in hits().values()] == [False, False]
    assert "cycle" in query()["problems"][0]["message"]


def test_a_long_chain_is_followed():
    for number in range(2000):
        write(f"F-{number:04}", f"supersedes: F-{number - 1:04}" * bool(number), title="Later" if number else "Origin")
    assert list(hits("origin")) == ["F-1999", "F-0000"]


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff---\r\ntitle: A fact\r\ntopics: [combat, ai]\r\nevidence:\r\n- runtime: seen\r\n---\r\nBody\r\n",
        "\n--- \nTitle: A fact\nTopics: Combat, AI\nSTATUS: Current\nEvidence: 'Runtime: seen'\nSupersedes:\n---\nBody",
        "---\nid: f-0001\ntitle: A fact\ntopic:\n- Combat\n- ai\nevidence:\n  kind: Runtime\n  note: seen\n---\n\nBody",
    ],
)
def test_a_file_as_people_type_it_reads_as_the_clean_one(typed):
    save(
        "knowledge/findings/F-0001.md",
        "---\ntitle: A fact\ntopics: [combat, ai]\nevidence: ['runtime: seen']\n---\nBody",
    )
    clean = query("--topic", "ai")
    save("knowledge/findings/F-0001.md", typed)
    assert query("--topic", "ai") == clean
    assert run("findings", "refute", "F-0001", "--reason", "x")[1]["status"] == "refuted"


def test_a_query_with_nothing_new_loads_no_heavy_library():
    add("A fact")
    program = """
import sys, time
from lastro.cli import lastro
time.sleep(0.1)
lastro.main(["findings", "query", "fact"], standalone_mode=False)
print({"pydantic", "yaml", "numpy", "rich"} & set(sys.modules))"""
    outputs = [subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout for _ in "12"]
    assert outputs[1].endswith("set()\n")
