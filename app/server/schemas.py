"""The shapes of requests, and of responses as the OpenAPI document describes them."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, Json

from numseek.engine.query.plan import Plan, Sort
from numseek.engine.search import results
from numseek.engine.search.request import Mode
from numseek.indexer.errors import NumseekError

MAX_K = 10_000

_EXAMPLE = "laptop under $1000 lighter than 3 lbs"
_WHERE = 'A hard filter on fields: {"brand": ["Aero", "Bolt"], "year": {"gte": 2020}, "size": {"not": "XL"}}.'
_SORT = 'What to order the on-topic matches by: a measure or a field, such as "price" or "-price".'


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
    group_by: str | None = Field(None, description="A field. Return the best hit with each value, and count groups.")
    check: bool = Field(True, description="Have the reader of prose judge what the rules leave in doubt.")

    def options(self) -> dict[str, Any]:
        """The keyword arguments of `Index.search`."""
        options = {name: value for name, value in self if name not in ("q", "plan")}
        if isinstance(options["sort"], dict):
            options["sort"] = Sort.from_dict(options["sort"])
        return options


class SearchParameters(_Options, QueryText):
    where: Annotated[Json[Any] | None, Field(description=f"{_WHERE} As JSON.")] = None
    sort: str | None = Field(None, description=_SORT)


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
    sort: str | dict[str, Any] | None = Field(None, description=f"{_SORT} Or an object like a plan's sort.")


class Text(_Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Aero 14, 16GB RAM, 1.3 kg, from $949"}]})

    text: str = Field(description="Plain text.")


class Health(BaseModel):
    status: str
    documents: int
    writable: bool


class Deleted(BaseModel):
    deleted: int


class Failure(BaseModel):
    detail: str = Field(description="The cause.")


@dataclass(kw_only=True)
class Hit(results.Hit):
    """A document or passage that was found, with the `page` and `heading` to cite."""

    # A schema lists only fields, and a hit works these two out when asked.
    page: int | None = None
    heading: str | None = None


@dataclass(frozen=True, kw_only=True)
class Results(results.Results):
    """The hits, best first, with the plan, the total and any facets."""

    hits: tuple[Hit, ...]
