"""`Index.update`, and the guard against feeds, on each back end."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from contract_support import WordEncoder

from numseek import Document, Index, NumseekError, UpdateReport

TENT = {"id": "t", "Title": "Ridge tent", "description": "A light tent for two hikers.", "Price": "$200", "sale": 180}
CAR = {"id": "c", "make": "Kia", "model": "Rio", "colour": "Deep red", "price": 9000}
NOTE = {"id": "n", "text": "Aero laptop, 1.3 kg", "price": 949, "size": {"width": 30, "depth": 20}, "tags": ["a", "b"]}


@pytest.fixture
def encoder():
    return WordEncoder()


@pytest.fixture
def index(location, encoder):
    with Index(location, encoder=encoder) as index:
        index.add([TENT, CAR, NOTE])
        encoder.encoded = 0
        yield index


def test_fields_are_merged_and_nothing_is_embedded(index, encoder):
    texts = [index.get(id_).text for id_ in "tcn"]
    report = index.update(
        [
            {"id": "t", "price": "$90", "sale": None},
            {"id": "gone", "price": 1},
            {"id": "c", "price": 9000, "availability": "in stock"},
            {"id": "n", "size": {"depth": 21}, "tags": ["c"]},
            {"id": "t", "stock": 3},
        ]
    )
    assert (report, encoder.encoded, len(index)) == (UpdateReport(3, 0, ("gone",)), 0, 3)
    assert [index.get(id_).text for id_ in "tcn"] == texts
    assert index.get("t").fields.items() >= {"Title": "Ridge tent", "Price": "$90", "sale": None, "stock": 3}.items()
    assert index.get("n").fields == {"price": 949, "size": {"width": 30, "depth": 21}, "tags": ["c"]}
    assert index.update([{"id": "c", "availability": "sold out"}, {"id": "t", "stock": 3}]) == UpdateReport(1, 1)
    assert encoder.encoded == 0
    assert [hit.id for hit in index.search("under $100", strict=True)] == ["t"]
    assert [hit.id for hit in index.search("", where={"availability": "sold out"})] == ["c"]


def test_a_dotted_name_sets_a_nested_field_but_no_item_of_a_list(index):
    index.update([{"id": "n", "Size.width": 35, "size.height": 2}])
    assert index.get("n").fields == {"price": 949, "size": {"width": 35, "depth": 20, "height": 2}, "tags": ["a", "b"]}
    with pytest.raises(NumseekError, match="which item of 'tags'"):
        index.update([{"id": "n", "tags.price": 1}])


@pytest.mark.parametrize(
    ("record", "change"),
    [
        (TENT, {"Title": "Summit tent"}),
        (TENT, {"description": None}),
        (TENT, {"category": "Camping"}),
        (TENT, {"_hidden_fields": ["description"]}),
        (CAR, {"model": "Ceed", "colour": "Pale blue"}),
        (NOTE, {"text": "Bolt laptop, 2 kg"}),
    ],
)
def test_a_changed_text_is_what_adding_the_whole_record_gives(index, encoder, record, change):
    assert index.update([{"id": record["id"], **change}]).updated == encoder.encoded == 1
    assert index.add([record | change]).unchanged == 1


def test_a_text_of_the_users_own_follows_only_the_fields_that_are_its_lines(index):
    fields = {"title": "Oak desk", "summary": "Solid (and heavy)", "description": "Never searched", "price": 5}
    index.add([Document("d", "Oak desk\nSolid (and heavy)", fields)])
    index.update([{"id": "d", "price": 6, "description": "Still not", "summary": r"Light \1"}])
    assert index.get("d").text == "Oak desk\nLight \\1"


@pytest.mark.parametrize("bad", [{"price": 1}, {"id": None}, {"id": "c", "price": object()}, "a text", 5])
def test_a_bad_record_changes_nothing(index, bad):
    with pytest.raises(NumseekError, match="record 2"):
        index.update([{"id": "t", "sale": 1}, bad])
    assert index.get("t").fields["sale"] == 180


def test_an_update_creates_no_index(location):
    assert Index(location).update([{"id": 1, "price": 2}]) == UpdateReport(unknown=("1",))
    with pytest.raises(NumseekError, match="there is no index"):
        Index(location, create=False)


def test_a_feed_does_not_replace_whole_records(index):
    for feed in {"id": "t", "price": 5}, {"id": "t", "price": 5, "availability": "in stock"}:
        with pytest.raises(NumseekError, match=r"Index\.update"):
            index.add([feed])
    assert index.get("t").fields["Title"] == "Ridge tent"
    assert index.add([{"id": "t", "text": "Another tent"}, {"id": "new", "availability": "in stock"}]).replaced == 1


def test_racing_updates_lose_no_field(locations):
    location = locations("opensearch")
    Index(location, encoder=WordEncoder()).add([NOTE])

    def write(name):
        with Index(location, encoder=WordEncoder()) as index:
            for value in range(4):
                assert index.update([{"id": "n", name: value}]).updated == 1

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "xyz"))
    assert Index(location).get("n").fields.items() >= {"x": 3, "y": 3, "z": 3}.items()
