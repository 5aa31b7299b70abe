"""Movie Revenue, Job Post and Company Employee: records put into sentences, and queries on their values."""

import random
from collections.abc import Callable, Sequence, Sized
from pathlib import Path
from typing import TypeVar

from numseek.corpora.numq import generated, tables
from numseek.corpora.numq.collection import Collection, Entry, Wording
from numseek.indexer.errors import NumseekError

Record = TypeVar("Record", bound=Sized)

_MOVIES = (
    "{name} is {a_genre} movie by {companies}. It earned {amount} in revenue.",
    "{name}, {a_genre} film from {companies}, grossed {amount}.",
    "The {genre} movie {name} was made by {companies}. Its revenue was {amount}.",
    "{name} is {a_genre} film by {companies} with revenue of {amount}.",
)
_MOVIE_QUERIES = (
    "movies that earned {} in revenue",
    "movies that earned {} in revenue",
    "films that grossed {}",
    "movies whose revenue was {}",
)
_JOBS = (
    "{name} is a job in {industry} that calls for {skills}. The salary is {amount}.",
    "Hiring: {name}. Skills: {skills}. Industry: {industry}. Salary: {amount}.",
    "The {name} position needs {skills} skills, is in {industry} and offers a salary of {amount}.",
)
_JOB_QUERIES = ("jobs whose salary is {}", "jobs that pay {}", "job postings that offer a salary of {}")
_COMPANIES = (
    "{name} is {an_industry} company in {city} with {amount}.",
    "{name}, {an_industry} firm based in {city}, has {amount}.",
    "{name} works in {industry} from {city}. The company has {amount}.",
)
_COMPANY_QUERIES = ("companies with {}", "companies that have {}", "firms with {}")


def movie_revenue(table: Path | None, seed: int) -> list[Collection]:
    """Films by their revenue, with five queries to a film."""
    movies, source = _records(table, tables.read_movies, generated.stand_in_movies, seed)
    rng, entries = random.Random(seed), []
    for movie in movies:
        genre = _both(movie.genres).lower()
        words = {"genre": genre, "a_genre": _with_article(genre), "companies": _both(movie.companies)}
        template = rng.choice(_MOVIES)
        entries.append(
            Entry.from_template(template, movie.title, movie.revenue, amount=_dollars(movie.revenue), **words)
        )
    word = _asking(_MOVIE_QUERIES, _dollars)
    return [Collection("movie-revenue", "", source, entries, 5 * len(entries), word, seed)]


def job_post(table: Path | None, seed: int) -> list[Collection]:
    """Postings by their yearly salary."""
    jobs, source = _records(table, tables.read_jobs, generated.stand_in_jobs, seed)
    rng, entries = random.Random(seed), []
    for job in jobs:
        words = {"skills": _both(job.skills), "industry": job.industry, "amount": _dollars(job.salary)}
        entries.append(Entry.from_template(rng.choice(_JOBS), job.title, job.salary, **words))
    return [Collection("job-post", "", source, entries, 25_000, _asking(_JOB_QUERIES, _dollars), seed)]


def company_employee(table: Path | None, seed: int) -> list[Collection]:
    """Companies by their number of employees."""
    companies, source = _records(table, tables.read_companies, generated.stand_in_companies, seed)
    rng, entries = random.Random(seed), []
    for name, industry, city, employees in companies:
        words = {"industry": industry, "an_industry": _with_article(industry), "city": city}
        entries.append(Entry.from_template(rng.choice(_COMPANIES), name, employees, amount=_staff(employees), **words))
    word = _asking(_COMPANY_QUERIES, _staff)
    return [Collection("company-employee", "", source, entries, 25_000, word, seed, bare_equal=True)]


def _records(
    table: Path | None, read: Callable[[Path], list[Record]], stand_in: Callable[[int], list[Record]], seed: int
) -> tuple[list[Record], str]:
    if table is None:
        return stand_in(seed), generated.generated_source("generated stand-in")
    if not (records := read(table)):
        raise NumseekError(f"{table} has no usable row: each needs every column filled in and a value above zero")
    return records, f"table {table.resolve().name}"


def _asking(templates: Sequence[str], amount: Callable[[float], str]) -> Callable[[random.Random, Entry], Wording]:
    def word(rng: random.Random, anchor: Entry) -> Wording:
        template = rng.choice(templates)
        topic = template.split(" that ")[0].split(" whose ")[0].split(" with ")[0]
        return Wording(template, topic, amount, rng.choice((amount, _number)))

    return word


def _number(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def _dollars(value: float) -> str:
    return f"{_number(value)} {'dollar' if value == 1 else 'dollars'}"


def _staff(value: float) -> str:
    return f"{_number(value)} {'employee' if value == 1 else 'employees'}"


def _both(items: Sequence[str]) -> str:
    return " and ".join(items[:2])


def _with_article(phrase: str) -> str:
    return f"{'an' if phrase[0].lower() in 'aeiou' else 'a'} {phrase}"
