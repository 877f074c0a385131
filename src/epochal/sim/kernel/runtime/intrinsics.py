"""The machine instructions that Numba does not offer, each with a version in plain Python."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any

from epochal.sim.kernel.records import FixedArray, Int64, Record, record

CACHE_LINE_BYTES = 64


@record
class AtomicCounter(Record):
    """A counter that several threads may change at once."""

    value: Int64
    padding: Annotated[FixedArray[Int64], CACHE_LINE_BYTES // 8 - 1]


def prefetch(record: object, lines: int) -> None:
    """Start fetching the first cache lines of a record that will soon be used. Uncompiled, it does nothing.

    Without it, a large battle spends much of its time waiting for memory. `lines` must be a literal.
    """


def prefetch_item(table: FixedArray[Any], index: int) -> None:
    """The same for an item that will only be read. An index outside the table does no harm."""


def fetch_increment(counter: AtomicCounter) -> int:
    """Add 1, and return the value before. A thread that reads the result also sees all that this one wrote earlier."""
    counter.value += 1
    return counter.value - 1


def atomic_load(counter: AtomicCounter) -> int:
    return counter.value


def _build_prefetch(builder: Any, pointer: Any, offset_bytes: int, *, for_writing: bool) -> None:
    import numba
    from llvmlite import ir

    word, address = ir.IntType(32), ir.IntType(8).as_pointer()
    keep_close, is_data = word(3), word(1)
    signature = ir.FunctionType(ir.VoidType(), [address, word, word, word])
    hint = numba.core.cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    line = builder.gep(builder.bitcast(pointer, address), [word(offset_bytes)])
    builder.call(hint, [line, word(int(for_writing)), keep_close, is_data])


def _compiled_prefetch() -> Any:
    import numba

    def declare(_: Any, record: Any, lines: Any) -> Any:
        def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
            for line in range(lines.literal_value):
                _build_prefetch(builder, arguments[0], line * CACHE_LINE_BYTES, for_writing=True)

        return numba.void(record, lines), generate

    return numba.extending.intrinsic(prefer_literal=True)(declare)


def _compiled_prefetch_item() -> Any:
    import numba

    def declare(_: Any, table: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
            array = context.make_array(table)(context, builder, arguments[0])
            _build_prefetch(builder, builder.gep(array.data, [arguments[1]]), 0, for_writing=False)

        return numba.void(table, numba.intp), generate

    return numba.extending.intrinsic(declare)


def _on_counter(build: Callable[[Any, Any], Any]) -> Any:
    """An intrinsic on an `AtomicCounter`. `build` is given LLVM's builder and the address of the value."""
    import numba
    from llvmlite import ir

    def declare(_: Any, counter: Any) -> Any:
        def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
            return build(builder, builder.bitcast(arguments[0], ir.IntType(64).as_pointer()))

        return numba.int64(counter), generate

    return numba.extending.intrinsic(declare)


@cache
def index_without_wrapping() -> None:
    """Make Numba index an array inside a record as C does. It would first test each index for being negative."""
    import numba
    from numba.extending import lower_builtin

    def address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        return builder.gep(array.data, [context.cast(builder, arguments[1], signature.args[1], numba.intp)], True)

    @lower_builtin(operator.getitem, numba.types.NestedArray, numba.types.Integer)  # type: ignore[untyped-decorator]
    def get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.unpack_value(builder, signature.args[0].dtype, address(context, builder, signature, arguments))

    @lower_builtin(operator.setitem, numba.types.NestedArray, numba.types.Integer, numba.types.Any)  # type: ignore[untyped-decorator]
    def put(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        item_type = signature.args[0].dtype
        item = context.cast(builder, arguments[2], signature.args[2], item_type)
        context.pack_value(builder, item_type, item, address(context, builder, signature, arguments))


INTRINSICS: dict[Callable[..., Any], Callable[[], Any]] = {
    prefetch: _compiled_prefetch,
    prefetch_item: _compiled_prefetch_item,
    fetch_increment: lambda: _on_counter(
        lambda builder, value: builder.atomic_rmw("add", value, value.type.pointee(1), "acq_rel")
    ),
    atomic_load: lambda: _on_counter(lambda builder, value: builder.load_atomic(value, "acquire", 8)),
}
"""For each plain function, what makes the intrinsic that replaces it in compiled code."""
