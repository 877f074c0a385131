"""Adds findings and questions, and changes the status of findings. Nothing is ever deleted."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lastro.core.documents import FORMAT
from lastro.core.errors import BadInputError, in_file
from lastro.core.names import quote
from lastro.memory.index import NoteIndex, with_index
from lastro.memory.notes import front_matter
from lastro.memory.notes.graph import WITHDRAWN
from lastro.memory.notes.identifiers import FINDING, QUESTION, is_abbreviation, make_id, normalise_text
from lastro.memory.notes.schema import NOTE_MODELS, UNSTATED, Finding, Question
from lastro.memory.store import KnowledgeStore, read_text, write_text

_NOUNS = {FINDING: "finding", QUESTION: "question"}


class FindingDraft(NamedTuple):
    """The content of a new finding, before it is validated and given an id."""

    title: str
    topics: Sequence[str]
    evidence: Sequence[str]
    """Each starts with its kind, as in `runtime: ...`."""
    body: str = ""
    claims: Sequence[Mapping[str, str]] = ()
    supersedes: Sequence[str] = ()
    reason: str = ""
    """Why it supersedes those findings. The default is its title."""
    depends_on: Sequence[str] = ()
    answers: Sequence[str] = ()


def find_id(index: NoteIndex, given: str, prefix: str | None = None) -> str:
    """The id that `given` names, in any letter case or as a unique abbreviation. `prefix` limits it to one kind."""
    wanted = given.strip().upper()
    ids = [id_ for id_ in index.notes if prefix in (None, id_[0])]
    starts = [id_ for id_ in ids if is_abbreviation(wanted, id_)]
    if wanted in ids or len(starts) == 1:
        return wanted if wanted in ids else starts[0]
    if broken := next((each for each in index.problems if wanted and wanted in each.path.upper()), None):
        raise BadInputError(broken.message, file=broken.path)
    noun = _NOUNS.get(prefix or "", "note")
    raise BadInputError(f"no {noun} has the id {quote(given)}; look it up with `lastro findings query`")


def create_note(knowledge: KnowledgeStore, matter: Mapping[str, Any], body: str) -> Path:
    """Writes a new note, after checking that it can be read back."""
    today = datetime.date.today()
    text = front_matter.join({"format": FORMAT, **matter, "date": matter.get("date", today)}, body)
    path = knowledge.path_for(matter["id"], matter["title"])
    NOTE_MODELS[matter["id"][0]].parse(text, path)
    write_text(path, text)
    return path


def add_finding(knowledge: KnowledgeStore, draft: FindingDraft) -> tuple[str, Path, list[str]]:
    """Returns its id, its file, and any warnings."""
    content = {"title": draft.title, "topics": list(draft.topics), "evidence": list(draft.evidence)}
    finding = Finding.of({"id": make_id(FINDING), **content, "claims": [dict(each) for each in draft.claims]})
    if not finding.evidence:
        raise BadInputError("a finding needs evidence; say how it is known, as in --evidence 'runtime: ...'")
    if not finding.topics:
        raise BadInputError("a finding needs a topic with a letter or a digit in it; give one with --topic")
    matter = {
        **finding.model_dump(include={"id", "title", "topics", "status"}),
        "evidence": [{each.kind: each.detail} if each.kind != UNSTATED else each.detail for each in finding.evidence],
        "claims": [claim.model_dump(exclude_defaults=True) for claim in finding.claims],
    }
    if draft.supersedes or draft.depends_on or draft.answers or draft.claims or "F-" in draft.body:
        path, warnings = _add_linked(knowledge, matter, draft)
    else:
        path, warnings = create_note(knowledge, matter, draft.body), []
    if any(each.kind == UNSTATED for each in finding.evidence):
        warnings.append("the evidence does not say its kind; start it with static:, runtime: or published:")
    if draft.supersedes and not draft.reason.strip():
        warnings.append("no --reason was given, so the title is used as the reason for superseding")
    return finding.id, path, warnings


def _add_linked(knowledge: KnowledgeStore, matter: dict[str, Any], draft: FindingDraft) -> tuple[Path, list[str]]:
    def resolve(index: NoteIndex) -> tuple[dict[str, Any], dict[str, Path]]:
        old = {id_: index.notes[id_] for id_ in (find_id(index, each, FINDING) for each in draft.supersedes)}
        links = {
            "supersedes": [{"id": id_, "reason": draft.reason.strip() or matter["title"]} for id_ in old],
            "depends_on": [find_id(index, each, FINDING) for each in draft.depends_on],
            "answers": [find_id(index, each, QUESTION) for each in draft.answers],
        }
        return links, {id_: knowledge.root / file.path for id_, file in old.items()}

    with knowledge.lock():
        links, old = with_index(knowledge, resolve)
        # The link is in the new file, so the old finding is superseded even after a crash between the two writes.
        path = create_note(knowledge, {**matter, **links}, draft.body)
        for file in old.values():
            edit_finding(file, _as_superseded)
    citability = with_index(knowledge, lambda index: index.graph.citability(matter["id"]))
    return path, [citability.reason] if citability.reason else []


def supersede(knowledge: KnowledgeStore, old: str, successors: Sequence[str], reason: str) -> str:
    """The link is stored in each successor, so two branches that supersede one finding merge without conflict."""

    def resolve(index: NoteIndex) -> tuple[str, list[Path]]:
        ids = [find_id(index, each, FINDING) for each in (old, *successors)]
        for new in ids[1:]:
            _check_successor(index, ids[0], new)
        return ids[0], [knowledge.root / index.notes[id_].path for id_ in ids]

    def link(finding: Finding) -> dict[str, Any]:
        kept = [each.model_dump(exclude_defaults=True) for each in finding.supersedes if each.id != id_]
        return {"supersedes": [*kept, {"id": id_, "reason": reason}]}

    reason = _check_reason(reason)
    with knowledge.lock():
        id_, (old_file, *new_files) = with_index(knowledge, resolve)
        for file in new_files:
            edit_finding(file, link)
        edit_finding(old_file, _as_superseded)
    return id_


def set_status(knowledge: KnowledgeStore, given: str, status: str, reason: str, by: Sequence[str] = ()) -> str:
    """`by` are the findings that replace it, or that dispute it. A dispute is written on both sides."""

    def resolve(index: NoteIndex) -> dict[str, Path]:
        id_, *others = ids = [find_id(index, each, FINDING) for each in (given, *by)]
        for other in others:
            _check_successor(index, id_, other)
        is_alive = id_ not in index.graph.dead or (status == "current" and not index.graph.has_successor(id_))
        if status not in WITHDRAWN and not is_alive:
            raise BadInputError(f"{id_} is {index.graph.citability(id_).reason}; add a new finding instead")
        return {each: knowledge.root / index.notes[each].path for each in ids}

    reason = _check_reason(reason)
    with knowledge.lock():
        files = with_index(knowledge, resolve)
        id_, *others = files
        edit_finding(files[id_], partial(_with_status, status, reason, others))
        for other in others if status == "disputed" else ():
            edit_finding(files[other], partial(_with_status, status, reason, [id_]))
    return id_


def _with_status(status: str, reason: str, others: Sequence[str], finding: Finding) -> dict[str, Any]:
    changes: dict[str, Any] = {"status": status, "reason": reason}
    if finding.reason not in ("", reason):
        changes["earlier"] = [*finding.earlier, f"{finding.status}: {finding.reason}"]
    if others:
        key = "disputed_by" if status == "disputed" else "superseded_by"
        changes[key] = list(dict.fromkeys([*getattr(finding, key), *others]))
    return changes


def add_question(knowledge: KnowledgeStore, title: str, topics: Sequence[str], body: str = "") -> tuple[str, Path]:
    """Adds an open question. Its id comes from its words, so asking it again adds nothing."""
    question = Question.of(
        {"id": make_id(QUESTION, " ".join(normalise_text(title).split())), "title": title, "topics": list(topics)}
    )
    with knowledge.lock():
        if asked := with_index(knowledge, lambda index: index.notes.get(question.id)):
            return question.id, knowledge.root / asked.path
        return question.id, create_note(knowledge, question.model_dump(), body)


def answer_question(knowledge: KnowledgeStore, question: str, finding: str) -> tuple[str, str]:
    """Marks the question as answered by the finding, and returns both ids."""

    def resolve(index: NoteIndex) -> tuple[str, str, Path]:
        id_ = find_id(index, finding, FINDING)
        if not (citability := index.graph.citability(id_)).cite:
            raise BadInputError(f"{id_} cannot answer a question: {citability.reason}; name a finding that holds")
        return find_id(index, question, QUESTION), id_, knowledge.root / index.notes[id_].path

    with knowledge.lock():
        asked, id_, file = with_index(knowledge, resolve)
        edit_finding(file, lambda each: {"answers": list(dict.fromkeys([*each.answers, asked]))})
    return asked, id_


def edit_finding(file: Path, changes: Callable[[Finding], Mapping[str, Any]]) -> bool:
    """Applies the changes to the file's front matter, and returns whether it changed. The caller holds the lock."""
    with in_file(file):
        text = read_text(file)
        changed = front_matter.change(text, changes(Finding.parse(text, file)[0]))
        Finding.parse(changed, file)
        if changed != text:
            write_text(file, changed)
    return changed != text


def _as_superseded(finding: Finding) -> dict[str, Any]:
    """The changes that mark a finding as superseded. They omit the reason, so that they are the same on any branch."""
    if finding.status in (*WITHDRAWN, "superseded"):
        return {}
    earlier = [*finding.earlier, f"{finding.status}: {finding.reason}"]
    return {"status": "superseded", **({"reason": "", "earlier": earlier} if finding.reason else {})}


def _check_reason(reason: str) -> str:
    if not reason.strip():
        raise BadInputError("is empty; say why the status changes", file="--reason")
    return " ".join(reason.split())


def _check_successor(index: NoteIndex, old: str, new: str) -> None:
    if new == old:
        raise BadInputError(f"{old} cannot supersede or dispute itself; name another finding")
    if new in index.graph.dead:
        raise BadInputError(f"{new} is itself {index.graph.citability(new).reason}; name a finding that holds")
