"""`etl.Hand`. It runs the engine's functions as plain Python at first, so it answers at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

from etl.art.tiles import tiles_svg
from etl.calculator.advising import Advice, advise
from etl.calculator.scoring import Score, score_win
from etl.calculator.survey import Survey, survey
from etl.errors import HandError
from etl.hand.advice import MAX_SHANTEN
from etl.hand.readings import is_seven_pairs, is_thirteen_orphans
from etl.hand.shanten import COMPLETE, TENPAI
from etl.hand.text import (
    Meld,
    check_copies,
    check_no_unnamed_melds,
    check_players,
    check_size,
    counts_of,
    read_tiles,
)
from etl.mahjong.bits import members
from etl.mahjong.labels import WAIT_SHAPES
from etl.mahjong.notation import format_set
from etl.mahjong.tiles import FACE_NAMES, FACES, KINDS, NONE, ONE_SUIT, kind_of_face

_KIND_BIT = [1 << kind_of_face(face) for face in range(FACES)]
_ALL_COPIES = sum(1 << KINDS * copy for copy in range(4))


@dataclass(frozen=True)
class Discard:
    """A tile to discard, and the `shanten`, `ukeire_tiles` and `ukeire` that it leaves."""

    tile: str
    shanten: int
    ukeire_tiles: list[str]
    ukeire: int


@dataclass(frozen=True)
class Decomposition:
    """A reading of a complete hand.

    `form` is `regular`, `seven_pairs` or `thirteen_orphans`. `groups` has the sets, then the
    pair, then the melds.
    """

    form: str
    groups: list[str]


class Hand:
    """Concealed tiles and melds, as in `Hand.parse("123m406p11z pon:777z ankan:9999m")`."""

    def __init__(self, text: str, *, num_players: int = 4) -> None:
        check_players(num_players)
        self._faces, self._melds = read_tiles(text)
        self._all_faces = self._faces + [face for meld in self._melds for face in meld.faces]
        self._players = int(num_players)
        check_no_unnamed_melds(text)
        check_copies(self._all_faces, num_players)
        check_size(len(self._faces), len(self._melds))

    @classmethod
    def parse(cls, text: str, *, num_players: int = 4) -> Self:
        """Read the hand `text` of a game of `num_players`, 3 or 4.

        Raises `HandError` if the text cannot be read, or there can be no such hand.
        """
        return cls(text, num_players=num_players)

    @property
    def tiles(self) -> str:
        """The concealed tiles, in order."""
        return format_set(self._faces)

    @property
    def melds(self) -> list[str]:
        """The melds, each like `pon:777z`."""
        return list(map(str, self._melds))

    @property
    def num_players(self) -> int:
        """3 or 4."""
        return self._players

    @property
    def shanten(self) -> int:
        """Draws from tenpai: 0 is tenpai, -1 complete."""
        return self._survey.shanten

    @property
    def ukeire_tiles(self) -> list[str]:
        """The draws that lower shanten. Empty for a hand that has to discard: see `discards`."""
        return _names(self._survey.ukeire_mask)

    @property
    def ukeire(self) -> int:
        """How many copies of `ukeire_tiles` are not in this hand or its melds."""
        return self._count_unseen(self._survey.ukeire_mask)

    @property
    def waits(self) -> list[str]:
        """The tiles that complete the hand. Empty unless it is tenpai and awaits a draw."""
        return _names(self._waits())

    @property
    def wait_shape(self) -> str | None:
        """The name of the whole wait, as in the `wait_shape` column."""
        return WAIT_SHAPES[self._survey.wait_shape] if self._waits() else None

    @property
    def wait_shapes(self) -> dict[str, list[str]]:
        """For each of `waits`, every shape that it can complete."""
        shapes = self._survey.by_kind
        return {
            tile: [WAIT_SHAPES[shape] for shape in members(shapes[FACE_NAMES.index(tile)])]
            for tile in self.waits
        }

    @property
    def discards(self) -> list[Discard]:
        """By lowest shanten, then widest ukeire. Empty for a hand that awaits a draw."""
        if self._awaits_draw:
            return []
        found, known = [], self._survey
        for face in sorted(set(self._faces)):  # a red five after the tiles that it ties with
            kind = kind_of_face(face)
            useful = known.ukeire_masks[kind]
            unseen = self._count_unseen(useful)
            found.append(Discard(FACE_NAMES[face], known.by_kind[kind], _names(useful), unseen))
        return sorted(found, key=lambda discard: (discard.shanten, -discard.ukeire))

    @property
    def decompositions(self) -> list[Decomposition]:
        """Every reading of a complete hand. Empty for any other."""
        if self.shanten != COMPLETE:
            return []
        counts, readings, forms = counts_of(self._faces), self._survey.readings, []
        for index in range(readings.count):
            reading = readings.items[index]
            lows = [int(reading.run_kinds[run]) for run in range(reading.run_count)]
            sets = [[low, low + 1, low + 2] for low in lows]
            sets += [[kind] * 3 for kind in members(reading.triplets)]
            forms.append(("regular", [*sorted(sets), [int(reading.pair)] * 2]))
        if is_seven_pairs(counts):
            forms.append(("seven_pairs", [[kind] * 2 for kind in range(KINDS) if counts[kind]]))
        if is_thirteen_orphans(counts):
            forms.append(("thirteen_orphans", [self._faces]))
        return [Decomposition(form, self._spelled(groups) + self.melds) for form, groups in forms]

    def score(
        self,
        win: str,
        *,
        tsumo: bool = False,
        riichi: bool = False,
        seat_wind: str = "S",
        round_wind: str = "E",
        dora: str = "",
        ura: str = "",
        kita: int = 0,
        honba: int = 0,
        with_: str | Sequence[str] = (),
    ) -> Score:
        """The value, by Tenhou's rules, of this hand, which includes the winning tile `win`.

        It is a ron unless `tsumo`. `seat_wind` and `round_wind` are E, S, W or N. `dora` and `ura`
        are indicators, and `kita` and `honba` are counts. `with_` names any of `double_riichi`,
        `ippatsu`, `chankan`, `rinshan`, `haitei`, `houtei`, `tenhou` and `chiihou`.

        Raises `HandError` if the hand is not complete, or there can be no such win.
        """
        self._check_whole("To be scored, a hand needs its melds and its winning tile")
        if self.shanten != COMPLETE:
            raise HandError(f"The hand is not complete: its shanten is {self.shanten}.")
        return score_win(
            self._faces,
            self._melds,
            self._players,
            win=win,
            tsumo=tsumo,
            riichi=riichi,
            winds=(seat_wind, round_wind),
            indicators=(dora, ura),
            kita=kita,
            honba=honba,
            with_=with_,
        )

    def advise(
        self,
        *,
        draws: int = 12,
        unseen: int | None = None,
        seen: str | Sequence[str] = "",
        dora: str | Sequence[str] = "",
        seat_wind: str = "S",
        round_wind: str = "E",
        kita: int = 0,
    ) -> list[Advice]:
        """For each discard that keeps shanten, the exact chances and points, by falling points.

        The player draws alone, `draws` times, at most 24. `seen` has the tiles in the rivers and in
        the others' melds. `unseen` is how many tiles the first draw is one of: by default all
        that are not held, seen, indicators or kita. `dora`, `seat_wind`, `round_wind` and `kita`
        are as in `score`. A win is a tsumo, with riichi if the hand is closed.

        Raises `HandError` unless the hand has a tile to discard and is 4-shanten or closer,
        or if the other arguments cannot be.
        """
        self._check_whole("For advice, a hand needs its melds and a tile to discard")
        if self.shanten > MAX_SHANTEN:
            raise HandError(
                f"Advice goes up to {MAX_SHANTEN}-shanten; this hand is {self.shanten}-shanten. "
                "Without advice, its discards are still ranked by ukeire."
            )
        return advise(
            self._faces,
            self._melds,
            self._players,
            draws=draws,
            unseen=unseen,
            seen=seen,
            dora=dora,
            winds=(seat_wind, round_wind),
            kita=kita,
        )

    def __str__(self) -> str:
        return " ".join([self.tiles, *self.melds])

    def __repr__(self) -> str:
        return f"Hand({str(self)!r}{'' if self._players == 4 else ', num_players=3'})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hand) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _repr_html_(self) -> str:
        groups = [self._faces, *map(_as_laid, self._melds)]
        state = {COMPLETE: "complete", TENPAI: "tenpai"}.get(
            self.shanten, f"{self.shanten} shanten"
        )
        waits = f", waiting on {' '.join(self.waits)}" if self.waits else ""
        return f"<div>{tiles_svg(groups)}<br><code>{self}</code> {state}{waits}</div>"

    def _key(self) -> tuple[object, ...]:
        return self.tiles, tuple(sorted(self.melds)), self._players

    @property
    def _awaits_draw(self) -> bool:
        return len(self._faces) % 3 == 1

    def _check_whole(self, need: str) -> None:
        size = len(self._faces) + 3 * len(self._melds)
        if size != 14:
            raise HandError(f"{need}: 14 tiles, not {size}.")

    @cached_property
    def _survey(self) -> Survey:
        return survey(counts_of(self._faces), self._players)

    @cached_property
    def _own_tiles(self) -> int:
        """A bit for each tile of the hand and its melds: the nth copies are the nth 34 bits."""
        bits = 0
        for face in self._all_faces:
            bit = _KIND_BIT[face]
            while bits & bit:
                bit <<= KINDS
            bits |= bit
        return bits

    def _waits(self) -> int:
        return self._survey.ukeire_mask if self.shanten == TENPAI else 0

    def _count_unseen(self, kinds: int) -> int:
        return (kinds * _ALL_COPIES & ~self._own_tiles).bit_count()

    def _spelled(self, groups: list[list[int]]) -> list[str]:
        """Groups of kinds as text. A red five goes to the first group that can hold it."""
        reds = {kind_of_face(face): face for face in self._faces if face >= KINDS}
        return [format_set([reds.pop(kind, kind) for kind in group]) for group in groups]


def _names(kinds: int) -> list[str]:
    if not kinds:
        return []
    return [
        *_names_in_suit(kinds & ONE_SUIT),
        *_names_in_suit(kinds & ONE_SUIT << 9),
        *_names_in_suit(kinds & ONE_SUIT << 18),
        *_names_in_suit(kinds & ONE_SUIT << 27),
    ]


@cache
def _names_in_suit(kinds: int) -> list[str]:
    return [FACE_NAMES[kind] for kind in members(kinds)]


def _as_laid(meld: Meld) -> Sequence[int]:
    return [NONE, *meld.faces[:2], NONE] if meld.type == "ankan" else meld.faces
