"""`check --repair`: make a whole dataset of what is left of one. It deletes no game.

Parts that the manifest lacks are listed again. A damaged file is made again from the events if
it can be; if not, its whole part is moved out of the way, so that every other game loads.
"""

from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial

from etl.errors import DatasetError
from etl.fs.folder import STAGING, Folder
from etl.pipeline.maintain import salvage
from etl.pipeline.maintain.check import damaged_parts
from etl.pipeline.maintain.upgrade import NOT_REPLAYED, replay
from etl.store.files.parts import DamagedPartError, read_part, read_table
from etl.store.ledger.catching_up import identities_in, takes_any_format
from etl.store.ledger.entries import CONVERTED, Entry
from etl.store.ledger.index import Ledger
from etl.store.manifest import (
    MANIFEST,
    Manifest,
    NoManifestError,
    number_of,
    recover_manifest,
    stale_copies,
)
from etl.store.write import claim
from etl.store.write.draft import Draft
from etl.store.write.staging import Staging
from etl.tables.stored_games import SOURCE_TABLES

# Every game has rows in these, so a part without such a file has lost it.
_NEVER_EMPTY = ("games", "players", "rounds", "player_rounds", "events")


def repair(folder: Folder) -> list[str]:
    """Returns what it did, a line each. The ledger catches up in the next run."""
    if not claim.parts_in(folder):
        recover_manifest(folder)  # which says that it is no dataset, if it is none
    with claim.claimed(folder) as confirm:
        sizes = claim.parts_in(folder)
        manifest, done = _manifest_to_mend(folder, sizes)
        left_over, unknown = claim.sort_unlisted(folder, manifest, sizes)
        folder.remove(left_over)
        folder.clear(STAGING)
        folder.make(STAGING)
        manifest.next_part = max([manifest.next_part, *(claim.number_in(p) + 1 for p in sizes)])
        mender = _Mender(Draft(folder, manifest, confirm), done)
        damaged = damaged_parts(folder, manifest) | mender.list_again(unknown)
        mender.mend(damaged, may_be_replaced=bool(unknown))
        if unknown:
            mender.drop_older_copies()
        if done:
            claim.set_aside(folder, [path for path in mender.set_aside if path in sizes])
            mender.draft.publish()
        folder.clear(STAGING)
    return done


def _manifest_to_mend(folder: Folder, paths: Iterable[str]) -> tuple[Manifest, list[str]]:
    with suppress(NoManifestError):
        manifest = recover_manifest(folder)
        stored = [f"games/{name}" for name in manifest.parts["games"]]
        unknown = claim.sort_unlisted(folder, manifest, paths)[1]
        has_others = any(path.startswith("games/") for path in unknown)
        # One from the other side of an upgrade or an overwrite lists none of the parts.
        if not has_others or not set(stored).isdisjoint(paths):
            return manifest, [f"wrote {name} again" for name in stale_copies(folder, manifest)]
    note = f"made a new {MANIFEST} from the parts; the next `convert` sets its filters"
    return salvage.guess_manifest(folder, paths), [note]


class _Mender:
    def __init__(self, draft: Draft, done: list[str]) -> None:
        self.draft, self.set_aside = draft, list[str]()
        self._folder, self._manifest, self._done = draft.folder, draft.manifest, done

    def list_again(self, paths: list[str]) -> dict[str, str]:
        """Returns what is wrong with those that cannot be listed, by path."""
        damaged = {}
        for name, tables in reversed(salvage.by_name(paths).items()):
            for table in tables:
                try:
                    file = salvage.examine(self._folder, self._manifest, table, name)
                except DamagedPartError as error:
                    damaged[f"{table}/{name}"] = error.cause
                    continue
                if file.rows:
                    self.draft.enlist(table, name, file)
                else:
                    self.draft.dropped.append(file.path)
            if files := self._manifest.files_of(name):
                for table in {*_NEVER_EMPTY, "turns"} & self._manifest.parts.keys() - {*tables}:
                    damaged[f"{table}/{name}"] = "it is missing"
                if "games" in files:
                    self._done.append(f"listed {name} again, with {files['games'].rows:,} games")
        if paths and not self._done:
            self._done.append("listed the files that the manifest lacked")
        return damaged

    def mend(self, damaged: dict[str, str], may_be_replaced: bool) -> None:
        """`may_be_replaced`: the manifest was an old one, so it may list parts that are gone."""
        for name, tables in salvage.by_name(damaged).items():
            causes = "; ".join(f"{table}/{name}: {damaged[f'{table}/{name}']}" for table in tables)
            games = self._manifest.parts["games"].get(name)
            for table in tables:
                self._set_aside(table, name)
            remade = [table for table in tables if table not in NOT_REPLAYED]
            if games and remade and self._remake(name, remade):
                outcome = "made again from the events"
            elif remade and (rest := self._manifest.files_of(name)):
                for table in rest:
                    self._set_aside(table, name)
                outcome = f"the rest of the part is now in {claim.SET_ASIDE}"
                if games:
                    outcome += f"; convert the logs of its {games:,} games again"
            else:
                outcome = "no longer listed"
                if games and remade and not may_be_replaced:
                    outcome += f"; convert the logs of its {games:,} games again"
            self._done.append(f"{causes}; {outcome}")

    def drop_older_copies(self) -> None:
        """A run that replaced a game had written the rest of its part again, under a new name."""
        names = sorted(self._manifest.filled("games"), key=lambda name: number_of(name) or 0)
        with closing(Ledger("")) as ledger:  # a temporary one
            ledger.any_format = takes_any_format(self._manifest)
            ledger.rivals.may_replace_earlier_runs = False
            for run, name in enumerate(reversed(names), 1):
                games = identities_in(partial(self.draft.read, name=name), self._manifest)
                ledger.start_run(run)
                kept = ledger.record([Entry("", "", CONVERTED, game) for game in games], run).kept
                ledger.finish_run()
                if older := [g.game_id for g, stays in zip(games, kept, strict=True) if not stays]:
                    self.draft.change_games(name, dict.fromkeys(older))
                    self._done.append(f"took {len(older):,} older copies of games out of {name}")

    def _set_aside(self, table: str, name: str) -> None:
        if name in self._manifest.parts.get(table, ()):
            self.draft.unlist(table, name)
        self.set_aside.append(f"{table}/{name}")

    def _remake(self, name: str, tables: list[str]) -> bool:
        """The part gets a new name, so that no file ever changes under its old one."""
        manifest, folder = self._manifest, self._folder
        if not manifest.parts.keys() - set(tables) >= set(SOURCE_TABLES):
            return False
        if not manifest.parts.keys() >= set(tables):
            return False
        try:
            stored = {table: read_table(folder, manifest, table, name) for table in SOURCE_TABLES}
            made, _ = replay(stored, list(manifest.parts))
        except DatasetError:
            return False
        write = Staging.of(folder, manifest).write_table
        files = {table: write(table, made[table]) for table in tables if len(made[table])}
        for table, file in manifest.files_of(name).items():
            files[table] = write(table, read_part(folder, table, file, manifest.columns[table]))
            self.draft.drop(table, name)
        self.draft.add(self.draft.new_number(), files)
        return True
