"""Advice against published chances, a plain solver and a simulation."""

import json
import random
from functools import cache

import numpy as np
import pytest
from mahjong.hand_calculating.hand import HandCalculator
from mahjong.hand_calculating.hand_config import HandConfig, OptionalRules
from mahjong.meld import Meld

import etl
from benchmarks.plain_advice import plain_advice
from etl import Hand
from etl.cli import main
from etl.mahjong.notation import format_set, parse_faces
from etl.mahjong.tiles import FACE_NAMES, KIND_NAMES, dora_after, kind_of_face
from tests.paths import THOROUGH

PUBLISHED = {"1p 1z": 0.1511, "6p 9p": 0.1432, "2m 5m": 0.1387, "3s 7s": 0.1114, "8m": 0.0879}
"""By tomohxx/mahjong-win-prob, for 17 draws and 122 unseen tiles."""


def figures_of(advice):
    return advice.tenpai_chance, advice.win_chance, advice.expected_points


def kinds_of(text):
    return [kind_of_face(face) for face in parse_faces(text)]


def test_the_published_chances(capsys):
    command = "hand 234578m1689p357s1z --advise --draws 17 --unseen 122 --json"
    assert main(command.split()) == 0
    advice = json.loads(capsys.readouterr().out)["advice"]
    expected = {tile: chance for tiles, chance in PUBLISHED.items() for tile in tiles.split()}
    assert {each["tile"]: round(each["win_chance"], 4) for each in advice} == expected
    points = [round(each["expected_points"], 6) for each in advice]
    assert points == sorted(points, reverse=True)


def scorer_of(hand, indicators, seat, kita):
    """The points of a tsumo, with han and fu by the `mahjong` package."""
    melds = [meld.split(":") for meld in hand.melds]
    closed = all(name == "ankan" for name, _ in melds)
    dora = [dora_after(kind, hand.num_players) for kind in kinds_of(indicators)]
    options = OptionalRules(has_open_tanyao=True, has_double_yakuman=False)
    config = HandConfig(
        is_tsumo=True, is_riichi=closed, player_wind=27 + seat, round_wind=27, options=options
    )

    @cache
    def points(counts, reds, kind):
        copies = {each: list(range(4 * each, 4 * each + 4)) for each in range(34)}
        tiles = [copies[each].pop() for each in range(34) for _ in range(counts[each])]
        laid = [
            Meld(name[-3:], [copies[each].pop() for each in kinds_of(text)], name != "ankan")
            for name, text in melds
        ]
        tiles += [tile for meld in laid for tile in meld.tiles]
        found = HandCalculator.estimate_hand_value(tiles, 4 * kind + 3, laid, config=config)
        if found.error:
            return 0
        han = found.han + len(reds) + "".join(hand.melds).count("0") + kita * (1 + dora.count(30))
        han += sum(dora.count(tile // 4) for tile in tiles)
        limits = {13: 8000, 11: 6000, 8: 4000, 6: 3000, 0: min(found.fu << han + 2, 2000)}
        basic = next(basic for least, basic in limits.items() if han >= least)
        basic = 8000 * (found.han // 13) if found.yaku[0].is_yakuman else basic
        shares = [2, *[2 if seat == 0 else 1] * (hand.num_players - 2)]
        return sum(-(-basic * share // 100) * 100 for share in shares)

    return points


def check_against_plain_solver(text, players, draws, seen="", dora="", seat=1, kita=0):
    hand = Hand.parse(text, num_players=players)
    gone = etl.counts(" ".join([seen, dora, "4z" * kita, *hand.melds]))
    reds = {kind_of_face(face) for face in parse_faces(hand.tiles) if face >= 34}
    counts = etl.counts(hand.tiles).tolist()
    unseen = (136 if players == 4 else 108) - sum(counts) - int(gone.sum())
    points = scorer_of(hand, dora, seat, kita)
    plain = plain_advice(counts, reds, (4 - gone).tolist(), draws, unseen, players, points)
    ours = hand.advise(draws=draws, seen=seen, dora=dora, seat_wind="ESWN"[seat], kita=kita)
    assert {each.tile: figures_of(each) for each in ours} == {
        FACE_NAMES[34 + kind // 9 if is_red else kind]: pytest.approx(figures, rel=1e-9)
        for (kind, is_red), figures in plain.items()
    }, text


def test_a_plain_solver_agrees_on_real_hands(real_dataset):
    columns = ["hand_before", "melds", "num_players", "shanten_before", "river", "tiles_left"]
    columns += ["visible_dora_indicators", "kita", "is_dealer"]
    turns = etl.load(real_dataset, "turns", columns, where={"round_index": 0})
    turns = turns[turns["shanten_before"] <= (3 if THOROUGH else 2)].fillna(
        {"melds": "", "river": ""}
    )
    for turn in turns.sample(200 if THOROUGH else 30, random_state=0).itertuples():
        check_against_plain_solver(
            f"{turn.hand_before} {turn.melds}",
            turn.num_players,
            turn.tiles_left // turn.num_players,
            seen=turn.river[:-2],  # without this discard, which is still in the hand
            dora=turn.visible_dora_indicators,
            seat=0 if turn.is_dealer else 1,
            kita=turn.kita,
        )


@pytest.mark.parametrize(
    ("text", "players", "options"),
    [
        ("3405m24p2267s1z chi:789p", 4, {"dora": "1s"}),  # few of its wins have a yaku
        ("123m456p789s11122z", 4, {}),  # complete
        ("19m129p2458s12345z", 4, {}),  # 4-shanten
        ("119m19p19s1234z46s5z", 3, {"dora": "1m3z", "kita": 2}),
        ("1199m055p3377s126z", 3, {"seat": 0, "seen": "222z"}),
        ("2340p55678s77z ankan:9999m", 4, {"seen": "7z111p"}),
    ],
)
def test_a_plain_solver_agrees_on_odd_hands(text, players, options):
    check_against_plain_solver(text, players, 9, **options)


@pytest.mark.parametrize("figure", range(3), ids=["tenpai", "win", "points"])
def test_a_simulation_agrees(figure):
    """Play the advice for one figure, draw by draw, and score the wins with `Hand.score`."""
    start, draws, unseen, rng = "23468m4578p11378s", 10, 80, random.Random(figure)

    @cache
    def best_play(tiles, draw):
        advice = Hand.parse(tiles).advise(draws=draws - draw, unseen=unseen - draw, dora="9s")
        best = max(advice, key=lambda each: figures_of(each)[figure])
        faces = parse_faces(tiles)
        faces.remove(FACE_NAMES.index(best.tile))
        hand = Hand.parse(format_set(faces))
        left = 4 - etl.counts(hand.tiles + "9s")
        useful = [tile for tile in hand.ukeire_tiles for _ in range(left[KIND_NAMES.index(tile)])]
        return hand, useful, figures_of(best)[figure]

    @cache
    def points(tiles, tile):
        return Hand.parse(tiles + tile).score(tile, tsumo=True, riichi=True, dora="9s").points

    def play():
        hand, useful, _ = best_play(start, 0)
        for draw in range(draws):
            if (place := rng.randrange(unseen - draw)) < len(useful):
                if hand.shanten == 0:
                    return 1, 1, points(hand.tiles, useful[place])
                hand, useful, _ = best_play(hand.tiles + useful[place], draw + 1)
        return hand.shanten == 0, 0, 0

    results = np.array([play()[figure] for _ in range(200_000 if THOROUGH else 20_000)], float)
    error = results.std() / len(results) ** 0.5
    assert abs(results.mean() - best_play(start, 0)[2]) < 3.5 * error < 0.05 * results.mean()


def test_a_hand_without_a_yaku_does_not_win():
    [advice] = Hand.parse("23p456s99s1z chi:123m chi:789m").advise()
    assert (advice.tile, *figures_of(advice)) == ("1z", pytest.approx(1), 0, 0)


def test_chances_stay_chances_with_few_tiles_left():
    advice = Hand.parse("23468m4578p11378s").advise(draws=5, unseen=5)
    assert all(0 < each.win_chance <= each.tenpai_chance <= 1 + 1e-12 for each in advice)


@pytest.mark.parametrize(
    ("text", "options", "fault"),
    [
        ("147m258p369s12345z", {}, "up to 4-shanten"),
        ("23456m456p789s11z", {}, "a tile to discard"),
        ("23456m456p115z", {}, "its melds"),
        ("23456m456p789s115z", {"seen": "111z"}, "5 copies of 1z"),
        ("23456m456p789s115z", {"draws": 25}, "0 to 24"),
        ("23456m456p789s115z", {"draws": 1.5}, "whole number"),
        ("23456m456p789s115z", {"unseen": 123}, "0 to 122"),
        ("23456m456p789s115z", {"unseen": 11}, "12 draws need"),
        ("23456m456p789s115z", {"kita": 1}, "game of three"),
    ],
)
def test_what_cannot_be_advised_is_told_why(text, options, fault):
    with pytest.raises(etl.HandError, match=fault):
        Hand.parse(text).advise(**options)


@pytest.mark.parametrize(
    "flags", ["--draws 3", "--advise --win 1z", "--advise --tsumo", "--dora 1z"]
)
def test_flags_that_would_do_nothing_are_refused(flags, capsys):
    assert main(["hand", "23456m456p789s115z", *flags.split()]) == 2
    assert "--" in capsys.readouterr().err
