"""Each binding rule, beside its examples and counter-examples."""

import random

import pytest

from numseek import Settings
from numseek.indexer.extraction import extract
from numseek.indexer.reading.facts import binding
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.reader import read

RULES = {
    "words before": {
        "The firm had revenue of $3 billion.": ["revenue"],
        "The sequel grossed more than $40 million.": ["grossed"],
        "Weight: 4 kg": ["weight"],
        "Creatinine was 1.4 mg/dL.": ["creatinine"],
        "The price of the Falcon is about $700.": ["price"],
        "The comedy took in $9 million.": ["took in"],
    },
    "words after": {
        "512 GB SSD": ["ssd"],
        "30 inches deep": ["deep"],
        "on a $4 million budget": ["budget"],
        "It reported $2bn in revenue.": ["revenue"],
        "Add 200 g of flour.": ["flour"],
        "900 m above sea level": ["sea level"],
    },
    "nothing said": {
        "Aero, 1.3 kg, $949": [None, None],
        "8 GB/512 GB SSD": [None, "ssd"],
        "512 GB SSD, 8 GB": ["ssd", None],
        "The weight is fine. It is 3 kg.": [None],
        "$500 with free shipping": [None],
        "$500 free shipping": [None],
        "$500 delivery included": [None],
    },
    "labels lead or follow": {
        "RAM 16GB SSD 512GB": ["ram", "ssd"],
        "16GB RAM 512GB SSD": ["ram", "ssd"],
        "Width: 40 cm Seat Height: 45 cm": ["width", "seat height"],
    },
    "labels in a slashed list": {
        "Tyre pressure front/rear: 32/35 psi": ["front", "rear"],
        "27/34 mpg city/hwy": ["city", "hwy"],
        "RAM/SSD: 8/512 GB": ["ram", "ssd"],
        "8 GB/512 GB SSD/Windows": [None, "ssd"],
        "500 Mbps down / 20 Mbps up": ["download", "upload"],
    },
    "past a date or an abbreviation": {
        "Revenue for the year ended June 30, 2024 was $4bn.": ["year", "revenue"],
        "Profit for the six months ended May 31, 2025 was $4m.": ["year", "profit"],
        "Elev. 1,609 m; pop. 715,522": ["elev", "pop"],
    },
    "doses": {
        "She was given 5 mg amlodipine.": ["amlodipine given dose"],
    },
    "one noun for two numbers": {
        "a 5-year return of 14.2%": ["return", "return"],
        "The 30-year mortgage rate is about 6%.": ["mortgage rate", "mortgage rate"],
    },
    "acronyms in mixed case": {
        "eGFR 54, pH 7.31, pCO2 52": ["egfr", "ph", "pco2"],
        "IMDb 8.8/10": ["imdb"],
    },
    "labels after a heading, and on both limits": {
        "Labs: ferritin 30 ng/mL": ["ferritin"],
        "HbA1c ≥7.0% and ≤10.5%": ["hba1c", "hba1c"],
    },
    "changes": {
        "Revenue rose 5% to $3bn.": ["revenue increase", "revenue"],
        "Profit fell by $2m to $8m.": ["profit decrease", "profit"],
        "Sales were $9m, up from $7m.": ["sales", "sales previous"],
        "a 7% increase in exports": ["exports increase"],
        "Prices range from $70.": ["prices"],
        "Doubles $120, singles from $70": ["doubles", "singles"],
        "Drop earrings $40": ["earrings"],
        "It cut fares by $5.": ["fares decrease"],
        "Was $60, now $45.": ["previous", None],
        "KETTLE - WAS $60 NOW $45": ["kettle previous", "kettle"],
        "The rent was $900 and is now $950.": ["rent previous", "rent"],
    },
    "qualifiers": {
        "backsplash height 4 inches, overall height 36 inches": ["backsplash height", "overall height"],
        'overall dimensions 55" L x 29" W': ["overall length", "overall width"],
        "a 12 MP front camera": ["front camera"],
        "Earnings per share of $2 on revenue of $4bn": ["earnings per share", "revenue"],
        "a net loss of $4m on sales of $80m": ["net loss", "sales"],
        "Pay per hour: $25": ["pay per hour"],
        "Parking sensor $25": ["sensor"],
        "Hourly rate: $30": ["hourly rate"],
    },
    "lists": {
        "The wall is 8 km (5 miles) long.": ["long", "long"],
        "It weighs 5 kg (11 lb).": ["weighs", "weighs"],
        "Size (W x H): 80 x 200 cm": ["width", "height"],
        "Sales and profit were $5m and $1m, respectively.": ["sales", "profit"],
        "We chose a spacing in width and height of 2 cm and 10 cm, respectively.": ["width", "height"],
        "The melting point of the alloy is 600 C.": ["melting point"],
        "The service interval of the pump is 12 months.": ["service interval"],
        "It had $5m and $1m in sales and profit respectively.": ["sales", "profit"],
    },
    "long labels": {
        "Merchandise inventories were $14.2 billion.": ["merchandise inventories"],
        "Net cash provided by operating activities was $9m.": ["net cash provided by operating activities"],
        "It holds $12.7 billion in lease receivables.": ["lease receivables"],
        "We took a $528 million impairment of goodwill.": ["impairment of goodwill"],
        "Cost of sales of $4m hurt.": ["cost of sales"],
        "It booked net unrealized gains of $3m.": ["net unrealized gains"],
        "The rise in sales was $2m.": ["sales increase"],
        "It had $5m of cash and debt of $3m.": ["cash", "debt"],
        "Net cash used in investing activities was $9m.": ["net cash used in investing activities"],
        "Cash provided by (used in) financing activities was $9m.": ["cash provided by financing activities"],
        "Research and development expense was $5m.": ["research and development expense"],
        "Income before taxes was $80m.": ["income before taxes"],
        "It has a pool and parking was $40.": ["parking"],
        "Save $30": ["save"],
    },
    "one label for several numbers": {
        "It capitalized $347 million and $314 million of software costs.": ["software costs", "software costs"],
        "It holds $17m and $11m, respectively, of bonds.": ["bonds", "bonds"],
        "$500 and $20 shipping": [None, "shipping"],
    },
    "respectively": {
        "Cost of sales, marketing expenses and interest on debt were $1m, $2m and $3m, respectively.": [
            "cost of sales",
            "marketing expenses",
            "interest on debt",
        ],
        "Sales and profit were $5m and $1m, respectively, and cash and debt were $2m and $3m, respectively.": [
            "sales",
            "profit",
            "cash",
            "debt",
        ],
        "Sales and profit were $5m and $1m, respectively, compared with $4m and $2m.": [
            "sales",
            "profit",
            "sales previous",
            "profit previous",
        ],
        "Gross and net margins were 40% and 9%, respectively.": ["gross margins", "net margins"],
        "Revenue from hardware and services was $5m and $1m, respectively.": [
            "revenue from hardware",
            "revenue from services",
        ],
    },
    "a noun that owns a side": {
        "a 4 inch high plinth": ["plinth high"],
        'plinth dimensions 55" L x 29" W': ["plinth length", "plinth width"],
    },
    "web text": {
        "<b>Depth:</b>&nbsp;40 cm<br>Colour": ["depth"],
        "Monthly rent is $900We allow cats": ["monthly rent"],
        "<p>Low price</p><p>$5</p>": [None],
    },
    "the sentence's verb is no label": {"Winds of 90 mph moved east.": ["winds"]},
    "past other numbers": {"It charges to 80% in 25 minutes.": ["charges", "charges"]},
    "repeats": {
        'Oak table 72"\nIt is 72" long.': ["long", "long"],
        "8 GB/8 GB graphics": [None, "graphics"],
    },
    "counts": {"2 gold medals": ["gold"], "Cozy 2 bedrooms": [None]},
    "years": {"Revenue in 2019 was $4m.": ["year", "revenue"]},
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [pytest.param(text, expected, id=f"{rule}: {text}") for rule in RULES for text, expected in RULES[rule].items()],
)
def test_binds(text, expected):
    assert [quantity.attribute for quantity in extract(text)] == expected


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Advertising expense for fiscal 2021, 2020 and 2019 was $5m, $4m and $3m.", "advertising expense"),
        ("Fee revenue was $5m for fiscal 2021, $4m for fiscal 2020 and $3m for fiscal 2019.", "fee revenue"),
        ("Rent and rates were $5m and $4m as of May 31, 2021 and 2020, respectively.", "rent and rates"),
    ],
)
def test_a_label_reaches_across_phrases_of_time(text, label):
    assert {quantity.attribute for quantity in extract(text) if quantity.kind == "money"} == {label}


def test_the_tokens_that_name_a_number_are_kept_with_the_rule():
    text = "In Europe, <b>net sales</b> fell 5%."
    (mention,) = read(text, Settings())
    tokens = Reading(text, Settings(), query=False).raw
    assert [tokens[at] for at in mention.named_at] == ["net", "sales", "fell"]
    assert (mention.attribute, mention.change) == ("net sales decrease", "decrease")
    assert "change" in mention.later_rules


def test_any_jumble_gives_short_lower_case_phrases():
    pieces = [piece for examples in RULES.values() for text in examples for piece in text.split()]
    pieces += [*"():,-./\n", "x", "and", "İ", "ß", "<", "&", "of", "from", "to", "up"]
    generator = random.Random(7)
    bound = 0
    for _ in range(3000):
        text = generator.choice([" ", " ", ""]).join(generator.choices(pieces, k=generator.randint(1, 25)))
        for quantity in extract(text):
            if quantity.attribute is not None:
                bound += 1
                assert quantity.attribute == quantity.attribute.lower(), text
                assert 1 <= len(quantity.attribute.split()) <= 6, text
    assert bound > 1000


def test_reads_only_a_bounded_window(monkeypatch):
    sizes = []
    classified = binding.classified

    def counted(reading, first, after, *rest):
        sizes.append(after - first)
        return classified(reading, first, after, *rest)

    monkeypatch.setattr(binding, "classified", counted)
    padding = "word " * 20_000
    assert [q.attribute for q in extract(f"{padding}. Weight: 4 kg. {padding}. Price: $5. {padding}")] == [
        "weight",
        "price",
    ]
    assert 0 < sum(sizes) < 200
