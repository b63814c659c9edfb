"""The machine code of `clear`, `prefetch` and `copy_block`, through numba's API for extensions."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from etl.jit.records import clear, copy_block, prefetch

types: Any = numba.types


def _lower_clear(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    size = context.get_constant(types.intp, signature.args[0].size)
    cgutils.memset(builder, arguments[0], size, 0)
    return context.get_dummy_value()


type_callable(clear)(lambda context: lambda record: types.none)
lower_builtin(clear, types.Record)(_lower_clear)


def _lower_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start, word = builder.bitcast(arguments[0], cgutils.voidptr_t), ir.IntType(32)
    type_ = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
    hint = cgutils.get_or_insert_function(builder.module, type_, "llvm.prefetch")
    for offset in range(0, signature.args[0].size, 64):  # a cache line at a time
        line = builder.gep(start, [word(offset)])
        builder.call(hint, [line, word(0), word(3), word(1)])  # to read, to keep, as data
    return context.get_dummy_value()


type_callable(prefetch)(lambda context: lambda record: types.none)
lower_builtin(prefetch, types.Record)(_lower_prefetch)


def _lower_copy_block(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def address(array: int, offset: int) -> Any:
        data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
        return builder.gep(data, [arguments[offset]])

    cgutils.raw_memcpy(builder, address(0, 1), address(2, 3), arguments[4], 1)
    return context.get_dummy_value()


def _type_copy_block(target: Any, at: Any, source: Any, start: Any, length: Any) -> Any:
    return types.none(target, types.int64, source, types.int64, types.int64)


type_callable(copy_block)(lambda context: _type_copy_block)
lower_builtin(copy_block, types.VarArg(types.Any))(_lower_copy_block)
