"""The engine as the page gets it: the WebAssembly, its record's layout, and its codes' names."""

import base64
import gzip
from typing import Any

import numpy as np

from etl.formats.mjlog.spelling import DISCARD_LETTERS, DRAW_LETTERS, NO_WIN_TYPES
from etl.jit.records import dtype_of, new, new_array
from etl.jit.wasm import to_wasm
from etl.mahjong.actions import ACTIONS
from etl.mahjong.bits import has
from etl.mahjong.events import EVENT_TYPES, RESULTS
from etl.mahjong.labels import SAFETIES
from etl.mahjong.meld_layout import POSES
from etl.mahjong.rules import LENGTHS, STICK, Rules, rule_bits_of, set_rules
from etl.mahjong.tiles import FACE_NAMES, KIND_NAMES, TILES, face_of, kind_of, kinds_in_play
from etl.mahjong.wall import seed_text
from etl.mahjong.yaku import CLOSED_HAN, LIMIT_NAMES, OPEN_HAN, YAKU_NAMES
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer
from etl.referee.match import CHOOSING
from etl.web.game.characters import CHARACTERS, STRENGTHS
from etl.web.game.session import ADVISER, COMMANDS, Session, serve


def describe_engine() -> dict[str, Any]:
    """All that the script knows of the game. The first call on a machine compiles the engine."""
    return {
        "wasm": base64.b64encode(gzip.compress(to_wasm(serve), mtime=0)).decode(),
        "layout": _layout(dtype_of(Session)),
        "commands": COMMANDS,
        "choosing": CHOOSING,
        "rules": {
            players: {length: _rules(players, length) for length in LENGTHS} for players in (3, 4)
        },
        "styles": {
            id_: {strength: _style(f"{character.style}:{strength}") for strength in STRENGTHS}
            for id_, character in CHARACTERS.items()
        },
        "adviser": {"index": ADVISER, "style": _style("expert")},
        "actions": ACTIONS,
        "eventTypes": EVENT_TYPES,
        "results": RESULTS,
        "poses": POSES,
        "safeties": SAFETIES,
        "limits": LIMIT_NAMES,
        "yaku": YAKU_NAMES,
        "han": np.column_stack([CLOSED_HAN, OPEN_HAN]).tolist(),
        "kinds": KIND_NAMES,
        "faces": [FACE_NAMES[face_of(tile, True)] for tile in range(TILES)],
        "mjlog": {
            "seedPrefix": seed_text(b"").partition(",")[0] + ",",
            "letters": {"draw": DRAW_LETTERS, "discard": DISCARD_LETTERS},
            "noWinTypes": {RESULTS[result]: name or None for name, result in NO_WIN_TYPES.items()},
            "stick": STICK,
        },
    }


def _layout(dtype: np.dtype[Any]) -> Any:
    """A scalar is its numpy code. An array has an `item`, and a record has `fields`."""
    if dtype.shape:
        return {"bytes": dtype.itemsize, "length": dtype.shape[0], "item": _layout(dtype.base)}
    if dtype.fields is None:
        return dtype.str[1:]
    fields = {name: (field[1], _layout(field[0])) for name, field in dtype.fields.items()}
    return {"bytes": dtype.itemsize, "fields": fields}


def _rules(players: int, length: str) -> dict[str, Any]:
    bits = rule_bits_of(players, length)
    rules = new(Rules)
    set_rules(rules, bits)
    return {
        "bits": bits,
        "tiles": [tile for tile in range(TILES) if has(kinds_in_play(players), kind_of(tile))],
        "start": int(rules.start_score),
        "target": int(rules.target_score),
        "par": int(rules.par_score),
        "uma": [int(rules.uma[place]) for place in range(players - 1)],  # from second place
        "notenPool": int(rules.noten_pool),
    }


def _style(name: str) -> str:
    player = new_array(CpuPlayer, 1)
    player["style"] = [style_fields(name)]
    return base64.b64encode(player["style"].tobytes()).decode()
