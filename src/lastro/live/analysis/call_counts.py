"""Counts what a running program calls in each tick, to find its main loop and the functions that run once a frame."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from lastro.binary.analysis import Binary
from lastro.binary.code.listing import disassemble
from lastro.binary.demangling import demangled
from lastro.binary.symbols import Symbols
from lastro.core.errors import BadInputError
from lastro.live.session.session import Session

FUNCTIONS_MAX = 500
HOOKED_BYTES = 16
"""A function is not counted if it is shorter, or jumps back into these first bytes, which a hook overwrites."""
_JUMP = re.compile(r"(?:j\w+|loop\w*) (0x[0-9a-f]+)")
_CALLEES = "SELECT DISTINCT target FROM refs WHERE access = 'call' AND source >= ? AND source < ?"
_CALLERS = "SELECT source FROM refs WHERE access = 'call' AND target = ?"

Row = dict[str, Any]


def count_calls(session: Session, binary: Binary, ticks: int) -> dict[str, Any]:
    """Runs the ticks twice: to count the imports, and then the program's own functions round those who call them."""
    symbols, stubs = Symbols(binary), {}
    for name in session.imports.slots:
        # Some imports are variables.
        with suppress(BadInputError):
            stubs[name] = session.imports.imported(name)
    imports = _count(session, symbols, [(demangled(name), address) for name, address in stubs.items()], ticks)
    callers = {caller["function"] for row in imports if row["per_tick"] >= 1 for caller in row["callers"]} - {None}
    hookable = (start for start in _functions_near(binary, symbols, callers) if _can_be_hooked(binary, symbols, start))
    counted = list(islice(hookable, FUNCTIONS_MAX))
    hooks = [(symbols.name(start) or hex(start), session.base + start) for start in counted]
    functions = [row | {"address": row["address"] - session.base} for row in _count(session, symbols, hooks, ticks)]
    imports = [{key: value for key, value in row.items() if key != "address"} for row in imports]
    return {
        "imports": imports,
        "functions": functions,
        "suggestion": _suggest(imports, functions, counted, partial(_has_loop, binary, symbols)),
    }


def _count(session: Session, symbols: Symbols, hooks: Sequence[tuple[str, int]], ticks: int) -> list[Row]:
    """A row for each that was called, with those that were called exactly once a tick first."""
    session.link.agent_request("begin_counting", addresses=[hex(address) for _, address in hooks])
    try:
        session.step(ticks)
    finally:
        counts = session.link.agent_request("end_counting")
    rows = [
        {
            "name": name,
            "address": address,
            "per_tick": round(each["count"] / ticks, 2),
            "is_more": each["is_more"],
            # The call at which the program is held began before the counting did.
            "is_once": ticks - 1 <= each["count"] <= ticks and each["count"] > 0,
            "callers": _callers(symbols, {int(site, 16) - session.base: n for site, n in each["callers"].items()}),
        }
        for (name, address), each in zip(hooks, counts, strict=True)
        if each["count"]
    ]
    return sorted(rows, key=lambda row: (not row["is_once"], -row["per_tick"], row["name"]))


def _callers(symbols: Symbols, counts_by_site: dict[int, int]) -> list[Row]:
    counts = Counter[int | None]()
    for site, count in counts_by_site.items():
        function = symbols.function_at(site - 1) if 0 < site < 2**63 else None
        counts[function["start"] if function else None] += count
    return [
        {"function": start, "name": start and symbols.name(start), "count": count}
        for start, count in counts.most_common()
    ]


def _functions_near(binary: Binary, symbols: Symbols, starts: Iterable[int]) -> list[int]:
    """These functions, their callers, and what any of those call."""
    sites = (row[0] for start in starts for row in binary.code.execute(_CALLERS, (start,)))
    functions = {row["start"]: row["end"] for site in (*starts, *sites) if (row := symbols.function_at(site))}
    callees = (row[0] for bounds in functions.items() for row in binary.code.execute(_CALLEES, bounds))
    return list(dict.fromkeys([*functions, *callees]))


def _can_be_hooked(binary: Binary, symbols: Symbols, start: int) -> bool:
    function = symbols.function_at(start)
    if not function or function["start"] != start or function["thunk_to"] or function["end"] < start + HOOKED_BYTES:
        return False
    return not any(start <= target < start + HOOKED_BYTES for _, target in _jumps(binary, start, function["end"]))


def _has_loop(binary: Binary, symbols: Symbols, start: int) -> bool:
    function = symbols.function_at(start)
    return bool(function and any(start <= target < source for source, target in _jumps(binary, start, function["end"])))


def _jumps(binary: Binary, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where each direct jump is, and where it goes."""
    for line in disassemble(binary.image, start, end):
        if jump := _JUMP.fullmatch(line.text):
            yield line.address, int(jump[1], 16)


def _suggest(
    imports: Sequence[Row], functions: Sequence[Row], counted: Sequence[int], has_loop: Callable[[int], bool]
) -> Row | None:
    """The main loop was never entered, and yet most of the calls stem from it.

    The tick function is one that it calls once a tick, and from which most of them stem too.
    """
    rows, called = [*imports, *functions], {row["address"]: row for row in functions}
    descendants = Counter[int | None]()
    for row in rows:
        ancestors = [row["callers"][0]["function"]]
        while ancestors[-1] in called and len(ancestors) <= len(called):
            ancestors.append(called[ancestors[-1]]["callers"][0]["function"])
        descendants.update(set(ancestors))
    loops = [start for start in descendants if start is not None and start not in called and has_loop(start)]
    # One that could not be counted may have been entered.
    if (loop := max(loops, key=lambda start: (start in counted, descendants[start]), default=None)) is None:
        return None
    names = {caller["function"]: caller["name"] for row in rows for caller in row["callers"]}
    ticks = (row for row in functions if row["is_once"] and row["callers"][0]["function"] == loop)
    tick = next((row for row in ticks if 2 * descendants[row["address"]] > len(rows)), None)
    return {
        "loop": {"address": loop, "name": names[loop]},
        "tick": tick and {"address": tick["address"], "name": tick["name"]},
    }
