"""The flags that say what fields mean and which words are the same."""

import json

import pytest

from numseek import Index, NumseekError, Settings


def test_fields_and_synonyms_are_tidied_compared_and_stored():
    settings = Settings(fields={" Now ": "Selling  Price"}, synonyms={"Chevy": "CHEVROLET"})
    assert (settings.fields, settings.synonyms) == ({"Now": "selling price"}, {"chevy": "chevrolet"})
    twin = Settings.from_dict(json.loads(json.dumps(settings.to_dict())))
    assert twin == settings and hash(twin) == hash(settings)
    assert settings != Settings(fields={"Now": "ignore"}, synonyms=settings.synonyms)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"fields": ["price"]}, "fields must be a mapping"),
        ({"fields": {"": "price"}}, "must be a field's name"),
        ({"fields": {"now": None}}, "the meaning of the field 'now'"),
        ({"synonyms": {"tv": ["television"]}}, "the synonym of 'tv'"),
        ({"synonyms": {"!": "wow"}}, "each key of synonyms"),
        ({"synonyms": {f"word{n}": "word" for n in range(10_001)}}, "at most 10,000"),
    ],
)
def test_bad_fields_and_synonyms_are_refused(values, message):
    with pytest.raises(NumseekError, match=message):
        Settings(**values)


def test_flags_add_to_what_the_index_has(cli, tmp_path):
    (tmp_path / "cars.csv").write_text("name,now,msrp\nChevrolet Spark,9000,12000\n")
    path = tmp_path / "cars.idx"
    flags = ["--field", "now=price", "--synonym", "chevy=chevrolet"]
    assert cli("index", tmp_path / "cars.csv", "--index", path, *flags).exit_code == 0
    assert cli("reread", "--index", path, "--field", "msrp=ignore", "--synonym", "vw=volkswagen").exit_code == 0
    with Index(path) as index:
        assert index.settings.fields == {"now": "price", "msrp": "ignore"}
        assert index.settings.synonyms == {"chevy": "chevrolet", "vw": "volkswagen"}


def test_a_flag_without_its_second_half_is_refused(cli):
    result = cli("parse", "chevy", "--synonym", "chevy")
    assert result.exit_code == 2 and "give A=B" in result.output
