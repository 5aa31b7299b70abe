"""Number formats, headers of several rows, merged cells, stacked tables, totals and stray quotes."""

import csv
import io
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from numseek.indexer.errors import NumseekError
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.settings import Settings
from numseek.indexer.sources.reader import Reader
from numseek.indexer.sources.source import ReadOptions

_ = None


@pytest.fixture
def sheet(tmp_path):
    def make(rows, *merged, formats=(), others=(), **options):
        book = openpyxl.Workbook()
        for title, content in {"Sheet": rows, **dict(others)}.items():
            each = book[title] if title in book else book.create_sheet(title)
            for row in content:
                each.append(row)
        for cells in merged:
            book["Sheet"].merge_cells(cells)
        for cell, number_format in dict(formats).items():
            book["Sheet"][cell].number_format = number_format
        book.save(tmp_path / "book.xlsx")
        return Reader([str(tmp_path / "book.xlsx")], ReadOptions(**options))

    return make


@pytest.fixture
def text(tmp_path):
    def make(content, **options):
        if not isinstance(content, str):
            csv.writer(lines := io.StringIO()).writerows(content)
            content = lines.getvalue()
        (tmp_path / "table.csv").write_bytes(content.encode())
        return Reader([str(tmp_path / "table.csv")], ReadOptions(**options))

    return make


@pytest.fixture(params=["sheet", "text"])
def table(request):
    return request.getfixturevalue(request.param)


def amounts(reader):
    settings = reader.options.settings
    return [(q.low, q.unit) for d in reader for q in field_quantities(d.fields, settings, d.text)]


def fields(reader):
    return [document.fields for document in reader]


@pytest.mark.parametrize(
    ("number_format", "value", "expected"),
    [
        *((each, 0.15, (15, "percent")) for each in ["0.0%_);\\(0.0%\\)", "[Green]0%;[Red]-0%", "0.0\\ %", "%0.0"]),
        ('_(* 0.0%_);_(* \\(0.0%\\);_(* "-"_)', -0.15, (-15, "percent")),
        ("▲0.0%;▼0.0%", 0.15, (15, "percent")),
        *((each, 15, (15, "percent")) for each in ['0"%"', "0\\%"]),
        ('"$"#,##0.00_);\\("$"#,##0.00\\)', -1200.5, (-1200.5, "USD")),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', 0, (0, "USD")),
        ('_-* #,##0.00\\ "€"_-;\\-* #,##0.00\\ "€"_-', 1.125, (1.125, "EUR")),
        ("[$£-809]#,##0", 5, (5, "GBP")),
        ("[$CHF]\\ #,##0.00", -5, (-5, "CHF")),
        ("#,##0\\ [$zł-415]", 5, (5, "PLN")),
        ("[$¥-411]#,##0", 5, (5, "JPY")),
        ("[$¥-804]#,##0", 5, (5, "CNY")),
        ("[$$-1009]#,##0", 5, (5, "CAD")),
        ("[$$-en-AU]#,##0", 5, (5, "AUD")),
        ("#,##0\\ [$kr.-406]", 5, (5, "DKK")),
        ("[$₹-4009]\\ #,##,##0", 150000, (150000, "INR")),
        ('"$"0.00"/hr"', 25, (25, "USD / hour")),
        ('0.0" kg"', 2.4, (2.4, "kilogram")),
        ("0\\ \\k\\m", 12, (12, "kilometer")),
        ('General" m²"', 80, (80, "meter ** 2")),
        ('0.0"°C"', -3, (-3, "degree_Celsius")),
        ('0\\"', 27, (27, "inch")),
        ('[>=1000]0.0," kg";0" g"', 2400, (2.4, "kilogram")),
        ('[>=1000]0.0," kg";0" g"', 300, (300, "gram")),
        ('"$"0.0,,"M"', 4_200_000, (4_200_000, "USD")),
        ('"$"0.0"M"', 4.2, (4_200_000, "USD")),
        ('#,##0,"K"', 42_000, (42_000, None)),
        *((each, 1200, (1200, None)) for each in ["#,##0_);[Red](#,##0)", "0.00E+00", '"No. "0', "@", "# ?/?"]),
    ],
)
def test_number_formats(sheet, number_format, value, expected):
    assert amounts(sheet([["name", "figure"], ["Tent", value]], formats={"B2": number_format})) == [expected]


@pytest.mark.parametrize(
    ("header", "number_format", "value", "stored"),
    [
        ("Price ($)", '"$"0', 95, 95),
        ("Price (CAD)", '"$"0', 95, 95),
        ("Price per night ($)", '"$"0', 95, 95),
        ("Price ($)", '0" €"', 95, "95 €"),
        ("weight_kg", '"$"0', 2, 2),
        ("year", '"$"0', 2019, 2019),
        ("sku", '"$"0', 12, "12"),
        ("Revenue ($000)", '"$"#,##0,', 42_000, 42),
    ],
)
def test_a_format_under_a_header_that_says_as_much(sheet, header, number_format, value, stored):
    assert fields(sheet([["name", header], ["Tent", value]], formats={"B2": number_format}))[0][header] == stored


def test_a_formatted_number_is_written_for_the_locale(sheet):
    found = sheet([["name", "x"], ["Tent", 1.125]], formats={"B2": '0.0" kg"'}, settings=Settings(locale="de-DE"))
    assert amounts(found) == [(1.125, "kilogram")]


BODY = [["Oslo", 11, 12, 13, 14], ["Lima", 21, 22, 23, 24]]
TIERS = {
    "staggered": (
        [["City", "Rain (mm)", _, "Rent", _], [_, "Summer", "Winter", "USD", "EUR"]],
        ["Rain (mm) Summer", "Rain (mm) Winter", "Rent (USD)", "Rent (EUR)"],
    ),
    "years below": (
        [[_, "Exports", _, "Imports", _], ["City", 2023, 2024, 2023, 2024]],
        ["Exports 2023", "Exports 2024", "Imports 2023", "Imports 2024"],
    ),
    "repeated groups": (
        [[_, 2023, 2023, 2024, 2024], ["City", "Low", "High", "Low", "High"]],
        ["2023 Low", "2023 High", "2024 Low", "2024 High"],
    ),
    "three rows below a title": (
        [["Trade"], [], ["City", "Sales", _, _, _], [_, 2023, _, 2024, _], [_, "H1", "H2", "H1", "H2"]],
        ["Sales 2023 H1", "Sales 2023 H2", "Sales 2024 H1", "Sales 2024 H2"],
    ),
    "units below both": (
        [[_, "Rain", _, "Snow", _], ["City", "Low", "High", "Low", "High"], [_, "mm", "mm", "cm", "cm"]],
        ["Rain Low (mm)", "Rain High (mm)", "Snow Low (cm)", "Snow High (cm)"],
    ),
    "a group that ends": (
        [[_, "Size (km)", _, _, _], ["City", "Width", "Length", "Rent", "Qty"]],
        ["Size (km) Width", "Size (km) Length", "Rent", "Qty"],
    ),
    "only the group names a measure": (
        [[_, "Rent", _, _, _], ["City", "North", "South", "East", "West"]],
        ["Rent North", "Rent South", "Rent East", "Rent West"],
    ),
    "wrapped names": (
        [["City", "Mean", "Lowest", "Top", "Land"], [_, "Rent", "Wage", "Speed", "Area"]],
        ["Mean Rent", "Lowest Wage", "Top Speed", "Land Area"],
    ),
    "groups that add nothing": (
        [["Place", "Figures", _, "More", _], ["City", "a1", "b1", "c1", "d1"]],
        ["a1", "b1", "c1", "d1"],
    ),
    "export details": ([["Made by", "Sales"], ["City", 2021, 2022, 2023, 2024]], None),
}


@pytest.mark.parametrize("layout", TIERS)
def test_headers_of_several_rows(table, layout):
    header, names = TIERS[layout]
    names = ["City", *(names or map(str, header[-1][1:]))]
    assert fields(table([*header, *BODY])) == [dict(zip(names, row, strict=True)) for row in BODY]


def test_merges_show_where_a_group_ends(sheet):
    rows = [["Survey"], [_, "Depth (m)", _, _, _], ["City", "Bay", "Port", "Berths", "Cranes"], *BODY]
    assert list(fields(sheet(rows, "A1:E1", "B2:C2"))[0])[1:] == ["Depth (m) Bay", "Depth (m) Port", "Berths", "Cranes"]


def test_merged_groups_over_words(sheet):
    rows = [["Name", "From", _, "To", _], [_, "City", "Port", "City", "Port"], ["Ferry", "Kiel", "Ost", "Oslo", "Vest"]]
    (record,) = fields(sheet(rows, "A1:A2", "B1:C1", "D1:E1"))
    assert record == {"Name": "Ferry", "From City": "Kiel", "From Port": "Ost", "To City": "Oslo", "To Port": "Vest"}


def test_a_first_record_of_words_is_no_part_of_the_header(table):
    rows = [["name", "price", "weight"], ["Yurt", "on request", "heavy"], ["Tent", 80, 2], ["Mat", 9, 1]]
    assert [record["name"] for record in fields(table(rows))] == ["Yurt", "Tent", "Mat"]


def test_a_merged_cell_belongs_to_each_row_beside_it(sheet):
    rows = [["id", "name", "size", "price"], [7, "Tent", "S", 80], [_, _, "L", _], [8, "Mat", "S", 9], [9, _, "L", 5]]
    found = sheet(rows, "A2:A3", "B2:B3", "D2:D3")
    assert [(d.id, d.fields["name"], d.fields["price"]) for d in found] == [
        ("7", "Tent", 80),
        ("7 (2)", "Tent", 80),
        ("8", "Mat", 9),
        ("9", None, 5),
    ]


FIRST = [["name", "weight (kg)"], ["Tent", 2], ["Mat", 1]]


@pytest.mark.parametrize(
    "second",
    [
        [[], ["name", "price"], ["Hut", 40]],
        [["name", "price"], ["Hut", 40]],
        [[], ["price", "name"], [40, "Hut"]],
        [[], ["shelter", "price"], ["Hut", 40]],
        [[], ["Cabins"], ["shelter", "bunks"], ["Hut", 40]],
        [[], [], ["shelter", "bunks"], ["Hut", 40]],
        [[], ["title", "town", "bunks", "cooks", "dogs"], ["Hut", "Voss", 40, 1, 2]],
    ],
    ids=str,
)
def test_stacked_tables_keep_their_own_headers(table, second):
    found = table([*FIRST, *second])
    *_, names, row = second
    assert fields(found) == [
        *(dict(zip(FIRST[0], each, strict=True)) for each in FIRST[1:]),
        dict(zip(names, row, strict=True)),
    ]
    assert any("another table starts" in note for note in found.notes)


def test_a_doubtful_second_header_is_pointed_out(table):
    found = table([*FIRST, [], ["shelter", "bunks"], ["Hut", 40]])
    assert len(fields(found)) == 4
    assert "5 was read as a record" in found.notes[0]


def test_a_record_without_its_number_is_no_header(table):
    found = table([*FIRST, [], [], ["Yurt", "unknown"], ["Hut", 40]])
    assert ([record["name"] for record in fields(found)], found.notes) == (["Tent", "Mat", "Yurt", "Hut"], [])


def test_export_details_are_no_table(table):
    found = table([["Report", "Stock"], ["Rows", 2], ["By", "Shop"], [], *FIRST])
    assert [record["name"] for record in fields(found)] == ["Tent", "Mat"]


GOODS = [["name", "price"], ["Tent", "$180"], ["Mat", "$40"]]


@pytest.mark.parametrize(
    "below",
    [
        [["Total", "$220"], ["Source: shop export"]],
        [["Grand total:", 220], [], ["Figures are rounded"], ["Ask the office"]],
        [["Total (2 items)", "$220"], ["Average", "$110"]],
        [[_, 220]],
        [[], ["Source:", "shop export"], ["* before tax"]],
    ],
    ids=str,
)
def test_totals_and_notes_are_left_out(table, below):
    found = table([*GOODS, *below])
    assert [record["name"] for record in fields(found)] == ["Tent", "Mat"]
    assert "left out" in found.notes[0]


def test_subtotals_are_left_out(table):
    rows = [*GOODS, ["Camping total", 220], ["Axe", 30], ["Subtotal", 30], ["Saw", 20], ["Total", 270]]
    assert [record["name"] for record in fields(table(rows))] == ["Tent", "Mat", "Axe", "Saw"]


@pytest.mark.parametrize("last", [["Total Recall", 221], ["Note 10", _], ["Source bottle", _], ["Average", 7]])
def test_records_that_look_like_totals_or_notes_are_kept(table, last):
    assert fields(table([*GOODS, last]))[-1]["name"] == last[0]


STOCK = [["Product", "Price"], ["Tent", 180], ["Mat", 40], ["Stove", 30]]


@pytest.mark.parametrize(
    "other",
    [
        {"Columns": [["Name", "Description"], ["Price", "in dollars"], ["Product", "as sold"]]},
        {"Read me": [["Title", "Text"], ["Stock", "Counted in May"]]},
    ],
)
def test_a_legend_is_not_the_data(sheet, other):
    assert [record["Price"] for record in fields(sheet(STOCK, others=other))] == [180, 40, 30]


def test_a_short_list_of_names_does_not_hide_a_table_of_numbers(sheet):
    with pytest.raises(NumseekError, match="--sheet"):
        list(sheet(STOCK, others={"Staff": [["Name", "Desk"], ["Clerk", "North"]]}))


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("names", [['"Big monitor', "Cable", 'Screen 27"', "Mouse"], ["Cable", '"Big', 'Screen 27"']])
@pytest.mark.parametrize("with_ids", [True, False])
def test_stray_quotes_swallow_no_rows(text, delimiter, names, with_ids):
    rows = [("id", "name", "price"), *((str(at), name, "5") for at, name in enumerate(names))]
    found = text("".join(delimiter.join(row[not with_ids :]) + "\n" for row in rows))
    assert [record["name"] for record in fields(found)] == names
    assert "quotation marks" in found.notes[0]


def test_an_unclosed_quote_in_a_tsv_is_part_of_its_cell(text):
    assert [d.text for d in text('id\ttext\n1\t"Big monitor\n2\tCable\n')] == ['"Big monitor', "Cable"]


@pytest.mark.parametrize("cell", ["Green\nlight, dry, small", "Price\n1,500", "Steps\n2, fold\n3, pack"])
@pytest.mark.parametrize("extra", [[], ["x"]])
def test_a_quoted_cell_of_several_lines_stays_whole(text, cell, extra):
    rows = [["id", *extra, "text"], [1, *extra, cell], [2, *extra, "Mat"]]
    assert [document.text for document in text(rows)] == [cell, "Mat"]


def test_only_binary_values_are_left_out_of_parquet(tmp_path):
    record = {"text": "Tent", "spec": {"is_binary": False, "kg": 2}, "photos": [{"data": b"\xff", "width": 640}]}
    pq.write_table(pa.Table.from_pylist([record | {"scans": [b"\xff"]}]), tmp_path / "shop.parquet")
    found = Reader([str(tmp_path / "shop.parquet")])
    assert fields(found) == [{"spec": record["spec"], "photos": [{"width": 640}]}]
    assert len(found.notes) == 2


def test_accounting_negatives_and_full_width_digits(text):
    cells = ["($1,200.00)", "5.00-", "(7)", "$-3", "–2", "１２０", "９，０００円"]
    found = amounts(text([["name", "profit"], *(["Shop", cell] for cell in cells)]))
    assert [value for value, _ in found] == [-1200, -5, -7, -3, -2, 120, 9000]


def test_repeated_names_get_numbers_that_no_column_has(text):
    assert list(fields(text("text,a,a 2,a,a\nTent,1,2,3,4\n"))[0]) == ["a", "a 2", "a 3", "a 4"]


def test_day_numbers_are_pointed_out(text):
    found = text("name,sold\nTent,45373\nMat,45235\nPeg,44576\n")
    assert len(fields(found)) == 3
    assert "day numbers" in found.notes[0]


@pytest.mark.parametrize(
    ("line", "revenue"),
    [
        ("(in thousands of dollars, except per share)", (5000, "USD")),
        ("All figures in EUR millions", (5e6, "EUR")),
        ("$000", (5000, "USD")),
        ("Results (£m)", (5e6, "GBP")),
        ("Firms that make millions", (5, None)),
    ],
)
def test_a_magnitude_above_the_header_scales_sums_of_money(table, line, revenue):
    rows = [[line], [], ["name", "revenue", "staff", "profit per share"], ["Acme", 5, 7, 2]]
    assert amounts(table(rows)) == [revenue, (7, None), (2, None)]


def test_tables_side_by_side_are_pointed_out(table):
    found = table([["name", "kg", _, "name", "price"], ["Tent", 2, _, "Mat", 40]])
    assert len(fields(found)) == 1
    assert "side by side" in found.notes[0]


def edited(reader, tmp_path, old, new):
    with zipfile.ZipFile(tmp_path / "book.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(re.search(old, content) for content in parts.values())
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, re.sub(old, new, content))
    return reader


@pytest.mark.parametrize("result", [b"", b"<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_empty_in_any_row(sheet, tmp_path, result):
    reader = sheet([("name", "price"), *((f"Tent {n}", n) for n in range(1001)), ("Stove", "=2+3")])
    prices = [document.fields["price"] for document in edited(reader, tmp_path, rb"<v ?/>|<v></v>", result)]
    assert (prices[0], prices[-1]) == (0, None) and "B1003 have no saved result" in reader.notes[0]


def test_a_calculated_zero_is_kept(sheet, tmp_path):
    reader = edited(sheet([("name", "price"), ("Stove", "=2-2")]), tmp_path, rb"<v ?/>|<v></v>", b"<v>0</v>")
    assert [each.fields["price"] for each in edited(reader, tmp_path, b'fullCalcOnLoad="1"', b"")] == [0]


def test_a_row_far_below_costs_nothing(sheet, tmp_path):
    far = b'<row r="2000000000"><c t="inlineStr"><is><t>Mat</t></is></c><c><v>7</v></c></row></sheetData>'
    reader = edited(sheet([("name", "price"), ("Tent", 5)]), tmp_path, b"</sheetData>", far)
    assert [document.text for document in reader] == ["Tent", "Mat"]
