"""How a gap that has grown or shrunk is put into words."""

import pytest
from example_workspace import HALVES

from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, Particulars
from lastro.loop.checks.worsening import compare_checks, describe_gaps
from lastro.loop.fix.verdict import judge_gap


def check(gaps, sort="comparison"):
    particulars = Particulars(relative=["bal"], counts={"record.row": "differences in record.row"})
    return Check(sort, "a", Verdict.FAIL if gaps else Verdict.PASS, "", gaps, particulars=particulars)


@pytest.mark.parametrize(
    ("sort", "before", "after", "worse", "better"),
    [
        (
            "comparison",
            {"bal": 0.01223},
            {"bal": 1},
            "bal was off by 1.2%, and is now off by 100%",
            "bal was off by 100%, and is now off by 1.2%",
        ),
        (
            "comparison",
            {"bal": 0.01221},
            {"bal": 0.01223},
            "bal was off by 1.221%, and is now off by 1.223%",
            "bal was off by 1.223%, and is now off by 1.221%",
        ),
        (
            "comparison",
            {},
            {"count": 12_500},
            "count was within tolerance, and is now off by 12,500",
            "count was off by 12,500, and is now within tolerance",
        ),
        (
            "comparison",
            {"bal": 0.5},
            {"bal, not alike": 1},
            "bal was off by 50%, and is now not comparable with the original",
            "bal was not comparable with the original, and is now off by 50%",
        ),
        ("comparison", {}, {"event.died, not alike": 1}, "event.died no longer matches", "event.died now matches"),
        (
            "comparison",
            {"record.row": 2},
            {"record.row": 3},
            "the number of differences in record.row went from 2 to 3",
            "the number of differences in record.row went from 3 to 2",
        ),
        (
            "regression",
            {"t < 9": 1.5},
            {"t < 9": 4},
            "`t < 9` missed its bound by 1.5, and now misses it by 4",
            "`t < 9` missed its bound by 4, and now misses it by 1.5",
        ),
        ("regression", {}, {"t < 9": 4}, "`t < 9` no longer holds", "`t < 9` now holds"),
        ("rule", {}, {"broken": 1}, "the rule is now broken", "the rule is no longer broken"),
    ],
)
def test_a_change_is_described_in_both_directions(sort, before, after, worse, better):
    assert compare_checks(check(before, sort), check(after, sort)).worse == [worse]
    assert judge_gap(check(after, sort), check(before, sort)) == ("accepted", f"better: {better}")


def test_each_gap_is_a_phrase():
    gaps = {"bal": 0.25, "record.row": 2, "event.died, not alike": 1}
    assert describe_gaps(check(gaps)) == [
        "bal is off by 25%",
        "differences in record.row: 2",
        "event.died does not match",
    ]


def test_a_measure_of_a_real_comparison_is_described_as_a_percentage(project):
    project.write("new.sh", "echo order,cents; echo A,1")
    project.edit(HALVES, tolerance={"record.order": "any"})
    project.commit()
    project.write("new.sh", "echo order,cents; echo A,0")
    reason = project.json("fix", HALVES, status=1)["reason"]
    assert "worse: sum was off by 99.8%, and is now off by 100%" in reason
