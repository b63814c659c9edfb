"""Another program, spoken to in lines. Whatever it does, no call here waits past its time."""

import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Timer

from etl.errors import EtlError, UsageError

_LONGEST_LINE = 1 << 20  # bytes
_TIME_TO_EXIT = 1  # seconds


class BotError(EtlError):
    """An outside bot is late, has died, or answers what it must not."""


class BotProcess:
    """Its standard error is ours. It must be stopped with `kill`."""

    def __init__(self, command: str) -> None:
        try:
            self._process = subprocess.Popen(
                command if sys.platform == "win32" else shlex.split(command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # so that what it starts can be killed with it
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UsageError(f"The bot `{command}` cannot be started: {cause}.") from None
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._is_late = self._is_killed = False

    def exchange(self, text: str, seconds: float, *, awaits_answer: bool = True) -> bytes:
        """Send the text, and give the next line that is not blank. Raises BotError."""
        watchdog = Timer(seconds, self._time_out)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._input.write(text.encode())
            self._input.flush()
            return self._next_line() if awaits_answer else b""
        except (OSError, EOFError):
            raise BotError(self._why_silent(seconds)) from None
        finally:
            watchdog.cancel()

    def hang_up(self) -> None:
        """Close its input, and give it a moment to exit. No `exchange` may be under way."""
        with suppress(OSError, subprocess.TimeoutExpired):
            self._input.close()
            self._process.wait(_TIME_TO_EXIT)

    def kill(self) -> None:
        """It, and all that it has started. Any thread may call this."""
        if self._is_killed:
            return
        self._is_killed = True
        if sys.platform == "win32":
            tree = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
            subprocess.run(tree, capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses for a zombie
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def close_pipes(self) -> None:
        for pipe in (self._input, self._output):
            with suppress(OSError):
                pipe.close()

    def _next_line(self) -> bytes:
        while line := self._output.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise BotError(f"it floods its output, with a line of over {len(line):,} bytes")
            if line.strip() and not self._is_late:
                return line
        raise EOFError

    def _time_out(self) -> None:
        self._is_late = True
        self.kill()

    def _why_silent(self, seconds: float) -> str:
        if self._is_late:
            return f"it gave no answer within {seconds:g} s"
        try:
            return f"it exited with status {self._process.wait(_TIME_TO_EXIT)}"
        except subprocess.TimeoutExpired:
            return "it closed its input or its output"
