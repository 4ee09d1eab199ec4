"""A hint to the processor. A field's nodes lie all over memory, and to wait for each in turn is slow."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from axsolve.numerics.compiled import intrinsic


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to load ``array[index]`` of a contiguous vector. Nothing is read, so any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        item = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        to_read, every_cache, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [builder.bitcast(item, cgutils.voidptr_t), to_read, every_cache, as_data])

    return types.void(array, index), emit
