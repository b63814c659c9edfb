"""The scorer against the `mahjong` package, on seeded random wins."""

import random
from itertools import chain

import pytest
from mahjong.hand_calculating.hand import HandCalculator
from mahjong.hand_calculating.hand_config import HandConfig, OptionalRules
from mahjong.hand_calculating.yaku_config import YAKU_ID_TO_TENHOU_ID
from mahjong.meld import Meld

import etl
from etl.mahjong.yaku import YAKU_NAMES
from tests.paths import THOROUGH

WINS = 120_000 if THOROUGH else 6000
ORPHANS = [0, 8, 9, 17, 18, 26, *range(27, 34)]
POOLS = [
    *[range(34)] * 3,
    *(range(9), range(9, 18), [*range(18, 34)], range(27, 34), ORPHANS, ORPHANS[:6]),
    [19, 20, 21, 23, 25, 32],
    [kind for kind in range(34) if kind % 9 < 3],
    [kind for kind in range(27) if kind % 9 in (0, 1, 2, 6, 7, 8)],
]
FLAGS = {"double_riichi": "daburu_riichi"}


def random_groups(rng, kinds):
    """The groups of a complete hand, as kinds. They may use a kind more than four times."""
    form = rng.random()
    if form < 0.01:
        return [[kind] for kind in [*ORPHANS, rng.choice(ORPHANS)]]
    if form < 0.02:
        return [[9 + rank] for rank in [0, 0, *range(9), 8, 8, rng.randrange(9)]]
    if form < 0.08 and len(kinds) >= 7:
        return [[kind] * 2 for kind in rng.sample(kinds, 7)]
    runs = [[k, k + 1, k + 2] for k in kinds if k < 27 and k % 9 < 7 and {k + 1, k + 2} <= {*kinds}]
    run_rate, kan_rate = rng.choice([0.1, 0.7, 0.95]), rng.choice([0, 0.1, 0.7])
    return [[rng.choice(kinds)] * 2] + [
        rng.choice(runs)
        if runs and rng.random() < run_rate
        else [rng.choice(kinds)] * (3 + (rng.random() < kan_rate))
        for _ in range(4)
    ]


class Win:
    def __init__(self, rng):
        self.players = rng.choice([3, 4, 4])
        in_play = [kind for kind in range(34) if self.players == 4 or not 0 < kind < 8]
        while True:
            groups = random_groups(rng, [kind for kind in rng.choice(POOLS) if kind in in_play])
            wall = {kind: rng.sample(range(4 * kind, 4 * kind + 4), 4) for kind in in_play}
            if max(map([*chain(*groups)].count, wall)) <= 4:
                break
        self.concealed, self.melds, call_rate = [], [], rng.choice([0, 0, 0.4, 0.8])
        for group in groups:
            tiles, is_called = [wall[kind].pop() for kind in group], rng.random() < call_rate
            if len(group) == 4:
                self.melds.append(("daiminkan" if is_called else "ankan", tiles))
            elif len(group) == 3 and is_called and self.may_call(group):
                self.melds.append(("pon" if group[0] == group[1] else "chi", tiles))
            else:
                self.concealed += tiles
        self.tile, self.tsumo = rng.choice(self.concealed), rng.random() < 0.45
        self.seat, self.round = rng.randrange(self.players), rng.randrange(3)
        self.honba, self.kita = rng.choice([0, 0, 1, 3]), 0
        while self.players == 3 and wall[30] and rng.random() < 0.4:
            self.kita += bool(wall[30].pop())
        self.conditions = self.random_conditions(rng)
        left = rng.sample([*chain(*wall.values())], 10)
        count = rng.choice([1, 1, 2, 5])
        has_ura = self.conditions & {"riichi", "double_riichi"}
        self.dora, self.ura = left[:count], left[5 : 5 + count] if has_ura else []
        copies_left = set(wall[self.tile // 4]) - {*self.dora, *self.ura}
        if len(copies_left) < 3:  # the robbed kan holds the other three
            self.conditions -= {"chankan"}

    def may_call(self, group):
        return self.players == 4 or group[0] == group[1]

    def random_conditions(self, rng):
        chosen = set()
        if all(name == "ankan" for name, _ in self.melds) and rng.random() < 0.5:
            chosen = {rng.choice(["riichi"] * 4 + ["double_riichi"])}
        luck = ["haitei" if self.tsumo else "houtei"]
        if self.tsumo and any(len(tiles) == 4 for _, tiles in self.melds):
            luck.append("rinshan")
        if not self.tsumo:
            luck.append("chankan")
        if self.tsumo and not (self.melds or self.kita or chosen):
            luck.append("chiihou" if self.seat else "tenhou")
        if chosen and rng.random() < 0.2:
            return chosen | {"ippatsu"}
        return chosen | {rng.choice(luck)} if rng.random() < 0.2 else chosen

    def ours(self):
        melds = " ".join(f"{name}:{text_of(tiles)}" for name, tiles in self.melds)
        hand = etl.Hand.parse(f"{text_of(self.concealed)} {melds}", num_players=self.players)
        return hand, hand.score(
            text_of([self.tile]),
            tsumo=self.tsumo,
            seat_wind="ESWN"[self.seat],
            round_wind="ESWN"[self.round],
            dora=text_of(self.dora),
            ura=text_of(self.ura),
            kita=self.kita,
            honba=self.honba,
            with_=sorted(self.conditions),
        )

    def theirs(self):
        options = OptionalRules(
            has_open_tanyao=True,
            has_aka_dora=True,
            has_double_yakuman=False,
            is_three_player=self.players == 3,
        )
        config = HandConfig(
            is_tsumo=self.tsumo,
            player_wind=27 + self.seat,
            round_wind=27 + self.round,
            tsumi_number=self.honba,
            options=options,
            num_nuki_dora=self.kita,
            **{f"is_{FLAGS.get(name, name)}": True for name in self.conditions},
        )
        melds = [
            Meld(name[-3:], sorted(tiles), opened=name != "ankan") for name, tiles in self.melds
        ]
        tiles = self.concealed + [tile for _, tiles in self.melds for tile in tiles]
        return HandCalculator.estimate_hand_value(
            tiles, self.tile, melds, self.dora, config, ura_dora_indicators=self.ura
        )


def text_of(tiles):
    return "".join(
        f"{0 if tile in (16, 52, 88) else tile // 4 % 9 + 1}{'mpsz'[tile // 36]}" for tile in tiles
    )


def listed_yaku(result, is_open):
    listed = {}
    for yaku in result.yaku:
        name = YAKU_NAMES[YAKU_ID_TO_TENHOU_ID[yaku.yaku_id]]
        han = (yaku.han_open if is_open else 0) or yaku.han_closed
        listed[name] = None if yaku.is_yakuman else listed.get(name, 0) + han
    return listed


def test_random_wins_score_as_in_the_mahjong_package():
    rng, seen = random.Random(1), set()
    for _ in range(WINS):
        win = Win(rng)
        (hand, ours), theirs = win.ours(), win.theirs()
        case = hand, vars(win), ours, theirs
        if not ours.yaku:
            assert theirs.error == "no_yaku", case
            continue
        assert theirs.error is None, case
        assert ours.yaku == listed_yaku(theirs, theirs.is_open_hand), case
        assert ours.total == theirs.cost["total"], case
        assert ours.yakuman or (ours.han, ours.fu) == (theirs.han, theirs.fu), case
        seen |= set(ours.yaku)
    assert set(YAKU_NAMES) - seen <= {"renhou", "bakaze_pei"}


@pytest.mark.parametrize(
    ("hand", "win", "options", "yaku"),
    [
        ("234m567p789s11p pon:444z", "1p", {"round_wind": "N"}, {"bakaze_pei": 1}),
        ("123m55m ankan:2222p kan:3333s kan:9999s", "5m", {}, {"sankantsu": 2}),
        ("111999m999p11s pon:111p", "1s", {}, {"chinroutou": None}),
        ("11123456789995m", "5m", {}, {"junsei_chuuren": None}),
        ("19m19p19s12345677z", "7z", {}, {"kokushi_juusanmen": None}),
        ("11m ankan:2222p kan:3333s kan:4444s kan:8888m", "1m", {}, {"suukantsu": None}),
        ("111222333z55z pon:444z", "5z", {}, {"tsuuiisou": None, "daisuushii": None}),
        ("223344666s88s pon:666z", "8s", {}, {"ryuuiisou": None}),
        ("123m456p789s23499s", "9s", {"tsumo": True, "with_": "chiihou"}, {"chiihou": None}),
    ],
)
def test_the_rarest_yaku(hand, win, options, yaku):
    assert etl.Hand.parse(hand).score(win, **options).yaku == yaku


def test_renhou_is_not_awarded():
    with pytest.raises(etl.HandError, match="renhou"):
        etl.Hand.parse("123m456p789s23499s").score("9s", with_="renhou")
