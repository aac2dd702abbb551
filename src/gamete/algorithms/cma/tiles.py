"""The one matrix product that CMA-ES needs, on a strip that is narrow enough to stay in registers.

BLAS would do, but its results change with the number of threads, and a step cannot call it.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

from gamete.jit.arrays import Floats
from gamete.jit.kernel_cache import note_source

note_source(__name__)
TILE = 32


def combine(weights: Floats, count: int, table: Floats, column: int, out: Floats) -> None:
    """Fill `out` with the weighted sum of a table's first rows, over TILE columns from `column`."""
    out[:] = weights[:count] @ table[:count, column : column + TILE]


@intrinsic  # type: ignore[untyped-decorator]
def _combine(typing: Any, weights: Any, count: Any, table: Any, column: Any, out: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        factors, rows, sums = (
            context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 2, 4)
        )
        strip, index = ir.VectorType(ir.DoubleType(), TILE), ir.IntType(32)
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(strip, [strip] * 3), f"llvm.fmuladd.v{TILE}f64"
        )
        total = cgutils.alloca_once_value(builder, strip(None))
        width, firsts = builder.extract_value(rows.shape, 1), ir.VectorType(index, TILE)(None)
        with cgutils.for_range(builder, values[1]) as loop:
            factor = builder.load(builder.gep(factors.data, [loop.index]))
            alone = builder.insert_element(strip(None), factor, index(0))
            start = builder.gep(rows.data, [builder.add(builder.mul(loop.index, width), values[3])])
            row = builder.load(builder.bitcast(start, strip.as_pointer()), align=8)
            terms = [builder.shuffle_vector(alone, alone, firsts), row, builder.load(total)]
            builder.store(builder.call(fused, terms), total)
        builder.store(builder.load(total), builder.bitcast(sums.data, strip.as_pointer()), align=8)
        return context.get_dummy_value()

    is_contiguous = all(array.layout == "C" for array in (weights, table, out))
    return (
        (types.none(weights, types.int64, table, types.int64, out), emit) if is_contiguous else None
    )


overload(combine, jit_options={"_nrt": False, "forceinline": True}, strict=False)(
    lambda weights, count, table, column, out: (
        lambda weights, count, table, column, out: _combine(weights, count, table, column, out)
    )
)
