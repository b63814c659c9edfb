"""What can become of an input."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from etl.errors import LogError
from etl.mahjong.identity import Identity
from etl.store.copies import Copy, KeptCopies, Verdict, copy_of, is_same_input

CONVERTED, ALREADY_DONE, DUPLICATE = "converted", "already_done", "duplicates"
FILTERED, REFUSED, IGNORED = "filtered", "refused", "ignored"
OUTCOMES = (CONVERTED, ALREADY_DONE, DUPLICATE, FILTERED, REFUSED, IGNORED)
INTACT = "intact"  # an archive that was read to its end; it is not counted


class Entry(NamedTuple):
    """What became of one log, before it is held against the games that are stored."""

    key: str  # of its input, with no path in it; a member's is its archive's, `/` and its name
    stamp: str
    outcome: str
    game: Identity | None = None
    error: LogError | None = None
    log_id: str | None = None
    is_archive: bool = False
    is_from_dataset: bool = False


def copies_in(entries: Sequence[Entry], digests: Iterable[bytes] = ()) -> list[Copy]:
    """Of the entries that have a game."""
    each = iter(digests)
    return [
        copy_of(entry.game, entry.key, next(each, b""), entry.is_from_dataset)
        for entry in entries
        if entry.game
    ]


def settle(entries: Sequence[Entry], kept: KeptCopies) -> tuple[list[Entry], list[str | None]]:
    """The entries with the outcomes that a conversion gives them, and the id of each game.

    The id is None for a game that is not kept. `kept` may hold the games of earlier batches.
    """
    indexes, copies = [index for index, each in enumerate(entries) if each.game], copies_in(entries)
    verdicts, ids, _ = kept.add_all(copies)
    settled = [
        entry._replace(outcome=DUPLICATE, error=None)
        if entry.error and entry.log_id in kept
        else entry
        for entry in entries
    ]
    for index, copy, verdict, game_id in zip(indexes, copies, verdicts, ids, strict=True):
        settled[index] = with_verdict(entries[index], copy, verdict, game_id is not None)
    return settled, ids


def with_verdict(entry: Entry, copy: Copy, verdict: Verdict, is_kept: bool) -> Entry:
    if verdict.conflict:
        return in_conflict(
            entry, f"another game has this id: the one from {verdict.conflict.source}"
        )
    if is_kept:  # if only its `source` is new, the game was there
        is_known = any(
            is_same_input(copy, old) and old.digest == copy.digest for old in verdict.replaced
        )
    else:
        is_known = verdict.winner is not None and is_same_input(copy, verdict.winner)
    if is_known:
        return entry._replace(outcome=ALREADY_DONE)
    return entry if is_kept else entry._replace(outcome=DUPLICATE)


def in_conflict(entry: Entry, message: str) -> Entry:
    error = LogError("id_conflict", message, source=entry.game and entry.game.source)
    return entry._replace(outcome=REFUSED, error=error)


def error_row(entry: Entry) -> tuple[Any, ...]:
    """A refused entry as a row of the table `errors`."""
    error = entry.error
    assert error is not None
    place = (error.round_index, error.event_index)
    return (error.source, entry.log_id, error.code, *place, error.message)
