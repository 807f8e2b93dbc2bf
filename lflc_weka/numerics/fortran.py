"""Call SciPy's BLAS and LAPACK from compiled loops.

numba's own ``np.dot`` and ``np.linalg`` take seconds to compile, allocate their results, and lack the symmetric
product. Fortran reads a C-ordered matrix as its transpose, and nothing here checks a shape.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

_ROUTINES = dict.fromkeys(("dgemm", "dgemv", "dsyrk", "strmm"), "cython_blas") | {"dposv": "cython_lapack"}

for _name, _module in _ROUTINES.items():
    # Cached code finds a routine by this name, wherever it stands in the new process.
    binding.add_symbol(f"lflc_{_name}", get_cython_function_address(f"scipy.linalg.{_module}", _name))


def _pointer(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Fortran takes every argument by its address."""
    if isinstance(kind, types.Array):
        address = context.make_array(kind)(context, builder, value).data
    elif isinstance(kind, types.StringLiteral):
        address = cgutils.alloca_once_value(builder, ir.IntType(8)(ord(kind.literal_value)))
    else:
        wanted = types.int32 if isinstance(kind, types.Integer) else types.float64
        address = cgutils.alloca_once_value(builder, context.cast(builder, value, kind, wanted))
    return builder.bitcast(address, cgutils.voidptr_t)


@intrinsic(prefer_literal=True)
def fortran(_: Any, name: Any, *arguments: Any) -> Any:
    """``fortran("dgemv", "N", rows, ...)``, with the routine's own arguments: letters, numbers and arrays.

    A number in single precision must be given as an array.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        unpacked = cgutils.unpack_tuple(builder, values[1])
        pointers = [_pointer(context, builder, kind, value) for kind, value in zip(arguments, unpacked)]
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, f"lflc_{name.literal_value}"), pointers)

    return types.void(name, types.StarArgTuple.from_types(arguments)), generate
