"""Bringing a ledger in line with the manifest, whether it is empty, older or newer.

The ledger notes which parts it has indexed. Those that the manifest no longer lists are
forgotten, and those that are new to it are read. Nothing here changes a part.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from etl.errors import DatasetError
from etl.fs.folder import Folder
from etl.mahjong.identity import LOG_FORMATS, Identity
from etl.store.ledger.entries import IGNORED, POSTPONED, REFUSED, copy_of
from etl.store.ledger.index import COUNTED, ERROR_COLUMNS, NO_KEY, STORE_GAME, Ledger
from etl.store.manifest import Manifest, Part, number_of

if TYPE_CHECKING:
    import pyarrow as pa

_UNPLACED = -1  # the part of what the first release's ledger held, until it has been found
_UNKNOWN = ("", "", "", None, 0)


def takes_any_format(manifest: Manifest) -> bool:
    return "play_id" in manifest.columns["games"]


def catch_up(ledger: Ledger, folder: Folder, manifest: Manifest, afresh: bool = False) -> None:
    """With `afresh`, what the ledger holds is of a dataset that is gone."""
    _take_over_first_layout(ledger)
    if afresh:
        ledger.reset()
    ledger.any_format = takes_any_format(manifest)
    filters = {name: value for name, value in manifest.options.items() if name != "tables"}
    if ledger.get("filters", filters) != filters:
        ledger.db.execute("DELETE FROM done")
    ledger.set("filters", filters)
    reader = [import_module("etl").__version__, ledger.any_format]
    if ledger.get("reader") != reader:  # this one may read what the last one could not
        _forget_inputs(ledger, REFUSED, IGNORED, POSTPONED)
        ledger.set("reader", reader)
    _catch_up_on_games(ledger, folder, manifest)
    _catch_up_on_refusals(ledger, folder, manifest)


def mark_indexed(ledger: Ledger, added: Iterable[Part], dropped: Iterable[str]) -> None:
    ledger.db.executemany("DELETE FROM indexed WHERE path = ?", ((path,) for path in dropped))
    rows = (
        (part.path, number_of(part.path.partition("/")[2]), _mark(part))
        for part in added
        if part.path.startswith(("games/", "errors/"))
    )
    ledger.db.executemany("REPLACE INTO indexed VALUES (?, ?, ?)", rows)


def note_new_hashes(ledger: Ledger, games: Iterable[Identity]) -> None:
    """What an upgrade has worked out, so that catching up need not read the events again."""
    copies = (copy_of(game, any_format=True) for game in games)
    query = "UPDATE stored SET play = ?, opening = ? WHERE game_id = ?"
    ledger.db.executemany(query, ((game.play, game.opening, game.game_id) for game in copies))


def _mark(part: Part) -> str:
    return part.checksum.whole if part.checksum else str(part.rows)


def _compare(ledger: Ledger, manifest: Manifest, table: str) -> tuple[list[int], list[str]]:
    """Notes the listed parts as indexed. Returns the numbers of the stale, and the new names."""
    query = "SELECT path, part, mark FROM indexed WHERE path LIKE ?"
    indexed = ledger.db.execute(query, (f"{table}/%",)).fetchall()
    listed = {part.path: part for part in manifest.parts_of(table) if part.rows}
    sound = {path for path, _, mark in indexed if path in listed and _mark(listed[path]) == mark}
    stale = {path: number for path, number, _ in indexed if path not in sound}
    new = [part for path, part in listed.items() if path not in sound]
    mark_indexed(ledger, new, stale)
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
    _take_out(ledger, "stored", stale, "game_id")
    for name in new:
        _index_games(ledger, folder, manifest, name)
    lost = """SELECT 1 FROM former AS old WHERE NOT EXISTS (SELECT 1 FROM stored AS new
        WHERE (new.game_id = old.game_id OR new.opening = old.opening)
        AND (-new.complete, -new.rounds, new.format_rank)
            <= (-old.complete, -old.rounds, old.format_rank))"""
    if ledger.db.execute(lost).fetchone():  # any input may be a copy of a game that is gone
        ledger.db.execute("DELETE FROM done")


def _index_games(ledger: Ledger, folder: Folder, manifest: Manifest, name: str) -> None:
    from etl.store.files.parts import read_table

    number, read = number_of(name), cache(lambda table: read_table(folder, manifest, table, name))
    with_openings = cache(lambda: identities_in(read, manifest))
    for place, listed in enumerate(_listed_identities(read("games"))):
        game = copy_of(listed, ledger.any_format)
        query = "SELECT play, opening, source, key, first_part FROM former WHERE game_id = ?"
        former = ledger.db.execute(query, (game.game_id,)).fetchone()
        play, opening, source, key, first_part = former or _UNKNOWN
        if play != game.play:
            opening = copy_of(with_openings()[place], ledger.any_format).opening
        if source != game.source:
            key, first_part = None, number
        ledger.db.execute(STORE_GAME, (*game._replace(opening=opening), key, number, first_part))


def identities_in(read: Callable[[str], "pa.Table"], manifest: Manifest) -> list[Identity]:
    """Of the games of a part, whose tables `read` gives. Only the events tell their openings."""
    from etl.tables.played import REPLAY_TABLES
    from etl.tables.stored_games import stored_identities

    if manifest.parts.keys() >= set(REPLAY_TABLES):
        tables = {table: read(table) for table in REPLAY_TABLES}
        with suppress(DatasetError):  # in format 1, damage can show only here
            return stored_identities(tables)
    return _listed_identities(read("games"))


def _listed_identities(games: "pa.Table") -> list[Identity]:
    """As far as `games` tells them. The hash of a whole game stands for that of its opening."""
    return [
        Identity(
            *(row["game_id"], row["fingerprint"], row["fingerprint"], row["source"]),
            *(row["complete"], row["num_rounds"], row.get("play_id", ""), row.get("play_id", "")),
            row.get("log_format", LOG_FORMATS[0]),
        )
        for row in games.to_pylist()
    ]


def _catch_up_on_refusals(ledger: Ledger, folder: Folder, manifest: Manifest) -> None:
    stale, new = _compare(ledger, manifest, "errors")
    _take_out(ledger, "refusals", stale, "source")
    for name in new:
        from etl.store.files.parts import read_table

        for row in read_table(folder, manifest, "errors", name).to_pylist():
            query = "SELECT rowid, key FROM former WHERE source = ?"
            former = ledger.db.execute(query, (row["source"],)).fetchone()
            if former:
                ledger.db.execute("DELETE FROM former WHERE rowid = ?", former[:1])
            key = former[1] if former else NO_KEY + row["source"]
            values = (key, number_of(name), *map(row.get, ERROR_COLUMNS))
            ledger.db.execute("INSERT INTO refusals VALUES (?,?,?,?,?,?,?,?)", values)
    if ledger.db.execute("SELECT 1 FROM former").fetchone():
        _forget_inputs(ledger, REFUSED)


def _forget_inputs(ledger: Ledger, *outcomes: str) -> None:
    """So that they are read once more. An archive is opened again if it holds one of them."""
    matches = " OR ".join(f"member.{outcome} > 0" for outcome in outcomes)
    ledger.db.execute(
        f"""DELETE FROM done WHERE is_archive AND EXISTS (SELECT 1 FROM done AS member
        WHERE member.key BETWEEN done.key || '/' AND done.key || '0' AND ({matches}))"""
    )
    ledger.db.execute(f"DELETE FROM done AS member WHERE {matches}")


def _take_over_first_layout(ledger: Ledger) -> None:
    """Keep what the first release's ledger knew of the inputs, so that they are not read again."""
    db = ledger.db
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'inputs'").fetchone():
        return
    options = ledger.get("options")
    ledger.reset()
    if options is not None:
        ledger.set("filters", {name: value for name, value in options.items() if name != "tables"})
    counts = ", ".join(f"outcome = '{outcome}'" for outcome in COUNTED)
    db.execute(f"INSERT INTO done SELECT key, stamp, is_archive, {counts} FROM inputs")
    db.execute(
        f"""INSERT INTO stored SELECT game_id, fingerprint, opening, complete, rounds, 0, source,
        0, key, {_UNPLACED}, 0 FROM games"""
    )
    db.execute(
        f"INSERT INTO refusals SELECT key, {_UNPLACED}, {', '.join(ERROR_COLUMNS)} FROM errors"
    )
    for table in ("inputs", "games", "errors", "parts"):
        db.execute(f"DROP TABLE {table}")
