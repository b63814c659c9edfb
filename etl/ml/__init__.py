"""Training a model on a dataset's decisions, and letting it play.

`batches`, `episodes` and `TorchDataset` encode decisions while they replay a dataset's games.
`Env`, `arena` and `MjaiBot` show a model new games in just the same way.

`ACTIONS`, `PLANES` and `SCALARS` name the columns of `mask`, the planes of `obs` and the columns
of `scalars`. `PLANE_MAXIMA` bounds each plane. `ENCODING_VERSION` changes when any of them does.
`TOKENS` names the values of `tokens`.

`__init__.pyi` lists the names. They load on first use, so only `TorchDataset` imports PyTorch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
