"""The instructions for coding agents in `AGENTS.md`. They are written once, and only the list of rules is updated."""

import re
from contextlib import suppress
from importlib import resources

from lastro.core.atomic import atomic_write
from lastro.memory.rules import read_rules
from lastro.memory.store import KnowledgeStore

FILE = "AGENTS.md"
_BEGIN = "<!-- lastro rules: generated from knowledge/rules by `lastro init`; edit them there -->"
_END = "<!-- end of lastro rules -->"
_RULES = re.compile(f"{re.escape(_BEGIN)}.*?{re.escape(_END)}", re.DOTALL)


def instructions() -> str:
    return (resources.files(__package__) / "instructions.md").read_text("utf-8")


def rule_lines(knowledge: KnowledgeStore) -> list[str]:
    # Comments mark the start and the end of the list, so a rule must not be able to write one.
    rules = read_rules(knowledge)[0].values()
    return [f"- {each.rule.replace('<!--', '&lt;!--')}" for each in rules] or ["There is no rule yet."]


def with_instructions(text: str, knowledge: KnowledgeStore) -> str:
    """The text of `AGENTS.md` with the instructions and the current rules in it. `text` has LF line ends."""
    rules = "\n".join([_BEGIN, *rule_lines(knowledge), _END])
    if _RULES.search(text):
        return _RULES.sub(lambda _: rules, text, count=1)
    own = "" if instructions().partition("\n")[0] in text else f"{instructions()}\n"
    return f"{text}{separator(text)}{own}### Rules\n\n{rules}\n"


def separator(text: str) -> str:
    """The line ends to append to the text, so that one blank line follows it."""
    return "\n" * max(0, 2 - (len(text) - len(text.rstrip("\n")))) if text else ""


def refresh_rules(knowledge: KnowledgeStore) -> None:
    """Updates the list of rules in `AGENTS.md`, if the file has one."""
    path = (knowledge.root / FILE).resolve()
    with suppress(OSError, UnicodeError):
        text = path.read_bytes().decode()
        if _RULES.search(text):
            line_end = "\r\n" if "\r\n" in text else "\n"
            with atomic_write(path) as file:
                file.write(with_instructions(text.replace("\r\n", "\n"), knowledge).replace("\n", line_end).encode())
