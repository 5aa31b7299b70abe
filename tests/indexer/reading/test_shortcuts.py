"""The reader skips work that a plain text does not need. Each shortcut must give what the long way gives."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numseek import Settings, extract
from numseek.indexer.extraction import quantity_of
from numseek.indexer.reading.facts.context import Place, words_in
from numseek.indexer.reading.patterns import Cued
from numseek.indexer.reading.reader import read
from numseek.indexer.reading.text.markup import Plain
from numseek.indexer.reading.text.tokens import Tokens

PIECES = [
    *("Sales", "1,200", "3,400", "kg", " ", " ", "  ", "\n", "\t", "\f", "|", "# ", "**b**", "_i_", "`c`", "~~s~~"),
    *("<b>", "&amp;", "[a](b)", "\\%", "$10^2$", "Total 1,200 3,400"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_a_text_is_taken_as_plain_only_if_it_has_no_markup_or_table(source):
    quick, thorough = Plain(source), Plain("")
    thorough._read(source)
    assert (quick.text, quick.tables, quick.outline.starts) == (thorough.text, thorough.tables, thorough.outline.starts)


@given(st.lists(st.sampled_from(["Acme", "the", "net", "NetGear", "US", "Q3", "e" * 41, " ", " ", "-"])).map("".join))
def test_a_phrase_has_the_same_words_with_a_comma_after_it(phrase):
    assert words_in(phrase) == words_in(f"{phrase},")


@pytest.mark.parametrize("length", [0, 1, 3, 20])
def test_a_lone_number_has_the_context_that_a_list_shares(length):
    words = " ".join(f"zo{letter}k" for letter in "abcdefghijklmnopqrst"[:length])
    texts = (f"{words} , {numbers} , then ship {words}" for numbers in ("5 kg", "5 kg, 7 kg"))
    lone, listed = (read(text, Settings())[0].context for text in texts)
    assert lone == listed
    assert lone["ship"] == Place.JUST_AFTER


def test_extract_gives_the_facts_that_an_index_gets():
    text = "Acme's revenue rose to $5m in 2023, from $4m. It expects $6m next year."
    assert extract(text) == [quantity_of(text, mention) for mention in read(text, Settings())]


@given(st.lists(st.sampled_from(["six", "SIX", "sİx", "ſıx", "sixty", "s.x", "si", "5", " "])).map("".join))
def test_a_cued_pattern_finds_what_the_plain_one_does(text):
    cued = Cued(r"CUE ?\d?", ["six", "sixty", "s.x"], re.IGNORECASE).all_in(text)
    plain = re.finditer(r"(?:sixty|six|s\.x) ?\d?", text, re.IGNORECASE)
    assert [found.span() for found in cued] == [found.span() for found in plain]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.integers(0, 40))
def test_the_token_after_an_offset_is_the_first_that_starts_there_or_later(text, offset):
    tokens = Tokens(text)
    later = [at for at in range(tokens.count) if tokens.start(at) >= offset]
    assert tokens.after(0, offset) == min(later, default=tokens.count)
