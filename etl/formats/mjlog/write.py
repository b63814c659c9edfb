"""From a `Game` to mjlog, in Tenhou's own order of tags and attributes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from etl.formats.mjlog.spelling import DISCARD_LETTERS, DRAW_LETTERS, HAND_ATTRIBUTES, NO_WIN_TYPES
from etl.mahjong.events import (
    DISCARD,
    DORA,
    DRAW,
    KITA,
    NO_WIN,
    RIICHI,
    RIICHI_ACCEPTED,
    Game,
    Player,
)
from etl.mahjong.rules import HAND_SIZE, STICK
from etl.mahjong.tiles import NONE

_NO_WIN_NAMES = {result: name or None for name, result in NO_WIN_TYPES.items()}
_EMPTY_SEAT = Player(name="", sex="C")
_FIRST_RATE = 1500.0  # other readers need a rank for every seat, so a newcomer's stands in


def write_game(game: Game, dice: Sequence[tuple[int, int]]) -> bytes:
    """`dice` has a throw for each round. Disconnections are not written."""
    tags = [
        _tag("SHUFFLE", seed=game.wall_seed, ref="") if game.wall_seed else "",
        _tag("GO", type=game.rule_bits, lobby=game.lobby),
        _players_tag(game.players),
        _tag("TAIKYOKU", oya=0),
    ]
    wins, no_wins = iter(game.wins), iter(game.no_wins)
    for round_, throw in zip(game.rounds, dice, strict=True):
        tags += _round_tags(game, round_, throw, wins, no_wins)
    if game.complete:
        finals = [f"{(p.final_score or 0) // 100},{p.final_points:.1f}" for p in game.players]
        finals += ["0,0.0"] * (4 - len(finals))
        tags[-1] = tags[-1].removesuffix("/>") + f'owari="{_list(finals)}" />'
    return f'<mjloggm ver="2.3">{"".join(tags)}</mjloggm>'.encode()


def _tag(name: str, end: str = "/>", **attributes: object) -> str:
    pairs = (f' {key}="{value}"' for key, value in attributes.items() if value is not None)
    return f"<{name}{''.join(pairs)}{end}"


def _list(values: Iterable[object]) -> str:
    return ",".join(map(str, values))


def _hundreds(scores: Iterable[int]) -> str:
    return _list(score // 100 for score in scores)


def _players_tag(players: list[Player]) -> str:
    seats = players + [_EMPTY_SEAT] * (4 - len(players))
    names = {
        f"n{seat}": "".join(f"%{byte:02X}" for byte in (player.name or "").encode())
        for seat, player in enumerate(seats)
    }
    dan, sex = _list(player.dan or 0 for player in seats), _list(player.sex for player in seats)
    rate = _list(f"{player.rate or _FIRST_RATE:.2f}" for player in seats)
    return _tag("UN", **names, dan=dan, rate=rate, sx=sex)


def _round_tags(
    game: Game, round_: Any, dice: tuple[int, int], wins: Iterator[Any], no_wins: Iterator[Any]
) -> Iterator[str]:
    events = game.events[round_.first_event : round_.end_event]
    dealt = HAND_SIZE * len(game.players)
    tiles = events["tile"][: dealt + 1].tolist()
    hands = [_list(tiles[:dealt][seat * HAND_SIZE :][:HAND_SIZE]) for seat in range(4)]
    scores, honba, sticks = round_.scores.tolist(), round_.honba, round_.sticks
    seed = _list((round_.number, honba, sticks, *dice, tiles[dealt]))
    deal = dict(zip(HAND_ATTRIBUTES, hands, strict=True))
    yield _tag("INIT", seed=seed, ten=_hundreds(scores), oya=round_.number % 4, **deal)
    for type_, seat, tile, meld, from_seat, _ in events[dealt + 1 :].tolist():
        if type_ == DRAW:
            yield f"<{DRAW_LETTERS[seat]}{tile}/>"
        elif type_ == DISCARD:
            yield f"<{DISCARD_LETTERS[seat]}{tile}/>"
        elif type_ <= KITA:
            yield _tag("N", " />", who=seat, m=meld)
        elif type_ == RIICHI:
            yield _tag("REACH", who=seat, step=1)
        elif type_ == RIICHI_ACCEPTED:
            scores[seat] -= STICK
            sticks += 1
            yield _tag("REACH", who=seat, ten=_hundreds(scores), step=2)
        elif type_ == DORA:
            yield _tag("DORA", " />", hai=tile)
        elif type_ == NO_WIN:
            yield _no_win_tag(next(no_wins), round_.result, f"{honba},{sticks}")
        else:
            from_seat = seat if from_seat == NONE else from_seat
            yield _win_tag(next(wins), seat, from_seat, tile, f"{honba},{sticks}")
            sticks = 0


def _tiles(listed: Any) -> str | None:
    return _list(listed.tiles[: listed.count].tolist()) or None


def _settlement(settlement: Any) -> str:
    pairs = zip(settlement.before.tolist(), settlement.deltas.tolist(), strict=True)
    return _hundreds(value for pair in pairs for value in pair)


def _win_tag(win: Any, seat: int, from_seat: int, tile: int, ba: str) -> str:
    yaku, han = win.yaku[: win.yaku_count].tolist(), win.han[: win.yaku_count].tolist()
    is_yakuman = han[0] == NONE
    return _tag(
        "AGARI",
        " />",
        ba=ba,
        hai=_tiles(win.hand),
        m=_list(win.melds[: win.meld_count].tolist()) or None,
        machi=tile,
        ten=_list((win.fu, win.points, win.limit)),
        yaku=None if is_yakuman else _list(map(_list, zip(yaku, han, strict=True))),
        yakuman=_list(yaku) if is_yakuman else None,
        doraHai=_tiles(win.dora),
        doraHaiUra=_tiles(win.ura),
        who=seat,
        fromWho=from_seat,
        paoWho=None if win.pao_seat == NONE else win.pao_seat,
        sc=_settlement(win.settlement),
    )


def _no_win_tag(no_win: Any, result: int, ba: str) -> str:
    hands: dict[str, Any] = dict(zip(HAND_ATTRIBUTES, map(_tiles, no_win.hands), strict=True))
    settlement = _settlement(no_win.settlement)
    return _tag("RYUUKYOKU", " />", type=_NO_WIN_NAMES[result], ba=ba, sc=settlement, **hands)
