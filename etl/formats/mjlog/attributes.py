"""The attribute values that are text or decimals, which Python reads: names, ratings, results."""

import math
import re
from functools import lru_cache
from urllib.parse import unquote_to_bytes

from etl.formats.mjlog.values import MAX_SCORE, BadTagError

_WHOLE_NUMBER = re.compile(r"\s*[+-]?[0-9]{1,19}\s*")


@lru_cache(maxsize=64)
def dan_of(text: str) -> int | None:
    return _whole_number(text, "a dan", 0, 20) if text else None


@lru_cache(maxsize=4096)
def score_of(text: str) -> int:
    return 100 * _whole_number(text, "a score", -MAX_SCORE, MAX_SCORE)


def _whole_number(text: str, what: str, low: int, high: int) -> int:
    if _WHOLE_NUMBER.fullmatch(text) and low <= (value := int(text)) <= high:
        return value
    raise BadTagError(why_not_a_number(text, what))


def why_not_a_number(text: str, what: str) -> str:
    if _WHOLE_NUMBER.fullmatch(text):
        return f"{text.strip()} is not {what}"
    return f"{text[:20]!r} is not {what}" if text else f"{what} is missing"


def decimal(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise BadTagError(f"{text[:20]!r} is not a number")
    return value


@lru_cache(maxsize=4096)
def player_name(text: str) -> str:
    return _unquote(text).decode(errors="backslashreplace")


def _unquote(text: str) -> bytes:
    """Tenhou quotes every byte, which is quick to undo."""
    try:
        raw = bytes.fromhex(text.replace("%", " "))
    except ValueError:
        raw = b""
    is_all_quoted = 3 * len(raw) == len(text) and text[::3] == "%" * len(raw)
    return raw if is_all_quoted else unquote_to_bytes(text)
