"""A table as people really save it gives the clean one's documents, or a message that names the cause."""

import csv
import datetime
import gzip
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import Settings
from numseek.indexer.sources.reader import Reader
from numseek.indexer.sources.source import ReadOptions

HEADER = ["id", "text", "Price ($)", "weight_kg", "zip", "sold", "new"]
ROWS = [
    ["007", 'Café table, 28" – “Lyon”', 1949.5, 12.125, "02134", datetime.date(2024, 3, 22), True],
    ["12", "Stool;\nstackable", 30, 2.5, "10001", datetime.date(2023, 11, 5), False],
    ["13", "Bench", None, 9, "94110", datetime.date(2022, 1, 5), True],
]
EXPECTED = [
    Document(row[0], row[1], dict(zip(HEADER[2:], [*row[2:5], row[5].isoformat(), row[6]], strict=True)))
    for row in ROWS
]


def table(rows=(HEADER, *ROWS), cell=lambda value: value, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue()


def numbers(spell):
    return lambda value: spell(value) if type(value) in (int, float) else value


def dates(pattern):
    return lambda value: value.strftime(pattern) if isinstance(value, datetime.date) else value


@pytest.fixture
def reader(tmp_path):
    def make(content, name="shop.csv", **options):
        path = tmp_path / name
        if isinstance(content, openpyxl.Workbook):
            content.save(path := path.with_suffix(".xlsx"))
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Reader([str(path)], ReadOptions(**options))

    return make


def values(reader, name):
    return [document.fields[name] for document in reader]


LAYOUTS = {
    "clean": [HEADER, *ROWS],
    "title": [["Stock list, spring"], [], HEADER, *ROWS],
    "export details": [["Exported by", "Shop"], ["Date:", "2024-04-01"], [], HEADER, *ROWS],
    "group names": [["Product", None, "Numbers", None, None, None, None], HEADER, *ROWS],
    "empty rows": [[], HEADER, ROWS[0], [None] * 7, [" "], *ROWS[1:], [None] * 7],
    "empty columns": [[None, *row, None] for row in (HEADER, *ROWS)],
    "reversed": [row[::-1] for row in (HEADER, *ROWS)],
    "padded names": [[f" {name} " for name in HEADER], *ROWS],
    "capital id and text": [["ID", "Text", *HEADER[2:]], *ROWS],
    "units row": [HEADER, [None, None, "$", "kg", None, None, None], *ROWS],
    "totals": [HEADER, *ROWS, ["Total", None, 1979.5, 23.625]],
    "repeated header": [HEADER, ROWS[0], HEADER, *ROWS[1:]],
}
SAVED = {
    "semicolons": table(delimiter=";"),
    "decimal commas": table(cell=numbers(lambda value: str(value).replace(".", ",")), delimiter=";"),
    "thousands points": table(cell=numbers(lambda v: f"{v:,}".translate(str.maketrans(".,", ",."))), delimiter=";"),
    "thousands spaces": table(cell=numbers(lambda v: f"{v:,}".translate(str.maketrans(".,", ",\xa0"))), delimiter=";"),
    "thousands commas": table(cell=numbers("{:,}".format)),
    "exponents": table(cell=numbers("{:E}".format)),
    "units in cells": table().replace("1949.5", "$1949.5").replace("2.5,", "2.5 kg,"),
    "missing as n/a": table(cell=lambda value: "N/A" if value is None else value),
    "tabs": table(delimiter="\t"),
    "pipes": table(delimiter="|"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "separator hint": "sep=;\n" + table(delimiter=";"),
    "code fence": f"```csv\n{table()}```\n",
    "day first": table(cell=dates("%d/%m/%Y")),
    "month first": table(cell=dates("%m/%d/%Y")),
    "month names": table(cell=dates("%d %b %Y")),
    "crlf": table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "no last line end": table().rstrip(),
    "decomposed accents": table().replace("é", "e\u0301"),
    "gzip": gzip.compress(table().encode()),
    **{name: table().encode(name) for name in ("cp1252", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("variant", SAVED)
def test_csv_however_it_was_saved(reader, variant):
    assert list(reader(SAVED[variant])) == EXPECTED


@pytest.mark.parametrize("variant", LAYOUTS)
@pytest.mark.parametrize("save", [table, lambda rows: workbook(Stock=rows)], ids=["csv", "xlsx"])
def test_however_it_is_laid_out(reader, variant, save):
    assert list(reader(save(LAYOUTS[variant]))) == EXPECTED


def test_excel_unicode_text_is_a_table(reader):
    assert list(reader(table(delimiter="\t").encode("utf-16"), "shop.TXT")) == EXPECTED


def test_parquet(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER, index=[5, 1, 9]).astype({"weight_kg": "float32"})
    frame.assign(photo=b"\xff").to_parquet(tmp_path / "shop.parquet")
    reader = Reader([str(tmp_path / "shop.parquet")])
    assert list(reader) == EXPECTED
    assert "binary column 'photo'" in reader.notes[0]


def test_a_header_of_unfamiliar_names_below_a_title(reader):
    found = reader("Wines of the month\nwinery;region;rating\nAlto;Douro;4,5\nBrisa;Rioja;4\n")
    assert values(found, "rating") == [4.5, 4]
    assert "the header is line 2" in found.notes[0]


@pytest.mark.parametrize("above", ["Exported by,Shop\nDate,2024-01-01\n\n", "# stock, spring\n# draft\n", "Stock\n"])
def test_what_is_above_a_narrow_table(reader, above):
    assert values(reader(above + "product,cost\nTent,80\nMat,9\n"), "cost") == [80, 9]


@pytest.mark.parametrize("cost", ["n/a", "on request"])
def test_a_row_of_words_after_an_empty_one_is_data(reader, cost):
    assert len(list(reader(f"product,cost\nTent,80\n\nYurt,{cost}\nMat,9\n"))) == 3


def test_a_sparse_table_below_a_title(reader):
    assert values(reader("Wines\nwine,cost\nAlto,5\nBrisa,\nCoa,\nDao,\nEla,\n"), "cost") == [5, *[None] * 4]


def test_rows_with_no_id_or_no_text_are_kept(reader):
    found = reader("id,text\n1,\n,Mat\n")
    assert [(document.text, document.fields) for document in found] == [("", {}), ("Mat", {})]
    assert "no text, the first at line 2" in found.notes[0]


def test_lists_of_numbers_are_not_decimals(reader):
    assert values(reader('text,sizes\nTent,"1,2"\nMat,"1,2,3"\nPeg,4\n'), "sizes") == ["1,2", "1,2,3", "4"]


def test_an_unnamed_first_column(reader):
    assert values(reader(",name,kg\n0,Tent,2\n1,Mat,1\n"), "index") == ["0", "1"]
    assert [document.text for document in reader(",doors,seats\nCoupe,2,4\nVan,5,7\n")] == ["Coupe", "Van"]


def test_a_units_row_names_the_units(reader):
    assert values(reader("name,depth\n,cm\nShelf,30\nDesk,70\n"), "depth (cm)") == [30, 70]


def test_a_code_that_starts_like_its_columns_unit_is_kept_whole(reader):
    assert values(reader("name,MLS\nLoft,MLS70005\nBarn,MLS70006\n"), "MLS") == ["MLS70005", "MLS70006"]


def test_a_company_called_total_is_kept(reader):
    assert values(reader("name,staff\nShell,90\nEni,30\nTotal,100\n"), "staff") == [90, 30, 100]


def test_one_column_of_sentences_keeps_its_commas(reader):
    assert [d.text for d in reader('text\nTent, green\n"Stove, gas"\nMat, foam\n')] == [
        "Tent, green",
        "Stove, gas",
        "Mat, foam",
    ]


def test_tsv_without_quoting(reader):
    assert [d.text for d in reader('id\ttext\n1\t"Ridge" tent\n', "shop.tsv")] == ['"Ridge" tent']


def test_columns_of_one_name_are_both_kept(reader):
    assert next(iter(reader("text,size,size,\nTent,1,2,3\n"))).fields == {"size": 1, "size 2": 2, "column4": 3}


def test_an_ambiguous_number_asks_for_the_decimal_mark(reader):
    content = "text;price\nTent;80\nYurt;1.250\n"
    for skip_bad in (False, True):
        with pytest.raises(NumseekError, match=r"shop.csv, line 3: '1.250' in column 'price' .* --decimal"):
            list(reader(content, skip_bad=skip_bad))
    assert values(reader(content, decimal=","), "price") == [80, 1250]
    assert values(reader(content, decimal="."), "price") == [80, 1.25]
    assert values(reader(content, settings=Settings(locale="de-DE")), "price") == [80, 1250]


def test_another_column_settles_the_decimal_mark(reader):
    assert values(reader("text;price;kg\nYurt;1.250;80,5\n"), "price") == [1250]


def test_a_column_with_both_marks_is_ambiguous(reader):
    with pytest.raises(NumseekError, match=r"line 4: .* --decimal"):
        list(reader('text,kg\nTent,2.5\nMat,"0,5"\nYurt,"1,250"\n'))


def test_amounts_are_respelled_for_the_locale(reader):
    assert values(reader("text;price\nYurt;1.250 €\nMat;9,90 €\n"), "price") == ["1,250 €", "9.90 €"]


def test_ambiguous_dates_are_kept_as_written(reader):
    content = "text,sold\nTent,01/02/2024\n"
    unsure = reader(content)
    assert values(unsure, "sold") == ["01/02/2024"]
    assert "--dates" in unsure.notes[0]
    assert values(reader(content, dates="mdy"), "sold") == ["2024-01-02"]


@pytest.mark.parametrize("content", ["Tent,80\nStove,25\n", "Tent,2019,80\nStove,2020,25\n"])
def test_a_table_without_a_header(reader, content):
    with pytest.raises(NumseekError, match="--header-row 0"):
        list(reader(content))
    assert [document.text for document in reader(content, header_row=0)] == ["Tent", "Stove"]


def test_header_row_overrides(reader):
    assert values(reader("a,b\nitem,cost\nTent,80\n", header_row=2), "cost") == [80]


def test_other_encodings_are_asked_for(reader):
    content = "text\nПалатка\n".encode("cp1251")
    with pytest.raises(NumseekError, match="--encoding"):
        list(reader(content))
    assert [document.text for document in reader(content, encoding="cp1251")] == ["Палатка"]


def test_an_accent_far_down_decides_the_encoding(reader):
    content = ("text\n" + ("x" * 999 + "\n") * 1200 + "Café\n").encode("cp1252")
    assert list(reader(content))[-1].text == "Café"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"2,Mat,5,extra", "4 cells under a header of 3"),
        (b"2,Mat", "--ragged"),
        (b'2,"Mat,5', "quotation mark"),
        (b"2,M\xfft,5", "not valid utf-8"),
    ],
)
def test_a_bad_row_stops_the_run_or_is_skipped(reader, line, cause):
    content = 'id,text,price\n1,"Café\ntable",80\n'.encode() + line + b"\n3,Stove,25\n4,Lamp,9\n"
    with pytest.raises(NumseekError, match=f"shop.csv, line 4: .*{cause}"):
        list(reader(content))
    lenient = reader(content, skip_bad=True)
    assert [document.id for document in lenient] == ["1", "3", "4"]
    assert lenient.skipped_count == 1
    assert "line 4" in lenient.skipped[0]


def test_ragged_rows(reader):
    assert values(reader("id,text,price\n1,Tent,80\n2,Mat\n", ragged=True), "price") == [80, None]


def test_notes_sheets_are_left_out(reader):
    found = reader(workbook(Notes=[["Read me"], ["Prices include tax"]], Stock=[HEADER, *ROWS], Empty=[]))
    assert list(found) == EXPECTED
    assert "left out 'Notes', 'Empty'" in found.notes[0]


def test_sheets_of_one_layout_are_all_read(reader):
    assert list(reader(workbook(A=[HEADER, ROWS[0]], B=[HEADER, *ROWS[1:]]))) == EXPECTED


def test_sheets_of_different_tables_need_a_choice(reader):
    book = workbook(Stock=[HEADER, *ROWS], Staff=[["name", "age"], ["Clerk", 30]])
    with pytest.raises(NumseekError, match=r"'Stock', 'Staff' .* --sheet"):
        list(reader(book))
    with pytest.raises(NumseekError, match="no sheet 'Stok'"):
        list(reader(book, sheets=("Stok",)))
    assert list(reader(book, sheets=("stock",))) == EXPECTED


def test_cell_formats_and_formulas(reader):
    book = workbook(Stock=[["text", "zip", "discount", "net"], ["Tent", 2134, 0.15, "=1+1"]])
    book["Stock"]["B2"].number_format = "00000"
    book["Stock"]["C2"].number_format = "0%"
    found = reader(book)
    assert next(iter(found)).fields == {"zip": "02134", "discount": "15%", "net": None}
    assert "D2 have no saved result" in found.notes[0]


@given(
    rows=st.lists(
        st.tuples(st.from_regex(r'[a-zé][a-z ,;|"\t\n]{0,20}[a-z]', fullmatch=True), st.integers(-(10**8), 10**8)),
        min_size=1,
        max_size=8,
    ),
    delimiter=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
)
def test_any_table_reads_back(tmp_path_factory, rows, delimiter, mark):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    cells = [(text, f"{cents / 100:.2f}".replace(".", mark)) for text, cents in rows]
    path.write_bytes(table([("text", "amount"), *cells], delimiter=delimiter).encode())
    assert [(d.text, d.fields["amount"]) for d in Reader([str(path)])] == [(text, cents / 100) for text, cents in rows]
