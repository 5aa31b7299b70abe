"""The right number decides: what it measures, whose it is, and when. All the texts are model-written."""

import copy
import json

import pytest

from numseek import Index, rerank

BYSTANDERS = ["Cheddar sandwich on rye.", "A grassy hill above the village."]


def judged(text, query, others=()):
    hit = next(hit for hit in rerank(query, [text, *others]) if hit.id == "0")
    match = hit.matches[-1]
    return match.verdict, match.quantity and match.quantity.text


ACCOUNTS = "Tarvo had net sales of $21 billion and finished goods inventories of $3 billion."
EARNINGS = "Gross profit was $5.2 billion, and net income was $410 million."
YEARS = "Freight costs were $38 million, $31 million and $24 million in 2022, 2021 and 2020, respectively."
QUARTERS = "Revenue for Q3 2024 was $3 billion. Revenue for the first nine months was $8 billion."
RIVALS = "Pelham Foods has 700 employees, and its rival Quill Mills has 16,000 employees."
GUIDANCE = "Tarvo reported diluted EPS of $1.10. It expects full-year EPS of $5.20."
HOUSE = "The cottage was built in 1911 and renovated in 2018."
TABLE = (
    "(in millions)\n\n| | 2023 | 2022 |\n|---|---|---|\n| Revenue | $900 | $700 |\n| Cost of revenue | 400 | 350 |\n"
)


@pytest.mark.parametrize(
    ("text", "query", "verdict", "deciding"),
    [
        (ACCOUNTS, "finished goods inventories above $10 billion", "missed", "$3 billion"),
        (ACCOUNTS, "net sales above $10 billion", "met", "$21 billion"),
        (EARNINGS, "net income over $2 billion", "missed", "$410 million"),
        (EARNINGS, "gross profit over $2 billion", "met", "$5.2 billion"),
        (
            "Hatchback, rear legroom 33 inches, width 70 inches.",
            "car with legroom over 40 inches",
            "missed",
            "33 inches",
        ),
        ("Toaster, $129. Save $20 today.", "toaster under $50", "missed", "$129"),
        ("Toaster, $129. Save $20 today.", "toaster with a discount of at least $15", "met", "$20"),
        ("Kettle. Was $80, now $45.", "kettle over $60", "missed", "$45"),
        ("Kettle. Was $80, now $45.", "kettle with an original price over $60", "met", "$80"),
        ("Rug, $90. Free shipping on orders over $35.", "rug under $50", "missed", "$90"),
        ("Stew. Prep time: 10 min. Total time: 3 hours.", "stew in under 20 minutes", "missed", "3 hours"),
        (YEARS, "freight costs over $30 million in 2020", "missed", "$24 million"),
        (YEARS, "freight costs over $30 million in 2021", "met", "$31 million"),
        (YEARS, "freight costs over $30 million", "met", "$38 million"),
        (QUARTERS, "revenue over $5 billion in Q3 2024", "missed", "$3 billion"),
        ("Sales were $9m in 2023, compared with $7m in 2022.", "sales under $8m in 2022", "met", "$7m"),
        ("Sales were $9m in 2023, compared with $7m in 2022.", "sales under $8m", "missed", "$9m"),
        (RIVALS, "Pelham Foods with more than 10,000 employees", "missed", "700 employees"),
        (RIVALS, "Quill Mills with more than 10,000 employees", "met", "16,000 employees"),
        (GUIDANCE, "diluted EPS above $5", "missed", "$1.10"),
        (GUIDANCE, "expected EPS above $5", "met", "$5.20"),
        ("Its battery is not 6000 mAh, but 3900 mAh.", "battery of at least 5000 mAh", "missed", "3900 mAh"),
        ("Store sales fell 7%.", "store sales declined more than 5%", "met", "7%"),
        (HOUSE, "cottage built after 2000", "missed", "1911"),
        (HOUSE, "cottage renovated after 2000", "met", "2018"),
        (TABLE, "revenue over $800 million in 2022", "missed", "$700"),
        (TABLE, "cost of revenue under $380 million in 2022", "met", "350"),
    ],
)
def test_the_right_number_decides(text, query, verdict, deciding):
    assert judged(text, query) == (verdict, deciding)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Revenue was $6 billion in 2019.", "revenue over $5 billion in 2023"),
        ("Quill Mills had revenue of $6 billion.", "Pelham Foods revenue over $5 billion"),
        ("Tarvo expects revenue of $6 billion.", "revenue over $5 billion"),
        ("Store sales rose 7%.", "store sales declined more than 5%"),
        ("Revenue rose by $200 million.", "revenue over $100 million"),
        ("Used estate car, 61,000 miles.", "car with a range over 300 miles"),
        ("Volunteers must have been well for 21 days.", "QTc above 500 ms"),
    ],
)
def test_a_number_that_is_not_the_one_meant_is_weak_at_best(text, query):
    assert judged(text, query)[0] == "weak"


def test_an_unlabelled_number_must_be_of_a_size_that_labelled_ones_have():
    others = ["Laptop with a 256 GB SSD", "Laptop with a 512 GB SSD"]
    assert judged("Laptop, 4 GB", "laptop with an SSD under 1 TB", others)[0] == "weak"
    assert judged("Laptop, 500 GB", "laptop with an SSD under 1 TB", others)[0] == "met"


@pytest.mark.parametrize(
    ("stated", "query", "verdict"),
    [
        ("on 2023-09-04", "issued after 2023-06-15", "met"),
        ("on 2023-06-15", "issued after 2023-06-15", "missed"),
        ("on 2023-06-15", "issued before 2023-06-15", "missed"),
        ("on 2023-06-15", "issued since 2023-06-15", "met"),
        ("on 2023-12-31", "issued after 2023", "missed"),
        ("on 2023-12-31", "issued in 2023", "met"),
        ("on 2024-01-01", "issued after 2023", "met"),
        ("on 2024-01-01", "issued before 2024", "missed"),
        ("on 4 March 2021", "issued in March 2021", "met"),
        ("in 2023", "issued after 2023-06-15", "boundary"),
        ("in 2024", "issued after 2023-06-15", "met"),
        ("in 2022", "issued after 2023-06-15", "missed"),
        ("in 2023", "issued before 2023", "boundary"),
        ("in 2023", "issued between January 2023 and December 2023", "met"),
    ],
)
def test_dates_are_as_exact_as_they_are_written(stated, query, verdict):
    assert judged(f"The permit was issued {stated}.", f"permits {query}")[0] == verdict


def test_a_date_field_counts():
    videos = [{"text": "Knots", "publish_date": "2018-03-02"}, {"text": "Sails", "publish_date": "2024-07-19"}]
    assert [hit.id for hit in rerank("videos published before 2021", videos, strict=True)] == ["0"]


def test_sides_with_no_unit_take_that_of_the_other_documents():
    prints = ["Harbour print, 11 x 17", "Meadow print, 24 x 36 inches"]
    assert [hit.id for hit in rerank("print under 30 cm", prints, strict=True)] == ["0"]


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Salt Road cost $9M and grossed $140M.", "How much did Salt Road gross?", "$140M"),
        ("Salt Road cost $9M and grossed $140M.", "How much did Salt Road cost?", "$9M"),
        ("Revenue was $4bn in 2022 and $5bn in 2023.", "What was revenue in 2023?", "$5bn"),
        (TABLE, "What was the cost of revenue in 2022?", "350"),
        (HOUSE, "When was the cottage renovated?", "2018"),
        (RIVALS, "How many employees does Quill Mills have?", "16,000 employees"),
        ("The tower is 96 m tall and cost $4M.", "How tall is the tower?", "96 m"),
        ("At 14 pounds, the pram is easy to lift. It holds up to 50 pounds.", "How much does the pram cost?", None),
        ("At $140, the pram is a bargain. Its cover is $50.", "How much does the pram weigh?", None),
        ("The pram costs 14 pounds.", "How much does the pram cost?", "14 pounds"),
        ("The field sold 5 million barrels of oil.", "How much oil did the field sell?", "5 million barrels"),
        ("The tower is 96 m tall and cost $4M.", "Who designed the tower?", None),
        ("The tower is 96 m tall and cost $4M.", "What colour is the tower?", None),
        ("The tower is 96 m tall and cost $4M.", "tower over 50 m", None),
    ],
)
def test_questions(text, question, answer):
    (hit,) = rerank(question, [text])
    assert (hit.answer and hit.text[hit.answer.start : hit.answer.end]) == answer


def test_a_match_says_why_and_stays_plain_data():
    (hit,) = rerank("net income over $100 million", [EARNINGS])
    why = hit.matches[0].why
    assert why["label has all of the measure"] > 0 and sum(why.values()) > 0
    assert json.loads(json.dumps(hit.to_dict()))["matches"][0]["why"] == copy.deepcopy(hit).matches[0].why == dict(why)


def test_an_index_keeps_a_facts_circumstances_and_shows_its_passage(tmp_path):
    filler = "Tarvo makes garden tools, and sells them through shops and by post. " * 30
    with Index(tmp_path) as index:
        index.add([f"{filler}\n\n# Results\n\nTarvo's revenue was $2bn in 2023.", *BYSTANDERS])
        for query in "garden tools maker with revenue over $1bn", "What was Tarvo's revenue in 2023?":
            hit = index.search(query)[0]
            quantity = hit.answer or hit.matches[0].quantity
            assert (quantity.attribute, quantity.entity, quantity.time, quantity.status) == (
                "revenue",
                "Tarvo",
                "2023",
                None,
            )
            assert "$2bn" in hit.passage and (hit.heading, hit.page) == ("Results", None)


def test_a_note_names_the_words_that_label_nothing():
    (note,) = rerank("sofa with a seat depth over 50 cm", ["Sofa, 210 cm wide"]).plan.notes
    assert '"seat depth"' in note
