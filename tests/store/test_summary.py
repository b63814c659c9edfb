"""The manifest sums up each part, and never rules out a part that holds a game."""

from collections import Counter

import pyarrow as pa
import pytest

import etl
from etl.store.manifest import MANIFEST, NoManifestError, Part, empty_manifest, read_manifest
from etl.store.summary import GameKind, summary_of_file
from tests.logs import FOUR, SAMPLES, THREE, Tables, convert, made_up_id, write_logs


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("summary")
    write_logs(root / "logs", [SAMPLES[1], FOUR[:3000]])
    write_logs(root / "logs", [THREE], made_up_id(1, "2020010100") + ".xml")
    write_logs(root / "logs", [FOUR], made_up_id(2, "2021063023") + ".xml")
    convert(root / "logs", root / "out")
    return root / "out"


def test_a_summary_says_what_its_part_holds(folder):
    manifest, games = read_manifest(folder), etl.load(folder, "games")
    [name], [errors] = manifest.filled("games"), manifest.filled("errors")
    summary, ids = manifest.summary(name), sorted(games["game_id"])
    assert summary[:6] == (ids[0], ids[-1], "2020-01-01", "2021-06-30", 1, 1)
    kinds = games[list(GameKind._fields)].astype(object)
    assert summary.counts() == Counter(map(tuple, kinds.where(kinds.notna(), None).to_numpy()))
    assert manifest.refusals(errors) == {"truncated": 1}
    for id_ in [*games["game_id"], *games["fingerprint"]]:
        assert manifest.parts_that_may_hold([id_]) == [name]


def test_one_game_is_found_in_few_parts_whatever_the_order():
    parts, size = 40, 200
    manifest = empty_manifest({"format": "parquet", "tables": ["games", "errors"]})
    games = Tables(FOUR).arrow["games"].take([0] * size).drop_columns(["game_id", "fingerprint"])
    for part in range(parts):
        numbers = range(part, parts * size, parts)  # so that every part spans all the ids
        rows = games.append_column("game_id", pa.array(map(made_up_id, numbers)))
        rows = rows.append_column("fingerprint", pa.array(f"fp-{n:032x}" for n in numbers))
        manifest.add("games", str(part), Part("", size, None, summary_of_file("games", rows)))
    found = 0
    for number in range(0, parts * size, 27):
        for id_ in (made_up_id(number), f"fp-{number:032x}"):
            names = manifest.parts_that_may_hold([id_])
            assert str(number % parts) in names
            found += len(names) - 1
    assert found < 0.015 * parts * 2 * (parts * size // 27)
    assert manifest.parts_that_may_hold([]) == []


def test_a_manifest_may_get_other_line_ends_but_no_other_value(folder, tmp_path):
    text = (folder / MANIFEST).read_bytes()
    (tmp_path / MANIFEST).write_bytes(text.replace(b"\n", b"\r\n"))
    assert read_manifest(tmp_path) == read_manifest(folder)
    (tmp_path / MANIFEST).write_bytes(text.replace(b"2020-01-01", b"2020-01-02"))
    with pytest.raises(NoManifestError, match="checksum"):
        read_manifest(tmp_path)
