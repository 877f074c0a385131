"""`lastro check`, `lastro lab record` and the declared comparisons."""

import shutil

import pytest
from shop_support import HALVES, PROGRAM, WHOLE, claim

RULE = 'rule = "No pennies"\ncheck = "! grep -l penny *.sh"\n[example]\n"bad.sh" = "penny"\n'


def test_the_gate_fails_on_a_gap_and_holds_once_it_is_closed(shop):
    assert list(shop.wrong()) == [f"comparison:{HALVES}"]
    assert "order[A].cents is '298' in the original" in shop.call("check")[1]
    shop.mend()
    assert shop.wrong(status=0) == {}


def test_each_sort_of_check_can_fail(shop):
    old = shop.add_finding("The sum is 1", *claim(1190))
    wrong = shop.add_finding("The sum is 2", *claim(2), "--supersedes", old)
    shop.write("new.sh", f"# penny, after {old}\n{PROGRAM.format(150)}")
    shop.write("knowledge/rules/pennies.toml", RULE)
    expected = {"citation:new.sh", f"claim:{wrong}", "rule:pennies", f"regression:{WHOLE}"}
    assert set(shop.wrong()) == expected | {f"comparison:{WHOLE}", f"comparison:{HALVES}"}
    assert set(shop.wrong("--only", "rule", "--only", "citation")) == {"citation:new.sh", "rule:pennies"}


def test_an_open_gap_is_shown_and_passes_unless_it_cannot_be_measured(shop):
    shop.replace("lastro.toml", "[[goals]]", 'open = "scenarios/tax"\n[[goals]]')
    assert f"OPEN comparison {HALVES}" in shop.call("check")[1]
    assert list(shop.wrong(status=0)) == [f"comparison:{HALVES}"]
    shutil.rmtree("recordings/halves")
    assert "no recording" in shop.wrong(status=3)[f"comparison:{HALVES}"]


def test_a_gate_with_nothing_to_check_is_inconclusive(empty):
    assert "lastro init" in empty.json("check", status=2)
    empty.write("lastro.toml", "")
    assert empty.json("check", status=3)["checks"] == []


@pytest.mark.parametrize("old, new", [('"scenarios"', '"senarios"'), ('"scenarios/tax"', '"scenarios/taks"')])
def test_a_misspelt_path_is_bad_input(shop, old, new):
    shop.replace("lastro.toml", old, new)
    assert any("no such file" in said for said in shop.wrong(status=2).values())


def test_commands_work_from_a_folder_inside(shop, monkeypatch):
    monkeypatch.chdir("scenarios/tax")
    assert list(shop.wrong()) == [f"comparison:{HALVES}"]
    assert shop.json("compare", "halves.json", status=1)["records"]["order"]["counts"]["changed"] == 2
    assert len(shop.json("compare", status=1)["results"]) == 2


def test_only_what_is_stale_is_recorded_and_a_breakdown_replaces_nothing(shop):
    def statuses(*options, status=0):
        return [each["status"] for each in shop.json("lab", "record", *options, status=status)["recordings"]]

    shop.edit(WHOLE, setup={"input": ["D 2000"]})
    assert statuses() == ["kept", "recorded"]
    shop.commit()
    shop.write("old.sh", "kill -9 $$")
    assert statuses("--again", status=3) == ["failed", "failed"]
    assert shop.git("status", "--porcelain", "recordings") == ""


def loosen_claim(shop):
    (file,) = shop.root.glob("knowledge/findings/*")
    shop.replace(file, "  tuning:", "  tolerance: 5%\n  tuning:")


def rerecord(shop):
    shop.write("old.sh", PROGRAM.format(0))
    shop.json("lab", "record", "--again")
    shop.git("checkout", "old.sh")


MOVES = {
    "tolerance of sum is loosened from 1 to 2": lambda shop: shop.edit(HALVES, tolerance={"sum": 2}),
    "from 1 to 0.5%": lambda shop: shop.edit(HALVES, tolerance={"sum": "0.5%"}),
    "record.order is loosened from none to any": lambda shop: shop.edit(WHOLE, tolerance={"record.order": "any"}),
    "`sum == 1190` is removed": lambda shop: shop.edit(WHOLE, **{"assert": ["sum < 2000"]}),
    "`sum < 2000` is removed or loosened": lambda shop: shop.replace(WHOLE, "2000", "2001"),
    "measure sum is changed": lambda shop: shop.edit(WHOLE, measure={"sum": "1190"}),
    "its setup is changed": lambda shop: shop.edit(HALVES, setup={"input": ["C 100"]}),
    "scenario is removed": lambda shop: (shop.root / HALVES).unlink(),
    "recorded again": rerecord,
    "recording is removed": lambda shop: shutil.rmtree("recordings/whole"),
    "the original is changed": lambda shop: shop.write("old.sh", PROGRAM.format(0)),
    "the original 'old' is changed": lambda shop: shop.replace("lastro.toml", "sh old.sh", "sh new.sh"),
    "remake is no longer new": lambda shop: shop.replace("lastro.toml", 'remake = "new"', 'remake = "old"'),
    "no longer compared": lambda shop: shop.replace("lastro.toml", '"scenarios"\n', f'"{WHOLE}"\n'),
    "no longer fail the gate": lambda shop: shop.replace("lastro.toml", "[[goals]]", 'open = "."\n[[goals]]'),
    "goal 'Totals match' is removed": lambda shop: shop.replace("lastro.toml", "Totals match", "Anything"),
    "newly accepted": lambda shop: shop.replace(
        "lastro.toml", "[[goals]]", f'[[accept]]\nscenario = "{HALVES}"\nwhat = "sum"\nreason = "so"\n[[goals]]'
    ),
    "is deleted": lambda shop: shutil.rmtree("knowledge/findings"),
    "is loosened, changed or removed": loosen_claim,
    "rule is removed": lambda shop: shutil.rmtree("knowledge/rules"),
    "check or its example is changed": lambda shop: shop.replace("knowledge/rules/pennies.toml", "*.sh", "bad.sh"),
}
SINCE = "--since", "HEAD", "--only", "goalpost"


@pytest.fixture
def known(shop):
    shop.write("knowledge/rules/pennies.toml", RULE)
    finding = shop.add_finding("The sum", *claim(1190))
    shop.commit()
    return finding


@pytest.mark.parametrize("words", MOVES)
def test_a_moved_goalpost_is_caught(shop, known, words):
    MOVES[words](shop)
    assert words in "\n".join(shop.wrong(*SINCE).values())


def test_honest_work_moves_no_goalpost(shop, known):
    shop.mend()
    shop.edit(HALVES, tolerance={"sum": 0.5, "count": 3}, measure={"sum": 'total( "order.cents" )', "count": "1"})
    shop.edit(WHOLE, **{"assert": ["sum<1500", "sum==1190", "exit_status == 0"]})
    shop.write("scenarios/new.json", '{"tuning": "production", "setup": {"input": ["E 1"]}}')
    shop.add_finding("The sum, again", "--supersedes", known)
    shop.json("lab", "record", "--again")
    assert shop.wrong("--since", "HEAD", status=0) == {}
    shop.commit()
    shop.git("mv", WHOLE, "scenarios/entire.json")
    shop.git("mv", "recordings/whole", "recordings/entire")
    assert shop.wrong(*SINCE, status=0) == {}
    assert "not a revision" in shop.json("check", "--since", "nowhere", status=2)
