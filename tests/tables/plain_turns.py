"""The `turns` table worked out again from its description, in plain Python on xiangting."""

from collections import Counter
from dataclasses import dataclass, field

from lxml import etree
from xiangting import PlayerCount, calculate_necessary_tiles, calculate_replacement_number

from benchmarks.plain_replay import tiles_from_hand

SAFETIES = ["non_suji", "half_suji", "suji", "honor", "genbutsu"]


@dataclass
class Seat:
    hand: list
    score: int
    melds: list = field(default_factory=list)  # of (name, tiles)
    river: list = field(default_factory=list)
    tsumogiri: int = 0
    kita: int = 0
    drawn: int | None = None
    riichi: bool = False
    declaring: bool = False
    missed: bool = False
    waits: frozenset = frozenset()
    safe: set = field(default_factory=set)
    passed: set = field(default_factory=set)  # since its last discard


def numbers(tag, name):
    return [int(value) for value in tag.get(name).split(",") if value]


def counts_of(tiles):
    counts = [0] * 34
    for tile in tiles:
        counts[tile // 4] += 1
    return counts


class Round:
    def __init__(self, init, bits):
        self.players, self.reds = 3 if bits & 16 else 4, () if bits & 2 else (16, 52, 88)
        self.count = PlayerCount.THREE if bits & 16 else PlayerCount.FOUR
        self.seats = [
            Seat(numbers(init, f"hai{seat}"), 100 * numbers(init, "ten")[seat])
            for seat in range(self.players)
        ]
        self.dealer, self.indicators = int(init.get("oya")), numbers(init, "seed")[5:]
        self.seen = Counter(tile // 4 for tile in self.indicators)
        self.left, self.hidden, self.offer, self.rows = 55 if bits & 16 else 70, [], None, []
        for seat in self.seats:
            self.analyse(seat)

    def analyse(self, seat):
        needed, mask = calculate_necessary_tiles(counts_of(seat.hand), self.count)
        kinds = [kind for kind in range(34) if mask >> kind & 1]
        seat.waits = frozenset(kinds if needed == 1 else ())
        return needed - 1, mask, kinds

    def name(self, tile):
        return f"{0 if tile in self.reds else tile // 4 % 9 + 1}{'mpsz'[tile // 36]}"

    def sequence(self, tiles):
        return "".join(map(self.name, tiles))

    def set(self, tiles):
        names = list(map(self.name, sorted(tiles)))
        suits = [(suit, [name[0] for name in names if name[1] == suit]) for suit in "mpsz"]
        return "".join("".join(digits) + suit for suit, digits in suits if digits)

    def pass_offer(self):
        if self.offer:
            giver, kind = self.offer
            for seat in self.seats:
                if seat is not giver:
                    seat.missed |= kind in seat.waits
                    seat.passed.add(kind)
                    seat.safe |= {kind} if seat.riichi else set()
        self.offer = None

    def show_indicators(self):
        self.seen.update(tile // 4 for tile in self.hidden)
        self.indicators, self.hidden = self.indicators + self.hidden, []

    def draw(self, seat, tile):
        self.pass_offer()
        self.show_indicators()
        seat.hand.append(tile)
        seat.drawn, self.left = tile, self.left - 1

    def call(self, seat, code):
        self.pass_offer()
        own = tiles_from_hand(code)
        seat.hand, seat.drawn = [tile for tile in seat.hand if tile not in own], None
        self.seen.update(tile // 4 for tile in own)
        if code & 4 == 0 and code & 48 and not code & 8:
            self.offer = seat, own[0] // 4
        if code & 4 or code & 8 or len(own) == 3:
            name = "chi" if code & 4 else "pon" if code & 8 else "daiminkan"
            seat.melds.append((name, [*own, self.last]))
            self.rows[-1]["called"] = True
        elif code & 16:
            at = [(name, tiles[0] // 4) for name, tiles in seat.melds].index(("pon", own[0] // 4))
            seat.melds[at] = "kakan", seat.melds[at][1] + own
        elif code & 32:
            seat.kita += 1
        else:
            seat.melds.append(("ankan", own))

    def safety(self, threats, kind):
        def against(safe):
            if kind in safe or kind >= 27:
                return "genbutsu" if kind in safe else "honor"
            ends = [end for end in (kind - 3, kind + 3) if end // 9 == kind // 9]
            blocked = [end in safe or (self.players == 3 and kind < 9) for end in ends]
            return "suji" if all(blocked) else "half_suji" if any(blocked) else "non_suji"

        return min((against(seat.safe) for seat in threats), key=SAFETIES.index)

    def kabe(self, seat, kind):
        def unseen(kind):
            held = sum(tile // 4 == kind for tile in seat.hand)
            return 0 if self.players == 3 and 0 < kind < 8 else 4 - self.seen[kind] - held

        sides = [step for step in (-1, 1) if (kind + 3 * step) // 9 == kind // 9]
        if kind >= 27:
            return "none"
        most = max(min(unseen(kind + step), unseen(kind + 2 * step)) for step in sides)
        return ["no_chance", "one_chance", "none"][min(most, 2)]

    def dora_count(self, seat):
        tiles = seat.hand + [tile for _, meld in seat.melds for tile in meld] + [120] * seat.kita
        cycles = [[0, 8] if self.players == 3 else range(9), range(9, 18), range(18, 27)]
        after = {
            kind: cycle[(at + 1) % len(cycle)]
            for cycle in [*cycles, range(27, 31), range(31, 34)]
            for at, kind in enumerate(cycle)
        }
        dora = sum(tile // 4 == after[each // 4] for tile in tiles for each in self.indicators)
        return dora + seat.kita + sum(tile in self.reds for tile in tiles)

    def discard(self, seat, tile):
        threats = [other for other in self.seats if other.riichi and other is not seat]
        opened = sum(name != "ankan" for name, _ in seat.melds)
        before = calculate_replacement_number(counts_of(seat.hand), self.count) - 1
        may_declare = not (opened or seat.riichi) and seat.score >= 1000
        row = {
            "seat": self.seats.index(seat),
            "turn": len(seat.river) + 1,
            "is_dealer": seat is self.seats[self.dealer],
            "score": seat.score,
            "tiles_left": self.left,
            "visible_dora_indicators": self.sequence(self.indicators),
            "draw": None if seat.drawn is None else self.name(seat.drawn),
            "discard": self.name(tile),
            "discard_id": tile,
            "tsumogiri": tile == seat.drawn,
            "hand_before": self.set(seat.hand),
            "melds": " ".join(f"{name}:{self.set(tiles)}" for name, tiles in seat.melds) or None,
            "open_melds": opened,
            "kita": seat.kita,
            "shanten_before": before,
            "can_riichi": may_declare and before <= 0 and self.left >= self.players,
            "riichi_declared": seat.declaring,
            "riichi_opponents": len(threats),
            "safety": self.safety(threats, tile // 4) if threats else None,
            "kabe": self.kabe(seat, tile // 4) if threats else None,
        }
        seat.hand.remove(tile)
        seat.tsumogiri |= row["tsumogiri"] << len(seat.river)
        seat.river.append(tile)
        seat.safe.add(tile // 4)
        seat.passed = set()
        seat.missed &= seat.riichi
        seat.riichi, seat.declaring, seat.drawn = seat.riichi or seat.declaring, False, None
        self.seen[tile // 4] += 1
        self.show_indicators()
        self.offer, self.last = (seat, tile // 4), tile
        shanten, mask, kinds = self.analyse(seat)
        in_river = any(tile // 4 in seat.waits for tile in seat.river)
        held = counts_of(seat.hand)
        after = {
            "hand": self.set(seat.hand),
            "river": self.sequence(seat.river),
            "river_tsumogiri": seat.tsumogiri,
            "dora_count": self.dora_count(seat),
            "shanten": shanten,
            "ukeire_mask": mask,
            "ukeire": sum(4 - self.seen[kind] - held[kind] for kind in kinds),
            "waits": self.sequence(4 * kind + 1 for kind in sorted(seat.waits)) or None,
            "waits_mask": 0 if shanten else mask,
            "furiten": in_river or seat.missed,
            "furiten_discard": in_river,
            "in_riichi": seat.riichi,
        }
        self.rows.append(row | after | {"called": False, "dealt_in": False})

    def read(self, tag):
        name = tag.tag
        if name[1:].isdigit():
            move = self.draw if name[0] >= "T" else self.discard
            move(self.seats["TUVWDEFG".index(name[0]) % 4], int(name[1:]))
        elif name == "N":
            self.call(self.seats[int(tag.get("who"))], int(tag.get("m")))
        elif name == "DORA":
            self.hidden.append(int(tag.get("hai")))
        elif name == "REACH":
            seat = self.seats[int(tag.get("who"))]
            seat.declaring = tag.get("step") == "1"
            seat.score -= 0 if seat.declaring else 1000
        elif name == "AGARI" and self.rows:
            is_ron = tag.get("who") != tag.get("fromWho")
            self.rows[-1]["dealt_in"] = is_ron and int(tag.get("machi")) == self.last


def turns_of(data):
    rounds = []
    for tag in etree.fromstring(data):
        if tag.tag == "GO":
            bits = int(tag.get("type"))
        elif tag.tag == "INIT":
            rounds.append(Round(tag, bits))
        elif rounds:
            rounds[-1].read(tag)
    return [row | {"round_index": at} for at, round_ in enumerate(rounds) for row in round_.rows]
