"""The tracker, for a seat that is told only its own tiles.

The other hands stay empty. Just before another seat shows tiles, they are lent to it from those
not yet seen, so the tracker plays the move as it does in a whole log.
"""

from etl.encoding.encoder import View
from etl.encoding.inputs import Mask, look, write_mask
from etl.engine.legal import list_claims, list_own_actions
from etl.engine.state import IN_HAND, IN_WALL, RoundState
from etl.engine.tracker import apply_event, start_round
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, clear
from etl.mahjong.actions import DO_PASS
from etl.mahjong.events import CHI, DEAL, DISCARD, DORA, DRAW, KAKAN, KITA, PON, RIICHI, Event
from etl.mahjong.melds import meld_size, meld_tile
from etl.mahjong.tiles import kind_of
from etl.players.player import next_random
from etl.referee.cpu import CpuPlayer, cpu_choice
from etl.referee.match import Match


@kernel
def follow(match_box: Array[Match], drawn: int, views: Array[View], masks: Array[Mask]) -> None:
    """Play the last event of the record, and set what `match.seat` sees and may do.

    If the event is another seat's, `drawn` is the tile that it is taken to have drawn last.
    """
    match = match_box[0]
    state, seat, start = match.state, match.seat, match.record.start
    event, hand = match.record.events[start.end_event - 1], state.hands[seat]
    if start.end_event == 1:
        start_round(state, start)
    is_hidden = event.type != DORA and event.seat != seat
    if is_hidden and event.type == DEAL:
        state.hands[event.seat].tile_count += 1
        return
    if is_hidden:
        _lend_tiles(state, event, drawn)
    apply_event(state, event)
    if is_hidden and event.type == DRAW:
        state.place[event.tile] = IN_WALL

    type_ = event.type
    if is_hidden and (type_ == DISCARD or type_ == KAKAN or type_ == KITA):
        list_claims(state.board, seat, hand, state.score, match.legal)
    elif not is_hidden and (type_ == DRAW or type_ == CHI or type_ == PON or type_ == RIICHI):
        list_own_actions(state.board, hand, state.score, match.legal)
    elif type_ != DORA:  # an indicator leaves a choice open
        match.legal.count = 0
    look(state, seat, views[0])
    write_mask(match.legal, masks[0])


@compiled
def _lend_tiles(state: RoundState, event: Event, drawn: int) -> None:
    clear(state.hands[event.seat])
    state.hands[event.seat].drawn = drawn
    if event.type == DISCARD:
        _lend(state, event.seat, event.tile)
    elif CHI <= event.type <= KITA:
        for index in range(meld_size(event.meld)):
            _lend(state, event.seat, meld_tile(event.meld, index))


@compiled
def _lend(state: RoundState, seat: int, tile: int) -> None:
    if state.place[tile] == IN_WALL:
        state.place[tile] = IN_HAND + seat
        state.hands[seat].counts[kind_of(tile)] += 1


@kernel
def cpu_answer(match_box: Array[Match], players: Array[CpuPlayer]) -> int:
    """A kernel of its own, so that a bot with a model need not compile the CPU players."""
    match = match_box[0]
    if match.legal.count == 0:
        return DO_PASS
    for _ in range(16):  # past the numbers that the last choice drew
        match.random_state = next_random(match.random_state)
    return cpu_choice(match, players[0])
