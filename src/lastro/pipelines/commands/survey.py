"""`lastro pipeline survey`: groups files of unknown formats by their signatures, and describes each group's sizes.

It reads only the start of each file. A signature is guessed: it is the first four bytes if several files share them and
none is zero, since a count or a size has zeros, or else capitals that start a file. Files without one are grouped by
their extension.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from os.path import commonprefix
from pathlib import Path, PurePosixPath
from statistics import median, median_low
from typing import Any, Literal

import filetype
import numpy as np

from lastro.core.errors import BadInputError
from lastro.pipelines.batch.parallel import Options
from lastro.pipelines.batch.round_trip import pipeline_guard
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.pipeline import HEAD_BYTES, File

SAMPLE_BYTES = 8192
SHOWN_BYTES = 16
EXAMPLES = 3
SIZES_FOR_A_RULE = 3
"""Any two sizes have a common step, and any two points lie on a line."""
ENTROPY_BYTES_MIN = 1024
"""Fewer bytes have a low entropy whatever they are."""
_SIGNATURE = re.compile(rb"[A-Za-z]{3}(?=[\x00-\x1f])|[^\0]{4}", re.DOTALL)
_CAPITALS = re.compile(rb"[A-Z][A-Z0-9]{2}[A-Z0-9 ]?")
_CONTROLS = re.compile(rb"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f\x7f]")
_BYTE_ORDERS: tuple[Literal["little", "big"], ...] = "little", "big"


@dataclass(frozen=True, slots=True)
class _Sample:
    """What the survey keeps of one file."""

    path: str
    size: int
    head: bytes = b""
    kind: str | None = None
    """A well-known format's media type, or `text`, `empty` or `unreadable`."""
    pipeline: str | None = None
    entropy_bits: float | None = None
    problem: str | None = None

    @property
    def extension(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    @property
    def possible_signature(self) -> bytes:
        return found[0] if (found := _SIGNATURE.match(self.head)) else b""


def survey_groups(path: Path, options: Options) -> list[dict[str, Any]]:
    """The groups, those that nothing identifies first, and then by their number of files."""
    samples = _samples(path, options)
    shared = Counter(each.possible_signature for each in samples if not each.kind)
    groups = defaultdict(list)
    for each in samples:
        signature = b"" if each.kind else each.possible_signature
        signature *= shared[signature] > 1 or bool(_CAPITALS.fullmatch(signature))
        is_by_extension = each.kind == "text" or not (each.kind or signature)
        groups[each.pipeline, each.kind, signature, each.extension * is_by_extension].append(each)
    ordered = sorted(groups.values(), key=lambda group: (bool(group[0].pipeline), bool(group[0].kind), -len(group)))
    return [_describe(group) for group in ordered]


def survey_files(path: Path, options: Options) -> list[dict[str, Any]]:
    return [
        {"path": each.path, "size": each.size, "kind": each.kind, "pipeline": each.pipeline}
        | {"start": _shown(each.head), "entropy_bits": each.entropy_bits, "problem": each.problem}
        for each in _samples(path, options)
    ]


def _samples(path: Path, options: Options) -> list[_Sample]:
    selection = open_path(path, options.registry().steps, options.code_page)
    if not (entries := sorted(filter(options.chooses, selection.entries), key=lambda each: each.path)):
        raise BadInputError("no file's path matches --only" if selection.entries else "has no files", file=path)
    return [_sample(selection.collection.open(each)) for each in entries]


def _sample(file: File) -> _Sample:
    try:
        with pipeline_guard():
            start, size = file.start(SAMPLE_BYTES), len(file.data) if file.wrapper else file.entry.size
            pipeline = file.pipeline.name if file.pipeline and file.pipeline is not file.wrapper else None
    except BadInputError as error:
        return _Sample(file.path, file.entry.size, kind="unreadable", problem=str(error))
    return _Sample(file.path, size, start[:HEAD_BYTES], _kind(start), pipeline, _entropy_bits(start))


def _kind(start: bytes) -> str | None:
    if not start:
        return "empty"
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        is_text = not _CONTROLS.search(start.decode("utf-16", "replace").encode())
    else:
        # Text in a code page may have any high byte, but a short binary file may lack controls by chance.
        is_text = not _CONTROLS.search(start) and (start.isascii() or bool(re.search(rb"[ \n]", start)))
    kind: str | None = filetype.guess_mime(start)
    # Two letters, such as `BM` or `MZ`, are all that marks some binary formats.
    return "text" if is_text and kind not in ("application/pdf", "application/rtf") else kind


def _entropy_bits(start: bytes) -> float | None:
    if len(start) < ENTROPY_BYTES_MIN:
        return None
    shares = np.unique(np.frombuffer(start, np.uint8), return_counts=True)[1] / len(start)
    return abs(round(float(shares @ np.log2(shares)), 2))


def _describe(group: Sequence[_Sample]) -> dict[str, Any]:
    by_size = sorted(group, key=lambda each: each.size)
    sizes = [each.size for each in by_size]
    entropies = [each.entropy_bits for each in group if each.entropy_bits is not None]
    has_rule = len(set(sizes)) >= SIZES_FOR_A_RULE and not group[0].kind
    step = math.gcd(*(size - sizes[0] for size in sizes)) if has_rule else 1
    return {
        "signature": _shown(commonprefix([each.head for each in group]) or b""),  # noqa: RUF071
        "kind": group[0].kind,
        "pipeline": group[0].pipeline,
        "extensions": dict(Counter(each.extension for each in group).most_common()),
        "files": len(group),
        "bytes": sum(sizes),
        "sizes": {
            "least": sizes[0],
            "median": median_low(sizes),
            "most": sizes[-1],
            "step": step if step > 1 else None,
        },
        "size_field": next(_size_fields(by_size), None) if has_rule else None,
        "entropy_bits": round(median(entropies), 2) if entropies else None,
        "examples": [each.path for each in by_size[:EXAMPLES]],
    }


def _size_fields(by_size: Sequence[_Sample]) -> Iterator[dict[str, Any]]:
    """The numbers in the header from which every file's size follows: a count of records, or a length."""
    head_bytes, first, last = min(len(each.head) for each in by_size), by_size[0], by_size[-1]
    found = []
    for width, order in product((4, 2), _BYTE_ORDERS):
        for offset in range(head_bytes - width + 1):
            low, high = (int.from_bytes(each.head[offset : offset + width], order) for each in (first, last))
            if high <= low or (last.size - first.size) % (high - low):
                continue
            step = (last.size - first.size) // (high - low)
            base = first.size - step * low
            numbers = (int.from_bytes(each.head[offset : offset + width], order) for each in by_size)
            if base >= 0 and all(each.size == base + step * n for each, n in zip(by_size, numbers, strict=True)):
                kind = f"Int{8 * width}u{order[0]}"
                found.append((offset % width, {"offset": offset, "type": kind, "base": base, "step": step}))
    # The zeros around a small number let it be read in several ways, of which an aligned one is likeliest.
    yield from (field for _, field in sorted(found, key=lambda each: bool(each[0])))


def _shown(start: bytes) -> dict[str, str]:
    return {"hex": start[:SHOWN_BYTES].hex(" "), "text": re.sub(rb"[^ -~]", b".", start[:SHOWN_BYTES]).decode()}
