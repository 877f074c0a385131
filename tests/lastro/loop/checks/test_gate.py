"""`lastro check`, `lastro lab record` and the declared comparisons."""

import shutil

import pytest
from example_workspace import HALVES, PROGRAM, RULE, WHOLE, claim


def test_the_gate_fails_on_a_gap_and_holds_once_it_is_closed(project):
    assert list(project.failing_checks()) == [f"comparison:{HALVES}"]
    assert "order[A].cents is '298' in the original" in project.call("check")[1]
    project.fix_remake()
    assert project.failing_checks(status=0) == {}


def test_each_sort_of_check_can_fail(project):
    old = project.add_finding("The sum is 1", *claim(1190))
    wrong = project.add_finding("The sum is 2", *claim(2), "--supersedes", old)
    project.write("new.sh", f"# penny, after {old}\n{PROGRAM.format(150)}")
    project.write("knowledge/rules/pennies.toml", RULE)
    expected = {"citation:new.sh", f"claim:{wrong}", "rule:pennies", f"regression:{WHOLE}"}
    assert set(project.failing_checks()) == expected | {f"comparison:{WHOLE}", f"comparison:{HALVES}"}
    assert set(project.failing_checks("--only", "rule", "--only", "citation")) == {"citation:new.sh", "rule:pennies"}


def test_an_open_gap_is_shown_and_passes_unless_it_cannot_be_measured(project):
    project.replace("lastro.toml", "[[goals]]", 'open = "scenarios/tax"\n[[goals]]')
    assert f"OPEN comparison {HALVES}" in project.call("check")[1]
    assert list(project.failing_checks(status=0)) == [f"comparison:{HALVES}"]
    shutil.rmtree("recordings/halves")
    assert "no recording" in project.failing_checks(status=3)[f"comparison:{HALVES}"]


def test_a_gate_with_nothing_to_check_is_inconclusive(empty_project):
    assert "lastro init" in empty_project.json("check", status=2)
    empty_project.write("lastro.toml", "")
    assert empty_project.json("check", status=3)["checks"] == []


@pytest.mark.parametrize("old, new", [('"scenarios"', '"senarios"'), ('"scenarios/tax"', '"scenarios/taks"')])
def test_a_misspelt_path_is_bad_input(project, old, new):
    project.replace("lastro.toml", old, new)
    assert any("no such file" in said for said in project.failing_checks(status=2).values())


def test_commands_work_from_a_folder_inside(project, monkeypatch):
    monkeypatch.chdir("scenarios/tax")
    assert list(project.failing_checks()) == [f"comparison:{HALVES}"]
    assert project.json("compare", "halves.json", status=1)["records"]["order"]["counts"]["changed"] == 2
    assert len(project.json("compare", status=1)["results"]) == 2


def test_only_what_is_stale_is_recorded_and_a_breakdown_replaces_nothing(project):
    def statuses(*options, status=0):
        return [each["status"] for each in project.json("lab", "record", *options, status=status)["recordings"]]

    project.edit(WHOLE, setup={"input": ["D 2000"]})
    assert statuses() == ["kept", "recorded"]
    project.commit()
    project.write("old.sh", "kill -9 $$")
    assert statuses("--again", status=3) == ["failed", "failed"]
    assert project.git("status", "--porcelain", "recordings") == ""
