"""The names of the encoding, gathered here because a lazy package offers only its own modules'."""

from etl.encoding.history import TOKENS
from etl.encoding.layout import ENCODING_VERSION, PLANE_MAXIMA, PLANES, SCALARS
from etl.mahjong.actions import ACTIONS

__all__ = ["ACTIONS", "ENCODING_VERSION", "PLANES", "PLANE_MAXIMA", "SCALARS", "TOKENS"]
