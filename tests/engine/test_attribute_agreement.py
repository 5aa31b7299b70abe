"""Which labels may answer a condition."""

import random

import numpy as np
import pytest
from engine.attribute_cases import score

from numseek.engine.linking.agreement import Role, Vocabulary
from numseek.engine.linking.periods import is_pay, stated_period
from numseek.engine.linking.vectors import vectors_of
from numseek.indexer.extraction import extract
from numseek.indexer.label import Label
from numseek.indexer.reading.lexicon import ANY_KIND, lexicon

FOREIGN, OTHER, UNLABELLED, AGREES = Role


def vocabulary(labels):
    return Vocabulary([Label(*label) for label in labels], np.ones(len(labels), np.int64))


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
        ("length", "height", ["tall", "overall height"], ["", "work table"], ["width", "seat height", "backsplash"]),
        ("length", "seat height", ["seat height"], [""], ["overall height", "seat width", "arm height"]),
        ("mass", "weighing", ["weight", "net weight"], ["", "kettlebell"], ["weight capacity", "shipping weight"]),
        ("pressure", "systolic", ["systolic blood pressure"], [""], ["diastolic blood pressure"]),
        ("concentration", "ldl cholesterol", ["ldl"], [""], ["hdl", "hdl cholesterol", "creatinine"]),
        ("resolution", "front camera resolution", ["selfie camera"], ["", "camera"], ["rear camera"]),
        ("speed", "wind speed", ["gusts", "winds"], ["", "estimated measurement", "speed"], ["moving"]),
        ("percent", "tax rate", ["corporate tax rate"], ["", "rate"], ["interest rate", "stake"]),
    ],
)
def test_roles(kind, asked, agrees, unlabelled, other):
    expected = dict.fromkeys(agrees, AGREES) | dict.fromkeys(unlabelled, UNLABELLED) | dict.fromkeys(other, OTHER)
    labels = [(kind, "", attribute) for attribute in expected] + [("torque", "", asked)]
    *roles, of_another_kind = vocabulary(labels).agreement(kind, None, asked, "").roles
    assert dict(zip(expected, map(Role, roles), strict=True)) == expected
    assert of_another_kind == FOREIGN


@pytest.mark.parametrize(
    ("noun", "asked", "label", "role"),
    [
        ("bedroom", None, ("bedroom", ""), AGREES),
        ("bedroom", None, ("bathroom", ""), FOREIGN),
        ("bedroom", None, ("bed", ""), UNLABELLED),
        ("bedroom", None, ("", ""), FOREIGN),
        ("employee", None, ("worker", ""), AGREES),
        ("employee", None, ("", "headcount"), AGREES),
        ("employee", None, ("person", "employs"), AGREES),
        ("employee", None, ("customer", ""), FOREIGN),
        ("employee / year", None, ("employee", ""), OTHER),
        ("person", "capacity", ("", "capacity"), AGREES),
        ("person", "capacity", ("seat", ""), AGREES),
        ("person", "capacity", ("spectator", ""), AGREES),
        ("person", "capacity", ("person", "killed"), OTHER),
        ("doctor", None, ("physician", ""), UNLABELLED),
        ("zorblat", None, ("zorblat", ""), AGREES),
        ("unit", None, ("unit", ""), AGREES),
        (None, "heart rate", ("", ""), OTHER),
        (None, "heart rate", ("", "hr"), AGREES),
        (None, "population", ("inhabitant", ""), AGREES),
        (None, "rating", ("star", ""), AGREES),
        (None, "rating", ("review", ""), FOREIGN),
        (None, "rating", ("rating", ""), FOREIGN),
        (None, "rating", ("", "rating count"), FOREIGN),
        (None, "rated", ("", "vote average"), AGREES),
        ("rating", None, ("", "num ratings"), AGREES),
        ("rating", None, ("", "rating"), FOREIGN),
        ("time", "scored", ("goal", "scored"), AGREES),
    ],
)
def test_counts(noun, asked, label, role):
    assert vocabulary([("count", *label)]).agreement("count", noun, asked, "").roles[0] == role


@pytest.mark.parametrize(
    ("kind", "topic", "likely", "unlikely"),
    [
        ("money", "laptop", ["price", ""], ["save", "shipping", "deposit"]),
        ("money", "nursing jobs", ["salary"], ["budget", "signing bonus"]),
        ("speed", "wind", ["gusts"], ["moving"]),
    ],
)
def test_without_an_attribute_all_agree_but_the_likely_reading_is_stronger(kind, topic, likely, unlikely):
    labels = [(kind, "", attribute) for attribute in likely + unlikely]
    roles, strength = vocabulary(labels).agreement(kind, None, None, topic)
    assert (roles == AGREES).all()
    assert 0 <= strength[len(likely) :].max() < strength[: len(likely)].min() <= 1


def test_unlabelled_quantities_are_likelier_in_the_units_of_the_attribute():
    labels = [("length", "meter", "altitude"), ("length", "meter", ""), ("length", "mile", "")]
    index = Vocabulary([Label(*label) for label in labels], np.array([30, 30, 30]))
    roles, strength = index.agreement("length", None, "altitude", "")
    assert roles.tolist() == [AGREES, UNLABELLED, UNLABELLED]
    assert strength[0] > strength[1] > strength[2]


def test_a_word_of_the_topic_does_not_excuse_another_measure():
    assert vocabulary([("money", "USD", "film cost")]).agreement("money", "USD", "revenue", "film").roles[0] == OTHER


def test_the_topic_is_no_rival_label():
    labels = vocabulary([("money", "USD", "thriller")])
    assert labels.agreement("money", "USD", "revenue", "").roles[0] == OTHER
    assert labels.agreement("money", "USD", "revenue", "thrillers").roles[0] == UNLABELLED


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
    assert vocabulary([]).agreement("money", "USD", "price", "tent").roles.size == 0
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


def test_the_lexicon_names_only_kinds_that_are_read():
    text = "5 $5 5% 5 m 5 kg 5 GB 5 Mbps 5 MP 5 Hz 5 mph 5 kW 5 kWh 5 mAh 5 mpg 5 L/100km 5 Nm 5 V 5 psi 5 °C 5 dB"
    text += " 5 hours 5 m² 5 litres 5 mg/dL 5 mmol/L in 1995"
    read = {quantity.kind for quantity in extract(text.replace(" 5", "; 5"))} | {"count", ANY_KIND}
    for concept in lexicon().concepts.values():
        assert concept.kinds | concept.aside | concept.restates | concept.default <= read, concept.name


def test_vectors_know_synonyms_and_give_zeros_for_other_words():
    doctor, physician, tractor, unknown, too_long = vectors_of(["doctor", "physician", "tractor", "zzzq", "é" * 40])
    assert doctor @ physician > 0.8 > 0.4 > doctor @ tractor
    assert not unknown.any()
    assert not too_long.any()


@pytest.mark.parametrize(("name", "least"), [("tuning", 0.96), ("held_out", 0.9)])
def test_the_right_quantities_decide_in_the_labelled_cases(name, least):
    right, total = score(name)
    assert right / total >= least


def test_any_words_give_valid_roles_and_strengths():
    generator = random.Random(3)
    words = [*sorted(lexicon().entries), *["per", "total", "of", "é", "\ud800", "9", "-", "x" * 99] * 40]

    def phrase():
        return " ".join(generator.choices(words, k=generator.choice([0, 1, 1, 2, 3, 9])))

    kinds = ["money", "count", "length", "mass per time", "gloop"]
    index = vocabulary([(generator.choice(kinds), phrase(), phrase()) for _ in range(500)])
    for _ in range(500):
        kind = generator.choice(kinds)
        roles, strength = index.agreement(kind, phrase(), phrase(), phrase())
        assert (roles.dtype, strength.dtype) == (np.int8, np.float32)
        assert not roles[[label.kind != kind for label in index.labels]].any()
        for values in strength, index.named(phrase()):
            assert 0 <= values.min() <= values.max() <= 1
