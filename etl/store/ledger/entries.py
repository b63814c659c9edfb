"""What can become of an input, and which of two copies of a game is kept."""

from typing import NamedTuple

from etl.errors import LogError
from etl.mahjong.identity import LOG_FORMATS, Identity

CONVERTED, ALREADY_DONE, DUPLICATE = "converted", "already_done", "duplicates"
FILTERED, REFUSED, IGNORED = "filtered", "refused", "ignored"
OUTCOMES = (CONVERTED, ALREADY_DONE, DUPLICATE, FILTERED, REFUSED, IGNORED)
INTACT = "intact"  # an archive that was read to its end; it is not counted
POSTPONED = "postponed"  # in a format that the dataset takes once upgraded; counted as ignored


class Entry(NamedTuple):
    """What became of one log, before it is held against the games that are stored."""

    key: str
    stamp: str
    outcome: str
    game: Identity | None = None
    error: LogError | None = None
    log_id: str | None = None
    is_archive: bool = False
    log_format: str = LOG_FORMATS[0]  # of a log that gave no game

    @property
    def is_mjlog(self) -> bool:
        return (self.game or self).log_format == LOG_FORMATS[0]


class Copy(NamedTuple):
    """A game, as far as the ledger needs it to know its other copies."""

    game_id: str
    play: str  # the same for every whole copy
    opening: str  # the same for cut-off copies too; equal to `play` if it is not known
    complete: bool
    rounds: int
    format_rank: int
    source: str
    lent_id: bool = False  # its id is that of another copy

    @property
    def has_log_id(self) -> bool:
        return not self.game_id.startswith("fp-")

    def is_same_game(self, stored: "Copy") -> bool:
        if self.play == stored.play:
            return True
        if self.complete and stored.complete:
            return False
        is_unknown = stored.opening == stored.play
        return self.opening == stored.opening or (is_unknown and self.game_id == stored.game_id)

    def beats(self, other: "Copy", in_same_run: bool) -> bool:
        """More of the game wins, then the richer format.

        Within a run, so do a log id and then the least source, whichever copy came first.
        """
        compared = 5 if in_same_run else 3
        return self._flaws()[:compared] < other._flaws()[:compared]

    def _flaws(self) -> tuple[bool, int, int, bool, str]:
        lacks_id = self.lent_id or not self.has_log_id
        return not self.complete, -self.rounds, self.format_rank, bool(lacks_id), self.source


def copy_of(game: Identity, any_format: bool) -> Copy:
    """A dataset without `play_id` holds only mjlog, and knows its games by their fingerprints."""
    if any_format and game.play_id:
        play, opening = game.play_id, game.play_opening
    else:
        play, opening = game.fingerprint, game.opening
    rank = LOG_FORMATS.index(game.log_format)
    return Copy(game.game_id, play, opening, game.complete, game.rounds, rank, game.source)
