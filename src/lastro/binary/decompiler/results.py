"""Infers what a function returns, from what its callers read after calling it."""

from collections import Counter

from lastro.binary.decompiler.arguments import ArgumentFinder
from lastro.binary.decompiler.flow_graph import Graph
from lastro.binary.decompiler.machine_state import effects_of

CALLERS_READ_MAX = 12
_INSTRUCTIONS_AFTER_CALL = 16


def result_type(finder: ArgumentFinder, start: int, graph: Graph) -> str | None:
    """A number type or `void`. None leaves the choice to the decompiler, which also finds results on the x87 stack."""
    if (stated := finder.stated_prototype(start)) and stated.returns:
        return stated.returns
    query = "SELECT source FROM refs WHERE target IN (SELECT value FROM json_each(?)) AND access = 'call' LIMIT ?"
    sources = finder.binary.code.execute(query, (str(finder.symbols.ways_to(start)), CALLERS_READ_MAX))
    votes = Counter(_read_after(finder, source) for (source,) in sources.fetchall())
    written = {family for node in graph.values() for family in node.info.written}
    has_calls = any(node.kind in ("call", "tail_call") for node in graph.values())
    for kind, _ in votes.most_common():
        if kind and (has_calls or ("xmm0" if kind[0] == "f" else "ax") in written):
            return kind if not (kind == "u64" and finder.abi.pointer_bytes == 4) else None
    tails = {finder.prototype(node.callee, 1).returns for node in graph.values() if node.kind == "tail_call"}
    return tails.pop() if len(tails) == 1 and not votes else None


def _read_after(finder: ArgumentFinder, source: int) -> str | None:
    graph, _ = finder.flow.read(source, _INSTRUCTIONS_AFTER_CALL)
    pointer_bytes = finder.abi.pointer_bytes
    unwritten = {"ax", "xmm0" if pointer_bytes == 8 else "dx"}
    node, found = graph[source, 0], None
    while node.next in graph and (node := graph[node.next]).kind in ("plain", "branch"):
        effects = effects_of(node.info, pointer_bytes)
        for family, width in effects.reads:
            if family in unwritten and family == "dx":
                return "u64"
            if family in unwritten and width and not found:
                found = f"{'u' if family == 'ax' else 'f'}{8 * width}"
        unwritten -= {*effects.written}
    return found
