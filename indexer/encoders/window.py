"""How much text an encoder reads, and how it counts."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

# Roughly WordPiece tokens. An ordinary word is one; digits, punctuation, acronyms and very long words cost far more.
_PIECE = re.compile(r"(?<![A-Za-z])[A-Za-z][a-z]{0,8}|[A-Za-z]{1,2}|\d{1,2}|\S")
# A tokenizer keeps hundreds of bytes for each token, so it is given a long text in parts.
_BLOCK = re.compile(r".{1,20000}(?=\s|\Z)|.{1,20000}", re.DOTALL)
_LONGEST_PASSAGE = 256  # a model may read more, but a longer passage is a worse citation
_SLACK = 2  # a passage's first and last words may tokenize otherwise once they are cut from their neighbours


class Window(NamedTuple):
    """`size` tokens of a passage reach the model. `starts` gives the offset of each token of a text, in order."""

    size: int
    starts: Callable[[str], Iterable[int]]

    def count(self, text: str) -> int:
        """How many tokens a text has."""
        return sum(1 for _ in self.starts(text))


ESTIMATE = Window(220, lambda text: (piece.start() for piece in _PIECE.finditer(text)))


def window_of(tokenizer: Any, length: int, prompt: str = "") -> Window:
    """The window of a model that reads `length` tokens from a `tokenizers.Tokenizer`, after a prompt."""
    whole = type(tokenizer).from_str(tokenizer.to_str())  # the model's own truncates, and is busy in another thread
    whole.no_padding()
    whole.no_truncation()
    return Window(min(length, _LONGEST_PASSAGE) - len(whole.encode(prompt)) - _SLACK, partial(_token_starts, whole))


def model_window(model: object, prompt: str = "") -> Window:
    """The window of a sentence-transformers model, and an estimate for anything that shows no tokenizer."""
    tokenizer = getattr(getattr(model, "tokenizer", None), "backend_tokenizer", None)
    length = getattr(model, "max_seq_length", None)
    return window_of(tokenizer, length, prompt) if tokenizer and length else ESTIMATE


def _token_starts(tokenizer: Any, text: str) -> Iterator[int]:
    for block in _BLOCK.finditer(text):
        offset = block.start()
        yield from [offset + start for start, _ in tokenizer.encode(block[0], add_special_tokens=False).offsets]
