"""Finds the pure virtual call handler: the function that fills every pure virtual slot.

Usually an import or a symbol names it. In a statically linked runtime it has no name, so it is recognised by where it
appears, in base classes whose leaf classes override it, and by what it does: it reports an error and never returns.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from lastro.binary.image import Image
from lastro.binary.rtti.hierarchy import TypeRecord
from lastro.binary.rtti.slot_targets import HANDLER_NAMES, SlotResolver, SlotTarget
from lastro.binary.rtti.vtable_ends import RawInstruction, decode_range

_BODY_BYTES_MAX = 96
_CANDIDATES_MAX = 2000
_TRAPS = ("int3", "ud2", "hlt")
_ERROR_25 = re.compile(r"(push|mov ecx,) 0x19;call")
"""Visual C++ up to 2013 reports runtime error R6025."""
_CALLS_USER_HANDLER = re.compile(r"test (\w+), \1;je \w+;(mov [^;]+;)?call")
_ADDRESS = re.compile(r"(rip [+-] )?(0x[0-9a-f]+)\]?$")


@dataclass
class _Uses:
    base_count: int = 0
    leaf_count: int = 0
    indices: set[int] = field(default_factory=set)
    in_one_table_max: int = 0


def pure_call_handlers(image: Image, records: list[TypeRecord], functions: SlotResolver) -> set[int | str]:
    """The handlers' names or addresses, to compare with `SlotTarget.identity`."""
    named = {address for address, names in image.exports.items() if not HANDLER_NAMES.isdisjoint(names)}
    if named or not HANDLER_NAMES.isdisjoint(image.imports.values()):
        return {*named, *HANDLER_NAMES}
    uses = _uses(records, functions)
    is_folded = any(each.leaf_count and each.in_one_table_max > 1 for each in uses.values())
    candidates = [address for address, each in uses.items() if each.leaf_count <= each.base_count]
    candidates.sort(key=lambda address: (-len(uses[address].indices), -uses[address].base_count))
    for address in candidates[:_CANDIDATES_MAX]:
        if _acts_as_handler(image, address, uses[address]):
            return {address}
    if may_lack_handler(image):
        return {0}
    # A program's own handler may do anything. One function in several slots of a table is either the handler or the
    # result of identical code folding, which would also repeat functions in the leaf classes.
    for address in candidates:
        if not uses[address].leaf_count and uses[address].in_one_table_max > 1 + is_folded:
            return {address}
    return set()


def is_itanium_handler(image: Image, function: SlotTarget) -> bool:
    names = [function.imported, *image.exports.get(function.address, ())]
    return not HANDLER_NAMES.isdisjoint(names) or any(
        _mentions_pure_virtual(image, each) for each in _body(image, function.address)[0]
    )


def may_lack_handler(image: Image) -> bool:
    """GCC refers to its handler weakly, so a static link may leave it out, and pure slots null."""
    return image.format == "elf" and not image.imports


def _uses(records: list[TypeRecord], functions: SlotResolver) -> dict[int, _Uses]:
    bases = {edge.base for record in records for edge in record.edges}
    uses: dict[int, _Uses] = defaultdict(_Uses)
    for record in records:
        for table in record.tables:
            found = functions.in_table(table.address, table.words, is_primary=True)
            counts = Counter(each.address for each in found)
            for index, function in enumerate(found):
                if function.address and not function.imported:
                    use = uses[function.address]
                    use.base_count += record in bases
                    use.leaf_count += record not in bases
                    use.indices.add(index)
                    use.in_one_table_max = max(use.in_one_table_max, counts[function.address])
    return uses


def _acts_as_handler(image: Image, address: int, uses: _Uses) -> bool:
    body, never_returns = _body(image, address)
    text = ";".join(f"{mnemonic} {operands}" for _, _, mnemonic, operands in body)
    if is_itanium_handler(image, SlotTarget(address)):
        return True
    if _ERROR_25.search(text) and (len(body) <= 7 or _CALLS_USER_HANDLER.search(text)):
        return True
    # A default method that only throws never returns either, but it appears in only one slot.
    return never_returns and (len(uses.indices) > 1 or "call" not in text or bool(_CALLS_USER_HANDLER.search(text)))


def _body(image: Image, address: int) -> tuple[list[RawInstruction], bool]:
    """The instructions up to the first return, jump or trap, and whether the function never returns."""
    body: list[RawInstruction] = []
    reach = address
    for each in decode_range(image, address, _BODY_BYTES_MAX):
        at, _, mnemonic, operands = each
        target = int(operands, 0) if mnemonic.startswith("j") and operands[:1].isdigit() else None
        is_endless = mnemonic == "jmp" and target is not None and address <= target <= at
        if mnemonic in _TRAPS or is_endless or (mnemonic == "nop" and operands and body and body[-1][2] == "call"):
            return body, reach <= at
        body.append(each)
        if mnemonic.endswith(("ret", "jmp")):
            break
        reach = max(reach, target or 0)
    return body, False


def _mentions_pure_virtual(image: Image, instruction: RawInstruction) -> bool:
    """The handlers of GCC and LLVM print "pure virtual method called", or nearly that."""
    at, size, _, operands = instruction
    match = _ADDRESS.search(operands)
    if not match:
        return False
    number = int(match[2], 16)
    address = at + size + (-number if "-" in match[1] else number) if match[1] else number
    return image.read(address, 12).lower() == b"pure virtual"
