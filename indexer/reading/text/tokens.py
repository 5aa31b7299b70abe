"""Splits text into numerals, words and marks."""

import re
from bisect import bisect_left
from itertools import accumulate

from numseek.indexer.reading.patterns import deferred

VULGAR_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_TOKEN = re.compile(
    rf"""(?!\ )(
      (?<!\d)[A-Za-z][a-z]*+(?=\ )                                    # the usual word, first for speed
    | (?<=\d)(?:[GT]B(?=[A-Z]{{3}}\b)|(?:[cm]?m|in|ft)(?=[xX]\d))     # the unit in 16GBRAM and 10cmx20cm
    | [A-Za-z][a-z]*+(?![^\W\d_])
    | \d{{1,3}}(?:,\d\d){{0,5}}(?:,\d{{3}}){{1,8}}(?:\.\d++)?(?!\d)   # 1,234.5 and 3,75,000
    | (?<!\d,)\d++(?:\.\d{{3}}){{0,8}},\d++(?![.,]\d)                 # 1.234,5
    | \d++(?:\.\d++)*+
    | (?:(?<![\w.)])|(?<=\d[xX]))\.\d++
    | [A-Z]*+[a-z]{{2,}}+(?=[A-Z][a-z])                               # the first of two run-together words
    | [^\W\d_{VULGAR_FRACTIONS}{SUPERSCRIPTS}]++
    | \S
    | (?<!\ and)(?<!\ to)\n(?![ \t]{{0,16}}[a-z]++(?![ \t]?[:=)]))    # a line break, unless it wraps a sentence
    )""",
    re.VERBOSE,
)
# One character for one, so that offsets hold.
_PLAIN = str.maketrans(
    dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u200b\u3000", " ")
    | dict.fromkeys("‐‑‒–−﹣－", "-")
    | dict.fromkeys("″“”＂", '"')
    | dict.fromkeys("′‘’´", "'")
    | dict.fromkeys("º˚", "°")
    | dict.fromkeys("∼˜⁓", "~")
    | dict.fromkeys("≃≅", "≈")
    | dict.fromkeys("⩽≦≲", "≤")
    | dict.fromkeys("⩾≧≳", "≥")
    | dict.fromkeys("⋅∙", "·")
    | dict.fromkeys("⁄∕／", "/")
    | {chr(ord(zero) + digit): str(digit) for zero in "０٠۰०০๐" for digit in range(10)}
    | dict(zip("μ\u2126\u212a\u212b✕％＄￥￡～〜＜＞＋", "µΩKÅ×%$¥£~~<>+", strict=True))
)
_UNUSUAL = deferred(f"[{re.escape(''.join(map(chr, _PLAIN)))}]")
_PADDING = 8


class Tokens:
    """A text's tokens, in parallel lists. Empty tokens follow the last, so rules may look past either end.

    Attributes:
        text: The text, with look-alike characters made plain.
        written: The text as it came.
        raw: Each token as written. A line break is a token, unless the sentence goes on after it.
        lower: The same in lower case.
        gaps: The spaces before each token; empty if it touches the one before.
    """

    __slots__ = ("_offsets", "count", "gaps", "lower", "raw", "text", "written")

    def __init__(self, text: str) -> None:
        self.text = text.translate(_PLAIN) if not text.isascii() and _UNUSUAL.search(text) else text
        parts = _TOKEN.split(self.text)
        self.raw: list[str] = parts[1::2]
        self.count = len(self.raw)
        self.raw += [""] * _PADDING
        self.lower = list(map(str.lower, self.raw))
        self.gaps: list[str] = parts[:-1:2] + [" "] * _PADDING
        if not self.gaps[0]:
            self.gaps[0] = " "
        self.written = text
        self._offsets = list(accumulate(map(len, parts)))

    def positions(self, words: frozenset[str]) -> list[int]:
        """Where any of these lower-case words stand."""
        return [] if words.isdisjoint(self.lower) else [at for at, word in enumerate(self.lower) if word in words]

    def start(self, at: int) -> int:
        """Where the token at this position starts in the text."""
        return self._offsets[2 * at]

    def end(self, at: int) -> int:
        """Where the token at this position ends in the text."""
        return self._offsets[2 * at + 1]

    def spans(self, stretches: list[range]) -> list[tuple[int, int]]:
        """Where each stretch of tokens starts and ends in the text."""
        offsets = self._offsets
        return [(offsets[2 * stretch.start], offsets[2 * stretch.stop - 1]) for stretch in stretches]

    def after(self, at: int, offset: int) -> int:
        """The position of the first token, from `at` on, that starts at or after a text offset."""
        return max(at, min((bisect_left(self._offsets, offset) + 1) // 2, self.count))
