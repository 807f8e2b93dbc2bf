"""Sixteen numbers as one value in compiled loops.

A sparse row times a dense table adds up short rows of the table. The compiler leaves so short a loop scalar,
and keeps its sum in memory; these operations keep it in a vector register, on any processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from lflc_weka.numerics.compiled import Rows, subroutine
from lflc_weka.numerics.matrices import Array

LANES = 16


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = signature.args[0]
    place = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    array = context.make_array(table)(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, table, array, place)
    return builder.bitcast(pointer, context.get_value_type(Lanes(table.dtype)).as_pointer())


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """``table[row, column : column + LANES]``, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return Lanes(table.dtype)(table, row, column), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=1)

    return types.void(table, row, column, lanes), generate


@intrinsic
def zeros_like(_: Any, table: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return Lanes(table.dtype)(table), generate


@intrinsic
def multiply_add(_: Any, total: Any, scale: Any, lanes: Any) -> Any:
    """``total + scale * lanes``, in the precision of ``total``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(total)
        factor = context.cast(builder, arguments[1], scale, total.dtype)
        first = builder.insert_element(ir.Constant(vector, None), factor, ir.IntType(32)(0))
        factors = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))
        terms = arguments[2] if lanes == total else builder.fpext(arguments[2], vector)
        return builder.fadd(arguments[0], builder.fmul(factors, terms, flags=["contract"]), flags=["contract"])

    return total(total, scale, lanes), generate


@subroutine
def rows_times(X: Rows, members: Array, table: Array, first: int, result: Array) -> None:
    """Multiply the sparse rows ``members`` by the table's lanes from ``first``. Two sums run side by side."""
    one = np.uint64(1)
    for i in range(len(members)):
        even = odd = zeros_like(result)
        p, end = np.uint64(X.starts[members[i]]), np.uint64(X.starts[members[i] + 1])
        while p + one < end:
            even = multiply_add(even, X.values[p], load(table, X.columns[p], first))
            odd = multiply_add(odd, X.values[p + one], load(table, X.columns[p + one], first))
            p += one + one
        if p < end:
            even = multiply_add(even, X.values[p], load(table, X.columns[p], first))
        store(result, i, 0, multiply_add(even, 1, odd))
