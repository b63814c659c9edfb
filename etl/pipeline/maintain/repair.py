"""`check --repair`: make a whole dataset of what is left of one. It deletes no game.

Parts that the manifest lacks are listed again, and a damaged file is made again from the events.
Where that fails, the whole part must be set aside, which takes the user's consent.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import pyarrow as pa

from etl.errors import DatasetError
from etl.fs.folder import STAGING, Folder
from etl.pipeline.maintain import salvage
from etl.pipeline.maintain.check import damaged_parts
from etl.pipeline.maintain.rescoring import RESCORED, rescored_games
from etl.pipeline.maintain.rewriting import NOT_REPLAYED, Files, can_replay, tables_of
from etl.pipeline.maintain.upgrade import upgrade
from etl.store.copies import KeptCopies
from etl.store.files.parts import DamagedPartError, read_part
from etl.store.ledger.catching_up import stored_copies
from etl.store.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    Manifest,
    NoManifestError,
    Part,
    number_of,
    recover_manifest,
    stale_copies,
)
from etl.store.write import claim
from etl.store.write.transaction import Transaction, orphans_of_a_stop
from etl.tables.schema import schema_of
from etl.tables.stored_games import SOURCE_TABLES, stored_games

# Every game has rows in these, so a part without such a file has lost it.
_NEVER_EMPTY = {"games", "players", "rounds", "player_rounds", "turns", "events"}


def repair(folder: Folder, allow_loss: bool = False) -> list[str]:
    """Returns what it did, a line each. The ledger catches up in the next run.

    Raises DatasetError, and changes nothing, if games would leave and that is not allowed.
    """
    if not claim.parts_in(folder):
        recover_manifest(folder)  # which says that it is no dataset, if it is none
    with claim.claimed(folder) as confirm:
        files = claim.files_in_tables(folder)
        parts = list(filter(claim.number_in, files))
        manifest, done = _manifest_to_mend(folder, parts)
        orphans, unknown = claim.sort_unlisted(folder, manifest, parts)
        manifest.next_part = max(manifest.next_part, claim.number_after(parts))
        mender = _Mender(Transaction(folder, manifest, confirm), done)
        is_staging_new = folder.make(STAGING)
        try:
            lost = mender.mend(unknown, damaged_parts(folder, manifest))
            if lost and not allow_loss:
                raise _refusal(folder, lost, mender.causes_of_loss)
        except BaseException:
            mender.transaction.abandon()
            if is_staging_new:  # or else it has the journal of a stopped run
                folder.clear(STAGING)
            raise
        strays = [path for path in files if not claim.number_in(path)]
        done += [f"moved {path} to {claim.SET_ASIDE}, since it is no part" for path in strays]
        done += [f"removed {len(orphans):,} files that a stopped run had left"] if orphans else []
        folder.remove(orphans)
        claim.set_aside(folder, [path for path in (*mender.set_aside, *strays) if path in files])
        has_new_files = bool(done) and bool(mender.transaction.commit())
        folder.clear(STAGING)
    if has_new_files and manifest.format_version < FORMAT_VERSION:
        upgrade(str(folder), quiet=True)
        done.append(f"upgraded it to format version {FORMAT_VERSION}, like the files made again")
    return done


def _refusal(folder: Folder, games: int, causes: list[str]) -> DatasetError:
    return DatasetError(
        f"{games:,} game{'s' * (games != 1)} would leave {folder}, so nothing was changed. These "
        f"files cannot be made again: {'; '.join(causes[:5])}{'; ...' * (len(causes) > 5)}. Put "
        f"good copies back, or add --allow-loss, which moves their parts to {claim.SET_ASIDE}, and "
        "then convert the logs again."
    )


def _manifest_to_mend(folder: Folder, paths: list[str]) -> tuple[Manifest, list[str]]:
    with suppress(NoManifestError):
        manifest = recover_manifest(folder)
        stored = [f"games/{name}" for name in manifest.parts["games"]]
        unknown = claim.sort_unlisted(folder, manifest, paths)[1]
        has_others = any(path.startswith("games/") for path in unknown)
        # One from the other side of an upgrade or an overwrite lists none of the parts.
        if not has_others or not set(stored).isdisjoint(paths):
            return manifest, [f"wrote {name} again" for name in stale_copies(folder, manifest)]
    note = f"made a new {MANIFEST} from the parts; the next `convert` sets its filters"
    return salvage.guess_manifest(folder, {*paths} - orphans_of_a_stop(folder)), [note]


class _Mender:
    """It only prepares a transaction, and touches no file of the dataset."""

    def __init__(self, transaction: Transaction, done: list[str]) -> None:
        self.transaction, self._done = transaction, done
        self._folder, self._manifest = transaction.folder, transaction.manifest
        self.set_aside: list[str] = []
        self.causes_of_loss: list[str] = []
        self._leaving: set[str] = set()  # the ids of the games in parts that are set aside
        self._unnamed = 0  # how many more, of which no file can be read

    def mend(self, unknown: list[str], damaged: dict[str, str]) -> int:
        """Returns how many games leave the dataset."""
        listed = self._count_games()
        damaged = damaged | self._list_again(unknown)
        relisted = self._count_games() - listed
        for name, tables in salvage.by_name(damaged).items():
            causes = "; ".join(f"{table}/{name}: {damaged[f'{table}/{name}']}" for table in tables)
            self._done.append(f"{causes}; {self._mend_part(name, tables, causes)}")
        conflicts = self._drop_duplicates() if unknown else 0
        for name in self._manifest.filled("games") if self._leaving else ():
            self._leaving -= self._ids_in("games", self.transaction.files_of(name)["games"])
        # An old manifest lists parts that are gone because newer ones replaced them.
        return len(self._leaving) + max(self._unnamed - relisted, 0) + conflicts

    def _count_games(self) -> int:
        return sum(self._manifest.parts["games"].values())

    def _list_again(self, paths: list[str]) -> dict[str, str]:
        """Returns what is wrong with those that cannot be listed, by path."""
        damaged = {}
        for name, tables in reversed(salvage.by_name(paths).items()):
            for table in tables:
                try:
                    file = salvage.examine(self._folder, self._manifest, table, name)
                except DamagedPartError as error:
                    damaged[f"{table}/{name}"] = error.cause
                    continue
                if file.rows or not self._manifest.parts[table]:
                    self._manifest.add(table, name, file)
                else:
                    self.transaction.dropped.append(file.path)
            files = self._manifest.files_of(name)
            if any(file.rows for file in files.values()):
                for table in _NEVER_EMPTY & self._manifest.parts.keys() - {*tables, *files}:
                    damaged[f"{table}/{name}"] = "it is missing"
                if "games" in files:
                    self._done.append(f"listed {name} again, with {files['games'].rows:,} games")
        if paths and not self._done:
            self._done.append("listed the files that the manifest lacked")
        return damaged

    def _mend_part(self, name: str, damaged: list[str], causes: str) -> str:
        """Returns what became of it."""
        before = self._manifest.files_of(name)
        for table in damaged:
            self._set_aside(table, name)
        rest = self._manifest.files_of(name)
        games = before["games"].rows if "games" in before else 0
        lost = [table for table in damaged if table not in NOT_REPLAYED]
        if rest and "walls" in damaged:
            self._done.append(
                f"the games of {name} have no walls until you convert their logs again"
            )
        if "games" in damaged and not (rest or games):  # an unlisted part of another layout
            self._leaving |= salvage.ids_in(self._folder, "games", name)
            self.causes_of_loss.append(causes)
        if not lost or not (rest or games):
            return "no longer listed"
        if "games" in rest and self._remake(name, lost, before):
            return "made again from the events"
        self.causes_of_loss.append(causes)
        if rest:
            table = min(rest, key=lambda table: (table not in _NEVER_EMPTY, rest[table].rows))
            games = len(ids := self._ids_in(table, rest[table]))
            self._leaving |= ids
        else:
            self._unnamed += games
        for table in rest:
            self._set_aside(table, name)
        return (
            f"the part is now in {claim.SET_ASIDE}; convert the logs of its {games:,} games again"
        )

    def _remake(self, name: str, lost: list[str], before: Files) -> bool:
        """The part gets a new name, so that no file ever changes under its old one."""
        manifest, staging = self._manifest, self.transaction.staging
        if not can_replay(manifest) or not {*lost} & {*SOURCE_TABLES} <= {*RESCORED}:
            return False
        if not manifest.parts.keys() >= {*lost}:
            return False
        stored = {table: self._read(name, table) for table in manifest.parts if table != "errors"}
        rescored = {*lost} & {*RESCORED}
        try:
            games = rescored_games(stored, rescored) if rescored else stored_games(stored)
            made, _ = tables_of(games, list(manifest.parts))
        except DatasetError:
            return False
        remade = staging.write_tables({table: made[table] for table in lost})
        if rescored and not _agrees_with_the_logs(made, remade, stored, before):
            self._folder.remove(file.path for file in remade.values())
            return False
        rest = staging.write_tables({t: rows for t, rows in stored.items() if t not in lost})
        self.transaction.drop_part(name)
        self.transaction.add(self.transaction.new_number(), rest | remade)
        return True

    def _drop_duplicates(self) -> int:
        """A run that replaced a game had written the rest of its part again, under a new name.

        Returns how many games leave because another game has their id.
        """
        names = sorted(self._manifest.filled("games"), key=lambda name: -(number_of(name) or 0))
        parts = [stored_copies(partial(self._read, name), self._manifest) for name in names]
        copies = [copy._replace(is_from_earlier_run=True) for part in parts for copy in part]
        kept = KeptCopies(are_all_whole=all(copy.complete for copy in copies))
        verdicts, ids, _ = kept.add_all(copies)
        conflicts, end = 0, 0
        for name, part in zip(names, parts, strict=True):
            own = slice(end, end := end + len(part))
            pairs = zip(part, ids[own], strict=True)
            if not (new_ids := {copy.game_id: new for copy, new in pairs if new != copy.game_id}):
                continue
            changed = self.transaction.staging.change_games(
                (self.transaction.files_of(name), new_ids)
            )
            if count := sum(verdict.conflict is not None for verdict in verdicts[own]):
                conflicts += count
                self.causes_of_loss.append(f"games/{name}: newer games have the ids of {count:,}")
                for table in self._manifest.files_of(name):
                    self._set_aside(table, name)
            self.transaction.drop_part(name)
            self.transaction.add(self.transaction.new_number(), changed)
            self._done.append(f"took {len(new_ids):,} duplicate games out of {name}")
        return conflicts

    def _set_aside(self, table: str, name: str) -> None:
        if name in self._manifest.parts.get(table, ()):
            self._manifest.remove(table, name)
            self.transaction.added.pop(f"{table}/{name}", None)
        self.set_aside.append(f"{table}/{name}")

    def _read(self, name: str, table: str) -> pa.Table:
        columns = self._manifest.columns[table]
        if file := self.transaction.files_of(name).get(table):
            return read_part(self._folder, table, file, columns)
        return schema_of(table, tuple(columns)).empty_table()

    def _ids_in(self, table: str, file: Part) -> set[str]:
        ids = read_part(self._folder, table, file, ["game_id"])["game_id"]
        return set(ids.cast(pa.string()).unique().to_pylist())


def _agrees_with_the_logs(
    made: Mapping[str, pa.Table], remade: Files, stored: Mapping[str, pa.Table], before: Files
) -> bool:
    """Whether our own scoring has given what the lost files held, as far as anything shows it."""

    def agree(table: str, columns: list[str]) -> bool:
        return all(made[table][name].equals(stored[table][name]) for name in columns)

    rescored = [table for table in RESCORED if table in remade and table in before]
    if rescored and all(remade[table].checksum == before[table].checksum for table in rescored):
        return True
    if any(remade[table].rows != before[table].rows for table in rescored):
        return False
    if "wins" in remade:
        # An mjlog of a ranked game has our figures, unless it paid something else.
        games = made["games"]
        is_usual = (
            set(games["log_format"].to_pylist()) == {"mjlog"} and not games["room"].null_count
        )
        return is_usual and agree("player_rounds", ["score_delta"])
    return agree("wins", ["han", "dora", "ura", "red", "verified"])
