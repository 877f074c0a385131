"""The command reference is current, and whatever the manual or the help says of a command is so."""

import inspect
import re
import subprocess
import sys

import click
import pytest
from manual_pages import PAGES, ROOT, blocks, prose, simple_commands
from manual_parsing import PROGRAMS, check_names, parse, walk

from lastro.core.workspace import Settings

COMMANDS = dict(each for name, program in PROGRAMS.items() for each in walk(program, name))


def test_the_reference_is_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs/write_commands.py", tmp_path / "page.md"], check=True)
    written = (tmp_path / "page.md").read_text(encoding="utf-8")
    assert written == PAGES["docs/commands.md"], "run `make docs`"
    assert re.findall("^#+ `(.*)`$", written, re.MULTILINE) == sorted(COMMANDS, key=lambda name: (name[0] != "l", name))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_lists_every_option(name):
    """An option that a whole group shares is listed with the group."""
    page, titles = PAGES["docs/commands.md"], (name, name.rpartition(" ")[0])
    section = "".join(page.partition(f"# `{title}`\n")[2].partition("\n#")[0] for title in titles)
    options = [each for each in COMMANDS[name].params if isinstance(each, click.Option) and not each.hidden]
    assert [each.opts[0] for each in options if each.opts[0] not in section] == []


def test_every_command_and_option_has_help():
    bare = [name for name, command in COMMANDS.items() if not command.help]
    for name, command in COMMANDS.items():
        options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        bare += [f"{name} {each.opts[0]}" for each in options if not each.help]
    assert bare == []


def test_the_examples_in_the_help_parse():
    helps = (inspect.cleandoc(command.help) for command in COMMANDS.values() if command is not PROGRAMS["lastro"])
    lines = [line for text in helps for line in re.findall("^  (.*(?:lastro|epochal) .*)", text, re.MULTILINE)]
    assert len(lines) > 40
    for line in lines:
        for words in simple_commands(line):
            if words[0] in PROGRAMS:
                parse(words)


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_and_options_that_a_page_mentions_exist(page):
    text = prose(PAGES[page])
    mentions = [*re.findall("`([^`]+)`", text), *re.findall("^    (.*)", text, re.MULTILINE)]
    mentions += [line for block in blocks(PAGES[page]) if block.language == "text" for line in block.text.splitlines()]
    if page == "docs/commands.md":
        mentions = [each.partition("    ")[0] for each in mentions]
    for words in map(str.split, mentions):
        if words[1:] and words[0] in PROGRAMS:
            check_names(words)


@pytest.mark.parametrize(
    "line",
    [
        "lastro lab rnu",
        "lastro lab run --sede 3",
        "lastro lab run --seed three",
        "lastro fit scenarios --original a",
        "epochal --asset exports",
        "make nothing",
        "python3 nothing.py",
        "lastor check",
    ],
)
def test_a_wrong_example_is_caught(line):
    with pytest.raises((click.UsageError, AssertionError)):
        parse(line.split())


@pytest.mark.parametrize("mention", ["lastro canon shwo", "lastro check --sinec REVISION"])
def test_a_wrong_mention_is_caught(mention):
    with pytest.raises(click.UsageError):
        check_names(mention.split())


def test_every_key_of_the_workspace_is_listed():
    listed = re.findall(r"^\| `\[*(\w+)", PAGES["docs/lastro/reference/workspace.md"], re.MULTILINE)
    assert set(Settings.model_fields) <= set(listed)
