"""Random sequences of runs and slips. After each step, every stored game is still there once."""

import os
import random
import shutil
from contextlib import nullcontext

import pytest

import etl
from etl.pipeline.maintain.upgrade import upgrade
from etl.store.manifest import read_manifest
from tests.datasets.make import DATASETS
from tests.logs import SAMPLES, convert, made_up_id, write_logs
from tests.paths import THOROUGH
from tests.store.slips import command, cut, flip_a_bit, killed_after, parts_of

SEQUENCES, STEPS = (60, 12) if THOROUGH else (3, 10)
LEDGER, MANIFEST, BACKUP = "_ledger.sqlite", "_manifest.json", "_manifest.backup"
TARGETS = [[LEDGER], [MANIFEST], [LEDGER, MANIFEST], [MANIFEST, BACKUP], [LEDGER, MANIFEST, BACKUP]]


def first_deals(dataset):
    """Each game's first deal, which tells it from others whether it is whole or not."""
    where = {"round_index": 0, "seat": 0}
    return etl.load(dataset, "player_rounds", ["start_hand", "complete"], where=where)


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    """Logs, each with its first deal. Copies with ids and cut copies make runs replace games."""
    folder, games = tmp_path_factory.mktemp("logs"), SAMPLES[1:6]
    write_logs(folder, games, "b{}.xml")
    write_logs(folder, [log[: log.rindex("<INIT")] for log in games[:3]], "a{}.xml")
    for number, log in enumerate(games[2:]):
        write_logs(folder, [log], f"c-{made_up_id(number + 1)}.xml")
    deals = {}
    for path in sorted(folder.iterdir()):
        rows = etl.read(path, "player_rounds", ["start_hand"], keep_partial=True)
        deals[path] = rows["start_hand"][0]
    return deals | {write_logs(folder, ["<mjloggm"], "bad.xml") / "bad.xml": None}


class User:
    """Does what each error says, and knows which games must be there."""

    def __init__(self, out, pool, rng):
        self.out, self.pool, self.rng = out, pool, rng
        self.stored = dict(first_deals(out).itertuples(index=False))
        self.tables = etl.Dataset(out).tables
        self.earlier = [self._bookkeeping()]

    def step(self):
        kill = killed_after(self.rng.randrange(60)) if self.rng.random() < 0.4 else nullcontext([])
        action = self.rng.choice(
            [*[self.convert] * 4, self.upgrade, self.overwrite, *[self.slip] * 4]
        )
        action(kill)
        self.earlier.append(self._bookkeeping())

    def convert(self, kill, overwrite=False):
        logs = self.rng.sample(list(self.pool), 4)
        brought = {self.pool[log] for log in logs} - {None}
        options = {"tables": self.tables, "keep_partial": True, "overwrite": overwrite}
        finished = self._run(kill, lambda: convert(logs, self.out, **options))
        found = self._found()
        if overwrite and (finished or found != self.stored):
            assert found.keys() == brought
        else:
            self._require_stored(found)
            assert not finished or found.keys() == self.stored.keys() | brought
        self.stored = found

    def overwrite(self, kill):
        self.convert(kill, overwrite=True)

    def upgrade(self, kill):
        self._run(kill, lambda: upgrade(self.out, workers=1, quiet=True))
        assert self._found() == self.stored

    def slip(self, kill):
        how, older = (
            self.rng.choice(["lose", "flip", "cut", "older"]),
            self.rng.choice(self.earlier),
        )
        targets = self.rng.choice(TARGETS)
        for name in targets:
            path = self.out / name
            if how == "older" and name in older:
                path.write_bytes(older[name])
            elif how in ("lose", "older"):
                path.unlink(missing_ok=True)
            elif path.exists() and path.stat().st_size > 2:
                (flip_a_bit if how == "flip" else cut)(path, self.rng)
        # With both copies of the manifest put back, only a writer or `check` can tell.
        if how == "older" and MANIFEST in targets and command("check", self.out) == 1:
            self._repair()
        if self.rng.random() < 0.5:
            found = self._found()
            self._require_stored(found)
            self.stored = found

    def _run(self, kill, run):
        with kill as kills:
            try:
                run()
            except etl.DatasetError as error:
                self._follow(error)
                run()
        if not kills:
            listed = read_manifest(self.out).parts
            assert parts_of(self.out).keys() == {
                os.path.join(t, n) for t in listed for n in listed[t]
            }
        return not kills

    def _found(self):
        try:
            deals = first_deals(self.out)
        except etl.DatasetError as error:
            self._follow(error)
            deals = first_deals(self.out)
        assert deals["start_hand"].is_unique
        assert len(deals) == len(etl.load(self.out, "games", ["game_id"]))
        return dict(deals.itertuples(index=False))

    def _require_stored(self, found):
        for deal, is_complete in self.stored.items():
            assert found[deal] >= is_complete

    def _follow(self, error):
        assert "--repair" in str(error)
        if f"delete its {MANIFEST}" in str(error):
            (self.out / MANIFEST).unlink()
        self._repair()

    def _repair(self):
        assert command("check", self.out, "--repair") == 0

    def _bookkeeping(self):
        paths = [self.out / name for name in (LEDGER, MANIFEST, BACKUP)]
        return {path.name: path.read_bytes() for path in paths if path.exists()}


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_every_stored_game_stays_once(seed, pool, tmp_path, monkeypatch):
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", 3)
    out = tmp_path / "data"
    if seed % 3:
        convert(list(pool)[:4], out, keep_partial=True)
    else:
        shutil.copytree(DATASETS / "v1-parquet", out)
    user = User(out, pool, random.Random(seed))
    for _ in range(STEPS):
        try:
            user.step()
        except etl.DatasetError as error:  # of `check`, which has no manifest to go by
            user._follow(error)
    user.convert(nullcontext([]))
    assert command("check", out) == 0
