"""The manual's examples work, and it leaves out no command or option."""

import re

import pytest
from memory_commands import ROOT, hits, run, save

from lastro.cli import lastro

PAGES = {
    name: next((ROOT / "docs/lastro").rglob(f"{name}.md")).read_text(encoding="utf-8")
    for name in ("memory", "memory-import", "fixes", "operating-rules")
}


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", PAGES[page], re.DOTALL)[1]


def test_the_examples_are_sound():
    save("knowledge/findings/example.md", example("memory", "markdown"))
    save("knowledge/rules/example.toml", example("operating-rules", "toml"))
    save("src/good.py", "")
    assert [each["cite"] for each in hits("rounding").values()] == [True]
    assert [each["status"] for each in run("rules", "check")[1]["rules"]] == ["holds"]


@pytest.mark.parametrize("name", ["findings", "canon", "rules", "fix"])
def test_every_command_and_option_is_listed(name):
    group, text = lastro.commands[name], "\n".join(PAGES.values())
    for command in getattr(group, "commands", {name: group}).values():
        options = [option.opts[0] for option in command.params if option.opts[0].startswith("--")]
        assert [word for word in (command.name, *options) if not re.search(rf"[` \[]{word}\b", text)] == []
