"""Seeded mutations of both formats. Each is refused, or gives rows that say what it says."""

import copy
import json
import random
from collections import Counter

import pytest

from etl.export import mjai
from etl.formats.splitting import split_games
from etl.pipeline.options import Options
from etl.pipeline.shard import ShardConverter
from etl.sources.log import InMemory, Log
from etl.tables.names import DEFAULT_TABLES
from tests.formats.other import as_json, as_mjai, dumped, events_of, json_of, lines_of
from tests.logs import SAMPLES
from tests.paths import THOROUGH

COUNT = 6000 if THOROUGH else 400
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    3,
    4,
    60,
    99,
    2**70,
    1.5,
    "",
    "?",
    "5mr",
    "r",
    "p1111",
    [],
    {},
    [[]],
]


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def mutated(original, parts_of, spelt, rng):
    """`parts_of` gives the list of rounds or of events. Only the part that changes is copied."""
    whole = copy.copy(original)
    parts = parts_of(whole)
    rare = [at for at, part in enumerate(parts) if len(part) > 4]
    at = rng.choice(rare) if rng.random() < 0.6 else rng.randrange(len(parts))
    parts[at] = copy.deepcopy(parts[at])
    places = [(parts, at)] * 2 + list(places_in(parts[at]))
    (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
    way = rng.randrange(6)
    if way < 2:
        holder[key] = rng.choice(ODD_VALUES) if way else copy.deepcopy(other[other_key])
    elif way == 2:
        del holder[key]
    elif isinstance(holder, list) and way == 3:
        holder.insert(key, holder[key])
    elif isinstance(holder, list) and way == 4:
        holder[key - 1], holder[key] = holder[key], holder[key - 1]
    else:
        data = bytearray(spelt(whole).encode())
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.2 else data)
    return spelt(whole).encode()


def own_rounds(log):
    log["log"] = list(log["log"])
    return log["log"]


def kept_of(texts, tables=DEFAULT_TABLES):
    converter = ShardConverter(Options(tables=tables))
    entries = converter.convert(Log("game", "game", "", True, InMemory(text)) for text in texts)
    codes = Counter(entry.error.code if entry.error else "kept" for entry in entries)
    assert min(codes[code] for code in ("kept", "illegal", "malformed", "truncated")) > 0
    kept = [text for text, entry in zip(texts, entries, strict=True) if not entry.error]
    return kept, converter.builder


@pytest.fixture
def rng():
    return random.Random(0)


def test_mutated_mjai(rng):
    games = [events_of(as_mjai(log)) for log in sorted(SAMPLES, key=len)[:4]]
    kept, builder = kept_of(
        [mutated(rng.choice(games), lambda e: e, lines_of, rng) for _ in range(COUNT)]
    )

    def moves(text):
        events = (json.loads(line) for line in text.split("\n") if line.strip())
        return [
            (event["type"].lower(), int(event["actor"]), event.get("pai") or "N")
            for event in events
            if event["type"].lower()
            in ("tsumo", "dahai", "chi", "pon", "daiminkan", "kakan", "kita")
        ]

    for text, written in zip(kept, mjai.texts(builder.finish()), strict=True):
        assert moves(written) == moves(text.decode(errors="replace"))


def test_mutated_tenhou_json(rng):
    games = [as_json(log) for log in sorted(SAMPLES, key=len)[:4]]
    kept, builder = kept_of(
        [mutated(rng.choice(games), own_rounds, dumped, rng) for _ in range(COUNT)], ("games",)
    )

    def moves(log):
        """A 60 is spelt out, since the drawn tile may also be discarded by its number."""
        for round_ in log["log"]:
            yield list(map(int, round_[0])), round_[2]
            for deal, takes, gives in zip(*[iter(round_[4:-1])] * 3, strict=False):
                takes, gives = (
                    [t for t in takes or [] if "m" not in str(t)],
                    filter(None, gives or []),
                )
                pairs = zip(takes, gives, strict=False)
                if deal:
                    yield (
                        sorted(deal, key=str),
                        takes,
                        [str(give).replace("60", str(take)) for take, give in pairs],
                    )

    for text, game in zip(kept, builder.games, strict=True):
        assert list(moves(json_of(game))) == list(moves(json.loads(text)))


def test_splitting_takes_any_bytes_and_keeps_its_limit(rng):
    log = as_json(SAMPLES[0])
    texts = as_mjai(SAMPLES[0])[:3000], dumped(log), f"https://tenhou.net/6/#json={dumped(log)}"
    for _ in range(COUNT // 4):
        data = bytearray("\n".join([rng.choice(texts)] * 3).encode(rng.choice(["utf-8", "utf-16"])))
        for _ in range(rng.randrange(6)):
            data[rng.randrange(len(data))] = rng.choice(b'{}"\\\n\0\xff')
        size, limit = rng.choice([97, 4096, 1 << 20]), rng.choice([1000, 4000, 1 << 20])
        chunks = [bytes(data[at : at + size]) for at in range(0, len(data), size)]
        assert 0 < max(map(len, split_games(chunks, limit))) <= limit + 1
