"""A cache prefetch hint. Without it, a large battle spends much of its time waiting for memory."""

from typing import Any

CACHE_LINE_BYTES = 64


def prefetch(record: object, lines: int) -> None:
    """Start fetching the first cache lines of a record that will soon be used. Uncompiled, it does nothing."""


def compiled_prefetch() -> Any:
    """The LLVM intrinsic that replaces `prefetch` in compiled code. `lines` must be a literal."""
    import numba
    from llvmlite import ir

    word, address = ir.IntType(32), ir.IntType(8).as_pointer()
    for_writing, keep_close, is_data = word(1), word(3), word(1)

    def declare(_: Any, record: Any, lines: Any) -> Any:
        def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
            signature = ir.FunctionType(ir.VoidType(), [address, word, word, word])
            hint = numba.core.cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
            for line in range(lines.literal_value):
                line_address = builder.gep(builder.bitcast(arguments[0], address), [word(line * CACHE_LINE_BYTES)])
                builder.call(hint, [line_address, for_writing, keep_close, is_data])

        return numba.void(record, lines), generate

    return numba.extending.intrinsic(prefer_literal=True)(declare)
