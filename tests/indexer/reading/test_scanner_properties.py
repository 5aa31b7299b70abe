import math
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading_support import scan

from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.settings import Settings

LINES = (Path(__file__).parent / "scanner_examples.txt").read_text(encoding="utf-8").splitlines()
PIECES = sorted({piece for line in LINES if " => " in line for piece in line.split(" => ")[0].split()})
JOINTS = [" ", " ", " ", "", "-", " to ", " and ", "/", " x ", "±", ", ", "\n"]
jumbles = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(JOINTS)), max_size=10).map(
    lambda pairs: "".join(piece + joint for piece, joint in pairs)
)


def only(text, settings=None):
    (mention,) = scan(text, settings or Settings())
    return mention.low, mention.high, mention.unit


@settings(max_examples=600)
@given(jumbles | st.text(), st.booleans())
def test_mentions_are_ordered_finite_and_of_their_units_kind(text, query):
    end = 0
    for mention in scan(text, query=query):
        assert end <= mention.start < mention.end <= len(text)
        assert math.isfinite(mention.low) and math.isfinite(mention.high) and mention.low <= mention.high
        is_bare_side = mention.rule == "size" and (mention.kind, mention.unit) == ("length", None)
        assert is_bare_side or mention.kind == ("year" if mention.attribute == "year" else resolve(mention.unit).kind)
        end = mention.end


@given(st.integers(1, 10**12), st.integers(0, 99))
def test_every_separator_style_gives_the_same_value(whole, cents):
    english = f"{whole:,}.{cents:02}"
    value = float(f"{whole}.{cents:02}")
    german = english.translate(str.maketrans(",.", ".,"))
    for written in (english, german, english.replace(",", ""), german.replace(".", "\u202f")):
        assert only(f"It weighs {written} kg.") == (value, value, "kilogram")


@given(
    st.integers(1, 999),
    st.sampled_from([0, 3, 6]),
    st.sampled_from([("", 0), ("k", 3), ("M", 6)]),
    st.sampled_from([",f", "f"]),
    st.sampled_from(["${}", "{} USD", "{} dollars"]),
)
def test_magnitudes_multiply_exactly(digits, scale, magnitude, style, currency):
    letter, power = magnitude
    written = format(Decimal(digits).scaleb(scale - power), style) + letter
    value = digits * 10**scale
    assert only(f"The firm is worth {currency.format(written)}.") == (value, value, "USD")


@given(
    st.integers(1, 5000),
    st.integers(1, 5000),
    st.sampled_from(["{}-{}", "{} – {}", "{} to {}", "between {} and {}", "between {} to {}", "from {} to {}"]),
    st.sampled_from(["kilograms", "square feet", "kelvin", "miles per hour", "dollars", "employees"]),
)
def test_every_wording_of_a_range_gives_its_ends(low, width, wording, unit):
    high = low + width
    assert only(f"It takes {wording.format(low, high)} {unit}.") == (low, high, only(f"7 {unit}")[2])


def test_a_long_text_is_read_whole_with_true_offsets():
    text = "".join(f"Crate number {n} weighs between {n} and {n + 1} kg. " for n in range(1, 4001))
    mentions = scan(text)
    assert [(m.low, m.high) for m in mentions] == [(n, n + 1) for n in range(1, 4001)]
    assert text[mentions[-1].start : mentions[-1].end] == "between 4000 and 4001 kg"


@pytest.mark.parametrize("piece", ["9", "1.", "1-", "1:", " ", "<a ", "&", "A", "$", "one of ", "0 ", "9e"])
def test_long_repetitions_state_no_measure(piece):
    assert all(mention.kind == "count" for mention in scan(piece * 30_000))
