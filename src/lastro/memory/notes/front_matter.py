"""Reads and edits Markdown files with YAML front matter between two lines of dashes."""

import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import yaml

from lastro.core.documents import NESTING_MAX
from lastro.core.errors import BadInputError
from lastro.core.names import quote

CHARACTERS_MAX = 2**16
WIDTH = 110
_FENCED = re.compile(r"\s*---[^\S\n]*\n(.*?)^(?:---|\.\.\.)[^\S\n]*$\n?", re.DOTALL | re.MULTILINE)
_OTHER_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_SYNTAX = re.compile(
    r"^(?:\w[^:\n]*:|(?:-?[^\S\n])*(?:[\w-]+[^\S\n]*:)?)[^\S\n]*(?:[\[{].*)?|(?<=\S)[^\S\n]+$", re.MULTILINE
)
"""The parts of a line that are not a value: its indentation, dashes, key, bracketed list and trailing spaces."""
MERGE_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
# Every value is read as text, so that `no` is not false and the id 0212 is not an octal number.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _OneLine(list[Any]):
    pass


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(_OneLine, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True))


def key_name(written: str) -> str:
    """`Superseded-By` is `superseded_by`."""
    return re.sub(r"[\s_-]+", "_", written.strip().casefold())


def check_merged(text: str) -> None:
    if marker := MERGE_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise BadInputError(f"line {line} is a merge marker; finish the merge")


def split(text: str) -> tuple[dict[str, Any] | None, str]:
    """The front matter, or None if there is none, and the body."""
    fenced = _FENCED.match(text)
    if fenced is None:
        return None, text
    lines_before = text.count("\n", 0, fenced.start(1))
    try:
        _check_size(source := _with_plain_spaces(fenced[1]))
        node = yaml.compose(source, _Loader)
        matter = {} if node is None else yaml.constructor.BaseConstructor().construct_document(node)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {lines_before + mark.line + 1}" if mark else ""
        raise BadInputError(
            f"the front matter is not YAML{where} ({getattr(error, 'problem', None) or 'a control character'}); "
            "fix it, and put quotes around text that has a colon"
        ) from None
    if not isinstance(matter, dict):
        raise BadInputError("the front matter has no keys; write lines such as `title: ...`")
    names = [key_name(key.value) for key, _ in node.value] if node else []
    if len(set(names)) < len(names):
        raise BadInputError(f"the key {quote(max(names, key=names.count))} appears more than once; keep one")
    return dict(zip(names, matter.values(), strict=True)), text[fenced.end() :]


def join(matter: Mapping[str, Any], body: str) -> str:
    """The file's text. Empty values are left out, and a body line that looks like a merge marker is indented."""
    body = MERGE_MARKER.sub(r" \g<0>", body.strip("\n"))
    return f"---\n{_dump(matter)}---\n" + (f"\n{body}\n" if body else "")


def change(text: str, changes: Mapping[str, Any]) -> str:
    """Sets these keys, or removes those that are empty. The other lines stay as their author wrote them."""
    fenced = _FENCED.match(text)
    assert fenced
    node = yaml.compose(_with_plain_spaces(fenced[1]), _Loader)
    if (
        not isinstance(node, yaml.MappingNode)
        or node.flow_style
        or node.start_mark.column
        or re.search("[\x85\u2028\u2029]", fenced[1])
    ):
        matter, body = split(text)
        return join({**(matter or {}), **changes}, body)
    lines, waiting = re.findall(".*\n", fenced[1]), dict(changes)
    for key, value in reversed(node.value):
        if (name := key_name(key.value)) in waiting:
            end = max(value.end_mark.line + (value.end_mark.column > 0), key.start_mark.line + 1)
            lines[key.start_mark.line : end] = [_dump({name: waiting.pop(name)})]
    return text[: fenced.start(1)] + "".join(lines) + _dump(waiting) + text[fenced.end(1) :]


def _with_plain_spaces(source: str) -> str:
    """Replaces no-break spaces outside values. Pasted text often has them, and YAML treats them as letters."""
    return source if source.isascii() else _SYNTAX.sub(lambda found: _OTHER_SPACE.sub(" ", found[0]), source)


def _dump(matter: Mapping[str, Any]) -> str:
    filled = {key: _inline(value) for key, value in matter.items() if value not in (None, "", [], {})}
    return yaml.dump(filled, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=WIDTH) if filled else ""


def _inline(value: Any) -> Any:
    """A list of words or numbers goes on one line."""
    if isinstance(value, dict):
        return {key: _inline(inner) for key, inner in value.items()}
    is_plain = isinstance(value, list) and not any(isinstance(each, dict | list) or " " in str(each) for each in value)
    return _OneLine(value) if is_plain else value


def _check_size(source: str) -> None:
    """Refuses huge or deeply nested YAML. The parser recurses in C, where a stack overflow ends the process."""
    if len(source) > CHARACTERS_MAX:
        raise BadInputError(f"the front matter is longer than {CHARACTERS_MAX:,} characters; move text to the body")
    if sum(map(source.count, "[{-:?")) > 200 or "*" in source:
        events = list(yaml.parse(source, _Loader))
        steps = (
            isinstance(each, yaml.CollectionStartEvent) - isinstance(each, yaml.CollectionEndEvent) for each in events
        )
        if max(accumulate(steps)) > NESTING_MAX or any(isinstance(each, yaml.AliasEvent) for each in events):
            raise BadInputError(f"the front matter has an alias, or is nested over {NESTING_MAX} deep; simplify it")
