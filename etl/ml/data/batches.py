"""`etl.ml.batches`."""

from collections.abc import Iterator

from etl.encoding.inputs import Batch
from etl.errors import whole_number
from etl.ml.data.feed import Feed
from etl.ml.data.request import Keep, Names, checked_rank
from etl.ml.data.selection import Selection, Source
from etl.store.read.query import Where


def batches(
    dataset: Source,
    split: str = "train",
    *,
    batch_size: int = 1024,
    num_players: int | None = None,
    seed: int = 0,
    epoch: int = 0,
    shuffle: bool = True,
    augment: bool = False,
    where: Where | None = None,
    exclude: Where | None = None,
    kinds: Names | None = None,
    keep: Keep | None = None,
    include: Names = (),
    hidden: Names = (),
    columns: Names = (),
    drop_last: bool = False,
    history: int | None = None,
    start_batch: int = 0,
    rank: int | None = None,
    world_size: int | None = None,
) -> Iterator[Batch]:
    """One epoch of a dataset's decisions, as dicts of numpy arrays with a row for each.

    A model may be shown `obs`, `scalars` and `mask`. The targets are `action`, `tsumogiri`,
    `score_delta`, `placement` and `final_points`. `game`, `round_index`, `event_index`,
    `discard_event_index` and `seat` say where a sample is from.

    dataset: a dataset's folder, or an `etl.Dataset`.
    split: `train`, `valid`, `test` or `all`.
    batch_size: how many rows each batch has, but perhaps the last.
    num_players: 3 or 4; by default both.
    seed, epoch: together they fix the order, the swaps of `augment` and what `keep` keeps.
    shuffle: false gives the order of play.
    augment: swap the suits of each round at random, where the rules allow it.
    where: the acting players to keep, as in `etl.load`: `{"rate": (2000, None)}`.
    exclude: likewise, those to leave out: `{"year": 2023}`.
    kinds: `discard` keeps decisions that ended in one; `riichi`, `chi`, `pon`, `call`, `kan`,
        `kita` and `win` keep those where such an action was legal, taken or not. By default, all.
    keep: the share of a kind to keep, anew in each epoch: `{"discard": 0.1}`. A decision takes
        the highest share of its kinds, and a kind that is not named has 1.
    include: `forced`, `preempted` or `disconnected` decisions too; each adds its flag.
    hidden: more targets: `opponent_shanten`, `opponent_waits`, `opponent_hands`, `wall`.
    columns: more keys: columns of `games`, `players`, `rounds` or `player_rounds` that hold
        numbers, booleans or labels. Labels come as their codes, and null as -1 or NaN.
    drop_last: leave out a last batch that is short.
    history: add the inputs `tokens` and `history_length`: the round's last so many events.
    start_batch: leave out this many batches at the start, to resume an epoch.
    rank, world_size: give only this share of the epoch. All shares have as many batches.

    Raises UsageError for a bad argument, and DatasetError if the dataset lacks a table or, once
    the batches are read, if a part is damaged.
    """
    epoch, first = whole_number("epoch", epoch, 0), whole_number("start_batch", start_batch, 0)
    share = checked_rank(rank, world_size)
    feed = Feed(
        Selection(dataset, split, num_players, where, exclude),
        seed=seed,
        shuffle=shuffle,
        augment=augment,
        kinds=kinds,
        keep=keep,
        include=include,
        hidden=hidden,
        columns=columns,
        history=history,
        batch_size=batch_size,
        drop_last=drop_last,
    )
    if share is None:
        return feed.whole_epoch(epoch, first)
    feed.prepare()
    return feed.shard(epoch, *share, first, 1)
