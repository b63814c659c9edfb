"""A file of many games is read as an archive of them."""

import gzip
import tracemalloc

import pytest

import etl
from etl.cli import main
from etl.sources import containers
from etl.sources.log import MAX_LOG_BYTES
from etl.sources.scan import Scanner, resolve_inputs
from tests.logs import convert, made_up_id
from tests.sources.packing import FILES, save, scanned, tarred, zipped, zstd


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """The mjai text of each log."""
    folder = tmp_path_factory.mktemp("mjai")
    assert (
        main(["export", "mjai", str(save(folder / "logs", FILES)), "-o", str(folder / "mjai")]) == 0
    )
    return [path.read_bytes() for path in sorted((folder / "mjai").iterdir())]


def test_each_game_is_converted_by_itself_and_a_longer_file_adds_the_rest(games, tmp_path):
    name, out = f"{made_up_id()}.jsonl", tmp_path / "out"  # the id cannot be that of them all
    logs = save(tmp_path / "logs", {name: games[0] + games[1][:3000] + b"\n" + games[2]})
    assert convert(logs, out) == {"converted": 2, "refused": 1}
    assert etl.load(out, "errors")["source"].tolist() == [f"logs/{name}/2"]
    assert convert(logs, out) == {"already_done": 2, "refused": 1}
    assert convert(save(logs, {name: b"".join(games)}), out) == {"converted": 4, "already_done": 2}
    assert sorted(etl.load(out, "games")["source"]) == [f"logs/{name}/{n}" for n in range(1, 7)]


@pytest.mark.parametrize(
    "pack",
    [
        b"".join,
        lambda games: zstd(b"".join(games)),
        lambda games: b"".join(map(gzip.compress, games)),
        lambda games: zipped({"b": tarred({"c": zipped({"d": b"".join(games)})})}),
    ],
)
def test_the_games_are_found_in_any_container(games, tmp_path, pack):
    logs, faults = scanned(save(tmp_path, {"a": pack(games)}))
    assert (list(logs.values()), faults) == (games, [])


def test_a_file_of_one_game_keeps_its_name(games, tmp_path):
    save(tmp_path, {"a": gzip.compress(games[0])})
    assert scanned(tmp_path) == ({f"{tmp_path.name}/a": games[0]}, [])


def test_damage_is_reported_and_changes_no_game(games, tmp_path):
    whole = gzip.compress(b"".join(games), compresslevel=0)
    logs, [fault] = scanned(save(tmp_path, {"a": whole[: whole.index(games[3][:500]) + 900]}))
    assert list(logs.values()) == games[:3] and "its first 3 games" in fault
    logs, [fault] = scanned(save(tmp_path, {"a": whole.replace(b'"1m"', b'"3m"', 1)}))
    assert not logs and "none was used" in fault
    joined = gzip.compress(games[0]) + b"?" + gzip.compress(games[1])[1:]
    assert scanned(save(tmp_path, {"a": joined})) == (
        {},
        ["something else follows the compressed data"],
    )


def test_the_size_limit_is_for_each_game_and_memory_stays_flat(games, tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "KEPT_BYTES", 1 << 20)
    many, huge = zstd(b"".join(games)) * 300, games[0] + b" \n" * MAX_LOG_BYTES
    save(tmp_path, {"a": many + zstd(huge) + many})
    tracemalloc.start()
    try:
        *logs, end = (
            len(item.reader.read()) if hasattr(item, "reader") else item
            for item in Scanner().scan(resolve_inputs(tmp_path))
        )
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    sizes = list(map(len, games)) * 300
    assert logs == [*sizes, MAX_LOG_BYTES + 1, *sizes] and end.damage is None
    assert peak < 10 * MAX_LOG_BYTES < sum(logs) / 2
