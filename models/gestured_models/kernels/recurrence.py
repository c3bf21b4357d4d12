"""The DTW recurrence, written once, as vector code for LLVM to fit to the machine at hand.

A cell depends on the one above it, so the vectors run across templates: each lane is another template.
LLVM splits a vector into as many AVX-512, AVX2 or NEON registers as it takes.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gestured_drivers.skeleton import Floats

LANES = 32  # two AVX-512 registers, so two chains of dependent cells are in flight
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    def vectors(position: int) -> Callable[[Any], Any]:
        array = context.make_array(signature.args[position])(context, builder, arguments[position])
        first = builder.bitcast(array.data, _VECTOR.as_pointer())
        return lambda index: builder.gep(first, [index])

    def in_every_lane(value: Any) -> Any:
        one = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
        every = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
        return cgutils.alloca_once_value(builder, every)

    def least(left: Any, right: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), left, right)

    absolute = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.fabs.v{LANES}f32"
    )
    templates, columns, samples = map(vectors, range(3))
    first, stop, block = arguments[3:6]
    above, diagonal = map(in_every_lane, arguments[6:])
    sample = builder.load(samples(block), align=4)
    with cgutils.for_range_slice(builder, first, stop, first.type(1)) as (row, _):
        cost = builder.call(absolute, [builder.fsub(sample, builder.load(templates(row), align=4))])
        before = builder.load(columns(row), align=4)
        cell = builder.fadd(cost, least(builder.load(above), least(before, builder.load(diagonal))))
        builder.store(cell, columns(row), align=4)
        builder.store(cell, above)
        builder.store(before, diagonal)


if TYPE_CHECKING:

    def advance_columns(
        templates: Floats,
        columns: Floats,
        samples: Floats,
        first: int,
        stop: int,
        block: int,
        above: float,
        diagonal: float,
    ) -> None: ...

else:

    @intrinsic
    def advance_columns(_, templates, columns, samples, first, stop, block, above, diagonal):
        """Moves rows `first` to `stop` of LANES columns on by the samples of one `block`, in place.

        The arrays are contiguous, with LANES values to a row. A cell costs the absolute difference. `above` and
        `diagonal` are the costs over the first row, now and a sample ago: 0 where a match may begin, else infinity.
        """
        index, cost = types.intp, types.float32
        return types.void(templates, columns, samples, index, index, index, cost, cost), _generate
