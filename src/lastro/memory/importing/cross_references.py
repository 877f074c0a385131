"""Finds references from one decision record to another, and resolves them.

It is cautious, because a misread reference would supersede a record that still holds.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

RECORD_SUFFIXES = (".md", ".markdown", ".rst")
MARKDOWN_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\]){0,300}\]\(<?([^)>#]{0,300})[^)]{0,300}\)")
_PAGE_SUFFIXES = (*RECORD_SUFFIXES, ".html", ".htm", ".txt")
_PLAIN_SERIES = ("", "adr", "madr", "f")
_NAMED = (
    r"<(?P<link>(?:[0-9a-f]{2})+)>|(?P<file>(?<![\w./:-])[\w./:-]+\.(?:md|markdown|rst)\b)"
    r"|\b(?P<id>F-[0-9][0-9A-Za-z]*)|\b(?P<series>(?i:adr|rfc|pep)|[A-Z]{2,8}(?![A-Z]))s?[- ]?#?"
    r"(?P<numbered>[0-9]{1,6})(?![0-9]|\.[0-9])(?:-[a-z][\w-]*)?"
)
_MENTION = re.compile(
    rf"{_NAMED}|(?<![\w#.])(?P<number>0[0-9]{{1,5}}(?![0-9])"
    r"|[0-9]{1,6}(?=\s*(?:$|[,&():\]'\"]|\.(?![0-9])|[-\u2013\u2014]\s"
    r"|(?:and|on|in part|as|for|entirely|completely)\b)))"
    r"(?:-[a-z][\w-]*)?"
)
_ANYWHERE = re.compile(_NAMED)
_BETWEEN = re.compile(
    r"(?:\([^()]*\)(?=\s*(?:,|and\b))|[\s,:&\[\]()'\"\u2013\u2014\u2192>=-]|\b(?:by|and|both|also|the|our|in|part|of"
    r"|earlier|old|older|previous|original|decisions?|records?|(?:adr|rfc|pep)s?(?![- ]?#?[0-9]))\b)*",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(
    r"['\u2019]s\b|\s+(?:(?:of|from|in|for)\s+(?!part|full|its entirety|[0-9]{4})|(?:is|remains|stays|still)\b)",
    re.IGNORECASE,
)
"""Words after a name that show that the verb may apply to only a part of that record, or to something else."""
_DATE = re.compile(r"(?<![\w/-])[0-9]{4}-[0-9]{2}-[0-9]{2}(?![\w-])")
_NUMBERED_FILE = re.compile(r"(?![0-9]{4}-[0-9]{2}-)([a-z]{0,8})[-_ ]?([0-9]{1,6})(?![0-9a-z]|\.[0-9])", re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    """A reference to a record in the text of another."""

    text: str
    """An id, a number with any series, or a link's target."""
    is_path: bool = False
    series: str = ""
    number: int | None = None
    is_direct: bool = True
    """Whether it is the object of its verb, as opposed to standing later in the sentence."""


def hide_links(text: str) -> str:
    """Replaces each link by its target in hexadecimal, so that its words are not read as prose."""
    return MARKDOWN_LINK.sub(lambda link: f" <{unquote(link[1]).encode().hex()}> ", text)


def find_mentions(text: str) -> list[Mention]:
    """The references in the text after a verb: first its direct objects, then any others. Links must be hidden."""
    found: list[Mention] = []
    text, at = _DATE.sub("then", text), 0
    text = re.sub(r"(?i)\b(decisions?|records?) +#?(?=[0-9])", "", text)
    while (gap := _BETWEEN.match(text, at)) and (match := _MENTION.match(text, gap.end())):
        # What follows a name in brackets, or after a colon or a dash, is a title or a remark.
        if found and re.search(r"[(:\u2013\u2014-]", re.sub(r"\([^()]*\)", "", gap[0])):
            break
        found.append(_mention(match, is_direct=not _QUALIFIED.match(text, match.end())))
        at = match.end()
    return [*found, *(_mention(match, is_direct=False) for match in _ANYWHERE.finditer(text, at))]


def _mention(match: re.Match[str], *, is_direct: bool) -> Mention:
    if match["link"] or match["file"]:
        target = match["file"] or bytes.fromhex(match["link"]).decode(errors="replace")
        return Mention(target, is_path=True, is_direct=is_direct)
    if match["id"]:
        return Mention(match["id"].upper(), is_direct=is_direct)
    number = int(match["numbered"] or match["number"])
    return Mention(match[0], series=(match["series"] or "").lower(), number=number, is_direct=is_direct)


@dataclass(frozen=True)
class RecordNames:
    """The names by which other records can refer to one."""

    path: Path
    id: str
    stated: tuple[str, int] | None
    """The series and number in its header, as in `RFC: 7`."""


class RecordLookup:
    """Looks up records by name, and returns their positions in the sequence that it was made from."""

    def __init__(self, records: Sequence[RecordNames]) -> None:
        self._paths = [Path(os.path.abspath(each.path)) for each in records]  # noqa: PTH100 (links stay as they are)
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._by_stem: dict[str, list[int]] = defaultdict(list)
        self._by_number: dict[tuple[Path, str, int], list[int]] = defaultdict(list)
        self._series: list[str] = []
        in_names = [_NUMBERED_FILE.match(each.path.stem) for each in records]
        uses = Counter(match[1].lower() for match in in_names if match)
        for at, (record, match) in enumerate(zip(records, in_names, strict=True)):
            numbers = [record.stated] if record.stated else []
            # `http2.md` alone is not the second of a series.
            if match and (match[1].lower() in _PLAIN_SERIES or match[2][0] == "0" or uses[match[1].lower()] > 1):
                numbers.append((match[1].lower() or (record.stated[0] if record.stated else ""), int(match[2])))
            numbers = list(dict.fromkeys((_series(series), number) for series, number in numbers))
            self._series.append(numbers[0][0] if numbers else "")
            self._by_id[record.id].append(at)
            self._by_stem[record.path.stem.casefold()].append(at)
            for series, number in numbers:
                self._by_number[self._paths[at].parent, series, number].append(at)

    def find(self, mention: Mention, referrer: int) -> list[int]:
        """All the records that the one at `referrer` could mean. A number counts only within its folder."""
        folder = self._paths[referrer].parent
        if mention.is_path:
            return list(self._find_path(mention.text, folder))
        if mention.number is None:
            return self._by_id.get(mention.text, [])
        series = _series(mention.series) if mention.series else self._series[referrer]
        found = self._by_number.get((folder, series, mention.number), [])
        if not found and folder.name.casefold() in (series, f"{series}s"):
            return self._by_number.get((folder, "", mention.number), [])
        return found

    def _find_path(self, target: str, folder: Path) -> Iterator[int]:
        path = PurePosixPath(target.strip().split(' "')[0].replace("\\", "/"))
        stem = (path.stem if path.suffix.lower() in _PAGE_SUFFIXES else path.name).casefold()
        namesakes = self._by_stem.get(stem) or self._by_id.get(stem.upper(), [])
        beside = Path(os.path.normpath(folder / path))
        if exact := [at for at in namesakes if self._paths[at].parent == beside.parent]:
            yield from [at for at in exact if self._paths[at] == beside] or exact
            return
        folders = tuple(part for part in path.parent.parts if part not in ("/", ".."))
        if "://" in target:
            # Any site can have an `adr/0003`, but hardly one with the same title.
            folders, namesakes = folders[-1:], namesakes if re.search(r"[0-9][-_ ][^\W0-9]", stem) else []
        if not os.path.exists(beside):  # noqa: PTH110 (Path's own raises for a name that is too long)
            yield from (
                at for at in namesakes if not folders or self._paths[at].parent.parts[-len(folders) :] == folders
            )


def _series(name: str) -> str:
    return "" if name in _PLAIN_SERIES else name
