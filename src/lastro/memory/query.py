"""`lastro findings query`: searches the notes, returns what fits in a budget of tokens, and counts the rest."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import accumulate
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import unknown
from lastro.memory.canon_pages import find_pages, invalid_citations
from lastro.memory.index import NoteIndex
from lastro.memory.notes import claims
from lastro.memory.notes.identifiers import FINDING, FIX, QUESTION, normalise_text, slug
from lastro.memory.store import FileProblem, read_text

JsonObject = dict[str, Any]
BUDGET_DEFAULT = 2_000
CHARACTERS_PER_TOKEN = 4
FRAME_TOKENS = 50
WORDS_MAX = 100
EXCERPT_CHARACTERS = 280
LISTED_MAX = 10
# The most that each part may take, of what is left when its turn comes. Findings get the rest.
PROBLEMS_SHARE, CANON_SHARE, FIXES_SHARE, QUESTIONS_SHARE = 0.25, 0.5, 0.4, 0.2


class TokenBudget:
    """The tokens left for an answer. Items are counted as indented JSON, the longer of the two output formats."""

    def __init__(self, tokens: float) -> None:
        self.tokens = tokens

    @staticmethod
    def cost(item: object) -> int:
        text = json.dumps(item, indent=2)
        return math.ceil((len(text) + 4 * text.count("\n") + 6) / CHARACTERS_PER_TOKEN)

    def afford(self, item: object, tokens_max: float = math.inf) -> bool:
        """Deducts the item's cost and returns True if it fits."""
        affordable = (cost := self.cost(item)) <= min(self.tokens, tokens_max)
        self.tokens -= cost * affordable
        return affordable

    def take(self, items: Iterable[JsonObject], share: float) -> list[JsonObject]:
        """Takes items up to a share of the remaining tokens. The first may exceed the share if it fits at all."""
        floor = self.tokens * (1 - share)
        taken: list[JsonObject] = []
        for item in items:
            if not self.afford(item, self.tokens - floor if taken else math.inf):
                break
            taken.append(item)
        return taken


def query(
    index: NoteIndex, text: str = "", topics: Sequence[str] = (), file: str | None = None, tokens: int = BUDGET_DEFAULT
) -> JsonObject:
    """`file` is a path from the root, and chooses the fixes that touched it and the findings that name it."""
    words = [word for word in text.split() if re.search(r"[^\W_]", word)]
    if len(words) > WORDS_MAX:
        raise BadInputError(f"a query has at most {WORDS_MAX} words; keep those that matter")
    wanted = [slug(part) for topic in topics for part in topic.split(",")]
    hits = _hits(index, words, wanted, file) if words or not text.strip() else []
    findings, fixes, questions = ([id_ for id_ in hits if id_[0] == prefix] for prefix in (FINDING, FIX, QUESTION))
    fixes.sort(key=lambda id_: index.notes[id_].status == "accepted")
    questions = [id_ for id_ in questions if id_ not in index.graph.answers]
    pages, budget = find_pages(index.knowledge), TokenBudget(tokens - FRAME_TOKENS)
    known = {*index.topics(), *pages} if wanted else set()
    notes = [unknown("topic", topic, sorted(known)) for topic in wanted if topic not in known]
    answer: JsonObject = {"notes": [note for note in notes if budget.afford(note)]}
    answer["problems"] = budget.take((each._asdict() for each in index.problems), PROBLEMS_SHARE)
    named = [topic for topic in dict.fromkeys(wanted or [slug(text), *map(slug, words)]) if topic in pages]
    share = (CANON_SHARE if hits else 1) / max(len(named), 1)
    answer["canon"] = list(
        filter(None, (page_within_budget(index, topic, pages[topic], budget, share) for topic in named))
    )
    answer["fixes"] = budget.take((describe(index, id_) for id_ in fixes), FIXES_SHARE if findings else 1)
    answer["questions"] = budget.take((describe(index, id_) for id_ in questions), QUESTIONS_SHARE if findings else 1)
    answer["findings"] = list(_findings(index, findings, words, budget))
    answer["omitted"] = len(set(findings) - {each["id"] for each in answer["findings"]})
    totals: dict[str, Sized] = {"problems": index.problems, "canon": named, "fixes": fixes, "questions": questions}
    answer["also_omitted"] = {part: left for part, each in totals.items() if (left := len(each) - len(answer[part]))}
    return answer


def describe(index: NoteIndex, id_: str, words: Sequence[str] = ()) -> JsonObject:
    """A note as a query shows it."""
    details, file, graph = index.details(id_), index.notes[id_], index.graph
    entry = {
        "id": id_,
        "title": details["title"],
        "status": file.status,
        "topics": details["topics"],
        "path": file.path,
    }
    if id_[0] == FIX:
        return {**entry, "reason": details["reason"], "files": details["files"][:LISTED_MAX]}
    if id_[0] == QUESTION:
        return {**entry, "status": "answered", "answered_by": graph.answers[id_]} if id_ in graph.answers else entry
    entry |= graph.citability(id_)._asdict() | {"superseded_by": list(graph.successors.get(id_, ()))}
    if id_ in graph.dead:
        return {**entry, "holds_now": graph.heads(id_)[:LISTED_MAX]}
    if claimed := graph.links(id_).get("claims"):
        entry["claims"] = [f"{claims.describe(each)}; {claims.describe_rerun(each)}" for each in claimed]
    return {**entry, "excerpt": _excerpt(details["body"] or "; ".join(details["evidence"]), words)}


def _hits(index: NoteIndex, words: Sequence[str], topics: Sequence[str], file: str | None) -> list[str]:
    dead = index.graph.dead
    ranked = index.search(words) if words else sorted(index.notes, key=lambda id_: (id_ in dead, id_))
    named = [word.upper() for word in words if word.upper() in index.notes]
    hits = list(dict.fromkeys([*named, *ranked]))
    if topics:
        of_topics = index.of_topics(topics)
        hits = [id_ for id_ in hits if id_ in of_topics]
    if file is not None:
        naming = set(index.search([file]))
        hits = [id_ for id_ in hits if id_ in naming and (id_[0] != FIX or _touches(index, id_, file))]
    return hits


def _touches(index: NoteIndex, fix: str, file: str) -> bool:
    return any(f"/{file}/".casefold() in f"/{path}/".casefold() for path in index.details(fix)["files"])


def _findings(index: NoteIndex, hits: Sequence[str], words: Sequence[str], budget: TokenBudget) -> Iterator[JsonObject]:
    """A dead finding comes after those that replace it. An entry that is too long is cut to its essential keys."""
    shown: set[str] = set()
    for id_ in hits:
        for each in [*index.graph.heads(id_)[:LISTED_MAX], id_]:
            if each in shown:
                continue
            entry = describe(index, each, words)
            if not budget.afford(entry):
                entry = {key: entry[key] for key in ("id", "title", "status", "cite", "reason", "superseded_by")}
                if not budget.afford(entry):
                    return
            shown.add(each)
            yield entry


def _excerpt(body: str, words: Sequence[str]) -> str:
    """A short part of the body, from the first line that has one of the words."""
    stems = [normalise_text(word)[:5] for word in words]
    lines = body.split("\n")
    first = next((at for at, line in enumerate(lines) if any(stem in normalise_text(line) for stem in stems)), 0)
    first = 0 if len(body) <= EXCERPT_CHARACTERS else first
    text = " ".join(" ".join(lines[first:])[: 4 * EXCERPT_CHARACTERS].split())
    return "..." * (first > 0) + (text if len(text) <= EXCERPT_CHARACTERS else f"{text[:EXCERPT_CHARACTERS]}...")


def page_within_budget(
    index: NoteIndex, topic: str, path: Path, budget: TokenBudget, share: float
) -> JsonObject | None:
    """A canon page, cut to as many lines as fit in a share of the budget."""
    shown = index.knowledge.relative(path)
    try:
        text = read_text(path).strip("\n")
        stale = [f"line {line} {complaint}" for line, complaint in invalid_citations(index, text, must_exist=True)]
    except BadInputError as error:
        text, stale = "", [str(FileProblem(shown, str(error)))]
    lines = text.split("\n")
    page = {
        "topic": topic,
        "path": shown,
        "stale": stale[:3],
        "stale_count": len(stale),
        "text": "",
        "lines_omitted": len(lines),
    }
    room = (budget.tokens * share - budget.cost(page)) * CHARACTERS_PER_TOKEN
    fitting = sum(length <= room for length in accumulate(len(json.dumps(line)) for line in lines))
    page |= {"text": "\n".join(lines[:fitting]), "lines_omitted": len(lines) - fitting}
    return page if budget.afford(page) else None
