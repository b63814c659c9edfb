"""The linker, the fallback and the interpreter agree on what compiled code means."""

import re
from typing import Annotated

import numpy as np
import pytest

from etl.jit import fallback, interpreter
from etl.jit.records import Array, Record, clear, copy_block, new_array
from etl.jit.toolchain import builder_name


class Cell(Record):
    small: Annotated[int, "i1"]
    marks: Annotated[Array[int], 4, "u1"]


class Sheet(Record):
    total: int
    cells: Annotated[Array[Cell], 2]


class RefusedError(Exception):
    pass


def make_functions(compiled):
    """New ones each time, since numba can be taught a function only once."""

    @compiled
    def bit(position, base):
        if position > 62:
            raise RefusedError("too far")
        return base << position

    @compiled
    def add_bits(sheet, cell):
        sheet.total += bit(cell.small, 1) + bit(3, 1) + bit(cell.marks[0], 2)

    def entry(sheets):
        sheet = sheets[0]
        add_bits(sheet, sheet.cells[0])
        sheet.cells[1] = sheet.cells[0]
        copy_block(sheet.cells[1].marks, 2, sheet.cells[0].marks, 0, 2)
        sheet.cells[1].small = 100 + sheet.cells[1].small
        clear(sheet.cells[0])
        return sheet.total

    return entry


def built_by(name):
    if name == "interpreter":
        return interpreter.as_kernel(make_functions(interpreter.with_plain_numbers))
    builder = fallback if name == "fallback" else linker()
    entry = make_functions(lambda function: builder.register(function) or function)
    return builder.make_dispatcher(entry, None)


def linker():
    if builder_name() != "linker":
        pytest.skip("the linker has not been tested with this numba")
    from etl.jit import linker

    return linker


def sheets_with(small):
    sheets = new_array(Sheet, 1)
    sheets[0].cells[0] = small, [9, 8, 7, 6]
    return sheets


@pytest.mark.parametrize("name", ["linker", "fallback", "interpreter"])
def test_integers_widen_records_copy_and_errors_rise(name):
    entry, sheets = built_by(name), sheets_with(40)
    assert entry(sheets) == 2**40 + 2**3 + 2**10
    assert sheets[0].cells["small"].tolist() == [0, 140 - 256]
    assert sheets[0].cells["marks"].tolist() == [[0, 0, 0, 0], [9, 8, 9, 8]]
    with pytest.raises(RefusedError, match="too far"):
        entry(sheets_with(63))


def test_the_linker_compiles_a_function_once_for_all_integer_types(monkeypatch, tmp_path):
    monkeypatch.setenv("MJLOG_ETL_CACHE", str(tmp_path))
    compile_alone, compiled = linker().units._compile, []

    def counted(function, *details):
        compiled.append(function.__name__)
        return compile_alone(function, *details)

    monkeypatch.setattr(linker().units, "_compile", counted)

    def double(number):
        return 2 * number

    linker().register(double)
    entry = linker().make_dispatcher(lambda a, b: double(a[0]) + double(b[0]) + double(7), None)
    assert entry(np.array([100], np.int8), np.array([3], np.uint16)) == 220
    assert compiled == ["double"]


def test_the_linker_inlines_what_is_small_and_links_the_rest_in():
    def small(number):
        return number + 1

    def apart(number):
        return small(number) * 3

    vars(apart)["never_inlined"] = True
    for function in (small, apart):
        linker().register(function)
    assert linker()._is_inlined(small) and not linker()._is_inlined(apart)
    entry = linker().make_dispatcher(lambda number: apart(number) + small(number), None)
    assert entry(4) == 20
    code = entry.inspect_llvm(entry.signatures[0])
    assert not re.search(r"^declare .*@(small|apart)_|call .*@small_", code, re.M)
