"""From bytes to JSON values, for the formats that are JSON."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from etl.errors import LogError

_JSON_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*[\[{]")
_WIDE_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)  # and UTF32_LE
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()


def starts_as_json(data: bytes) -> bool:
    return _JSON_START.match(data) is not None


def as_utf8(data: bytes) -> bytes:
    """Without its BOM. Text is UTF-8 unless a BOM says otherwise, as Windows PowerShell's does."""
    return b"".join(utf8_stream(data, ()))


def utf8_stream(head: bytes, rest: Iterable[bytes]) -> Iterator[bytes]:
    """`as_utf8`, for a text that comes in pieces."""
    if head.startswith(_WIDE_BOMS):
        texts = codecs.iterdecode(chain([head], rest), json.detect_encoding(head), "replace")
        return map(str.encode, texts)
    return chain([head.removeprefix(codecs.BOM_UTF8)], rest)


def decode(data: bytes) -> str:
    """Raises LogError unless it is UTF-8. It may be cut off inside a character."""
    try:
        return codecs.utf_8_decode(data)[0]
    except UnicodeDecodeError as error:
        raise LogError(
            "malformed", f"the text is not UTF-8, from byte {error.start} on; save it as UTF-8"
        ) from None


def first_value(text: str, start: int = 0) -> tuple[Any, int]:
    """The value at `start`, and where the next one could begin."""
    try:
        value, end = _DECODER.raw_decode(text, _skip_space(text, start))
    except json.JSONDecodeError as error:
        is_last_word = re.fullmatch(r"[\w\\.+-]*\s*", text[error.pos :])
        if is_last_word or error.msg.startswith("Unterminated string"):
            raise LogError("truncated", "the text ends in the middle of its JSON") from None
        raise LogError("malformed", f"broken JSON: {error}") from None
    except (RecursionError, ValueError):
        raise LogError("too_large", "its JSON nests too deep or holds a huge number") from None
    return value, _skip_space(text, end)


def json_values(data: bytes) -> Iterator[Any]:
    """The values of a UTF-8 text, one after another."""
    text = decode(data)
    at = _skip_space(text, 0)
    while at < len(text):
        value, at = first_value(text, at)
        yield value


def _skip_space(text: str, start: int) -> int:
    match = _SPACE.match(text, start)
    return match.end() if match else start
