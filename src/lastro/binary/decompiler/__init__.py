"""Pseudo-C for one function, from Ghidra's decompiler in the `flatline` package.

That package takes only bytes and an address: no symbols, no prototypes, and no bounds for the function. So Lastro gives
it a copy of the function in which all that is explicit, and puts the names into the text afterwards.

    flow_graph   the function's instructions, with tail calls, thunks and calls that never return resolved
    arguments    what each call passes and removes from the stack, by `prototypes` or else by reading the callee
    rewriting    the copy, in which each call moves its arguments to registers that no program uses, and in which
                 `stack_addresses` are computed and not loaded
    process      runs `worker` in a Python that has flatline, with the conventions of `specification`
    pseudo_c     names, strings and constants in the text; `fields` for declared types, on `expressions` and `values`
"""
