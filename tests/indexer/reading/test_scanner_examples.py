from pathlib import Path

import pytest
from reading_support import scan

from numseek.indexer.settings import Settings


def examples():
    rule = None
    files = (Path(__file__).parent / name for name in ("scanner_examples.txt", "scanner_sentences.txt"))
    for line in "".join(file.read_text(encoding="utf-8") for file in files).splitlines():
        if line.startswith("["):
            rule = line.strip("[]")
        elif line and not line.startswith("# "):
            text, expected = line.split(" => ")
            yield pytest.param(text, expected, rule == "queries", id=f"{rule}: {text}")


def readings(text, settings=None, query=False):
    def show(mention):
        value = f"{mention.low:.12g}" + (f"..{mention.high:.12g}" if mention.high != mention.low else "")
        unit = mention.unit or (mention.kind == "length" and "(length)")
        return " ".join(filter(None, (value, unit, mention.attribute and f"@{mention.attribute}")))

    return " | ".join(map(show, scan(text, settings or Settings(), query=query))) or "nothing"


@pytest.mark.parametrize(("text", "expected", "query"), list(examples()))
def test_example(text, expected, query):
    assert readings(text, query=query) == expected


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({"locale": "de-DE"}, "1.234 kg und 1,234 kg", "1234 kilogram | 1.234 kilogram"),
        ({"locale": "de-DE"}, "1,234.5 kg or 2.5 kg", "1234.5 kilogram | 2.5 kilogram"),
        ({"locale": "de-CH"}, "1.234 kg", "1.234 kilogram"),
        ({"locale": "en-GB"}, "under 20 pounds", "20 GBP"),
        ({"locale": "en-GB"}, "weighs 20 pounds", "20 pound"),
        ({"locale": "en-GB"}, "bake at 180 degrees", "180 degree_Celsius"),
        ({"locale": "nb-NO"}, "kr 450", "450 NOK"),
        ({"dollar": "CAD"}, "$5, 6 dollars, US$7", "5 CAD | 6 CAD | 7 USD"),
        ({"ton": "metric"}, "3 tons, 4 short tons", "3 metric_ton | 4 short_ton"),
        ({"units": {"pallet": "48 cubic feet"}}, "2-3 pallets at $90 per pallet", "2..3 pallet | 90 USD / pallet"),
        ({"units": {"rack unit": "1.75 in"}}, "4 rack units", "4 rack unit"),
    ],
)
def test_settings_settle_what_text_cannot(settings, text, expected):
    assert readings(text, Settings(**settings)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it raised $5\nmillion from a fund", "5000000 USD"),
        ("between 5 and\n10 kg", "5..10 kilogram"),
        ("it is 12\r\nmetres long", "12 meter"),
        ("rating: 5\nmonths: 3", "5 | 3"),
        ("$5\nMillion Dollar Baby", "5 USD"),
    ],
)
def test_a_line_break_parts_amounts_unless_it_wraps_a_sentence(text, expected):
    assert readings(text) == expected


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("from between 5 and 10 kg up", ["between 5 and 10 kg"]),
        ("won 10 Olympic gold medals in all", ["10 Olympic gold medals"]),
        ("<b>R&amp;D</b> cost &euro;5&nbsp;million &mdash; 3+ years", ["&euro;5&nbsp;million", "3+ years"]),
        ("İİ 😀 −5\u00a0°C", ["−5\u00a0°C"]),
    ],
)
def test_spans_point_into_the_text_as_given(text, spans):
    assert [text[mention.start : mention.end] for mention in scan(text)] == spans


def test_each_mention_names_its_rule():
    mentions = scan("In 2019, 5'10\", $5/hr, 3-4 kg, 2 x 3 cm and 7 cats")
    assert [mention.rule for mention in mentions] == ["year", "compound", "rate", "range", "size", "size", "count"]
