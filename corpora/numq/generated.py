"""Made-up names and records: what Unit and Corporate Value are built from, and stand-ins for the Kaggle files."""

import math
import random
from typing import Any

from numseek.corpora.numq.records import Company, Job, Movie
from numseek.indexer.errors import require

INDUSTRIES = (
    "Accounting", "Advertising Services", "Airlines and Aviation", "Architecture and Planning", "Banking",
    "Biotechnology Research", "Chemical Manufacturing", "Civil Engineering", "Computer Games", "Construction",
    "Consumer Services", "Environmental Services", "Farming", "Financial Services", "Food and Beverage Services",
    "Higher Education", "Hospitality", "Hospitals and Health Care", "Insurance", "Legal Services",
    "Machinery Manufacturing", "Media Production", "Medical Equipment Manufacturing", "Mining",
    "Motor Vehicle Manufacturing", "Oil and Gas", "Pharmaceutical Manufacturing", "Real Estate", "Restaurants",
    "Retail", "Semiconductor Manufacturing", "Software Development", "Staffing and Recruiting", "Telecommunications",
    "Textile Manufacturing", "Travel Arrangements", "Truck Transportation", "Utilities", "Veterinary Services",
    "Wholesale",
)  # fmt: skip
COUNTRIES = (
    "Argentina", "Australia", "Austria", "Belgium", "Brazil", "Canada", "Chile", "China", "Colombia", "Denmark",
    "Egypt", "Finland", "France", "Germany", "Greece", "India", "Indonesia", "Ireland", "Italy", "Japan", "Kenya",
    "Malaysia", "Mexico", "New Zealand", "Nigeria", "Norway", "Poland", "Portugal", "Saudi Arabia", "Singapore",
    "South Africa", "South Korea", "Spain", "Sweden", "Switzerland", "Thailand", "Vietnam",
    "the United Arab Emirates", "the United Kingdom", "the United States",
)  # fmt: skip
_GENRES = (
    "Action", "Adventure", "Animation", "Comedy", "Crime", "Documentary", "Drama", "Family", "Fantasy", "History",
    "Horror", "Music", "Mystery", "Romance", "Science Fiction", "Thriller", "War", "Western",
)  # fmt: skip
_SKILLS = (
    "Administration", "Analysis", "Customer Service", "Design", "Engineering", "Finance", "Information Technology",
    "Law", "Management", "Marketing", "Project Management", "Quality Assurance", "Research", "Sales", "Training",
)  # fmt: skip
# Like real ones, some titles and names hold numbers that are not the value.
_MOVIE_TITLES = (
    "The {adjective} {noun}", "{adjective} {noun}", "{noun} of the {other}", "The Last {noun}", "A {noun} for {person}",
    "{person} and the {noun}", "Return to {noun} Street", "The {noun} 2", "{noun} {year}", "{number} Days of {noun}",
)  # fmt: skip
_JOB_TITLES = ("{}", "{}", "{}", "Senior {}", "Junior {}", "Lead {}", "{} II", "{} ({number})", "{} - 2nd Shift")
_COMPANY_NAMES = ("{}",) * 8 + ("{} 360", "{number} {}")


def seeded_faker(seed: int) -> Any:
    """A generator of made-up names. What it gives for a seed depends on Faker's version."""
    fake = require("faker", "research").Faker("en_US", use_weighting=False)
    fake.seed_instance(seed)
    return fake


def generated_source(what: str) -> str:
    """Names the generator, for reports."""
    return f"{what} (Faker {require('faker', 'research').VERSION})"


def stand_in_movies(seed: int) -> list[Movie]:
    """As many made-up films as the study had."""
    fake, rng = seeded_faker(seed), random.Random(seed)
    studios = [f"{fake.last_name()} {rng.choice(('Pictures', 'Films', 'Studios', 'Productions'))}" for _ in range(800)]

    def title() -> str:
        noun, other, adjective = (fake.word(part_of_speech=part).title() for part in ("noun", "noun", "adjective"))
        words = {"noun": noun, "other": other, "adjective": adjective, "person": fake.first_name()}
        return rng.choice(_MOVIE_TITLES).format(**words, year=rng.randint(1900, 2100), number=rng.randint(2, 500))

    return [
        Movie(title(), _some(rng, _GENRES), _some(rng, tuple(studios)), _skewed(rng, 25e6, 1.7)) for _ in range(6_048)
    ]


def stand_in_jobs(seed: int) -> list[Job]:
    """As many made-up postings as the study had."""
    fake, rng = seeded_faker(seed), random.Random(seed)
    return [
        Job(
            rng.choice(_JOB_TITLES).format(fake.job(), number=rng.randint(1_000, 99_999)),
            _some(rng, _SKILLS),
            rng.choice(INDUSTRIES),
            round(_skewed(rng, 115e3, 0.5), rng.choice((-3, -3, -2, 0))),
        )
        for _ in range(17_614)
    ]


def stand_in_companies(seed: int) -> list[Company]:
    """As many made-up companies as the study had."""
    fake, rng = seeded_faker(seed), random.Random(seed)
    return [
        Company(
            rng.choice(_COMPANY_NAMES).format(fake.company(), number=rng.randint(2, 999)),
            rng.choice(INDUSTRIES),
            fake.city(),
            _skewed(rng, 200, 2.0),
        )
        for _ in range(16_287)
    ]


def _some(rng: random.Random, items: tuple[str, ...]) -> list[str]:
    return rng.sample(items, rng.randint(1, 2))


def _skewed(rng: random.Random, median: float, spread: float) -> int:
    return math.ceil(rng.lognormvariate(math.log(median), spread))
