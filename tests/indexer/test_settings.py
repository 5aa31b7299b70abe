import copy
import json

import pytest

from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import Settings


def test_settings_round_trip_through_json():
    settings = Settings(locale="de_de.UTF-8", dollar="cad", units={"pallet": "48 cu ft"}, rates={"usd": 1, "EUR": 1.1})
    assert (settings.locale, settings.dollar, settings.rates) == ("de-DE", "CAD", {"USD": 1, "EUR": 1.1})
    for twin in (Settings.from_dict(json.loads(json.dumps(settings.to_dict()))), copy.deepcopy(settings)):
        assert twin == settings
        assert hash(twin) == hash(settings)


def test_settings_cannot_change_once_made():
    units = {"pallet": "48 cubic feet"}
    settings = Settings(units=units)
    units["pallet"] = "1 kg"
    assert settings.units == {"pallet": "48 cubic feet"}
    with pytest.raises(TypeError):
        settings.units["crate"] = "2 kg"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"locale": "klingon"}, "unknown locale"),
        ({"locale": None}, "unknown locale"),
        ({"dollar": "$"}, "ISO currency"),
        ({"ton": "huge"}, "short, metric, long"),
        ({"extractor": ["x"]}, "numseek, quantulum3"),
        ({"around": 15}, "from 0 to 1"),
        ({"around": float("nan")}, "from 0 to 1"),
        ({"inclusive": "yes"}, "true or false"),
        ({"rates": {"EUR": 0}}, "positive number"),
        ({"rates": {"EUR": 10**400}}, "positive number"),
        ({"rates": {"EURO": 1}}, "ISO currency"),
        ({"rates": [1]}, "mapping"),
        ({"units": "pallet"}, "mapping"),
        ({"units": {"a/b": "1 kg"}}, "words of letters"),
        ({"units": {"pallet": 48}}, "short text"),
        ({"units": {"pallet": "48 cubic fete"}}, "cannot read"),
        ({"units": {"pallet": "0 kg"}}, "cannot read"),
        ({"units": {"pallet": ""}}, "cannot read"),
        ({"units": {"pallet": "2 pallets"}}, "defined by itself"),
        ({"units": {"foo": "2 bazs", "baz": "3 foo"}}, "defined by itself"),
        ({"colour": "red"}, "unknown setting"),
        (["locale"], "mapping"),
    ],
)
def test_bad_settings_say_what_is_wrong(values, message):
    with pytest.raises(NumseekError, match=message):
        Settings.from_dict(values)
