"""Clone all decisions of a dataset's players, see where the model differs, and let it play.

    python examples/train_and_play.py data/

Afterwards this file is a policy, which plays `model.pt` or the file that MODEL names:

    mjlog-etl arena examples/train_and_play.py:policy --players 3
"""

import argparse
import functools
import itertools
import math
import os
import sys

import torch
from torch import nn
from tqdm import tqdm

import etl

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
INPUTS = ("obs", "scalars", "mask")
WIDTH = 48


def cell_of(action):
    """An action as a variety of move, and the kind of tile that it is about, if any."""
    verb, _, tiles = action.partition(":")
    if not tiles:
        return verb, None
    ranks = [int(digit) or 5 for digit in tiles[:-1]]
    variety = verb, "0" in tiles, max(ranks) - min(ranks)
    return variety, 9 * "mpsz".index(tiles[-1]) + min(ranks) - 1


class Model(nn.Module):
    """Convolutions over the 34 kinds. Each kind scores the moves that are about it."""

    def __init__(self):
        super().__init__()
        cells = [cell_of(action) for action in etl.ml.ACTIONS]
        varieties = list(dict.fromkeys(variety for variety, _ in cells))
        # A move without a tile, such as riichi, is scored in a 35th column.
        index = [35 * varieties.index(v) + (34 if kind is None else kind) for v, kind in cells]
        self.register_buffer("cells", torch.tensor(index))
        self.register_buffer("scale", torch.tensor(etl.ml.PLANE_MAXIMA).clamp(max=16)[:, None])
        self.planes = nn.Conv1d(len(etl.ml.PLANES), WIDTH, 1)
        self.scalars = nn.Linear(len(etl.ml.SCALARS), WIDTH)
        self.kinds = nn.Parameter(torch.zeros(WIDTH, 34))
        self.neighbours = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, padding=1) for _ in range(3))
        self.overall = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.by_kind = nn.Conv1d(WIDTH, len(varieties), 1)
        self.by_hand = nn.Linear(WIDTH, len(varieties))

    def forward(self, batch):
        obs, scalars, mask = (torch.as_tensor(batch[name], device=DEVICE) for name in INPUTS)
        x = (self.planes(obs / self.scale) + self.kinds + self.scalars(scalars)[:, :, None]).relu()
        for neighbours, overall in zip(self.neighbours, self.overall, strict=True):
            x = x + (neighbours(x) + overall(x.mean(2))[:, :, None]).relu()
        scores = torch.cat([self.by_kind(x), self.by_hand(x.mean(2))[:, :, None]], 2)
        return scores.flatten(1)[:, self.cells].masked_fill(~mask, -torch.inf)


def endless(data):
    workers = 0 if DEVICE == "cpu" else 2  # on a CPU the model is far slower than the feed
    loader = torch.utils.data.DataLoader(data, batch_size=None, num_workers=workers)
    while True:
        yield from loader


def train(model, data, steps):
    optimizer = torch.optim.AdamW(model.parameters())
    batches = tqdm(itertools.islice(endless(data), steps), total=steps, leave=False, disable=None)
    for step, batch in enumerate(batches):
        done = (step + 0.5) / steps
        optimizer.param_groups[0]["lr"] = 0.005 * min(20 * done, 1 - done)
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch), batch["action"].to(DEVICE)).backward()
        optimizer.step()


@functools.cache
def load(path):
    saved = torch.load(path, map_location=DEVICE)
    if saved["encoding"] != etl.ml.ENCODING_VERSION:
        raise ValueError(f"{path} was trained on another encoding.")
    model = Model().to(DEVICE)
    model.load_state_dict(saved["weights"])
    return model.eval().requires_grad_(False)


def policy(batch):
    return load(os.environ.get("MODEL", "model.pt"))(batch)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset")
    parser.add_argument("--epochs", type=float, default=1.0, help="default: 1")
    parser.add_argument("--games", type=int, default=1000, help="in the arena; default: 1000")
    parser.add_argument("--against", default="balanced", help="default: balanced")
    parser.add_argument("--out", default="model.pt", help="default: model.pt")
    parser.add_argument("--page", default="disagreements.html", help="default: %(default)s")
    options = parser.parse_args(arguments)

    data = etl.ml.TorchDataset(options.dataset, "train", batch_size=256, augment=True)
    if not len(data):
        sys.exit("The train split is empty, so convert more games.")
    torch.manual_seed(0)
    model, steps = Model().to(DEVICE), math.ceil(options.epochs * len(data))
    train(model, data, steps)
    torch.save({"encoding": etl.ml.ENCODING_VERSION, "weights": model.state_dict()}, options.out)
    print(f"trained on {steps:,} batches of 256 on the {DEVICE}, and saved {options.out}")

    model = load(options.out)
    table = etl.ml.evaluate(model, options.dataset)
    print(f"on the test split:\n{table.round(3).to_string(index=False)}")

    rows = etl.ml.predictions(model, options.dataset)
    if len(worst := rows[~rows["agrees"]].nsmallest(50, "probability")):
        etl.view(options.dataset, worst).save(options.page)
        print(f"the {len(worst)} human choices that it least expected are in {options.page}")

    result = etl.ml.arena(model, options.against, options.games)
    print(f"against {options.against}:\n{result.iloc[0].round(3).to_string()}")


if __name__ == "__main__":
    main()
