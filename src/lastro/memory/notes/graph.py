"""The graph of links between findings, which decides whether each can still be cited.

A finding is dead if it is superseded, refuted or reverted, and live otherwise. A live finding is tainted if it depends
on a dead one, directly or through others.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from lastro.core.names import abridge
from lastro.memory.notes.claims import ClaimFields, Contradiction, find_contradictions
from lastro.memory.notes.identifiers import looks_like_an_id

DEAD = ("superseded", "refuted", "reverted")
WITHDRAWN = ("refuted", "reverted")
CYCLES_MAX = 20
NAMED_MAX = 5
Links = Mapping[str, Any]


class Citability(NamedTuple):
    """Whether a finding may be cited, with its effective status."""

    status: str
    cite: bool
    reason: str
    """Why it must not be cited, or else any warning."""


class FindingGraph:
    """The findings' statuses and links: supersession, dependencies, disputes and answers."""

    def __init__(self, statuses: Mapping[str, str], links: Mapping[str, Links]) -> None:
        self._links = links
        self.written = statuses
        """Each finding's status as its file states it. A link in another file can still supersede it."""
        self.successors: dict[str, dict[str, str]] = defaultdict(dict)
        """For each finding, those that supersede it, with their reasons. Either file may contain the link."""
        self._predecessors: dict[str, list[str]] = defaultdict(list)
        for id_, own in links.items():
            edges = [(old, id_, reason) for old, reason in own.get("supersedes", {}).items()]
            for old, new, reason in (*edges, *((id_, new, "") for new in own.get("superseded_by", ()))):
                self.successors[old][new] = reason or self.successors[old].get(new, "")
                self._predecessors[new].append(old)
        self.dead = {id_ for id_, status in statuses.items() if status in DEAD}
        self.dead.update(old for old in self.successors if old in statuses and self.has_successor(old))

    def links(self, id_: str) -> Links:
        return self._links.get(id_, {})

    def has_successor(self, id_: str) -> bool:
        """A successor that was refuted or reverted does not count."""
        return any(self.written.get(new) not in WITHDRAWN for new in self.successors.get(id_, ()))

    def status(self, id_: str) -> str:
        return "superseded" if id_ in self.dead and self.written[id_] not in DEAD else self.written[id_]

    def heads(self, id_: str) -> list[str]:
        """The live findings at the ends of its chains of supersession. For a live finding, that is itself."""
        reached = _reachable(id_, lambda each: self.successors.get(each, ()) if each in self.dead else ())
        return [each for each in reached if each in self.written and each not in self.dead]

    def citability(self, id_: str) -> Citability:
        if id_ in self.dead:
            return Citability(self.status(id_), False, self._why_dead(id_))
        if id_ in self.tainted:
            return Citability(self.status(id_), False, f"depends on {self.describe_dead_dependency(self.tainted[id_])}")
        if lost := [
            dependency for dependency in self.links(id_).get("depends_on", ()) if dependency not in self.written
        ]:
            return Citability(self.status(id_), False, f"depends on {_list_ids(lost)}, which is unknown or broken")
        if self.links(id_).get("lacks_evidence"):
            return Citability(self.status(id_), False, "it has no evidence")
        return Citability(self.status(id_), True, "; ".join(self._warnings(id_)))

    def describe_dead_dependency(self, id_: str) -> str:
        """Describes the chain of dependencies from this finding to a dead one, as the end of a sentence."""
        chain = [id_]
        while chain[-1] not in self.dead and len(chain) <= NAMED_MAX:
            chain.append(self.tainted[chain[-1]])
        if chain[-1] not in self.dead:
            return f"{', which depends on '.join(chain)}, which in turn depends on a finding that no longer holds"
        return f"{', which depends on '.join(chain)}, which is {self._why_dead(chain[-1])}"

    @cached_property
    def tainted(self) -> dict[str, str]:
        """The live findings that depend on a dead one, each with the next step towards it."""
        dependents = defaultdict(list)
        for id_, own in self._links.items():
            for dependency in (*own.get("depends_on", ()), *own.get("cites", ())) if id_ not in self.dead else ():
                # A finding may mention those that it replaces.
                if (
                    dependency not in self.dead
                    or dependency in own.get("depends_on", ())
                    or not self._replaces(id_, dependency)
                ):
                    dependents[dependency].append(id_)
        tainted: dict[str, str] = {}
        waiting = deque(sorted(self.dead.intersection(dependents)))
        while waiting:
            for id_ in dependents.get(dependency := waiting.popleft(), ()):
                if id_ not in tainted:
                    tainted[id_] = dependency
                    waiting.append(id_)
        return tainted

    def opponents(self, id_: str) -> list[str]:
        """The live findings that dispute it."""
        return [other for other in self.links(id_).get("disputed_by", ()) if other not in self.dead]

    def claims(self) -> Iterator[tuple[str, ClaimFields]]:
        """The claims of the live findings, each with its finding's id."""
        for id_, own in self._links.items():
            yield from ((id_, claim) for claim in own.get("claims", ()) if id_ not in self.dead)

    @cached_property
    def contradictions(self) -> list[Contradiction]:
        """Disputed findings are left out, since their disagreement is already known."""
        return list(find_contradictions(each for each in self.claims() if self.written[each[0]] == "current"))

    @cached_property
    def answers(self) -> dict[str, list[str]]:
        """For each question, the live findings that answer it or that supersede one that did."""
        answers: dict[str, list[str]] = defaultdict(list)
        for id_, own in self._links.items():
            for question in own.get("answers", ()):
                answers[question] += [head for head in self.heads(id_) if head not in answers[question]]
        return {question: ids for question, ids in answers.items() if ids}

    def cycles(self) -> Iterator[list[str]]:
        dependencies = {id_: own["depends_on"] for id_, own in self._links.items() if "depends_on" in own}
        for all_edges in (
            {old: list(new) for old, new in self.successors.items() if old in self.written},
            dependencies,
        ):
            # Most links lead to a finding with none of its own, and sorting those would slow every query.
            edges = {id_: ends for id_, ends in all_edges.items() if not all_edges.keys().isdisjoint(ends)}
            for _ in range(CYCLES_MAX):
                try:
                    TopologicalSorter(edges).prepare()
                    break
                except CycleError as error:
                    yield error.args[1][::-1]
                    del edges[error.args[1][0]]

    def _replaces(self, id_: str, old: str) -> bool:
        return old in _reachable(id_, lambda each: self._predecessors.get(each, ()))

    def _why_dead(self, id_: str) -> str:
        """A dead finding's status, the reason for it, and what replaces the finding."""
        successors, heads, own = self.successors.get(id_, {}), self.heads(id_), self.links(id_)
        is_withdrawn = self.written[id_] in WITHDRAWN
        by = own.get("superseded_by", []) if is_withdrawn else list(successors)
        reasons = [own.get("reason") if self.written[id_] in DEAD else "", *(successors[new] for new in by)]
        why = "; ".join(list(dict.fromkeys(filter(None, reasons)))[:NAMED_MAX])
        text = self.status(id_) + (f" by {_list_ids(by)}" if by else "") + (f" ({why})" if why else "")
        if successors and by != heads:
            return f"{text}; {f'what holds now is {_list_ids(heads)}' if heads else 'nothing holds in its place now'}"
        return text

    def _warnings(self, id_: str) -> Iterator[str]:
        own = self.links(id_)
        if self.written[id_] == "disputed":
            by = f" by {_list_ids(self.opponents(id_))}" if self.opponents(id_) else ""
            yield f"disputed{by}" + (f" ({own['reason']})" if "reason" in own else "")
        if "partly_superseded_by" in own:
            yield f"partly superseded by {_list_ids(own['partly_superseded_by'])}"
        if lost := [each for each in own.get("cites", ()) if each not in self.written and looks_like_an_id(each)]:
            yield f"it cites {_list_ids(lost)}, which is unknown or broken"
        if contradicting := self._contradicting.get(id_):
            yield f"its claim contradicts {_list_ids(contradicting)}"

    @cached_property
    def _contradicting(self) -> dict[str, list[str]]:
        contradicting = defaultdict(list)
        for first, second in (each.ids for each in self.contradictions):
            contradicting[first].append(second)
            contradicting[second].append(first)
        return contradicting


def _reachable(start: str, neighbours: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """A breadth-first search, which yields the start first."""
    seen, waiting = {start}, deque([start])
    while waiting:
        yield (here := waiting.popleft())
        fresh = [each for each in neighbours(here) if each not in seen]
        seen.update(fresh)
        waiting += fresh


def _list_ids(ids: Iterable[str]) -> str:
    return abridge(list(dict.fromkeys(ids)), shown=NAMED_MAX)
