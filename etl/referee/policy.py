"""A policy is a user's function from a batch to actions or scores. Here it is loaded and heard."""

import importlib
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.inputs import Batch
from etl.errors import UsageError
from etl.mahjong.actions import ACTIONS

Policy = Callable[[Batch], Any]

_folders: set[Path] = set()  # that policies have been loaded from


def load_policy(name: str) -> Policy:
    """The function `module:function` or `folder/file.py:function`.

    A module is looked for in the working folder first. Raises UsageError if it cannot be loaded.
    """
    module, _, function = name.rpartition(":")
    if not module or not function:
        raise UsageError(f"A policy is written module:function, not {name!r}.")
    folder, path = Path.cwd(), None
    if module.endswith(".py"):
        path = Path(module).expanduser().absolute()
        if not path.is_file():
            raise UsageError(f"The policy {name} cannot be loaded: there is no file {path}.")
        folder, module = path.parent, path.stem
    _import_first_from(folder.resolve())
    try:
        loaded = importlib.import_module(module)
        if path and _file_of(loaded) != path.parent.resolve() / path.name:
            raise ImportError(f"its name is taken by {loaded!r}. Rename the file.")
        policy: Any = reduce(getattr, function.split("."), loaded)
    except Exception as error:  # importing runs the user's code, which may raise anything
        cause = f"{type(error).__name__}: {error}"
        raise UsageError(f"The policy {name} cannot be loaded: {cause}") from error
    if not callable(policy):
        raise UsageError(f"The policy {name} is a {type(policy).__name__}, not a function.")
    return policy  # type: ignore[no-any-return]


def _import_first_from(folder: Path) -> None:
    """Python keeps one module of each name, so `old/model.py` would be given for `new/model.py`.

    A policy that was loaded before keeps the modules that it has imported.
    """
    for name in (path.stem for path in folder.glob("[!_]*.py")):
        if (file := _file_of(sys.modules.get(name))) and file.parent in _folders - {folder}:
            del sys.modules[name]
    _folders.add(folder)
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    importlib.invalidate_caches()


def _file_of(module: object) -> Path | None:
    """A link to a file is not followed, since Python does not follow it either."""
    file = getattr(module, "__file__", None)
    return Path(file).parent.resolve() / Path(file).name if file else None


def ask(policy: Policy, batch: Batch) -> tuple[NDArray[np.int64], NDArray[Any] | None]:
    """Call the policy, and `read_answer`. It may do with the batch as it likes."""
    mask = batch["mask"].copy()
    return read_answer(policy(batch), mask)


def read_answer(answer: Any, mask: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[Any] | None]:
    """A legal action for each row of `mask`, and the scores if the answer was scores.

    An answer is an action for each row, or a score for each row and action; of those the best
    legal one is taken. Raises UsageError for any other shape, a NaN, or an illegal action.
    """
    values = _as_numbers(answer)
    if values.shape == mask.shape:
        return _best_legal(values, mask), values
    if values.shape != mask.shape[:1]:
        raise UsageError(
            f"The answer has the shape {values.shape}. It must be {mask.shape[:1]}, an action for "
            f"each row, or {mask.shape}, a score for each row and action."
        )
    if values.dtype.kind not in "iu":
        raise UsageError(f"Actions are integers, indexes into etl.ml.ACTIONS; not {values.dtype}.")
    actions = values.astype(np.int64)
    known = (actions >= 0) & (actions < len(ACTIONS))
    legal = known & mask[np.arange(len(mask)), actions * known]
    if not legal.all():
        row = int(np.argmin(legal))
        name = ACTIONS[actions[row]] if known[row] else "no such action"
        allowed = " ".join(ACTIONS[action] for action in np.flatnonzero(mask[row]))
        raise UsageError(f"Action {values[row]} ({name}) is illegal in row {row}. Legal: {allowed}")
    return actions, None


def _as_numbers(answer: Any) -> NDArray[Any]:
    if hasattr(answer, "detach"):  # a PyTorch tensor, on any device; numpy has no bfloat16
        answer = answer.detach().cpu()
        answer = answer.double() if answer.is_floating_point() else answer
    try:
        values = np.asarray(answer)
        if values.dtype.type.__name__ == "bfloat16":  # JAX's
            values = values.astype(np.float32)
        if values.dtype.kind in "biuf":
            return values
    except (TypeError, ValueError, RuntimeError):
        pass
    raise UsageError(f"The answer must be an array of actions or of scores, not {answer!r:.60}.")


def _best_legal(scores: NDArray[Any], mask: NDArray[Any]) -> NDArray[np.int64]:
    if scores.dtype.kind == "f" and (broken := np.isnan(scores)).any():
        row, action = np.argwhere(broken)[0]
        raise UsageError(f"The scores hold NaN, first in row {row} for {ACTIONS[action]}.")
    best = np.where(mask, scores, -np.inf).argmax(axis=1)
    # Where every legal score is -inf, `best` may be any action.
    return np.asarray(np.where(mask[np.arange(len(mask)), best], best, mask.argmax(axis=1)))
