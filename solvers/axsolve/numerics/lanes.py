"""Eight float64 values that a kernel holds in vector registers. Numba vectorises only long loops.

Each lane rounds as a scalar would. LLVM splits the vector to suit any processor.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

from axsolve.numerics.compiled import intrinsic

COUNT = 8
_VECTOR = ir.VectorType(ir.DoubleType(), COUNT)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, array: Any, value: Any, start: Any) -> Any:
    data = context.make_array(array)(context, builder, value).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _everywhere(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), COUNT)(None))


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """``array[start : start + COUNT]`` of a contiguous float64 vector. The bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return _lanes(array, types.uintp), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, values: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.uintp, _lanes), emit


@intrinsic
def each(typing: Any, value: Any) -> Any:
    """One value in every lane."""
    return _lanes(types.float64), lambda context, builder, signature, given: _everywhere(builder, *given)


@intrinsic
def positive_part(typing: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = _VECTOR(None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[0], zeros)

    return _lanes(_lanes), emit


@intrinsic
def all_above(typing: Any, values: Any, bound: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        above = builder.fcmp_ordered(">", arguments[0], _everywhere(builder, arguments[1]))
        return builder.icmp_signed("==", builder.bitcast(above, ir.IntType(COUNT)), ir.IntType(COUNT)(-1))

    return types.boolean(_lanes, types.float64), emit


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, builder, __, both: getattr(builder, instruction)(*both)

    @overload(operation)
    def for_lanes(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if left == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def padded(matrix: NDArray[Any]) -> NDArray[Any]:
    """A copy whose rows are filled up with zeros to whole cache lines, and start at one."""
    line = COUNT * 8 // matrix.itemsize
    rows, width = len(matrix), -(-matrix.shape[1] // line) * line
    memory = np.zeros(rows * width + line, matrix.dtype)
    start = -memory.ctypes.data // memory.itemsize % line
    copy = memory[start : start + rows * width].reshape(rows, width)
    copy[:, : matrix.shape[1]] = matrix
    return copy
