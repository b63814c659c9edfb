"""The 17 items of each round: its start, its indicators, each seat's three lists, its result."""

from collections.abc import Iterator
from typing import Any

from etl.formats.tenhou_json.entries import FACES, FILLER, TSUMOGIRI
from etl.formats.tenhou_json.results import DRAWS, LIMITS, TENHOU_YAKU, TENPAI
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    EXHAUSTIVE,
    KAKAN,
    KITA,
    NAGASHI,
    NO_WIN,
    PENALTY,
    PON,
    RIICHI,
    RON,
    TSUMO,
    Game,
)
from etl.mahjong.melds import meld_size, meld_tile
from etl.mahjong.rules import NO_RED_FIVES
from etl.mahjong.tiles import NONE, TILES, face_of, is_red, kind_of

_NUMBER_OF_FACE = {face: number for number, face in FACES.items()}
_LETTERS = {CHI: "c", PON: "p", DAIMINKAN: "m", ANKAN: "a", KAKAN: "k", KITA: "f"}
_DRAW_NAMES = {result: name for name, result in reversed(DRAWS.items())} | {EXHAUSTIVE: "流局"}
_LIMIT_NAMES = {limit: name for name, limit in reversed(LIMITS.items())}
_ALL_TENPAI, _ALL_NOTEN = TENPAI
_YAKU_NAMES = [name.replace("13", "１３") for name in TENHOU_YAKU]
_LOCAL_YAKU = "ローカル役"


class _Tiles:
    def __init__(self, red_fives: bool) -> None:
        self.numbers = [_NUMBER_OF_FACE[face_of(tile, red_fives)] for tile in range(TILES)]
        self._places = [2 * kind_of(tile) + is_red(tile, red_fives) for tile in range(TILES)]

    def in_order(self, tiles: list[int]) -> list[int]:
        """By kind, a red five after the plain ones."""
        return [self.numbers[tile] for tile in sorted(tiles, key=self._places.__getitem__)]


_TILES = {red_fives: _Tiles(red_fives) for red_fives in (False, True)}


def round_items(game: Game) -> Iterator[list[Any]]:
    wins, no_wins = iter(game.wins), iter(game.no_wins)
    for round_ in game.rounds:
        yield _round(game, round_, wins, no_wins)


def _round(game: Game, round_: Any, wins: Iterator[Any], no_wins: Iterator[Any]) -> list[Any]:
    tiles, players = _TILES[not game.rule_bits & NO_RED_FIVES], len(game.players)
    lists: list[Any] = [[] for _ in range(12)]
    dora: list[int] = []
    ura: list[int] = []
    result: list[Any] = ["和了"]
    drawn, last_type = NONE, NONE
    for event in game.events[round_.first_event : round_.end_event].tolist():
        type_, seat, tile, _, from_seat, _ = event
        deal, takes, gives = lists[3 * max(seat, 0) : 3 * max(seat, 0) + 3]
        if type_ == DEAL:
            deal.append(tile)
        elif type_ == DRAW:
            takes.append(tiles.numbers[drawn := tile])
        elif type_ == DISCARD:
            given = TSUMOGIRI if tile == drawn else tiles.numbers[tile]
            gives.append(f"r{given}" if last_type == RIICHI else given)
            drawn = NONE
        elif type_ <= KITA:
            (takes if type_ <= DAIMINKAN else gives).append(_call(event, takes, tiles))
            gives += [FILLER] * (type_ == DAIMINKAN)
        elif type_ == DORA:
            dora.append(tiles.numbers[tile])
            continue
        elif type_ == TSUMO or type_ == RON:
            win = next(wins)
            ura = ura or [tiles.numbers[tile] for tile in win.ura.tiles[: win.ura.count].tolist()]
            payer = from_seat if type_ == RON else seat
            details = _details(win, seat, payer, round_.number % 4, players)
            result += [win.settlement.deltas.tolist(), details]
            if gives[-1:] == [FILLER]:
                gives.pop()
        elif type_ == NO_WIN:
            result = _draw(next(no_wins), int(round_.result))
        last_type = type_
    lists[::3] = map(tiles.in_order, lists[::3])
    start = [int(round_.number), int(round_.honba), int(round_.sticks)]
    return [start, round_.scores.tolist(), dora, ura, *lists, result]


def _call(event: tuple[int, ...], takes: list[Any], tiles: _Tiles) -> str:
    """The letter stands before the called tile, and its place shows whom that came from."""
    type_, seat, tile, meld, from_seat, _ = event
    letter = _LETTERS[type_]
    own = [meld_tile(meld, index) for index in range(meld_size(meld))]
    if type_ == ANKAN:
        return "{}{}{}a{}".format(*tiles.in_order(own))
    if type_ == KAKAN:
        five_or_plain = {str(tiles.numbers[other]) for other in own}
        pon = next(take for take in takes if "p" in str(take) and take[-2:] in five_or_plain)
        return str(pon.replace("p", f"k{tiles.numbers[tile]}"))
    others = [] if type_ == KITA else tiles.in_order([other for other in own if other != tile])
    parts = list(map(str, others))
    place = {3: 0, 2: 1, 1: len(parts)}.get((from_seat - seat) % 4, 0)
    parts.insert(place, f"{letter}{tiles.numbers[tile]}")
    return "".join(parts)


def _details(win: Any, seat: int, payer: int, dealer: int, players: int) -> list[Any]:
    seats = [seat, payer, seat if win.pao_seat == NONE else int(win.pao_seat)]
    if win.ura_unknown:
        return seats
    names = [_YAKU_NAMES[yaku] for yaku in win.yaku[: win.yaku_count].tolist()] + [_LOCAL_YAKU]
    han = [*win.han[: win.yaku_count].tolist(), int(win.other_han)]
    listed = [
        f"{name}({'役満' if worth == NONE else f'{worth}飜'})"
        for name, worth in zip(names, han, strict=True)
        if worth
    ]
    value = _LIMIT_NAMES[win.limit] if win.limit else f"{win.fu}符{sum(han)}飜"
    paid = _payment(int(win.points), seat == payer, seat == dealer, players)
    return [*seats, value + paid, *listed]


def _payment(points: int, is_tsumo: bool, is_dealer: bool, players: int) -> str:
    if not is_tsumo:
        return f"{points}点"
    if is_dealer:
        return f"{points // (players - 1)}点∀"
    share = -(-points // (100 * players)) * 100  # the dealer pays twice that, or 100 less
    return f"{share}-{points - (players - 2) * share}点"


def _draw(no_win: Any, result: int) -> list[Any]:
    deltas = no_win.settlement.deltas.tolist()
    if result == EXHAUSTIVE and not any(deltas):
        return [_ALL_TENPAI if no_win.hands["count"].any() else _ALL_NOTEN]
    return [_DRAW_NAMES[result], *[deltas] * (result <= NAGASHI or result == PENALTY)]
