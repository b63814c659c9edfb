"""Timing side by side."""

import gc
import subprocess
import time
from contextlib import suppress

import psutil


def cpu_seconds(contenders, repeats=3):
    """The least CPU time of each function. They take turns, so drift in the machine hits all."""
    gc.collect()
    gc.freeze()  # or whoever allocates most would pay for scanning all that has been imported
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(repeats):
        for name, function in contenders.items():
            start = time.process_time()
            function()
            best[name] = min(best[name], time.process_time() - start)
    return best


def watched(command):
    """A command's seconds by the clock, the peak MiB of its largest process, and what it prints."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, *(member.memory_info().rss for member in family))
            time.sleep(0.1)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return time.perf_counter() - start, peak / 2**20, process.stdout.read()


def show(label, value, unit=""):
    print(f"  {label:<58}{value:>12,.2f} {unit}", flush=True)


def show_target(label, ratio, *, at_least=None, at_most=None):
    met = ratio >= at_least if at_most is None else ratio <= at_most
    target = f"at least {at_least}" if at_most is None else f"at most {at_most}"
    show(label, ratio, f"x  (target: {target}, {'met' if met else 'MISSED'})")
