"""The spread of a refutation, canon, questions, and claims."""

import json
import random
import shutil
from itertools import combinations

import pytest
from memory_commands import ROOT, add, commit, file_of, hits, problems, query, run, save, write

from lastro.memory.notes.claims import find_contradictions


@pytest.mark.parametrize("in_git", [True, False])
def test_a_refutation_reaches_all_that_rests_on_it(in_git):
    base = add("Base")
    middle = add("Middle", "--depends-on", base)
    top = add("Top", "--body", f"It follows from {middle}.")
    save("knowledge/canon/combat.md", f"# Combat\n\n- So [{base}] [{middle}]\n- And [{top}]\n")
    save("scenarios/duel.json", f'{{"description": "{base}"}}')
    save("src/hit.c", f"\r\n\r\n/* {top} */\r\n// ~~{base}~~, UT{base} and {base}9 are no citations")
    save("data/table.bin", f"\0{base}")
    save(".venv/other.py", base)
    save(".gitignore", ".venv/")
    if in_git:
        commit()
    assert problems("findings", "check") == []
    run("findings", "refute", base, "--reason", "wrong build")
    found = problems("findings", "check")
    assert [each.split()[0] for each in found[2:]] == [
        *(f"knowledge/canon/combat.md:{line}" for line in (3, 3, 4)),
        "scenarios/duel.json:1",
        "src/hit.c:3",
    ]
    assert (
        f"cites {top}, which depends on {middle}, which depends on {base}, which is refuted (wrong build)" in found[-1]
    )
    assert [hits()[id_]["cite"] for id_ in (middle, top)] == [False, False]
    assert query("--topic", "combat")["canon"][0]["stale_count"] == 3


def test_a_citation_is_found_in_any_form_and_when_its_finding_is_gone():
    dead, gone = add("Dead"), add("Gone")
    resting = add("Resting", "--depends-on", gone)
    run("findings", "refute", dead, "--reason", "no")
    file_of(gone).unlink()
    save("a.js", f"{dead[:7]}\n{dead.lower()}\nper--{dead}\n~~a + /* {dead} */ ~~b\n{gone}\n")
    assert [each.split()[0] for each in problems("findings", "check")][-5:] == [f"a.js:{line}" for line in range(1, 6)]
    assert not hits()[resting]["cite"]


def test_a_successor_may_tell_of_those_that_it_replaces():
    first = add("First")
    second = add("Second", "--supersedes", first)
    add("Third", "--supersedes", second, "--body", f"Unlike {first} and {second}.")
    assert problems("findings", "check") == []


def test_a_missing_link_evidence_or_reason_fails_the_check():
    write("F-0001", "depends_on: [F-0404]")
    write("F-0002", "status: refuted")
    save("knowledge/findings/F-0003.md", "---\ntitle: Hearsay\n---\n")
    found = "\n".join(problems("findings", "check"))
    assert all(
        cause in found for cause in ("names F-0404", "nothing says why", "F-0003 cannot be cited: it has no evidence")
    )


def test_canon_cites_only_what_holds_and_all_of_it():
    taken, left_out, dead = add("Taken"), add("Left out"), add("Dead")
    add("Elsewhere", topic="economy")
    run("findings", "refute", dead, "--reason", "no")
    page = f"""# Combat

These hold:

- An F-117 flies, as
  [{taken}] shows.
- Dead [{dead}].
- Unknown [F-0404].
- Bare.

| Unit | Hit |
|---|---|
| Spear | 22 [{taken}] |
| Club | 6 |
"""
    save("knowledge/canon/Combat.md", page)
    found = problems("canon", "check")
    expected = [
        ":7 cites",
        ":8 cites F-0404, which is unknown",
        ":9 '- Bare.' cites no",
        ":14 '| Club",
        f"does not cite {left_out}",
    ]
    assert [part in each for part, each in zip(expected, found, strict=True)] == [True] * 5
    assert len(run("canon", "show", "COMBAT")[1]["problems"]) == 5


def test_a_question_is_open_until_answered_and_again_if_the_answer_dies():
    def open_ids():
        return [each["id"] for each in run("canon", "questions")[1]["questions"]]

    asked = run("canon", "ask", "Do arrows miss?", "--topic", "combat")[1]["id"]
    assert run("canon", "ask", "do", "arrows", "MISS?")[1]["id"] == asked
    assert open_ids() == [asked] == [each["id"] for each in query("arrows")["questions"]]
    save("src/arrow.py", f"# {asked}")
    first = add("They do", "--answers", asked)
    assert "has answered" in problems("findings", "check")[0]
    second = add("They often do", "--supersedes", first)
    assert open_ids() == []
    run("findings", "refute", second, "--reason", "no")
    assert open_ids() == [asked]
    run("canon", "answer", asked, add("They never do"))
    assert open_ids() == []


def claim(value, quantity="Arrival s", tuning="standard", tolerance="0.5"):
    return ["--quantity", quantity, "--value", value, "--tolerance", tolerance, "--tuning", tuning]


def test_only_current_findings_on_one_quantity_and_tuning_contradict():
    first = add("First", *claim(10))
    for options in (claim(11), claim(20, tuning="other"), claim(20, quantity="other")):
        add("No rival", *options)
    assert problems("findings", "check") == []
    rival = add("Rival", *claim(11.2, "arrival_S", "STANDARD"))
    (found,) = problems("findings", "check")
    assert all(part in found for part in ("contradiction", first, rival))
    assert (run("findings", "verify")[0], hits()[first]["reason"]) == (1, f"its claim contradicts {rival}")
    run("findings", "dispute", rival, "--by", first, "--reason", "known")
    assert problems("findings", "check") == []


def test_every_claim_that_disagrees_with_another_is_named():
    rng = random.Random(1)
    for _ in range(200):
        spans = {f"F-{at}": (rng.randrange(20), rng.randrange(6)) for at in range(rng.randrange(2, 8))}
        claims = [
            (id_, {"quantity": "q", "tuning": "t", "value": str(at), "tolerance": str(by)})
            for id_, (at, by) in spans.items()
        ]
        apart = {
            frozenset(pair)
            for pair in combinations(spans, 2)
            if abs(spans[pair[0]][0] - spans[pair[1]][0]) > spans[pair[0]][1] + spans[pair[1]][1]
        }
        found = {frozenset(each.ids) for each in find_contradictions(claims)}
        assert found <= apart
        assert set().union(*found) == set().union(*apart)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
class TestVerify:
    SHOWN = ("--scenario", "scenarios/morning-round.json", "--measure", "DISTANCE_M")

    @pytest.fixture(autouse=True)
    def courier(self, in_an_empty_folder):
        shutil.copytree(ROOT / "examples" / "courier", ".", dirs_exist_ok=True)

    def test_a_claim_is_run_again_and_labelled(self, monkeypatch):
        right, wrong = add("Right", *claim(2800), *self.SHOWN), add("Wrong", *claim(2700, "other"), *self.SHOWN)
        monkeypatch.chdir("scenarios")
        status, document = run("findings", "verify")
        assert (status, [(each["id"], each["verdict"], each["measured"]) for each in document["claims"]]) == (
            1,
            [(right, "pass", 2800), (wrong, "fail", 2800)],
        )
        assert "remake only" in document["claims"][0]["shows"]
        assert run("findings", "verify", right)[0] == 0

    def test_a_claim_on_a_recording_goes_stale_with_its_scenario(self):
        run("lab", "run", self.SHOWN[1], "--out", "old")
        add("Right", *claim(2800), *self.SHOWN, "--original", "old")
        status, document = run("findings", "verify")
        assert (status, document["claims"][0]["shows"]) == (0, "reruns on the original (old)")
        save(
            self.SHOWN[1],
            json.dumps(json.loads((ROOT / "examples/courier" / self.SHOWN[1]).read_text()) | {"stop_when": "t > 9"}),
        )
        assert run("findings", "verify")[0] == 3

    @pytest.mark.parametrize(("value", "status"), [(2800, 0), (2600, 1)])
    def test_the_remake_must_follow_one_side_of_a_dispute(self, value, status):
        one, other = add("One", *claim(2700), *self.SHOWN), add("Other", *claim(value), *self.SHOWN)
        run("findings", "dispute", one, "--by", other, "--reason", "sources differ")
        assert run("findings", "verify", one)[0] == status

    def test_nothing_to_run_is_inconclusive(self):
        add("Only said", *claim(1))
        assert run("findings", "verify")[0] == 3
