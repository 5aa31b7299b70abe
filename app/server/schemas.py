"""The shapes of requests, and of responses as the OpenAPI document describes them."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, Json

from numseek.engine.query.plan import Plan, Sort
from numseek.engine.search import results
from numseek.engine.search.figures import Figure
from numseek.engine.search.request import Mode
from numseek.engine.search.suggestions import MAX_SUGGESTIONS
from numseek.indexer.errors import NumseekError
from numseek.indexer.reading.quantity import Quantity

MAX_K = 10_000

_EXAMPLE = "laptop under $1000 lighter than 3 lbs"
_WHERE = 'A hard filter on fields: {"brand": ["Aero", "Bolt"], "year": {"gte": 2020}, "size": {"not": "XL"}}.'
_SORT = 'What to order the on-topic matches by: a measure or a field, such as "price" or "-price".'
_THEN = "Each later key breaks the ties of those before it."
_RANGES = "Fields or measures whose values are counted in buckets over the matches."
_GROUP_BY = "A field. Return the best hit with each value, and count groups."
_FIELDS = 'Return only these fields of a hit, and its "text" and "passage" only if they are named.'

_WhereAsJson = Annotated[Json[Any] | None, Field(description=f"{_WHERE} As JSON.")]


class _Request(BaseModel):
    # A misspelt "strict" must not pass unnoticed.
    model_config = ConfigDict(extra="forbid")


class QueryText(_Request):
    q: str = Field(description="The query, in plain words.", examples=[_EXAMPLE])


class _Options(_Request):
    k: int = Field(10, ge=1, le=MAX_K, description="How many hits to return.")
    offset: int = Field(0, ge=0, description="How many better hits to skip.")
    strict: bool = Field(False, description="Return only matches: on the topic, and meeting the conditions.")
    mode: Mode = Field("full", description='For comparisons: "dense" is plain dense search.')
    passages: bool = Field(False, description="Give a hit for each passage, judged on its own facts.")
    on_topic: bool | None = Field(
        None, description="True leaves out what is off the topic. False has the conditions alone decide a match."
    )
    facets: list[str] = Field([], description="Fields whose values are counted over the matches.")
    group_by: str | None = Field(None, description=_GROUP_BY)
    fields: list[str] | None = Field(None, description=_FIELDS)
    check: bool = Field(True, description="Have the reader of prose judge what the rules leave in doubt.")

    def options(self) -> dict[str, Any]:
        """The keyword arguments of `Index.search`."""
        options = {name: value for name, value in self if name not in ("q", "plan", "fields")}
        keys = options["sort"] if isinstance(options["sort"], list | None) else [options["sort"]]
        options["sort"] = [Sort.from_dict(key) if isinstance(key, dict) else key for key in keys] if keys else None
        return options


class SearchParameters(_Options, QueryText):
    where: _WhereAsJson = None
    sort: list[str] = Field([], description=f"{_SORT} {_THEN}")
    ranges: list[str] = Field([], description=_RANGES)


class SimilarParameters(_Request):
    id: str = Field(description="The id of the document that the hits should be like.", examples=["a1"])
    k: int = Field(10, ge=1, le=MAX_K, description="How many hits to return.")
    q: str = Field("", description='Words and conditions that every hit must match, such as "under $900".')
    where: _WhereAsJson = None
    group_by: str | None = Field(None, description=f"{_GROUP_BY} The document's own group is left out.")
    fields: list[str] | None = Field(None, description=_FIELDS)


class SuggestParameters(_Request):
    q: str = Field(description="What has been typed so far.", examples=["paper tow"])
    k: int = Field(8, ge=1, le=MAX_SUGGESTIONS, description="How many completions to return.")
    where: _WhereAsJson = None


class QueryOrPlan(_Request):
    model_config = ConfigDict(strict=True)

    q: str | None = Field(None, description="The query, in plain words.")
    plan: dict[str, Any] | None = Field(None, description="In place of q: a plan from /parse, edited or not.")

    def query(self) -> str | Plan:
        """What `Index.search` takes."""
        if self.q is not None and self.plan is None:
            return self.q
        if self.plan is not None and self.q is None:
            return Plan.from_dict(self.plan)
        raise NumseekError("give either q or plan")


class SearchBody(_Options, QueryOrPlan):
    model_config = ConfigDict(
        strict=True,
        json_schema_extra={
            "examples": [
                {"plan": {"topic": "tent", "conditions": [{"op": "less", "high": 2, "unit": "kilogram"}]}, "k": 3}
            ]
        },
    )

    where: dict[str, Any] | None = Field(None, description=_WHERE)
    sort: str | dict[str, Any] | list[str | dict[str, Any]] | None = Field(
        None, description=f"{_SORT} Or an object like a plan's sort, or a list of keys. {_THEN}"
    )
    ranges: list[str] | dict[str, list[Any] | None] = Field(
        [], description=f'{_RANGES} An object gives the edges: {{"price": [0, 50, 100, null]}}.'
    )


class Text(_Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Aero 14, 16GB RAM, 1.3 kg, from $949"}]})

    text: str = Field(description="Plain text.")


class Health(BaseModel):
    status: str
    documents: int
    writable: bool


class Deleted(BaseModel):
    deleted: int


class Range(BaseModel):
    """How many matches have a value from `low` up to, but not including, `high`. Null is an open end."""

    low: float | str | None
    high: float | str | None
    unit: str | None
    count: int


class Failure(BaseModel):
    detail: str = Field(description="The cause.")


# A schema lists only fields, and the JSON of these classes has more.
@dataclass(frozen=True, kw_only=True)
class CitedQuantity(Quantity):
    """A quantity of a hit, with the `figure` to cite."""

    figure: Figure


@dataclass(kw_only=True)
class Match(results.Match):
    """How a hit stands to one condition."""

    quantity: CitedQuantity | None = None
    item: str | None = None
    derivation: str | None = None


@dataclass(kw_only=True)
class Hit(results.Hit):
    """A document or passage that was found, with the `page` and `heading` to cite."""

    matches: tuple[Match, ...] = ()
    sorted_by: CitedQuantity | None = None
    answer: CitedQuantity | None = None
    page: int | None = None
    heading: str | None = None


@dataclass(frozen=True, kw_only=True)
class Results(results.Results):
    """The hits, best first, with the plan, the total and any facets and ranges."""

    hits: tuple[Hit, ...]
    ranges: dict[str, list[Range]]  # type: ignore[assignment]  # pydantic cannot read a TypedDict before Python 3.12
