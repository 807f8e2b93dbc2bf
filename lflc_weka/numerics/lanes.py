"""Sixteen numbers as one value in compiled loops.

A row times a dense table adds up short rows of the table. The compiler leaves so short a loop scalar, and keeps
its sum in memory; these operations keep it in a vector register, on any processor. A table of sixteen columns
is a *panel*.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from lflc_weka.numerics.compiled import subroutine
from lflc_weka.numerics.matrices import Array

LANES = 16
CACHE_LINE = 64


def padded(width: int) -> int:
    """The width, rounded up to whole panels."""
    return -(-width // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """Zeros that start at a cache line. Lanes that straddle two lines take twice as long to fetch."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.__array_interface__["data"][0] % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):
    """The type that numba gives to sixteen numbers."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Where the lanes start that the first three arguments name: a table, a row and a column."""
    table = signature.args[0]
    place = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    array = context.make_array(table)(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, table, array, place)
    return builder.bitcast(pointer, context.get_value_type(Lanes(table.dtype)).as_pointer())


def _in_every_lane(builder: Any, number: Any) -> Any:
    nothing = ir.Constant(ir.VectorType(number.type, LANES), None)
    in_first_lane = builder.insert_element(nothing, number, ir.IntType(32)(0))
    return builder.shuffle_vector(in_first_lane, nothing, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """``table[row, column : column + LANES]``, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return Lanes(table.dtype)(table, row, column), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    """``table[row, column : column + LANES] = lanes``, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=1)

    return types.void(table, row, column, lanes), generate


@intrinsic
def zeros_like(_: Any, array: Any) -> Any:
    """Sixteen zeros in the array's precision."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return Lanes(array.dtype)(array), generate


@intrinsic
def multiply_add(_: Any, total: Any, scale: Any, lanes: Any) -> Any:
    """``total + scale * lanes``, in the precision of ``total``. The scale is one number or sixteen."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, factors, terms = arguments
        if scale != total:
            factors = _in_every_lane(builder, context.cast(builder, factors, scale, total.dtype))
        if lanes != total:
            terms = builder.fpext(terms, sums.type)
        return builder.fadd(sums, builder.fmul(factors, terms, flags=["contract"]), flags=["contract"])

    return total(total, scale, lanes), generate


@intrinsic
def least(_: Any, lanes: Any) -> Any:
    """The least of the numbers, and the first lane that holds it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = arguments[0]
        prototype = ir.FunctionType(numbers.type.element, [numbers.type])
        name = f"llvm.vector.reduce.fmin.v{LANES}f{lanes.dtype.bitwidth}"
        value = builder.call(
            cgutils.get_or_insert_function(builder.module, prototype, name), [numbers], fastmath=["nnan"]
        )
        is_least = builder.fcmp_ordered("==", numbers, _in_every_lane(builder, value))
        lane = builder.cttz(builder.bitcast(is_least, ir.IntType(LANES)), cgutils.false_bit)
        lane = builder.and_(builder.zext(lane, ir.IntType(64)), ir.IntType(64)(LANES - 1))  # in range even for NaN
        return context.make_tuple(builder, signature.return_type, [value, lane])

    return types.Tuple([lanes.dtype, types.int64])(lanes), generate


@subroutine
def sparse_row_times(values: Array, columns: Array, start: int, end: int, panel: Array) -> Any:
    """The product of a panel and the row stored from ``start`` to ``end``. Two sums run side by side."""
    one = np.uint64(1)  # with a signed 1, numba would make the places floats
    place = np.uint64(start)
    even = zeros_like(values)
    odd = zeros_like(values)
    while place + one < end:
        even = multiply_add(even, values[place], load(panel, columns[place], 0))
        odd = multiply_add(odd, values[place + one], load(panel, columns[place + one], 0))
        place += one + one
    if place < end:
        even = multiply_add(even, values[place], load(panel, columns[place], 0))
    return multiply_add(even, 1, odd)


@subroutine
def dense_row_times(row: Array, panel: Array) -> Any:
    """The product of a panel and a row whose length is a multiple of four. Four sums run side by side."""
    first = zeros_like(row)
    second = zeros_like(row)
    third = zeros_like(row)
    fourth = zeros_like(row)
    for quarter in range(len(row) // 4):
        j = 4 * quarter
        first = multiply_add(first, row[j], load(panel, j, 0))
        second = multiply_add(second, row[j + 1], load(panel, j + 1, 0))
        third = multiply_add(third, row[j + 2], load(panel, j + 2, 0))
        fourth = multiply_add(fourth, row[j + 3], load(panel, j + 3, 0))
    return multiply_add(multiply_add(first, 1, second), 1, multiply_add(third, 1, fourth))
