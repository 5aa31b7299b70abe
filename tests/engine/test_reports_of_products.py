"""Like products of one maker are told apart, and British accounts are understood. All the texts are model-written."""

import pytest
from contract_support import WordEncoder

import numseek
from numseek.indexer.document import Document
from numseek.indexer.profile.subject import profile_of
from numseek.indexer.settings import DEFAULT_SETTINGS

PUMP = """# Hollin {model} Submersible Pump

Installation and Operating Instructions

| Item | Value |
|---|---|
| Rated power | {power} W |
| Cable length | 10 m |

The warranty lasts 3 years.
"""
BREWER = """# Norvik {model} User Guide

Thank you for choosing the Norvik {model} espresso machine.

| Specification | Detail |
|---|---|
| Water tank capacity | {tank} L |
| Height | 31 cm |
"""
DRILLS = """# DX120 / DX180 Owner's Manual

| Model | DX120 | DX180 |
|---|---|---|
| Maximum torque | 30 Nm | 62 Nm |
| Weight | 1.1 kg | 1.7 kg |
"""
SENSOR = """# TH9 Datasheet

| Parameter | Conditions | Typ | Max | Unit |
|---|---|---|---|---|
| Input offset voltage | | 120 | 450 | µV |
| Supply current | measuring | 600 | 700 | µA |
| Supply current | sleep | 2 | 5 | µA |
"""
ACCOUNTS = """# Harwick Foods plc Annual Report 2023

| (£ million) | 2023 | 2022 |
|---|---|---|
| Interest payable and similar charges | (18.2) | (14.9) |
| Profit for the financial year | 93.4 | 84.2 |
| Net assets | 688.2 | 631.7 |
"""
TEXTS = {
    "sp400": PUMP.format(model="SP-400", power=400),
    "sp750": PUMP.format(model="SP-750", power=750),
    "aria": BREWER.format(model="Aria", tank=1.4),
    "pro": BREWER.format(model="Aria Pro", tank=2.2),
    "cascade": PUMP.replace("{model} Submersible Pump", "Cascade").format(power=90),
    "drills": DRILLS,
    "sensor": SENSOR,
    "accounts": ACCOUNTS,
}


@pytest.fixture(scope="module")
def library(locations, backend):
    with numseek.Index(locations(backend), encoder=WordEncoder()) as index:
        index.add({"id": key, "text": text} for key, text in TEXTS.items())
        yield index


def test_a_manual_is_of_the_product_in_its_title(library):
    subjects = {hit.id: hit.subject for hit in library.search("")}
    assert [subjects[key] for key in ("sp400", "cascade", "sensor")] == ["Hollin SP-400", "Hollin Cascade", "TH9"]


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("What is the rated power of Hollin's SP-750?", "750 W"),
        ("What is the rated power of Hollin's SP-400?", "400 W"),
        ("What is the rated power of the Hollin SP-900?", None),
        ("what is the rated power of the sp-900?", None),
        ("What is the water tank capacity of the Norvik Aria?", "1.4 L"),
        ("What is the water tank capacity of the Aria Pro?", "2.2 L"),
        ("What water tank capacity can I get in the Aria Pro?", "2.2 L"),
        ("What is the maximum torque of the DX180?", "62 Nm"),
        ("What is the typical supply current of the TH9 in sleep?", "2"),
        ("What is the minimum input offset voltage of the TH9?", None),
        ("What was Harwick's net income in 2022?", "84.2"),
        ("What was Harwick's interest expense in 2023?", "(18.2)"),
        ("What were Harwick's net assets in 2023?", "688.2"),
        ("What were Harwick's total assets in 2023?", None),
    ],
)
def test_the_answer_is_of_the_model_and_measure_named(library, query, answer):
    found = library.search(query, k=1, passages=True)[0].answer
    assert (found and found.text) == answer


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("Norvik Aria water tank capacity over 2 L", []),
        ("Norvik water tank capacity over 2 L", ["pro"]),
        ("Hollin pump SP-400 rated power over 500 W", []),
        ("DX180 weight under 1.5 kg", []),
        ("DX180 weight under 2 kg", ["drills"]),
    ],
)
def test_another_model_meets_no_condition(library, query, ids):
    assert [hit.id for hit in library.search(query, strict=True)] == ids


@pytest.mark.parametrize(
    ("cover", "subject", "period"),
    [
        ("# Brindle plc Annual Report 2023/24\n\nYear to 31 March 2024", "Brindle plc", "2024-FY"),
        ("# Brindle plc\n\nResults for the six months to 30 September 2024", "Brindle plc", "2025-H1"),
        ("# Kestrel Devices\n\nDatasheet\n\nKD317 Regulator\n\nThe KD317 is adjustable.", "KD317", None),
        ("# Company Policies\n\nEmployee handbook for all.", None, None),
    ],
)
def test_a_cover_tells_the_subject_and_period(cover, subject, period):
    profile = profile_of(Document("one", cover, {}), DEFAULT_SETTINGS)
    assert (profile.subject, profile.period) == (subject, period)


def test_british_headers_and_a_far_note_give_periods_and_scales(location):
    text = f"""# Harwick Foods plc Annual Report

For the 52 weeks ended 30 March 2024. Amounts within tables are in millions.

{"We had a good year. " * 200}

| | 2024 £m | 2023 £m |
|---|---|---|
| Revenue | 1,842.3 | 1,738.0 |

## Balance sheet

| | 30 March 2024 | 1 April 2023 |
|---|---|---|
| Inventories | £211.6 | £198.3 |
"""
    with numseek.Index(location, encoder=WordEncoder()) as index:
        index.add([text])
        questions = "What was Harwick's revenue in FY23?", "What was Harwick's inventory at year-end 2024?"
        assert [index.search(question)[0].answer.low for question in questions] == [1738e6, 211.6e6]


def test_a_year_in_a_row_of_its_own_dates_the_rows_below():
    text = """| (in millions) | Retail | Wholesale |
|---|---|---|
| 2023 | | |
| Revenues: | | |
| Goods | $510 | $220 |
| Depreciation | 31 | 12 |
| 2022 | | |
| Revenues: | | |
| Goods | $480 | $205 |
| Depreciation | 29 | 11 |
"""
    times = {quantity.text: quantity.time for quantity in numseek.extract(text)}
    assert [times[figure] for figure in ("$510", "12", "$480", "11")] == ["2023", "2023", "2022", "2022"]
