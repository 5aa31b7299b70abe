import tomllib

import pytest

from numseek import extract
from numseek.engine.query.vocabulary import query_class
from numseek.indexer.reading.lexicon import ANY_KIND, NAME, lexicon, word_class
from numseek.indexer.reading.wordlists import DATA


def named(word):
    return {concept.name for concept, weight in lexicon().entry(word).senses.items() if weight == NAME}


def test_concepts_name_only_kinds_that_are_read():
    text = (
        "5 $5 5% 5 m 5 kg 5 GB 5 Mbps 5 MP 5 Hz 5 mph 5 kW 5 kWh 5 mAh 5 mpg 5 L/100km 5 Nm 5 V 5 psi 5 °C 5 dB 5 hours"
    )
    text += (
        " 5 m² 5 litres 5 mg/dL 5 mmol/L 5 amps 5 newtons 5 lumens 5 nits 5 lux 5 ohm 5 cfm 5 radians 5 m/s2 in 1995"
    )
    read = {quantity.kind for quantity in extract(text.replace(" 5", "; 5"))} | {"count", ANY_KIND}
    for concept in lexicon().concepts.values():
        assert concept.kinds | concept.aside | concept.restates | concept.default <= read, concept.name


def test_no_concept_hides_another_of_its_name():
    tables = tomllib.loads((DATA / "concepts.toml").read_text("utf-8"))
    plain = sum(listed.count("|") + 1 for listed in tables.pop("plain").values())
    assert len(lexicon().concepts) == len(tables) + plain


def test_measures_that_are_no_synonyms_name_different_concepts():
    words = ["net income", "gross profit", "operating income", "ebitda", "eps", "inventories", "revenue", "goodwill"]
    assert len({name for word in words for name in named(word)}) == len(words)
    assert all(map(named, words))


@pytest.mark.parametrize("form", ["tow", "tows", "towed", "towing", "weighed", "held", "carries"])
def test_every_form_of_a_verb_states_its_kind(form):
    assert "mass" in lexicon().entry(form).states


def test_the_classes_that_qualify_measures_hold_only_the_lexicon_s_words():
    words = word_class("things") | word_class("not_nouns") | word_class("verbs_and_nouns") | word_class("hinting_nouns")
    forms = {word: (word, f"{word}s", f"{word}es", f"{word[:-1]}ies") for word in words}
    assert [word for word in sorted(words) if not any(lexicon().entry(form).senses for form in forms[word])] == []
    assert query_class("signed") <= set(lexicon().concepts)
