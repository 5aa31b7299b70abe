import random
from datetime import date, datetime, timedelta

import pytest

from numseek import Settings, extract
from numseek.indexer.reading.dates.period import day_at
from numseek.indexer.records.dates import date_quantities


def days(quantity):
    return f"{day_at(quantity.low)} {day_at(quantity.high)}"


@pytest.mark.parametrize(
    ("written", "time", "expected"),
    [
        ("2021-06-15", "2021-06-15", "2021-06-15 2021-06-15"),
        ("2021-06-15T10:30:00Z", "2021-06-15", "2021-06-15 2021-06-15"),
        ("June 15th, 2021", "2021-06-15", "2021-06-15 2021-06-15"),
        ("15 Jun 2021", "2021-06-15", "2021-06-15 2021-06-15"),
        ("15-Jun-21", "2021-06-15", "2021-06-15 2021-06-15"),
        ("15.06.2021", "2021-06-15", "2021-06-15 2021-06-15"),
        ("15/06/2021", "2021-06-15", "2021-06-15 2021-06-15"),
        ("6/15/21", "2021-06-15", "2021-06-15 2021-06-15"),
        ("February 2020", "2020-02", "2020-02-01 2020-02-29"),
        ("2023-09", "2023-09", "2023-09-01 2023-09-30"),
        ("Q4 2023", "2023-Q4", "2023-10-01 2023-12-31"),
        ("Jan 2020 to June 2021", "2020-01..2021-06", "2020-01-01 2021-06-30"),
        ("5-7 March 2021", "2021-03-05..2021-03-07", "2021-03-05 2021-03-07"),
    ],
)
def test_a_date_is_one_interval_as_exact_as_it_is_written(written, time, expected):
    (found,) = extract(f"Dated {written}.")
    assert (found.text, found.kind, found.attribute, found.unit) == (written, "date", "year", None)
    assert (found.time, days(found)) == (time, expected)


@pytest.mark.parametrize(("locale", "time"), [("en-US", "2024-01-02"), ("en-GB", "2024-02-01"), ("de", "2024-02-01")])
def test_the_locale_settles_the_order_of_day_and_month(locale, time):
    assert [found.time for found in extract("due 01/02/2024", Settings(locale=locale))] == [time]


def test_each_day_lies_in_itself_and_ends_before_the_next():
    generator = random.Random(0)
    for day in [date(2020, 12, 31), *(date(1900, 1, 1) + timedelta(generator.randrange(60_000)) for _ in range(200))]:
        this, following = extract(f"on {day} and on {day + timedelta(1)}")
        assert day_at(this.low) == day_at(this.high) == day
        assert this.low < this.high < following.low
        assert not this.high.is_integer()


def test_a_bare_year_stays_a_whole_number():
    (found,) = extract("built in 2019")
    assert (found.kind, found.low, found.high, found.time) == ("year", 2019, 2019, "2019")


@pytest.mark.parametrize(
    "text",
    [
        "as Smith et al., 1971 showed",
        "as Smith et al. (1971) showed",
        "it is porous (Elder, 1988)",
        "it is porous (Ho and Pal, 2019; Lee, 2020)",
        "plates of 5/10/15 kg",
        "version 1.2.20",
    ],
)
def test_what_is_no_date(text):
    assert not [found for found in extract(text) if found.kind in ("year", "date")]


def test_a_day_that_the_calendar_lacks_is_no_day():
    assert "2021-02-30" not in [found.time for found in extract("on 30 February 2021 or 2021-02-30")]


def test_date_fields():
    fields = {
        "publish_date": "2021-06-15",
        "meta": {"createdAt": "2020-01-02T10:30:00+01:00", "expiry": {"date": "Mon, 05 Jan 2026 10:00:00 GMT"}},
        "updated": datetime(2022, 3, 4, 5, 6),
        "dob": "19800131",
        "release_date": 1999,
        "date": ["March 2021"],
    }
    found = date_quantities(fields, Settings())
    assert [(quantity.field, quantity.kind, quantity.time, quantity.event) for quantity in found] == [
        ("publish_date", "date", "2021-06-15", "publish"),
        ("meta.createdAt", "date", "2020-01-02", "created"),
        ("meta.expiry.date", "date", "2026-01-05", "expiry"),
        ("updated", "date", "2022-03-04", "updated"),
        ("dob", "date", "1980-01-31", "birth"),
        ("release_date", "year", "1999", "release"),
        ("date", "date", "2021-03", None),
    ]


def test_fields_that_hold_no_date():
    fields = {"sku": "2021-06-15", "price": 1999, "title": "March 2021 report", "date": "soon", "end_date": True}
    assert date_quantities(fields, Settings()) == []
