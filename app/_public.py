"""The names that `numseek` gives."""

from numseek.engine.index import Index
from numseek.engine.query.parser import parse
from numseek.engine.query.plan import Condition, Plan, Sort
from numseek.engine.search.figures import Figure
from numseek.engine.search.rerank import rerank
from numseek.engine.search.results import Difference, Hit, Match, Results
from numseek.engine.search.second_look import second_look
from numseek.indexer.document import Document
from numseek.indexer.encoders.protocol import Encoder
from numseek.indexer.errors import NumseekError
from numseek.indexer.extraction import extract
from numseek.indexer.ingestion import AddReport
from numseek.indexer.nekg.embedding import NEKG
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.settings import Settings
from numseek.indexer.updates import UpdateReport

__all__ = [
    "NEKG",
    "AddReport",
    "Condition",
    "Difference",
    "Document",
    "Encoder",
    "Figure",
    "Hit",
    "Index",
    "Match",
    "NumseekError",
    "Plan",
    "Quantity",
    "Results",
    "Settings",
    "Sort",
    "UpdateReport",
    "extract",
    "parse",
    "rerank",
    "second_look",
]
