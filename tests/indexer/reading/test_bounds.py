import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading_support import scan

from numseek import extract

CEILINGS = [
    "Holds up to 5 kg.",
    "Weighs less than 5 kg",
    "no more than 5 kg",
    "It must not exceed 5 kg.",
    "no heavier than 5 kg",
    "Max. 5 kg",
    "Maximum: 5 kg",
    "5 kg max.",
    "5 kg or less",
    "5 kg or lighter",
    "<5 kg",
    "weight &lt; 5 kg",
    "under <b>5 kg</b>",
    "less or equal than 5 kg",
    "It can’t exceed 5 kg.",
    "≤ 5 mg",
    "within 5 miles of the centre",
    "a sub-5 kg frame",
    "5 or fewer employees",
    "finished faster than 5 minutes",
    "gusts as high as 5 m/s",
    "not suitable for children under 5 years old",
]
FLOORS = [
    "at least 5 years of experience",
    "5+ years of experience",
    "pays $5+ per item",
    "5 or more employees",
    "aged 5 or older",
    "5 years of age and older",
    "ages 5 and up",
    "Rooms from $5",
    "starting at $5 a month",
    "Revenue exceeded $5.",
    "over 5 kg",
    "has over 5 years of experience",
    "It ran for over 5 years.",
    "no less than 5 kg",
    "dose >5 mg",
    "dose >= 5 mg",
    "a 5 kg minimum",
]
POINTS = [
    "The fare rose in line with the 2.0 release, from $5.",
    "about 5 kg",
    "It gains 3,200 ft over 5 miles.",
    "900 m of climbing over 5 km",
    "nearly 5 kg",
    "The loan is spread over 5 years.",
    "Sales doubled over 5 years.",
    "paid $9 million over 5 years",
    "Shares are up from $5.",
    "It was reduced from $5.",
    "Fees add up to $5.",
    "shipped from 5 km away",
    "$5 plus postage",
    "$5 + tax",
    "Phone Pro Max 5 GB",
    "<b>5 kg</b>",
    "weight -> 5 kg",
    "a 5 mph maximum gust",
    '5" max. dia.',
    "5 bedrooms and more storage",
    "5 bedrooms and over 900 sq ft",
    "That was the maximum. 5 kg remained.",
]


def ends(text):
    mentions = extract(text)
    return [(mention.low, mention.high) for mention in mentions]


@pytest.mark.parametrize("text", CEILINGS)
def test_ceiling(text):
    assert ends(text) == [(None, 5)]


@pytest.mark.parametrize("text", FLOORS)
def test_floor(text):
    assert ends(text) == [(5, None)]


@pytest.mark.parametrize("text", POINTS)
def test_point(text):
    assert (5, 5) in ends(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Min 5 kg Max 9 kg", [(5, None), (None, 9)]),
        ("2 lakes and over 5 miles of trails", [(2, 2), (5, None)]),
        ("11 peaks over 8,000 m", [(11, 11), (8000, None)]),
        ("8GB+256GB", [(8, 8), (256, 256)]),
        ("up to 5-9 kg", [(5, 9)]),
        ("5-9+ years", [(5, None)]),
        ("open until 2031", [(2031, 2031)]),
    ],
)
def test_neighbours_ranges_and_years(text, expected):
    assert ends(text) == expected


WORDS = sorted({word for text in CEILINGS + FLOORS + POINTS for word in text.split()})


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=10), st.sampled_from([" ", ""]))
def test_a_bound_only_ever_opens_one_end(words, gap):
    text = gap.join(words)
    for mention, after in zip(scan(text), ends(text), strict=True):
        assert after in ((mention.low, mention.high), (None, mention.high), (mention.low, None))
