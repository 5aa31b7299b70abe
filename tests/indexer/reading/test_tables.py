"""Tables inside texts: their cells' values, units, names and headers."""

import json
import random
import re
from itertools import pairwise
from pathlib import Path

import pytest

from numseek import extract
from numseek.indexer.reading.quantity import Headers
from numseek.indexer.reading.reader import read
from numseek.indexer.reading.text.markup import Plain
from numseek.indexer.reading.text.places import headers_at, heading_at
from numseek.indexer.settings import DEFAULT_SETTINGS
from support import shared

WRITTEN = Path(__file__).with_name("table_examples.txt").read_text("utf-8").replace("→", "\t")
EXAMPLES = {name: rest for name, *rest in re.findall(r"(?ms)^== (.*?)\n(.*?)\n=> (.*?)$", WRITTEN)}
REPORT = """\
# Annual report

Sales were $3m.

Europe
------

Sales by product (in millions):

| | 2023 |
|---|---|
| Hardware: | |
| **Phones** (1) | $12 |

<h2>Asia <i>Pacific</i></h2> It has 40 stores.
"""


def cells(text):
    return [mention for mention in read(text, DEFAULT_SETTINGS) if mention.headers]


def show(cell):
    value = "..".join(dict.fromkeys(f"{end:.12g}" for end in (cell.low, cell.high)))
    column = cell.headers.column and f"[{cell.headers.column}]"
    return " ".join(filter(None, (value, cell.unit, f"@{cell.attribute}", column)))


@pytest.mark.parametrize("line_break", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_cells(name, line_break):
    text, expected = EXAMPLES[name]
    assert "; ".join(map(show, cells(text.replace("\n", line_break)))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Laptop | 16GB RAM | 512GB SSD | $999",
        "Studio headphones | $299",
        "Use a | b to pipe 5 files, or else\ntype x | y and wait 10 minutes.",
        "We sold 5 units.  Then we bought 7 more.  It cost $5.\nThe rest  were 3 kg each and  we liked them.",
        "We sold  5 units in May\nand then bought  7 more of them",
        "\tWe paid 5 dollars for it.\n\tThen 7 more.",
        "Population 1 250 000\nVisitors 3 400 000",
        "Distance 149 597 870 km",
        "iPhone 13 128 GB",
        "Results (in millions)\nSales rose to $4.5\nbillion in the year",
    ],
)
def test_what_is_no_table(text):
    assert Plain(text).tables == []


def test_a_cell_has_its_headers_headings_and_span():
    (cell,) = cells(REPORT)
    assert cell.headers == Headers("Phones (1)", "2023", "Hardware:", "Sales by product:")
    assert REPORT[cell.start : cell.end] == "$12"
    assert [mention.heading for mention in read(REPORT, DEFAULT_SETTINGS)] == [
        ("Annual report",),
        ("Annual report", "Europe"),
        ("Annual report", "Asia Pacific"),
    ]


def test_a_year_is_one_only_under_a_label_for_years():
    found = extract("| Year built | 1998 |\n| Visitors | 1998 |")
    assert [quantity.kind for quantity in found] == ["year", "count"]


def test_a_reference_range_is_a_threshold():
    text = "| Test | Result | Reference range |\n|-|-|-|\n| LDL (mg/dL) | 131 | <100 |"
    assert [(cell.low, cell.high, cell.status) for cell in cells(text)] == [(131, 131, None), (None, 100, "threshold")]


def test_the_heading_and_headers_over_a_place():
    places = [REPORT.index(word) for word in ("Sales were", "Phones", "40 stores")]
    assert [heading_at(REPORT, at) for at in places] == ["Annual report", "Europe", "Asia Pacific"]
    assert [headers_at(REPORT, at) for at in places] == ["", "Sales by product (in millions):\n\n| | 2023 |", ""]
    assert heading_at("No heading\n# of rooms: 3\n```\n# a comment\n```\nthe end", 45) is None


@pytest.mark.parametrize("line", [r"\# 1 in tents", r"  \#\# note", "Sum\n\\---", "Sum\n\\==="])
def test_an_escaped_mark_makes_no_heading(line):
    text = f"# \\# Tents\n\n{line}\n\nthe end"
    assert heading_at(text, len(text) - 1) == "# Tents"


def test_damaged_tables_give_quantities_in_order_and_apart():
    pieces = ["", "", "|", "\n", "\t", "  ", "<td>", "<tr>", "</table>", "$", "%", ")", "2019", "(in millions)", "\f"]
    chance, texts = random.Random(12), [text for text, _ in EXAMPLES.values()]
    for _ in range(300):
        text = "\n".join(chance.sample(texts, 2))
        for at in chance.sample(range(len(text)), 4):
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice((0, 1, 9)) :]
        found = extract(text)
        assert all(0 <= quantity.start < quantity.end <= len(text) for quantity in found), text
        assert all(one.end <= other.start for one, other in pairwise(found)), text


def test_the_cells_of_annual_reports():
    for line in shared("data/links/statements.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        found = cells(row["text"])
        for link in row["links"]:
            (cell,) = (one for one in found if one.start < link["end"] and link["start"] < one.end)
            (wanted,) = extract(link["value"])
            assert (cell.low, cell.unit) == (pytest.approx(wanted.low), wanted.unit), link
            assert (cell.attribute, cell.time[:4]) == (link["attribute"], link["time"]), link


def test_a_column_of_months_takes_its_closing_day_from_the_heading():
    text = "## Results for the three and six months ended June 30, 2023\n\n"
    text += "| | Three Months 2023 | Six Months 2023 |\n|---|---|---|\n| Revenue | $400 | $900 |"
    assert [quantity.time for quantity in extract(text) if quantity.kind == "money"] == ["2023-Q2", "2023-H1"]
