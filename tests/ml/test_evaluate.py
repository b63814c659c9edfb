"""`predictions` and `evaluate`, held against a plain count over the `decisions` table."""

import json

import numpy as np
import pandas as pd
import pytest

import etl
from etl.cli import main
from tests.ml.epochs import LEFT_OUT, epoch
from tests.ml.policies import first_legal, rows_of

KEYS = ["game_id", "num_players", "round_index", "event_index", "seat", "discard_event_index"]
VERBS = {
    "riichi": ("riichi",),
    "chi": ("chi",),
    "pon": ("pon",),
    "kan": ("daiminkan", "ankan", "kakan"),
    "kita": ("kita",),
    "win": ("tsumo", "ron"),
}
LIKING = dict(zip(etl.ml.ACTIONS, np.random.default_rng(0).normal(size=206), strict=True))
LIKING |= {"riichi": 1.5, "kita": 1.0, "pass": 0.0, "discard:0p": 9.0}


def scoring(batch):
    return np.tile(list(LIKING.values()), (len(batch["mask"]), 1))


def choosing(batch):
    return np.where(batch["mask"], scoring(batch), -np.inf).argmax(axis=1)


@pytest.fixture(scope="module")
def decisions(parts):
    where = dict.fromkeys(LEFT_OUT, False)
    return etl.load(parts, "decisions", [*KEYS, "legal", "action"], where=where)


def plain_answers(decisions):
    """For each kind, the rows (game, the person's answer, the policy's)."""
    kinds = {kind: [] for kind in ("discard", *VERBS, "all")}
    for row in decisions.itertuples():
        legal = row.legal.split()
        best = max(legal, key=LIKING.get)
        kinds["all"].append((row.game_id, row.action, best))
        if row.action.startswith("discard"):
            discard = max((one for one in legal if one.startswith("discard")), key=LIKING.get)
            tiles = (action.replace("0", "5") for action in (row.action, discard))
            kinds["discard"].append((row.game_id, *tiles))
        for kind, verbs in VERBS.items():
            if any(one.startswith(verbs) for one in legal):
                kinds[kind].append(
                    (row.game_id, row.action.startswith(verbs), best.startswith(verbs))
                )
    return {
        kind: pd.DataFrame(rows, columns=["game_id", "person", "policy"])
        for kind, rows in kinds.items()
    }


@pytest.mark.parametrize("policy", [scoring, choosing])
def test_evaluate_equals_a_plain_count(parts, decisions, little_memory, policy):
    table, expected = etl.ml.evaluate(policy, parts, "all"), plain_answers(decisions)
    assert table["kind"].tolist() == list(expected)
    for found, (kind, rows) in zip(table.itertuples(), expected.items(), strict=True):
        rows["hit"] = rows["person"] == rows["policy"]
        assert found.decisions == len(rows) > 0 and found.accuracy == rows["hit"].mean()
        assert found.baseline == rows["person"].value_counts(normalize=True).max()
        [by_game] = etl.analysis.estimate(rows, "hit").itertuples()
        assert [found.accuracy_low, found.accuracy_high] == pytest.approx(
            [by_game.hit_low, by_game.hit_high]
        )
        shares = [
            rows["hit"][rows[who]].mean() if kind in VERBS else np.nan
            for who in ("policy", "person")
        ]
        assert [found.precision, found.recall] == pytest.approx(shares, nan_ok=True)


def test_predictions_are_the_decisions_with_the_policys_answer(parts, decisions, little_memory):
    rows = etl.ml.predictions(scoring, parts, "all")
    pd.testing.assert_frame_equal(rows[[*KEYS, "action"]], decisions[[*KEYS, "action"]])
    legal = decisions["legal"].str.split()
    assert rows["policy_action"].tolist() == [max(names, key=LIKING.get) for names in legal]
    assert rows["agrees"].equals(rows["action"] == rows["policy_action"])
    assert rows["policy_discard"].isna().equals(rows["discard_event_index"].isna())
    totals = [sum(np.exp(LIKING[name]) for name in names) for names in legal]
    expected = np.exp([LIKING[action] for action in rows["action"]]) / totals
    np.testing.assert_allclose(rows["probability"], expected)

    def softmax(batch):
        return np.exp(scoring(batch)) / np.exp(scoring(batch)).sum(axis=1, keepdims=True)

    np.testing.assert_allclose(etl.ml.predictions(softmax, parts, "all")["probability"], expected)
    chosen = etl.ml.predictions(choosing, parts, "all")
    assert chosen["probability"].isna().all()
    assert chosen.drop(columns="probability").equals(rows.drop(columns="probability"))


def test_a_policy_is_shown_the_feeds_inputs_and_no_label(parts):
    shown, options = [], {"history": 8, "num_players": 3, "where": {"seat": 1}}

    def policy(batch):
        assert set(batch) == {"obs", "scalars", "mask", "seat", "tokens", "history_length"}
        shown.extend(rows_of(batch))
        return first_legal(batch)

    etl.ml.predictions(policy, parts, "all", **options)
    assert shown == rows_of(epoch(parts, **options))


def test_a_cpu_player_agrees_with_its_own_games(tmp_path):
    etl.simulate(tmp_path / "logs", 2, styles="expert,balanced:weak", length="east", quiet=True)
    etl.convert(tmp_path / "logs", tmp_path / "data", workers=1, quiet=True)
    own = etl.ml.predictions("expert", tmp_path / "data", "all", where={"name": "expert"})
    other = etl.ml.predictions("expert", tmp_path / "data", "all", exclude={"name": "expert"})
    assert own["agrees"].all() and own["probability"].isna().all()
    assert 0.2 < other["agrees"].mean() < 0.8


def test_no_decision_gives_no_figure(parts, caplog):
    nothing = {"where": {"seat": 3}, "num_players": 3}
    table, rows = (
        etl.ml.evaluate(scoring, parts, **nothing),
        etl.ml.predictions(scoring, parts, **nothing),
    )
    assert not table["decisions"].any() and table.iloc[:, 2:].isna().all(axis=None)
    assert rows.empty and "agrees" in rows and "too few matching" in caplog.text


def test_the_command(parts, capsys):
    words = ["evaluate", f"{__name__}:scoring", str(parts), "--split", "all", "--players", "4"]
    expected = etl.ml.evaluate(scoring, parts, "all", num_players=4)
    assert main([*words, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    pd.testing.assert_frame_equal(pd.DataFrame(found), expected)
    assert main(words) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].split()[:3] == [
        "discard",
        f"{found[0]['decisions']:,}",
        f"{found[0]['accuracy']:.1%}",
    ]
    assert lines[6].split() == ["kita", "0"]
    assert main(["evaluate", "balance", str(parts)]) == 2
