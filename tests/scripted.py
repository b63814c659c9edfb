"""A one-round log, written from a short script. It uses none of the code under test.

Moves are words that start with a seat: `0+5m` draws, `0-5m` discards, `0=5m` does both, and
`0!5m` discards with riichi. Calls name the tiles from the hand: `1chi:23m`, `2pon:55p`,
`3kan:111z`, `0ankan:9m`, `0kakan:5p`, `0kita`. `dora:3s` turns an indicator.
"""

import re

from etl.mahjong.yaku import YAKU_NAMES

HOUOU = {4: 169, 3: 185}
_RED = (16, 52, 88)
_MOVE = re.compile(r"(\d?)([-+=!]|[a-z]+):?(.*)")


def joined(values):
    return ",".join(map(str, values))


class Script:
    """`hands` maps seats to 13 tiles. The other seats get leftovers, and must only draw.

    One round is no whole ranked game, so it is played in a private lobby. With `lobby=0` it is
    ranked, which serves to test a refusal.
    """

    def __init__(
        self, hands, moves="", *, players=4, dora="7z", honba=0, bits=None, scores=None, lobby=1
    ):
        self._lobby = lobby
        self.players, self.honba, self.bits = players, honba, bits or HOUOU[players]
        self._free = [tile for tile in range(136) if players == 4 or not 4 <= tile < 32]
        self._dealt = {seat: self._take(text) for seat, text in hands.items()}
        self._held = {seat: list(self._dealt.get(seat, [])) for seat in range(players)}
        self._melds = {seat: [] for seat in range(players)}
        self._indicators = self._take(dora)
        self._start = scores or [{4: 25000, 3: 35000}[players]] * players
        self._scores, self._sticks, self._stick_due = list(self._start), 0, None
        self._tags, self._last, self._actor, self._draws = [], None, players - 1, 0
        self.play(moves)

    def play(self, moves):
        for move in moves.split():
            seat, verb, tiles = _MOVE.fullmatch(move).groups()
            self._accept_riichi()
            if verb == "dora":
                self._indicators += self._take(tiles)
                self._tags.append(f'<DORA hai="{self._indicators[-1]}"/>')
            elif verb in "+=-!":
                self._turn(int(seat), verb, tiles)
            else:
                self._call(int(seat), verb, tiles)
        return self

    def win(self, seat, yaku, fu, points, deltas, *, limit=0, pao=None):
        """A win on the last tile, with the figures that Tenhou would give it."""
        hand = sorted({*self._held[seat], self._last})
        listed = [[YAKU_NAMES.index(name), han] for name, han in yaku.items()]
        is_yakuman = listed[0][1] is None
        attributes = {
            "hai": joined(hand),
            "m": joined(self._melds[seat]),
            "machi": self._last,
            "ten": joined([fu, points, limit]),
            "yakuman": joined(id_ for id_, _ in listed) if is_yakuman else "",
            "yaku": "" if is_yakuman else joined(map(joined, listed)),
            "doraHai": joined(self._indicators),
            "who": seat,
            "fromWho": self._actor,
            "paoWho": "" if pao is None else pao,
        }
        self._end("AGARI", attributes, deltas)
        self._sticks = 0
        return self

    def no_win(self, type_="", shown=(), deltas=(0, 0, 0, 0)):
        if type_ != "ron3":
            self._accept_riichi()
        hands = {f"hai{seat}": joined(sorted(self._held[seat])) for seat in shown}
        self._end("RYUUKYOKU", {"type": type_, **hands}, deltas)
        return self

    def run_out(self):
        """Every seat discards what it draws, until the wall is empty."""
        self._deal_the_rest()
        while self._draws < {4: 70, 3: 55}[self.players]:
            self._accept_riichi()
            seat = (self._actor + 1) % self.players
            self._draw(seat, self._free.pop(len(self._free) // 2))
            self._discard(seat, self._last)
        return self

    def log(self):
        self._deal_the_rest()
        hands = " ".join(f'hai{seat}="{joined(self._dealt.get(seat, []))}"' for seat in range(4))
        scores = list(self._scores)
        scores[scores.index(max(scores))] += 1000 * self._sticks
        owari = joined(f"{score // 100},0.0" for score in (scores + [0])[:4])
        return (
            f'<mjloggm ver="2.3"><GO type="{self.bits}" lobby="{self._lobby}"/>'
            '<UN n0="A" n1="B" n2="C" n3="D" dan="16,17,18,19" rate="2100,2101,2102,2103"'
            f' sx="M,F,M,F"/><TAIKYOKU oya="0"/><INIT seed="0,{self.honba},0,1,2,'
            f'{self._indicators[0]}" ten="{self._hundreds(self._start)}" oya="0" {hands}/>'
            f'{"".join(self._tags)[:-2]} owari="{owari}"/></mjloggm>'
        )

    def _deal_the_rest(self):
        for seat in sorted(set(range(self.players)) - set(self._dealt)):
            self._dealt[seat] = self._free[:: len(self._free) // 13][:13]
            self._free = [tile for tile in self._free if tile not in self._dealt[seat]]

    def _take(self, text, pile=None):
        pile, tiles = self._free if pile is None else pile, []
        for digits, suit in re.findall(r"(\d+)([mpsz])", text):
            for digit in digits:
                kind = 9 * "mpsz".index(suit) + int(digit.replace("0", "5")) - 1
                copies = [tile for tile in reversed(pile) if tile // 4 == kind]
                tiles.append(min(copies, key=lambda tile: (tile in _RED) != (digit == "0")))
                pile.remove(tiles[-1])
        return tiles

    def _turn(self, seat, verb, tiles):
        if verb in "+=":
            self._draw(seat, *self._take(tiles))
        if verb == "!":
            self._tags.append(f'<REACH who="{seat}" step="1"/>')
            self._stick_due = seat
        if verb != "+":
            self._discard(seat, *self._take(tiles, list(self._held[seat])))

    def _draw(self, seat, tile):
        self._held[seat].append(tile)
        self._tags.append(f"<{'TUVW'[seat]}{tile}/>")
        self._last, self._actor, self._draws = tile, seat, self._draws + 1

    def _discard(self, seat, tile):
        self._held[seat].remove(tile)
        self._tags.append(f"<{'DEFG'[seat]}{tile}/>")
        self._last = tile

    def _accept_riichi(self):
        if self._stick_due is not None:
            self._scores[self._stick_due] -= 1000
            self._tags.append(f'<REACH who="{self._stick_due}" step="2"/>')
            self._stick_due, self._sticks = None, self._sticks + 1

    def _call(self, seat, verb, text):
        text = {"kita": "4z", "ankan": text * 4}.get(verb, text)
        own, melds = self._take(text, self._held[seat]), self._melds[seat]
        offset, kind, tiles = (self._actor - seat) % 4, min(own) // 4, sorted([*own, self._last])
        if verb == "chi":
            run = tiles[0] // 36 * 7 + tiles[0] // 4 % 9
            copies = sum(tile % 4 << 3 + 2 * at for at, tile in enumerate(tiles))
            code = 3 * run + tiles.index(self._last) << 10 | copies | 4 | offset
        elif verb == "pon":
            unused = 6 - sum(tile % 4 for tile in tiles)
            code = 3 * kind + tiles.index(self._last) << 9 | unused << 5 | 8 | offset
        elif verb == "kakan":
            pon = next(code for code in melds if code & 12 == 8 and (code >> 9) // 3 == kind)
            melds.remove(pon)
            code = pon + 8
        else:
            tile = self._last if verb == "kan" else min(own)
            code = tile << 8 | (32 if verb == "kita" else offset)
        melds.insert(0, code)
        self._tags.append(f'<N who="{seat}" m="{code}"/>')
        self._last, self._actor = own[0], seat

    def _hundreds(self, scores):
        return joined(score // 100 for score in (*scores, 0)[:4])

    def _end(self, name, attributes, deltas):
        pairs = list(zip(self._scores, deltas, strict=False))
        attributes["sc"] = joined(f"{old // 100},{d // 100}" for old, d in (pairs + [(0, 0)])[:4])
        self._scores = [old + delta for old, delta in pairs]
        shown = " ".join(f'{key}="{value}"' for key, value in attributes.items() if value != "")
        self._tags.append(f"<{name} {shown}/>")
