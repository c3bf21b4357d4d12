"""The DTW recurrence, written once, as vector code for LLVM to fit to the machine at hand.

A cell depends on the one above it, so the vectors run across templates: each lane is another template.
LLVM splits a vector into as many AVX-512, AVX2 or NEON registers as it takes.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gestured_drivers.skeleton import Floats

LANES = 32  # two AVX-512 registers, so two chains of dependent cells are in flight
_VECTOR = ir.VectorType(ir.FloatType(), LANES)

AdvanceColumn = Callable[[Floats, int, Floats, int, Floats, int, int, float, float], None]


def _column_advancer(width: int) -> AdvanceColumn:
    """For templates of `width` channels, whose absolute differences add up to a cell's cost."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def vectors(position: int) -> Callable[[Any], Any]:
            array = context.make_array(signature.args[position])(context, builder, arguments[position])
            first = builder.bitcast(builder.gep(array.data, [arguments[position + 1]]), _VECTOR.as_pointer())
            return lambda index: builder.gep(first, [index])

        def in_every_lane(value: Any) -> Any:
            one = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
            return cgutils.alloca_once_value(
                builder, builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
            )

        def least(left: Any, right: Any) -> Any:
            return builder.select(builder.fcmp_ordered("<", left, right), left, right)

        absolute = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.fabs.v{LANES}f32"
        )
        templates, column, sample, rows = vectors(0), vectors(2), vectors(4), arguments[6]
        values = [builder.load(sample(rows.type(channel)), align=4) for channel in range(width)]
        above, diagonal = in_every_lane(arguments[7]), in_every_lane(arguments[8])
        with cgutils.for_range(builder, rows) as loop:
            cost = None
            for channel, value in enumerate(values):
                at = builder.add(builder.mul(loop.index, rows.type(width)), rows.type(channel))
                gap = builder.call(absolute, [builder.fsub(value, builder.load(templates(at), align=4))])
                cost = gap if cost is None else builder.fadd(cost, gap)
            before = builder.load(column(loop.index), align=4)
            cell = builder.fadd(cost, least(builder.load(above), least(before, builder.load(diagonal))))
            builder.store(cell, column(loop.index), align=4)
            builder.store(cell, above)
            builder.store(before, diagonal)

    def advance_column(  # type: ignore[no-untyped-def]  # numba reads these parameters as types
        _, templates, templates_at, column, column_at, sample, sample_at, rows, above, diagonal
    ):
        """Moves LANES columns on by one sample, in place.

        Each array is flat and read from its offset on: templates as (rows, width, LANES), column as
        (rows, LANES), sample as (width, LANES). `above` and `diagonal` are the costs over the first row,
        now and one sample ago: 0 where a match may begin, otherwise infinity.
        """
        index, cost = types.intp, types.float32
        return types.void(templates, index, column, index, sample, index, index, cost, cost), generate

    return cast(AdvanceColumn, intrinsic(advance_column))


advance_scalar_column = _column_advancer(1)
advance_vector_column = _column_advancer(3)
