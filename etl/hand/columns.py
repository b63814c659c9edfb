"""A column of tiles as text, made ready for a kernel."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.errors import HandError
from etl.hand.text import check_copies, read_tiles


def as_strings(hands: Iterable[str | None]) -> pa.LargeStringArray:
    try:
        if getattr(hands, "ndim", 1) != 1:
            raise TypeError("give one column of them")
        is_arrow = isinstance(hands, pa.Array | pa.ChunkedArray)
        texts: Any = hands if is_arrow else pa.array(hands, from_pandas=True)
        type_ = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
        if "string" not in str(type_).split("<")[0] and type_ != pa.null():
            raise TypeError(f"these are {type_}")
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise HandError(f"Hands are texts, such as '123m406p11z': {error}.") from None
    return pa.chunked_array(texts.cast(pa.large_string()).fill_null("")).combine_chunks()


def bytes_of(texts: pa.LargeStringArray) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The characters of all texts, and the offsets between them, as a kernel takes them."""
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1].copy()
    return np.frombuffer(data or b"", np.uint8).copy(), ends


def read_distinct(texts: pa.Array, rows: NDArray[Any]) -> tuple[list[list[int]], NDArray[Any]]:
    """For the rows that a kernel gave up on: the faces of each distinct text, and each row's."""
    others, distinct = texts.take(rows).dictionary_encode(), []
    for index, text in enumerate(others.dictionary.to_pylist()):
        try:
            distinct.append(faces_in(text))
        except HandError as error:
            raise HandError(f"Row {rows[others.indices.index(index).as_py()]}: {error}") from None
    return distinct, others.indices.to_numpy()


def faces_in(text: str) -> list[int]:
    """Those of melds too."""
    faces, melds = read_tiles(text)
    faces += [face for meld in melds for face in meld.faces]
    check_copies(faces, 4, f"{text!r} has")
    return faces
