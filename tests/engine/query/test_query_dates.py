from datetime import date

import pytest

from numseek import Condition, extract, parse
from numseek.engine.query import periods
from numseek.engine.query.wording import describe_interval


@pytest.fixture(autouse=True)
def _today(monkeypatch):
    monkeypatch.setattr(periods, "today", lambda: date(2024, 5, 15))


def dates_of(query):
    return [describe_interval(condition) for condition in parse(query).conditions if condition.attribute == "year"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("papers after 2023-06-15", "> 2023-06-15"),
        ("recalls in March 2021", "= 2021-03"),
        ("recalls before March 2021", "< 2021-03"),
        ("recalls until March 2021", "≤ 2021-03"),
        ("recalls in Q3 2023", "2023-07 to 2023-09"),
        ("orders between 2021-03-02 and 2021-03-20", "2021-03-02 to 2021-03-20"),
        ("orders from January to March 2023", "2023-01 to 2023-03"),
        ("recalls between Jan 2020 and June 2021", "2020-01 to 2021-06"),
        ("licences that expire on 15 June 2027", "= 2027-06-15"),
        ("earthquakes in the last 5 years", "2019-05-15 to 2024-05-15"),
        ("earthquakes above magnitude 7 over the last five years", "2019-05-15 to 2024-05-15"),
        ("news past 30 days", "2024-04-15 to 2024-05-15"),
        ("leases expiring in the next 6 months", "2024-05-15 to 2024-11-15"),
        ("papers published last year", "= 2023"),
        ("recalls this month", "= 2024-05"),
        ("invoices due next week over $500", "2024-05-20 to 2024-05-26"),
        ("orders since last March", "≥ 2024-03"),
        ("orders since last May", "≥ 2023-05"),
        ("orders since October", "≥ 2023-10"),
        ("houses built in 2015 under $300k", "= 2015"),
    ],
)
def test_a_date_that_is_asked_for(query, expected):
    assert dates_of(query) == [expected]


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("revenue over $5 billion in Q3 2023", "Q3 2023"),
        ("2023 revenue above $1bn", "2023"),
        ("EPS over $2 for FY19", "FY19"),
        ("revenue over $5m in 2019/20", "2019/20"),
        ("cash above $5m as of June 30, 2021", "June 30, 2021"),
        ("sales above $1m last year", "last year"),
        ("sales over $5m for the nine months ended September 30, 2023", "nine months ended September 30, 2023"),
        ("stocks up more than 20% in the past 30 days", "past 30 days"),
    ],
)
def test_a_period_that_only_says_when_stays_in_the_topic(query, kept):
    plan = parse(query)
    assert [condition.unit in ("USD", "percent") for condition in plan.conditions] == [True]
    assert kept in plan.topic


@pytest.mark.parametrize(
    "query",
    ["What was revenue in 2023?", "Last Year at Marienbad", "Theresa May speeches", "batteries that last 5 years"],
)
def test_no_date_is_asked_for(query):
    assert dates_of(query) == []


def test_a_query_and_a_document_give_a_date_the_same_bounds():
    (condition,), (quantity,) = parse("filed in March 2021").conditions, extract("filed in March 2021")
    assert (condition.low, condition.high) == (quantity.low, quantity.high)


def test_a_year_beyond_the_calendar_is_written_as_a_number():
    assert describe_interval(Condition(op="more", low=12000.5, attribute="year")) == "> 12000.5"
