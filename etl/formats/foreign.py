"""Files in no format that is read. A record of a game is named, and any other file ignored."""

import re
from base64 import b64encode

from etl.errors import LogError

_ADVICE = "save the game as Tenhou's JSON or as mjai instead"
_HEAD = 1 << 16

_MAJIANG = re.compile(rb'\[\s*\{\s*"qipai"\s*:')

_MESSAGES = (b"GameDetailRecords", b"ResGameRecord", b"RecordNewRound", b"RecordDiscardTile")
_MESSAGE = b"(?:%b)" % b"|".join(_MESSAGES)
_MAJSOUL = re.compile(
    b"|".join(
        [
            rb"(?:[\0-\x1f]|\\x[01][0-9a-f]|\\0[0-3][0-7])\.?lq\." + _MESSAGE,  # protobuf
            rb'(?:\A\s*[\[{](?s:.*?)|name: )"\.?(?:lq\.)?' + _MESSAGE + b'"',  # dumped as text
            rb'\btiles0"?: ?\[?\s*"[0-9][mpsz]"',  # a dump of a deal, without its message's name
        ]
    )
)


def _armoured(name: bytes) -> list[bytes]:
    """In hex, and in base64 at each of the three places where it can start."""
    in_base64 = (b64encode(name[skip:][: (len(name) - skip) // 3 * 3]) for skip in range(3))
    return [name.hex().encode(), name.hex().upper().encode(), *in_base64]


_ARMOURED = [spelling for message in _MESSAGES for spelling in _armoured(b"lq." + message)]


class ForeignFileError(LogError):
    """Plainly no log of any kind. It is ignored, unless the user meant it for one."""


def refuse_foreign_record(text: bytes) -> None:
    """Raises LogError if this is one."""
    head = text[:_HEAD]
    if _MAJIANG.search(head):
        raise LogError("not_mjlog", f"this is Majiang's own JSON; {_ADVICE}")
    unwrapped = head.translate(None, b" \r\n")
    if _MAJSOUL.search(head) or any(spelling in unwrapped for spelling in _ARMOURED):
        raise LogError("not_mjlog", f"this is one of Mahjong Soul's own records; {_ADVICE}")
