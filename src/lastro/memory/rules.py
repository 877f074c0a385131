"""Operating rules: each is one line of text, a command that catches the mistake, and an example of the mistake."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated

import tomli_w
from pydantic import AfterValidator, Field

from lastro.core.documents import Document
from lastro.core.errors import BadInputError, in_file
from lastro.core.names import match_name, quote
from lastro.core.validation import validated
from lastro.memory.notes.identifiers import slug
from lastro.memory.store import FileProblem, KnowledgeStore, read_text, write_text

TIMEOUT_S_DEFAULT = 600
RULE_CHARACTERS_MAX = 300
NAME_WORDS = 6


def _one_line(text: str) -> str:
    if not text.strip() or len(text.strip().splitlines()) > 1 or len(text) > RULE_CHARACTERS_MAX:
        raise ValueError(f"a rule is one line of up to {RULE_CHARACTERS_MAX} characters; put the rest in `why`")
    return text.strip()


def _stays_inside(name: str) -> str:
    paths = (PurePosixPath(name), PureWindowsPath(name))
    if "\0" in name or any(path.anchor or not path.parts or {"..", ".git"} & set(path.parts) for path in paths):
        raise ValueError(f"{quote(name)} is not a file of the project; write a path from its root, without ..")
    return name


class Rule(Document):
    """A file in `knowledge/rules`."""

    rule: Annotated[str, AfterValidator(_one_line)]
    why: str = ""
    check: str = Field(
        pattern=r"^[^\x00]*[^\s\x00][^\x00]*$", description="A shell command that fails if the rule is broken."
    )
    timeout_s: float = Field(TIMEOUT_S_DEFAULT, gt=0)
    example: dict[Annotated[str, AfterValidator(_stays_inside)], str] = Field(min_length=1)


def read_rules(knowledge: KnowledgeStore, names: Sequence[str] = ()) -> tuple[dict[str, Rule], list[FileProblem]]:
    """The rules with these names, or all rules, and the problems of the files that cannot be read."""
    files = {path.stem: path for path in sorted(knowledge.rules.glob("*.toml")) if path.name[0] != "."}
    rules, problems = {}, []
    for name in [match_name("rule", name, files) for name in names] or files:
        try:
            rules[name] = Rule.read(files[name])
        except BadInputError as error:
            problems.append(
                FileProblem(knowledge.relative(files[name]), str(BadInputError(error.problem, error.place)))
            )
    return rules, problems


def add_rule(
    knowledge: KnowledgeStore, content: Mapping[str, object], examples: Sequence[str], name: str | None
) -> Path:
    """Each example is `FILE`, or `PATH=FILE` to try that file's text at another path."""
    rule = validated(Rule, {**content, "example": dict(_read_example(knowledge, each) for each in examples)})
    path = knowledge.rules / f"{slug(name or ' '.join(rule.rule.split()[:NAME_WORDS])) or 'rule'}.toml"
    document = {"format": rule.format, **rule.model_dump(exclude_defaults=True)}
    with knowledge.lock():
        if path.exists():
            raise BadInputError(
                "a rule has this name already; choose another with --name", file=knowledge.relative(path)
            )
        # Text of several lines is easier to review, but TOML would drop its carriage returns.
        write_text(path, tomli_w.dumps(document, multiline_strings="\r" not in "".join(rule.example.values())))
    return path


def _read_example(knowledge: KnowledgeStore, given: str) -> tuple[str, str]:
    name, _, source = given.partition("=") if "=" in given and not Path(given).is_file() else ("", "", given)
    path = Path(source)
    with in_file(path):
        read_text(path)
    is_inside = path.resolve().is_relative_to(knowledge.root.resolve())
    return name or (knowledge.inside(path) if is_inside else path.name), path.read_bytes().decode()
