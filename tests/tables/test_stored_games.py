"""Stored tables give their games back, with all that their logs said and all that they did not."""

from pathlib import Path

from etl.tables.builder import TableBuilder
from etl.tables.names import DEFAULT_TABLES
from etl.tables.stored_games import stored_games
from tests.formats.other import as_mjai, events_of, lines_of
from tests.logs import SAMPLES, run_in_memory

ODD_GAMES = Path(__file__).parents[1] / "formats" / "odd_games"
MAJSOUL_NAME = "240101-01234567-89ab-cdef-0123-456789abcdef.json"
UNSAID = {"site", "kyoku_first", "final_points", "ura_markers", "uradora_markers", "yakus"}


def bare(log):
    """As mjai that names no site, length or ura indicator."""
    events = events_of(as_mjai(log))
    return lines_of([{key: each[key] for key in each if key not in UNSAID} for each in events])


def assert_comes_back(tables):
    builder = TableBuilder(DEFAULT_TABLES)
    for stored in stored_games(tables):
        builder.add(*stored)
    for table, rows in builder.finish().items():
        for name in rows.column_names:
            assert rows[name].to_pylist() == tables[table][name].to_pylist(), (table, name)


def test_what_is_unknown_stays_unknown():
    logs = [path.read_bytes() for path in sorted(ODD_GAMES.iterdir())] + list(
        map(bare, SAMPLES[::2])
    )
    entries, _ = run_in_memory(logs, keep_partial=True)
    distinct = {e.game.game_id: log for e, log in zip(entries, logs, strict=True) if e.game}
    _, tables = run_in_memory([*distinct.values(), SAMPLES[1]], keep_partial=True)
    unknown = {
        "games": ["length", "site"],
        "players": ["final_points", "disconnected"],
        "wins": ["han", "ura"],
    }
    for table, names in unknown.items():
        for name in names:
            assert 0 < tables[table][name].null_count < len(tables[table]), (table, name)
    assert_comes_back(tables)


def test_a_mahjong_soul_id_gives_a_date_and_a_year_but_no_hour():
    log = (ODD_GAMES / "majsoul-dealer-tsumogiri.jsonl").read_bytes()
    _, tables = run_in_memory([log], MAJSOUL_NAME, keep_partial=True)
    [game] = tables["games"].to_pylist()
    assert (str(game["date"]), game["year"], game["started_at"]) == ("2024-01-01", 2024, None)
    assert_comes_back(tables)
    older = tables | {"games": tables["games"].drop_columns(["date", "year", "split"])}
    assert [stored.game.date for stored in stored_games(older)] == [game["date"]]
