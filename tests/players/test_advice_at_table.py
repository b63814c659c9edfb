"""Advice from a seat at the table is the calculator's advice for what that seat sees."""

import numpy as np
import pytest

import etl
from etl.engine.state import Board, Concealed
from etl.hand.advice import Search, Slot
from etl.jit.interpreter import as_kernel
from etl.jit.records import boxed, new, new_array
from etl.mahjong.rules import set_rules
from etl.mahjong.tiles import FACE_NAMES, add_indicator
from etl.players.advice import advise_turn

HAND, RIVERS = "23468m456p789s115z", "7m7m3z"


@as_kernel
def advise(boards, hands, searches, slots, figures):
    advise_turn(boards[0], hands[0], searches[0], slots, figures)


def answers(room):
    board, hand, search = new(Board), new(Concealed), new(Search)
    set_rules(board.rules, 0)
    add_indicator(board.indicators, 4)  # 2m
    board.face_up, board.tiles_left, hand.counts = etl.counts(RIVERS + "2m"), 30, etl.counts(HAND)
    advise(boxed(board), boxed(hand), boxed(search), new_array(Slot, 16), np.zeros(room))
    return search.answers[: search.count].tolist()


def test_it_is_the_calculators():
    [ours] = etl.Hand.parse(HAND).advise(draws=7, seen=RIVERS, dora="2m", seat_wind="E")
    [(face, *figures)] = answers(1000)
    assert FACE_NAMES[face] == ours.tile
    assert figures == pytest.approx([ours.tenpai_chance, ours.win_chance, ours.expected_points])


def test_without_room_there_is_no_advice():
    assert answers(10) == []
