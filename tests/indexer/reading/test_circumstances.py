from pathlib import Path

import pytest

from numseek import extract
from numseek.indexer.reading.dates.keys import period_keys, periods_in
from numseek.indexer.reading.facts.status import status_of_label, statuses_asked


def examples():
    field = ""
    for line in Path(__file__).with_name("circumstances.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            field = line.strip("[]")
        elif "  ->  " in line:
            text, expected = line.split("  ->  ")
            yield pytest.param(field, text.replace("\\n", "\n"), expected, id=f"{field}: {text[:60]}")


@pytest.mark.parametrize(("field", "text", "expected"), list(examples()))
def test_example(field, text, expected):
    quantities = [quantity for quantity in extract(text) if (quantity.kind in ("year", "date")) == (field == "event")]
    assert " | ".join(getattr(quantity, field) or "-" for quantity in quantities) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("revenue in Q3 2023", [("Q3 2023", "2023-Q3")]),
        ("3Q23 or FY19", [("3Q23", "2023-Q3"), ("FY19", "2019")]),
        ("Three Months Ended June 30, 2019", [("Three Months Ended June 30, 2019", "2019-Q2")]),
        ("nine months revenue", [("nine months", "9M")]),
        ("<b>2019</b>", [("2019", "2019")]),
        ("2000 employees last year", []),
        ("a warranty of nine months", []),
    ],
)
def test_the_periods_in_a_short_text(text, expected):
    assert [(text[start:end], time) for start, end, time in periods_in(text)] == expected


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("2023", "2023-Q3", True),
        ("Q3", "2023-09-30", True),
        ("2020-FY", "2020-12-31", True),
        ("March", "2021-03", True),
        ("2023", "2022", False),
        ("Q3", "2023-9M", False),
        ("2023-FY", "2023-12", False),
        ("2023-Q2", "2023-09", False),
        ("2023-09-29", "2023-09-30", False),
        ("2018..2020", "2018", False),
        ("2018..", "2018", False),
    ],
)
def test_times_agree_unless_a_facet_differs(one, other, agree):
    left, right = period_keys(one), period_keys(other)
    assert all(left[facet] & right[facet] for facet in left.keys() & right.keys()) == agree


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("original price over $100", {"former"}),
        ("revenue guidance", {"forecast"}),
        ("free shipping threshold", {"threshold"}),
        ("advertised battery life", {"denied"}),
        ("blender under $50", set()),
    ],
)
def test_the_statuses_that_a_query_asks_for(text, expected):
    assert statuses_asked(text) == expected


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Variant Compare At Price", "former"),
        ("msrp", "former"),
        ("forecast revenue", "forecast"),
        ("minimum order", "threshold"),
        ("price", None),
        ("expected life", None),
        ("original gravity", None),
    ],
)
def test_the_status_that_a_label_gives(label, expected):
    assert status_of_label(label) == expected
