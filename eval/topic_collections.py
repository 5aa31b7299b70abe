"""Collections in which it is known which documents are on each of some topics."""

import csv
import random
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from numseek.corpora import demo
from numseek.corpora.beir import read_suite

_SUITES = ("laptops", "storms", "stays", "rents", "cranfield")
_ROWS = 200
_BRANDS = ("Norvane", "Kestrix", "Ombra", "Tallowick", "Quillon")
_MIXTURES, _SMALL_COLLECTIONS, _ABSENT_IN_DEMO = 18, 50, 5
# No threshold is set on a collection that has one of these.
HELD_OUT = frozenset({"stays", "companies", "cranfield", "home"})


class Collection(NamedTuple):
    """`sort` is "one kind", "mixed", "small" or "shop". `topics` gives the ids that are on each topic."""

    name: str
    sort: str
    records: list[dict[str, Any]]
    topics: dict[str, set[str]]
    held_out: bool


class _Kind(NamedTuple):
    """Texts of one kind of thing by id."""

    name: str
    texts: dict[str, str]


@cache
def material() -> dict[str, Any]:
    """The contents of data/topics.toml."""
    return tomllib.loads((Path(__file__).parent / "data" / "topics.toml").read_text("utf-8"))


def collections(data: Path) -> Iterator[Collection]:
    """Every collection, given the folder that has suites/, tables/ and shops/. They are the same on every run."""
    rng = random.Random(0)
    kinds = list(_kinds(data, rng))
    for number, kind in enumerate(kinds):
        yield _of_kinds(f"{kind.name} {number}", "one kind", [kind])
        yield _of_kinds(f"few {kind.name} {number}", "one kind", [_some(kind, rng.choice((25, 60)), rng)])
        if others := [other for other in kinds if other.name == kind.name and other is not kind]:
            uneven = kind._replace(texts=kind.texts | _some(rng.choice(others), 10, rng).texts)
            yield _of_kinds(f"uneven {kind.name} {number}", "one kind", [uneven])
    for number in range(_MIXTURES):
        pool = [kind for kind in kinds if number % 3 == 0 or kind.name not in HELD_OUT]
        chosen: list[_Kind] = []
        for kind in rng.sample(pool, rng.randint(3, 6)):
            if not any(_overlap(kind.name, other.name) for other in chosen):
                chosen.append(_some(kind, rng.choice((20, 60, _ROWS)), rng))
        yield _of_kinds(f"mixed {number}", "mixed", chosen)
    yield from _of_demo(rng)
    for name, categories in material()["shops"].items():
        yield from _of_shop(name, categories, rng)


def _kinds(data: Path, rng: random.Random) -> Iterator[_Kind]:
    for name in _SUITES:
        texts = {f"{name}-{key}": text for key, text in read_suite(data / "suites" / name, "test").documents.items()}
        yield _some(_Kind(name, texts), 2 * _ROWS, rng)
    for name, wordings in material()["wordings"].items():
        path = data / "shops" / name / "export.csv" if name == "cars" else data / "tables" / f"{name}.csv"
        with path.open(encoding="utf-8", newline="") as file:
            rows = [{key: cell.replace("|", ", ") for key, cell in row.items()} for row in csv.DictReader(file)]
        for number, wording in enumerate(wordings):
            texts = {f"{name}-{number}-{at}": wording.format(**row) for at, row in enumerate(rng.sample(rows, _ROWS))}
            yield _Kind(name, texts)


def _some(kind: _Kind, count: int, rng: random.Random) -> _Kind:
    return kind._replace(texts=dict(rng.sample(list(kind.texts.items()), min(count, len(kind.texts)))))


def _overlap(one: str, other: str) -> bool:
    overlapping = material()["overlapping"]
    return one == other or other in overlapping.get(one, ()) or one in overlapping.get(other, ())


def _absent(held_out: bool) -> dict[str, set[str]]:
    return {topic: set() for topic in material()["unseen_absent" if held_out else "absent"]}


def _of_kinds(name: str, sort: str, kinds: Sequence[_Kind]) -> Collection:
    held_out = any(kind.name in HELD_OUT for kind in kinds)
    topics = _absent(held_out)
    for other, nouns in material()["nouns"].items():
        if not any(_overlap(other, kind.name) for kind in kinds) and other not in ("companies", "jobs"):
            topics[nouns[0]] = set()
    for kind in kinds:
        topics |= {noun: set(kind.texts) for noun in material()["nouns"][kind.name]}
        for topic, pattern in material()["parts"].get(kind.name, {}).items():
            if len(members := {key for key, text in kind.texts.items() if re.search(pattern, text)}) > 2:
                topics[topic] = members
    records = [{"id": key, "text": text} for kind in kinds for key, text in kind.texts.items()]
    return Collection(name, sort, records, topics, held_out)


def _of_demo(rng: random.Random) -> Iterator[Collection]:
    """The demo corpus without its categories: all of it, and handfuls such as a first try would index."""
    nouns: Mapping[str, list[str]] = material()["demo"]
    documents = list(demo.documents())
    grouped = {category: [each for each in documents if each["category"] == category] for category in nouns}
    drawn = [("demo", "mixed", grouped)]
    for number in range(_SMALL_COLLECTIONS):
        categories = rng.sample(list(nouns), rng.choice((1, 2, 4, 6)))
        handfuls = {each: rng.sample(grouped[each], rng.choice((1, 2, 4, 8))) for each in categories}
        if number % 2:  # one that only echoes the topic is far nearer to it than the rest
            echo = f"{nouns[categories[0]][0].capitalize()}, ${rng.randint(5, 900)}."
            handfuls[categories[0]].append({"id": "echo", "text": echo})
        drawn.append((f"small {number}", "small", handfuls))
    for name, sort, groups in drawn:
        topics = dict(rng.sample(list(_absent(held_out=False).items()), _ABSENT_IN_DEMO))
        topics |= {noun: {each["id"] for each in own} for category, own in groups.items() for noun in nouns[category]}
        records = [{"id": each["id"], "text": each["text"]} for own in groups.values() for each in own]
        yield Collection(name, sort, records, topics, held_out=False)


def _of_shop(name: str, categories: Mapping[str, list[list[str]]], rng: random.Random) -> Iterator[Collection]:
    """One shop three times: with a category column, with titles alone, and as plain text."""
    rows: list[dict[str, Any]] = []
    topics = _absent(name in HELD_OUT)
    for category, (asking, titles) in categories.items():
        first = len(rows)
        for title in titles:
            for brand in rng.sample(_BRANDS, 3):
                row = {"id": str(len(rows)), "title": f"{brand} {title}", "price": f"${rng.randint(5, 900)}"}
                rows.append(row | {"category": category})
        topics |= {topic: {row["id"] for row in rows[first:]} for topic in asking}
    forms = {
        "categories": rows,
        "titles": [{key: row[key] for key in ("id", "title", "price")} for row in rows],
        "text": [{"id": row["id"], "text": f"{row['title']}. {row['price']}"} for row in rows],
    }
    for form, records in forms.items():
        yield Collection(f"{name} {form}", "shop", records, topics, name in HELD_OUT)
