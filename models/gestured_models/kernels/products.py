"""The product of int8 weights and int16 inputs, as vector code for LLVM to fit to the machine at hand.

A plain loop has to add up the lanes of a vector at the end of every row, which takes most of the time of a short row.
Here a vector holds a tile of several rows, and the lanes are added up once for all of them.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats

ROWS, COLUMNS = 16, 8  # of a tile
_INT32 = ir.IntType(32)
_SUMS, _FLOATS = ir.VectorType(_INT32, ROWS), ir.VectorType(ir.FloatType(), ROWS)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    tiles, inputs, scales, bias, out = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args[:5], arguments, strict=False)
    )
    block, width = arguments[5], builder.extract_value(tiles.shape, 1)

    def address(array: Any, index: Any, vector: Any) -> Any:
        return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [index])

    def lanes(vector: Any, chosen: Any) -> Any:
        return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(chosen))(list(chosen)))

    def added_in_pairs(vector: Any) -> Any:
        return builder.add(*(lanes(vector, range(first, vector.type.count, 2)) for first in (0, 1)))

    sums = cgutils.alloca_once_value(builder, ir.VectorType(_INT32, ROWS * COLUMNS // 2)(None))
    with cgutils.for_range(builder, width) as loop:
        index = builder.add(builder.mul(block, width), loop.index)
        tile = builder.load(address(tiles, index, ir.VectorType(ir.IntType(8), ROWS * COLUMNS)), align=1)
        values = builder.load(address(inputs, loop.index, ir.VectorType(ir.IntType(16), COLUMNS)), align=2)
        factors = tile, lanes(values, [*range(COLUMNS)] * ROWS)
        products = builder.mul(*(builder.sext(each, ir.VectorType(_INT32, ROWS * COLUMNS)) for each in factors))
        builder.store(builder.add(builder.load(sums), added_in_pairs(products)), sums)  # one instruction on x86
    totals = builder.sitofp(added_in_pairs(added_in_pairs(builder.load(sums))), _FLOATS)
    scale, offset = (builder.load(address(each, block, _FLOATS), align=4) for each in (scales, bias))
    result = builder.fadd(builder.fmul(totals, scale, flags=["contract"]), offset, flags=["contract"])

    room = builder.trunc(builder.sub(out.nitems, builder.mul(block, block.type(ROWS))), _INT32)
    room = lanes(builder.insert_element(_SUMS(None), room, _INT32(0)), [0] * ROWS)
    stored = [result, address(out, block, _FLOATS), _INT32(4), builder.icmp_signed("<", _SUMS([*range(ROWS)]), room)]
    store = ir.FunctionType(ir.VoidType(), [each.type for each in stored])
    builder.call(cgutils.get_or_insert_function(builder.module, store, f"llvm.masked.store.v{ROWS}f32.p0"), stored)


if TYPE_CHECKING:

    def multiply_rows(
        tiles: NDArray[np.int8], inputs: NDArray[np.int16], scales: Floats, bias: Floats, out: Floats, block: int
    ) -> None: ...

else:

    @intrinsic
    def multiply_rows(_, tiles, inputs, scales, bias, out, block):
        """Fills one block of ROWS values of `out`, or as many as it has room for. The arrays are contiguous."""
        return types.void(tiles, inputs, scales, bias, out, types.intp), _generate
