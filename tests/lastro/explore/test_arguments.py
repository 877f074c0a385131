"""The options that `lastro explore` reads from a help text, and the strings that it puts into arguments."""

import pytest

from lastro.explore.arguments import parse_options, with_option, with_string
from lastro.explore.dictionary import join_constants
from lastro.lab.cases.case import ARGUMENTS, STDIN, Case
from lastro.lab.generators.parsing import parse_argument
from lastro.lab.generators.unusual import Constants


def case_of(line):
    return Case({ARGUMENTS: tuple(parse_argument(*each) for each in enumerate(line.split())), STDIN: ()})


def lines(cases):
    return [" ".join(each.text for each in case.sources[ARGUMENTS]) for case in cases]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("usage: x [-ab1] [-n count] [-k key_name] [-w number of days]", "-a -b -1 -n -n2 -k -k2 -w -w2"),
        ("  -w, --width=WIDTH  use it\n  -s  break at spaces", "-w --width --width=2 -s"),
        ("  --colour[=WHEN]\n  -o FILE\n  --size <n>", "--colour --colour=2 -o -o2 --size --size=2"),
        (
            "[-d yyyy-mm] --since=YYYY-MM-DD --on <dd.mm.yy>",
            "-d -d2024-02 --since --since=2024-02-29 --on --on=29.02.24",
        ),
        ("a well-known tool", ""),
    ],
)
def test_the_options_of_a_help_text(text, options):
    assert [each.text for each in parse_options(text)] == options.split()


def test_an_option_is_tried_with_all_the_arguments_the_last_and_none():
    (option,) = parse_options("-x")
    assert lines(with_option(case_of("a b c"), option)) == ["-x a b c", "-x c", "-x"]
    assert lines(with_option(case_of(""), option)) == ["-x"]


def test_a_string_replaces_each_value_and_a_character_also_ends_it():
    assert lines(with_string(case_of("-v -n12 a"), "all")) == ["-v -nall a", "-v -n12 all"]
    assert lines(with_string(case_of("12"), "k")) == ["k", "12k", "1k"]


@pytest.mark.parametrize("string", ["--purge", "/etc", "..", "~x", "  "])
def test_a_string_never_becomes_an_option_a_path_or_a_blank(string):
    assert not lines(with_string(case_of("a 1"), string))


def test_a_date_format_among_the_constants_stands_for_a_date():
    formats = Constants(["%Y-%m-%d", "%Ob", "%d %B", "%d", "%d:%d", "%Y%s"])
    assert join_constants([formats]).strings == ["2024-02-29", "Feb", "29 February", "%d", "%d:%d", "%Y%s"]
