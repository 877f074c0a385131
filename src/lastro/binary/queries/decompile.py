"""The `decompile` query: pseudo-C for one function."""

import re
from collections.abc import Iterator
from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.code.instructions import UNDECODED
from lastro.binary.code.listing import ListingLine, disassemble
from lastro.binary.decompiler.abi import Abi, Argument
from lastro.binary.decompiler.arguments import ArgumentFinder, Usage, parameters_of
from lastro.binary.decompiler.flow_graph import FlowReader, Graph
from lastro.binary.decompiler.operands import Operands
from lastro.binary.decompiler.process import start_decompiler
from lastro.binary.decompiler.pseudo_c import Formatter, Interface
from lastro.binary.decompiler.results import result_type
from lastro.binary.decompiler.rewriting import Rewriter, Rewritten, address_shift
from lastro.binary.decompiler.specification import compiler_specification
from lastro.binary.queries.disasm import describe_virtual_call, function_for, sole_owner
from lastro.binary.queries.results import Document, QueryResult, ResultPage
from lastro.binary.symbols import Symbols
from lastro.core.errors import BadInputError
from lastro.core.names import abridge

INSTRUCTIONS_MAX = 20_000
_COPY_INSTRUCTIONS_MAX = 40 * INSTRUCTIONS_MAX
_UNBOUNDED_SWITCH = re.compile(r"Could not recover jumptable at\s+0x([0-9a-f]+)")


def decompile(binary: Binary, page: ResultPage, address: int) -> QueryResult:
    with start_decompiler() as exchange:
        symbols = Symbols(binary)
        function, image = function_for(binary, symbols, address), binary.image
        start, end = function["start"], function["end"]
        finder = ArgumentFinder(binary, symbols, FlowReader(binary, symbols, address_shift(image)))
        graph, is_whole = finder.flow.read(start, INSTRUCTIONS_MAX)
        if not is_whole:
            raise BadInputError(f"the function at {start:#x} has over {INSTRUCTIONS_MAX:,} instructions; use `disasm`")
        usage, returns = finder.analyse(start, graph), result_type(finder, start, graph)
        listing, owner = disassemble(image, start, end), sole_owner(symbols, start)
        notes = _call_notes(binary, symbols, graph, listing, owner)
        numbers = {source: number for number, source in enumerate(notes)}
        specification = compiler_specification(finder.abi, returns)
        rewritten = Rewriter(image, finder.abi, usage, returns, numbers).rewrite(graph, start)
        answer = exchange(_request(finder.abi, rewritten, specification))
    if unbounded := {rewritten.origins.get(int(each, 16), 0) for each in _UNBOUNDED_SWITCH.findall(answer["code"])}:
        with start_decompiler() as exchange:
            rewritten = Rewriter(image, finder.abi, usage, returns, numbers).rewrite(graph, start, unbounded)
            answer = exchange(_request(finder.abi, rewritten, specification))
    operands = Operands(binary, symbols, graph, answer)
    interface = _interface(finder, operands.function(start), start, usage, owner)
    code = Formatter(binary, finder.abi, operands, rewritten, list(notes.values())).format(answer, interface)
    limits = list(_limits(graph, listing, usage, rewritten, set(answer["calls"])))
    comments = [
        ("" if at == start else f"at {at:#x}: ") + line
        for at, label in sorted(binary.labels.by_address.items())
        if start <= at < end and label.comment and at not in notes
        for line in label.comment.splitlines()
    ]
    heading = [f"{symbols.name(start)}, {start:#x} to {end:#x}", *comments, *limits]
    lines = [*(f"// {each}" for each in heading), *code]
    document = {"start": start, "end": end, "name": symbols.name(start), "code": "\n".join([*page.of(lines), ""])}
    shown = [*page.of(lines), *page.footer(len(lines), "lines")]
    return QueryResult(document | {"notes": limits} | page.counts(len(lines)), shown, [hex(address)])


def _request(abi: Abi, rewritten: Rewritten, specification: str) -> Document:
    chunks = [[address, data.hex()] for address, data in rewritten.chunks.items()]
    request = {"bits": 8 * abi.pointer_bytes, "entry": rewritten.entry, "chunks": chunks}
    return request | {"specification": specification, "instructions_max": _COPY_INSTRUCTIONS_MAX}


def _call_notes(
    binary: Binary, symbols: Symbols, graph: Graph, listing: list[ListingLine], owner: Row | None
) -> dict[int, str]:
    """What to say beside each call: its virtual slot, and the user's comment on it."""
    virtual = {each.address: each.virtual_call for each in listing}
    notes = {}
    for node in graph.values():
        if node.kind in ("call", "tail_call"):
            call, comment = virtual.get(node.address), symbols.label(node.address).comment
            parts = [
                call and describe_virtual_call(binary, symbols, call, owner),
                comment and " ".join(comment.split()),
            ]
            if any(parts):
                notes[node.address] = "; ".join(filter(None, parts))
    return notes


def _interface(finder: ArgumentFinder, name: str, start: int, usage: Usage, owner: Row | None) -> Interface:
    abi, signature, stated = finder.abi, finder.symbols.label(start).signature, finder.stated_prototype(start)
    if owner and abi.pointer_bytes == 8:
        usage.registers.setdefault(abi.integers[0], 0)
    parameters = list(stated.arguments) if stated else parameters_of(abi, usage, usage.popped_bytes or 0)
    convention = (signature and signature.convention) or _convention(abi, parameters, usage)
    return Interface(
        name, parameters, signature, convention if abi.pointer_bytes == 4 else None, owner["class"] if owner else None
    )


def _convention(abi: Abi, parameters: list[Argument], usage: Usage) -> str | None:
    places = {each.place for each in parameters}
    if not abi.callee_may_pop:
        return "regparm" if places & {*abi.integers} else None
    return "fastcall" if "dx" in places else "thiscall" if "cx" in places else "stdcall" if usage.popped_bytes else None


def _limits(
    graph: Graph, listing: list[ListingLine], usage: Usage, rewritten: Rewritten, shown: set[int]
) -> Iterator[str]:
    """Says where the pseudo-C is not the whole truth."""
    reached = {address for address, _ in graph}
    unreached = [each.address for each in listing if each.text.startswith("call ") and each.address not in reached]
    dropped = sorted(original for copy, original in rewritten.calls.items() if copy not in shown)
    undecoded = [each.address for each in graph.values() if each.info.mnemonic == UNDECODED]
    for addresses, text in (
        (unreached, "Not shown: the calls at {}, to which no jump was found, as in an exception handler."),
        (dropped, "Not shown: the calls at {}, which the decompiler could not reach."),
        (rewritten.crowded, "Not shown: the last arguments of the calls at {}."),
        (undecoded, "Not shown: what follows {}, which is not an instruction."),
    ):
        if addresses:
            yield text.format(abridge([hex(each) for each in addresses], shown=6))
    if not usage.is_balanced:
        yield "The stack does not balance, so arguments and locals may be wrong. Give its callees a --signature."
