"""Sixteen numbers that kernels treat as one, with +, − and * between two such.

numba vectorises loops but cannot keep a block of sums in registers, which short dot products and
small matrices need. LLVM lowers these vectors to whatever the processor has. Nothing is
bounds-checked, and numba's cache does not notice a change to this file.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from recsys_core.arrays import Floats
from recsys_core.kernels.pool import kernel

LANES = 16
ROOMY = "+avx512f" in get_host_cpu_features()  # registers for 32 sets of lanes, not for 8
_FLAGS = ("contract", "reassoc")

Intrinsic: TypeAlias = tuple[Signature, Callable[..., ir.Value | None]]  # and what emits its code


@kernel
def aligned(size: int, like: Floats) -> Floats:
    """Zeros that start on a cache line."""
    room = np.zeros(size + LANES, like.dtype)
    skip = (-np.int64(room.ctypes.data) % 64) // room.itemsize
    return room[skip : skip + size]


def padded(matrix: Floats, reads: float = np.inf) -> Floats:
    """The matrix with zero columns up to a multiple of `LANES`. If its rows will be read often
    enough to repay a copy, they also start on cache lines.
    """
    height, width = len(matrix), -(-matrix.shape[1] // LANES) * LANES
    if width == matrix.shape[1] and (reads < 8 * height or not matrix.ctypes.data % 64):
        return np.ascontiguousarray(matrix)
    copy = aligned(height * width, np.empty(0, matrix.dtype)).reshape(height, width)
    copy[:, : matrix.shape[1]] = matrix
    return copy


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


def _address(context: Any, builder: ir.IRBuilder, signature: Signature, args: Any) -> ir.Value:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    index = [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True)
    ]
    first = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(first, context.get_value_type(Lanes(array_type.dtype)).as_pointer())


def _shuffle(builder: ir.IRBuilder, vector: ir.Value, order: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))
    )


@intrinsic
def load(_: Any, array: types.Array, index: types.BaseTuple) -> Intrinsic:
    """The sixteen numbers that start at this index tuple of a contiguous array."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Signature, args: Any) -> ir.Value:
        return builder.load(_address(context, builder, signature, args), align=4)

    return Lanes(array.dtype)(array, index), emit


@intrinsic
def store(_: Any, array: types.Array, index: types.BaseTuple, lanes: Lanes) -> Intrinsic:
    """The reverse of `load`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Signature, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.none(array, index, Lanes(array.dtype)), emit


@intrinsic
def prefetch(_: Any, array: types.Array, index: types.BaseTuple) -> Intrinsic:
    """Start to fetch into the cache what a later `load` will read."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Signature, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 2, 1)]  # to read, into level two, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])

    return types.none(array, index), emit


@intrinsic
def spread(_: Any, number: types.Float) -> Intrinsic:
    """One number in every lane."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Signature, args: Any) -> ir.Value:
        blank = ir.Constant(context.get_value_type(signature.return_type), ir.Undefined)
        first = builder.insert_element(blank, args[0], ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * LANES)

    return Lanes(number)(number), emit


@intrinsic
def total(_: Any, lanes: Lanes) -> Intrinsic:
    """The sum of the lanes."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Signature, args: Any) -> ir.Value:
        vector, half = args[0], LANES // 2
        while half:
            halves = [_shuffle(builder, vector, range(at, at + half)) for at in (0, half)]
            vector, half = builder.fadd(*halves), half // 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return lanes.dtype(lanes), emit


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def result_type(_: Any) -> Callable[[Any, Any], Lanes | None]:
        return lambda left, right: left if isinstance(left, Lanes) and left == right else None

    @lower_builtin(operation, Lanes, Lanes)
    def emit(context: Any, builder: ir.IRBuilder, signature: Signature, args: Any) -> ir.Value:
        return getattr(builder, instruction)(*args, flags=_FLAGS)


for _name in ("add", "sub", "mul"):
    _define(getattr(operator, _name), f"f{_name}")
    _define(getattr(operator, f"i{_name}"), f"f{_name}")
