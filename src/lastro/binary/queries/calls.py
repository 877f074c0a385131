"""The `calls` query: lists who calls a function or import, and what it calls, through any thunks."""

from collections.abc import Iterator

from lastro.binary.analysis import Binary
from lastro.binary.code.listing import disassemble
from lastro.binary.code.register_tracking import own_address_register
from lastro.binary.queries.disasm import FUNCTION_BYTES_MAX, describe_virtual_call, function_for, sole_owner
from lastro.binary.queries.results import Document, QueryResult, ResultPage, option
from lastro.binary.stages import read_switch
from lastro.binary.symbols import Symbols

_HOW = {"call": "call", "jump": "tail_call", "pointer": "pointer"}
_PHRASES = {
    "call": "",
    "tail_call": ", as a tail call",
    "address": ", which takes its address",
    "pointer": ", a pointer",
}


def calls(binary: Binary, page: ResultPage, address: int, only: str | None) -> QueryResult:
    symbols, imports = Symbols(binary), binary.outline.imports
    start = address if address in imports else function_for(binary, symbols, address)["start"]
    # A thunk of an import is that import, but one of a function may be a function of its own in the source.
    start = target if (target := symbols.final_target(start)) in imports or start in imports else start
    callers = [] if only == "callees" else list(_callers(binary, symbols, start))
    callees = [] if only == "callers" or start in imports else list(_callees(binary, symbols, start))
    shown = page.of(range(len(callers) + len(callees)))
    document: Document = {
        "address": start,
        "name": symbols.name(start),
        "callers": [_named_caller(symbols, callers[at]) for at in shown if at < len(callers)],
        "callees": [callees[at - len(callers)] for at in shown if at >= len(callers)],
        **page.counts(len(callers) + len(callees)),
    }
    lines = [f"{document['name']}, {'imported at ' * (start in imports)}{start:#x}"]
    if only != "callees":
        lines += [f"callers: {len(callers):,}", *map(_caller_line, document["callers"])]
    if only != "callers" and start not in imports:
        lines += [f"callees: {len(callees):,}", *map(_callee_line, document["callees"])]
    return QueryResult(document, lines + page.footer(document["total"], "calls"), [hex(start), *option("--only", only)])


def _callers(binary: Binary, symbols: Symbols, target: int) -> Iterator[Document]:
    """Also lists where its address is taken or stored, since a callback or a virtual method has no other caller."""
    ways = symbols.ways_to(target)
    query = "SELECT * FROM refs WHERE target IN (SELECT value FROM json_each(?)) ORDER BY source"
    rows = [(row, symbols.function_at(row["source"])) for row in binary.code.execute(query, (str(ways),))]
    calling = {function["start"] for row, function in rows if function and row["form"] == "register"}
    for row, function in sorted(rows, key=lambda each: each[0]["access"] not in ("call", "jump")):
        start = function["start"] if function else None
        is_in_thunk = start in ways and start != target and start not in binary.outline.exports
        is_only_load = row["access"] == "read" and start in calling
        if not (is_in_thunk or is_only_load or (row["source"] in ways and row["form"] == "data")):
            through = None if row["target"] == target else row["target"]
            yield {
                "source": row["source"],
                "function": start,
                "how": _HOW.get(row["access"], "address"),
                "through": through,
            }
    # A wrapper that only jumps is a thunk too, but unlike the linker's it is worth seeing.
    for thunk in ways:
        if thunk != target and symbols.label(thunk).name and (function := symbols.function_at(thunk)):
            yield {"source": thunk, "function": function["start"], "how": "tail_call", "through": None}


def _named_caller(symbols: Symbols, caller: Document) -> Document:
    return caller | {"name": symbols.name(caller["source"] if caller["function"] is None else caller["function"])}


def _callees(binary: Binary, symbols: Symbols, start: int) -> Iterator[Document]:
    end = min(function_for(binary, symbols, start)["end"], start + FUNCTION_BYTES_MAX)
    owner, image = sole_owner(symbols, start), binary.image
    for line in disassemble(image, start, end):
        info = line.instruction
        if not info or info.flow not in ("call", "jump", "branch") or read_switch(binary.code, line.address):
            continue
        if own_address_register(image, info, line.address + len(line.data)):
            continue
        direct = next((each for each in line.targets if each == info.destination or each in image.imports), None)
        if (
            direct is not None
            and start <= direct < end
            and (info.flow != "call" or direct == line.address + len(line.data))
        ):
            continue
        target = None if direct is None else symbols.final_target(direct)
        if target is not None:
            name = symbols.name(target)
        elif line.virtual_call:
            name = describe_virtual_call(binary, symbols, line.virtual_call, owner)
        else:
            pointer = line.targets and (symbols.name(line.targets[0]) or hex(line.targets[0]))
            name = f"through the pointer at {pointer}" if pointer else f"indirect: {line.text}"
        how = "call" if info.flow == "call" else "tail_call"
        yield {
            "source": line.address,
            "function": target,
            "how": how,
            "through": None if direct == target else direct,
            "name": name,
        }


def _caller_line(caller: Document) -> str:
    return f"  {caller['source']:#x} in {caller['name'] or 'data'}{_PHRASES[caller['how']]}"


def _callee_line(callee: Document) -> str:
    target = "" if callee["function"] is None else f"{callee['function']:#x} "
    return f"  {callee['source']:#x} to {target}{callee['name'] or ''}{_PHRASES[callee['how']]}"
