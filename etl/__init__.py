"""Mahjong logs as tables, with shanten and waits for every turn.

`__init__.pyi` lists the names. They load on first use, so importing this package costs nothing.
"""

import lazy_loader

__version__ = "2.0.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
