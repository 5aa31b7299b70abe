"""PDF files: pages, reading order, headings and tables."""

from itertools import pairwise
from pathlib import Path

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.pages import page_at
from numseek.indexer.sources.reader import Reader
from support import shared

BODY = ParagraphStyle("body", fontSize=10, leading=12, spaceAfter=10)
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
PROSE = (
    "The group opened 14 stores during the year and closed three, so that it ended the year with 212. Sales in stores "
    "that had been open for more than a year rose by 4.1 per cent, which was well ahead of the market as a whole."
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name="a.pdf"):
    (document,) = Reader([str(name)], index=Path("index"))
    return document


def built(*story):
    SimpleDocTemplate("a.pdf").build(list(story))
    return read().text.rstrip()


def drawn(*pages, rules=(), **options):
    """Each page lists (x, distance from the top, text), and maybe a font and a size. A negative x is a right edge."""
    canvas = Canvas("a.pdf", **options)
    for page in pages:
        for x, y, text, *font in page:
            canvas.setFont(*font or ("Helvetica", 10))
            (canvas.drawRightString if x < 0 else canvas.drawString)(abs(x), 800 - y, text)
        for left, right, y in rules:
            canvas.line(left, 800 - y, right, 800 - y)
        canvas.showPage()
    canvas.save()
    return read()


def rows(text):
    lines = (line for line in text.split("\n") if line.startswith("| "))
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


def test_a_file_is_one_document_under_its_path():
    assert drawn([(50, 50, "The tent weighs 2 kg")]) == Document("a.pdf", "The tent weighs 2 kg\n\f")


def test_every_word_is_on_its_page():
    document = drawn([], [(50, 50, "Tent")], [], [(50, 50, "Stove")])
    assert [page_at(document, document.text.index(word)) for word in ("Tent", "Stove")] == [2, 4]
    assert page_at(drawn([(50, 50, "Tent")]), 0) == 1


@pytest.mark.parametrize(
    ("fields", "page"),
    [
        ({}, None),
        ({"page": 3}, 3),
        ({"page": 0}, 1),
        ({"page": 3, "total_pages": 9}, 4),
        ({"page": 3, "page_label": "iv"}, 4),
        ({"page_number": 7.0}, 7),
        ({"page_label": "12"}, 12),
        ({"page": "home"}, None),
        ({"page": True}, None),
    ],
)
def test_the_page_that_a_loader_states(fields, page):
    assert page_at(Document("a", "Tent", fields), 0) == page


def test_a_scan_and_a_locked_file_are_named():
    with pytest.raises(NumseekError, match=r"a.pdf: it has no text.*OCR"):
        drawn([], rules=[(50, 100, 50)])
    with pytest.raises(NumseekError, match=r"a.pdf: it needs a password"):
        drawn([(50, 50, "Tent")], encrypt="secret")
    assert "Tent" in drawn([(50, 50, "Tent")], encrypt=StandardEncryption("", "owner", canCopy=0)).text


def test_headings_and_wrapped_paragraphs():
    title, bold = ParagraphStyle("", BODY, fontSize=18, leading=22), ParagraphStyle("", BODY, fontName="Helvetica-Bold")
    text = built(Paragraph("Review", title), Paragraph("Stores", bold), Paragraph(PROSE, BODY), Paragraph(PROSE, BODY))
    assert text == f"# Review\n\n## Stores\n\n{PROSE}\n\n{PROSE}"


def test_a_letter_that_overhangs_a_space_joins_no_words():
    assert drawn([(50, 50, "half of fifty, if any", "Times-Italic", 10)]).text.strip() == "half of fifty, if any"


def test_a_list_keeps_its_lines():
    lines = ["Weight: 2 kg with the pegs and the bag included", "Price: $80", "Sleeps 3"]
    assert drawn([(50, 50 + 12 * at, line) for at, line in enumerate(lines)]).text == "\n".join(lines) + "\n\f"


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("3 × 10<super>5</super> Pa", "3 × 10⁵ Pa"),
        ("10<super>-7</super> m<super>2</super>, or less", "10⁻⁷ m², or less"),
        ("sales of 1,250<super>(1)</super> and 40<super>a</super> more", "sales of 1,250⁽¹⁾ and 40⁽ᵃ⁾ more"),
        ("the 21<super>st</super> of CO<sub>2</sub> at $19<super>99</super>", "the 21st of CO2 at $19.99"),
    ],
)
def test_raised_and_lowered_text(marked, plain):
    assert built(Paragraph(marked, BODY)) == plain


@pytest.mark.parametrize("line_by_line", [False, True])
def test_two_columns_are_read_one_after_the_other(line_by_line):
    words = (PROSE + " " + PROSE.lower()).split()
    lines = [" ".join(words[at : at + 6]) for at in range(0, len(words), 6)]
    placed = [(50 + 260 * (at // 8), 80 + 12 * (at % 8), line) for at, line in enumerate(lines)]
    text = drawn(sorted(placed, key=lambda each: each[1]) if line_by_line else placed).text
    assert text.split() == words


def test_a_word_that_a_line_breaks_is_mended():
    lines = ["The infor", "mation that we have on the long", "term debt is information from May."]
    page = [(50, 50, "Here is all of " + lines[0] + "-"), (50, 62, lines[1] + "-"), (50, 74, lines[2] + " Long-term")]
    assert "information that we have on the long-term debt" in drawn(page).text


def test_a_financial_statement():
    page = [(50, 40, "(in millions)"), (345, 60, "Year ended June 30,"), (-380, 76, "2024"), (-470, 76, "2023")]
    page += [(50, 92, "Revenue:"), (60, 106, "Products"), (310, 106, "$"), (-380, 106, "1,204"), (400, 106, "$")]
    page += [(-470, 106, "990"), (60, 120, "Loss on the sale of plant and other"), (70, 131, "equipment, net")]
    page += [(-380, 131, "(12"), (381, 131, ")"), (-470, 131, "—"), (50, 145, "Margin"), (-380, 145, "8.5")]
    page += [(383, 145, "%"), (-470, 145, "7.1"), (473, 145, "%"), (50, 180, PROSE[:100])]
    text = drawn(page, rules=[(305, 480, 64)]).text
    assert rows(text) == [
        ["", "Year ended June 30,", "Year ended June 30,"],
        ["", "2024", "2023"],
        ["Revenue:", "", ""],
        ["Products", "$1,204", "$990"],
        ["Loss on the sale of plant and other equipment, net", "(12)", "—"],
        ["Margin", "8.5%", "7.1%"],
    ]
    assert text.startswith("(in millions)\n\n|")


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "borderless"])
@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_datasheet_with_wrapped_and_empty_cells(style, alignment):
    table = [
        ["Parameter", "Min", "Typ", "Max", "Unit"],
        ["Storage Temperature In A Dry Room", "-65", "", "150", "°C"],
        ["Efficiency", "", "92", "", "%"],
        ["Frequency", "1.8", "2.0", "2.2", "MHz"],
        ["Ripple", "", "5", "12", "mV"],
    ]
    cells = [[Paragraph(text, BODY) for text in row] for row in table]
    assert (
        rows(built(Table(cells, [120, 50, 50, 50, 50], style=[*style, ("VALIGN", (0, 0), (-1, -1), alignment)])))
        == table
    )


def test_merged_cells_between_rules():
    table = [["Model", "Size (mm)", ""], ["", "Width", "Depth"], ["Oak", "800", "350"], ["Ash", "600", "300"]]
    text = built(Table(table, style=[*GRID, ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 0), (0, 1))]))
    assert rows(text) == [["Model", "Size (mm)", "Size (mm)"], ["Model", "Width", "Depth"], *table[2:]]


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "borderless"])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_keeps_its_header_and_units_over_a_page(style, repeated):
    header, body = ["Store", "2024", "2023"], [[f"Store {at}", f"{at}.5", f"{at}.1"] for at in range(50)]
    text = built(Paragraph("Sales (in thousands):", BODY), Table([header, *body], style=style, repeatRows=repeated))
    first, second = text.split("\f")
    assert rows(first)[0] == rows(second)[0] == header
    assert rows(first)[1:] + rows(second)[1:] == body
    assert second.lstrip().startswith("(in thousands)")


def test_page_numbers_go_and_running_headers_are_no_headings():
    header = (50, 20, "Annual report", "Helvetica-Bold", 10)
    text = drawn(*([header, (50, 60, PROSE[at:90]), (300, 760, str(at + 11))] for at in range(4))).text
    assert (text.count("# Annual report"), text.count("Annual report")) == (1, 4)
    assert "12" not in text


def test_a_page_that_is_set_sideways():
    canvas = Canvas("a.pdf")
    canvas.rotate(90)
    table = Table([["Item", "Price"], ["Tent", "$80"], ["Stove", "$35"]], style=GRID)
    table.wrapOn(canvas, 400, 400)
    table.drawOn(canvas, 100, -300)
    canvas.save()
    assert rows(read().text) == [["Item", "Price"], ["Tent", "$80"], ["Stove", "$35"]]


def test_a_real_filing():
    document = read(shared("data/filings/CORNING_2023Q2_10Q.pdf"))
    assert page_at(document, document.text.index("| Net sales | $3,243 | $3,615 | $6,421 | $7,295 |")) == 3


def test_a_running_head_is_no_caption():
    head = (50, 20, "Table of Contents")
    cells = [("Region", "2022", "2023"), ("North", "120", "140"), ("South", "80", "95"), ("West", "61", "77")]
    table = [
        (x, 80 + 14 * at, cell) for at, row in enumerate(cells) for x, cell in zip((50, -300, -400), row, strict=True)
    ]
    prose = [[head, (50, 80, line)] for line in ("We opened stores.", "Sales rose.", "Costs fell.")]
    *before, last = drawn(*prose, [head, *table]).text.rstrip().split("\f")
    assert all("Table of Contents" in page for page in before)
    assert last.lstrip().startswith("| Region")


def drawn_on(canvas, cells):
    for x, y, text in cells:
        (canvas.drawRightString if x < 0 else canvas.drawString)(abs(x), 800 - y, text)


@pytest.fixture
def canvas():
    canvas = Canvas("a.pdf")
    canvas.setFont("Helvetica", 10)
    return canvas


def saved(canvas):
    canvas.save()
    return read().text.rstrip()


def laid_out(table, xs=(50, -300, -400), top=80):
    return [(x, top + 14 * at, cell) for at, row in enumerate(table) for x, cell in zip(xs, row, strict=True) if cell]


STATEMENT = [["Region", "2022", "2023"], ["North", "120", "140"], ["South", "80", "95"], ["Total", "200", "235"]]


def test_the_values_of_a_form_stand_by_their_labels(canvas):
    drawn_on(canvas, [(50, 50, "Amount:"), (50, 80, "Plan:"), (70, 110, "Urgent"), (50, 140, "Secret:")])
    box = {"x": 92, "width": 90, "height": 16}
    canvas.acroForm.textfield(value="$4,200", y=745, **box)
    canvas.acroForm.choice(value="b", options=[("Small", "a"), ("Large", "b")], y=715, **box)
    canvas.acroForm.checkbox(checked=True, x=52, y=687, size=12)
    canvas.acroForm.textfield(value="1234", fieldFlags="password", y=655, **box)
    canvas.acroForm.textfield(value="99", annotationFlags="hidden", y=625, **box)
    assert " ".join(saved(canvas).split()) == "Amount: $4,200 Plan: Large ☒ Urgent Secret:"


def test_struck_text_is_marked_and_underlined_text_is_not():
    marked = "Rent is <strike>$900</strike> <u>$1,200</u>, due in <strike>30</strike>45 <strike>working days</strike>."
    assert built(Paragraph(marked, BODY)) == "Rent is ~~$900~~ $1,200, due in ~~30~~ 45 ~~working days~~."


def test_a_line_of_a_drawing_strikes_nothing_out():
    assert drawn([(200, 50, "Peak 40 kg")], rules=[(50, 500, 47)]).text.strip() == "Peak 40 kg"


@pytest.mark.parametrize("x", [200, -211])
@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_long_cell_leaves_its_neighbour_its_number(canvas, x, is_ruled):
    table = [["Item", "kg"], ["Stool", "13"], ["Extending walnut dining table XL", "62"], ["Lamp", "12"]]
    drawn_on(canvas, laid_out(table, (54, x)))
    if is_ruled:
        canvas.grid([50, 199, 230], [731 - 14 * at for at in range(5)])
    assert rows(saved(canvas)) == table


@pytest.mark.parametrize(
    ("xs", "first", "last"), [((45, 250, 350, 405), 1, 3), ((45, 250, 350, 405), 0, 3), ((250, 350, 405), 0, 4)]
)
def test_a_table_stays_whole_when_its_rules_box_in_a_part(canvas, xs, first, last):
    drawn_on(canvas, laid_out(STATEMENT))
    canvas.grid(xs, [731 - 14 * at for at in range(first, last + 1)])
    assert rows(saved(canvas)) == STATEMENT


def test_a_narrow_shaded_cell_is_no_rule(canvas):
    canvas.setFillColorRGB(0.8, 0.9, 1)
    for y in 703, 675:
        for left, right in pairwise([45, 46, 320, 321, 405]):
            canvas.rect(left, y, right - left, 14, stroke=0, fill=1)
    canvas.setFillColorRGB(0, 0, 0)
    for y in 717, 689, 675:
        canvas.line(45, y, 405, y)
    drawn_on(canvas, laid_out(STATEMENT))
    assert rows(saved(canvas)) == STATEMENT


def test_a_header_that_wraps_beside_one_that_does_not():
    header = [(290, 40, "Three Months Ended"), (-310, 66, "July 1, 2023"), (-400, 55, "June 25,"), (-400, 66, "2022")]
    text = drawn([*header, *laid_out(STATEMENT[1:])], rules=[(250, 400, 43)]).text
    assert rows(text) == [["", *["Three Months Ended"] * 2], ["", "July 1, 2023", "June 25, 2022"], *STATEMENT[1:]]


def test_a_running_head_and_a_centred_title_are_no_headers():
    above = [
        (50, 10, "Contents"),
        (-400, 10, "Acme Inc."),
        (176, 52, "Statements of Income"),
        (196, 64, "(in millions)"),
    ]
    text = drawn([*above, *laid_out(STATEMENT, (50, -240, -400))]).text
    assert rows(text) == STATEMENT and "Statements of Income\n(in millions)\n\n|" in text


def test_values_that_touch_are_parted_at_their_signs():
    table = [["", "2021", "2022", "2023", "2024"], ["Sales", *["$18,093"] * 4], ["Costs", "900", "800", "700", "600"]]
    assert rows(drawn(laid_out(table, (50, -200, -238, -276, -314))).text) == table


def test_a_page_of_too_much_text_is_refused_before_it_is_read(canvas):
    text = canvas.beginText(50, 700)
    text.textLines(["tent word " * 100] * 1500)
    canvas.drawText(text)
    with pytest.raises(NumseekError, match="page 1: it is over the limit of 1,000,000 characters"):
        saved(canvas)
