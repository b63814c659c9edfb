"""Opening one log, and telling a bad log from a file that is simply something else."""

from etl.errors import LogError
from etl.formats.foreign import ForeignFileError
from etl.formats.ids import LogId, find_log_id
from etl.formats.readers import check_is_log, may_be_log
from etl.sources.compression import is_compressed, unpack
from etl.sources.log import DAMAGE, MAX_LOG_BYTES, ArchiveEnd, Found, Log, cause_of

_APPLE_DOUBLE = b"\x00\x05\x16\x07"  # macOS adds these to archives, under each file's own name
_OTHER_PACKERS = {b"7z\xbc\xaf\x27\x1c": "7z", b"Rar!\x1a\x07": "RAR"}


def open_log(log: Log) -> bytes:
    try:
        stored = log.reader.read()
        data = unpack(stored)
    except DAMAGE as error:
        raise LogError(
            "unreadable", f"it cannot be opened or unpacked: {cause_of(error)}"
        ) from None
    if data.startswith(_APPLE_DOUBLE):
        raise _ResourceForkError("not_mjlog", "this is the metadata that macOS keeps beside a file")
    for magic, packer in _OTHER_PACKERS.items():
        if data.startswith(magic):  # it may hold a year of logs, so it is not just ignored
            raise LogError("unreadable", f"{packer} is not supported; unpack it first")
    if len(data) > MAX_LOG_BYTES:
        head = data[: 1 << 16]
        suspect = is_compressed(stored) or may_be_log(head)
        kind = LogError if suspect else ForeignFileError
        raise kind(
            "too_large", f"it is over {MAX_LOG_BYTES >> 20} MiB unpacked, far more than a log"
        )
    return data


class _ResourceForkError(ForeignFileError):
    """It bears the name of a log, and still is none."""


def is_ignored(log: Log, error: LogError) -> bool:
    """Whether the file is plainly something else, and nothing says that it should be a log."""
    if log.named or not isinstance(error, ForeignFileError):
        return False
    meant = log.source.lower().endswith(".mjlog") or id_of(log) is not None
    return not meant or isinstance(error, _ResourceForkError)


def file_name_of(log: Log) -> str:
    return log.source.rpartition("/")[2]


def id_of(log: Log) -> LogId | None:
    return find_log_id(file_name_of(log))


def holds_a_log(found: Found) -> bool:
    """Whether any of these is a log, or at least a file that would be refused as one."""
    return any(log.damage if isinstance(log, ArchiveEnd) else _is_log(log) for log in found)


def _is_log(log: Log) -> bool:
    try:
        check_is_log(open_log(log))
    except LogError as error:
        return not is_ignored(log, error)
    return True
