"""The compiled reader of mjai gives the sketch that `json` gives, or the same refusal.

All rows follow from the sketch.
"""

import json
import random
import re
from unittest import mock

import pytest

from etl.errors import LogError
from etl.formats.mjai import read as mjai
from etl.formats.mjai.scanner import scan
from tests.formats.other import OTHER_LOGS, as_mjai, events_of, needs_other_logs, unpacked
from tests.logs import FOUR, SAMPLES, THREE
from tests.paths import THOROUGH

WORDS = rb"""
    0 1 3 4 -1 -0 00 01 99 100 1.0 1e2 -100 150 999900 4000100 true false null "1" [] [[]] {}
    "?" "" "E" "N" "C" "9m" "5pr" "0p" "1z" "\u0045" "chi" "pon" "ankan" "kakan" "kita"
    "hora" "dora" "tsumo" "reach" "ryukyoku" "end_kyoku" "type" "actor" "pai" "scores"
""".split()
TOKEN = re.compile(rb'"[^"]*"|[-\w]+|\[[^][]*\]')


def scan_nothing(text, players):
    start = 0
    for number, line in enumerate(text.split(b"\n")):
        yield b"", number, start, start + len(line), None
        start += len(line) + 1


def outcome(text):
    try:
        return mjai.read(text)
    except LogError as error:
        return str(error)


def both_ways(text):
    found = outcome(text)
    with mock.patch.object(mjai, "scan", scan_nothing):
        assert found == outcome(text), text
    return found


def unusual_types(text, players=4):
    lines = (text[start:end] for _, _, start, end, said in scan(text, lambda: players) if not said)
    return [json.loads(line)["type"] for line in lines if line and b"end_kyoku" not in line]


@pytest.mark.parametrize("spelling", [{"separators": (",", ":")}, {"sort_keys": True}])
def test_only_a_games_first_and_last_lines_need_json(spelling):
    for log in SAMPLES[::3]:
        events = events_of(as_mjai(log))
        text = "\r\n".join(json.dumps(event, **spelling) for event in events).encode()
        assert unusual_types(text, len(events[0]["names"])) == ["start_game", "end_game"]
        assert both_ways(text).says_it_ended


def test_a_text_may_be_longer_than_the_kernels_arrays():
    first, *rounds, _ = as_mjai(FOUR).encode().splitlines(keepends=True)
    for chatter in (b"", b'{"type":"none"}\n', b"\n"):
        sketch = both_ways(first + chatter.join(rounds * 9))
        assert len(sketch.rounds) == 9 * FOUR.count("<INIT")


@needs_other_logs
def test_the_real_files():
    texts = [unpacked(path) for path in (OTHER_LOGS / "mjai").rglob("*") if path.is_file()]
    refused = [isinstance(both_ways(text), str) for text in texts]
    assert refused.count(False) > 90 and any(refused)


def mutated(line, rng):
    at, token = rng.randrange(len(line)), rng.choice(list(TOKEN.finditer(line)))
    inner = rng.choice(list(re.finditer(rb'"[^"]*"|[-\w]+', line)))
    return rng.choice(
        [
            line[:at]
            + bytes([rng.choice(b'{}[]",: \t\r\n\0\\-0159.emr\x7f\xff')])
            + line[at + rng.randrange(2) :],
            line[:at] + line[at + rng.choice([1, 5, 1000]) :],
            line[: token.start()] + rng.choice(WORDS) + line[token.end() :],
            *[line[: inner.start()] + rng.choice(WORDS) + line[inner.end() :]] * 3,
            line[: inner.end()] + (b"," + inner[0]) * rng.choice([1, 60]) + line[inner.end() :],
            line[:-1] + b"," + line[1:],
        ]
    )


def sources():
    yield from (as_mjai(log).encode() for log in (THREE, *SAMPLES[1::4]))
    yield from map(unpacked, sorted(OTHER_LOGS.glob("mjai/Xerxes*/*"))[:: 1 if THOROUGH else 8])


def test_mutations():
    rng, rounds, refused = random.Random(0), [], []
    for text in sources():
        parts = re.split(rb'(?=\{"type":"start_kyoku")', text)
        rounds += [[parts[0].strip(), *part.splitlines()] for part in parts[1:]]
    for _ in range(40_000 if THOROUGH else 2500):
        lines = rng.choice(rounds)
        by_type = {json.loads(line)["type"]: line for line in lines[:4] + lines[-3:]}
        by_type |= {
            line[:14]: line
            for line in lines
            if b"consumed" in line or b"dora" in line[:14] or b"kita" in line
        }
        victim = rng.choice(list(by_type.values()))
        kept = [line for line in lines if line in by_type.values()]  # no move is checked here
        text = b"\n".join(mutated(line, rng) if line is victim else line for line in kept)
        refused.append(isinstance(both_ways(text), str))
    assert 0.1 < sum(refused) / len(refused) < 0.95
