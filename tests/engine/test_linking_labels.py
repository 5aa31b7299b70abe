"""How a label alone bears on a condition. That is all there is to go by in a field, or in an index of format 1."""

import random

import numpy as np
import pytest
from engine.attribute_cases import score

from numseek import Settings
from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.labels import mode_of
from numseek.engine.conditions.linking.periods import is_pay, stated_period
from numseek.engine.conditions.linking.scorer import Scorer
from numseek.engine.conditions.linking.vectors import neighbours, vector_of, vectors_of
from numseek.engine.conditions.linking.vocabulary import Vocabulary
from numseek.indexer.label import Label
from numseek.indexer.reading.lexicon import lexicon, plain_kind


def vocabulary(labels, uses=1):
    counts = np.full(len(labels), uses)
    return Vocabulary([Label(*label) for label in labels], counts, lambda: np.zeros((len(labels), 3)), Settings())


def link(known, kind, attribute, topic="", noun=None):
    ask = Ask(attribute or "", tuple(topic.split()))
    described = known.describe(kind, noun, ask)
    compared = np.zeros(len(known.labels), bool)
    compared[described.members] = described.comparable
    return Scorer(ask, mode_of(ask, plain_kind(kind)), {kind: described}, compared, {}).link


def scores(kind, attributes, asked, topic=""):
    """Each attribute's score, and how far behind the best a fact may be and still decide."""
    found = link(vocabulary([(kind, "", attribute) for attribute in attributes]), kind, asked, topic)
    return dict(zip(attributes, found.scores.tolist(), strict=True)), found.tie


@pytest.mark.parametrize(
    ("kind", "asked", "agrees", "unlabelled", "other"),
    [
        ("money", "revenue", ["grossed", "annual sales", "earned"], ["", "reported"], ["cost", "sales tax", "profit"]),
        ("money", "earned revenue", ["turnover"], ["total"], ["profit", "revenue increase", "revenue previous"]),
        ("money", "price", ["costs", "msrp", "rent"], ["", "kettle"], ["shipping cost", "save", "deposit"]),
        ("money", "price", ["price per night"], ["fee"], ["price per sqft", "original price", "cleaning fee"]),
        ("mass per time", "co2", ["carbon emissions"], [""], ["cement"]),
        ("length", "tumor size", ["tumour"], [""], ["margin"]),
        ("money", "shipping cost", ["shipping", "delivery fee"], [""], ["price"]),
        ("data size", "ram", ["memory", "ddr5"], ["", "capacity"], ["ssd", "graphics", "graphics memory"]),
        ("data size", "ssd storage", ["ssd", "nvme"], ["", "storage"], ["hdd", "ram"]),
        ("length", "height", ["tall", "overall height"], ["", "work table"], ["width", "seat height"]),
        ("length", "seat height", ["seat height"], [""], ["overall height", "seat width", "arm height"]),
        ("mass", "weighing", ["weight", "net weight"], ["", "kettlebell"], ["weight capacity", "shipping weight"]),
        ("pressure", "systolic", ["systolic blood pressure"], [""], ["diastolic blood pressure"]),
        ("concentration", "ldl cholesterol", ["ldl"], [""], ["hdl", "hdl cholesterol", "creatinine"]),
        ("resolution", "front camera resolution", ["selfie camera"], ["", "camera"], ["rear camera"]),
        ("speed", "wind speed", ["gusts", "winds"], ["", "estimated measurement", "speed"], ["moving"]),
        ("percent", "tax rate", ["corporate tax rate"], ["", "rate"], ["interest rate", "stake"]),
    ],
)
def test_agreeing_labels_decide_before_unlabelled_ones_and_other_measures_never(kind, asked, agrees, unlabelled, other):
    score_of, tie = scores(kind, agrees + unlabelled + other, asked)
    assert [attribute for attribute in agrees if score_of[attribute] < 0] == []
    assert [attribute for attribute in other if score_of[attribute] >= 0] == []
    best = max(map(score_of.get, agrees))
    assert [attribute for attribute in unlabelled if score_of[attribute] >= best - tie] == []


@pytest.mark.parametrize(
    ("noun", "asked", "label", "part"),
    [
        ("bedroom", None, ("bedroom", ""), "decides"),
        ("bedroom", None, ("bathroom", ""), "none"),
        ("bedroom", None, ("bed", ""), "decides"),
        ("bedroom", None, ("", ""), "none"),
        ("employee", None, ("worker", ""), "decides"),
        ("employee", None, ("", "headcount"), "decides"),
        ("employee", None, ("person", "employs"), "decides"),
        ("employee", None, ("customer", ""), "none"),
        ("employee / year", None, ("employee", ""), "in doubt"),
        ("person", "capacity", ("", "capacity"), "decides"),
        ("person", "capacity", ("seat", ""), "decides"),
        ("person", "capacity", ("spectator", ""), "decides"),
        ("person", "capacity", ("person", "killed"), "in doubt"),
        ("doctor", None, ("physician", ""), "decides"),
        ("zorblat", None, ("zorblat", ""), "decides"),
        ("unit", None, ("unit", ""), "decides"),
        (None, "heart rate", ("", ""), "in doubt"),
        (None, "heart rate", ("", "hr"), "decides"),
        (None, "population", ("inhabitant", ""), "decides"),
        (None, "rating", ("star", ""), "decides"),
        (None, "rating", ("review", ""), "none"),
        (None, "rating", ("rating", ""), "none"),
        (None, "rating", ("", "rating count"), "none"),
        (None, "rated", ("", "vote average"), "decides"),
        ("rating", None, ("", "num ratings"), "decides"),
        ("rating", None, ("", "rating"), "none"),
        ("time", "scored", ("goal", "scored"), "decides"),
    ],
)
def test_counts(noun, asked, label, part):
    found = link(vocabulary([("count", *label)]), "count", asked, noun=noun)
    assert ("none" if found.labels.empty else "decides" if found.scores[0] >= 0 else "in doubt") == part


@pytest.mark.parametrize(
    ("kind", "topic", "principal", "others"),
    [
        ("money", "laptop", ["price", ""], ["save", "shipping", "deposit"]),
        ("money", "nursing jobs", ["salary"], ["signing bonus", "relocation allowance"]),
        ("speed", "wind", ["gusts"], ["moving"]),
    ],
)
def test_without_a_measure_the_principal_quantity_decides(kind, topic, principal, others):
    score_of, tie = scores(kind, principal + others, None, topic)
    assert min(map(score_of.get, principal)) >= 0
    assert max(map(score_of.get, others)) < min(map(score_of.get, principal)) - tie


def test_unlabelled_quantities_are_likelier_in_the_units_of_the_attribute():
    labels = [("length", "meter", "altitude"), ("length", "meter", ""), ("length", "mile", "")]
    labelled, in_metres, in_miles = link(vocabulary(labels, uses=30), "length", "altitude").scores
    assert labelled > in_metres > in_miles


def test_a_word_of_the_topic_does_not_excuse_another_measure():
    assert scores("money", ["film cost"], "revenue", "film")[0]["film cost"] < 0


def test_the_topic_is_no_rival_label():
    assert scores("money", ["thriller"], "revenue")[0]["thriller"] < 0
    assert scores("money", ["thriller"], "revenue", "thrillers")[0]["thriller"] >= 0


@pytest.mark.parametrize(
    ("attribute", "places"),
    [("price", [0]), ("weight", [2]), ("bedrooms", [3]), ("rating", [4]), ("revenue", [1]), ("", []), ("gloop", [])],
)
def test_named(attribute, places):
    labels = [
        ("money", "USD", ""),
        ("money", "USD", "grossed"),
        ("mass", "kilogram", ""),
        ("count", "bedroom", ""),
        ("count", "star", ""),
        ("count", "", ""),
    ]
    assert np.flatnonzero(vocabulary(labels).named(attribute)).tolist() == places


def test_an_empty_vocabulary():
    assert vocabulary([]).named("price").size == 0


@pytest.mark.parametrize(
    ("attribute", "period"),
    [
        ("hourly rate", "hour"),
        ("annual salary", "year"),
        ("monthly rental rates", "month"),
        ("rent", "month"),
        ("weekly rent", "week"),
        ("nightly", "night"),
        ("rental deposit", None),
        ("salary", None),
    ],
)
def test_stated_period(attribute, period):
    assert stated_period(attribute) == period


def test_is_pay():
    assert all(map(is_pay, ["salary", "hourly wages", "pays", "Nursing Jobs"]))
    assert not any(map(is_pay, ["price", "rent", "", "monthly rate", "earned", "pays for itself", "pays transfer fee"]))


def test_vectors_know_synonyms_and_give_zeros_for_other_words():
    doctor, physician, tractor, unknown, too_long = vectors_of(["doctor", "physician", "tractor", "zzzq", "é" * 40])
    assert doctor @ physician > 0.8 > 0.4 > doctor @ tractor
    assert not unknown.any()
    assert not too_long.any()


def test_a_words_stored_neighbours_are_near_it():
    assert neighbours("doctor")[:2] == ("doctor", "physician")
    assert not neighbours("zzzq")
    for stem in "doctor", "price", "weight":
        cosines = (vectors_of(neighbours(stem)) @ vector_of(stem)).tolist()
        assert cosines == sorted(cosines, reverse=True)
        assert cosines[-1] > 0.67


@pytest.mark.parametrize(("name", "least"), [("tuning", 0.96), ("held_out", 0.9)])
def test_the_right_quantities_decide_in_the_labelled_cases(name, least):
    right, total = score(name)
    assert right / total >= least


def test_any_words_give_bounded_scores():
    generator = random.Random(3)
    words = [*sorted(lexicon().entries), *["per", "total", "of", "é", "9", "-", "x" * 99] * 40]

    def phrase():
        return " ".join(generator.choices(words, k=generator.choice([0, 1, 1, 2, 3, 9])))

    kinds = ["money", "count", "length", "mass per time", "gloop"]
    index = vocabulary([(generator.choice(kinds), phrase(), phrase()) for _ in range(500)])
    for _ in range(300):
        kind = generator.choice(kinds)
        found = link(index, kind, phrase(), phrase(), noun=phrase())
        assert not found.labels.mask[[label.kind != kind for label in index.labels]].any()
        assert np.abs(found.scores).max() < 20_000
        assert index.named(phrase()).shape == (len(index.labels),)
