"""The mjai bot: on logs that the feed reads too, and at riichienv's table."""

import io
import json
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from riichienv import GameRule, RiichiEnv

import etl
from etl.cli import main
from tests.logs import convert
from tests.ml.policies import asked_by_feed, eager_policy, first_legal, rows_of
from tests.paths import THOROUGH

HISTORY = 64
HAND = ["1m", "2m", "3m", "4p", "5pr", "6p", "7s", "8s", "9s", "E", "E", "P", "P"]
OPENING = [
    {"type": "start_game"},
    {
        **{"type": "start_kyoku", "bakaze": "E", "kyoku": 1, "honba": 0, "kyotaku": 0, "oya": 0},
        **{"dora_marker": "1s", "scores": [25000] * 4},
        "tehais": [["?"] * 13, HAND, ["?"] * 13, ["?"] * 13],
    },
    {"type": "tsumo", "actor": 0, "pai": "?"},
]
DRAGON = {"type": "dahai", "actor": 0, "pai": "P", "tsumogiri": False}


def masked(message, seat):
    if message["type"] == "start_kyoku":
        hands = [hand if n == seat else ["?"] * 13 for n, hand in enumerate(message["tehais"])]
        return message | {"tehais": hands}
    is_hidden = message["type"] == "tsumo" and message["actor"] != seat
    return message | {"pai": "?"} if is_hidden else message


class Recorder:
    """A policy that keeps what it was shown."""

    def __init__(self, policy=first_legal):
        self.policy, self.rows, self.last = policy, [], None

    def __call__(self, batch):
        self.rows += rows_of(batch)
        self.last = batch
        return self.policy(batch)


def assert_shown_as_by_feed(recorders, dataset, where=None):
    """`recorders` has one for each seat, which saw the games in the dataset's order."""
    expected = asked_by_feed(dataset, HISTORY, where=where)
    rows = rows_of(expected)
    for seat, recorder in enumerate(recorders):
        own = [rows[row] for row in np.flatnonzero(expected["seat"] == seat)]
        assert len(recorder.rows) == len(own) and recorder.rows == own


@pytest.fixture(params=["real_logs", "kans"])
def some_games(request, tmp_path):
    """A dataset of games with three and with four players."""
    if request.param == "real_logs":
        paths = sorted(
            p for p in request.getfixturevalue("real_logs").rglob("*gm-*") if p.is_file()
        )
        logs = paths[:: 20 if THOROUGH else 400]
    else:
        logs, policy = tmp_path / "logs", eager_policy(0)
        for players in (3, 4):
            etl.ml.arena(policy, policy, 24 if THOROUGH else 1, players, 0, logs, length="east")
    convert(logs, tmp_path / "data")
    return tmp_path / "data"


def test_every_observation_is_the_feeds(some_games, tmp_path):
    assert main(["export", "mjai", str(some_games), "-o", str(tmp_path / "mjai"), "--quiet"]) == 0
    recorders, games = [Recorder() for _ in range(4)], etl.load(some_games, "games")
    for game in games.itertuples():
        text = (tmp_path / "mjai" / f"{game.game_id}.jsonl").read_text(encoding="utf-8")
        for seat in range(game.num_players):
            bot = etl.ml.MjaiBot(
                recorders[seat], seat, open_tanyao=game.open_tanyao, history=HISTORY
            )
            for line in text.splitlines():
                bot.react(json.dumps(masked(json.loads(line), seat)))
    assert set(games["num_players"]) == {3, 4}
    assert_shown_as_by_feed(recorders, some_games)


@pytest.mark.parametrize("players", [3, 4])
def test_riichienv_rejects_no_answer(players):
    policies = [eager_policy(1), eager_policy(2), "balanced", "fast"][:players]
    bots, answers = (
        [etl.ml.MjaiBot(policy, seat) for seat, policy in enumerate(policies)],
        Counter(),
    )
    for seed in range(100 if THOROUGH else 2):
        table = RiichiEnv(f"{players}p-red-half", seed=seed, rule=GameRule.default_tenhou())
        waiting = table.reset()
        while not table.done():
            actions = {}
            for seat, seen in waiting.items():
                answer = bots[seat].react(f"[{','.join(seen.new_events())}]")
                actions[seat] = seen.select_action_from_mjai(answer)
                assert actions[seat] is not None, (seed, answer, seen.legal_actions())
                answers[json.loads(answer)["type"]] += 1
            waiting = table.step(actions)
        assert not any("Error" in event.get("reason", "") for event in table.mjai_log)
    assert {"dahai", "pon", "reach", "hora", "none", "kita" if players == 3 else "chi"} <= {
        *answers
    }


def bot_after(messages, policy="balanced", **options):
    bot = etl.ml.MjaiBot(policy, 1, **options)
    assert [bot.react(json.dumps(message)) for message in messages] == [None] * len(messages)
    return bot


def taking(action):
    return lambda batch: [etl.ml.ACTIONS.index(action)]


def test_the_answers_are_spelled_as_mjai_wants():
    pon = {"type": "pon", "actor": 1, "target": 0, "pai": "P", "consumed": ["P", "P"]}
    ron = {"type": "hora", "actor": 1, "target": 0, "pai": "P"}
    for action, answer in {"pon:55z": pon, "ron": ron, "pass": {"type": "none"}}.items():
        assert json.loads(bot_after(OPENING, taking(action)).react(json.dumps(DRAGON))) == answer
    bot = bot_after([*OPENING, DRAGON | {"pai": "1p"}], taking("discard:0p"))
    discard = {"type": "dahai", "actor": 1, "pai": "5pr", "tsumogiri": False}
    assert json.loads(bot.react('{"type":"tsumo","actor":1,"pai":"5p"}')) == discard


def test_an_array_is_always_answered():
    bot = etl.ml.MjaiBot("balanced", 1)
    assert bot.react(json.dumps(OPENING)) == bot.react("[]") == '{"type":"none"}'
    assert json.loads(bot.react(json.dumps([DRAGON])))["type"] == "hora"
    assert bot.react("[]") == '{"type":"none"}'


def test_scores_are_carried_where_the_server_does_not_repeat_them():
    deal = {key: value for key, value in OPENING[1].items() if key not in ("scores", "kyotaku")}
    reach = [
        {"type": "reach", "actor": 0},
        DRAGON | {"pai": "1p"},
        {"type": "reach_accepted", "actor": 0},
    ]
    draw = {"type": "ryukyoku", "deltas": [3000, -1000, -1000, -1000]}
    recorder = Recorder()
    messages = [OPENING[0], deal, OPENING[2], *reach, draw, {"type": "end_kyoku"}, deal, OPENING[2]]
    bot_after(messages, recorder).react(json.dumps(DRAGON))
    scalars = dict(zip(etl.ml.SCALARS, recorder.last["scalars"][0], strict=True))
    found = [scalars[name] for name in ("left_score", "self_score", "riichi_sticks")]
    assert found == pytest.approx([27 / 50, 24 / 50, 1 / 4])


def test_the_seat_may_come_from_each_start_game():
    bot = etl.ml.MjaiBot("balanced")
    with pytest.raises(etl.UsageError, match="has no seat; name one, or give start_game an id"):
        bot.react(json.dumps(OPENING))
    assert bot.seat is None
    for seat in (1, 3):
        hands = [HAND if other == seat else ["?"] * 13 for other in range(4)]
        opening = [OPENING[0] | {"id": seat}, OPENING[1] | {"tehais": hands}, OPENING[2], DRAGON]
        assert json.loads(bot.react(json.dumps(opening)))["actor"] == bot.seat == seat


@pytest.mark.parametrize("says", [{"gametype": "tonpu"}, {"kyoku_first": 4}, {"kyoku_first": 4.0}])
def test_start_game_gives_the_length(says):
    def shown(start, **options):
        recorder = Recorder()
        bot_after([start, *OPENING[1:]], recorder, **options).react(json.dumps(DRAGON))
        return recorder.rows

    assert shown(OPENING[0] | says) == shown(OPENING[0], length="east") != shown(OPENING[0])


@pytest.mark.parametrize(
    ("heard", "kita_as", "word"),
    [("nukidora", None, "nukidora"), ("kita", "nukidora", "nukidora"), (None, None, "kita")],
)
def test_kita_is_said_in_the_tables_word(heard, kita_as, word):
    hands = [["?"] * 13, ["1m"] * 3 + HAND[3:], ["?"] * 13]
    kita = [{"type": heard, "actor": 0, "pai": "N"}, OPENING[2]] if heard else []
    events = [OPENING[1] | {"tehais": hands}, OPENING[2], *kita, DRAGON | {"pai": "1p"}]
    bot = bot_after(events, taking("kita"), kita_as=kita_as)
    answer = bot.react('{"type":"tsumo","actor":1,"pai":"N"}')
    assert json.loads(answer) == {"type": word, "actor": 1, "pai": "N"}


def test_it_is_silent_where_the_table_says_that_it_cannot_act():
    assert bot_after(OPENING).react(json.dumps(DRAGON | {"can_act": False})) is None


def test_three_players_may_come_with_an_empty_fourth_seat():
    hands = [["?"] * 13, ["1m"] * 3 + HAND[3:], ["?"] * 13, ["?"] * 13]
    deal, recorder = OPENING[1] | {"scores": [35000] * 3 + [0], "tehais": hands}, Recorder()
    bot_after([deal, OPENING[2]], recorder).react(json.dumps(DRAGON))
    assert recorder.last["scalars"][0, etl.ml.SCALARS.index("three_players")] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"type":"dahai"', "broken JSON"),
        (b"\xff\xfe\xfd", "broken JSON"),
        ("7", "is no object"),
        (DRAGON | {"type": "discard"}, "'discard' is not a type of move"),
        ({"actor": 0}, "is not an event with a type"),
        (DRAGON | {"pai": "10m"}, "'10m' is not a tile"),
        (DRAGON | {"pai": "?"}, r"'\?' is not a tile"),
        (DRAGON | {"actor": 4}, "4 is not a seat"),
        (DRAGON | {"actor": "east"}, "is not a seat"),
        (DRAGON | {"actor": 2}, "not this seat's turn"),
        (DRAGON | {"pai": "5pr"}, "every 5pr has been seen"),
        ([DRAGON, {"type": "tsumo", "actor": 1, "pai": "?"}], "is that the bot's seat"),
        ([DRAGON, {"type": "pon", "actor": 2, "pai": "P", "consumed": ["F", "F"]}], "no such meld"),
        ({"type": "start_game", "id": 2}, "gives the bot seat 2, not seat 1"),
        (OPENING[1] | {"scores": [1, 2]}, "a score for each seat"),
        ([{"type": "end_kyoku"}, DRAGON], "start_kyoku must come first"),
    ],
)
def test_a_broken_line_is_refused_and_changes_nothing(line, message):
    bot = bot_after(OPENING)
    with pytest.raises(etl.UsageError, match=message):
        bot.react(line if isinstance(line, str | bytes) else json.dumps(line))
    assert json.loads(bot.react(json.dumps(DRAGON)))["type"] == "hora"


ODD = st.sampled_from(
    [None, -1, 0, 1, 3, 10**30, 1.5, True, "", "?", "P", "5mr", [], ["P"] * 2, {}]
)
TYPES = "start_game start_kyoku tsumo dahai chi pon daiminkan ankan kakan kita reach dora hora"
KEYS = [*OPENING[1], "actor", "target", "pai", "consumed", "tsumogiri", "deltas", "aka_flag"]


@settings(max_examples=2000 if THOROUGH else 150)
@given(
    st.integers(0, 4),
    st.sampled_from(TYPES.split()),
    st.dictionaries(st.sampled_from(KEYS), ODD, max_size=2),
)
def test_no_line_raises_anything_but_a_usage_error(lines_before, type_, changes):
    bot = etl.ml.MjaiBot(first_legal, 1)
    bot.react(json.dumps([*OPENING, DRAGON][:lines_before]))
    message = OPENING[1] | DRAGON | {"type": type_, "consumed": ["P", "P"]} | changes
    try:
        answer = bot.react(json.dumps([message]))
    except etl.UsageError as error:
        assert "cannot be followed" in str(error)
    else:
        assert "type" in json.loads(answer)


def test_the_command_answers_on_standard_output(tmp_path, monkeypatch, capsys):
    policy = tmp_path / "chatty_bot.py"
    policy.write_text("def act(batch):\n    print('hm')\n    return batch['mask'] * 1.0\n")
    monkeypatch.setattr(sys, "path", list(sys.path))
    lines = [json.dumps(OPENING[:2]), "", json.dumps(OPENING[2]), json.dumps(DRAGON), "{"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
    assert main(["bot", f"{policy}:act", "--seat", "1", "--no-open-tanyao"]) == 2
    out, errors = capsys.readouterr()
    assert [json.loads(line)["type"] for line in out.splitlines()] == ["none", "pon"]
    assert "hm\n" in errors and "line 5: The mjai line '{' is not mjai" in errors


def test_a_broken_line_of_bytes_is_shown_as_text():
    with pytest.raises(etl.UsageError, match=r"line '\{' is not mjai: broken JSON: Expecting"):
        etl.ml.MjaiBot("balanced", 0).react(b"{\n")
