import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import numseek
from numseek.indexer.analysis import passage_texts
from numseek.indexer.encoders.hub import model_file
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.encoders.window import ESTIMATE
from numseek.indexer.passages import HEADER_ROOM, passage_at, split_passages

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


DENSE = {
    "recipe": "Sauté shallots, zucchini, tarragon, paprika, oregano; whisk ricotta, gruyère, tahini, cumin. ",
    "korean": "노트북 무게는 가볍습니다. ",
    "greek": "Η σκηνή ζυγίζει δύο κιλά. ",
    "unbroken": "qzxvj,kqzx",
}
ROWS = {
    "pipes": "| Part {0}. Steel, zinc | {0} mm | Fits. Most doors, too |\n",
    "tabs": "Part {0}. Steel, zinc\t{0} mm\tFits. Most doors, too\n",
    "aligned": "Part {0}. Steel, zinc     {0} mm     Fits. Most doors, too\r\n",
    "html": "<tr>\n<td>Part {0}. Steel, zinc</td>\n<td>{0} mm</td>\n</tr>\n",
}


def passages(text, window=ESTIMATE):
    return [text[start:end] for start, end in split_passages(text, window)]


@pytest.fixture(scope="module")
def window():
    return load_encoder().window


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = Tokenizer.from_file(model_file("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@given(st.lists(st.tuples(st.text("aB1 .,|#\f\t\n\r\0é。😀", max_size=6), st.sampled_from([1, 30, 300])), max_size=6))
def test_passages_cover_and_fit_any_text(tokenizer, window, runs):
    text = "".join(part * times for part, times in runs)
    assert all(len(tokenizer.encode(passage).ids) <= 256 for passage in passages(text, window))
    for spans in split_passages(text), split_passages(text, window):
        assert_covers(text, spans)


def assert_covers(text, spans):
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


@pytest.mark.parametrize("title", ["", "Zucchini gratin with gruyère and tarragon, serves 4 " * 3])
def test_all_that_is_indexed_is_embedded(tokenizer, indexed, title):
    index = indexed([{"id": name, "title": title, "text": text * 12} for name, text in (STYLES | DENSE).items()])
    stored = [item for batch in index._backend.snapshot().scan() for item in batch]
    texts = [text for item in stored for text in passage_texts(item.document, item.spans)]
    assert 200 < max(len(tokenizer.encode(text).ids) for text in texts) <= 256


def test_a_text_that_fits_is_one_passage(window):
    text = f"# Harbour\n{STYLES['prose'] * 6}\f# Tide\n{STYLES['prose'] * 7}"
    assert passages(text, window) == [text]


@pytest.mark.parametrize("style", ROWS)
def test_a_table_is_cut_between_rows_with_room_for_its_headers(tokenizer, window, style):
    rows = [ROWS[style].format(number) for number in range(90)]
    _, *later = passages("Hinges\n" + "".join(rows), window)
    assert len(later) > 3 and all(passage.startswith(tuple(rows)) for passage in later)
    assert max(len(tokenizer.encode(passage).ids) for passage in later) <= 256 - HEADER_ROOM


def test_a_long_row_is_kept_whole_if_it_can_be(window):
    rows = [f"| {STYLES['prose'] * count}| 5 kg |\n" for count in (1, 13, 13, 2, 12)]
    assert all(passage.startswith("|") and passage.endswith("|\n") for passage in passages("".join(rows), window))


def test_pages_and_headings_start_passages(window):
    prose = STYLES["prose"]
    parts = [
        f"{prose * 3}\f",
        f"{prose}\f\f",
        f"{prose * 4}\n",
        f"# Tides\n## Spring\n{prose * 5}\n",
        f"## Neap\n{prose * 3}",
    ]
    assert passages("".join(parts), window) == parts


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
