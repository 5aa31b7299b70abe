import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import numseek
from numseek import NumseekError, Plan, Settings, parse
from numseek.engine.query.phrases import listed
from numseek.engine.query.vocabulary import FUNCTION_WORDS, query_class
from numseek.indexer.limits import MAX_CONDITIONS, MAX_QUERY_CHARACTERS
from support import ROOT, shared

FILES = sorted((Path(__file__).parent / "data").glob("*queries.txt"))
LINES = "".join(file.read_text(encoding="utf-8") for file in FILES).splitlines()
EXAMPLES = [line.split("  ->  ") for line in LINES if "  ->  " in line]
REQUEST_WORDS = {word for phrase in query_class("openings") | query_class("closings") for word in phrase.split()}


@pytest.mark.parametrize(("query", "expected"), EXAMPLES, ids=[query for query, _ in EXAMPLES])
def test_example(query, expected):
    plan = parse(query)
    if expected == "text":
        assert (plan.topic, plan.conditions, plan.sort, plan.excluded) == (query, (), None, ())
    else:
        assert str(plan) == expected


def test_the_tables_in_the_docs():
    page = (ROOT / "docs" / "queries.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r'^\| `(.+)` \| `("[^`]+)` \|$', page, re.MULTILINE))
    assert len(rows) > 30
    assert {query: str(parse(query)) for query in rows} == rows


def test_a_condition_keeps_its_span_target_and_group():
    query = "tent around 2 kg or under $300, with a height of 1.2 m"
    plan = parse(query)
    spans = [query[condition.start : condition.end] for condition in plan.conditions]
    assert spans == ["around 2 kg", "under $300", "height of 1.2 m"]
    assert [condition.target for condition in plan.conditions] == [2, 300, 1.2]
    assert [condition.unit for condition in plan.conditions] == ["kilogram", "USD", "meter"]
    assert plan.groups == ((0, 1), (2,))


@pytest.mark.parametrize(
    ("query", "kind", "unit"),
    [
        ("cheapest tent", "money", None),
        ("lightest tent", "mass", None),
        ("newest tent", "year", None),
        ("flat with the most bedrooms", "count", "bedroom"),
        ("biggest tent", None, None),
    ],
)
def test_a_sort_has_the_kind_that_its_wording_tells(query, kind, unit):
    sort = parse(query).sort
    assert (sort.kind, sort.unit) == (kind, unit)


def test_no_telling_word_leaves_both_the_topic_and_the_conditions():
    for query, _ in EXAMPLES:
        plan = parse(query)
        spans = [query[condition.start : condition.end] for condition in plan.conditions]
        kept = " ".join([plan.topic, *plan.excluded, *spans, *(listed("excluding") if plan.excluded else ())])
        lost = set(re.findall("[a-z']+", query.lower())) - set(re.findall("[a-z']+", kept.lower())) - FUNCTION_WORDS
        assert plan.sort or lost <= REQUEST_WORDS, query


def test_a_span_is_in_the_query_as_typed():
    query = "<b>tent</b> with a weight &lt; 2 kg"
    plan = parse(query)
    assert (plan.topic, query[plan.conditions[0].start : plan.conditions[0].end]) == ("tent", "weight &lt; 2 kg")


def test_settings_are_followed():
    chosen = Settings(locale="de-DE", dollar="CAD", around=0.1, inclusive=True, units={"pallet": "48 cubic feet"})
    plan = parse("vans under $1.500, around 100 kg, over 2 pallets", chosen)
    assert [(c.low, c.high, c.unit) for c in plan.conditions] == [
        (None, 1500, "CAD"),
        (90, 110, "kilogram"),
        (2, None, "pallet"),
    ]
    assert plan.conditions[0].high_inclusive
    assert plan.conditions[2].low_inclusive


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        (None, "must be a string"),
        (b"tent", "must be a string"),
        ("a" * (MAX_QUERY_CHARACTERS + 1), "the limit is"),
        ("under $5, " * (MAX_CONDITIONS + 1), "at most 64 conditions"),
    ],
)
def test_bad_queries_are_refused(query, cause):
    with pytest.raises(NumseekError, match=cause):
        parse(query)


@pytest.mark.parametrize("number", ["1e999", "9" * 400, "1e200"])
def test_a_huge_number_is_searched_as_text_with_a_note(number):
    plan = parse(f"stars under {number} kg")
    assert (plan.topic, plan.conditions) == (plan.query, ())
    assert "too large" in plan.notes[0]


def test_bounds_that_no_one_value_meets_get_a_note():
    assert '"or"' in parse("boxes under 2 kg and over 9 kg").notes[0]
    assert parse("boxes over 2 kg and under 9 kg").notes == ()
    assert parse("boxes under 2 kg or over 9 kg").notes == ()


OPERATORS = {"less than": "less", "more than": "more", "around": "around", "equal to": "equal", "": "equal"}
TEMPLATES = {
    "What are movies that earned {} dollars in revenue?": ("movies", "revenue", "USD"),
    "jobs with a salary of {} USD": ("jobs", "salary", "USD"),
    "Which companies have {} employees?": ("companies", None, "employee"),
    "items weighing {} kilograms": ("items", "weighing", "kilogram"),
    "Find a company whose value is {} dollars.": ("company", "value", "USD"),
}


@settings(max_examples=300)
@given(
    st.sampled_from(list(TEMPLATES)),
    st.sampled_from([*OPERATORS, "between"]),
    st.integers(1, 999) | st.integers(1900, 2100) | st.integers(1, 3 * 10**9),
    st.sampled_from(["{}", "{:,}"]),
    st.sampled_from(["and", "to"]),
)
def test_any_value_survives_any_template(template, operator, value, style, link):
    written = f"{operator} {style.format(value)}".strip()
    if operator == "between":
        written += f" {link} {style.format(value + 7)}"
    plan = parse(template.format(written))
    (condition,) = plan.conditions
    assert (plan.topic, condition.attribute, condition.unit) == TEMPLATES[template]
    if operator == "between":
        assert (condition.op, condition.low, condition.high) == ("between", value, value + 7)
    else:
        assert (condition.op, condition.target) == (OPERATORS[operator], value)


PIECES = sorted({word for query, _ in EXAMPLES for word in query.split()})


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=12), st.sampled_from([" ", "", "-"])
)
def test_any_text_gives_a_valid_plan(pieces, gap):
    query = f"{gap.join(pieces)}."
    plan = parse(query)
    assert Plan.from_dict(json.loads(json.dumps(plan.to_dict(), allow_nan=False))) == plan
    assert all(0 <= condition.start < condition.end <= len(query) for condition in plan.conditions)
    assert plan.conditions or plan.sort or plan.excluded or plan.topic == query


@pytest.mark.parametrize(
    "piece", ["just ", "not ", "5 ", "a-", "with ", "top ", "highest rated ", "( ", "x 1 ", "price of "]
)
def test_work_grows_in_step_with_the_query(piece):
    def calls(repeats):
        count = 0

        def tally(*_):
            nonlocal count
            count += 1

        sys.setprofile(tally)
        try:
            parse(f"{piece * repeats}under $5")
        except NumseekError:
            pass
        finally:
            sys.setprofile(None)
        return count

    calls(1)
    assert calls(240) < 5 * calls(60)


def test_the_labelled_queries_are_all_right():
    scorer = runpy.run_path(str(shared("tools/score_reading.py")))
    assert scorer["score_file"](shared("data/reading/queries.jsonl"), numseek) == {"queries": 1.0}


def test_scientific_prose_has_next_to_no_conditions():
    lines = shared("data/suites/cranfield/queries.jsonl").read_text(encoding="utf-8").splitlines()
    plans = [parse(json.loads(line)["text"]) for line in lines]
    assert not any(plan.sort or plan.leaning for plan in plans)
    assert {condition.attribute for plan in plans for condition in plan.conditions} <= {"mach numbers"}
