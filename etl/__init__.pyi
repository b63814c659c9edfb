from . import analysis as analysis
from . import ml as ml
from .calculator.advising import Advice as Advice
from .calculator.arrays import counts as counts
from .calculator.arrays import shanten as shanten
from .calculator.arrays import waits as waits
from .calculator.hand import Decomposition as Decomposition
from .calculator.hand import Discard as Discard
from .calculator.hand import Hand as Hand
from .calculator.scoring import Score as Score
from .errors import DatasetError as DatasetError
from .errors import EtlError as EtlError
from .errors import HandError as HandError
from .errors import LogError as LogError
from .errors import UsageError as UsageError
from .hand.search import find_shape as find_shape
from .hand.search import has as has
from .pipeline.convert import convert as convert
from .pipeline.maintain.upgrade import upgrade as upgrade
from .pipeline.read import read as read
from .selfplay.simulate import simulate as simulate
from .store.read.dataset import Dataset as Dataset
from .store.read.dataset import load as load
from .web.review.report import review as review
from .web.viewer.page import Replay as Replay
from .web.viewer.view import view as view

__version__: str
