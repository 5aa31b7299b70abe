"""A library of reports gives the right number or none, on each back end. All the documents are model-written."""

from pathlib import Path

import pytest
from contract_support import WordEncoder

import numseek
from numseek.indexer.document import Document
from numseek.indexer.profile.subject import profile_of
from numseek.indexer.settings import DEFAULT_SETTINGS

DATA = Path(__file__).parent / "data"
TARVO = """# Tarvo Inc. Annual Report

For the fiscal year ended June 30, 2023. Tarvo Inc. (NYSE: COST) makes shoes, and competes with Brindle.

## Statements of Income

(in millions, except per share amounts)

| | Year Ended June 30, 2023 | Year Ended June 30, 2022 |
|---|---|---|
| Net sales | $4,070 | $3,600 |
| Cost of sales | 2,300 | 2,100 |
| Research and development | 310 | 280 |
| Net income (loss) | 510 | (120) |
| Diluted earnings per share | $2.55 | $(0.60) |
| Purchases of property and equipment | (190) | (150) |

## Balance Sheets

(in millions)

| | June 30, 2023 | June 30, 2022 |
|---|---|---|
| Other current liabilities | $75 | $70 |
| Total current liabilities | 900 | 820 |
| Property and equipment | 2,800 | 2,650 |
| Property and equipment, net | 1,430 | 1,390 |

## Regions

Net sales by region (in millions):

| | 2023 | 2022 |
|---|---|---|
| North America | $2,900 | $2,600 |
| Europe, Middle East & Africa | 1,170 | 1,000 |
| Total net sales | 4,070 | 3,600 |

Changes in exchange rates impacted net sales by $130 million in 2023.
"""
TARVO_QUARTER = """# Tarvo Inc. Quarterly Report

For the quarterly period ended December 31, 2023.

(in millions)

| | Three Months Ended December 31, 2023 | Six Months Ended December 31, 2023 |
|---|---|---|
| Net sales | $1,180 | $2,240 |
| Net income | 160 | 290 |
"""
OTHER = """# {name} Annual Report

For the year ended December 31, 2023. Our largest customer is Tarvo.

(in thousands)

| | Year Ended December 31, 2023 | Year Ended December 31, 2022 |
|---|---|---|
| Revenue | ${revenue} | $700,000 |
| Net earnings | 1,150,000 | 61,000 |
"""
FIRMS = [
    {"id": "tarvo", "text": TARVO, "desk": "retail"},
    {"id": "tarvo-q2", "text": TARVO_QUARTER, "desk": "retail"},
    {"id": "brindle", "text": OTHER.format(name="Brindle & Roe plc", revenue="9,300,000"), "desk": "freight"},
    {"id": "4k", "text": OTHER.format(name="Untitled", revenue="2,020,000"), "company": "4K Corp", "desk": "freight"},
]


def filled(location, records):
    index = numseek.Index(location, encoder=WordEncoder())
    index.add(records)
    return index


@pytest.fixture(scope="module")
def firms(locations, backend):
    with filled(locations(backend), FIRMS) as index:
        yield index


@pytest.fixture(scope="module")
def manuals(locations, backend):
    records = [{"id": file.stem, "text": file.read_text("utf-8")} for file in (DATA / "library").iterdir()]
    with filled(locations(backend), records) as index:
        yield index


def test_each_document_has_its_subject_and_period(firms, manuals):
    assert {hit.id: (hit.subject, hit.period) for hit in firms.search("")} == {
        "tarvo": ("Tarvo Inc.", "2023-FY"),
        "tarvo-q2": ("Tarvo Inc.", "2024-Q2"),
        "brindle": ("Brindle & Roe plc", "2023-FY"),
        "4k": ("4K Corp", "2023-FY"),
    }
    subjects = {"VR310", "VR520", "Halden WM80", "Ferrow LX42", "Lydden Water", "Orvale Transit"}
    assert {hit.subject for hit in manuals.search("")} == subjects


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize(
    ("query", "amount"),
    [
        ("What was Tarvo's revenue in fiscal 2023?", "$4,070 million"),
        ("What's the COGS of Tarvo for FY22?", "$2,100 million"),
        ("tarvo capex 2023", "$190 million"),
        ("Tarvo R&D in fiscal 2022", "$280 million"),
        ("What was COST's diluted EPS in 2023?", "$2.55"),
        ("What was Tarvo's net income in 2022?", "-$120 million"),
        ("What were Tarvo's sales in Q2 FY24?", "$1,180 million"),
        ("What were Tarvo's sales in the first half of fiscal 2024?", "$2,240 million"),
        ("What was Tarvo's EMEA revenue in 2023?", "$1,170 million"),
        ("What was Tarvo's North America Group revenue in 2022?", "$2,600 million"),
        ("What were Tarvo's current liabilities at year-end 2022?", "$820 million"),
        ("How much PP&E did Tarvo have at the end of fiscal 2023?", "$1,430 million"),
        ("What was B&R's net income in 2023?", "$1,150,000 thousand"),
    ],
)
def test_the_answer_comes_first_with_its_scale(firms, query, amount, passages):
    results = firms.search(query, passages=passages)
    hit = results[0]
    assert hit.figure(hit.answer).amount == amount
    assert hit.on_topic and hit.answer.text in hit.passage and results.declined is None


def test_an_answer_is_shown_with_whose_it_is_of_what_and_when(firms):
    results = firms.search("What were Tarvo's sales in Q2 FY24?", k=1)
    assert str(results[0].figure(results[0].answer)) == "$1,180 million (Tarvo Inc.; net sales; Q2 2024)"
    assert results.to_dict()["hits"][0]["answer"]["figure"]["amount"] == "$1,180 million"
    assert '"$1,180" ($1,180 million, net sales, Q2 2024)' in results.to_context()


@pytest.mark.parametrize(
    ("query", "lack"),
    [
        ("What was Quillon's revenue in 2023?", "subject"),
        ("What was Tarvo's revenue in 2019?", "period"),
        ("What was Tarvo's revenue in Q4 2023?", "period"),
        ("What was Brindle's R&D in 2023?", "measure"),
        ("What was Tarvo's deferred revenue in 2023?", "measure"),
        ("What was Tarvo's revenue in Brazil in 2023?", "measure"),
        ("How much did Tarvo make?", "measure"),
    ],
)
def test_no_answer_says_what_is_lacking(firms, query, lack):
    results = firms.search(query, passages=True)
    assert not any(hit.answer for hit in results)
    assert results.declined == lack and results.plan.notes[-1].startswith("No answer")


def test_a_question_for_no_number_is_not_declined(firms):
    results = firms.search("What does Tarvo say about competition?")
    assert results.declined is None and results[0].subject == "Tarvo Inc."


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("Tarvo net income over $1 billion in 2023", set()),
        ("net income over $1 billion in 2023", {"brindle", "4k"}),
        ("Tarvo or Brindle revenue over $4 billion in 2023", {"tarvo", "brindle"}),
        ("4K revenue over $2 billion in 2023", {"4k"}),
        ("Tarvo R&D of less than $300 million in FY22", {"tarvo"}),
        ("cost of sales over $2 billion in 2023", {"tarvo"}),
        ("Tarvo net sales under $1 billion in 2023", set()),
        ("Tarvo revenue over $2 billion in Q2 FY24", set()),
        ("net loss over $100 million in 2022", {"tarvo"}),
        ("Tarvo EMEA revenue over $2 billion in 2023", set()),
    ],
)
def test_only_the_named_figure_meets_a_condition(firms, query, ids):
    assert {hit.id for hit in firms.search(query, strict=True)} == ids


def test_a_stray_number_is_not_even_in_doubt(firms):
    verdicts = {hit.matches[0].verdict for hit in firms.search("goodwill over $100 million in 2023")}
    assert verdicts == {"unstated"}


def test_subjects_are_ranked_by_a_periods_figure(firms):
    results = firms.search("Highest revenue in 2023")
    assert not results.plan.conditions
    assert [(hit.id, hit.sorted_by.low) for hit in results[:3]] == [
        ("brindle", 9.3e9),
        ("tarvo", 4.07e9),
        ("4k", 2.02e9),
    ]


def test_where_hides_a_subject_and_its_figures(firms):
    inside = firms.search("What was Brindle's revenue in 2023?", where={"desk": "retail"})
    unknown = firms.search("What was Quillon's revenue in 2023?", where={"desk": "retail"})
    assert inside.declined == unknown.declined == "subject"
    assert "Roe" not in str(inside.to_dict())


def test_a_field_corrects_the_profile(location):
    with filled(location, FIRMS[2:3]) as index:
        index.update([{"id": "brindle", "subject": "Kestrel Lines"}])
        hit = index.search("What was Kestrel's revenue in 2023?")[0]
        assert (hit.subject, hit.answer.low) == ("Kestrel Lines", 9.3e9)


@pytest.mark.parametrize(("subject", "is_known"), [("Kestrel Lines", False), ("TARVO Shoes", True), ("COST", True)])
def test_the_name_on_the_cover_stays_only_if_the_field_means_that_firm(subject, is_known):
    assert (
        "Tarvo Inc." in profile_of(Document("one", TARVO, {"subject": subject}), DEFAULT_SETTINGS).names
    ) == is_known


def test_reports_are_judged_alike_beside_other_documents(location):
    with filled(location, [*FIRMS, {"id": "tent", "text": "Solo tent, $90."}]) as index:
        assert [hit.id for hit in index.search("Tarvo revenue of exactly $3.6 billion", strict=True)] == ["tarvo"]
        assert [hit.id for hit in index.search("tent under $100", strict=True)] == ["tent"]


def test_a_library_that_is_not_financial(manuals):
    lines = (DATA / "library_questions.tsv").read_text("utf-8").splitlines()[1:]
    expected = dict(line.split("\t") for line in lines)
    answers = {question: manuals.search(question, k=1, passages=True)[0].answer for question in expected}
    missed = {question: one for question, one in answers.items() if (one.text if one else "none") != expected[question]}
    assert len(missed) <= 2 and not any(missed.values()), missed


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("regulator with dropout voltage under 250 mV", ["vr310"]),
        ("VR520 quiescent current under 100 µA", []),
        ("cordless mower weight under 20 kg", ["mower"]),
        ("Scope 1 emissions over 50,000 tonnes in 2023", ["water"]),
    ],
)
def test_conditions_on_datasheets_and_manuals(manuals, query, ids):
    assert [hit.id for hit in manuals.search(query, strict=True)] == ids


def test_the_sale_of_an_asset_is_no_revenue_and_longer_labels_are_known(location):
    text = """# Tarvo Inc. Annual Report 2023

| (in millions) | 2023 |
|---|---|
| Cash paid for acquisitions, net of cash assumed | $(410) |
| Equity attributable to owners of the parent | 5,120 |
| Total equity | 5,300 |
| Gains on sale of stores: | |
| Asia | 61 |
| Africa | 20 |
"""
    with filled(location, [text]) as index:
        measures = "Asia revenue", "cash paid for acquisitions", "shareholders' equity"
        answers = [index.search(f"What was Tarvo's {one} in 2023?")[0].answer for one in measures]
        assert [one and one.text for one in answers] == [None, "$(410)", "5,120"]


def test_a_note_for_all_tables_and_a_period_over_sections(location):
    text = """# General Motive Company

Annual report 2023. Except for per share amounts, amounts presented within tables are stated in millions.

| | North | South | Total |
|---|---|---|---|
| Year Ended December 31, 2022 | | | |
| Revenues: | | | |
| Total revenues | $410 | $290 | $700 |
| Operating income | 55 | 31 | 86 |

Our equity method investees, in the aggregate:

| | 2022 |
|---|---|
| Revenues | $9,100 |
"""
    with filled(location, [text]) as index:
        questions = "What was General Motive's South operating income in 2022?", "General Motive revenue in 2022"
        assert [index.search(question)[0].answer.low for question in questions] == [31e6, 700e6]
