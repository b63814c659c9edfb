"""From the bytes of a file, however it was saved, to XML, and from that to Tenhou's spelling."""

import re
from collections import Counter
from contextlib import suppress

from lxml import etree

from etl.errors import LogError
from etl.formats.foreign import ForeignFileError
from etl.formats.mjlog.spelling import (
    ATTRIBUTES,
    CAPTURE_MESSAGE,
    DISCARD_LETTERS,
    DRAW_LETTERS,
    ESCAPED_QUOTE,
    NOT_UTF8,
    ROOT,
    TAGS,
)
from etl.formats.text import as_utf8
from etl.mahjong.tiles import TILES

Element = etree._Element

_ROOT, _END = b"<mjloggm", b"</mjloggm>"
_PARSER = etree.XMLParser(
    resolve_entities=False,
    no_network=True,
    collect_ids=False,
    remove_comments=True,
    remove_pis=True,
    remove_blank_text=True,
)
_HAS_NESTED_TAGS = etree.XPath("boolean(*/*)")

_DECLARATION = re.compile(rb"<\?xml[^>]{0,99}encoding[^>]{1,99}>")
_DTD = re.compile(rb"<!ENTITY|<!DOCTYPE(?!\s+html\b)", re.IGNORECASE)
_LOG_TAG = re.compile(rb"<(GO|INIT)\s")
_CAPTURE = re.compile(rb'<(HELO|INIT|TAIKYOKU)\s|"tag"\s*:\s*"(HELO|GO|INIT|TAIKYOKU)"')
_MOVES = {f"{letter}{tile}" for letter in DRAW_LETTERS + DISCARD_LETTERS for tile in range(TILES)}
_LIKE_A_MOVE = re.compile(r"[T-WD-Gt-wd-g]-?\d*")
_OWARI = re.compile(rb"""\sowari\s*=\s*(?:"([^"]*)"|'([^']*)')""")


def load_root(data: bytes) -> Element:
    """Parse a log. One that is cut off gives the tags that are whole."""
    declared = None if data.isascii() else _DECLARATION.match(data)  # a BOM overrules it
    if not data.startswith(_ROOT):
        data = _from_root(data if declared else as_utf8(data))
    root = _parse(declared[0] if declared else b"", data)
    if root.tag != "mjloggm":
        raise ForeignFileError("not_mjlog", f"this is XML with the root <{root.tag!s}>")
    is_plainly_flat = data.startswith(_END, data.find(b"</"))  # the first end tag is the root's
    if not is_plainly_flat and _HAS_NESTED_TAGS(root):
        raise LogError("too_large", "it has nested tags, and a log is flat")
    return root


def respell(root: Element, unknown_tags: Counter[str]) -> bytes:
    """The log in Tenhou's spelling. Unknown attributes are dropped, and unknown tags counted."""
    if root.find("GO") is None:
        if root.find("INIT") is None:
            raise LogError("truncated", "the log ends before its first round")
        raise LogError("malformed", "the GO tag, which gives the rules, is missing")
    tags = []
    for element in root:
        name = str(element.tag)
        if name in _MOVES:
            tags.append(f"<{name}/>")
        elif name in TAGS[:ROOT]:
            values = (
                (key, text.replace('"', ESCAPED_QUOTE.decode())) for key, text in element.items()
            )
            known = (f' {key}="{text}"' for key, text in values if key in ATTRIBUTES)
            tags.append(f"<{name}{''.join(known)}/>")
        elif _LIKE_A_MOVE.fullmatch(name):
            tags.append(f'<BADMOVE hai="{name}"/>')
        else:
            unknown_tags[name[:40] if len(unknown_tags) < 20 else "..."] += 1
    return f"<mjloggm>{''.join(tags)}</mjloggm>".encode()


def _parse(declaration: bytes, data: bytes) -> Element:
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(declaration + data, _PARSER)
    try:
        return etree.fromstring(declaration + _repair(data), _PARSER)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise LogError("too_large", "it has nested tags, and a log is flat") from None
        if "encoding" in error.msg:
            raise LogError("malformed", NOT_UTF8) from None
        raise LogError("malformed", f"broken XML: {error.msg}") from None


def _from_root(data: bytes) -> bytes:
    """Drop what stands before the root: a declaration, comments, a browser's remarks."""
    start = data.find(_ROOT)
    while start > 0 and data.rfind(b"<!--", 0, start) > data.rfind(b"-->", 0, start):
        comment_end = data.find(b"-->", start)
        start = data.find(_ROOT, comment_end) if comment_end > 0 else -1
        if start > 1 << 16:
            break
    if start >= 0 and _DTD.search(data, 0, start):
        raise LogError("too_large", "it has a DTD or entities, and a log has neither")
    only_mentioned = (
        start > 0 and data[:start].strip()[:1] not in b"<" and not _LOG_TAG.search(data)
    )
    if start < 0 or only_mentioned:
        raise _not_a_log(data)
    return data[start:]


def _not_a_log(data: bytes) -> LogError:
    head = data.lstrip()[:1024].lower()
    if _CAPTURE.search(data):
        return LogError("not_mjlog", CAPTURE_MESSAGE)
    if not head:
        return ForeignFileError("not_mjlog", "the file is empty")
    if b"<html" in head or b"<!doctype html" in head:
        return ForeignFileError("not_mjlog", "this is an HTML page, perhaps a server's error")
    return ForeignFileError(
        "not_mjlog", "it has no <mjloggm> tag, and is neither Tenhou's JSON nor mjai"
    )


def _repair(data: bytes) -> bytes:
    """Mend the faults that leave no doubt about the game."""
    body, end, rest = data.partition(_END)
    if _ROOT in rest or body.count(_ROOT) > 1:
        raise LogError("malformed", "the file holds more than one log; save each on its own")
    if _LOG_TAG.search(rest):
        raise LogError("malformed", "the game goes on after </mjloggm>")
    if not end:
        body = body[: body.rfind(b">") + 1] or b"<mjloggm>"
    # Some logs of 2010 carry `owari` twice in their last tag.
    found = list(_OWARI.finditer(body))
    if len(found) == 2 and b">" not in body[found[0].end() : found[1].start()]:
        if len({match[1] or match[2] for match in found}) > 1:
            raise LogError("malformed", "the last tag has two different final scores (owari)")
        body = body[: found[1].start()] + body[found[1].end() :]
    return body + _END
