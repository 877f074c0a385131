"""The manual's examples work."""

import re

from memory_commands import ROOT, hits, run, save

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
