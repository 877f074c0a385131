"""Which differences `lastro explore` takes to have one cause."""

from types import SimpleNamespace

from lastro.explore.features import Feature
from lastro.explore.search import Corpus
from lastro.explore.selection import find_similar, select_scenarios
from lastro.explore.tasks import Finding
from lastro.lab.cases.case import ARGUMENTS, STDIN, Case
from lastro.lab.generators.fields import Record


def finding(name, code, *words, differs=True):
    features = [*(Feature("code", each) for each in code), *(Feature("difference", "word", each) for each in words)]
    return Finding(SimpleNamespace(texts=name, size=1), frozenset(features), differs, False)


def test_a_case_that_adds_code_to_a_simpler_difference_is_similar_unless_it_has_a_message_of_its_own():
    findings = [
        finding("longer", "abc", "usage"),
        finding("simplest", "ab", "usage"),
        finding("other message", "abd", "usage", "invalid"),
        finding("other code", "ae", "usage"),
        finding("no code of its own", "a"),
        finding("like a scenario", "afg"),
    ]
    existing = {"right": finding("right", "a", differs=False), "wrong": finding("wrong", "af")}
    assert find_similar(Corpus(existing, findings=findings)) == {"longer", "like a scenario"}


def test_where_nothing_agrees_no_code_is_suspected():
    assert not find_similar(Corpus(findings=[finding("one", "a"), finding("other", "ab")]))


def test_new_code_is_filed_before_a_case_with_more_features_of_other_kinds():
    features = {"edges": [Feature("edge", each) for each in "abc"], "code": [Feature("code", "a")]}
    findings = [
        Finding(Case({ARGUMENTS: (Record((name,)),), STDIN: ()}), frozenset(each), False, False)
        for name, each in features.items()
    ]
    (selected,) = select_scenarios(Corpus(findings=findings), None, 1, adds_ordinary=False)
    assert selected.case == findings[1].case
