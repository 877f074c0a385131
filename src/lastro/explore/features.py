"""Features: the facts about a run that make a case worth keeping if no earlier case had them."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from lastro.compare.comparison import Comparison
from lastro.compare.generated_cases import wrong_records
from lastro.compare.plain_programs.comparer import CRASH
from lastro.core.file_tree import digest_of
from lastro.lab.generators.ordinary import words_in
from lastro.lab.plain_programs.crashes import last_line
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.program_output import ProgramOutput

SEARCHED_BYTES = 2**16
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?-?")


class Feature(NamedTuple):
    """One fact about a run."""

    kind: Literal["code", "comparison", "boundary", "word", "other word", "output", "run", "edge", "difference", "hint"]
    """`code` is a block, line or branch that ran. `comparison` says which operand was greater, and `boundary` that they
    were equal or nearly, or how a number was rounded. A `word` was printed and is one of the original's own. `output`
    is the form of what it printed, and `run` is true only of the whole run. A `hint` is no reason to keep a
    case, but only to run it with a slow probe."""
    place: str
    detail: str = ""


Features = frozenset[Feature]


def output_text(output: ProgramOutput, reader: OutputReader) -> str:
    """All that a program wrote. A record file is given as its values, since its bytes would make words by chance."""
    layouts = [(reader.stdout, reader.stdout_encoding), None, *map(reader.of_file, output.files)]
    texts = []
    for content, found in zip_longest(output.contents, layouts):
        layout, encoding = found or (None, reader.entry.encoding)
        if layout and layout.declared.copybook:
            rows = (row for row in layout.rows(content[:SEARCHED_BYTES], encoding) if isinstance(row, dict))
            texts += [" ".join(filter(None, row.values())) for row in rows]
        else:
            texts.append(content[:SEARCHED_BYTES].decode(encoding, "replace"))
    return "\n".join(texts)


def output_features(output: ProgramOutput, text: str, given: str, vocabulary: Collection[str]) -> Iterator[Feature]:
    """What the original's output shows of its path. `text` is all that it wrote, and `given` all that it was given."""
    yield Feature("run", "exit status", str(output.status))
    yield Feature("run", "stdout is empty", str(not output.stdout))
    yield from [Feature("output", "stderr")] * bool(output.stderr)
    for response in output.responses or ():
        resource = " ".join(word for word in re.split(r"[\W\d_]+", response.request.lower()) if word in vocabulary)
        yield Feature("word", f"{resource} {response.status}")
    # A name that is made from the input would be new every time.
    given = given.lower()
    for name, file in output.files.items():
        yield Feature("output", " ".join(sorted(word for word in words_in(name) if word in vocabulary)), file.kind)
    for word in (word for word in words_in(text) if word not in given):
        yield Feature("word" if word in vocabulary else "other word", word)
    for number in {each for each in _NUMBER.findall(text) if each not in given}:
        yield Feature("output", "a number like", re.sub(r"\d+", "9", number)[:12])


def hint_of(output: ProgramOutput, arguments: Sequence[str], features: Collection[Feature]) -> Feature:
    """A rough summary of a run. One that has not been seen is likely to have run other code."""
    shapes = [
        re.sub(r"\d+", "9", word if word.startswith("-") else re.sub(r"[^\W\d]+", "a", word))[:6] for word in arguments
    ]
    sizes = [len(output.stdout).bit_length() // 2, output.stdout.count(b"\n").bit_length()]
    summary = sorted(set(shapes)), len(shapes), sizes, sorted(each for each in features if each.kind in ("word", "run"))
    return Feature("hint", digest_of(ascii(summary).encode()))


def difference_features(
    comparison: Comparison, texts: tuple[str, str], remake: ProgramOutput, given: str, vocabulary: Collection[str]
) -> Iterator[Feature]:
    """What tells one difference from another: the fields that are wrong, and the messages that one side lacks."""
    if any(each.what == CRASH for each in comparison.aspects):
        yield Feature("difference", CRASH, "".join(re.findall(r"^[A-Za-z. ]+", last_line(remake.stderr))))
        return
    for fields in wrong_records(comparison).values():
        yield Feature("difference", "fields", re.sub(r"\d+", "9", " ".join(sorted(fields))))
    for word in words_in(texts[0]) ^ words_in(texts[1]):
        if word in vocabulary and word not in given.lower():
            yield Feature("difference", "word", word)
