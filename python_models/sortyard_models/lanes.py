"""Sixteen float32 values as one numba value, so that kernels can state their own SIMD.

LLVM's loop vectoriser serves long loops. A loop over 20 to 100 topics spends its time in the
prologue and the scalar remainder instead. LLVM lowers these vectors to whatever the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped, unused-ignore]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


def padded(values: NDArray[Any]) -> NDArray[np.float32]:
    """A float32 copy whose last axis is filled up with zeros to a multiple of `LANES`."""
    result = padded_zeros(*values.shape)
    result[..., : values.shape[-1]] = values
    return result


def padded_zeros(*shape: int) -> NDArray[np.float32]:
    """Zeros with a padded last axis, aligned so that no vector straddles two cache lines."""
    shape = (*shape[:-1], -(-shape[-1] // LANES) * LANES)
    size = int(np.prod(shape))
    buffer = np.zeros(size + LANES, dtype=np.float32)
    start = -(buffer.ctypes.data // buffer.itemsize) % LANES
    return buffer[start : start + size].reshape(shape)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


register_model(_LanesType)(_LanesModel)
_lanes = _LanesType()


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    compiled: Callable[..., Any] = intrinsic(definition)
    return compiled


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    width = builder.extract_value(array.shape, 1)
    offset = builder.add(builder.mul(arguments[1], width), arguments[2])
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


def _is_matrix(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.ndim == 2 and array.layout == "C")


@_intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """`array[row, column : column + LANES]`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_lanes(array, types.intp, types.intp), generate) if _is_matrix(array) else None


@_intrinsic
def store(_: Any, array: Any, row: Any, column: Any, values: Any) -> Any:
    """`array[row, column : column + LANES] = values`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    signature = types.none(array, types.intp, types.intp, _lanes)
    return (signature, generate) if _is_matrix(array) else None


@_intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Starts to bring `array.flat[position]` into the cache. Any position is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # To be read, into the second level of the cache, as data.
        builder.call(function, [address, _INDEX(0), _INDEX(2), _INDEX(1)])

    return types.none(array, types.intp), generate


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(picks))(picks))


@_intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INDEX(0))
        return _shuffle(builder, first, [0] * LANES)

    return _lanes(types.float32), generate


@_intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while (half := vector.type.count // 2) > 0:
            low = _shuffle(builder, vector, list(range(half)))
            vector = builder.fadd(low, _shuffle(builder, vector, list(range(half, 2 * half))))
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_lanes), generate


@_intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """The larger value of each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _lanes(_lanes, _lanes), generate


def _define_operator(function: Callable[[Any, Any], Any], instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # "contract" allows fused multiply-add and nothing else: sums keep their order.
        return getattr(builder, instruction)(*arguments, flags=["contract"])

    def typer(_: Any) -> Any:
        return lambda left, right: _lanes if left == right == _lanes else None

    type_callable(function)(typer)
    lower_builtin(function, _LanesType, _LanesType)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
