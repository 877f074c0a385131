"""Works out from all the findings' links which still hold, and why the others do not."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from lastro.core.names import some
from lastro.memory.claims import Claimed, Contradiction, find_contradictions
from lastro.memory.identifiers import looks_like_an_id

DEAD = ("superseded", "refuted", "reverted")
WITHDRAWN = ("refuted", "reverted")
CYCLES_MAX = 20
NAMED_MAX = 5
Links = Mapping[str, Any]


class Standing(NamedTuple):
    status: str
    cite: bool
    reason: str
    """Why not to cite it, or else any warning."""


class Graph:
    def __init__(self, statuses: Mapping[str, str], links: Mapping[str, Links]) -> None:
        self.written, self._links = statuses, links
        self.successors: dict[str, dict[str, str]] = defaultdict(dict)
        """For each finding, those that supersede it, with their reasons. Either file may hold the link."""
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
        """One that was withdrawn supersedes nothing."""
        return any(self.written.get(new) not in WITHDRAWN for new in self.successors.get(id_, ()))

    def status(self, id_: str) -> str:
        return "superseded" if id_ in self.dead and self.written[id_] not in DEAD else self.written[id_]

    def heads(self, id_: str) -> list[str]:
        """What holds now: the living ends of its chains and forks of supersession."""
        reached = _reach(id_, lambda each: self.successors.get(each, ()) if each in self.dead else ())
        return [each for each in reached if each in self.written and each not in self.dead]

    def standing(self, id_: str) -> Standing:
        if id_ in self.dead:
            return Standing(self.status(id_), False, self._obituary(id_))
        if id_ in self.tainted:
            return Standing(self.status(id_), False, f"rests on {self.fault(self.tainted[id_])}")
        if lost := [ground for ground in self.links(id_).get("depends_on", ()) if ground not in self.written]:
            return Standing(self.status(id_), False, f"rests on {_named(lost)}, which is unknown or broken")
        if self.links(id_).get("lacks_evidence"):
            return Standing(self.status(id_), False, "it has no evidence")
        return Standing(self.status(id_), True, "; ".join(self._warnings(id_)))

    def fault(self, id_: str) -> str:
        """The finding, and the way from it to the dead one, as the end of a sentence."""
        way = [id_]
        while way[-1] not in self.dead and len(way) <= NAMED_MAX:
            way.append(self.tainted[way[-1]])
        if way[-1] not in self.dead:
            return f"{', which rests on '.join(way)}, which rests on more that is dead"
        return f"{', which rests on '.join(way)}, which is {self._obituary(way[-1])}"

    @cached_property
    def tainted(self) -> dict[str, str]:
        """Living findings that rest on a dead one, each with the next step towards it."""
        dependents = defaultdict(list)
        for id_, own in self._links.items():
            for ground in (*own.get("depends_on", ()), *own.get("cites", ())) if id_ not in self.dead else ():
                # A finding may tell the story of those that it replaces.
                if ground not in self.dead or ground in own.get("depends_on", ()) or not self._replaces(id_, ground):
                    dependents[ground].append(id_)
        tainted: dict[str, str] = {}
        waiting = deque(sorted(self.dead.intersection(dependents)))
        while waiting:
            for id_ in dependents.get(ground := waiting.popleft(), ()):
                if id_ not in tainted:
                    tainted[id_] = ground
                    waiting.append(id_)
        return tainted

    def opponents(self, id_: str) -> list[str]:
        """The living findings that dispute it."""
        return [other for other in self.links(id_).get("disputed_by", ()) if other not in self.dead]

    def claims(self) -> Iterator[tuple[str, Claimed]]:
        """Of the living."""
        for id_, own in self._links.items():
            yield from ((id_, claim) for claim in own.get("claims", ()) if id_ not in self.dead)

    @cached_property
    def contradictions(self) -> list[Contradiction]:
        """A disputed finding is known to disagree with another."""
        return list(find_contradictions(each for each in self.claims() if self.written[each[0]] == "current"))

    @cached_property
    def answers(self) -> dict[str, list[str]]:
        """For each question, the living findings that answer it, themselves or in place of one that did."""
        answers: dict[str, list[str]] = defaultdict(list)
        for id_, own in self._links.items():
            for question in own.get("answers", ()):
                answers[question] += [head for head in self.heads(id_) if head not in answers[question]]
        return {question: ids for question, ids in answers.items() if ids}

    def cycles(self) -> Iterator[list[str]]:
        grounds = {id_: own["depends_on"] for id_, own in self._links.items() if "depends_on" in own}
        for all_edges in ({old: list(new) for old, new in self.successors.items() if old in self.written}, grounds):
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
        return old in _reach(id_, lambda each: self._predecessors.get(each, ()))

    def _obituary(self, id_: str) -> str:
        successors, heads, own = self.successors.get(id_, {}), self.heads(id_), self.links(id_)
        is_withdrawn = self.written[id_] in WITHDRAWN
        by = own.get("superseded_by", []) if is_withdrawn else list(successors)
        reasons = [own.get("reason") if self.written[id_] in DEAD else "", *(successors[new] for new in by)]
        why = "; ".join(list(dict.fromkeys(filter(None, reasons)))[:NAMED_MAX])
        text = self.status(id_) + (f" by {_named(by)}" if by else "") + (f" ({why})" if why else "")
        if successors and by != heads:
            return f"{text}; {f'what holds now is {_named(heads)}' if heads else 'nothing holds in its place now'}"
        return text

    def _warnings(self, id_: str) -> Iterator[str]:
        own = self.links(id_)
        if self.written[id_] == "disputed":
            by = f" by {_named(self.opponents(id_))}" if self.opponents(id_) else ""
            yield f"disputed{by}" + (f" ({own['reason']})" if "reason" in own else "")
        if "partly_superseded_by" in own:
            yield f"partly superseded by {_named(own['partly_superseded_by'])}"
        if lost := [each for each in own.get("cites", ()) if each not in self.written and looks_like_an_id(each)]:
            yield f"it cites {_named(lost)}, which is unknown or broken"
        if rivals := self._rivals.get(id_):
            yield f"its claim contradicts {_named(rivals)}"

    @cached_property
    def _rivals(self) -> dict[str, list[str]]:
        rivals = defaultdict(list)
        for first, second in (each.ids for each in self.contradictions):
            rivals[first].append(second)
            rivals[second].append(first)
        return rivals


def _reach(start: str, neighbours: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """Nearest first, and the start too."""
    seen, waiting = {start}, deque([start])
    while waiting:
        yield (here := waiting.popleft())
        fresh = [each for each in neighbours(here) if each not in seen]
        seen.update(fresh)
        waiting += fresh


def _named(ids: Iterable[str]) -> str:
    return some(list(dict.fromkeys(ids)), shown=NAMED_MAX)
