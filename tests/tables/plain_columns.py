"""The analysts' columns worked out again from their descriptions, in plain Python.

It reads the XML itself. Shanten is xiangting's, and the value of a hand is `mahjong`'s.
"""

import re
from functools import lru_cache
from urllib.parse import unquote

from lxml import etree
from mahjong.hand_calculating.hand import HandCalculator
from mahjong.hand_calculating.hand_config import HandConfig, OptionalRules
from mahjong.meld import Meld
from xiangting import calculate_necessary_tiles, calculate_unnecessary_tiles

from benchmarks.plain_replay import tiles_from_hand
from tests.tables.plain_turns import Round, counts_of, numbers

WINDS = ["east", "south", "west", "north"]
CLASSES = ["terminal", "2_or_8", "3_or_7", "4_or_6", "five"]
CLASSES += CLASSES[3::-1]


@lru_cache(4096)
def kinds_in(mask):
    return [kind for kind in range(34) if mask >> kind & 1]


@lru_cache(4096)
def ron_value(hand, melds, kind, dora, winds, open_tanyao, flags):
    """Hands and melds are given as kinds. None without a yaku."""
    more_fu = 0
    if (own_kan := ("ankan", (kind,) * 4)) in melds:  # as a triplet, which leaves a copy to win on
        hand, melds = (*hand, *[kind] * 3), [meld for meld in melds if meld != own_kan]
        more_fu = 24 if kind % 9 in (0, 8) else 12
    copies = [list(range(4 * each, 4 * each + 4)) for each in range(34)]
    if [*hand, *(each for _, meld in melds for each in meld)].count(kind) == 4:
        return FIFTH_COPY
    concealed = [copies[each].pop() for each in (*hand, kind)]
    called = [
        Meld(name[-3:], sorted(copies[each].pop() for each in meld), name != "ankan")
        for name, meld in melds
    ]
    options = OptionalRules(has_open_tanyao=open_tanyao, has_double_yakuman=False)
    config = HandConfig(
        player_wind=27 + winds[0],
        round_wind=27 + winds[1],
        options=options,
        **dict.fromkeys(flags, True),
    )
    tiles = concealed + [tile for meld in called for tile in meld.tiles]
    found = HandCalculator.estimate_hand_value(tiles, concealed[-1], called, config=config)
    if found.error:
        assert found.error == "no_yaku"
        return None
    if any(yaku.is_yakuman for yaku in found.yaku):
        return found.cost["main"]
    han = found.han + dora  # `mahjong` knows neither kita nor the dora of three players
    fu = -(-(sum(part["fu"] for part in found.fu_details) + more_fu) // 10) * 10
    fu = fu if more_fu else found.fu
    limits = [
        (13, 8000),
        (11, 6000),
        (8, 4000),
        (6, 3000),
        (0, min(2000, fu * 2 ** (han + 2))),
    ]
    base = next(base for least, base in limits if han >= least)
    return -(-base * (6 if winds[0] == 0 else 4) // 100) * 100


FIFTH_COPY = "a wait that an open hand's own melds have used up, which `mahjong` cannot score"


class FullRound(Round):
    """Each attribute that is named like a table holds its rows.

    Rows also hold a few older columns, and `turn_row`, the row of their discard.
    """

    def __init__(self, init, bits, offline, with_good_ukeire):
        super().__init__(init, bits)
        self.offline, self.with_good_ukeire = offline, with_good_ukeire
        self.number, self.open_tanyao = numbers(init, "seed")[0], not bits & 4
        self.is_all_last = self.number >= (4 if bits & 8 else 0) + self.players - 1
        self.event, self.any_call, self.ending = 13 * self.players, False, []
        self.turns, self.calls, self.waits, self.opponents = self.rows, [], [], []
        self.candidates, self.moments, self.pon_offers, self.unanswered = [], {}, [], []
        self.player_rounds, self.own_moment = [], {}
        order = self.standings()
        for at, seat in enumerate(self.seats):
            seat.at, seat.wind = at, (at - self.dealer) % self.players
            seat.from_hand, seat.riichi_turn, seat.was_tenpai, seat.flags = [], None, False, set()
            seat.shanten = self.analyse(seat)[0]
            place = order.index(at)
            above, below = order[:place][-1:], order[place + 1 :][:1]
            self.player_rounds.append(
                {
                    "seat": at,
                    "is_dealer": at == self.dealer,
                    "start_shanten": seat.shanten,
                    "start_dora": self.dora_count(seat),
                    "start_rank": place + 1,
                    "seat_wind": WINDS[seat.wind],
                    "gap_above": self.seats[above[0]].score - seat.score if above else None,
                    "gap_below": seat.score - self.seats[below[0]].score if below else None,
                    "score_delta": 0,
                    "win_points": None,
                    "deal_in_points": None,
                    "won": False,
                    "dealt_in": False,
                    "riichi": False,
                    "open_melds": 0,
                }
            )

    def standings(self):
        return sorted(range(self.players), key=lambda at: -self.seats[at].score)

    def dora_kinds(self):
        def after(kind):
            if self.players == 3 and kind < 9:
                return 8 - kind
            first, size = (31, 3) if kind > 30 else (27, 4) if kind > 26 else (kind // 9 * 9, 9)
            return first + (kind - first + 1) % size

        return [after(tile // 4) for tile in self.indicators]

    def facts(self, seat, kind, dora):
        return {
            "tile_class": "honor" if kind >= 27 else CLASSES[kind % 9],
            "is_dora": kind in dora,
            "is_yakuhai": kind in (31, 32, 33, 27 + seat.wind, 27 + self.number // 4),
            "copies_seen": self.seen[kind],
        }

    def value(self, seat, tile, flags):
        dora = self.dora_count(seat) + self.dora_kinds().count(tile // 4) + (tile in self.reds)
        melds = tuple((name, tuple(t // 4 for t in tiles)) for name, tiles in seat.melds)
        hand, winds = tuple(sorted(t // 4 for t in seat.hand)), (seat.wind, self.number // 4)
        return ron_value(hand, melds, tile // 4, dora, winds, self.open_tanyao, frozenset(flags))

    def ron_points(self, seat, tile):
        if tile // 4 not in seat.waits:
            return None
        if seat.missed or any(own // 4 in seat.waits for own in seat.river):
            return None
        return self.value(seat, tile, seat.flags | (set() if self.left else {"is_houtei"}))

    def good_ukeire(self, hand, draws, unseen):
        good = 0
        for draw in (kind for kind in draws if unseen[kind]):
            hand[draw] += 1
            for cut in kinds_in(calculate_unnecessary_tiles(hand, self.count)[1]):
                hand[cut] -= 1
                waits = kinds_in(calculate_necessary_tiles(hand, self.count)[1])
                hand[cut] += 1
                if sum(unseen[kind] for kind in waits) - (draw in waits) >= 5:
                    good += unseen[draw]
                    break
            hand[draw] -= 1
        return good

    def choices(self, seat):
        """One tile of each face that the seat may discard."""
        if seat.riichi:
            return [seat.drawn]
        barred = set()
        if seat.drawn is None:
            *own, called = (tile // 4 for tile in seat.melds[-1][1])
            ends = (min(own) - 1, max(own) + 1) if max(own) - min(own) == 1 else ()
            barred = {called, *(end for end in ends if end // 9 == called // 9)}
        faces = {self.name(tile): tile for tile in seat.hand if tile // 4 not in barred}
        return sorted(faces.values(), key=lambda tile: (tile in self.reds, tile))

    def candidate(self, seat, tile, hand, unseen, dora):
        kind, threats = tile // 4, [o for o in self.seats if o.riichi and o is not seat]
        hand[kind] -= 1
        needed, mask = calculate_necessary_tiles(hand, self.count)
        row = {"tile": self.name(tile), "shanten": needed - 1, **self.facts(seat, kind, dora)}
        row["copies_held"] = hand[kind] + 1
        if self.with_good_ukeire:
            good = self.good_ukeire(hand, kinds_in(mask), unseen) if needed == 2 else None
            row["good_ukeire"] = good
        hand[kind] += 1
        row["safety"] = self.safety(threats, kind) if threats else None
        row["tile_kabe"] = self.kabe(seat, kind) if threats else None
        return row

    def against(self, other, tile):
        kind = tile // 4
        numbers_of = lambda tiles: [t // 4 % 9 + 1 for t in tiles if t // 36 == tile // 36 < 3]  # noqa: E731
        number = kind % 9 + 1
        early = numbers_of(other.river[: min(6, (other.riichi_turn or 7) - 1)])
        cut = [other.river[other.riichi_turn - 1]] if other.riichi else other.from_hand[-1:]
        shapes = [(low, low + 1) for low in range(2, 8) if number in (low - 1, low + 2)]
        safe, suits = other.safe | other.passed, range(4 - self.players, 3)
        two_sided = [{9 * suit + low, 9 * suit + low + 3} for suit in suits for low in range(6)]
        return {
            "safe_mask": sum(1 << each for each in safe),
            "live_suji": sum(not wait & safe for wait in two_sided),
            "opponent_seat": other.at,
            "opponent_is_dealer": other.at == self.dealer,
            "opponent_in_riichi": other.riichi,
            "opponent_riichi_turn": other.riichi_turn,
            "opponent_open_melds": sum(name != "ankan" for name, _ in other.melds),
            "opponent_melds": self.melds_text(other),
            "opponent_river": self.sequence(other.river) or None,
            "safety": self.safety([other], kind),
            "early_outside": any(number < each < 5 or 5 < each < number for each in early),
            "matagi": any(each in shape for each in numbers_of(cut) for shape in shapes),
            "opponent_shanten": other.shanten,
            "opponent_waits_mask": sum(1 << wait for wait in other.waits),
            "ron_points": self.ron_points(other, tile),
            "ronned": False,
        }

    def melds_text(self, seat):
        return " ".join(f"{name}:{self.set(tiles)}" for name, tiles in seat.melds) or None

    def discard(self, seat, tile):
        hand, dora, choices = counts_of(seat.hand), self.dora_kinds(), self.choices(seat)
        unseen = [4 - self.seen[kind] - hand[kind] for kind in range(34)]
        candidates = [self.candidate(seat, each, hand, unseen, dora) for each in choices]
        last = seat.from_hand[-1] if seat.from_hand else None
        before = self.facts(seat, tile // 4, dora) | {
            "visible_dora": self.sequence(4 * kind + 1 for kind in sorted(set(dora))),
            "current_rank": self.standings().index(seat.at) + 1,
            "last_tedashi": None if last is None else self.name(last),
            "tsumogiri_streak": len(seat.river)
            - (0 if last is None else seat.river.index(last) + 1),
        }
        seat.from_hand += [tile] if tile != seat.drawn else []
        is_first = not (seat.river or self.any_call)
        seat.flags -= {"is_ippatsu"}
        if seat.declaring:
            seat.riichi_turn = len(seat.river) + 1
            seat.flags = {"is_riichi", "is_ippatsu", *["is_daburu_riichi"] * is_first}
        super().discard(seat, tile)
        self.offered = tile
        turn, key = self.turns[-1], {"event_index": self.event, "seat": seat.at}
        self.own_moment["discard_event_index"] = self.event
        seat.shanten = turn["shanten"]
        turn |= key | before | {"first_tenpai": seat.shanten == 0 and not seat.was_tenpai}
        seat.was_tenpai |= seat.shanten == 0
        self.player_rounds[seat.at]["riichi"] = seat.riichi
        key["turn_row"] = turn

        others = [other for other in self.seats if other is not seat]
        self.opponents += [key | self.against(other, tile) for other in others]
        for row, each in zip(candidates, choices, strict=True):
            row["would_deal_in"] = any(self.ron_points(other, each) for other in others)
            self.candidates.append(key | row | {"chosen": row["tile"] == turn["discard"]})
        declared = seat.flags - {"is_ippatsu"} or {"is_riichi", *["is_daburu_riichi"] * is_first}
        for wait in sorted(4 * kind + 1 for kind in seat.waits):
            values = {
                "unseen": 4 - self.seen[wait // 4] - counts_of(seat.hand)[wait // 4],
                "dama_points": self.value(seat, wait, ()),
                "riichi_points": None if turn["open_melds"] else self.value(seat, wait, declared),
            }
            self.waits.append(key | {"tile": self.name(wait)} | values)
        self.note_pon_offers(others, tile)

    def note_pon_offers(self, others, tile):
        kans = [sum(len(tiles) == 4 for _, tiles in seat.melds) for seat in self.seats]
        if not self.left or (sum(kans) == 4 and max(kans) < 4):
            return
        for other in others:
            held = counts_of(other.hand)[tile // 4]
            if held >= 2 and not other.riichi:
                facts = self.facts(other, tile // 4, ())
                offer = {"seat": other.at, "held": held, "shanten": other.shanten}
                offer["could_ron"] = self.ron_points(other, tile) is not None
                self.unanswered.append(offer | {"is_yakuhai": facts["is_yakuhai"]})

    def answer_pon_offers(self, tag):
        is_ron = tag.tag == "AGARI" or tag.get("type") == "ron3"
        for offer in self.unanswered:
            code = int(tag.get("m")) if tag.tag == "N" else 0
            is_own = tag.get("who") == str(offer["seat"])
            answer = {"took": is_own and code & 12 == 8, "offline": offer["seat"] in self.offline}
            self.pon_offers.append(offer | answer | {"ronned": is_ron})
        self.unanswered = []

    def call(self, seat, code):
        is_exposed = not code & 12 and code & 48
        if not is_exposed:
            self.interrupt()
        super().call(seat, code)
        self.show_indicators()
        self.is_exposed = is_exposed
        self.offered = tiles_from_hand(code)[0]
        seat.shanten = self.analyse(seat)[0]
        opened = sum(name != "ankan" for name, _ in seat.melds)
        self.calls.append({"event_index": self.event, "open_melds_after": opened})
        self.player_rounds[seat.at]["open_melds"] = opened

    def interrupt(self):
        self.any_call = True
        for seat in self.seats:
            seat.flags -= {"is_ippatsu"}

    def draw(self, seat, tile):
        if self.calls and self.is_exposed:
            self.interrupt()
            self.is_exposed = False
        super().draw(seat, tile)

    def moment(self, seat, actor):
        """What `decisions` would say of this seat, were it to decide now."""
        needed = calculate_necessary_tiles(counts_of(seat.hand), self.count)[0]
        return {
            "turn": len(seat.river) + 1,
            "melds": self.melds_text(seat),
            "open_melds_before": sum(name != "ankan" for name, _ in seat.melds),
            "offered_tile": None if seat is actor else self.name(self.offered),
            "from_seat": None if seat is actor else actor.at,
            "hand_before": self.set(seat.hand),
            "shanten_before": needed - 1,
            "dora_before": self.dora_count(seat),
            "riichi_opponents": sum(other.riichi for other in self.seats if other is not seat),
            "discard_event_index": None,
        }

    def read(self, tag, deciding=()):
        """`deciding` are the seats whose `moment` is wanted after this event."""
        self.event += 1
        if tag.tag != "DORA" and tag.get("step") != "2":
            self.answer_pon_offers(tag)
        super().read(tag)
        if tag.tag in ("AGARI", "RYUUKYOKU"):
            self.end(tag)
        elif tag.get("step") == "2":
            self.player_rounds[int(tag.get("who"))]["score_delta"] -= 1000
        for at in deciding:
            actor = int(tag.get("who") or "TUVWDEFG".index(tag.tag[0]) % 4)
            self.moments[self.event, at] = self.moment(self.seats[at], self.seats[actor])
            self.own_moment = self.moments[self.event, at] if at == actor else {}

    def end(self, tag):
        self.ending.append(tag)
        for row, change in zip(self.player_rounds, numbers(tag, "sc")[1::2], strict=False):
            row["score_delta"] += 100 * change
        if tag.tag == "AGARI":
            winner, payer = int(tag.get("who")), int(tag.get("fromWho"))
            points, loser = numbers(tag, "ten")[1], self.player_rounds[payer]
            self.player_rounds[winner] |= {"won": True, "points": points, "win_points": points}
            if winner != payer:
                loser["deal_in_points"] = (loser["deal_in_points"] or 0) + points
            self.player_rounds[payer]["dealt_in"] = winner != payer
            for row in self.opponents[1 - self.players :]:
                is_discard = row["turn_row"]["discard_id"] == int(tag.get("machi"))
                row["ronned"] |= is_discard and winner != payer and row["opponent_seat"] == winner


class Game:
    """`deciding` maps a round and an event to the seats whose `moment` is wanted there."""

    def __init__(self, data, file_name="", deciding=None, with_good_ukeire=True):
        id_ = re.search(r"(\d{10})gm-\w{4}-(\d+)-", file_name)
        self.hour, lobby = id_.groups() if id_ else (None, 0)
        self.rounds, self.names, offline = [], None, set()
        for tag in etree.fromstring(data):
            if tag.tag == "GO":
                self.bits, self.lobby = int(tag.get("type")), int(tag.get("lobby", lobby))
                self.players = 3 if self.bits & 16 else 4
            elif tag.tag == "UN" and self.names is None:
                self.names = [unquote(tag.get(f"n{at}", "")) for at in range(self.players)]
                self.rates = [float(rate) for rate in tag.get("rate", "").split(",") if rate]
            elif tag.tag == "UN":
                offline -= {int(name[1]) for name in tag.attrib if name[1:].isdigit()}
            elif tag.tag == "BYE":
                offline.add(int(tag.get("who")))
            elif tag.tag == "INIT":
                self.rounds.append(FullRound(tag, self.bits, offline, with_good_ukeire))
            elif self.rounds:
                place = len(self.rounds) - 1, self.rounds[-1].event + 1
                self.rounds[-1].read(tag, (deciding or {}).get(place, ()))
        last = self.rounds[-1].ending[-1].get("owari").split(",")
        self.final_scores = [100 * int(score) for score in last[: 2 * self.players : 2]]
        order = sorted(range(self.players), key=lambda at: -self.final_scores[at])
        self.placements = [order.index(at) + 1 for at in range(self.players)]

    def rows(self, table):
        return [row for round_ in self.rounds for row in getattr(round_, table)]
