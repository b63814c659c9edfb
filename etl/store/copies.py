"""Which copy of a game is kept. `choose` decides it, for conversions and for everything else.

The result does not depend on the order in which the copies come, except between equal ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from struct import iter_unpack
from typing import TYPE_CHECKING, NamedTuple

from etl.formats.ids import majsoul_date
from etl.mahjong.identity import LOG_FORMATS, Identity

if TYPE_CHECKING:
    import pyarrow as pa

_FINGERPRINT = "fp-"


class Copy(NamedTuple):
    """A game, as far as it takes to know its other copies and to rank it among them."""

    game_id: str
    play_id: str  # or the fingerprint, if a dataset has nothing better
    complete: bool
    rounds: int
    round_hashes: bytes  # empty if a dataset has no events
    format_rank: int
    source: str
    key: str | None = None  # of its input, if that is known
    digest: bytes = b""  # of its rows: it changes when the log's names or figures do
    has_lent_id: bool = False  # its id is that of another copy
    outdone_rounds: bytes = b""  # the round hashes of partial copies that lost to this partial one
    fingerprint: str = ""
    is_from_earlier_run: bool = False
    is_from_dataset: bool = False  # which, unlike a log, corrects no stored game

    @property
    def has_log_id(self) -> bool:
        return not self.game_id.startswith(_FINGERPRINT)


class Verdict(NamedTuple):
    kept: Copy  # what stands for the game from now on, under its final id
    wins: bool = False  # that is the new copy
    winner: Copy | None = None  # or else it is this earlier one
    replaced: Sequence[Copy] = ()  # the earlier copies that go
    conflict: Copy | None = None  # another game has the new copy's id, so nothing changes


def copy_of(
    game: Identity, key: str | None = None, digest: bytes = b"", is_from_dataset: bool = False
) -> Copy:
    return Copy(
        game.game_id,
        game.play_id or game.fingerprint,
        game.complete,
        game.rounds,
        game.round_hashes,
        LOG_FORMATS.index(game.log_format),
        game.source,
        key,
        digest,
        False,
        b"",
        game.fingerprint,
        False,
        is_from_dataset,
    )


def choose(new: Copy, candidates: Iterable[Copy]) -> Verdict:
    """Hold a copy against the kept ones that share its id, its play or one of its rounds."""
    rivals = []
    for other in candidates:
        if _is_same_game(new, other):
            rivals.append(other)
        elif other.game_id == new.game_id:
            return Verdict(other, conflict=other)
    if not rivals:
        return Verdict(new, wins=True)
    if not new.complete and (whole := [rival for rival in rivals if rival.complete]):
        # Two whole games can share a round, and a partial copy does not make them one.
        rivals = [min(whole, key=lambda rival: (rival.game_id != new.game_id, rival.play_id))]
    best = min(rivals, key=lambda rival: (_flaws(rival), rival.source))
    wins = _flaws(new) < _flaws(best) or (_flaws(new) == _flaws(best) and _wins_a_tie(new, best))
    kept = _with_best_id(new if wins else best, [*rivals, new])
    if not kept.complete:
        known = b"".join(each.round_hashes + each.outdone_rounds for each in [*rivals, new])
        others = rounds_in(known) - rounds_in(kept.round_hashes)
        outdone = b"".join(each.to_bytes(8, "little", signed=True) for each in sorted(others))
        kept = kept._replace(outdone_rounds=outdone)
    if wins:
        return Verdict(kept, True, None, rivals)
    return Verdict(kept, False, best, [rival for rival in rivals if rival is not best])


def _is_same_game(new: Copy, other: Copy) -> bool:
    if other.play_id in (new.play_id, new.fingerprint):
        return True
    has_same_id = new.game_id == other.game_id
    if new.complete and other.complete:
        return has_same_id and other.play_id.startswith(_FINGERPRINT) and new.format_rank > 0
    if not new.complete and not other.complete:
        return has_same_id or not _known_rounds(new).isdisjoint(_known_rounds(other))
    partial, whole = (other, new) if new.complete else (new, other)
    some, every = rounds_in(partial.round_hashes), rounds_in(whole.round_hashes)
    if not some or not every:
        return has_same_id
    return some <= every or (has_same_id and not some.isdisjoint(every))


def _flaws(copy: Copy) -> tuple[bool, int, int, bool, str]:
    """More of the game wins, then the richer format, then a log id of its own."""
    has_own_id = (copy.has_log_id and not copy.has_lent_id) or majsoul_date(copy.source)
    which_rounds = "" if copy.complete else copy.play_id
    return not copy.complete, -copy.rounds, copy.format_rank, not has_own_id, which_rounds


def _wins_a_tie(new: Copy, kept: Copy) -> bool:
    """A log that has changed replaces its game. Otherwise an earlier run's copy stays."""
    was_moved = kept.is_from_earlier_run and _file_of(new) == _file_of(kept)
    if (was_moved or is_same_input(new, kept)) and not new.is_from_dataset:
        has_fuller_source = kept.key is None and len(new.source) > len(kept.source)
        return new.digest != kept.digest or has_fuller_source
    return not kept.is_from_earlier_run and new.source < kept.source


def _file_of(copy: Copy) -> str:
    """In a file of many games, a game's number changes as others come and go."""
    file, _, number = copy.source.rpartition("/")
    return file if copy.format_rank and file and number.isdigit() else copy.source


def _with_best_id(winner: Copy, copies: list[Copy]) -> Copy:
    """A log id of any copy, or else the id that users may have noted from an earlier run."""
    if winner.has_log_id:
        return winner
    ids = [copy.game_id for copy in copies if copy.has_log_id]
    if not ids and not winner.is_from_earlier_run:
        ids = [copy.game_id for copy in copies if copy.is_from_earlier_run]
    return winner._replace(game_id=min(ids), has_lent_id=True) if ids else winner


def is_same_input(new: Copy, kept: Copy) -> bool:
    if kept.key is not None:
        return new.key == kept.key
    return kept.is_from_earlier_run and may_be_same_file(new.source, kept.source)


def may_be_same_file(source: str, other: str) -> bool:
    """A source starts at the input that was given, so one file can have a long and a short one."""
    return f"/{source}".endswith(f"/{other}") or f"/{other}".endswith(f"/{source}")


def rounds_in(hashes: bytes) -> set[int]:
    return {value for (value,) in iter_unpack("<q", hashes)}


def _known_rounds(copy: Copy) -> set[int]:
    return rounds_in(copy.round_hashes + copy.outdone_rounds)


class KeptCopies:
    """The best copy so far of each game, in memory."""

    def __init__(self, kept: Iterable[Copy] = (), are_all_whole: bool = False) -> None:
        """`are_all_whole` promises that no partial copy will come, which saves time."""
        self._by_id: dict[str, Copy] = {}
        # It keeps the ids of copies that have gone. They only cost a needless comparison.
        self._ids_by_mark: defaultdict[str | int, set[str]] = defaultdict(set)
        self._handed_out: set[str] = set()
        self._are_all_whole = are_all_whole
        for copy in kept:
            self._keep(copy)

    def __iter__(self) -> Iterator[Copy]:
        return iter(self._by_id.values())

    def __contains__(self, game_id: object) -> bool:
        return game_id in self._by_id

    def __getitem__(self, game_id: str) -> Copy:
        return self._by_id[game_id]

    def add(self, new: Copy) -> Verdict:
        ids = {new.game_id}
        for mark in (new.fingerprint, *self._marks(new)):
            ids.update(self._ids_by_mark.get(mark, ()))
        verdict = choose(new, [self._by_id[each] for each in sorted(ids) if each in self._by_id])
        rivals = list(filter(None, [verdict.winner, *verdict.replaced]))
        if fixed := next((each for each in rivals if each.game_id in self._handed_out), None):
            return Verdict(fixed, winner=fixed)
        if verdict.conflict is None:
            for rival in rivals:
                del self._by_id[rival.game_id]
            self._keep(verdict.kept)
        return verdict

    def hand_out(self, game_ids: Iterable[str]) -> None:
        """These cannot be taken back, so no copy replaces them any more."""
        self._handed_out.update(game_ids)

    def _keep(self, copy: Copy) -> None:
        self._by_id[copy.game_id] = copy
        for mark in self._marks(copy):
            self._ids_by_mark[mark].add(copy.game_id)

    def _marks(self, copy: Copy) -> list[str | int]:
        return [copy.play_id] if self._are_all_whole else [copy.play_id, *_known_rounds(copy)]

    def add_all(self, copies: Sequence[Copy]) -> "Standings":
        """Add these in order, and say what has become of them and of the earlier ones."""
        standings = Standings([], [None] * len(copies), {})
        places: dict[str, int] = {}  # of the new copies that are kept, by their present id
        first_ids: dict[str, str] = {}  # of earlier copies that have changed, by their present id

        def move(old_id: str, new_id: str | None) -> None:
            if old_id in places:
                standings.ids[place := places.pop(old_id)] = new_id
                if new_id is not None:
                    places[new_id] = place
            else:
                standings.earlier_ids[first := first_ids.pop(old_id, old_id)] = new_id
                if new_id is not None:
                    first_ids[new_id] = first

        for place, copy in enumerate(copies):
            standings.verdicts.append(verdict := self.add(copy))
            for gone in verdict.replaced:
                move(gone.game_id, None)
            if verdict.wins:
                standings.ids[place] = verdict.kept.game_id
                places[verdict.kept.game_id] = place
            elif verdict.winner and verdict.winner != verdict.kept:
                move(verdict.winner.game_id, verdict.kept.game_id)
        return standings


class Standings(NamedTuple):
    verdicts: list[Verdict]  # on each new copy, as it came
    ids: list[str | None]  # of each new copy in the end; None if it is not kept
    earlier_ids: dict[str, str | None]  # the same for earlier copies that changed, by their old id


def listed_identities(games: "pa.Table") -> list[Identity]:
    """As far as the table `games` tells them: only the events give the hashes of the rounds."""
    return [
        Identity(
            *(row["game_id"], row["fingerprint"], row["source"], row["complete"]),
            *(row["num_rounds"], row.get("play_id", ""), b""),
            row.get("log_format", LOG_FORMATS[0]),
        )
        for row in games.to_pylist()
    ]
