"""A small corpus for trying numseek. A model wrote every document: the brands, places and figures are made up."""

import json
from pathlib import Path

QUERIES = (
    "laptop under $1000 lighter than 3 lbs",
    "tent between 1 and 1.5 kg",
    "electric car with a range of more than 300 miles",
    "software engineering jobs paying at least $70 an hour",
    "companies with revenue over $1 billion",
    "patients with a fever above 39 °C",
    "flat with 3+ bedrooms under £2,000 a month",
    "cheapest headphones with at least 30 hours of battery life",
)
# The reports answer the first, and do not go back as far as the second.
QUESTIONS = "What was Tarnwick Mills' revenue in 2023?", "What was Quillon Freight's net income in 2019?"

_DATA = Path(__file__).parent / "data"


def documents() -> list[dict[str, str]]:
    """The demo's records, each with an `id`, a `text` and a `category`."""
    with (_DATA / "documents.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def reports() -> list[dict[str, str]]:
    """Annual and quarterly reports with pages and tables, as records like the others."""
    files = sorted(_DATA.glob("*.md"))
    return [{"id": file.stem, "text": file.read_text(encoding="utf-8"), "category": "report"} for file in files]
