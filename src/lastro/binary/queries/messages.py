"""The `messages` query: recovers the wire layouts of a base class's subclasses."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lastro.binary.analysis import Binary
from lastro.binary.queries.classes import all_classes, name_matches, resolve_class_name
from lastro.binary.queries.results import QueryResult, ResultPage, option
from lastro.binary.stages import read_class
from lastro.binary.wire.layouts import Message
from lastro.binary.wire.recovery import recover_layouts
from lastro.core.errors import BadInputError


def messages(
    binary: Binary,
    page: ResultPage,
    pattern: str | None,
    base: str,
    slot: int | None,
    id_slot: int | None,
    out: Path | None,
) -> QueryResult:
    if out and out.exists():
        problem = "already exists, and may contain field names that you typed"
        raise BadInputError(f"{problem}; remove it, or give another --out", file=out)
    base = resolve_class_name(binary, base)
    # Not only the messages, since any class may be the stream that they write to.
    classes = [read_class(binary.structure, row["address"]) for row in all_classes(binary)]
    layouts = recover_layouts(binary.image, classes, base, slot, id_slot=id_slot, sha256=binary.sha256)
    if out:
        layouts.write(out)
    chosen = [each for each in layouts.messages.items() if name_matches(each[0], pattern or "")]
    shown = dict(page.of(chosen))
    common = set.intersection(*(set(each.notes) for each in shown.values())) if len(shown) > 1 else set()
    confidences = Counter(each.confidence for each in layouts.messages.values())
    lines = [
        *layouts.notes,
        *(f"Every message shown: {note}" for note in sorted(common)),
        *(line for name, message in shown.items() for line in _lines(name, message, common)),
        *page.footer(len(chosen), "messages"),
        "confidence: " + ", ".join(f"{count} {level}" for level, count in confidences.most_common()),
        *([f"Wrote {out}"] if out else []),
    ]
    document = layouts.model_copy(update={"messages": shown}).to_json() | page.counts(len(chosen))
    words = ["--base", base, "--slot", str(layouts.slot), *option("--id-slot", id_slot)]
    return QueryResult(document, lines, [*words, *filter(None, [pattern])])


def _lines(name: str, message: Message, already_shown: set[str]) -> Iterator[str]:
    type_id = "no id" if message.type_id is None else hex(message.type_id)
    yield f"{type_id} {name} [{message.confidence}] {message}"
    for field in message.unknowns:
        yield "  unknown" + (f" at {field.address:#x}" if field.address else "") + f": {field.reason}"
    yield from (f"  {note}" for note in message.notes if note not in already_shown)
