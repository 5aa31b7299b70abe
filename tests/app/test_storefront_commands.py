"""From an export to nightly updates, on the command line."""

import json

import pytest

import numseek

EXPORT = """sku,title,brand,colour,price,weight,stock
007,Ridge hiking tent,Fell,green,$200,1.5 kg,3
A-2,Ridge hiking tent,Fell,blue,$215,1.6 kg,0
A-3,Steel kettle,Tarn,grey,$30,1 kg,9
"""


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMSEEK_INDEX", "shop.idx")

    def run(text, *flags, name="feed.csv"):
        (tmp_path / name).write_text(text)
        return cli("index", name, *flags)

    assert run(EXPORT, name="export.csv").exit_code == 0
    return run


def stored(id_):
    return numseek.Index("shop.idx").get(id_)


def test_a_feed_updates_and_names_unknown_ids(run):
    before = stored("007")
    result = run("Price,SKU,availability\n$99,007,in stock\n$5,Z-9,sold out\n", "--update")
    assert "1 updated, 0 unchanged, 1 unknown" in result.stdout and "Z-9" in result.stderr
    assert stored("007").text == before.text
    assert stored("007").fields == {**before.fields, "price": "$99", "availability": "in stock"}
    assert json.loads(run("sku,price\nA-3,$30\n", "--update", "--json").stdout)["unchanged"] == 1
    # An updated record still belongs to its export.
    assert "1 removed" in run(EXPORT.replace("007", "008"), "--sync", name="export.csv").stdout


@pytest.mark.parametrize(
    "feed", ["sku,price\nA-2,$9\n", "sku,price,availability\nA-2,$9,in stock\n", "sku,title,price\nA-2,Ridge tent,$9\n"]
)
@pytest.mark.parametrize("name", ["feed.csv", "export.csv"])
def test_a_feed_without_the_flag_stops_and_names_it(run, feed, name):
    before, result = stored("A-2"), run(feed, name=name)
    assert result.exit_code == 1 and "--update" in result.stderr and stored("A-2") == before


def test_replace_takes_a_few_columns_for_the_whole_record(run):
    assert "1 replaced" in run("sku,title,price\nA-2,Ridge tent,$9\n", "--replace", "--id", "sku").stdout
    assert "colour" not in stored("A-2").fields


@pytest.mark.parametrize(
    ("feed", "flags", "cause"),
    [
        ("ref,price\nQ,1\n", [], "--id"),
        ("id,price\nQ,1\n", [], "no record had the id"),
        ("sku,price\nA-2,1\n,2\n", [], "Nothing was changed"),
        ("sku,price\nA-2,1\n", ["--sync"], "--update goes with none"),
        ("sku,price\nA-2,1\n", ["--index", "other.idx"], "there is no index"),
    ],
)
def test_a_bad_feed_changes_nothing(run, feed, flags, cause):
    result = run(feed, "--update", *flags)
    assert result.exit_code and cause in result.stderr and stored("A-2").fields["price"] == "$215"


def test_browsing_similar_items_and_suggestions(run, cli):
    flags = "--sort", "weight", "--sort", "price", "--range", "price"
    printed = json.loads(cli("search", "", *flags, "--return", "price", "--json").stdout)
    assert [hit["fields"] for hit in printed["hits"]] == [{"price": "$30"}, {"price": "$200"}, {"price": "$215"}]
    assert "Range price: 20 to 40 (1)" in cli("search", "", *flags).stdout
    assert "price: $215 ($15 more)" in cli("similar", "007", "tent").stdout
    assert json.loads(cli("similar", "007", "--where", "stock>0", "--json").stdout)["total"] == 1
    assert cli("suggest", "steel k").stdout == "steel kettle\n"
