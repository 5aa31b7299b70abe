import csv

import pytest

from numseek.corpora.numq.catalog import build_dataset, find_tables
from numseek.corpora.numq.records import Company, Job, Movie
from numseek.corpora.numq.tables import read_companies, read_jobs, read_movies
from numseek.indexer.errors import NumseekError
from support import shared


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture
def linkedin(tmp_path):
    write(
        tmp_path / "postings.csv",
        ["job_id", "title", "description", "max_salary", "pay_period", "company_id", "currency"],
        ["1", " Beekeeper  II", "Long,\ntext " * 30_000, "61000.5", "YEARLY", "70.0", "USD"],
        ["2", "Paid by the hour", "", "30", "HOURLY", "70.0", "USD"],
        ["3", "No maximum", "", "", "YEARLY", "70.0", "USD"],
        ["4", "No company", "", "50000", "YEARLY", "", "USD"],
        ["5", "In euros", "", "50000", "YEARLY", "70.0", "EUR"],
    )
    skills = [["1", "RSCH"], *([job, "MGMT"] for job in "12345")]
    write(tmp_path / "jobs/job_skills.csv", ["job_id", "skill_abr"], *skills)
    write(tmp_path / "mappings/skills.csv", ["skill_abr", "skill_name"], ["MGMT", "Management"], ["RSCH", "Research"])
    write(
        tmp_path / "companies/company_industries.csv", ["company_id", "industry"], ["70", "Farming"], ["71", "Mining"]
    )
    write(
        tmp_path / "companies/companies.csv", ["company_id", "name", "city"], ["70", "Hive", "Reno"], ["71", "Pit", "0"]
    )
    write(
        tmp_path / "companies/employee_counts.csv",
        ["company_id", "employee_count", "time_recorded"],
        ["70", "14", "200"],
        ["70", "12", "100"],
        ["71", "9", "100"],
    )
    return tmp_path


def test_kaggle_movies_leave_out_broken_and_unwanted_rows(tmp_path):
    genres, makers = "[{'id': 1, 'name': 'Drama'}]", """[{'name': "O'Hare Films", 'id': 2}]"""
    path = write(
        tmp_path / "movies_metadata.csv",
        ["genres", "original_language", "production_companies", "revenue", "title"],
        [genres, "en", makers, "1500", "Harbour 9"],
        [genres, "fr", makers, "1500", "In French"],
        [genres, "en", makers, "0", "No revenue"],
        [genres, "en", makers, "nan", "Not a number"],
        ["[]", "en", makers, "1500", "No genre"],
        [genres, "en", "False", "1500", "Shifted cells"],
        [genres, "en", "[{'name': ", "1500", "Cut off"],
        [genres, "en"],
    )
    assert read_movies(path) == [Movie("Harbour 9", ["Drama"], ["O'Hare Films"], 1500)]


def test_linkedin_jobs_are_joined(linkedin):
    expected = [Job("Beekeeper II", ["Research", "Management"], "Farming", 61000.5)]
    assert read_jobs(linkedin / "postings.csv") == expected
    assert "61,000.50 dollars" in build_dataset("job-post", linkedin)[0].texts[0]


@pytest.mark.parametrize("given", ["postings.csv", "companies/companies.csv"])
def test_linkedin_companies_take_the_latest_count(linkedin, given):
    assert read_companies(linkedin / given) == [Company("Hive", "Farming", "Reno", 14)]


def test_tables_are_found_by_name(linkedin):
    expected = {"job-post": linkedin / "postings.csv", "company-employee": linkedin / "companies/companies.csv"}
    assert find_tables([linkedin]) == expected
    with pytest.raises(NumseekError, match="holds none of"):
        find_tables([linkedin / "jobs"])


def test_braces_in_a_table_are_text(tmp_path):
    path = write(tmp_path / "t.csv", ["name", "industry", "city", "employees"], ["{name}", "{0}", "{city}", "3"])
    text = build_dataset("company-employee", path)[0].texts[0]
    assert all(part in text for part in ("{name}", "{0}", "{city}", "3 employees"))


def test_errors_name_the_file_and_the_cause(linkedin):
    with pytest.raises(NumseekError, match=r"t\.csv has no column 'revenue'"):
        read_movies(write(linkedin / "t.csv", ["title", "genres", "companies"]))
    with pytest.raises(NumseekError, match=r"t\.csv has no usable row"):
        build_dataset("movie-revenue", write(linkedin / "t.csv", ["title", "genres", "companies", "revenue"]))
    (linkedin / "mappings/skills.csv").unlink()
    with pytest.raises(NumseekError, match=r"cannot read .*skills\.csv"):
        build_dataset("job-post", linkedin)


def test_the_shared_tables_are_read_whole():
    tables = find_tables([shared("data/tables")])
    sizes = {name: len(build_dataset(name, path)[0].entries) for name, path in tables.items()}
    assert sizes == {"movie-revenue": 5_185, "job-post": 18_666, "company-employee": 11_510}
