"""Compares two services' responses: the status, the headers, the cookies and the body."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lastro.compare.diagnosis.formatting import Verbatim
from lastro.compare.gaps.record_differences import EXTRA, MISSING, DifferenceCollector
from lastro.compare.plain_programs.generated_values import ATTRIBUTES, GeneratedValues, Place
from lastro.compare.plain_programs.streams import IgnoreRules, TextStream
from lastro.compare.plain_programs.values import Leaf, Tree, find_changes, text_leaf
from lastro.core.file_tree import digest_of
from lastro.core.names import counted
from lastro.lab.plain_programs.output_layout import OutputLayout
from lastro.lab.program_output import LENGTH, NO_ANSWER, NOT_SENT, SERVER_ERROR, Response
from lastro.lab.provenance.engine_files import matches_any
from lastro.lab.services.requests import SAFE_METHODS


class ResponseComparer:
    """`layout` is that of JSON bodies, and `ignored_headers` may be glob patterns."""

    def __init__(
        self,
        layout: OutputLayout,
        rules: IgnoreRules,
        ignored_headers: Sequence[str],
        generated: GeneratedValues | None,
    ) -> None:
        self._rules, self._generated, self._json = rules, generated, TextStream("", layout, rules)
        self._ignored_headers = [each.lower() for each in ignored_headers]

    def compare(self, original: Sequence[Response], remake: Sequence[Response], collector: DifferenceCollector) -> None:
        collector.begin(len(original), len(remake))
        for number, (ours, theirs) in enumerate(zip(original, remake, strict=False), 1):
            if ours == theirs and not self._generated:
                continue
            unknown = () if self._are_lengths_comparable(ours, theirs) else (LENGTH,)
            trees = self._tree(ours, unknown), self._tree(theirs, unknown)
            aligned = self._align(ours.request, *trees) if self._generated else trees[1]
            if changes := list(find_changes(trees[0], aligned)):
                collector.note_changed({"request": f"{number} {ours.request}"}, changes)
        for sort, own, other in ((MISSING, original, remake), (EXTRA, remake, original)):
            for number, response in enumerate(own[len(other) :], len(other) + 1):
                collector.note_unmatched(sort, {"request": f"{number} {response.request}"}, str(response.status))

    def _are_lengths_comparable(self, *responses: Response) -> bool:
        """Equal bodies may differ in length if they are JSON, compressed or masked, unless one is empty."""
        headers = [dict(each.headers) for each in responses]
        lengths = [each.get(LENGTH) for each in headers]
        is_loose = self._rules.masks or self._rules.ignores_line_ends or self._generated
        is_coded = any("json" in each.get("content-type", "").lower() or "content-encoding" in each for each in headers)
        return None not in lengths and ("0" in lengths or not (is_loose or is_coded))

    def _align(self, request: str, ours: Tree, theirs: Tree) -> Tree:
        assert self._generated
        path = re.sub(r"\$\{.*?\}", "", request.partition(" ")[2])
        # A prefix such as /api/v1 is shared by all resources.
        resource = next((each for each in re.findall(r"/([^/?]+)", path) if not re.fullmatch(r"api|v\d+", each)), "")
        creates = request.partition(" ")[0] not in SAFE_METHODS
        aligned = self._generated.align(ours, theirs, Place(resource, ()), creates=creates, sent=path.partition("?")[0])
        return self._generated.align_text(ours, aligned)

    def _tree(self, response: Response, left_out: Sequence[str]) -> Tree:
        status, headers, tree = Verbatim(response.status), defaultdict[str, list[str]](list), dict[str, Tree]()
        tree["status"] = Leaf(status, "number", status, status) if response.status > 0 else text_leaf("no answer")
        for name, value in response.headers:
            if name not in left_out and not matches_any(name, self._ignored_headers):
                headers[name].append(self._rules.mask(value))
        # The letter case of a media type and its charset means nothing.
        headers |= {name: [each.lower() for each in headers[name]] for name in {"content-type"} & headers.keys()}
        cookies = list(_cookies(headers.pop("set-cookie", ())))
        tree |= self._body(response)
        tree["headers"] = {Verbatim(name): text_leaf(", ".join(values)) for name, values in headers.items()}
        tree["cookies"] = {name: text_leaf(value) for name, value, _ in cookies}
        tree[ATTRIBUTES] = {name: text_leaf(attributes) for name, _, attributes in cookies}
        return tree

    def _body(self, response: Response) -> dict[str, Tree]:
        raw = response.body.decode(errors="surrogateescape")
        text, is_json = self._rules.mask(raw), "json" in dict(response.headers).get("content-type", "").lower()
        if is_json and (value := self._json.json_value(text.lstrip(" \t\r\n"))) is not None:
            return {"json": value}
        if "\0" in raw:
            return {"body": text_leaf(f"{counted(len(response.body), 'byte')}, digest {digest_of(response.body)}")}
        text = text.replace("\r\n", "\n").removesuffix("\n") if self._rules.ignores_line_ends else text
        return {"body": [text_leaf(line) for line in re.findall(r"[^\n]*\n|[^\n]+", text)]} if text else {}


def _cookies(headers: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each cookie's name, value and attributes. The order of attributes and the case of their names mean nothing."""
    names: list[str] = []
    for header in headers:
        first, *attributes = (each.strip().partition("=") for each in header.split(";"))
        names.append(first[0])
        written = sorted(name.lower() + equals + value for name, equals, value in attributes if name)
        yield first[0] + " again" * (names.count(first[0]) - 1), first[2], "; ".join(written)


def find_missing_evidence(responses: Sequence[Response]) -> Iterator[str]:
    """Why the original's responses prove nothing."""
    for number, response in enumerate(responses, 1):
        if response.status in (NO_ANSWER, NOT_SENT):
            yield f"the original gave no answer to request {number}, {response.request}: {response.body.decode()}"
            return
    if not responses:
        yield 'the scenario has no request; give it `commands`, such as {"method": "GET", "path": "/"}'
    elif all(each.status >= SERVER_ERROR for each in responses):
        yield f"the original answered every request with a server error ({responses[0].status}), which proves nothing"
