"""Whether a document has what a query excludes, or says that it hasn't."""

import pytest

import numseek


def is_kept(phrase, record):
    (hit,) = numseek.rerank(numseek.Plan(excluded=[phrase]), [record])
    assert hit.missing == (() if hit.on_topic else (phrase,))
    return hit.on_topic


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("accidents", "One owner, no accidents."),
        ("accidents", "Never been in an accident."),
        ("accidents", "Accident history: none"),
        ("accidents", "0 accidents, 2 owners"),
        ("accidents", "Accident free and garaged."),
        ("eggs", "An egg-free sponge. Flax stands in for the eggs."),
        ("eggs", "Made without nuts, eggs or milk."),
        ("eggs", "Free from nuts and eggs."),
        ("eggs", "It doesn’t contain any eggs."),
        ("nuts", "A nut- and egg-free loaf."),
        ("sugar", "No added sugar."),
        ("smoking", "A non-smoking room."),
        ("smoking", "Smoking is not allowed."),
        ("smoking", "No pets/smoking/parties."),
        ("pets", "<b>No</b> pets"),
        ("brown sugar", "No brown sugar here."),
        ("crème", "Served without creme."),
    ],
)
def test_a_text_denies(phrase, text):
    assert is_kept(phrase, text)


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("accidents", "One accident on record."),
        ("accidents", "Accidents: 2"),
        ("eggs", "No nuts. Three eggs."),
        ("eggs", "No nuts, just eggs and flour."),
        ("eggs", "No-bake tart with eggs."),
        ("eggs", "Not only eggs but cream."),
        ("eggs", "Needs no oven and three eggs."),
        ("smoking", "No pets, smoking is allowed."),
        ("nuts", "Topped with almonds. No peanuts."),
        ("pan", "A non-stick pan."),
        ("burton", "Burton free shipping"),
        ("sugar", "Sugar: 0.5 g"),
        ("pets", "<li>No smoking</li><li>Pets welcome</li>"),
    ],
)
def test_a_text_mentions(phrase, text):
    assert not is_kept(phrase, text)


@pytest.mark.parametrize(("phrase", "text"), [("nuts", "Nutmeg and doughnuts"), ("brown sugar", "Rice, sugar")])
def test_other_words_are_no_mention(phrase, text):
    assert is_kept(phrase, text)


@pytest.mark.parametrize(
    ("fields", "is_free"),
    [
        ({"gluten": "None detected"}, True),
        ({"gluten": "traces"}, False),
        ({"containsGluten": True}, False),
        ({"contains_gluten": "no"}, True),
        ({"gluten_free": "Yes"}, True),
        ({"gluten_free": False}, False),
        ({"gluten (g)": 0}, True),
        ({"gluten (g)": 3}, False),
        ({"gluten": ""}, True),
        ({"allergens": ["milk", "gluten"]}, False),
    ],
)
def test_a_field_decides_by_its_value_and_not_its_name(fields, is_free):
    assert is_kept("gluten", {"text": "Seeded loaf", **fields}) is is_free
