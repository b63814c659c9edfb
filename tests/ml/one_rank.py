"""One of two ranks: two epochs with a collective call at every step, and more under Accelerate."""

import json
import sys
from datetime import timedelta
from pathlib import Path

import pytest
import torch
from accelerate import Accelerator

import etl
from tests.ml.epochs import places


def read_twice(loader, before_epoch, name):
    epochs = [[], []]
    for epoch, seen in enumerate(epochs):
        before_epoch(epoch)
        for batch in loader:
            torch.distributed.all_reduce(torch.ones(1))  # fails if a rank runs out early
            seen.append(places(batch))
    Path(sys.argv[2], f"{name}{torch.distributed.get_rank()}.json").write_text(json.dumps(epochs))


def stop_and_resume(accelerator):
    """Three epochs, and what a new run sees of them from step 6 of the second on."""
    options = {"batch_size": 100, "kinds": "call", "drop_last": True}  # or Accelerate pads the last
    datasets = [etl.ml.TorchDataset(sys.argv[1], "all", **options) for _ in "12"]
    first, second = (
        accelerator.prepare(torch.utils.data.DataLoader(data, batch_size=None)) for data in datasets
    )
    whole = [[], [], []]
    for epoch, seen in enumerate(whole):
        for step, batch in enumerate(first, 1):
            seen.append(places(batch))
            if (epoch, step) == (1, 6):
                with pytest.raises(etl.UsageError, match="reads ahead"):
                    datasets[0].state_dict()
                datasets[1].load_state_dict(datasets[0].state_dict(batches_done=step))
    resumed = [list(map(places, second)) for _ in range(2)]
    path = Path(sys.argv[2], f"resumed-{accelerator.process_index}.json")
    path.write_text(json.dumps([whole, resumed]))


if __name__ == "__main__":
    torch.distributed.init_process_group("gloo", timeout=timedelta(seconds=120))
    data = etl.ml.TorchDataset(sys.argv[1], "all", batch_size=500)
    loader = torch.utils.data.DataLoader(data, batch_size=None, num_workers=2)
    read_twice(loader, data.set_epoch, "")
    read_twice(Accelerator(cpu=True).prepare(loader), lambda epoch: None, "accelerate-")
    stop_and_resume(Accelerator(cpu=True))
    torch.distributed.destroy_process_group()
