"""Runs the decompiler on one request, which it reads as JSON from stdin, and prints the answer as JSON.

This is a script for a Python that has flatline, which may not be the one that has Lastro. So it imports none of Lastro.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import flatline
import ghidra_sleigh

_DEFINITIONS = """<language_definitions>
<language processor="x86" endian="little" size="{bits}" variant="default" version="1.0" slafile="{stem}.sla"
  processorspec="{stem}.pspec" id="x86:LE:{bits}:default">
<description>x86</description><compiler name="lastro" spec="lastro.cspec" id="lastro"/>
</language></language_definitions>"""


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
        **_globals(result.enriched.pcode),
    }


def _globals(pcode: Any) -> dict[str, Any]:
    """The text gives neither the width of a global nor that of what it points to, so they come from the p-code."""
    varnodes = {each.id: each for each in pcode.varnodes}
    widths = {(each.offset, each.size) for each in varnodes.values() if each.space == "ram"}
    pointees = {}
    for operation in pcode.pcode_ops:
        inputs = [varnodes[each] for each in operation.input_varnode_ids]
        if operation.opcode == "PTRADD":
            pointer, size = inputs[0], inputs[2].offset
        elif operation.opcode in ("LOAD", "STORE"):
            pointer, size = inputs[1], (inputs[2] if inputs[2:] else varnodes[operation.output_varnode_id]).size
        else:
            continue
        if pointer.space == "ram":
            pointees[pointer.offset] = size
    return {"widths": sorted(widths), "pointees": sorted(pointees.items())}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lastro-decompiler-") as scratch:
        print(json.dumps(decompile(json.load(sys.stdin), Path(scratch))))
