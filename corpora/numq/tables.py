"""Reads records from the Kaggle files as downloaded, or from one flat table. Incomplete rows are left out."""

import ast
import csv
import math
from collections.abc import Iterator
from pathlib import Path

from numseek.corpora.numq.records import Company, Job, Movie
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS


def read_movies(path: Path) -> list[Movie]:
    """From `movies_metadata.csv`, or a table of title, genres, companies and revenue."""
    if "production_companies" in _header(path):
        movies = [
            Movie(row["title"], _names(row["genres"]), _names(row["production_companies"]), _amount(row["revenue"]))
            for row in _rows(path, "title", "genres", "production_companies", "revenue", "original_language")
            if row["original_language"] == "en" and _amount(row["revenue"])
        ]
    else:
        movies = [
            Movie(row["title"], _split(row["genres"]), _split(row["companies"]), _amount(row["revenue"]))
            for row in _rows(path, "title", "genres", "companies", "revenue")
        ]
    return [movie for movie in movies if all(movie)]


def read_jobs(path: Path) -> list[Job]:
    """From LinkedIn's `postings.csv` and the files beside it, or a table of title, skills, industry and salary."""
    if "job_id" in _header(path):
        jobs = list(_linkedin_jobs(path))
    else:
        jobs = [
            Job(row["title"], _split(row["skills"]), _first(_split(row["industry"])), _amount(row["salary"]))
            for row in _rows(path, "title", "skills", "industry", "salary")
        ]
    return [job for job in jobs if all(job)]


def read_companies(path: Path) -> list[Company]:
    """From any file of the LinkedIn folder, or a table of name, industry, city and employees."""
    if "company_id" in _header(path):
        folder = path.parent
        companies = list(_linkedin_companies(folder if (folder / "companies.csv").exists() else folder / "companies"))
    else:
        companies = [
            Company(row["name"], _first(_split(row["industry"])), row["city"], _amount(row["employees"]))
            for row in _rows(path, "name", "industry", "city", "employees")
        ]
    return [company for company in companies if all(company)]


def _linkedin_jobs(postings: Path) -> Iterator[Job]:
    folder = postings.parent
    skill_names = _lookup(folder / "mappings" / "skills.csv", "skill_abr", "skill_name")
    skills = _lookup(folder / "jobs" / "job_skills.csv", "job_id", "skill_abr")
    industries = _lookup(folder / "companies" / "company_industries.csv", "company_id", "industry")
    for row in _rows(postings, "job_id", "company_id", "title", "max_salary", "pay_period", optional=("currency",)):
        if row["pay_period"].upper() == "YEARLY" and row["currency"] in ("", "USD"):
            named = [name for code in skills.get(_key(row["job_id"]), []) for name in skill_names.get(code, [])]
            industry = _first(industries.get(_key(row["company_id"]), []))
            yield Job(row["title"], named, industry, _amount(row["max_salary"]))


def _linkedin_companies(folder: Path) -> Iterator[Company]:
    industries = _lookup(folder / "company_industries.csv", "company_id", "industry")
    counts = _rows(folder / "employee_counts.csv", "company_id", "employee_count", optional=("time_recorded",))
    # A company is counted on several days, and the latest count stands.
    in_order = sorted(counts, key=lambda row: _amount(row["time_recorded"]))
    latest = {_key(row["company_id"]): _amount(row["employee_count"]) for row in in_order}
    for row in _rows(folder / "companies.csv", "company_id", "name", "city"):
        key = _key(row["company_id"])
        city = "" if row["city"] == "0" else row["city"]  # how the set marks an unknown city
        yield Company(row["name"], _first(industries.get(key, [])), city, latest.get(key, 0))


def _lines(path: Path) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            reader = csv.reader(file)
            try:
                yield from reader
            except csv.Error as error:
                raise NumseekError(f"{path}, line {reader.line_num}: not CSV: {error}") from error
    except OSError as error:
        raise NumseekError(f"cannot read {path}: {error.strerror}") from error


def _header(path: Path) -> list[str]:
    return [name.strip().lower() for name in next(_lines(path), [])]


def _rows(path: Path, *columns: str, optional: tuple[str, ...] = ()) -> Iterator[dict[str, str]]:
    header = _header(path)
    if missing := [column for column in columns if column not in header]:
        raise NumseekError(f"{path} has no column {missing[0]!r}; it needs {', '.join(columns)}")
    lines = _lines(path)
    next(lines)
    for line in lines:
        cells = dict(zip(header, line, strict=False))
        yield {column: " ".join(cells.get(column, "").split()) for column in columns + optional}


def _lookup(path: Path, key: str, value: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for row in _rows(path, key, value):
        if row[key] and row[value]:
            found.setdefault(_key(row[key]), []).append(row[value])
    return found


def _key(cell: str) -> str:
    """Ids in a column with gaps were saved as floats."""
    return cell.removesuffix(".0")


def _amount(cell: str) -> float:
    """A positive number to the cent, or 0 for anything else."""
    try:
        value = float(cell)
    except ValueError:
        return 0
    return round(value, 2) if math.isfinite(value) and value > 0 else 0


def _split(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip()]


def _first(items: list[str]) -> str:
    return items[0] if items else ""


def _names(cell: str) -> list[str]:
    try:
        return [str(item["name"]).strip() for item in ast.literal_eval(cell)]
    except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        return []
