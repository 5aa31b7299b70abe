"""With `passages`, each passage is a hit, and is judged on its own facts."""

import random

import pytest
from contract_support import NOUNS, WordEncoder

from numseek import Index

FILLER = "The rest of this section describes how it is packed, carried, stored and looked after over the seasons. "


def section(chance):
    """Its text, and the price and weight that it states."""
    price, weight = chance.choice([None, chance.randrange(1, 500)]), chance.choice([None, chance.randrange(1, 50)])
    stated = f" It costs ${price}." * bool(price) + f" It weighs {weight} kg." * bool(weight)
    return f"## The {chance.choice(NOUNS)}\n\n{FILLER * 7}This is a {chance.choice(NOUNS)}.{stated}", price, weight


@pytest.fixture(scope="module")
def manuals(locations, backend):
    """The index, and the id, price, weight and voltage of each section."""
    chance, records, sections = random.Random(12), [], []
    for number in range(24):
        own, volts = [section(chance) for _ in range(chance.choice([1, 2, 7]))], chance.choice([12, 230])
        text = "\n\n".join(text for text, _, _ in own)
        records.append({"id": str(number), "text": text, "Voltage (V)": volts, "maker": "AB"[number % 2]})
        sections += [(str(number), price, weight, volts) for _, price, weight in own]
    with Index(locations(backend)) as index:
        index.add(records[:10])
        index.add(records[10:])
        assert index.info()["passages"] == len(sections)
        yield index, sections


@pytest.mark.parametrize("seed", range(8))
def test_satisfied_hits_are_exactly_the_passages_that_hold_their_deciding_numbers(manuals, seed):
    index, sections = manuals
    chance = random.Random(seed)
    most, heaviest, by_field = chance.randrange(150, 500), chance.randrange(15, 50), seed % 2
    query = f"tent under ${most} and lighter than {heaviest} kg{' and voltage over 100 V' * by_field}"
    expected = [
        id_
        for id_, price, weight, volts in sections
        if price and weight and price < most and weight < heaviest and (volts > 100 or not by_field)
    ]
    everything, strict = (index.search(query, 500, passages=True, strict=own, on_topic=False) for own in (False, True))
    assert len({(hit.id, hit.passage_start) for hit in everything}) == len(sections)
    assert sorted(hit.id for hit in strict) == sorted(expected)
    assert everything.total == strict.total == len(expected) > 0
    assert [hit.passage_start for hit in everything if hit.satisfied] == [hit.passage_start for hit in strict]
    for hit in everything:
        for quantity in (match.quantity for match in hit.matches if match.quantity and not match.quantity.field):
            assert hit.passage[quantity.start - hit.passage_start : quantity.end - hit.passage_start] == quantity.text


def test_passages_are_paged_grouped_and_counted(manuals):
    index, _ = manuals

    def places(**options):
        return [(hit.id, hit.passage_start) for hit in index.search("tent under $300", passages=True, **options)]

    assert [place for start in range(0, 60, 20) for place in places(k=20, offset=start)] == places(k=60)
    matches = places(k=500, strict=True, on_topic=True)
    counted = index.search("tent under $300", passages=True, on_topic=True, facets=["maker"])
    assert counted.total == sum(counted.facets["maker"].values()) == len(matches) > 0
    groups = index.search("tent under $300", passages=True, strict=True, group_by="maker")
    assert (len(groups), groups.total) == (2, 2)


def test_a_number_that_loses_in_its_document_decides_its_own_passage(location):
    text = f"## Dome tent\n\n{FILLER * 7}Packed weight: 9 kg.\n\n## Solo tent\n\n{FILLER * 7}Solo tent, 2 kg."
    with Index(location, encoder=WordEncoder()) as index:
        index.add([text])
        assert index.search("tent with a packed weight under 3 kg").total == 0
        results = index.search("tent with a packed weight under 3 kg", passages=True, strict=True)
        assert ([hit.heading for hit in results], results.total) == (["Solo tent"], 1)


@pytest.fixture(scope="module")
def report(locations, backend):
    sections = [
        "## Results\n\n{}Total revenue was $4 billion. Paid memberships were 3 million.",
        "## Contracts\n\n{}Deferred revenue was $6 billion. Bonds of $2.5 million and $2.4 million fall due.",
    ]
    with Index(locations(backend)) as index:
        index.add(["\n\n".join(text.format(FILLER * 7) for text in sections)])
        yield index


def test_a_passage_is_not_met_by_a_number_that_another_passage_outclasses(report):
    assert report.search("total revenue over $5 billion", passages=True).total == 0
    assert report.search("deferred revenue over $5 billion", passages=True).total == 1


def test_a_bare_number_takes_the_unit_of_what_the_topic_names(report):
    hit = report.search("Tarvo paid memberships over 2 million", passages=True)[0]
    assert (hit.satisfied, hit.matches[0].quantity.low) == (True, 3e6)
