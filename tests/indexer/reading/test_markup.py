"""Markup is read past, and spans still point into the source."""

import pytest

from numseek import extract
from numseek.indexer.reading.text.markup import Plain


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ('<span class="a b" data-x=\'1 > 0\' title="5 kg">4 kg</span>', "4 kg"),
        ("a<!-- 9 kg -->b<script>if (a<b) c = '3 kg'</script><style>p {width: 5px}</style>c", "abc"),
        ('a<div hidden><div>4 kg</div>5 kg</div><span style="display: none">$9</span>b', "ab"),
        ('<span class="not hidden" aria-hidden="true">$9</span>', "$9"),
        ("$34<sup>95</sup>", "$34.95"),
        ("34<sup>95</sup> €", "34.95 €"),
        ('<span>34</span><span class="price-cents">95</span>', "34.95"),
        ("<span>$</span><span>34</span><span>95</span>", "$34.95"),
        ("<b>1</b>20", "120"),
        ("\x1b[1;32m5 kg\x1b[0m", "5 kg"),
        ("98 ㎡, 5㎏", "98 m2, 5kg"),
        ("10<sup>&minus;5</sup>", "10^−5 "),
        ("120<sup>2</sup> stores<sup>[a]</sup>, 1<sup>st</sup>", "120 stores, 1st"),
        ("$5 million[^1] or so[2]", "$5 million or so"),
        ("**Weight:** _3_ `kg`, ~~x~~ [**5 km**](http://example.com/a_(12))", "Weight: 3 kg, x 5 km"),
        (r"$24\.75 or \$5", "$24.75 or $5"),
        (r"$34\%$", "34%"),
        (r"$1.5 \times 10^{-3}$", "1.5 × 10^-3"),
        (r"\(20~\mu\mathrm{m}\) at $25^{\circ}$C", "20 µm at 25°C"),
        (r"10\,000 \mathrm{kg}", "10\u2009000 kg"),
    ],
)
def test_markup_is_taken_out(source, plain):
    assert Plain(source).text == plain


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "$5 for size_a, and $ 10 for size_b",
        "under <5 kg, and <b unclosed 7 kg",
        "if x<y and z> 2 kg",
        "2*3*4 and 5 * 6, file_name_2",
        r"C:\Users\5",
        "<a " * 5000,
        '<a "' * 5000,
    ],
    ids=lambda text: text[:30],
)
def test_what_only_looks_like_markup_stays(text):
    assert Plain(text).text == text


@pytest.mark.parametrize("opening", ["<!--", "<script>", "<div hidden>", "<sup>", "<table><tr><td>"])
def test_what_is_never_closed_loses_no_text(opening):
    assert [quantity.text for quantity in extract(f"{opening} It weighs 5 kg.")] == ["5 kg"]


def test_spans_are_the_sources():
    text = r"**Lamp** <i>$34<sup>95</sup></i>, margin $12\%$, pay $24\.75"
    found = [(quantity.low, quantity.text) for quantity in extract(text)]
    assert found == [(34.95, "$34<sup>95</sup>"), (12, r"12\%"), (24.75, r"$24\.75")]
