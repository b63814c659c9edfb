import json
import shutil
import subprocess
from typing import Annotated

import numpy as np
import pytest

from etl.errors import EtlError
from etl.jit import compiler
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.jit.wasm import to_wasm

_SQUARES = np.arange(100) ** 2

_RUN = """
const code = require("fs").readFileSync(0);
const memory = new WebAssembly.Memory({ initial: 4 });
const stack = new WebAssembly.Global({ value: "i32", mutable: true }, 1 << 16);
const env = { __linear_memory: memory, __stack_pointer: stack };
const { run } = new WebAssembly.Instance(new WebAssembly.Module(code), { env }).exports;
const words = new BigInt64Array(memory.buffer, 1 << 16);
words.set([3n, 4n, 12n], 8);
const statuses = [-1n, 3n].map((count) => run(1 << 16, (1 << 16) + 16, (1 << 16) + 64, count));
console.log(JSON.stringify([statuses.map(Boolean), Number(words[0])]));
"""


class Numbers(Record):
    values: Annotated[Array[int], 3]


@compiled
def _sum_of_squares(values, count):
    if count < 0:
        raise ValueError("no such count")
    total = 0
    for index in range(count):
        total += _SQUARES[values[index]]
    return total


def add_up(numbers: Numbers, count: int) -> int:
    return _sum_of_squares(numbers.values, count) << 32


def cannot_compile(numbers: Numbers) -> int:
    return numbers.missing


@pytest.mark.parametrize("linker", ["1", "0"])
def test_a_kernel_runs_and_raises_in_node(linker, monkeypatch):
    if shutil.which("node") is None:
        pytest.skip("Node is not on PATH")
    monkeypatch.setenv("MJLOG_ETL_LINKER", linker)
    monkeypatch.setattr(compiler, "builder_name", compiler.builder_name.__wrapped__)
    done = subprocess.run(["node", "-e", _RUN], input=to_wasm(add_up), capture_output=True)
    assert done.stderr == b""
    assert json.loads(done.stdout) == [[True, False], 169 << 32]


def test_a_failure_names_its_cause():
    with pytest.raises(EtlError, match=r"(?s)WebAssembly failed.*missing"):
        to_wasm(cannot_compile)
