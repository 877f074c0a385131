"""The signs of zoned numbers, which turn a digit into a letter."""

POSITIVE, NEGATIVE, GNUCOBOL_NEGATIVE, DIGITS = "{ABCDEFGHI", "}JKLMNOPQR", "pqrstuvwxy", "0123456789"


def read_zoned(text: str, *, is_leading: bool = False, allows_lower_case: bool = True) -> tuple[str, bool] | None:
    """The digits of a number whose sign is overpunched on a digit, and whether it is negative."""
    mark, rest = (text[:1], text[1:]) if is_leading else (text[-1:], text[:-1])
    for letters in (DIGITS, POSITIVE, NEGATIVE, *[GNUCOBOL_NEGATIVE] * allows_lower_case):
        if mark and mark in letters and not rest.strip(DIGITS):
            digit = str(letters.index(mark))
            return (digit + rest if is_leading else rest + digit), letters in (NEGATIVE, GNUCOBOL_NEGATIVE)
    return None
