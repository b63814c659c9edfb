"""A worker process: it runs the calls that arrive on stdin, and answers on stdout."""

import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any

from etl.errors import EtlError
from etl.jit import compiler


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    compiler.announce = False
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not reach the parent
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    while True:
        function, arguments = pickle.loads(calls.get())
        answer: tuple[Any, Exception | None]
        try:
            answer = (function(*arguments), None)
        except Exception as error:
            answer = (None, error)
        answers.write(_pickled(answer))
        answers.flush()


def _pickled(answer: tuple[Any, Exception | None]) -> bytes:
    try:
        return pickle.dumps(answer)
    except Exception as error:  # or the parent would take this for a worker that died
        return pickle.dumps((None, EtlError(f"A worker failed: {answer[1] or error!r}")))


def _listen(calls: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, even by kill -9, and then so does this process."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
