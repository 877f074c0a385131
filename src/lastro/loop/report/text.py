"""Prepares users' text for the report: truncated, escaped, and without this machine's folders."""

import re
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

import lastro
from lastro.core.names import printable
from lastro.memory.notes.identifiers import ID

TEXT_CHARACTERS_MAX = 600
BODY_CHARACTERS_MAX = 4_000
_LINKED = re.compile(rf"(?<![\w-]){ID.pattern}(?!\w)")
_DIFF_LINES = {"+++": "file", "---": "file", "@@": "hunk", "+": "added", "-": "removed"}


class TextRenderer:
    """Renders plain text and Markdown as HTML that can neither load nor run anything."""

    def __init__(self, root: Path, anchors: Collection[str]) -> None:
        """An id among the `anchors` becomes a link to its entry."""
        self._anchors, self._names = anchors, _folder_names(root)
        folders = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._folders = re.compile(rf"(?<![\w.~/\\-])({folders})(?:([/\\])|(?![\w-]|\.\w))")
        # Links and images stay plain text, so that nothing leads off the page or is loaded.
        self._markdown = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
        rules = {
            "text": lambda token: self._link(token.content),
            "fence": _fence,
            "heading_open": lambda _: '<p class="heading">',
            "heading_close": lambda _: "</p>",
            "table_open": lambda _: '<div class="scroll"><table>',
            "table_close": lambda _: "</table></div>",
        }
        for name, rule in rules.items():
            self._markdown.add_render_rule(name, lambda _, tokens, index, *_more, rule=rule: rule(tokens[index]))

    def tidy(self, value: Any) -> str:
        """The value as text of limited length, with local folders replaced and control characters escaped."""
        if isinstance(value, Markup):
            return value
        text = self._clean(str(value), TEXT_CHARACTERS_MAX)
        return text if len(text) <= TEXT_CHARACTERS_MAX else f"{text[:TEXT_CHARACTERS_MAX]}…"

    def line(self, text: str) -> Markup:
        """One line as HTML, with ids as links and `code` as code, and no other Markdown."""
        parts = re.split("`([^`]+)`", self.tidy(text))
        return Markup().join(
            Markup("<code>{}</code>").format(part) if index % 2 else self._link(part)
            for index, part in enumerate(parts)
        )

    def body(self, markdown: str) -> Markup:
        text = self._clean(markdown, BODY_CHARACTERS_MAX)
        if len(text) <= BODY_CHARACTERS_MAX:
            return Markup(self._markdown.render(text))
        start = text[:BODY_CHARACTERS_MAX]
        start = start.rpartition("\n")[0] or start
        return Markup(self._markdown.render(start) + '<p class="remark left-out">The rest is in the file.</p>')

    def _clean(self, text: str, most: int) -> str:
        text = self._folders.sub(self._rename, text)[: most + 1]
        return "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))

    def _rename(self, found: re.Match[str]) -> str:
        name, separator = self._names[found[1]], found[2] or ""
        return "" if name == "." and separator else name + separator

    def _link(self, text: str) -> Markup:
        def link(found: re.Match[str]) -> str:
            return f'<a class="id" href="#{found[0]}">{found[0]}</a>' if found[0] in self._anchors else found[0]

        return Markup(_LINKED.sub(link, str(escape(text))))


def _folder_names(root: Path) -> dict[str, str]:
    """A placeholder for each local folder, since the page is shared and must not reveal where it was made."""
    names = {Path(tempfile.gettempdir()): "(temporary)", Path(lastro.__file__).parent.parent: "(installed)"}
    if sys.prefix != sys.base_prefix:
        names[Path(sys.prefix)] = "(environment)"
    with suppress(RuntimeError):
        names[Path.home()] = "~"
    inside = {folder for folder in names if folder.is_relative_to(root) and root.parent != root}
    names = {folder: name for folder, name in names.items() if folder not in inside} | {root: "."}
    return {str(each): name for folder, name in names.items() for each in (folder, folder.resolve()) if each.name}


def _fence(token: Token) -> str:
    lines = token.content.splitlines()
    return f"<pre>{''.join(_diff(lines)) if token.info.strip() == 'diff' else escape(token.content)}</pre>"


def _diff(lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        kind = next((kind for start, kind in _DIFF_LINES.items() if line.startswith(start)), "same")
        yield f'<span class="{kind}">{escape(line)}\n</span>'
