"""An optional second look at a question's top hits, by a model that reads the question and the passage together."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from numseek.engine.search.results import Hit, Results
from numseek.indexer.encoders.hub import unavailable
from numseek.indexer.errors import NumseekError, require
from numseek.indexer.extraction import extract
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.reading.text.places import headers_at
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

READER = "distilbert/distilbert-base-cased-distilled-squad"

_WINDOW = 512  # tokens
_LONGEST_QUESTION = 400  # characters, which leaves the passage room


def second_look(results: Results, *, top: int = 3, settings: Settings = DEFAULT_SETTINGS) -> Results:
    """Have an extractive reader choose each top hit's `answer` among the quantities of its passage.

    Needs the `models` extra. Verdicts and the order stay as they are, and so do answers in tables and fields, which the
    reader was not trained on.

    Args:
        results: What a search or `rerank` gave for a question.
        top: How many hits to look at.
        settings: Those that the hits were read with.
    """
    if not isinstance(results, Results) or type(top) is not int or top < 0:
        raise NumseekError("second_look takes the results of a search, and a whole number of hits as top")
    checked = [_checked(hit, results.plan.query, settings) for hit in results.hits[:top]]
    return replace(results, hits=(*checked, *results.hits[top:]))


def _checked(hit: Hit, question: str, settings: Settings) -> Hit:
    if hit.answer is None or hit.answer.field is not None or headers_at(hit.text, hit.answer.start):
        return hit
    inside = range(hit.passage_start, hit.passage_start + len(hit.passage))
    quantities = [quantity for quantity in extract(hit.text, settings) if quantity.start in inside]
    return replace(hit, answer=_likeliest(quantities, question, hit)) if len(quantities) > 1 else hit


def _likeliest(quantities: list[Quantity], question: str, hit: Hit) -> Quantity:
    """The quantity whose words best start and end an answer."""
    tokenizer, model = _reader()
    options = {"truncation": "only_second", "max_length": _WINDOW, "return_offsets_mapping": True}
    tokens = tokenizer(question[:_LONGEST_QUESTION], hit.passage, return_tensors="pt", **options)
    spans = tokens["offset_mapping"][0].numpy() + hit.passage_start
    in_passage = np.array([part == 1 for part in tokens.sequence_ids()])
    output = model(input_ids=tokens["input_ids"], attention_mask=tokens["attention_mask"])
    logits = output.start_logits[0].numpy(), output.end_logits[0].numpy()

    def score(quantity: Quantity) -> float:
        own = in_passage & (spans[:, 1] > quantity.start) & (spans[:, 0] < quantity.end)
        return float(sum(side.max(initial=-np.inf, where=own) for side in logits))

    return max(quantities, key=score)


@cache
def _reader() -> tuple[Any, Any]:
    require("torch", "models")
    transformers = require("transformers", "models")
    transformers.utils.logging.disable_progress_bar()
    try:
        model = transformers.AutoModelForQuestionAnswering.from_pretrained(READER)
        return transformers.AutoTokenizer.from_pretrained(READER), model.eval().requires_grad_(False)
    except Exception as error:  # a download fails in many ways, in several libraries
        raise unavailable(READER, error) from error
