"""Ranked games keep Tenhou's rules to the letter. Any other need only be possible."""

import re

import pytest

from tests.logs import SAMPLES, Tables, made_up_id, refusal_of, run_in_memory, sample_with
from tests.paths import REAL_LOGS
from tests.scripted import Script

PINFU = "23m456p789p234s99s"  # waits on 1m and 4m
JUNK = "147m147p147s1234z"
FAILING_LOGS = REAL_LOGS.parent / "failing_logs"


def ranked(log):
    """A self-play game, as if humans had played it in the public lobby."""
    return re.sub(r'<GO type="(\d+)"', lambda go: f'<GO type="{int(go[1]) | 1}"', log)


def rounds_of(log):
    head, *rounds = re.split("(?=<INIT)", log.removesuffix("</mjloggm>"))
    return head, rounds


def joined(head, rounds):
    return f"{head}{''.join(rounds)}</mjloggm>"


def assert_only_ranked_is_refused(log, cause):
    error = refusal_of(ranked(log))
    assert error.code == "illegal" and cause in error.message
    assert len(Tables(log).games) == 1


def test_self_play_keeps_the_ranked_rules():
    entries, tables = run_in_memory(map(ranked, SAMPLES))
    assert [entry.error for entry in entries] == [None] * len(SAMPLES)
    assert set(tables["games"]["room"].to_pylist()) == {"ippan"}


def test_a_ranked_log_needs_its_first_round():
    head, rounds = rounds_of(SAMPLES[8])
    assert_only_ranked_is_refused(joined(head, rounds[1:]), "starts at East 1")


@pytest.mark.parametrize("copies", [0, 2])
def test_a_round_without_payments_is_neither_dropped_nor_repeated(copies):
    head, rounds = rounds_of(SAMPLES[8])
    abort = Script({0: "19m19p19s123z2345m"}, "0+5p").no_win("yao9", [0]).log()
    abort = re.sub(' owari="[^"]*"', "", rounds_of(abort)[1][0])
    rounds[0] = rounds[0].replace('seed="0,0,', 'seed="0,1,')
    error = refusal_of(ranked(joined(head, [abort] * copies + rounds)))
    assert (error.code, error.round_index) == ("illegal", copies // 2)
    assert ("must follow" if copies else "East 1") in error.message


def test_a_ranked_game_does_not_end_early():
    log = Script({1: PINFU}, "0=1m", bits=8, lobby=0).win(
        1, {"pinfu": 1}, 30, 1000, [-1000, 1000, 0, 0]
    )
    assert_only_ranked_is_refused(log.log(), "ends before its last round")


def test_the_final_points_follow_from_the_scores():
    log = re.sub(r'(owari="-?\d+,)[^,]*', r"\g<1>136", sample_with("owari"))
    assert_only_ranked_is_refused(log, "final points")


def unranked(hands, moves, **options):
    return Script(hands, moves, bits=8, lobby=0, **options)


def triple_ron():
    hands = {0: "111z222z333z55z66z", 1: PINFU, 2: "23m123p567s789s88p", 3: "23m123p123s345s77p"}
    script = unranked(hands, "0=1m")
    for seat in (1, 2, 3):
        script.win(seat, {"pinfu": 1}, 30, 1000, [-1000, *(1000 * (s == seat) for s in (1, 2, 3))])
    return script


def ron(script, deltas, **yaku):
    return script.win(1, yaku or {"pinfu": 1}, 30, 1000, deltas)


OTHER_RULES = {
    "kuikae": lambda: unranked({1: "1234m1234567z19p"}, "0=4m 1chi:23m 1-1m").run_out().no_win(),
    "cannot declare riichi": lambda: unranked({0: JUNK}, "0+5z 0!5z").run_out().no_win(),
    "does not leave tenpai": lambda: unranked({0: PINFU}, "0+5z 0!2m").run_out().no_win(),
    "furiten": lambda: ron(unranked({1: PINFU}, "0=9m 1=1m 2=4m"), [0, 1000, -1000, 0]),
    "no yaku": lambda: ron(unranked({1: "13m456p789p234s99s"}, "0=2m"), [-1000, 1000, 0, 0]),
    "three rons": triple_ron,
    "must have been aborted": lambda: unranked({}, "0=1z 1=1z 2=1z 3=1z").run_out().no_win(),
    "not on offer": lambda: unranked(
        {0: "111z234m234p234s9p", 1: "119m19p19s234567z"}, "0+1z 0ankan:1z", dora="5p"
    ).win(1, {"kokushi": None}, 0, 32000, [-32000, 32000, 0, 0], limit=5),
    "payments are not those": lambda: unranked({0: PINFU}, "").run_out().no_win(shown=[0]),
    "shown as tenpai": lambda: (
        unranked({0: JUNK}, "").run_out().no_win(shown=[0], deltas=[3000, -1000, -1000, -1000])
    ),
}


@pytest.mark.parametrize("cause", OTHER_RULES)
def test_what_only_ranked_rules_forbid_converts_elsewhere(cause):
    log = OTHER_RULES[cause]().log()
    assert_only_ranked_is_refused(log, cause)
    decisions = Tables(log).decisions.dropna(subset="action")
    assert all(row.action in row.legal.split() for row in decisions.itertuples())


def test_a_ranked_riichi_needs_its_stick():
    first = unranked({1: PINFU}, "0=1m").win(1, {"pinfu": 1}, 30, 1000, [-24100, 24100, 0, 0])
    head, [first] = rounds_of(re.sub(' owari="[^"]*"', "", first.log()))
    second = unranked({0: PINFU}, "1=9m 2=9m 3=9m 0+9m 0!9m", scores=[900, 49100, 25000, 25000])
    [second] = rounds_of(second.run_out().no_win().log())[1]
    second = second.replace('seed="0,', 'seed="1,').replace('oya="0"', 'oya="1"')
    assert_only_ranked_is_refused(joined(head, [first, second]), "cannot declare riichi")


@pytest.mark.parametrize(("hour", "converts"), [("2007112823", True), ("2007120100", False)])
def test_kuikae_was_legal_until_late_2007(hour, converts):
    log, name = ranked(OTHER_RULES["kuikae"]().log()), made_up_id(hour=hour)
    if converts:
        legal = Tables(log, name).decisions.query("action == 'discard:1m'")["legal"].iloc[0]
        assert "discard:4m" in legal.split()
    else:
        assert "kuikae" in refusal_of(log, name=name).message


@pytest.mark.skipif(not FAILING_LOGS.is_dir(), reason="the real logs are absent")
def test_games_under_other_rules_convert():
    kuikae, riichi = (Tables(p.read_bytes(), p.name) for p in sorted(FAILING_LOGS.glob("*.xml")))
    assert kuikae.calls["type"].tolist() == ["chi"]
    assert riichi.rounds["result"].tolist() == ["exhaustive"]
    assert riichi.player_rounds["riichi"].tolist() == [False, False, True, False]
