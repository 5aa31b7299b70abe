"""Reading only part of a long text must give what reading all of it does."""

import re

import pytest

from numseek.engine.search import surroundings
from numseek.indexer.reading.text import places

PROSE = "The millers swept the floors and oiled the rollers, as they do in every week of the year, and then went home."


def report(heading):
    sections = (
        f"{heading.format(number)}\n\n" * (number % 7 == 1)
        + f"{PROSE}\n\n" * 5
        + f"Sales of mill {number}\n\n(in millions)\n\n| | 2024 |\n|---|---|\n| Flour | {number} |\n| Bran | 7 |\n\n"
        for number in range(60)
    )
    return "".join(sections)


@pytest.mark.parametrize(
    "heading",
    [
        *("## Mill *{}* &amp; store", "Mill {}\n======", "\f# Mill {}", "<h2>Mill {}</h2>", "# of mills: {}"),
        *("# Mill {}\n\n\\# a footnote", "# Mill {}\n\n## ![](logo.png)", f"# [Mill {{}}](/{'far/' * 60})"),
    ],
)
def test_headings_and_headers_are_those_of_the_whole_text(heading):
    text = report(heading)
    offsets = range(0, len(text), 97)
    assert [surroundings.heading_at(text, at) for at in offsets] == [places.heading_at(text, at) for at in offsets]
    headers = [surroundings.headers_at(text, at) for at in offsets]
    assert headers == [places.headers_at(text, at) for at in offsets] and any(headers)


def test_a_text_is_cut_down_to_the_places_and_their_headings():
    text = report("## Mill {}")
    at = text.index("| Flour | 35 |")
    rewrite = surroundings.cut_down(text, [at])
    kept = rewrite.text()
    assert len(kept) < len(text) / 5 and re.findall("## .*", kept)[0] == "## Mill 29"
    assert rewrite.span(start := kept.index("| Flour | 35 |"), start + 1)[0] == at
