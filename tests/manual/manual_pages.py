"""The manual's pages, their fenced blocks, and the commands in those."""

import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("README.md", "docs/**/*.md", "examples/*/README.md")
    for path in sorted(ROOT.glob(pattern))
}
_FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    introduction: str
    """The text of the page before the block."""

    @property
    def file(self):
        """The name in a first line such as `# old.py`, or for JSON in an introduction that ends "as `duel.json`:"."""
        named = re.match(r"# ([\w/-]+\.\w+)\n", self.text) or re.search(r"as `([\w/-]+\.json)`:$", self.introduction)
        return named and named[1]

    @property
    def lines(self):
        """As a shell reads them: with the indented lines that go on with each, and without bare comments."""
        whole = re.split(r"\n(?! )", re.sub(r" *\\\n *", " ", self.text))
        return [line for line in whole if shlex.split(line, comments=True)]


def blocks(text):
    return [Block(each[2], textwrap.dedent(each[3]), text[: each.start()].rstrip()) for each in _FENCE.finditer(text)]


def prose(text):
    return _FENCE.sub("", text)


def expected_status(line):
    stated = re.search(r"# exits with (\d+)", line)
    return int(stated[1]) if stated else 0


def simple_commands(line):
    """The words of each command in a line, without redirections or the variables that are set for it."""
    commands, words = [[]], iter(shlex.split(line, comments=True))
    for word in words:
        if word in ("&&", "|"):
            commands.append([])
        elif word in (">", ">>", "<"):
            next(words)
        elif commands[-1] or not re.match(r"[A-Z_]+=", word):
            commands[-1].append(word)
    return commands
