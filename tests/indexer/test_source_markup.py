"""HTML and Markdown files: all that is visible is kept, and nothing else."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numseek import Index
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.pages import page_at
from numseek.indexer.sources.reader import Reader


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    (document,) = Reader([str(name)], index=Path("index"))
    return document


def test_html_gives_what_a_browser_shows():
    page = """<html><head><meta charset="iso-8859-2"><title>Łódź &amp; co</title><style>p {width: 5px}</style></head>
    <nav>Page 2</nav><p>Tent <b>2</b>&nbsp;kg,\n4 m<sup>2</sup>, $19<sup>99</sup></p><script>var a = 7</script>
    <table><tr><td>1</td><td>2</td></tr></table><ul><li>3<li>4</ul>"""
    expected = Document("page.html", "Tent 2 kg, 4 m², $19.99\n\n1 | 2\n\n3\n4", {"title": "Łódź & co"})
    assert read("page.html", page.encode("iso-8859-2")) == expected


def test_markdown_gives_its_text_and_front_matter():
    document = read("tent.md", "---\nzip: 02134\n---\n# Ridge\n\nOnly **2** kg. [Buy](https://example.org/5kg)\n")
    assert document == Document("tent.md", "# Ridge\n\nOnly 2 kg. Buy", {"title": "Ridge", "zip": "02134"})
    assert page_at(document, 0) is None


def test_a_text_file_counts_its_blank_pages():
    document = read("a.txt", "\n\f\fTent\fStove\f")
    assert [page_at(document, document.text.index(word)) for word in ("Tent", "Stove")] == [3, 4]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div><nav><a>Home</a></div><p>Tent", "Home\n\nTent"),
        ("<title>Shop<body><p>Tent", "Tent"),
        ("<script src=a.js /><p>Tent", "Tent"),
        ("<h2>Tents<p>Ridge", "## Tents\n\nRidge"),
        ("<p># 1 in tents", "\\# 1 in tents"),
        ("Size <select><option>2 m<option>3 m</select> only", "Size\n2 m\nonly"),
        ("Lamp <i hidden>$19</i><i style='color:red; DISPLAY: none'>$21</i> $140", "Lamp $140"),
        ("<style>.a,.b{display:none} .b.on{display:block}</style><p class=a>1<p class='b on'>2", "2"),
        ("<style>@media print{p{display:none}} body{display:none} p:odd(){display:none}</style><p>Tent", "Tent"),
        (
            "<link rel=stylesheet href=a><p class=d-none>1<p class='d-none d-md-block'>2<p class='hidden md:flex'>3",
            "2\n\n3",
        ),
        ("<span>$</span><span>34</span><span>95</span>", "$34.95"),
        ("<span>$1,034</span>\n<span class='price-cents'>95</span> each", "$1,034.95 each"),
        ("<b>34</b><b class=cents>95</b> USD", "34.95 USD"),
        ("$34<span>.</span><sup>95</sup>", "$34.95"),
        ("34<sup>95</sup> €", "34.95 €"),
        ("$34 <b>12</b> left", "$34 12 left"),
        ("<del>$50</del><ins>40</ins>", "~~$50~~ 40"),
        ("<s>$34<sup>95</sup></s>, now $20", "~~$34.95~~, now $20"),
        ("<style>.was{text-decoration:line-through}</style><b class=was>$9</b>$7", "~~$9~~ $7"),
        ("<del><h2>Fee</h2><p>$5 <s>or $6</s></del>", "## ~~Fee~~\n\n~~$5 or $6~~"),
        (
            "<table><tr><th>Fee<th>$<tr style='text-decoration: red line-through'><td>Late<td>5</table>",
            "| Fee | $ |\n|---|---|\n| ~~Late~~ | ~~5~~ |",
        ),
        ("<style>:is(h2, p, li) > .a, [title='x,p,']{display:none}</style><p>1<b class=a>2</b>", "1"),
        ("<noscript><style>p{display:none}</style></noscript><p>1", "1"),
        ("<style media='(max-width: 9em)'>p{display:none}</style><p>1", "1"),
        ("<style>i::after{content:'} p{display:none}'} i{--display:none}</style><p><i>1", "1"),
        ("<style>p{display:none; @media (width>9em){display:block}}</style><p>1", "1"),
        ("<style>p{display:block!important} #a{display:none}</style><p id=a>1", "1"),
        ("<style>p{display:none; display:flex} [v-cloak]{display:none}</style><p v-cloak>1", "1"),
        ("<style>.a{display:none} p{display:block}</style><p class=a>1<p>2", "2"),
        ("<style>p{display:none}</style><p style='display:block'>1<p style='visibility:visible'>2", "1"),
        ("<div style='visibility:hidden'><p style='visibility:visible'>1</div>", "1"),
        ("<ix:header><ix:hidden>9</ix:hidden></ix:header><ix:nonFraction scale=6>1</ix:nonFraction>", "1"),
        ("10<sup>&minus;<i>7</i></sup> and 1,250<sup><a>(1)</a></sup>", "10⁻⁷ and 1,250⁽¹⁾"),
        ("10<span style='vertical-align: super'>5</span>", "10⁵"),
        ("<pre>Bolt    4\nNut     12</pre>", "Bolt    4\nNut     12"),
        ("<table><tr><td>•<td>Light<tr><td>•<td>Dry</table>", "• Light\n• Dry"),
    ],
)
def test_html(html, text):
    assert read("a.html", html).text == text


def test_spans_and_signs_in_a_table():
    page = """<table><caption>Sales (in millions)</caption>
    <tr><th rowspan=2>Region<th colspan=6>Year
    <tr><th colspan=3>2024<th colspan=3>2023
    <tr><td colspan=7>Europe:
    <tr><td>North | East<td>$<td>1,204<td><td>$<td>(90<td>)
    <tr><td>South<td colspan=2>15<td>%<td colspan=2>7<br>8<td></table>"""
    assert read("a.html", page).text.split("\n") == [
        "Sales (in millions)",
        "",
        "| Region | Year | Year |",
        "|---|---|---|",
        "| Region | 2024 | 2023 |",
        "| Europe: |  |  |",
        "| North \\| East | $1,204 | $(90) |",
        "| South | 15% | 7; 8 |",
    ]


def test_signs_and_footnote_marks_in_columns_of_their_own():
    page = """<table><tr><th><th>Value<th><th colspan=2>Change<th>Other
    <tr><td>Swaps<td>654<td>(1)<td>—<td>%<td>(1)
    <tr><td>Margin<td>30<td><td>2<td>pts<td>(2)</table>"""
    assert read("a.html", page).text.split("\n")[2:] == [
        "| Swaps | 654⁽¹⁾ | —% |  | (1) |",
        "| Margin | 30 | 2 | pts | (2) |",
    ]


def test_a_table_that_lays_out_the_page_is_none():
    page = "<table><tr><td>Menu<td><h1>Tents</h1><table><tr><td>Ridge<td>2<tr><td>Dome<td>3</table></table>"
    assert read("a.html", page).text == "Menu\n\n# Tents\n\n| Ridge | 2 |\n|---|---|\n| Dome | 3 |"


def test_spans_and_nesting_have_limits():
    assert len(read("a.html", "<table>" + "<tr><td colspan=999 rowspan=999>a<td>b" * 999).text) < 20_000
    assert read("a.html", "<b>" * 5000 + "Tent").text == "Tent"
    with pytest.raises(NumseekError, match=r"a.html: .* 10,000 unclosed elements"):
        read("a.html", "<div>" * 20_000)
    assert len(read("a.html", "<table><tr><th>a<th rowspan=999>" + "word " * 9999 + "<tr><td>1" * 999).text) < 70_000
    assert read("a.html", "<table>" + "<tr><td><font>a<span/>" * 12_000).text.count("a") == 12_000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<li><dd>" * 6000),
        ("a.html", "<span/>" * 11_000),
        ("a.html", "<span><li></span><span><dd></span>" * 3000),
        ("a.html", "<div>" * 9000 + "<p>" * 9000),
        ("a.html", "".join(f"<p><b id={number}>" for number in range(3000))),
        ("a.md", "> " * 200 + "Tent"),
    ],
    ids=range(6),
)
def test_any_deep_nesting_is_refused(name, content):
    with pytest.raises(NumseekError, match="the limit of"):
        read(name, content)


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("Run <script> with <your key>.\n\nIt costs $40", "Run <script> with <your key>.\n\nIt costs $40"),
        ("<title> names a page.\n\n## Costs", "<title> names a page.\n\n## Costs"),
        ("<script> opens it.\n\nAnd `</script>` ends it.", "<script> opens it.\n\nAnd </script> ends it."),
        ("<script>\nlet a = 1\n\nlet b = 2\n</script>\n\nTent<!-- 3 kg -->", "Tent"),
        ("<!-- draft\n\nTent", "<!-- draft\n\nTent"),
        ("Was ~~**$50**~~ $40, ~5 kg", "Was ~~$50~~ $40, ~5 kg"),
        ("Item|kg\n-|-\n*Tent*|2", "| Item | kg |\n|---|---|\n| Tent | 2 |"),
        ("Item\tkg\nTent\t2", "Item\tkg\nTent\t2"),
        ("```\n# a comment\n```", "\\# a comment"),
        ("Tent[^1]\n\n[^1]: Used", "Tent[^1]\n\n[^1]: Used"),
    ],
)
def test_markdown(markdown, text):
    assert read("a.md", markdown).text == text


# Each S is a word that is shown, and each H one that is hidden.
HTML = (
    "<p>S|S <b>S</b>|<nav>S|<div><nav><a>S</a></div>|<h2>S</h2>|<h3>S|<ul><li>S<li>S</ul>|<pre>S</pre>|S<br>S|<i>S"
    "|<table><tr><th colspan=2>S<tr><td rowspan=2>S<td>S<tr><td>S</table>|<table><caption>S<tr><td>S|</table>|</div>"
    "|<sup>S</sup>|<dl><dt>S<dd>S</dl>|<button>S</button>|<span hidden>H</span>|<script>H</script>|<!-- H -->"
    "|<div style='display:none'><p>H</p></div>|<template>H</template>|&lt;S S&gt;|<noscript>S|<details><summary>S"
)
MARKDOWN = (
    "S|# S|S <script> S|<select> S|<title> S|S <textarea> S|<style> S|<nav> S|S <S S> S|- S\n  - S|> S|`<S S>`"
    "|```\nS\n```|    S|[S](H)|<div>S <iframe> S</div>|<?S|S <template>|1. S|S\n===|<span hidden>H</span>"
    "|S <!S|**S** _S_"
)


def generated(pieces, separator):
    """A file's content, and the words that it shows."""
    numbers = iter(range(10_000))
    content = re.sub("[SH]", lambda kind: f"{kind[0].lower()}w{next(numbers)}x", separator.join(pieces))
    return content, set(re.findall(r"sw\d+x", content))


@given(
    st.tuples(st.just("html"), st.lists(st.sampled_from(HTML.split("|")), max_size=12), st.just(" "))
    | st.tuples(
        st.just("md"), st.lists(st.sampled_from([*MARKDOWN.split("|"), "S|S\n-|-\nS|S"]), max_size=12), st.just("\n\n")
    )
)
def test_every_visible_word_is_read(tmp_path_factory, file):
    suffix, pieces, separator = file
    content, shown = generated(["S", *pieces], separator)
    text = read(tmp_path_factory.getbasetemp() / f"any.{suffix}", content).text
    assert set(re.findall(r"[sh]w\d+x", text)) == shown


@pytest.mark.parametrize(("suffix", "pieces", "separator"), [("html", HTML, " "), ("md", MARKDOWN, "\n\n")])
def test_every_visible_word_is_found_in_the_index(suffix, pieces, separator):
    content, shown = generated(pieces.split("|"), separator)
    with Index("index") as index:
        index.add([read(f"a.{suffix}", content), {"id": "other", "text": "sw9999x sw9998x"}])
        assert {word for word in shown if index.search(word, k=1)[0].id == "other"} == set()
