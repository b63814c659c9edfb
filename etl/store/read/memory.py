"""How much memory this process may still take."""

import os
from collections.abc import Callable
from pathlib import Path

_PROC, _CGROUP = Path("/proc"), Path("/sys/fs/cgroup")


def available_memory() -> int | None:
    """In bytes, by the tightest limit that the system tells of; None if it tells of none."""
    probes: list[Callable[[], int]] = [
        _installed,
        _free,
        _left_of_address_space,
        lambda: _left_in_container("memory.max", "anon"),
        lambda: _left_in_container("memory/memory.limit_in_bytes", "total_rss"),
    ]
    limits = []
    for probe in probes:
        try:
            limits.append(probe())
        except (OSError, ValueError, LookupError, AttributeError):  # not this system, or no limit
            continue
    return max(min(limits), 0) if limits else None


def _installed() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _free() -> int:
    return 1024 * _figures(_PROC / "meminfo")["MemAvailable:"]


def _left_of_address_space() -> int:
    """Under `ulimit -v`, as many clusters set it."""
    limit = (_PROC / "self/limits").read_text().partition("Max address space")[2].split()[0]
    pages = (_PROC / "self/statm").read_text().split()[0]
    return int(limit) - int(pages) * os.sysconf("SC_PAGE_SIZE")


def _left_in_container(limit_file: str, used: str) -> int:
    """Cached files count against the limit too, but they give way."""
    limit = _CGROUP / limit_file
    return int(limit.read_text()) - _figures(limit.with_name("memory.stat"))[used]


def _figures(path: Path) -> dict[str, int]:
    return {words[0]: int(words[1]) for words in map(str.split, path.read_text().splitlines())}
