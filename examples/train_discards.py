"""Train a small discard model on the CPU, and compare it with a rule on the test split.

python examples/train_discards.py DATASET [MINUTES]
"""

import sys
from time import monotonic

import torch
from torch import nn

import etl

DISCARDS = 37  # the first actions: 34 kinds, then the red fives
FIVES = [4, 13, 22]
WIDTH = 48


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("scale", torch.tensor(etl.ml.PLANE_MAXIMA).clamp(max=16)[:, None])
        self.planes = nn.Conv1d(len(etl.ml.PLANES), WIDTH, 1)
        self.scalars = nn.Linear(len(etl.ml.SCALARS), WIDTH)
        self.kinds = nn.Parameter(torch.zeros(WIDTH, 34))
        self.neighbours = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, padding=1) for _ in range(3))
        self.overall = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.head = nn.Conv1d(WIDTH, 2, 1)  # a plain and a red tile of each kind

    def forward(self, batch):
        x = self.planes(batch["obs"] / self.scale) + self.kinds
        x = (x + self.scalars(batch["scalars"])[:, :, None]).relu()
        for neighbours, overall in zip(self.neighbours, self.overall, strict=True):
            x = x + (neighbours(x) + overall(x.mean(2))[:, :, None]).relu()
        plain, red = self.head(x).unbind(1)
        return only_legal(torch.cat([plain, red[:, FIVES]], 1), batch)


def rule(batch):
    """Lowest shanten, then widest ukeire. Ties go to honours, then outer tiles, never red ones."""
    best = batch["obs"][:, etl.ml.PLANES.index("discard_widest_ukeire")]
    plain = 100 * best + torch.tensor([4, 3, 2, 1, 0, 1, 2, 3, 4] * 3 + [5] * 7)
    return only_legal(torch.cat([plain, plain[:, FIVES] - 0.5], 1), batch)


def only_legal(scores, batch):
    return scores.masked_fill(~batch["mask"][:, :DISCARDS], -torch.inf)


def epochs(data):
    while True:
        yield from data


def train(model, data, seconds):
    optimizer = torch.optim.AdamW(model.parameters())
    start, seen = monotonic(), 0
    for batch in epochs(data):
        done = (monotonic() - start) / seconds
        if done >= 1:
            break
        optimizer.param_groups[0]["lr"] = 0.005 * min(20 * done, 1 - done)
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch), batch["action"]).backward()
        optimizer.step()
        seen += len(batch["action"])
    return seen


@torch.no_grad()
def accuracy(player, test):
    hits = torch.cat([player(batch).argmax(1) == batch["action"] for batch in test])
    return f"{hits.float().mean():.1%} of {len(hits):,} discards"


def main(dataset, minutes=4):
    data = etl.ml.TorchDataset(dataset, "train", kinds="discard", batch_size=256, augment=True)
    test = etl.ml.TorchDataset(dataset, "test", kinds="discard", shuffle=False)
    if not len(data) or not len(test):
        sys.exit("A split is empty. Only one game in twenty is for testing, so convert more.")
    torch.manual_seed(0)
    model = Model()
    print(f"trained on {train(model, data, 60 * float(minutes)):,} discards")
    print(f"rule:  {accuracy(rule, test)}")
    print(f"model: {accuracy(model, test)}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
