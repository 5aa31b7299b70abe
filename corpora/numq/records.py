"""The records behind the three datasets that describe real things."""

from collections.abc import Sequence
from typing import NamedTuple


class Movie(NamedTuple):
    """A film and its revenue in dollars."""

    title: str
    genres: Sequence[str]
    companies: Sequence[str]
    revenue: float


class Job(NamedTuple):
    """A posting and its highest yearly salary in dollars."""

    title: str
    skills: Sequence[str]
    industry: str
    salary: float


class Company(NamedTuple):
    """A company and its number of employees."""

    name: str
    industry: str
    city: str
    employees: float
