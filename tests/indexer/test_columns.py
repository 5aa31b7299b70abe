import pytest

from numseek.indexer.records.columns import field_quantities
from numseek.indexer.settings import Settings


def read(fields, **settings):
    return [(q.low, q.high, q.unit, q.kind, q.attribute) for q in field_quantities(fields, Settings(**settings))]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("header", "value", "unit", "attribute"),
    [
        ("weight_kg", 2, "kilogram", "weight"),
        ("Weight (kg)", 2, "kilogram", "weight"),
        ("Weight（kg）", 2, "kilogram", "weight"),
        (" Weight in lbs ", 2, "pound", "weight"),
        ("Price ($)", 2, "USD", "price"),
        ("eur_price", 2, "EUR", "price"),
        ("Revenue ($M)", 2e6, "USD", "revenue"),
        ("Revenue (in thousands of GBP)", 2e3, "GBP", "revenue"),
        ("revenue_millions", 2e6, None, "revenue"),
        ("Salary (USD/year)", 2, "USD / year", "salary"),
        ("monthly_rent_eur", 2, "EUR / month", "monthly rent"),
        ("rate %", 2, "percent", "rate"),
        ("area_m2", 2, "meter ** 2", "area"),
        ("sqft", 2, "foot ** 2", None),
        ("speed_km_h", 2, "kilometer / hour", "speed"),
        ("battery_mAh", 2, "milliampere_hour", "battery"),
        ("ram_gb", 2, "gigabyte", "ram"),
        ("height_m", 2, "meter", "height"),
        ("height_in", 2, "inch", "height"),
        ("runtime_min", 2, "minute", "runtime"),
        ("temp_c", 2, "degree_Celsius", "temp"),
        ("years_experience", 2, "year", "experience"),
        # Lookalikes of units.
        ("price_min", 2, None, "price min"),
        ("age_min", 2, "year", "age min"),
        ("term_min", 2, None, "term min"),
        ("logged_in", 2, None, "logged in"),
        ("vitamin_c", 2, None, "vitamin c"),
        ("number_of_reviews", 2, None, "number of reviews"),
        ("cases per million", 2, None, "cases per million"),
        ("month", 2, None, "month"),
        ("bedrooms", 2, None, "bedrooms"),
    ],
)
def test_the_header_gives_attribute_unit_and_magnitude(header, value, unit, attribute, case):
    ((low, high, found_unit, _, found_attribute),) = read({case(header): 2})
    assert (low, high, found_unit, found_attribute) == (value, value, unit, attribute)


def test_camel_case():
    assert read({"listPriceUSD": 5, "netWeightKg": 2}) == [
        (5, 5, "USD", "money", "list price"),
        (2, 2, "kilogram", "mass", "net weight"),
    ]


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("price", "money"),
        ("phone_price", "money"),
        ("worldwide_gross", "money"),
        ("gross_weight", "count"),
        ("price_rank", "count"),
        ("employees", "count"),
        ("year", "year"),
        ("year_built", "year"),
        ("founded", "year"),
        ("visits_per_year", "count"),
        ("Salary (USD/year)", "money"),
    ],
)
def test_kinds(header, kind):
    ((*_, found, attribute),) = read({header: 1998})
    assert (found, attribute == "year") == (kind, kind == "year")


@pytest.mark.parametrize(
    "fields",
    [
        *({name: 10001} for name in ["id", "userId", "zip", "Postal Code", "Phone Number", "SKU", "lat", "order_no"]),
        *({name: 10001} for name in ["created_at", "Unnamed: 0", "Order #", "isbn13", "title"]),
        *(
            {"x": value}
            for value in [True, None, "2024-03-02", "2 Mar 2024", "02134", "+44 20 7946 0958", "(555) 010-4477"]
        ),
        {"address": "12 Mile Road"},
        {"embedding": [0.5] * 384},
    ],
    ids=lambda fields: str(fields)[:30],
)
def test_labels_are_not_quantities(fields):
    assert read(fields) == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"price": "$949"}, (949, 949, "USD", "money", "price")),
        ({"price": "1,299.50"}, (1299.5, 1299.5, None, "money", "price")),
        ({"weight": "1.3 kg"}, (1.3, 1.3, "kilogram", "mass", "weight")),
        ({"weight_kg": "3 lb"}, (3, 3, "pound", "mass", "weight")),
        ({"weight_kg": "2-3"}, (2, 3, "kilogram", "mass", "weight")),
        ({"weight_kg": "about 2"}, (2, 2, "kilogram", "mass", "weight")),
        ({"Revenue ($M)": "$4.35"}, (4_350_000, 4_350_000, "USD", "money", "revenue")),
        ({"Revenue ($M)": "$2 billion"}, (2e9, 2e9, "USD", "money", "revenue")),
        ({"price": 5, "currency": "EUR"}, (5, 5, "EUR", "money", "price")),
        ({"weight": 5, "weight_unit": "oz"}, (5, 5, "ounce", "mass", "weight")),
        ({"weight": {"value": 5, "unit": "kg"}}, (5, 5, "kilogram", "mass", "weight")),
        ({"price": {"usd": 5}}, (5, 5, "USD", "money", "price")),
        ({"size_cm": {"width": 5}}, (5, 5, "centimeter", "length", "width")),
        ({"min_salary": 50, "max_salary": 80}, (50, 80, None, "money", "salary")),
    ],
    ids=str,
)
def test_cells(fields, expected):
    assert read(fields) == [expected]


def test_numeric_strings_follow_the_locale():
    assert read({"seats": "1.250"}, locale="de-DE")[0][0] == 1250
    assert read({"seats": "1.250"})[0][0] == 1.25


def test_spans_refer_to_the_field():
    fields = {"title": "Ridge tent, 1.3 kg, $249", "specs": {"poles": 3}}
    found = field_quantities(fields, Settings())
    assert [(q.field, q.text) for q in found] == [("title", "1.3 kg"), ("title", "$249"), ("specs.poles", "3")]
    assert fields["title"][found[1].start : found[1].end] == "$249"


def test_a_field_that_is_in_the_text_is_not_read_twice():
    assert field_quantities({"title": "Tent, 2 kg"}, Settings(), "Tent, 2 kg\nSleeps two") == []


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *((cell, -1200) for cell in ["($1,200.00)", "$(1,200)", "$ (1,200)", "(1.200,00 €)", "(USD 1200)", "($1.2k)"]),
        *((cell, -1200) for cell in ["1200.00-", "$1,200-", "1200 €-", "1200- €", "-CHF 1200", "（１，２００）"]),
        *((cell, 1200) for cell in ["Sale ($1,200)", "1200.-", "$1,200 ", "１，２００円"]),
    ],
)
def test_signs_as_accounts_write_them(cell, value):
    (found,) = field_quantities({"profit": cell}, Settings())
    assert (found.low, found.high, found.kind) == (value, value, "money")
    assert cell[found.start : found.end] == found.text


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"min_amount": 20, "max_amount": 25, "interval": "hourly", "currency": "USD"}, [("USD / hour", "amount")]),
        ({"salary": "£400", "salary_period": "per day", "bonus": "£9"}, [("GBP / day", "salary"), ("GBP", "bonus")]),
        ({"wage_usd": 900, "Pay Period": "Bi-Weekly"}, [("USD / fortnight", "wage")]),
        ({"salary": 30, "pay_period": "HOURLY"}, [(None, "hourly salary")]),
        ({"price": 9, "billing_period": "month"}, [(None, "monthly price")]),
        (
            {"pay": {"currency": "EUR", "value": {"minValue": 2, "maxValue": 3, "unitText": "HOUR"}}},
            [("EUR / hour", "pay")],
        ),
        ({"annual_salary": 60000, "pay_period": "weekly"}, [(None, "annual salary")]),
        ({"salary": "$20/hr", "pay_period": "weekly"}, [("USD / hour", "salary")]),
        ({"salary": 60000, "pay_frequency": "monthly"}, [(None, "salary")]),
        ({"salary": 900, "pay_period": "semi-monthly"}, [(None, "salary")]),
        ({"revenue": 900, "period": "monthly"}, [(None, "revenue")]),
    ],
    ids=str,
)
def test_a_period_column_gives_pay_its_period(fields, expected):
    assert [(unit, attribute) for _, _, unit, _, attribute in read(fields)] == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"Option1 Name": "Size", "Option1 Value": "10"}, [(10, None, "size")]),
        (
            {"Attribute 1 name": "Width (cm)", "Attribute 1 value(s)": "40, 60"},
            [(v, "centimeter", "width") for v in (40, 60)],
        ),
        (
            {"specs": [{"name": "Weight", "value": 2, "unit": "kg"}, {"name": "SKU", "value": 7}]},
            [(2, "kilogram", "weight")],
        ),
        ({"indicator": "Population", "value": 5000}, [(5000, None, "population")]),
        ({"name": "Tent", "value": 250}, [(250, None, "value")]),
        ({"contract_name": "Harbour", "contract_value": 250}, [(250, None, "contract value")]),
    ],
    ids=str,
)
def test_one_field_may_name_another(fields, expected):
    assert [(low, unit, attribute) for low, _, unit, _, attribute in read(fields)] == expected


@pytest.mark.parametrize(
    "fields",
    [
        {"Variant Price": 20, "Variant Compare At Price": 30},
        {"discount_price": "₹20", "actual_price": "₹30"},
        {"special_price": 20, "price": 30},
        {"Sale price": 20, "Regular price": 30},
        {"price": 20, "MSRP": 30},
        {"actual_price": 20, "list_price_usd": 30},
        {"now": 20, "was": 30},
        {"price": {"current": 20, "original": 30}},
    ],
    ids=str,
)
def test_the_selling_price_among_others(fields):
    selling, other = field_quantities(fields, Settings())
    assert (selling.low, selling.kind, selling.attribute, selling.status) == (20, "money", "price", None)
    assert (other.low, other.kind, other.status) == (30, "money", "former")


@pytest.mark.parametrize(
    ("fields", "statuses"),
    [
        ({"list_price": 30}, [None]),
        ({"Sale price": 0, "Regular price": 30}, [None]),
        ({"retail_price": 30, "cost_price": 10, "shipping_price": 4}, [None] * 3),
        ({"price": None, "msrp": 30}, ["former"]),
        ({"old_price": 30}, ["former"]),
    ],
    ids=str,
)
def test_a_price_with_no_rival(fields, statuses):
    assert [quantity.status for quantity in field_quantities(fields, Settings())] == statuses


@pytest.mark.parametrize(
    ("fields", "attribute", "time"),
    [
        ({"Revenue 2022": 5}, "revenue", "2022"),
        ({"q3_sales": 5}, "sales", "Q3"),
        ({"Revenue ($M) Q1 2023": "$5"}, "revenue", "2023-Q1"),
        ({"FY24 profit": 5}, "profit", "2024"),
        ({"population": {"1990": 5}}, "population", "1990"),
        ({"torque_at_2000_rpm": "5 Nm"}, "torque at 2000", None),
        ({"change_2010_2020": 5}, "change 2010 2020", None),
    ],
    ids=str,
)
def test_a_period_in_a_header(fields, attribute, time):
    (found,) = field_quantities(fields, Settings())
    assert (found.attribute, found.time) == (attribute, time)


def test_what_loaders_add_is_no_evidence():
    added = {"source": "5 kg.pdf", "page": 3, "total_pages": 9, "file_size": 100, "producer": "TeX 3", "start_index": 4}
    assert read(added) == read({"metadata": added}) == read({"total_pages": 9}) == []
    assert [low for low, *_ in read({"pages": 300}) + read({"price": 9, "total_pages": 300})] == [300, 9, 300]


def test_a_shared_symbol_takes_the_records_currency():
    assert read({"price": "$5", "currency": "CAD"}) == read({"Price (CAD)": "$5"}) == [(5, 5, "CAD", "money", "price")]
