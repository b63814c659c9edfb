"""Bringing a ledger in line with the manifest, whether it is empty, older or newer.

The ledger notes which parts it has indexed. Those that the manifest no longer lists are
forgotten, and those that are new to it are read. Nothing here changes a part.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from etl.errors import DatasetError
from etl.fs.folder import Folder
from etl.mahjong.identity import Identity
from etl.progress import with_progress
from etl.store.copies import Copy, copy_of, listed_identities
from etl.store.ledger.entries import IGNORED, REFUSED
from etl.store.ledger.index import Ledger
from etl.store.ledger.queries import among
from etl.store.ledger.refusals import ERROR_COLUMNS
from etl.store.manifest import Manifest, Part, number_of

if TYPE_CHECKING:
    import pyarrow as pa

_UNPLACED = -1  # the part of a game that `remember` was told of, until it has been found


def catch_up(ledger: Ledger, folder: Folder, manifest: Manifest) -> None:
    filters = {name: value for name, value in manifest.options.items() if name != "tables"}
    if ledger.get("filters", filters) != filters:
        ledger.forget_inputs()
    ledger.set("filters", filters)
    if ledger.get("version") != (version := import_module("etl").__version__):
        ledger.forget_inputs(REFUSED, IGNORED)  # this release may read what the last could not
        ledger.set("version", version)
    _catch_up_on_games(ledger, folder, manifest)
    _catch_up_on_refusals(ledger, folder, manifest)


def remember(ledger: Ledger, games: Iterable[Identity]) -> None:
    """What a replay has worked out, so that catching up need not read the events again."""
    ledger.games.store([(copy_of(game), _UNPLACED, 0) for game in games])


def mark_indexed(
    ledger: Ledger, manifest: Manifest, added: Iterable[Part], dropped: Iterable[str]
) -> None:
    ledger.db.executemany("DELETE FROM indexed WHERE path = ?", zip(dropped))
    rows = (
        (part.path, number_of(part.path.partition("/")[2]), _mark(manifest, part))
        for part in added
        if part.path.startswith(("games/", "errors/"))
    )
    ledger.db.executemany("REPLACE INTO indexed VALUES (?, ?, ?)", rows)


def _mark(manifest: Manifest, part: Part) -> str:
    """It changes when the part does. A repair may take a part's walls, and leave it its name."""
    assert part.checksum is not None
    has_walls = part.path.removeprefix("games/") in manifest.parts.get("walls", ())
    return part.checksum.whole + "+walls" * has_walls


def _compare(ledger: Ledger, manifest: Manifest, table: str) -> tuple[list[int], list[str]]:
    """Notes the listed parts as indexed. Returns the numbers of the stale, and the new names."""
    query = "SELECT * FROM indexed WHERE path LIKE ?"
    indexed = ledger.db.execute(query, (f"{table}/%",)).fetchall()
    listed = [part for part in manifest.parts_of(table) if part.rows]
    marks = {part.path: _mark(manifest, part) for part in listed}
    sound = {path for path, _, mark in indexed if marks.get(path) == mark}
    stale = {path: number for path, number, _ in indexed if path not in sound}
    new = [part for part in listed if part.path not in sound]
    mark_indexed(ledger, manifest, new, stale)
    return [_UNPLACED, *stale.values()], [part.path.partition("/")[2] for part in new]


def _take_out(ledger: Ledger, table: str, parts: list[int], index: str) -> None:
    """Moves the rows of these parts to the temporary table `former`."""
    db = ledger.db
    db.execute("DROP TABLE IF EXISTS temp.former")
    db.execute(f"CREATE TEMP TABLE former AS SELECT * FROM {table} WHERE 0")
    for part in parts:
        db.execute(f"INSERT INTO former SELECT * FROM {table} WHERE part = ?", (part,))
        db.execute(f"DELETE FROM {table} WHERE part = ?", (part,))
    db.execute(f"CREATE INDEX temp.former_index ON former ({index})")


def _catch_up_on_games(ledger: Ledger, folder: Folder, manifest: Manifest) -> None:
    stale, new = _compare(ledger, manifest, "games")
    _take_out(ledger, "games", stale, "game_id")
    for name in with_progress(new, len(new), "indexing") if new else ():
        _index_games(ledger, folder, manifest, name)
    is_lost = """SELECT 1 FROM former AS old WHERE NOT EXISTS (SELECT 1 FROM games AS new
        WHERE (new.play_id = old.play_id OR new.game_id = old.game_id)
        AND (old.digest IN (new.digest, x'') OR (new.complete, new.rounds, -new.format_rank)
            > (old.complete, old.rounds, -old.format_rank)))"""
    if ledger.db.execute(is_lost).fetchone():  # any input may be a copy of what is gone
        ledger.forget_inputs()


def _index_games(ledger: Ledger, folder: Folder, manifest: Manifest, name: str) -> None:
    from etl.store.files.parts import read_table
    from etl.store.ledger.digests import DIGESTED_TABLES, digests_of, rows_per_game_in

    number, read = number_of(name), cache(lambda table: read_table(folder, manifest, table, name))
    assert number is not None
    tables = {table: read(table) for table in DIGESTED_TABLES if table in manifest.parts}
    digests = digests_of(tables, rows_per_game_in(tables), manifest.columns)
    listed, query = listed_identities(tables["games"]), "SELECT * FROM former WHERE game_id IN ({})"
    rows = among(ledger.db, query, [game.game_id for game in listed])
    former = {row[0]: ledger.games.stored_copy(row) for row in rows}
    from_events, games = cache(lambda: stored_copies(read, manifest)), []
    for place, (game, digest) in enumerate(zip(listed, digests, strict=True)):
        copy, part, first_part = former.get(game.game_id, (None, _UNPLACED, 0))
        if copy is None or copy.source != game.source or game.play_id not in ("", copy.play_id):
            copy, first_part = from_events()[place], number
        elif part == _UNPLACED:
            copy = copy._replace(has_lent_id=_has_lent_id(game, tables["games"]["lobby"][place]))
        games.append((copy._replace(digest=digest), number, first_part))
    ledger.games.store(games)


def stored_copies(read: Callable[[str], "pa.Table"], manifest: Manifest) -> list[Copy]:
    """The games of a part, whose tables `read` gives."""
    from etl.tables.played import REPLAY_TABLES
    from etl.tables.stored_games import stored_identities

    games: Sequence[Identity] = listed_identities(read("games"))
    if manifest.parts.keys() >= set(REPLAY_TABLES):
        tables = {table: read(table) for table in REPLAY_TABLES}
        with suppress(DatasetError):  # without checksums, damage can show only here
            games = stored_identities(tables)
    return [
        copy_of(game)._replace(has_lent_id=_has_lent_id(game, lobby))
        for game, lobby in zip(games, read("games")["lobby"], strict=True)
    ]


def _has_lent_id(game: Identity, lobby: "pa.Scalar") -> bool:
    """A log that has a Tenhou id of its own gets its lobby from it."""
    return "gm-" in game.game_id and not lobby.is_valid


def _catch_up_on_refusals(ledger: Ledger, folder: Folder, manifest: Manifest) -> None:
    stale, new = _compare(ledger, manifest, "errors")
    _take_out(ledger, "refusals", stale, "source")
    for name in new:
        from etl.store.files.parts import read_table

        for row in read_table(folder, manifest, "errors", name).to_pylist():
            query = "SELECT rowid, key, stamp FROM former WHERE source = ?"
            former, key, stamp = ledger.db.execute(query, (row["source"],)).fetchone() or [None] * 3
            ledger.db.execute("DELETE FROM former WHERE rowid = ?", (former,))
            ledger.refusals.add(key, stamp, number_of(name) or 0, [*map(row.get, ERROR_COLUMNS)])
    if ledger.db.execute("SELECT 1 FROM former").fetchone():
        ledger.forget_inputs(REFUSED)
