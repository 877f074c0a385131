"""Runs the decompiler on one request, which it reads as JSON from stdin, and prints the answer as JSON.

This is a script for a Python that has flatline, which may not be the one that has Lastro. So it imports none of Lastro.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import flatline
import ghidra_sleigh

_DEFINITIONS = """<language_definitions>
<language processor="x86" endian="little" size="{bits}" variant="default" version="1.0" slafile="{stem}.sla"
  processorspec="{stem}.pspec" id="x86:LE:{bits}:default">
<description>x86</description><compiler name="lastro" spec="lastro.cspec" id="lastro"/>
</language></language_definitions>"""
# flatline gives three opcodes the names that SLEIGH has for their numbers.
_MULTIEQUAL, _INDIRECT, _PTRADD = "BUILD", "DELAY_SLOT", "LABEL"
_CONVERSIONS = {"INT2FLOAT", "TRUNC"}
_INFINITY = {4: 0xFF << 23, 8: 0x7FF << 52}
_POINTERS_FOLLOWED_MAX = 4
Place = tuple[str | int | None, ...]
"""A global's address or a parameter's space and offset, then an offset for each pointer. None is a variable index."""


def decompile(request: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`folder` is empty, and gets the processor's description together with the request's compiler specification."""
    bits, languages = request["bits"], Path("Ghidra/Processors/x86/data/languages")
    stem = "x86-64" if bits == 64 else "x86"
    (folder / languages).mkdir(parents=True)
    for name in (f"{stem}.sla", f"{stem}.pspec"):
        shutil.copyfile(ghidra_sleigh.get_runtime_data_dir() / languages / name, folder / languages / name)
    (folder / languages / "x86.ldefs").write_text(_DEFINITIONS.format(bits=bits, stem=stem))
    (folder / languages / "lastro.cspec").write_text(request["specification"])
    chunks = {address: bytes.fromhex(data) for address, data in request["chunks"]}
    base = min(chunks)
    memory = bytearray(max(address + len(data) for address, data in chunks.items()) - base)
    for address, data in chunks.items():
        memory[address - base : address - base + len(data)] = data
    result = flatline.decompile_function(
        flatline.DecompileRequest(
            bytes(memory),
            base,
            request["entry"],
            f"x86:LE:{bits}:default",
            "lastro",
            str(folder),
            analysis_budget=flatline.AnalysisBudget(request["instructions_max"]),
            enriched=True,
        )
    )
    if result.error:
        return {"error": result.error.message}
    function = result.function_info
    return {
        "code": result.c_code,
        "parameters": [
            [each.name, each.storage.space, each.storage.offset]
            for each in function.prototype.parameters
            if each.storage
        ],
        "calls": [each.instruction_address for each in function.call_sites],
        **_Pcode(result.enriched.pcode, bits).facts(),
    }


def _storage(varnode: Any) -> Place:
    return (varnode.offset,) if varnode.space == "ram" else (varnode.space, varnode.offset)


class _Pcode:
    """Finds in the p-code what the text does not show."""

    def __init__(self, pcode: Any, bits: int) -> None:
        self._operations, self._bits = pcode.pcode_ops, bits
        self._varnodes = {each.id: each for each in pcode.varnodes}
        self._definitions = {each.output_varnode_id: each for each in self._operations}
        self._found: dict[tuple[int, int], set[Place]] = {}

    def facts(self) -> dict[str, Any]:
        widths = {(each.offset, each.size) for each in self._varnodes.values() if each.space == "ram"}
        found = {"widths": sorted(widths), "pointees": list(self._pointees()), "nans": sorted(self._nans())}
        return found | {"reinterpreted": list(self._cast_places({"CAST"}) - self._cast_places(_CONVERSIONS))}

    def _inputs(self, operation: Any) -> list[Any]:
        return [self._varnodes[each] for each in operation.input_varnode_ids]

    def _definition(self, varnode: Any, *opcodes: str) -> Any:
        """The operation that gives a value other than a global's, if it is one of these."""
        found = self._definitions.get(varnode.id) if varnode.space != "ram" else None
        return found if found and found.opcode in opcodes else None

    def _original(self, value: Any) -> Any:
        while copy := self._definition(value, "COPY"):
            value = self._inputs(copy)[0]
        return value

    def _pointees(self) -> Iterator[tuple[int, int, int]]:
        """A global pointer's address, how many pointers lie between, and the size of what the last points to."""
        for operation in (each for each in self._operations if each.opcode in (_PTRADD, "LOAD", "STORE")):
            inputs, depth = self._inputs(operation), 0
            if operation.opcode == _PTRADD:
                pointer, size = inputs[0], inputs[2].offset
            else:
                pointer = inputs[1]
                size = (inputs[2] if inputs[2:] else self._varnodes[operation.output_varnode_id]).size
            while source := self._definition(pointer, _PTRADD, "LOAD"):
                pointer, depth = self._inputs(source)[source.opcode == "LOAD"], depth + (source.opcode == "LOAD")
            if pointer.space == "ram":
                yield pointer.offset, depth, size

    def _nans(self) -> set[tuple[int, int]]:
        """The bits and size of each stored or compared constant that would be printed as `NAN` if it were a float."""
        return {
            (each.offset, each.size)
            for operation in self._operations
            if operation.opcode in ("STORE", "COPY") or operation.opcode.endswith(("_EQUAL", "_NOTEQUAL"))
            for each in self._inputs(operation)[operation.opcode == "STORE" :]
            if each.space == "const" and each.size in _INFINITY
            if each.offset % 2 ** (8 * each.size - 1) > _INFINITY[each.size]
        }

    def _cast_places(self, opcodes: set[str]) -> set[Place]:
        """Each place that such an operation reads or writes, after `read` or `write`."""
        found: set[Place] = set()
        for operation in self._operations:
            output, inputs = self._varnodes.get(operation.output_varnode_id), self._inputs(operation)
            if operation.opcode in opcodes:
                found |= {("read", *_storage(inputs[0]))} if inputs[0].space == "stack" else set()
                found |= {("read", *each) for each in self._places(inputs[0], _POINTERS_FOLLOWED_MAX)}
            moved = {"STORE": inputs[2:], "COPY": inputs, _MULTIEQUAL: inputs}.get(operation.opcode, [])
            if operation.opcode in opcodes or any(self._definition(self._original(each), *opcodes) for each in moved):
                if operation.opcode == "STORE":
                    found |= {("write", *each) for each in self._pointed_to(inputs[1], _POINTERS_FOLLOWED_MAX)}
                elif output and not output.flags.is_implied:
                    found.add(("write", *_storage(output)))
        return found

    def _places(self, value: Any, depth: int) -> set[Place]:
        """Where a value may have been read from."""
        if (value.id, depth) not in self._found:
            found: set[Place] = set()
            waiting, seen = [value], {value.id}
            while waiting:
                each = waiting.pop()
                if each.space == "ram" or each.flags.is_input:
                    found.add(_storage(each))
                elif source := self._definition(each, "LOAD"):
                    found |= self._pointed_to(self._inputs(source)[1], depth - 1) if depth else set()
                elif source := self._definition(each, "COPY", "INT_ZEXT", "INT_SEXT", _MULTIEQUAL, _INDIRECT):
                    inputs = self._inputs(source)[: None if source.opcode == _MULTIEQUAL else 1]
                    waiting += [one for one in inputs if one.id not in seen]
                    seen.update(one.id for one in inputs)
            self._found[value.id, depth] = found
        return self._found[value.id, depth]

    def _pointed_to(self, pointer: Any, depth: int) -> set[Place]:
        offset, is_indexed = 0, False
        while pointer.flags.is_implied and (source := self._definition(pointer, "CAST", "INT_ADD", _PTRADD)):
            pointer, *rest = self._inputs(source)
            if rest and rest[0].space == "const":
                offset += rest[0].offset * (rest[1].offset if rest[1:] else 1)
            else:
                is_indexed |= bool(rest)
        offset %= 2**self._bits
        return {(offset,), *((*each, None if is_indexed else offset) for each in self._places(pointer, depth))}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lastro-decompiler-") as scratch:
        print(json.dumps(decompile(json.load(sys.stdin), Path(scratch))))
