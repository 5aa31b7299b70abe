"""Word and PowerPoint files."""

import zipfile
from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from numseek.indexer import limits
from numseek.indexer.errors import NumseekError
from numseek.indexer.pages import page_at
from numseek.indexer.sources.reader import Reader

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
MERGED = "| Model | Size (mm) | Size (mm) |\n|---|---|---|\n| Model | Width | Depth |\n| Oak | 800 | 350 |"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(file, name):
    file.save(name)
    (document,) = Reader([name], index=Path("index"))
    return document


def fill_merged(table):
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    for row, texts in enumerate([["Model", "Size (mm)"], ["", "Width", "Depth"], ["Oak", "800", "350"]]):
        for column, text in enumerate(texts):
            if text:
                table.cell(row, column).text = text


def test_a_word_document():
    file = docx.Document()
    file.add_heading("Shelves", 2)
    paragraph = file.add_paragraph("Rated for 10")
    for part in "-", "5":
        paragraph.add_run(part).font.superscript = True
    paragraph.add_run(" or 99 kg").font.hidden = True
    paragraph.add_run(" mm of sag.")
    for item in "Oak", "Ash":
        file.add_paragraph(item, "List Bullet")
    fill_merged(file.add_table(3, 3))
    file.sections[0].footer.paragraphs[0].text = "Prices in euros"
    document = read(file, "a.docx")
    assert document.id == "a.docx"
    assert document.text == f"## Shelves\n\nRated for 10⁻⁵ mm of sag.\n\nOak\nAsh\n\n{MERGED}\n\nPrices in euros"
    assert page_at(document, 0) is None


def test_tracked_changes_fields_and_text_boxes():
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
    paragraph = f"""<w:p {NAMESPACES}>
    <w:del><w:r><w:delText>$50</w:delText></w:r></w:del><w:ins><w:r><w:t>$40</w:t></w:r></w:ins>
    <w:r><w:instrText>REF 7</w:instrText></w:r>
    <w:sdt><w:sdtContent><w:r><w:t xml:space="preserve"> for 5 </w:t></w:r></w:sdtContent></w:sdt>
    <w:hyperlink><w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r></w:hyperlink>
    <w:r><w:footnoteReference w:id="4"/></w:r>
    <w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>
    </w:p>"""
    file = docx.Document()
    file.element.body.insert(0, parse_xml(paragraph))
    note = '<w:footnote w:id="4"><w:p><w:r><w:t>Dry</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"
    part = docx.opc.part.Part(docx.opc.packuri.PackURI("/word/footnotes.xml"), "text/xml", notes.encode())
    file.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    assert read(file, "a.docx").text == "$40 for 5 µg⁽¹⁾\n\nBoxed\n\n⁽¹⁾ Dry"


def test_a_presentation():
    file = pptx.Presentation()
    first, hidden, last = (file.slides.add_slide(file.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text, hidden.shapes.title.text = "Shelves", "Old prices"
    hidden.element.set("show", "0")
    fill_merged(first.shapes.add_table(3, 3, 0, 2000, 900, 900).table)
    paragraph = first.shapes.add_group_shape().shapes.add_textbox(0, 1000, 9, 9).text_frame.paragraphs[0]
    paragraph.text = "Area of 2 m"
    raised = paragraph.add_run()
    raised.text = "2"
    raised.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Mention the 5 year warranty"
    chart = CategoryChartData(number_format="0%")
    chart.categories = ["2023", "2024"]
    chart.add_series("Margin", [0.07, 0.125])
    last.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 900, 900, chart)
    document = read(file, "a.pptx")
    assert [page.strip() for page in document.text.split("\f")] == [
        f"# Shelves\n\nArea of 2 m²\n\n{MERGED}\n\nMention the 5 year warranty",
        "",
        "|  | 2023 | 2024 |\n|---|---|---|\n| Margin | 7% | 12.5% |",
    ]
    assert page_at(document, document.text.index("Margin")) == 3


def test_the_content_tells_the_format():
    file = docx.Document()
    file.add_paragraph("Tent")
    assert read(file, "download").text == "Tent"


@pytest.mark.parametrize("name", ["a.docx", "a.pptx"])
@pytest.mark.parametrize(
    ("content", "cause"), [(b"\xd0\xcf\x11\xe0 locked", "needs a password"), (b"PK\x03\x04 cut", "may be damaged")]
)
def test_unreadable_files_are_named(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(NumseekError, match=f"^{name}: .*{cause}"):
        list(Reader([name]))


def test_a_file_may_not_expand_without_bound():
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * (limits.EXPANSION_ALLOWANCE_BYTES + 1))
    with pytest.raises(NumseekError, match="expands to over 500 times"):
        list(Reader(["a.docx"]))


def test_an_archive_of_an_unknown_version_is_damaged():
    docx.Document().save("a.docx")
    content = bytearray(Path("a.docx").read_bytes())
    content[content.rindex(b"PK\x01\x02") + 6] = 221
    Path("a.docx").write_bytes(content)
    with pytest.raises(NumseekError, match="may be damaged"):
        list(Reader(["a.docx"]))


def test_struck_text_is_marked():
    word, slides = docx.Document(), pptx.Presentation()
    box = slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9)
    for paragraph in word.add_paragraph(), box.text_frame.paragraphs[0]:
        for text in "Rent is ", "$9", "00 ", "$1,200 for ", "30", "45", " days":
            run = paragraph.add_run()
            run.text = text
            if text in ("$9", "00 ", "30"):
                run.font.strike = True
                if isinstance(run, pptx.text.text._Run):
                    run.font._element.set("strike", "sngStrike")
    texts = {read(word, "a.docx").text, read(slides, "a.pptx").text.strip()}
    assert texts == {"Rent is ~~$900~~ $1,200 for ~~30~~ 45 days"}


def test_a_small_file_of_countless_paragraphs_is_refused():
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b"<d>" + b"<p/>" * 600_000 + b"</d>")
        archive.writestr("_rels/.rels", '<r><l Id="1" Type="officeDocument" Target="word/document.xml"/></r>')
    with pytest.raises(NumseekError, match="limit of 500,000 XML tags"):
        list(Reader(["a.docx"]))
