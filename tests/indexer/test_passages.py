import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import numseek
from numseek.indexer.encoders.hub import model_file
from numseek.indexer.passages import passage_at, split_passages

STYLES = {
    "prose": "The harbour was quiet that morning, and the boats lay at anchor until the tide turned. ",
    "specifications": "ASUS VivoBook 15.6in WUXGA IPS, NVMe 512GB, GeForce RTX4060, HDMI/USB-C, $1,299.00 | ",
    "figures": "1234.56 98765 4,321 (7.5%) ",
    "medicine": "Patients given hydroxychloroquine at 400 mg a day had thrombocytopenia more often than the controls. ",
    "capitals": "THE LICENSEE SHALL NOT BE LIABLE FOR CONSEQUENTIAL DAMAGES EXCEEDING $500. ",
    "markup": '<li class="spec"><b>Weight:</b>&nbsp;2&#160;kg</li>',
    "chinese": "这台电脑重量为1.3公斤。",
}
AMOUNTS = (
    "5 sq. ft",
    "$1.5 million a year",
    "between 10 and 20 square metres",
    "twenty five kilograms",
    "5 ft 10 in",
    "120 miles per hour",
    "1 200 000 euros",
    "EUR 40",
)


def passages(text):
    return [text[start:end] for start, end in split_passages(text)]


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = Tokenizer.from_file(model_file("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@given(st.lists(st.tuples(st.text("aB1 .,\n\r\0é。😀", max_size=6), st.sampled_from([1, 30, 300])), max_size=6))
def test_passages_cover_any_text_in_order(runs):
    text = "".join(part * times for part, times in runs)
    spans = split_passages(text)
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(left[1] == right[0] for left, right in pairwise(spans))
    for number, (start, end) in enumerate(spans if text else []):
        assert passage_at(spans, start) == passage_at(spans, end - 1) == number


@pytest.mark.parametrize("style", STYLES)
def test_passages_fit_the_window_and_are_not_scraps(tokenizer, style):
    lengths = [len(tokenizer.encode(passage).ids) for passage in passages(STYLES[style] * 70)]
    assert len(lengths) > 1
    assert min(lengths) >= 25
    assert max(lengths) <= 256


def test_a_paragraph_is_the_best_place_to_cut_and_then_a_sentence():
    paragraph = STYLES["prose"] * 8 + "\n\n"
    assert passages(paragraph * 3) == [paragraph] * 3
    assert all(passage.endswith("turned. ") for passage in passages(STYLES["prose"] * 50))


@pytest.mark.parametrize("joint", [" and then another one of ", ", ", "; ", ". Next is "])
def test_quantities_are_not_cut(joint):
    chance = random.Random(0)
    text = joint.join(chance.choice(AMOUNTS) for _ in range(600))
    spans, quantities = split_passages(text), numseek.extract(text)
    assert len(quantities) > 500
    assert not [
        found.text for found in quantities if passage_at(spans, found.start) != passage_at(spans, found.end - 1)
    ]
