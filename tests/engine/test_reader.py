"""The reader of prose, with the shipped model, on each back end."""

import pytest

import numseek
from numseek.engine.conditions.reader.masking import masked
from numseek.engine.conditions.reader.model import SmallReader
from numseek.engine.conditions.reader.review import BY_READER
from numseek.engine.conditions.reader.window import window_of
from numseek.engine.search.checking import MOST_VERDICTS

PARAPHRASES = {
    "a drone with a maximum wind resistance of 30 km/h or more": [
        "The Skylark 2 drone holds position in winds of up to 38 km/h and flies at 72 km/h.",
        "The Wren mini drone reaches 45 km/h, but can only withstand wind up to 5 m/s.",
        "Kestrel drone. Max wind speed resistance: 10.7 m/s. Max speed 16 m/s.",
    ],
    "articles mentioning interest rates above 5%": [
        "The central bank held its benchmark rate at 5.25%, as inflation cooled to 3%.",
        "Inflation hit 9.1% while the Fed lifted rates to 1.75%.",
        "Mortgage rates climbed above 7% for the first time in two decades",
    ],
    "mountains higher than 2000m": [
        "Ben Lorne rises to 2,340 m and the hut is at 1,500 m.",
        "Mount Tavy (1,870 m) lies 3,000 m east of the pass.",
        "At 9,100 feet, Pike Dome is the highest summit of the range.",
    ],
}
WIND = "drone with a maximum wind resistance of 30 km/h or more"
COLLEGE = "The town was home to the old naval college, which opened in 1880. The college closed in 1910."


@pytest.fixture
def readings(monkeypatch):
    """The query and the text of everything that the model is asked to read."""
    seen, read = [], SmallReader.__call__
    monkeypatch.setattr(
        SmallReader,
        "__call__",
        lambda own, query, window: seen.append((query, window.text)) or read(own, query, window),
    )
    return seen


@pytest.fixture(scope="module")
def drones(locations, backend):
    """More contested documents than the reader has time for. Only the odd ones stand up to the wind."""
    steady, fast = (text.replace("Skylark 2", "{}").replace("Wren mini", "{}") for text in PARAPHRASES["a " + WIND][:2])
    names = ["Avo", "Brio", "Cato", "Dune", "Elm", "Faro", "Gull", "Hale", "Isla", "Juno"]
    with numseek.Index(locations(backend)) as index:
        index.add(
            {"id": at, "text": (steady if at % 2 else fast).format(name), "steady": bool(at % 2)}
            for at, name in enumerate(names)
        )
        yield index


@pytest.mark.parametrize("query", PARAPHRASES)
def test_a_paraphrase_of_the_measure_decides(location, query):
    with numseek.Index(location) as index:
        index.add({"id": at, "text": text} for at, text in enumerate(PARAPHRASES[query]))
        assert {hit.id for hit in index.search(query, strict=True)} == {"0", "2"}
    assert {hit.id for hit in numseek.rerank(query, PARAPHRASES[query], strict=True)} == {"0", "2"}


@pytest.mark.parametrize("passages", [False, True])
def test_hits_totals_facets_and_pages_come_from_one_set(drones, passages):
    options = {"passages": passages, "on_topic": False}
    whole = drones.search(WIND, 20, facets=["steady"], **options)
    met = [hit for hit in whole if hit.satisfied]
    by_rules = drones.search(WIND, 20, strict=True, check=False, **options)
    assert {hit.id for hit in met} != {hit.id for hit in by_rules}
    assert whole.total == len(met) == sum(whole.facets["steady"].values())
    assert [hit.id for hit in drones.search(WIND, 20, strict=True, **options)] == [hit.id for hit in met]
    pages = [drones.search(WIND, 3, offset=offset, **options) for offset in range(0, 12, 3)]
    assert [(hit.id, hit.satisfied) for page in pages for hit in page] == [(hit.id, hit.satisfied) for hit in whole]
    assert {page.total for page in pages} == {whole.total}


def test_it_reads_a_fixed_number_and_says_which(drones, readings):
    hits = drones.search(WIND, 20)
    read = [hit for hit in hits if BY_READER in hit.matches[0].why]
    assert len(readings) == len(read) == MOST_VERDICTS
    assert all(hit.satisfied == hit.fields["steady"] for hit in read)
    assert not any("30" in query for query, _ in readings)
    readings.clear()
    assert not any(BY_READER in hit.matches[0].why for hit in drones.search(WIND, 20, check=False))
    assert not readings


def test_it_reads_nothing_outside_where(drones, readings):
    assert drones.search(WIND, where={"steady": False}, on_topic=False).total == 0
    assert readings and all("withstand" in text for _, text in readings)


def test_the_page_counts_the_same_matches(drones):
    (bars,) = drones._overview(drones.parse(WIND)).distributions
    assert sum(bars.met) == drones.search(WIND).total


@pytest.mark.parametrize(
    ("record", "query"),
    [
        ({"text": "A tent that was $400, with a mat for $30 and a bag for $20.", "price": 250}, "tent under $100"),
        ("This is the table.\n\n| | 2023 | 2022 |\n|---|---|---|\n| Sales | $900 | $700 |", "sales over $800"),
        ("This is the table.\n\n| | 2023 | 2022 |\n|---|---|---|\n| Sales | $900 | $700 |", "What were sales in 2022?"),
        ("Aero laptop 8 GB/512 GB SSD 4 GB graphics", "laptop memory over 100 GB"),
        ("The tent weighs 3 kg, and the poles are 2 kg of that.", "tent under 1 kg"),
        ("Sales were $9bn in 2022, and the firm expects sales of $20bn.", "sales over $10bn"),
        ("In 2021 the firm brought in $40bn.", "revenue over $10bn in 2022"),
    ],
)
def test_columns_cells_lists_plain_misses_and_what_the_rules_bar_are_not_read(indexed, readings, record, query):
    assert indexed([record]).search(query)[0].matches == indexed([record]).search(query, check=False)[0].matches
    assert not readings


def test_a_question_is_answered_or_declined(location):
    with numseek.Index(location) as index:
        index.add([COLLEGE])
        shut, absent = "When did the old naval college in the town shut its doors?", "When did the town get a railway?"
        assert [index.search(query, check=False)[0].answer.text for query in (shut, absent)] == ["1880", "1880"]
        assert index.search(shut)[0].answer.text == "1910"
        assert index.search(absent)[0].answer is None


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("drone under $900 that flies at over 60 km/h", ["drone under [MASK] money", "over [MASK] speed"]),
        ("hotels with between 20 and 50 rooms", ["with [MASK] room"]),
    ],
)
def test_the_reader_sees_no_value(query, shown):
    plan = numseek.parse(query)
    for condition, words in zip(plan.conditions, shown, strict=True):
        text = masked(plan, condition, numseek.Settings())
        assert words in text and not any(map(str.isdigit, text))


def test_a_window_holds_numbers_that_lie_far_apart():
    text = "It costs $5 here. " + "Nothing is said. " * 500 + "<b>It costs</b> $7 there."
    window = window_of(text, [(text.index(value), text.index(value) + 2) for value in ("$7", "$5")], 20)
    assert [window.text[start:end] for start, end in window.spans] == ["$7", "$5"]
    assert len(window.text.split()) <= 21 and "<b>" not in window.text


def test_the_command_can_leave_it_out(cli, indexed):
    location = indexed([COLLEGE]).info()["location"]
    for flags, is_answered in ((), False), (("--no-check",), True):
        result = cli("search", "When did the town get a railway?", "--index", location, "--json", *flags)
        assert ('"answer": null' not in result.stdout) == is_answered


def test_numbers_that_differ_only_in_time_are_left_to_the_rules(readings):
    (hit,) = numseek.rerank("net sales over $10bn", ["Tarvo's net sales were $9bn in 2022 and $14bn in 2023."])
    assert (hit.satisfied, readings) == (True, [])


def test_a_title_is_not_read(readings):
    numseek.rerank(
        "drone with a wind resistance over 30 km/h", ["Wren Mini Drone with 45 MPH Top Speed and 12 MPH Hold"]
    )
    assert readings == []


def test_a_question_is_answered_in_the_unit_that_it_asks_for():
    text = "The island has an area of 1,036 square kilometres (400 square miles), and lies off the north coast."
    assert numseek.rerank("How large is the island in square miles?", [text])[0].answer.text == "400 square miles"


def test_a_question_to_one_chosen_document_need_not_find_its_names_there(indexed):
    index = indexed({"college": COLLEGE, "other": "The harbour was dredged in 1921."})
    (hit,) = index.search("When did the naval college in Dartwick close?", where={"id": "college"})
    assert hit.answer.text == "1910"
