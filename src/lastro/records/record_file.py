"""Reads a whole record file, and names the likely cause if it does not fit its layout."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, get_args

from lastro.core.errors import BadInputError
from lastro.core.layout_settings import Framing
from lastro.records.field_formats import BinaryFormat, TextFormat, as_hex
from lastro.records.framing import Frame, FramingError, choose_framing, padded, split_records
from lastro.records.layout import RecordLayout

SAMPLED_RECORDS = 30
SAMPLED_FIELDS = 200
WRONG_SHARE = 0.25
"""Of the sampled fields. With more invalid, other settings are tried, and twice this is too many."""
LENGTHS_TRIED = 64
"""How far from the declared length another is looked for."""


class _Fit(NamedTuple):
    """How well a setting suits a file."""

    invalid_share: float
    fields: int
    """The number that were sampled."""
    first_invalid: str
    error: str


class RecordFile:
    """A file's bytes, and the layout by which they are read."""

    def __init__(self, layout: RecordLayout, content: bytes) -> None:
        self.layout, self.content, self.framing = layout, content, choose_framing(layout, content)

    def frames(self) -> Iterator[Frame]:
        """Raises `FramingError` after the last whole record."""
        return split_records(self.layout, self.content, self.framing)

    def records(self) -> Iterator[bytes]:
        """Each record's bytes. Raises `BadInputError` before the first, if the file does not fit."""
        self.check()
        # DOS marks the end of a text file.
        frames = (each for each in self.frames() if self.framing != "lines" or each.end or each.body != b"\x1a")
        return (padded(self.layout, frame.body, self.framing) for frame in frames)

    def check(self) -> None:
        if problem := self.find_problem():
            raise BadInputError(problem)

    def find_problem(self) -> str | None:
        """The record's number and offset, and the likely cause. A few invalid fields are data, and no problem."""
        if self.framing == "rdw" and self._is_blocked():
            return "record 1, at offset 0: it is a block of records; transfer the file with RDWs only, without BDWs"
        own = _fit(self.layout, self.content, self.framing)
        if not own.error and (own.invalid_share <= WRONG_SHARE or round(own.invalid_share * own.fields) < 2):
            return None
        for fit, cause in self._other_settings():
            is_better = fit.invalid_share < own.invalid_share / 2 or (
                own.error and fit.invalid_share <= WRONG_SHARE / 4
            )
            # A setting that finds few fields hides the invalid ones, and explains nothing.
            if is_better and not fit.error and 2 * fit.fields > own.fields:
                return f"{own.error or own.first_invalid}; {cause}"
        if own.invalid_share > (WRONG_SHARE if own.error else 2 * WRONG_SHARE):
            cause = "the copybook or the record length is probably wrong, or the file was transferred as text"
            return f"{own.first_invalid}, and {own.invalid_share:.0%} of the fields are like it; {cause}"
        return f"{own.error}; the file was probably cut short" if own.error else None

    def _is_blocked(self) -> bool:
        with suppress(FramingError):
            first = next(self.frames(), None)
            return bool(first and [each for each in split_records(self.layout, first.body, "rdw") if each.body])
        return False

    def _other_settings(self) -> Iterator[tuple[_Fit, str]]:
        layout, content = self.layout, self.content
        name, encoding = ("ASCII", "cp1252") if layout.is_ebcdic else ("EBCDIC", "cp037")
        others = [(layout.settings, encoding, f"the file is probably in {name}; give its encoding, such as {encoding}")]
        for dialect in ("ibm", "gnucobol"):
            settings = layout.settings.model_copy(update={"dialect": dialect})
            others.append((settings, layout.encoding, f"the dialect is probably {dialect}"))
        for settings, encoding, cause in others:
            with suppress(BadInputError):
                other = RecordLayout(settings.model_copy(update={"copybook": str(layout.files[0])}), Path(), encoding)
                yield _fit(other, content, choose_framing(other, content)), cause
        for framing in (each for each in get_args(Framing) if each != self.framing):
            yield _fit(layout, content, framing), f"the framing is probably {framing}"
        near = range(max(layout.length - LENGTHS_TRIED, layout.length // 2 + 1), layout.length + LENGTHS_TRIED)
        lengths = [
            each for each in near if not len(content) % each and each % layout.length and 2 * each <= len(content)
        ]
        fits = {each: _fit(layout, content, "fixed", each) for each in lengths if self.framing == "fixed"}
        for length in sorted(fits, key=lambda each: (fits[each].invalid_share, abs(each - layout.length))):
            yield fits[length], f"the records probably have {length:,} bytes, not {layout.length:,}; check the length"


def _fit(layout: RecordLayout, content: bytes, framing: Framing, length: int = 0) -> _Fit:
    invalid, total, count, error = list[str](), 0, 0, ""
    is_free_text = framing == "lines" and not layout.has_binary_fields
    try:
        for count, frame in enumerate(split_records(layout, content, framing, length), 1):
            record = padded(layout, frame.body, framing)
            for slot in islice(layout.slots(record), SAMPLED_FIELDS) if count <= SAMPLED_RECORDS else ():
                raw = slot.cut(record)
                # Unused fields are often left as spaces or zeros, and any bytes are a binary number.
                if slot.is_filler or isinstance(slot.format, BinaryFormat) or not raw.strip(b"\0\xff" + layout.space):
                    continue
                total += 1
                is_text = isinstance(slot.format, TextFormat)
                if slot.format.decode(raw.rstrip(b"\0").ljust(len(raw), layout.space) if is_text else raw) is None:
                    where = f"record {count:,}, at offset {frame.start + slot.offset:,}"
                    invalid.append(f"{where}: {slot.name} is {as_hex(raw[:16])}, which is not valid")
            if count > SAMPLED_RECORDS and (
                is_free_text or (framing == "fixed" and not len(content) % len(frame.body))
            ):
                break
    except FramingError as failure:
        error = f"record {count + 1:,}, at offset {failure.offset:,}: {failure.problem}"
    return _Fit(len(invalid) / max(total, 1), total, next(iter(invalid), ""), error)
