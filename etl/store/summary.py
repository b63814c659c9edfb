"""What the manifest says of a part's games, so that a reader can skip the part unopened."""

import base64
import string
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from xxhash import xxh3_64_intdigest

if TYPE_CHECKING:
    import pyarrow as pa

# With these, a Bloom filter lets about one absent id in 120 through.
_BITS_PER_ID, _PROBES = 10, 7
_BASE64 = f"{string.ascii_uppercase}{string.ascii_lowercase}{string.digits}+/"
_SIX_BITS = {letter: value for value, letter in enumerate(_BASE64)}


class GameKind(NamedTuple):
    num_players: int
    length: str | None
    room: str | None
    site: str | None


class Summary(NamedTuple):
    """Of a part of `games`. Dates are Japan's, as ISO text. An empty range is None to None."""

    first_id: str | None
    last_id: str | None
    first_date: str | None
    last_date: str | None
    undated: int  # games with no `date`
    untimed: int  # games with no `started_at`
    kinds: list[list[Any]]  # the fields of a GameKind, and then its number of games
    id_filter: str  # a Bloom filter of every `game_id` and `fingerprint`, in base64

    def counts(self) -> dict[GameKind, int]:
        return {GameKind(*kind): games for *kind, games in self.kinds}


def summary_of_file(table: str, rows: "pa.Table") -> dict[str, Any] | None:
    """As JSON: a Summary for `games`, and for `errors` the number of rows with each code."""
    if table == "errors":
        return dict(Counter(rows["code"].to_pylist()))
    return summarize(rows)._asdict() if table == "games" else None


def summarize(games: "pa.Table") -> Summary:
    """`games` may be of any format version. The first has no `site`, and only Tenhou's games."""
    names = games.column_names
    ids, times = games["game_id"].to_pylist(), games["started_at"].drop_null()
    if "date" in names:
        days = games["date"].drop_null().to_pylist()
    else:
        days = [time.date() for time in times.to_pylist()]
    columns = (
        games[name].to_pylist() if name in names else ["tenhou"] * len(games)
        for name in GameKind._fields
    )
    return Summary(
        min(ids, default=None),
        max(ids, default=None),
        min(days).isoformat() if days else None,
        max(days).isoformat() if days else None,
        len(games) - len(days),
        len(games) - len(times),
        [[*kind, count] for kind, count in Counter(zip(*columns, strict=True)).items()],
        _filter_of({*ids, *games["fingerprint"].to_pylist()}),
    )


def probes_of(id_: str) -> range:
    """The bits that an id sets in any filter, before they are taken modulo its size."""
    start, step = divmod(xxh3_64_intdigest(id_.encode(errors="replace")), 1 << 32)
    return range(start, start + _PROBES * (step | 1), step | 1)


def passes(id_filter: str, probes: Sequence[int]) -> bool:
    """False if the id is surely absent. It looks at the text, since decoding would take longer."""
    size = 6 * len(id_filter)
    for probe in probes:
        bit = probe % size
        if not _SIX_BITS[id_filter[bit // 6]] & 32 >> bit % 6:
            return False
    return True


def _filter_of(ids: Collection[str]) -> str:
    bits = bytearray(3 * (len(ids) * _BITS_PER_ID // 24 + 1))  # so that base64 adds no padding
    size = 8 * len(bits)
    for id_ in ids:
        for probe in probes_of(id_):
            bit = probe % size
            bits[bit // 8] |= 128 >> bit % 8
    return base64.b64encode(bits).decode()
