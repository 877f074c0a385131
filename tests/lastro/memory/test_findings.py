"""Adding findings, changing their status, and sharing them between branches and processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from memory_commands import PROGRAM, add, commit, file_of, git, hits, printed, problems, query, run, save, write

from lastro.lab import BadInputError


def test_a_finding_is_a_file_that_reads_back(monkeypatch):
    save("lastro.toml", "")
    Path("deep/down").mkdir(parents=True)
    monkeypatch.chdir("deep/down")
    title, body = "no: 'yes' # [0212] Ação", "---\nstatus: refuted\n<<<<<<< not a merge"
    id_ = add(title, "--evidence", "Published source: a wiki", "--body", body, topic="Line of Sight")
    monkeypatch.chdir("../..")
    found = hits()[id_]
    assert (found["title"], found["status"], found["topics"]) == (title, "current", ["line-of-sight"])
    assert "- published: a wiki" in printed("findings", "show", id_[:7].lower())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--topic", "a"], "needs evidence"),
        (["--topic", "a", "--evidence", " "], "evidence"),
        (["--topic", "a", "--evidence", "runtime:"], "evidence"),
        (["--evidence", "x"], "needs a topic"),
        (["--topic", "a", "--evidence", "x", "--supersedes", "F-0404"], "no finding has the id"),
        (["--topic", "a", "--evidence", "x", "--quantity", "q", "--value", "1"], "tuning"),
        (["--topic", "a", "--evidence", "x", "--quantity", "q", "--value", "1,5", "--tuning", "t"], "not a number"),
        (["--topic", "a", "--evidence", "x", "--body", "x" * 2**20], "larger than the limit"),
    ],
)
def test_a_bad_finding_is_refused_and_leaves_nothing(options, cause):
    with pytest.raises(BadInputError, match=cause):
        run("findings", "add", "--title", "A fact", *options)
    assert not list(Path().rglob("*.md"))


@pytest.mark.parametrize(("verb", "status"), [("refute", "refuted"), ("revert", "reverted")])
def test_a_dead_finding_is_kept_with_its_reason(verb, status):
    id_ = add("Walls block arrows")
    with pytest.raises(BadInputError, match="say why"):
        run("findings", verb, id_, "--reason", " ")
    run("findings", verb, id_, "--reason", "they are lobbed")
    found = hits("arrows")[id_]
    assert (found["status"], found["cite"], found["reason"]) == (status, False, f"{status} (they are lobbed)")


def test_a_change_of_status_keeps_the_rest_of_the_file():
    path = write(
        "F-0001", "# a comment\nStatus: current\nconfidence:   high  # ours\nnotes: |\n  two\n  lines", body="Text"
    )
    before = path.read_text()
    run("findings", "refute", "f-0001", "--reason", "no")
    assert path.read_text() == before.replace("Status: current", "status: refuted").replace(
        "lines\n", "lines\nreason: 'no'\n"
    )


def test_a_chain_and_a_fork_lead_to_what_holds_now():
    first = add("Six references to the table")
    second = add("Second", "--supersedes", first)
    left, right = add("Left"), add("Right")
    run("findings", "supersede", second, "--by", left, "--by", right, "--reason", "two things")
    found = query("references")["findings"]
    assert {each["id"] for each in found[:2]} == {left, right} == set(found[2]["holds_now"])
    assert (found[2]["id"], found[2]["superseded_by"], found[2]["cite"]) == (first, [second], False)
    with pytest.raises(BadInputError, match="is itself superseded"):
        run("findings", "supersede", left, "--by", first, "--reason", "round again")


def test_a_finding_can_be_restored_only_once_its_successor_is_withdrawn():
    old = add("Old")
    new = add("New", "--supersedes", old)
    with pytest.raises(BadInputError, match="add a new finding"):
        run("findings", "restore", old, "--reason", "I liked it")
    run("findings", "revert", new, "--reason", "a slip")
    assert "nothing holds in its place" in hits()[old]["reason"]
    run("findings", "restore", old, "--reason", "it held after all")
    assert hits()[old]["cite"]


def test_a_dispute_warns_on_both_sides_and_must_be_settled():
    one, other = add("One"), add("Other")
    run("findings", "dispute", one, "--by", other, "--reason", "the tables differ")
    assert (hits()[other]["cite"], hits()[other]["reason"]) == (True, f"disputed by {one} (the tables differ)")
    run("findings", "refute", one, "--reason", "measured")
    assert "settle it" in problems("findings", "check")[0]


def test_two_branches_that_supersede_one_finding_merge():
    old = add("Old")
    commit()
    heads = set()
    for branch in ("left", "right"):
        git("checkout", "-q", "-b", branch, "main")
        heads.add(add("The same title", "--supersedes", old, "--reason", branch))
        commit()
    git("merge", "left", "-m", "Merge")
    assert set(hits()[old]["holds_now"]) == heads
    assert (len(heads), git("status", "--porcelain")) == (2, "")


def test_eight_processes_lose_nothing():
    olds, new = [add(f"Old {number}") for number in range(8)], add("New")
    commands = [["supersede", old, "--by", new, "--reason", "at once"] for old in olds]
    commands += [["add", "--title", "Twin", "--topic", "t", "--evidence", "static: x"], ["query", "twin"]] * 4
    processes = [subprocess.Popen([PROGRAM, "findings", *each], stdout=subprocess.DEVNULL) for each in commands]
    assert {process.wait() for process in processes} == {0}
    found = hits()
    assert ([found[old]["superseded_by"] for old in olds], len(found)) == ([[new]] * 8, 13)


@pytest.mark.parametrize("writes", [0, 1])
def test_a_kill_between_or_within_writes_leaves_a_sound_memory(writes):
    old = add("Old")
    dying = f"""
import os, pathlib
from lastro.cli import main
replace, left = pathlib.Path.replace, iter(range({writes}))
pathlib.Path.replace = lambda *paths: os.kill(os.getpid(), 9) if next(left, None) is None else replace(*paths)
main()"""
    words = ["findings", "add", "--title", "New", "--topic", "t", "--evidence", "static: x", "--supersedes", old]
    assert subprocess.run([sys.executable, "-c", dying, *words]).returncode
    assert (len(hits()), hits()[old]["cite"], problems("findings", "check")) == (1 + writes, not writes, [])
    add("The lock is free", "--depends-on", next(id_ for id_, each in hits().items() if each["cite"]))


def test_an_edit_is_seen_even_if_it_keeps_the_size_and_the_date():
    path = file_of(add("Arrows miss"))
    assert hits("miss")
    before = path.stat()
    path.write_text(path.read_text().replace("miss", "home"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (bool(hits("miss")), bool(hits("home"))) == (False, True)
    path.unlink()
    assert not hits()


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_no_break_spaces_in_front_matter_are_spaces(space):
    write("F-0002")
    text = (
        "--- \ntitle: Walls hold\ntopics: [combat, walls]\ndepends on : F-0002 \nevidence:\n  - runtime: seen twice\n"
        "claims:\n  - quantity: speed\n    value: 1.5\n    tuning: scenario\nstatus: current\n--- \nA body.\n"
    )
    save("knowledge/findings/F-0001.md", text.replace(" ", space))
    assert problems("findings", "check") == []
    run("findings", "refute", "F-0001", "--reason", "measured:\xa0no\xa0#1")
    found = hits()["F-0001"]
    assert (found["title"], found["topics"], found["status"]) == ("Walls hold", ["combat", "walls"], "refuted")
    assert "#1" in found["reason"]
