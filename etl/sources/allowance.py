"""The guard against bombs: how much an archive may unpack to, with all that is inside it."""

from collections.abc import Iterable, Iterator

MAX_GROWTH, FREE_BYTES = 1100, 256 << 20
"""An archive may unpack to this many times its size, plus these bytes. Deflate reaches 1,032."""

_MEMBER_BYTES = 4096  # what even an empty member counts for
_DISCOUNT = 32  # with it, any one layer of zstd fits, which reaches 32,768


class BombError(Exception):
    def __str__(self) -> str:
        return (
            "it unpacks to far more than its size allows, as no collection of logs does, so the "
            "rest of it was not read"
        )


class Allowance:
    def __init__(self, size: int, share: int | None) -> None:
        """`share` is what the archive around it has granted."""
        own = FREE_BYTES + MAX_GROWTH * size
        self._limit = own if share is None else min(own, share)
        self.spent = self._shared = 0

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self._limit:
            raise BombError

    def spend_unpacking(self, size: int) -> None:
        """What is only unpacked costs little, so a tar can be read past a huge member."""
        self.spend(size // _DISCOUNT)

    def share_for(self, size: int) -> int:
        """For a member of this size, in case it is an archive too.

        Small members are opened later and by other processes, so their shares are fixed now.
        These shrink as the members add up, and together grow only with the logarithm of that.
        """
        self.spend(_MEMBER_BYTES)
        weight = _MEMBER_BYTES + size
        share = self._limit // 2 * weight // (self._shared + weight)
        self._shared += _MEMBER_BYTES + min(size, self._limit // MAX_GROWTH)
        return share

    def spending(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.spend(len(piece))
            yield piece

    def earning(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """For an input whose size is not known beforehand."""
        for piece in pieces:
            self._limit += MAX_GROWTH * len(piece)
            yield piece
