"""The study's datasets by name."""

from collections.abc import Sequence
from pathlib import Path

from numseek.corpora.numq.collection import CONDITIONS, Collection
from numseek.corpora.numq.corporate import corporate_value
from numseek.corpora.numq.entities import company_employee, job_post, movie_revenue
from numseek.corpora.numq.unit import unit
from numseek.indexer.errors import NumseekError

_FROM_TABLES = {"movie-revenue": movie_revenue, "job-post": job_post, "company-employee": company_employee}
_GENERATED = {"unit": unit, "corporate-value": corporate_value}
# As Kaggle names them, then as flat tables.
_TABLE_NAMES = {
    "movie-revenue": ("movies_metadata.csv", "movies.csv"),
    "job-post": ("postings.csv", "jobs.csv"),
    "company-employee": ("companies/companies.csv", "companies.csv"),
}
TABLE_DATASETS = tuple(_FROM_TABLES)
DATASETS = (*_FROM_TABLES, *_GENERATED)


def build_dataset(name: str, table: Path | None = None, seed: int = 0) -> list[Collection]:
    """A dataset's corpora. With no table, one that is built from records uses generated stand-ins."""
    if name in _FROM_TABLES:
        return _FROM_TABLES[name](table and _table_in(table, name), seed)
    if name not in _GENERATED:
        raise NumseekError(f"unknown dataset {name!r}; the datasets are {', '.join(DATASETS)}")
    if table is not None:
        raise NumseekError(f"{name} is generated and reads no table; tables are for {', '.join(TABLE_DATASETS)}")
    return _GENERATED[name](seed)


def find_tables(folders: Sequence[Path]) -> dict[str, Path]:
    """The table for each dataset that these folders have one for."""
    tables: dict[str, Path] = {}
    for folder in folders:
        found = {name: path for name in TABLE_DATASETS if (path := _table_in(folder, name)).is_file()}
        if not found:
            known = ", ".join(name for names in _TABLE_NAMES.values() for name in names)
            raise NumseekError(f"{folder} holds none of {known}")
        tables = found | tables
    return tables


def share_queries(count: int, collections: Sequence[Collection]) -> list[int]:
    """Spread queries over corpora in whole rounds of the conditions, rounding up, so that each is as common."""
    rounds = -(-count // len(CONDITIONS))
    each, extra = divmod(rounds, len(collections))
    return [len(CONDITIONS) * (each + (position < extra)) for position in range(len(collections))]


def _table_in(path: Path, dataset: str) -> Path:
    """A file as it is, or in a folder the dataset's file. If that is missing, the path that Kaggle's would have."""
    candidates = [path / name for name in _TABLE_NAMES[dataset]] if path.is_dir() else [path]
    return next((candidate for candidate in candidates if candidate.is_file()), candidates[0])
